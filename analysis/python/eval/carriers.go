package eval

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/outline"
)

// manyCarriers is the number of names past which one search for their module is preferred to a search for each.
const manyCarriers = 32

// exported lists the names that a statement binds, with those that `import *` brings from a module of the workspace.
func (in *Interp) exported(m *Module, s *outline.Statement) []string {
	names := s.Binds()
	if !slices.Contains(names, "*") {
		return names
	}
	names = slices.Clone(names)
	seen := map[*Module]bool{m: true}
	for queue := []*Module{m}; len(queue) > 0; queue = queue[1:] {
		for _, from := range in.starSources(queue[0]) {
			if !seen[from] {
				seen[from], queue = true, append(queue, from)
				for _, inner := range from.Outline.Statements {
					names = append(names, inner.Binds()...)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Carriers lists words, one of which is in each file that can reach a boundary through the main module.
func (in *Interp) Carriers() []string {
	m := in.Main
	var words []string
	starred := false
	for i, s := range m.Outline.Statements {
		if s.Kind == outline.Effect || strings.HasPrefix(s.Text(), "if __name__") {
			continue
		}
		if slices.Equal(s.Binds(), []string{"*"}) {
			if starred {
				continue // the first gave the names of them all
			}
			starred = true
		}
		for _, name := range in.exported(m, s) {
			if !m.isPackage() && len(m.Outline.ImportsOf(name)) > 0 {
				continue // only a package passes on what it imports
			}
			if c := m.scope.cells[name]; s.Kind == outline.Compound && m.started[i] && len(m.Outline.ImportsOf("*")) == 0 && (c == nil || isText(c.value)) {
				continue // a path or an exception, in the statement that loads a library
			}
			if strings.HasPrefix(strings.ToLower(name), "test") || strings.HasPrefix(name, "__") || !in.nameReaches(m, name, "", maxHops-1) || !in.isWorthCallers(m, name) {
				continue
			}
			words = append(words, name)
		}
	}
	return in.rarest(words)
}

// rarest chooses between each name of the main module and the module's own. An importer spells out both, or else a
// package passes the name on, and is read for either.
func (in *Interp) rarest(names []string) []string {
	users := func(word string) int { return len(in.files.Mentioning(fact.Python, word)) }
	stem := in.Main.name()
	if len(names) > manyCarriers && !in.Main.isPackage() && users(stem) <= manyFiles {
		return []string{stem}
	}
	for i, name := range names {
		if !in.Main.isPackage() && users(name) > manyFiles && users(stem) < users(name) {
			names[i] = stem
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
