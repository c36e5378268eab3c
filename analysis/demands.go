package analysis

import (
	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// demands is what the units that have been read ask of the rest of the project.
type demands struct {
	builds           builds
	units            []fact.Unit     // texts that are compiled with a caller's own options
	files            map[string]bool // that modules are built from
	compiledByCaller map[string]bool // files that are read only as one of units
	hostSymbols      []source.Word
	macros           []macroName // whose users have not been read yet
	seen             map[any]bool
	added            int // how many readings
}

type macroName struct {
	language fact.Language
	name     string
}

func newDemands(compileCommands builds) demands {
	return demands{builds: compileCommands, files: map[string]bool{}, compiledByCaller: map[string]bool{}, seen: map[any]bool{}}
}

// add takes in the readings that it has not had, and reports whether they ask for anything new.
func (d *demands) add(readings []reading) (grew bool) {
	isNew := func(demand any) bool {
		was := d.seen[demand]
		d.seen[demand], grew = true, grew || !was
		return !was
	}
	for _, r := range readings[d.added:] {
		d.builds, grew = d.builds.with(r.Builds), grew || len(r.Builds) > 0
		for module := range r.Modules {
			if isNew(module) {
				d.addModule(module)
			}
		}
		for name, space := range r.Wanted {
			if space == abi.HostSide && isNew(name) {
				d.hostSymbols = append(d.hostSymbols, source.NewWord(name))
			}
		}
		for _, name := range r.Macros {
			if macro := (macroName{r.read.Language, name}); isNew(macro) {
				d.macros = append(d.macros, macro)
			}
		}
	}
	d.added = len(readings)
	return grew
}

func (d *demands) addModule(module *fact.Module) {
	d.units = append(d.units, module.Units...)
	for _, unit := range module.Units {
		d.compiledByCaller[unit.File.Span(0, 0).Path()] = true
	}
	for _, path := range module.Files {
		d.files[path] = true
	}
}
