package main

import (
	"fmt"
	"io"

	"github.com/abilsp/abilsp/analysis/rules"
)

type explainCommand struct {
	Code string `arg:"" optional:"" help:"A rule's code. Without one, every rule is listed."`
}

func (c *explainCommand) Run(terminal *console) error {
	text := ""
	switch rule := rules.Find(c.Code); {
	case rule != nil:
		text = rule.Markdown()
	case c.Code != "":
		return notFound("there is no rule", c.Code, rules.Codes())
	default:
		for _, rule := range rules.All {
			text += fmt.Sprintf("%-24s%s\n", rule.Code, rule.Summary)
		}
	}
	_, err := io.WriteString(terminal.out, text)
	return err
}
