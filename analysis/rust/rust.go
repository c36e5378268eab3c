// Package rust reads Rust into facts: the functions that a file exports or declares, and the kernels that it launches.
package rust

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/cargo"
	"github.com/abilsp/abilsp/analysis/rust/eval"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/source"
)

// Relevant tells by a byte search whether a file can hold anything to check.
func Relevant(file *source.File) bool { return writesSymbols(file.Text) || eval.Relevant(file) }

// symbolSigns are how a declaration or an export looks. Each stem starts at a rare letter, which makes it quick to find.
var symbolSigns = []struct {
	before, stem string
	after        []string
}{
	{"e", "xtern", []string{`"`, "{", "fn"}},
	{"e", "xport_name", []string{"="}},
	{"no_man", "gle", []string{"]", ")"}},
	{"[", "kernel", []string{"]", "("}},
	{", ", "kernel)]", []string{""}},
	{"::", "kernel]", []string{""}},
	{"", "kernel as ", []string{""}},
	{"de", "vice]", []string{""}},
}

// anySymbolSign rules out most files in one pass.
var anySymbolSign = func() func() *source.Needles {
	var signs []string
	for _, sign := range symbolSigns {
		signs = append(signs, sign.before+sign.stem)
	}
	return source.NewNeedles(signs...)
}()

// writesSymbols reports whether a text may declare or export a function.
func writesSymbols(text string) bool {
	if !anySymbolSign().In(text) {
		return false
	}
	for _, sign := range symbolSigns {
		for before, rest, found := strings.Cut(text, sign.stem); found; before, rest, found = strings.Cut(rest, sign.stem) {
			next := strings.TrimLeft(rest, " \t\n")
			if strings.HasSuffix(before, sign.before) && slices.ContainsFunc(sign.after, func(after string) bool { return strings.HasPrefix(next, after) }) {
				return true
			}
		}
	}
	return false
}

// Read gives the facts of a unit.
func Read(unit fact.Unit, files fact.Files) *fact.Facts {
	program := items.NewProgram(files, unit.Settings, compilationOf(unit, files))
	module, facts := program.Module(unit.File), &fact.Facts{}
	reader{program, unit, facts}.read(module)
	facts.Carriers = append(facts.Carriers, module.Stamps(writesSymbols)...)
	eval.Read(module, facts)
	if program.Device {
		facts.Partial = module.Gap()
	}
	facts.Refusals = append(facts.Refusals, program.Refusals...)
	return facts
}

// compilationOf takes a file that is in no crate and exports functions for device code, if its headers are asked for.
func compilationOf(unit fact.Unit, files fact.Files) cargo.Compilation {
	compilation := cargo.CompilationOf(files, unit.Settings, unit.File)
	if text := unit.File.Text; unit.Detail && cargo.Of(files, unit.File.Path).Name == "" {
		compilation.Device = compilation.Device || strings.Contains(text, "no_mangle") || strings.Contains(text, "export_name")
	}
	return compilation
}
