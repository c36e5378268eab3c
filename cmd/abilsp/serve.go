package main

import "errors"

// serveCommand runs when no command is named.
type serveCommand struct{}

func (serveCommand) Run(_ *console, commands *commandLine) error {
	if !commands.Stdio {
		return errors.New("name a command, such as `abilsp check`, or see `abilsp --help`")
	}
	return nil
}
