package items

import (
	"cmp"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/cargo"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A Member is a method, an associated constant or an associated type, as one type has it.
type Member struct {
	Item     *Item
	Bindings Bindings // Self and the impl's parameters
}

// SelfType is the type that an Impl is for; for a member of one, its owner's. Otherwise it is Unknown.
func (it *Item) SelfType(bindings Bindings) *Type {
	switch {
	case it.ownedBy(Impl):
		return it.Owner.SelfType(bindings)
	case it.Kind != Impl:
		return NewUnknown("`" + it.Name + "` is not in an impl")
	case len(bindings) > 0 && it.entry.Generic():
		return it.Inner().Type(it.Header().Field("type"), bindings)
	case it.aliased == nil:
		it.aliased = NewUnknown("the impl's type is defined by itself")
		it.aliased = it.Inner().Type(it.Header().Field("type"), nil)
	}
	return it.aliased
}

// Trait is the trait that an Impl implements, or zero.
func (it *Item) Trait() Def {
	written := it.Header().Field("trait")
	if it.Kind != Impl || !written.Exists() {
		return Def{}
	}
	return it.Scope.Resolve(it.entry.Start, parsePath(written).names(), Types)
}

func (it *Item) inherent() bool { return it.Kind == Impl && !it.Header().Field("trait").Exists() }

// membersOf is Members for `<t as trait>::name`, or for `t::name` if trait is zero.
func (s *Scope) membersOf(t *Type, trait Def, name string) []Member {
	if !trait.Exists() || t.Kind == Param || t.Kind == Dynamic {
		return s.Members(t, name)
	}
	var members []Member
	for _, impl := range matching(s.Impls(trait), t, false) {
		member := impl.Item.member(name)
		if member == nil && trait.Item != nil {
			member = trait.Item.member(name)
		}
		if member != nil {
			members = append(members, Member{member, impl.Bindings})
		}
	}
	return members
}

// declaringTrait is the bound of a generic parameter, or the trait that `Self` is in an impl of, that has a member.
func (s *Scope) declaringTrait(parameter, member string) Def {
	t := s.parameter(parameter, nil)
	for outer := s; parameter == "Self" && outer != s.module; outer = outer.parent {
		if it := outer.inside; it != nil && it.Kind == Impl && it.Trait().Item != nil {
			t = &Type{Kind: Dynamic, Def: it.Trait()}
		}
	}
	for _, bound := range t.Bounds() {
		// A method of Self may also be an inherent one, which wins.
		if bound.Item != nil && bound.Item.member(member) != nil && (parameter != "Self" || bound.Item.member(member).Kind == Alias) {
			return bound.Def
		}
	}
	return Def{}
}

// Members finds what `t.name` or `t::name` can mean among the workspace's impls, seen from s: inherent members, or else
// those of traits, defaults included. It does not dereference t. For a Param or a Dynamic it gives one Member for each
// impl of each bound that has the name, with Self bound to that impl's type; a bound's default comes once, with Self
// bound to t, if some impl does not override it.
func (s *Scope) Members(t *Type, name string) []Member {
	if t.Kind == Unknown || !s.Program.enter() {
		return nil
	}
	defer s.Program.leave()
	if t.Kind == Param || t.Kind == Dynamic {
		return s.boundMembers(t, name)
	}
	if t.Item != nil { // nearly always, a type's own impl is in its file
		if own := matching(s.Program.membersIn(t.Item.Scope.realFile(), name), t, true); len(own) > 0 {
			return own
		}
	}
	candidates := s.gather(t.Item, declarationSearch{name, false}, func(file *source.File) []*Item { return s.Program.membersIn(file, name) })
	if own := matching(candidates, t, true); len(own) > 0 {
		return own
	}
	members := matching(candidates, t, false)
	for _, declared := range candidates {
		if !declared.ownedBy(Trait) || !declared.hasDefault() {
			continue
		}
		for _, impl := range s.Impls(Def{Item: declared.Owner}) {
			if bindings, ok := impl.accepts(t); ok && impl.member(name) == nil {
				members = append(members, Member{declared, bindings})
				break
			}
		}
	}
	return members
}

func (it *Item) hasDefault() bool {
	if it.Kind == Function {
		return it.entry.HasBody()
	}
	return strings.Contains(it.entry.BodyText(), "=")
}

// matching keeps the impls, or the members of impls, that are for t. One for every type counts only if there is no other, since its
// bounds are not checked.
func matching(candidates []*Item, t *Type, inherent bool) []Member {
	var specific, blanket []Member
	for _, candidate := range candidates {
		impl := cmp.Or(candidate.Owner, candidate)
		if impl.Kind != Impl || impl.inherent() != inherent {
			continue
		}
		switch bindings, ok := impl.accepts(t); {
		case ok && candidate.SelfType(nil).Kind == Param:
			blanket = append(blanket, Member{candidate, bindings})
		case ok:
			specific = append(specific, Member{candidate, bindings})
		}
	}
	if len(specific) > 0 {
		return specific
	}
	return blanket
}

// accepts reports whether an impl is for t, and binds its parameters.
func (it *Item) accepts(t *Type) (Bindings, bool) {
	pattern, bindings := it.SelfType(nil), Bindings{"Self": t}
	return bindings, pattern.Kind != Unknown && bindings.Match(pattern, t)
}

func (s *Scope) boundMembers(t *Type, name string) []Member {
	var members []Member
	for _, bound := range t.Bounds() {
		if bound.Item == nil || bound.Item.member(name) == nil {
			continue
		}
		declared, impls := bound.Item.member(name), s.Impls(bound.Def)
		inherits := len(impls) == 0
		for _, impl := range impls {
			if own := impl.member(name); own != nil {
				members = append(members, Member{own, Bindings{"Self": impl.SelfType(nil)}})
			} else {
				inherits = true
			}
		}
		if inherits && declared.hasDefault() {
			members = append(members, Member{declared, Bindings{"Self": t}})
		}
	}
	return members
}

// Bounds lists the traits that a Param or a Dynamic is declared to implement, supertraits included, as Dynamic types.
func (t *Type) Bounds() []*Type {
	var bounds []*Type
	switch {
	case t.Kind == Dynamic:
		bounds = []*Type{t}
	case t.Kind == Param && t.Item != nil && t.Path == "Self":
		bounds = []*Type{{Kind: Dynamic, Def: Def{Item: t.Item}}}
	case t.Kind == Param && t.Item != nil:
		bounds = slices.Clone(t.Item.boundsOf(t.Path))
	}
	for i := 0; i < len(bounds); i++ {
		if trait := bounds[i].Item; trait != nil && trait.Kind == Trait {
			for _, super := range trait.boundsOf("Self") {
				if !slices.ContainsFunc(bounds, func(known *Type) bool { return known.same(super.Def) }) {
					bounds = append(bounds, super)
				}
			}
		}
	}
	return bounds
}

// boundsOf reads what an item's header demands of a parameter, or a trait's of Self.
func (it *Item) boundsOf(name string) []*Type {
	return remember(&it.bounds, name, func() []*Type { return it.readBounds(name) })
}

func (it *Item) readBounds(name string) []*Type {
	header := it.Header()
	var lists []grammars.Node
	if name == "Self" {
		lists = append(lists, header.Field("bounds"))
	}
	for _, parameter := range it.genericParameters() {
		if identifier(parameter.Field("name")) == name {
			lists = append(lists, parameter.Field("bounds"))
		}
	}
	for predicate := range header.Child("where_clause").NamedChildren() {
		if predicate.Field("left").Text() == name {
			lists = append(lists, predicate.Field("bounds"))
		}
	}
	var bounds []*Type
	for _, list := range lists {
		for node := range list.NamedChildren() {
			if bound := it.Inner().traitType(node, nil); bound.Exists() {
				bounds = append(bounds, bound)
			}
		}
	}
	return bounds
}

// Impls lists the workspace's impls of a trait, which may be an outside one.
func (s *Scope) Impls(trait Def) []*Item {
	name := trait.Name()
	if name == "" {
		return nil
	}
	impls := s.gather(trait.Item, declarationSearch{name, true}, func(file *source.File) []*Item {
		return s.Program.itemsIn(file, declarationSearch{name, true}, func(it *Item) bool {
			return it.Kind == Impl && strings.Contains(it.Header().Field("trait").Text(), name)
		})
	})
	return slices.DeleteFunc(impls, func(impl *Item) bool { return !impl.Trait().same(trait) })
}

func (p *Program) membersIn(file *source.File, name string) []*Item {
	return p.itemsIn(file, declarationSearch{name, false}, func(it *Item) bool {
		return it.Name == name && (it.ownedBy(Impl) || it.ownedBy(Trait))
	})
}

type fileSearch struct {
	file *source.File
	declarationSearch
}

func (p *Program) itemsIn(file *source.File, search declarationSearch, wanted func(*Item) bool) []*Item {
	return remember(&p.searches, fileSearch{file, search}, func() (found []*Item) {
		walk{words: []string{search.name}, bodyWords: []string{"impl "}, yield: func(it *Item) bool {
			if it.Enabled != No && wanted(it) {
				found = append(found, it)
			}
			return true
		}}.scope(p.Module(file))
		return found
	})
}

// realFile is the file that the scope's text is in, or was expanded in.
func (s *Scope) realFile() *source.File {
	for s.File.Composed() && s.parent.File != nil {
		s = s.parent
	}
	return s.File
}

// gather searches the files that may hold an impl: of s, of a type or a trait, and those with the right words in the
// packages that either can reach.
func (s *Scope) gather(subject *Item, search declarationSearch, find func(*source.File) []*Item) []*Item {
	files, home := []*source.File{s.realFile()}, s.Crate.Package
	if subject != nil {
		files, home = append(files, subject.Scope.realFile()), subject.Scope.Crate.Package
	}
	p := s.Program
	for _, path := range remember(&p.mentions, search, func() []string { return fact.Shared(p.Files, search, search.paths) }) {
		if reaches(s.Crate.Package, path) || within(path, home.Folder) || within(path, p.first.Folder) {
			files = append(files, p.Files.Open(path))
		}
	}
	var found []*Item
	for i, file := range files {
		if file != nil && !slices.Contains(files[:min(i, 2)], file) {
			found = append(found, find(file)...)
		}
	}
	return found
}

// reaches reports whether a file is in a package or in one of its path dependencies.
func reaches(pkg *cargo.Crate, path string) bool {
	for _, dependency := range pkg.Dependencies {
		if dependency.Folder != "" && within(path, dependency.Folder) {
			return true
		}
	}
	return within(path, pkg.Folder)
}

// A declarationSearch is for the files that declare a member of a name, or implement a trait of that name.
type declarationSearch struct {
	name  string
	trait bool
}

// paths also lists the files that call a macro which holds such a declaration.
func (d declarationSearch) paths(files fact.Files) []string {
	var paths []string
	for _, path := range files.Mentioning(fact.Rust, d.name) {
		file := files.Open(path)
		if file == nil || !d.foundIn(file.Text) {
			continue
		}
		paths = append(paths, path)
		for _, definition := range outline.Of(file).Index().Macros {
			if d.foundIn(definition.BodyText()) {
				paths = append(paths, files.Mentioning(fact.Rust, definition.Name)...)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (d declarationSearch) foundIn(text string) bool {
	for {
		i := source.IndexWord(text, d.name)
		if i < 0 {
			return false
		}
		before, after := strings.TrimRight(text[:i], " \t\n"), strings.TrimLeft(text[i+len(d.name):], " \t\n")
		if d.trait && (strings.HasPrefix(after, "for") || strings.HasPrefix(after, "<")) ||
			!d.trait && (strings.HasSuffix(before, "fn") || strings.HasSuffix(before, "const") || strings.HasSuffix(before, "type")) {
			return true
		}
		text = text[i+len(d.name):]
	}
}
