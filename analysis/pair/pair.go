// Package pair ties each call and declaration to the definitions that it can mean, and compares the two sides.
//
// Projects hold unrelated programs that reuse names. So an explicit tie, such as a module's source, decides alone.
// Without one the nearest definitions are taken, and a caller is at fault only if it fits none of them.
package pair

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/shield"
	"github.com/abilsp/abilsp/analysis/source"
)

// A Survey is the units of a project, and can say more of them on demand.
type Survey interface {
	// Resolve gives the units of a module, and why there may be more, or "".
	Resolve(*fact.Module) (units []*Unit, unknown string)
	// Used reports whether a unit calls one of its declarations. It may read the unit again.
	Used(home *Unit, declaration *fact.Function) bool
	// Redefines reports whether any Python class means something else by an attribute than the array libraries do.
	Redefines(attribute string) bool
}

// A Project is the result of a join.
type Project struct {
	fact.Joined
	survey  Survey
	units   []*Unit
	built   map[string][]string  // the C++ files that each crate's build script compiles, by the crate's folder
	symbols map[string][]located // the definitions of what is asked for by symbol alone
}

// Join pairs the callers in units with their definitions. Given a path, it leaves out the calls and look-ups that
// have no part in that file.
func Join(units []*Unit, survey Survey, path string, guard *shield.Shield) *Project {
	j := &joiner{
		Project: &Project{survey: survey, units: units, built: indexBuilds(units), symbols: indexSymbols(units)},
		byPlace: map[place]*fact.Boundary{}, redefined: map[string]bool{},
	}
	for _, unit := range units {
		j.Functions = append(j.Functions, unit.Functions...)
		j.Intrinsics = append(j.Intrinsics, unit.Intrinsics...)
		j.Lookups = append(j.Lookups, unit.Lookups...)
		for _, lookup := range unit.Lookups {
			if path == "" || lookup.Touches(path) {
				guard.Run(lookup.Span, func() { j.findMissing(lookup) })
			}
		}
		for _, call := range unit.Calls {
			if path == "" || call.Touches(path) {
				guard.Run(call.Span, func() { j.joinCall(call) })
			}
		}
		for _, declaration := range unit.declarations {
			guard.Run(declaration.Span, func() { j.joinDeclaration(declaration, unit) })
		}
	}
	j.Boundaries = slices.SortedFunc(maps.Values(j.byPlace), func(a, b *fact.Boundary) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.Name, b.Name))
	})
	excuseUntakenCombinations(j.Boundaries)
	excuseDeliberateSwaps(j.Boundaries)
	return j.Project
}

// A place identifies a boundary. One macro invocation may declare many symbols.
type place struct {
	span   source.Span
	symbol string
}

type joiner struct {
	*Project
	byPlace   map[place]*fact.Boundary
	redefined map[string]bool // by attribute
}

// record adds one reading of a boundary. It is checked if any reading is.
func (j *joiner) record(at place, name string, pairings []*fact.Pairing, unchecked string) {
	boundary := j.byPlace[at]
	if boundary == nil {
		boundary = &fact.Boundary{Span: at.span, Unchecked: unchecked}
		j.byPlace[at] = boundary
	}
	if boundary.Name == "" || unchecked == "" && boundary.Unchecked != "" {
		boundary.Name = Display(name)
	}
	if unchecked == "" {
		boundary.Unchecked = ""
	}
	boundary.Pairings = append(boundary.Pairings, pairings...)
}

func (j *joiner) joinCall(call *fact.Call) {
	at := place{span: call.Span}
	judgeAll := func(name string, found match) {
		pairings, unchecked := judge(found, func(definition *fact.Function) (*fact.Pairing, string) {
			pairing, unchecked := compareCall(call, definition)
			if len(pairing.Mismatches) > 0 {
				if surer := j.withoutDoubtfulGuesses(call); surer != nil {
					return compareCall(surer, definition)
				}
			}
			if len(pairing.Mismatches) > 0 && j.lacksAType(call.Lookup) {
				pairing.Mismatches = slices.DeleteFunc(pairing.Mismatches, func(m abi.Mismatch) bool { return m.Kind != abi.TooFew && m.Kind != abi.TooMany })
			}
			return pairing, unchecked
		})
		j.record(at, name, pairings, unchecked)
	}
	lookup := call.Lookup
	switch {
	case call.Callee != nil:
		judgeAll(call.Callee.Name, match{definitions: []*fact.Function{call.Callee}})
		return
	case lookup == nil:
		j.record(at, "", nil, "the kernel could not be traced")
		return
	case lookup.AnyOf:
		var unknown string
		if lookup.Module != nil {
			unknown = lookup.Module.Unknown
		}
		judgeAll(namesOf(lookup)[0].Text, match{definitions: j.Targets(lookup), why: cmp.Or(unknown, "no kernel has any of its names")})
		return
	}
	for _, name := range namesOf(lookup) {
		found := j.find(lookup.Module, lookup.Space, name.Text, call.Span)
		// A call into a library that the project does not define is not a boundary.
		if len(found.definitions) > 0 || found.mangled != nil || lookup.Space == abi.Kernel || hasHole(name.Text) {
			judgeAll(name.Text, found)
		}
	}
}

