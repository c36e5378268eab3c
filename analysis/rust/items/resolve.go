package items

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/rust/outline"
)

// Namespace tells apart the things that may share a name.
type Namespace uint8

// The namespaces.
const (
	Types  Namespace = iota // modules, structs, enums, unions, aliases and traits
	Values                  // functions, constants, statics, variants, and structs as constructors
	Macros
)

func (n Namespace) holds(entry *outline.Entry) bool {
	switch entry.Kind {
	case Function, Const, Static:
		return n == Values
	case Struct:
		return n == Types || n == Values && !entry.HasBody()
	case Variant:
		return n != Macros
	case Macro:
		return false // it has no path until it is imported or exported
	}
	return n == Types
}

// A Def is what a path means: an item in the workspace, something in a crate whose source is not, or (zero) nothing.
type Def struct {
	Item  *Item
	Path  string   // if Item is nil: "cudarc::driver::CudaSlice", "core::option::Option" (std and alloc are spelled core)
	Globs []string // if Path starts with a bare name: the `use x::*` of outside crates that it may come from

	doubt string // why there is no one meaning
}

// Exists reports whether d is something.
func (d Def) Exists() bool { return d.Item != nil || d.Path != "" }

func (d Def) found() bool { return d.Exists() || d.doubt != "" }

// Name is the last segment of the definition's own path, whatever `use ... as` made of it.
func (d Def) Name() string {
	if d.Item != nil {
		return d.Item.Name
	}
	return d.Path[strings.LastIndexByte(d.Path, ':')+1:]
}

// In reports whether d belongs to the named crate, whether that is outside the workspace (however it is
// re-exported), or in it.
func (d Def) In(crate string) bool {
	if d.Item != nil {
		return d.Item.Scope.Crate.Name == crate
	}
	through := func(path string) bool {
		return strings.HasPrefix(path, crate+"::") || crate != "core" && strings.Contains(path, "::"+crate+"::")
	}
	return through(d.Path) || slices.ContainsFunc(d.Globs, func(glob string) bool { return through(glob + "::") })
}

// Is reports whether d is In a crate, and has one of the names.
func (d Def) Is(crate string, names ...string) bool {
	return slices.Contains(names, d.Name()) && d.In(crate)
}

// same reports whether two paths lead to one thing. Outside the workspace re-exports cannot be followed, so a name
// and a crate decide.
func (d Def) same(other Def) bool {
	if d.Item != nil || other.Item != nil {
		return d.Item == other.Item
	}
	shares := func(a, b Def) bool {
		crate, _, _ := strings.Cut(a.Path, "::")
		return b.In(crate)
	}
	return d.Path == other.Path || d.Name() == other.Name() && (shares(d, other) || shares(other, d))
}

// names is what a scope has found out about its names.
type names struct {
	declared, visible map[nameKey]binding
	macros            map[string][]macroDefinition
	parts             [Macros]map[string][]*Scope
	used              map[*outline.Entry]*macrosUsed
	globs             []binding
	globsRead         bool
}

type nameKey struct {
	name      string
	namespace Namespace
}

// A binding is one meaning of a name in a module or a block.
type binding struct {
	Def
	public  bool // seen beyond the module and those in it
	enabled Truth
}

// Resolve looks up a path that is written at an offset of File, such as ["crate", "ptx", "MATH"].
// It goes through modules and enums only; Value also finds associated items.
func (s *Scope) Resolve(offset int, path []string, namespace Namespace) Def {
	if namespace == Macros && len(path) == 1 {
		if definition := s.at(offset).textualMacro(path[0], offset); definition != nil {
			return Def{Item: definition}
		}
	}
	if def, rest := s.at(offset).resolvePrefix(path, namespace); rest == 0 {
		return def
	}
	return Def{}
}

// resolvePrefix follows a path until it ends or reaches a type, and counts the segments that are left.
func (s *Scope) resolvePrefix(path []string, namespace Namespace) (def Def, rest int) {
	if len(path) == 0 {
		return Def{}, 0
	}
	namespaceAt := func(i int) Namespace {
		if i < len(path)-1 {
			return Types
		}
		return namespace
	}
	i := 1
	if path[0] == outline.Root && len(path) > 1 {
		def, i = s.rooted(path[1]), 2
	} else if def = s.lookUp(path[0], namespaceAt(0)); !def.found() && len(path) > 1 {
		def = s.rooted(path[0])
	}
	for ; i < len(path); i++ {
		switch item := def.Item; {
		case item == nil && def.Path == "":
			return def, 0
		case item == nil:
			def.Path += "::" + path[i]
		case item.Kind == Module:
			def = item.Inner().exported(path[i], namespaceAt(i))
		case item.Kind == Enum && item.member(path[i]) != nil:
			def = Def{Item: item.member(path[i])}
		default:
			return def, len(path) - i
		}
	}
	return def, 0
}

