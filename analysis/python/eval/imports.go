package eval

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
)

// A namespace is an imported module or package. Its module is nil for a folder without an __init__.py.
type namespace struct {
	name   string
	from   *Module // the importer, to which a relative name refers
	module *Module
}

// starred finds a name among those that a module imports with `*`.
func (in *Interp) starred(m *Module, name string) Value {
	if m.starring || len(m.Outline.ImportsOf("*")) == 0 {
		return nil
	}
	m.starring = true
	defer func() { m.starring = false }()
	for _, one := range slices.Backward(m.Outline.Imports) {
		if one.Bound != "*" {
			continue
		}
		if external := in.External(one.Module + "." + name); !isUnknown(external) {
			return external
		}
		if from := in.findModule(m, one.Module); from != nil {
			if v := in.global(from, name); v != nil {
				return v
			}
		}
	}
	return nil
}

// starSources lists the workspace's modules that a module imports with `*`.
func (in *Interp) starSources(m *Module) []*Module {
	if stars := m.Outline.ImportsOf("*"); m.stars == nil && len(stars) > 0 {
		m.stars = make([]*Module, 0, len(stars))
		for _, one := range stars {
			if from := in.findModule(m, one.Module); from != nil {
				m.stars = append(m.stars, from)
			}
		}
	}
	return m.stars
}

func (in *Interp) runImports(statement source.Span) {
	m := in.frame.module
	for _, one := range outline.ReadImports(statement) {
		if one.Bound != "*" {
			in.bind(one.Bound, &lazyImport{into: m, Import: one})
		}
	}
}

// A lazyImport is an imported name whose module is not opened until the name is read.
type lazyImport struct {
	into *Module
	outline.Import
	from Value // the module, once it has been looked for
}

func (in *Interp) resolveImport(l *lazyImport) Value {
	switch {
	case l.from != nil:
	case l.Package:
		l.from = in.importModule(l.into, l.Bound)
	default:
		l.from = in.importModule(l.into, l.Module)
	}
	if l.Member == "" {
		return l.from
	}
	if in.depth += 8; in.depth > maxDepth {
		in.depth -= 8
		return &Unknown{}
	}
	defer func() { in.depth -= 8 }()
	// A package that imports its own submodule binds the name that is being looked up.
	if space, ok := l.from.(namespace); ok && space.module == l.into && !l.into.defines(l.Member) {
		return in.importModule(l.into, submodule(l.Module, l.Member))
	}
	return in.Attr(l.from, l.Member)
}

func (in *Interp) importModule(from *Module, name string) Value {
	if found := in.findModule(from, name); found != nil || strings.HasPrefix(name, ".") {
		return namespace{name, from, found}
	}
	if !in.isOutside(name) {
		return namespace{name: name, from: from}
	}
	return in.External(name)
}

func submodule(name, member string) string {
	if strings.HasSuffix(name, ".") {
		return name + member
	}
	return name + "." + member
}

func (in *Interp) member(space namespace, name string) Value {
	path := submodule(space.name, name)
	if external := in.External(path); !isUnknown(external) {
		return external
	}
	if space.module != nil {
		if v := in.global(space.module, name); v != nil {
			return v
		}
	}
	if found := in.findModule(space.from, path); found != nil {
		return namespace{path, space.from, found}
	}
	return in.External(path)
}

// isOutside reports whether a module is known by name alone, and is never looked for in the workspace.
func (in *Interp) isOutside(name string) bool {
	root := rootOf(name)
	return in.host.Opaque(root) || isStandard(root)
}

type importKey struct{ folder, name string }

// findModule finds the workspace's file for a module's name, or gives nil.
func (in *Interp) findModule(from *Module, name string) *Module {
	if in.isOutside(name) {
		return nil
	}
	key := importKey{from.folder, name}
	found, known := in.imports[key]
	if !known {
		if path := fact.Shared(in.files, key, func(files fact.Files) string { return searchModule(files, key.folder, name) }); path != "" {
			found = in.open(path)
		}
		in.imports[key] = found
	}
	return found
}

// searchModule gives the path of the file that a name means in a folder, or "".
func searchModule(files fact.Files, folder, name string) string {
	relative := strings.TrimLeft(name, ".")
	stem := strings.ReplaceAll(relative, ".", "/")
	if dots := len(name) - len(relative); dots > 0 {
		stem = filepath.Join(folder, strings.Repeat("../", dots-1), stem)
		if path := filepath.Join(stem, "__init__.py"); files.Open(path) != nil {
			return path
		}
		return stem + ".py"
	}
	// The search path is not known. The nearest file whose package starts where the name does is the one.
	var best []string
	bestShared := -1
	for _, suffix := range []string{stem + "/__init__.py", stem + ".py"} {
		for _, path := range files.Find(suffix) {
			base := filepath.Clean(path[:len(path)-len(suffix)])
			if base != folder && files.Open(filepath.Join(base, "__init__.py")) != nil && base != files.Root() {
				continue
			}
			if shared := sharedFolders(base, folder); shared > bestShared {
				best, bestShared = []string{path}, shared
			} else if shared == bestShared {
				best = append(best, path)
			}
		}
	}
	if len(best) != 1 {
		return ""
	}
	return best[0]
}

// sharedFolders ranks base as a place to import from: by the folders in common, and higher if it holds the importer.
func sharedFolders(base, folder string) int {
	a, b := strings.Split(base, string(filepath.Separator)), strings.Split(folder, string(filepath.Separator))
	count := 0
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	if count == len(a) {
		return 2*count + 1
	}
	return 2 * count
}

func (in *Interp) open(path string) *Module {
	m, known := in.modules[path]
	if !known {
		in.modules[path] = nil
		if file := in.files.Open(path); file != nil {
			m = in.newModule(file)
			in.modules[path] = m
		}
	}
	return m
}

// origin is the module that an import takes its name from, through the packages that pass it on, or nil.
func (in *Interp) origin(m *Module, one outline.Import) *Module {
	for range maxHops {
		from := in.findModule(m, one.Module)
		if one.Member == "" || from != nil && !from.isPackage() {
			return from
		}
		if inner := in.findModule(m, submodule(one.Module, one.Member)); inner != nil || from == nil {
			return inner
		}
		passed := from.Outline.ImportsOf(one.Member)
		if len(passed) == 0 {
			return from
		}
		m, one = from, passed[0]
	}
	return nil
}