// withoutDoubtfulGuesses is a call whose arguments are unknown where a class anywhere in the project may belie their
// guessed types, or nil if there are none such. The search is too wide to be made for calls that fit.
func (j *joiner) withoutDoubtfulGuesses(call *fact.Call) (surer *fact.Call) {
	for i, arg := range call.Args {
		if arg.Guess == "" {
			continue
		}
		if _, known := j.redefined[arg.Guess]; !known {
			j.redefined[arg.Guess] = j.survey.Redefines(arg.Guess)
		}
		if !j.redefined[arg.Guess] {
			continue
		}
		if surer == nil {
			surer = new(*call)
			surer.Args = slices.Clone(call.Args)
		}
		surer.Args[i].Value = abi.Value{Name: arg.Name, Type: abi.NewUnknown("?", "the project has its own `"+arg.Guess+"`")}
	}
	return surer
}

// lacksAType reports whether a type picks among a look-up's names, and one of them has no kernel.
func (j *joiner) lacksAType(lookup *fact.Lookup) bool {
	return lookup != nil && lookup.ByType && slices.ContainsFunc(lookup.Names, func(name fact.Name) bool {
		return len(j.find(lookup.Module, lookup.Space, name.Text, lookup.Span).definitions) == 0
	})
}

// namesOf is a look-up's names, with a lone hole if nothing is known.
func namesOf(lookup *fact.Lookup) []fact.Name {
	if len(lookup.Names) == 0 {
		return []fact.Name{{Text: fact.Hole, Span: lookup.Span}}
	}
	return lookup.Names
}

func (j *joiner) joinDeclaration(declaration *fact.Function, home *Unit) {
	found := j.find(declaration.Module, declaration.Space, declaration.Symbol, declaration.Span)
	if declaration.Module != nil && len(found.definitions) == 0 {
		found.definitions = j.builtFor(declaration)
	}
	missing := fact.Missing{
		Name:     fact.Name{Text: declaration.Symbol, Span: declaration.Span},
		Language: declaration.Language, Space: declaration.Space, Mangled: found.mangled,
	}
	if len(found.definitions) == 0 {
		switch {
		case declaration.Intended || len(home.named[declaration.Symbol]) > 0:
			return
		case declaration.Mangled:
			if missing.Unmangled = j.unmangledFor(declaration, home); missing.Unmangled != nil {
				missing.Mangled = declaration
			} else if missing.Overload = j.overloadFor(declaration, home); missing.Overload == nil {
				return
			}
		case found.mangled == nil && (!found.complete || !declaration.Used):
			return
		case found.mangled == nil:
			missing.Offered = j.offered(declaration.Module, declaration.Space)
		}
		j.Missing = append(j.Missing, missing)
	}
	pairings, unchecked := judge(found, func(definition *fact.Function) (*fact.Pairing, string) {
		return compareDeclaration(declaration, definition)
	})
	j.record(place{declaration.Span, declaration.Symbol}, declaration.Name, pairings, unchecked)
}

// builtFor finds the definitions behind a declaration that links no source. Only Rust is looked for, since it can be
// linked in no other way: other code that is not named may as well belong to another program.
func (j *joiner) builtFor(declaration *fact.Function) []*fact.Function {
	if units, _ := j.survey.Resolve(declaration.Module); len(units) > 0 {
		return nil
	}
	return slices.DeleteFunc(j.findBySymbol(declaration.Space, declaration.Symbol, declaration.Span).definitions,
		func(f *fact.Function) bool { return f.Language != fact.Rust })
}

// unmangledFor finds the C symbol that a called C++ declaration misses for want of extern "C".
func (j *joiner) unmangledFor(declaration *fact.Function, home *Unit) *fact.Function {
	if home.Partial != "" {
		return nil
	}
	for _, definition := range j.find(nil, declaration.Space, declaration.Name, declaration.Span).definitions {
		// With other parameters it may as well be an overload that a library defines.
		if len(definition.Params) == len(declaration.Params) && j.survey.Used(home, declaration) {
			return definition
		}
	}
	return nil
}

