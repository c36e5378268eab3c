package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/abilsp/abilsp/analysis"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/project"
	"github.com/abilsp/abilsp/analysis/rules"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/report"
)

var formats = map[string]func(*report.Report, io.Writer) error{
	"text":   (*report.Report).Text,
	"json":   (*report.Report).JSON,
	"sarif":  (*report.Report).SARIF,
	"github": (*report.Report).GitHub,
}

// selection is the arguments of a command that checks projects.
type selection struct {
	Paths []string `arg:"" optional:"" name:"path" default:"." sep:"none" help:"Files or folders. Their other sides are found in the project around them."`
	settingFlags
}

type checkCommand struct {
	selection
	Format string `enum:"text,json,sarif,github" default:"text" help:"One of ${enum}."`
}

func (c *checkCommand) Run(terminal *console) error {
	result, err := c.check(terminal)
	if err != nil {
		return err
	}
	terminal.warnOfRefusals(result.Refusals)
	if err := formats[c.Format](result, terminal.out); err != nil {
		return err
	}
	if len(result.Findings) > 0 {
		return errFindings
	}
	return nil
}

type listCommand struct{ selection }

func (c *listCommand) Run(terminal *console) error {
	result, err := c.check(terminal)
	if err != nil {
		return err
	}
	return result.List(terminal.out)
}

// check checks the project around each path, and keeps what concerns those paths.
func (s selection) check(terminal *console) (*report.Report, error) {
	byRoot := map[string][]string{}
	for _, name := range s.Paths {
		path, _, err := terminal.locate(name)
		if err != nil {
			return nil, err
		}
		root := terminal.rootOf(path)
		byRoot[root] = append(byRoot[root], path)
	}
	gathered := &report.Report{Folder: terminal.folder, Version: currentVersion(), Colour: wantsColour(terminal.out)}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		meter := newMeter(terminal.err)
		result, err := s.open(terminal, root, byRoot[root]...).Check(context.Background(), meter.show)
		meter.clear()
		if err != nil {
			return nil, err
		}
		for _, failure := range result.Failures {
			fmt.Fprintln(terminal.err, "abilsp:", failure)
		}
		gather(gathered, result, byRoot[root])
	}
	return gathered, nil
}

// gather adds what has either side in one of the paths.
func gather(into *report.Report, result *analysis.Result, paths []string) {
	selected := func(span source.Span) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return project.Within(span.Path(), path) })
	}
	for _, f := range result.Findings {
		if selected(f.Span) || slices.ContainsFunc(f.Related, func(r rules.Related) bool { return selected(r.Span) }) {
			into.Findings = append(into.Findings, f)
		}
	}
	for _, b := range result.Boundaries {
		if selected(b.Span) || slices.ContainsFunc(b.Pairings, func(p *fact.Pairing) bool { return selected(p.Definition.Span) }) {
			into.Boundaries = append(into.Boundaries, b)
		}
	}
	for _, refusal := range result.Refusals {
		if selected(refusal.Span) {
			into.Refusals = append(into.Refusals, refusal)
		}
	}
}

func (c *console) warnOfRefusals(refusals []fact.Refusal) {
	for _, line := range (&report.Report{Refusals: refusals, Folder: c.folder}).RefusalLines() {
		fmt.Fprintln(c.err, "abilsp: "+line)
	}
}
