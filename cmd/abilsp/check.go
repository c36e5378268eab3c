package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/abilsp/abilsp/analysis"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/pair"
	"github.com/abilsp/abilsp/analysis/project"
	"github.com/abilsp/abilsp/analysis/rules"
	"github.com/abilsp/abilsp/analysis/shield"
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
	Strict bool   `help:"Also fail on a boundary that was not checked, and when there is none at all."`
}

func (c *checkCommand) Run(terminal *console) error {
	result, err := c.check(terminal, c.Format == "json" || c.Format == "sarif")
	if err != nil {
		return err
	}
	terminal.warnOfRefusals(result.Refusals)
	if err := cmp.Or(formats[c.Format](result, terminal.out), panicked(result.Refusals)); err != nil {
		return err
	}
	if c.Strict && terminal.warnOfUnchecked(result) || len(result.Findings) > 0 {
		return errFindings
	}
	return nil
}

type listCommand struct {
	selection
	Format string `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (c *listCommand) Run(terminal *console) error {
	result, err := c.check(terminal, false)
	if err != nil {
		return err
	}
	write := result.List
	if c.Format == "json" {
		write = result.ListJSON
	}
	return cmp.Or(write(terminal.out), panicked(result.Refusals))
}

// panicked is the error that ends a command, after its output, if a part of its work met a bug.
func panicked(refusals []fact.Refusal) error {
	if slices.ContainsFunc(refusals, isPanic) {
		return errors.New("a bug in abilsp left a part of the work undone")
	}
	return nil
}

func isPanic(refusal fact.Refusal) bool { return refusal.Reason == shield.Reason }

// check checks the project around each path, and keeps what concerns those paths. Fixes are tried only if they
// will be shown.
func (s selection) check(terminal *console, showsFixes bool) (*report.Report, error) {
	byRoot := map[string][]string{}
	for _, name := range s.Paths {
		path, _, err := terminal.locate(name)
		if err != nil {
			return nil, err
		}
		root := terminal.rootOf(path)
		byRoot[root] = append(byRoot[root], path)
	}
	gathered := &report.Report{
		Coverage: pair.Coverage{}, Folder: terminal.folder, Version: currentVersion(), Colour: wantsColour(terminal.out),
	}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		workspace, meter := s.open(terminal, root, byRoot[root]...), newMeter(terminal.err)
		snapshot := workspace.Snapshot()
		result, err := snapshot.Check(context.Background(), meter.show)
		meter.clear()
		if err != nil {
			return nil, err
		}
		for _, failure := range result.Failures {
			fmt.Fprintln(terminal.err, "abilsp:", failure)
		}
		earlier := len(gathered.Findings)
		gather(gathered, result, byRoot[root])
		if showsFixes {
			tried, err := workspace.WithCures(context.Background(), snapshot, gathered.Findings[earlier:])
			if err != nil {
				return nil, err
			}
			copy(gathered.Findings[earlier:], tried)
		}
	}
	return gathered, nil
}

// gather adds what has either side in one of the paths.
func gather(into *report.Report, result *analysis.Result, paths []string) {
	within := func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return project.Within(file, path) })
	}
	selected := func(span source.Span) bool { return within(span.Path()) }
	for _, file := range result.Silenced {
		if within(file) {
			into.Silenced++
		}
	}
	for _, f := range slices.Concat(result.Findings, result.Unread) {
		if selected(f.Span) || slices.ContainsFunc(f.Related, func(r rules.Related) bool { return selected(r.Span) }) {
			into.Findings = append(into.Findings, f)
		}
	}
	for _, b := range result.Boundaries {
		if selected(b.Span) || slices.ContainsFunc(b.Pairings, func(p *fact.Pairing) bool { return selected(p.Definition.Span) }) {
			into.Boundaries, into.Coverage[b] = append(into.Boundaries, b), result.Coverage[b]
		}
	}
	for _, refusal := range result.Refusals {
		if selected(refusal.Span) || isPanic(refusal) { // what was lost may be the other side
			into.Refusals = append(into.Refusals, refusal)
		}
	}
}

// warnOfUnchecked names what --strict fails on, and reports whether there is any.
func (c *console) warnOfUnchecked(result *report.Report) bool {
	lines := result.UncheckedLines()
	if len(result.Boundaries) == 0 {
		lines = []string{"no boundaries found"}
	}
	for _, line := range lines {
		fmt.Fprintln(c.err, "abilsp: --strict: "+line)
	}
	return len(lines) > 0
}

func (c *console) warnOfRefusals(refusals []fact.Refusal) {
	for _, line := range (&report.Report{Refusals: refusals, Folder: c.folder}).RefusalLines() {
		fmt.Fprintln(c.err, "abilsp: "+line)
	}
}