// overloadFor finds the definition that a called C++ declaration has drifted from: the project's only one of that name,
// which the caller's unit does not know as another overload.
func (j *joiner) overloadFor(declaration *fact.Function, home *Unit) *fact.Function {
	if home.Partial != "" || declaration.Language != fact.CXX || strings.Contains(declaration.Name, "<") {
		return nil
	}
	var only *fact.Function
	for _, f := range j.symbols[declaration.Name] {
		if f.Language != fact.CXX || !f.Mangled || f.Space != declaration.Space || f.Symbol == "" || f.Inactive || f.unit.Partial != "" ||
			only != nil && only.Symbol != f.Symbol {
			return nil
		}
		only = f.Function
	}
	if only == nil || !j.survey.Used(home, declaration) ||
		slices.ContainsFunc(home.Functions, func(f *fact.Function) bool { return f.Symbol == only.Symbol }) {
		return nil
	}
	return only
}

// findMissing reports each name that a fully known module lacks. A speculative name counts only if all of them fail.
func (j *joiner) findMissing(lookup *fact.Lookup) {
	if lookup.Intended {
		return
	}
	var speculative []fact.Missing
	someExist := false
	for _, name := range lookup.Names {
		found := j.find(lookup.Module, lookup.Space, name.Text, lookup.Span)
		if len(found.definitions) > 0 && lookup.Unlisted {
			j.Missing = append(j.Missing, fact.Missing{Name: name, Language: fact.Rust, Space: lookup.Space, Unlisted: true})
		}
		if len(found.definitions) > 0 || found.mangled == nil && !found.complete || hasHole(name.Text) || name.Text == "" {
			someExist = true
			continue
		}
		missing := fact.Missing{Name: name, Language: fact.LanguageOf(lookup.Span.Path()), Space: lookup.Space, Mangled: found.mangled}
		missing.Name.Span = name.Span.Or(lookup.Span)
		missing.Offered, missing.Siblings = j.offered(lookup.Module, lookup.Space), lookup.Names
		if name.Speculative {
			speculative = append(speculative, missing)
		} else {
			j.Missing = append(j.Missing, missing)
		}
	}
	if !someExist && len(speculative) > 0 {
		j.Missing = append(j.Missing, speculative[0])
	}
}

// Targets is the definitions that a look-up can mean.
func (p *Project) Targets(lookup *fact.Lookup) []*fact.Function {
	var targets []*fact.Function
	for _, name := range namesOf(lookup) {
		targets = append(targets, p.find(lookup.Module, lookup.Space, name.Text, lookup.Span).definitions...)
	}
	return targets
}

// Candidates is all that a look-up's module offers, whatever the name.
func (p *Project) Candidates(lookup *fact.Lookup) []*fact.Function {
	return p.offered(lookup.Module, lookup.Space)
}

// Display spells a name for the user, with a star for each part that is not known.
func Display(name string) string { return strings.ReplaceAll(name, fact.Hole, "*") }

// excuseUntakenCombinations drops a place's tentative pairings that do not fit, if another does.
func excuseUntakenCombinations(boundaries []*fact.Boundary) {
	for _, boundary := range boundaries {
		if slices.ContainsFunc(boundary.Pairings, func(p *fact.Pairing) bool { return p.Call.Tentative && len(p.Mismatches) == 0 }) {
			boundary.Pairings = slices.DeleteFunc(boundary.Pairings, func(p *fact.Pairing) bool { return p.Call.Tentative && len(p.Mismatches) > 0 })
		}
	}
}

// excuseDeliberateSwaps drops a swap by name where the same file also passes those names in order: that is how a
// loop trades its two buffers.
func excuseDeliberateSwaps(boundaries []*fact.Boundary) {
	for _, boundary := range boundaries {
		for _, pairing := range boundary.Pairings {
			pairing.Mismatches = slices.DeleteFunc(pairing.Mismatches, func(m abi.Mismatch) bool {
				return m.Kind == abi.Swapped && m.Severity == abi.Warning && alsoInOrder(pairing, m, boundaries)
			})
		}
	}
}

func alsoInOrder(swapped *fact.Pairing, m abi.Mismatch, boundaries []*fact.Boundary) bool {
	args := swapped.Call.Args
	return slices.ContainsFunc(boundaries, func(boundary *fact.Boundary) bool {
		return boundary.Span.File == swapped.Call.Span.File && slices.ContainsFunc(boundary.Pairings, func(other *fact.Pairing) bool {
			return other.Declaration == nil && other.Definition.Span == swapped.Definition.Span && len(other.Call.Args) == len(args) &&
				other.Call.Args[m.Arg].Name == args[m.Partner].Name && other.Call.Args[m.Partner].Name == args[m.Arg].Name
		})
	})
}