// rooted finds a path's first segment among the crates, or at the root as the 2015 edition has it. Any other name is
// taken for a crate that no manifest lists.
func (s *Scope) rooted(name string) Def {
	if def := s.Crate.externCrate(name); def.Exists() {
		return def
	}
	if def := s.Crate.Root.declared(name, Types); def.Exists() {
		return def.Def
	}
	if crate := s.Program.macroCrates[name]; crate != nil {
		return Def{Item: crate.Root.asItem()}
	}
	return Def{Path: name}
}

// relative gives the meaning of `self`, `super` or `crate` in a module.
func (s *Scope) relative(name string) (def Def, ok bool) {
	module := s.module
	switch name {
	case "self":
	case "super":
		module = module.super()
	case "crate":
		module = s.Crate.Root
	default:
		return Def{}, false
	}
	if module == nil {
		return Def{doubt: "the module around this file was not found"}, true
	}
	return Def{Item: module.asItem()}, true
}

// exported finds the name after a module's `::`.
func (s *Scope) exported(name string, namespace Namespace) Def {
	if def, ok := s.relative(name); ok {
		return def
	}
	def := s.visible(name, namespace)
	if def.Item == nil && len(def.Globs) == 1 && def.Path == name {
		return Def{Path: def.Globs[0] + "::" + name}
	}
	return def
}

// lookUp finds a path's first segment, in the blocks around s and then in its module.
func (s *Scope) lookUp(name string, namespace Namespace) Def {
	if def, ok := s.relative(name); ok {
		return def
	}
	var globs []string
	for scope := s; ; scope = scope.parent {
		if !scope.declares {
			continue
		}
		// A crate's name is settled before any macro is expanded or any glob followed.
		if scope == s.module && namespace == Types && len(scope.list.Index().Named[name]) == 0 {
			if def := s.Crate.externCrate(name); def.Exists() {
				return def
			}
		}
		def := scope.visible(name, namespace)
		if def.found() && (def.Path != name || len(def.Globs) == 0) {
			return def
		}
		if globs = append(globs, def.Globs...); scope == s.module {
			break
		}
	}
	if path := prelude(name); path != "" && namespace != Macros {
		return Def{Path: path}
	}
	if len(globs) == 0 {
		return Def{}
	}
	return Def{Path: name, Globs: globs}
}

func prelude(name string) string {
	switch name {
	case "Option", "Some", "None":
		return "core::option::" + name
	case "Result", "Ok", "Err":
		return "core::result::" + name
	case "Vec":
		return "core::vec::Vec"
	case "String", "ToString":
		return "core::string::" + name
	case "Box":
		return "core::boxed::Box"
	case "size_of", "align_of", "size_of_val", "drop":
		return "core::mem::" + name
	case "Copy", "Clone", "Sized", "Send", "Sync", "Default", "Drop", "From", "Into", "TryFrom", "TryInto", "AsRef", "AsMut",
		"Iterator", "IntoIterator", "Fn", "FnMut", "FnOnce", "PartialEq", "Eq", "PartialOrd", "Ord", "ToOwned":
		return "core::prelude::" + name
	}
	return ""
}

// visible finds a name in a module or a block, or behind its globs. Where only globs of outside crates can bring it,
// the result is the bare name with those.
func (s *Scope) visible(name string, namespace Namespace) Def {
	search := func() binding {
		g := globSearch{nameKey: nameKey{name, namespace}, seen: map[*Scope]bool{}}
		if found := g.from(s, s); found.found() {
			return found
		}
		if len(g.outside) > 0 {
			return binding{Def: Def{Path: name, Globs: g.outside}}
		}
		return binding{}
	}
	if s.Program.importing > 0 { // the answer may lack what is still being resolved
		return search().Def
	}
	return remember(&s.names.visible, nameKey{name, namespace}, search).Def
}

type globSearch struct {
	nameKey
	seen    map[*Scope]bool
	outside []string
}

