package eval

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
)

// What is worth evaluating is decided from words alone, before anything is parsed.
const (
	// maxHops is how many functions may lie between a statement and the mark that it reaches.
	maxHops = 3
	// wrapperSize is the size in bytes of the largest function that is taken for a wrapper, whose callers in any file
	// decide its arguments. A larger one is taken to gather them itself.
	wrapperSize = 1500
	// smallFile is the size in bytes of the largest file in which every function is taken for a wrapper.
	smallFile = 12_000
	// manyFiles is the number of files past which a function is popular.
	manyFiles = 6
)

type reachKey struct {
	statement *outline.Statement
	hops      int
}

// reaches reports whether a statement is marked, or names something that leads to a mark within so many functions.
// Owner is the class that it is a member of, or nil.
func (in *Interp) reaches(m *Module, s, owner *outline.Statement, hops int) bool {
	key := reachKey{s, hops}
	reached, known := in.reached[key]
	if known || in.depth > maxDepth {
		return reached
	}
	in.reached[key] = false
	in.depth++
	reached = in.host.Marks(s) != 0 || slices.ContainsFunc(s.Leads(), func(lead outline.Lead) bool {
		switch lead.Head {
		case "": // a base's constructor
			return owner != nil && in.reaches(m, owner, nil, hops) && in.wraps(m, owner)
		case "self", "cls":
			return owner != nil && hops > 0 && in.memberReaches(m, owner, lead.Rest, hops-1)
		}
		return in.nameReaches(m, lead.Head, lead.Rest, hops)
	})
	in.depth--
	in.reached[key] = reached
	return reached
}

// Reaches reports whether a function's body may lead to a boundary.
func (in *Interp) Reaches(f *Function) bool {
	m := f.parent.module
	return in.capturesObject(f) || slices.ContainsFunc(f.Source.Mentions(), func(name string) bool {
		head, rest, _ := strings.Cut(name, ".")
		return strings.Contains(name, "sync") || in.nameReaches(m, head, rest, maxHops)
	})
}

// memberReaches follows `self.name` to the members of a class that define it or set it, and to its bases.
func (in *Interp) memberReaches(m *Module, class *outline.Statement, name string, hops int) bool {
	name, _, _ = strings.Cut(name, ".")
	if name == "" || !in.reaches(m, class, nil, hops) {
		return false
	}
	found := false
	for _, member := range class.Members {
		if member.Name() == name || member.Writes("self."+name) || member.Kind == outline.Assignment && strings.HasPrefix(member.Text(), name) {
			if found = true; in.reaches(m, member, class, hops) && (in.wraps(m, member) || member.Name() != name && strings.Contains(class.Text(), "self."+name+"(")) {
				return true
			}
		}
	}
	return !found && in.wraps(m, class)
}

// nameReaches follows a top-level name, and the attributes after it if it is a module.
func (in *Interp) nameReaches(m *Module, name, rest string, hops int) bool {
	imports := m.Outline.ImportsOf(name)
	switch {
	case len(imports) == 1 && in.isOutside(imports[0].Module):
		return false
	case len(imports) > 0:
	case !m.Outline.MayBind(name):
		return false // a local variable, as most names are
	case len(m.Outline.Binders(name)) > 0:
		// Not remembered, since an assignment mentions its own target, and would leave it as unreached.
		return in.bindingReaches(m, name, "", hops)
	}
	key := nameKey{m, name, rest, hops}
	reached, known := in.namesReached[key]
	if !known {
		in.namesReached[key] = false
		reached = in.bindingReaches(m, name, rest, hops)
		in.namesReached[key] = reached
	}
	return reached
}

type nameKey struct {
	module     *Module
	name, rest string
	hops       int
}

func (in *Interp) bindingReaches(m *Module, name, rest string, hops int) bool {
	for _, i := range m.Outline.Binders(name) {
		switch s := m.Outline.Statements[i]; {
		case s.IsDefinition():
			if hops > 0 && in.wraps(m, s) && in.reaches(m, s, nil, hops-1) {
				return true
			}
		case in.host.Marks(s) == Builds: // a mere source matters only to code that is marked itself
		case (s.Kind == outline.Assignment || len(m.Outline.ImportsOf(name)) == 0) && in.reaches(m, s, nil, hops):
			return true
		}
	}
	if (in.assigns(m, name) || len(m.Outline.Binders(name)) == 0) && hops > 0 && in.mayBeFilled(m, name, hops) {
		return true
	}
	if in.depth > maxDepth {
		return false
	}
	in.depth += 8
	defer func() { in.depth -= 8 }()
	return slices.ContainsFunc(m.Outline.ImportsOf(name), func(one outline.Import) bool { return in.importReaches(m, one, rest, hops) }) ||
		len(m.Outline.Binders(name)) == 0 && in.starReaches(m, name, rest, hops)
}

