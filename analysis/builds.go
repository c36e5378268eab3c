package analysis

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/project"
)

// builds is the ways in which the project compiles each file, where it says.
type builds map[string][]fact.Options

// of gives the options of a file. One that no build names gets the defaults.
func (b builds) of(path string) []fact.Options {
	if options := b[path]; len(options) > 0 {
		return options
	}
	return []fact.Options{{Fragment: isHeader(path)}}
}

func (b builds) with(more []fact.Build) builds {
	for _, build := range more {
		b[build.Path] = append(b[build.Path], build.Options)
	}
	return b
}

// optionsFor is how the project compiles one file, found without a survey: by a compile database, or by a build
// script in a folder above it.
func (s *Snapshot) optionsFor(path string) fact.Options {
	if fact.LanguageOf(path) != fact.CXX {
		return fact.Options{}
	}
	builds := s.compileCommands()
	for folder := path; folder != s.view.Root() && project.Within(folder, s.view.Root()); {
		folder = filepath.Dir(folder)
		if script := s.File(filepath.Join(folder, "build.rs")); script != nil && relevant(script) {
			builds = builds.with(s.read(context.Background(), fileUnit(script, fact.Options{})).Builds)
		}
	}
	return builds.of(path)[0]
}

type compileCommandsKey struct{}

// A compileCommand is an entry of compile_commands.json.
type compileCommand struct {
	Directory, File, Command string
	Arguments                []string
}

// compileCommands reads the compile database where build systems leave it. One that does not parse is passed over:
// it is a by-product of a build, which may be writing it now.
func (s *Snapshot) compileCommands() builds {
	return builds{}.with(s.compute(compileCommandsKey{}, func(files fact.Files) any {
		var found []fact.Build
		for _, folder := range []string{files.Root(), filepath.Join(files.Root(), "build")} {
			var commands []compileCommand
			if file := files.Open(filepath.Join(folder, "compile_commands.json")); file != nil && json.Unmarshal([]byte(file.Text), &commands) == nil {
				for _, command := range commands {
					found = append(found, command.build(folder))
				}
			}
		}
		return found
	}).value.([]fact.Build))
}

func (c compileCommand) build(home string) fact.Build {
	from := func(folder, path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(folder, path)
	}
	folder := from(home, c.Directory)
	build := fact.Build{Path: from(folder, c.File)}
	arguments := c.Arguments
	if arguments == nil {
		var err error
		arguments, err = shellwords.Parse(c.Command)
		build.Unsure = err != nil
	}
	build.NotNVCC = !slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(filepath.Base(word), "nvcc") })
	build.AddFlags(arguments, folder)
	return build
}