// from searches a module as the importer sees it.
func (g *globSearch) from(s, importer *Scope) binding {
	if g.seen[s] || !s.Program.enter() {
		return binding{}
	}
	defer s.Program.leave()
	g.seen[s] = true
	seesAll := s == importer || importer.isWithin(s)
	if own := s.declared(g.name, g.namespace); own.found() {
		if own.public || seesAll {
			return own
		}
		return binding{}
	}
	if s.generated {
		g.outside = append(g.outside, strings.TrimSuffix(s.Crate.Name+"::"+s.modulePath(), "::"))
	}
	var candidates []binding
	for _, glob := range s.globs() {
		switch {
		case !glob.public && !seesAll:
		case glob.Item == nil:
			g.outside = append(append(g.outside, glob.Path), glob.Globs...)
		default:
			if found := g.from(glob.Item.Inner(), s); found.found() {
				if found.enabled = min(found.enabled, glob.enabled); found.enabled == Yes {
					return found
				}
				candidates = append(candidates, found)
			}
		}
	}
	return choose(g.name, candidates)
}

// globs resolves the scope's `use x::*`. While it does, it gives those that it has so far.
func (s *Scope) globs() []binding {
	if !s.names.globsRead {
		s.names.globsRead = true
		s.readGlobs(s)
	}
	return s.names.globs
}

func (s *Scope) readGlobs(part *Scope) {
	index := part.list.Index()
	for _, entry := range index.Globs {
		for _, glob := range part.imported(entry, outline.Glob, Types) {
			if glob.Item == nil || glob.Item.Kind == Module || glob.Item.Kind == Enum {
				s.names.globs = append(s.names.globs, glob)
			}
		}
	}
	for _, entry := range index.Opaque {
		if entry.Kind == outline.MacroCall && (entry.Name == "include" || strings.Contains(entry.BodyText(), "::*")) {
			for _, inner := range part.expansion(entry).parts {
				s.readGlobs(inner)
			}
		}
	}
}

// imported resolves what a `use` brings in under a name.
func (s *Scope) imported(entry *outline.Entry, name string, namespace Namespace) []binding {
	enabled := s.switchedOn(entry.Attributes)
	if enabled == No || !s.Program.enter() {
		return nil
	}
	defer s.Program.leave()
	s.Program.importing++
	defer func() { s.Program.importing-- }()
	var bindings []binding
	for _, imported := range entry.Imports() {
		if imported.Name != name {
			continue
		}
		def := s.Resolve(entry.Start, imported.Path, namespace)
		if !def.found() && len(imported.Path) == 1 && namespace == Types {
			def = s.rooted(imported.Path[0])
		}
		if def.found() {
			bindings = append(bindings, binding{def, entry.Visibility != "", enabled})
		}
	}
	return bindings
}

// declared finds a name that the scope itself declares or imports.
func (s *Scope) declared(name string, namespace Namespace) binding {
	if index := s.list.Index(); len(index.Opaque) == 0 && len(index.Named[name]) == 0 && namespace != Macros {
		return binding{} // as for most of the modules that a glob leads to
	}
	return remember(&s.names.declared, nameKey{name, namespace}, func() binding {
		if namespace == Macros && s == s.Crate.Root {
			if definition := s.Crate.exportedMacro(name); definition != nil {
				return binding{Def{Item: definition}, true, Yes}
			}
		}
		return choose(name, s.candidates(name, namespace))
	})
}

// written lists the meanings of a name among the scope's own entries.
func (s *Scope) written(name string, namespace Namespace) []binding {
	var found []binding
	for _, entry := range s.list.Index().Named[name] {
		if entry.Kind == outline.Use {
			found = append(found, s.imported(entry, name, namespace)...)
		} else if enabled := s.switchedOn(entry.Attributes); namespace.holds(entry) && enabled != No {
			found = append(found, binding{Def{Item: s.item(entry)}, entry.Visibility != "", enabled})
		}
	}
	return found
}

// candidates falls back on what extern blocks and macros declare.
func (s *Scope) candidates(name string, namespace Namespace) []binding {
	found := s.written(name, namespace)
	if len(found) > 0 || namespace == Macros {
		return found
	}
	for _, part := range s.partsDeclaring(name, namespace) {
		for _, inner := range part.written(name, namespace) {
			if inner.enabled = min(inner.enabled, max(part.enabled, Yes-s.enabled)); inner.enabled != No {
				found = append(found, inner)
			}
		}
	}
	return found
}

// choose picks among the meanings of a name, of which cfg must leave one.
func choose(name string, candidates []binding) binding {
	if len(candidates) == 0 {
		return binding{}
	}
	// An import from outside the workspace may be of another namespace, so an item wins over it.
	rank := func(b binding) int { return 2*int(b.enabled) + int(truth(b.Item != nil))/2 }
	best := slices.MaxFunc(candidates, func(a, b binding) int { return rank(a) - rank(b) })
	if best.enabled != Yes && slices.ContainsFunc(candidates, func(other binding) bool { return !other.same(best.Def) }) {
		best.Def = Def{doubt: undecided("`" + name + "`")}
	}
	return best
}