// mayBeFilled reports whether other code may store something that reaches a mark in a global.
func (in *Interp) mayBeFilled(m *Module, name string, hops int) bool {
	return slices.ContainsFunc(m.writers(name), func(s *outline.Statement) bool { return in.reaches(m, s, nil, hops-1) }) ||
		slices.ContainsFunc(m.effectsOn(name), func(i int) bool {
			s := m.Outline.Statements[i]
			return s.Writes(name) && in.reaches(m, s, nil, hops-1)
		})
}

func (in *Interp) starReaches(m *Module, name, rest string, hops int) bool {
	return slices.ContainsFunc(in.starSources(m), func(from *Module) bool { return in.nameReaches(from, name, rest, hops) })
}

func (in *Interp) importReaches(m *Module, one outline.Import, rest string, hops int) bool {
	module := one.Module
	if in.isOutside(module) {
		return false
	}
	if one.Package {
		module = one.Bound
	} else if one.Member != "" {
		rest = strings.TrimSuffix(one.Member+"."+rest, ".")
	}
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, ".")
		from := in.findModule(m, module)
		if from != nil && (!from.isPackage() || in.findModule(m, submodule(module, name)) == nil) {
			return from != m && (m != in.Main || !in.isDetour(from, name)) && in.nameReaches(from, name, rest, hops) && in.isWorthCallers(from, name)
		}
		// A folder without an __init__.py is looked into once, so that other projects' names cost little.
		if module = submodule(module, name); from == nil && in.findModule(m, module) == nil {
			return false
		}
	}
	return false
}

type buildsKey struct{}

// builds reports whether a module makes kernels at its top level. Launches are then what its functions are for.
func (in *Interp) builds(m *Module) bool {
	return source.Derive(m.File, buildsKey{}, func() bool {
		return slices.ContainsFunc(m.Outline.Statements, func(s *outline.Statement) bool { return !s.IsDefinition() && in.host.Marks(s)&Builds != 0 })
	})
}

// wraps reports whether a definition's users may decide its boundaries, or get a kernel from it.
func (in *Interp) wraps(m *Module, s *outline.Statement) bool {
	return s.Size() <= wrapperSize || len(m.File.Text) <= smallFile || in.host.Marks(s)&Builds != 0 || m == in.Main && in.builds(m)
}

// isWorthCallers reports whether other files are evaluated for using a name. They are, unless it is a function that
// many files use, and that they could only refine.
func (in *Interp) isWorthCallers(m *Module, name string) bool {
	if !in.onlyRefines(m, name) {
		return true
	}
	popular, known := in.popular[name]
	if !known {
		popular = len(in.files.Mentioning(fact.Python, name)) > manyFiles
		in.popular[name] = popular
	}
	return !popular
}

// onlyRefines reports whether a name is of a definition that states its boundaries itself, so that its callers can
// only add to what is known of the arguments' types. One that gives out a kernel or passes a list on does not.
func (in *Interp) onlyRefines(m *Module, name string) bool {
	binders := m.Outline.Binders(name)
	if len(binders) == 0 {
		return false
	}
	s := m.Outline.Statements[binders[0]]
	marks, short := in.host.Marks(s), s.Size() <= wrapperSize
	switch {
	case s.Kind == outline.Class:
		return marks&Builds == 0 && len(m.File.Text) > smallFile
	case s.Kind != outline.Function, short && s.Uses("return") && marks&^Declares != 0:
		return false
	}
	return !short && marks&Builds == 0 || !s.ReturnsWord("kern", "mod", "func", "lib", "load", "cache") && (!short || !s.Uses("args") && !s.Uses("kernel"))
}

// isDetour reports whether a name of another module is not worth following from the main one. A large file that makes
// no kernels has too many calls to follow each for the types of its arguments alone.
func (in *Interp) isDetour(m *Module, name string) bool {
	return m != in.Main && len(in.Main.File.Text) > smallFile && !in.builds(in.Main) && in.onlyRefines(m, name) && !in.builds(m)
}
