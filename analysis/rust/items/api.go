// Package items is a lazy model of Rust crates: modules, names, types, constants and layouts.
package items

import (
	"iter"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A Program is the crates that one unit can reach. It belongs to one goroutine and one Read.
type Program struct {
	Files    fact.Files
	Settings *fact.Settings
	Refusals []fact.Refusal // what was skipped at a limit
}

// NewProgram starts with nothing read.
func NewProgram(files fact.Files, settings *fact.Settings) *Program {
	return &Program{Files: files, Settings: settings}
}

// Module is the module that a file is, in its crate. It is never nil: a file that no crate declares is its own root.
func (p *Program) Module(_ *source.File) *Scope { return nil }

// A Crate is a tree of modules, and what it is compiled for. It will also carry the cargo package's view of it.
type Crate struct {
	Name   string // with underscores
	Root   *Scope
	Target abi.Target
	Device bool // compiled for the GPU
}

// Truth is the value of a cfg predicate.
type Truth uint8

// The values of a predicate. Maybe is for what the project's files do not decide, such as an optional feature.
const (
	No Truth = iota
	Maybe
	Yes
)

// A Scope is a place where names have a meaning: a module, an item's inside, a block, or a macro's expansion.
// Methods that take a node want one parsed from File, and see the items of the blocks around that node by themselves.
type Scope struct {
	Program *Program
	Crate   *Crate
	File    *source.File // composed inside a macro's expansion, so File.Span always gives a real place
}

// Span places a node of the scope's file.
func (s *Scope) Span(node grammars.Node) source.Span { return s.File.Span(node.Start(), node.End()) }

// All yields every item in the scope's text at any depth: in inline modules, impls, traits, extern blocks, function
// bodies and the expansions of item macros. Items that cfg turns off are among them. Given words, it skips whatever
// mentions none of them (as a substring; for a macro call, in its expansion), which saves most of the work.
func (s *Scope) All(_ ...string) iter.Seq[*Item] { return func(func(*Item) bool) {} }

// Enabled evaluates the #[cfg] attributes before a statement, a match arm, a field or an argument.
func (s *Scope) Enabled(_ grammars.Node) Truth { return Maybe }

// Cfg evaluates a predicate's text, such as what stands between the parentheses of cfg!(...).
func (s *Scope) Cfg(_ string) Truth { return Maybe }

// Namespace tells apart the things that may share a name.
type Namespace uint8

// The namespaces.
const (
	Types  Namespace = iota // modules, structs, enums, unions, aliases and traits
	Values                  // functions, constants, statics, variants, and structs as constructors
	Macros
)

// A Def is what a path means: an item in the workspace, something in a crate whose source is not, or (zero) nothing.
type Def struct {
	Item  *Item
	Path  string   // if Item is nil: "cudarc::driver::CudaSlice", "core::option::Option" (std and alloc are spelled core)
	Globs []string // if Path is a bare name: the `use x::*` of outside crates that it may come from
}

// Name is the last segment of the definition's own path, whatever `use ... as` made of it.
func (d Def) Name() string { return "" }

// In reports whether d belongs to the named crate, whether that is outside the workspace (however it is
// re-exported), or in it.
func (d Def) In(_ string) bool { return false }

// Is reports whether d is In a crate, and has one of the names.
func (d Def) Is(_ string, _ ...string) bool { return false }

// Resolve looks up a path that is written at an offset of File, such as ["crate", "ptx", "MATH"].
// It goes through modules and enums only; Value also finds associated items.
func (s *Scope) Resolve(_ int, _ []string, _ Namespace) Def { return Def{} }

// A Ref is what a path in an expression means.
type Ref struct {
	Def               // for `T::NAME`, the one associated item if it is certain; for an outside type, the whole path
	Bindings Bindings // for Def.Item: Self, its impl's parameters, and its own as far as a turbofish gives them
	Self     *Type    // for `T::NAME` and `<T as Trait>::NAME`: the type, which may be a Param. Otherwise nil
	Member   string   // with Self: NAME. Members(Self, Member) lists the candidates
	Args     []*Type  // the last segment's turbofish
}

// Value resolves an identifier, scoped_identifier or generic_function. Local variables are the caller's business.
func (s *Scope) Value(_ grammars.Node, _ Bindings) Ref { return Ref{} }

// Expand expands a macro_invocation in a body, if it calls a macro_rules! of the workspace or paste!. The result's
// File is the expansion, for the caller to parse. Otherwise it is nil, with the reason. Hygiene is the caller's business.
func (s *Scope) Expand(_ grammars.Node) (expansion *Scope, why string) { return nil, "" }

// Within is the scope at an offset of File, for another text: a composed piece of a macro's arguments.
func (s *Scope) Within(_ int, _ *source.File) *Scope { return nil }

// Int evaluates a constant integer expression: literals, arithmetic, casts, constants, const fn calls, size_of.
func (s *Scope) Int(_ grammars.Node, _ Bindings) (value int64, ok bool) { return 0, false }

// Kind is the class of an item.
type Kind uint8

// The kinds of item.
const (
	Function Kind = iota + 1
	Const
	Static
	Struct
	Union
	Enum
	Variant
	Alias // `type`, also in an impl or a trait
	Trait
	Impl
	Module
	ExternBlock
	Macro
)

// An Item is one declaration. There is one *Item for each, so they compare by pointer.
type Item struct {
	Kind    Kind
	Name    string
	Scope   *Scope // where it is declared
	Owner   *Item  // the Impl, Trait, ExternBlock or Enum that holds it, or nil
	Public  bool   // plain `pub`
	Enabled Truth  // by its own cfg and those around it
}

// Span is the item's name.
func (it *Item) Span() source.Span { return source.Span{} }

// Text is the item's source with its body, for byte searches.
func (it *Item) Text() string { return "" }

// Inner is the scope for the nodes of the item: its signature, fields, value and body. For a Module, it is the module.
func (it *Item) Inner() *Scope { return nil }

// Node parses the whole item, once for each version of its file: a function_item, const_item and so on. It starts at
// the keyword, without attributes, visibility or qualifiers.
func (it *Item) Node() grammars.Node { return grammars.Node{} }

// Header is like Node, with the body of a function, an impl or a trait left empty.
func (it *Item) Header() grammars.Node { return grammars.Node{} }

// Attribute finds an attribute by the last segment of its path, through cfg_attr and unsafe(...). Its argument is the
// text after `=` or between its brackets.
func (it *Item) Attribute(_ string) (argument string, ok bool) { return "", false }

// Symbol is the linker's name for an exported or a foreign function, by link_name, export_name or its own name.
func (it *Item) Symbol() string { return "" }

// Generics names the item's own type and const parameters in order, without lifetimes.
func (it *Item) Generics() []string { return nil }

// Members lists what an Impl, a Trait, an ExternBlock or an Enum holds, macro-stamped members included.
func (it *Item) Members() []*Item { return nil }

// SelfType is the type that an Impl is for; for a member of one, its owner's. Otherwise it is Unknown.
func (it *Item) SelfType(_ Bindings) *Type { return nil }

// Trait is the trait that an Impl implements, or zero.
func (it *Item) Trait() Def { return Def{} }

// A Parameter is one parameter of a function. `self` is the first, with that name.
type Parameter struct {
	Name    string        // "" unless the pattern is one identifier
	Pattern grammars.Node // in Header's tree
	Node    grammars.Node // the whole parameter
	Type    *Type
}

// Signature gives a Function's parameters, without those that cfg turns off, and its result: the empty Tuple for none.
func (it *Item) Signature(_ Bindings) (params []Parameter, result *Type) { return nil, nil }

// TypeKind is the class of a Type.
type TypeKind uint8

// The kinds of type.
const (
	Unknown   TypeKind = iota // see Reason; also `_`
	Primitive                 // Path is "u32", "f64", "bool", "str" or "!". c_int and its kin arrive as these
	Named                     // a Struct, Union or Enum in Item, or an outside type in Path; with Args
	Reference                 // to Args[0]
	Pointer                   // to Args[0]
	Array                     // of Args[0], with the length in Args[1]
	Slice                     // of Args[0]
	Tuple                     // of Args
	FnPointer
	Dynamic  // `dyn Trait` or `impl Trait`; Def is the first trait, with Args
	Param    // a generic parameter that is not bound. Path is its name, and Item declares it
	Constant // a const generic argument or an array's length, in Value
)

// A Type is what a type expression means, with aliases and associated types resolved. It is immutable and never nil.
type Type struct {
	Kind TypeKind
	Def
	Args    []*Type
	Mutable bool
	Value   int64
	Reason  string // why it is Unknown
}

// Bindings gives generic parameters, and "Self", their types. It may be nil. Without "Self", the impl's type stands.
type Bindings map[string]*Type

// NewPrimitive is a type such as "u32".
func NewPrimitive(name string) *Type { return &Type{Kind: Primitive, Def: Def{Path: name}} }

// NewUnknown is a type that could not be worked out.
func NewUnknown(reason string) *Type { return &Type{Reason: reason} }

// String spells the type without paths: "&mut CudaSlice<f32>".
func (t *Type) String() string { return "" }

// Equal reports whether two types are known to be the same.
func (t *Type) Equal(_ *Type) bool { return false }

// Match binds the Params in pattern so that it equals actual, and reports whether it can. Unknown parts match anything.
func (b Bindings) Match(_, _ *Type) bool { return false }

// Type evaluates a type node.
func (s *Scope) Type(_ grammars.Node, _ Bindings) *Type { return nil }

// A Field is a field of a struct, a union, a tuple or a variant. Positions are named "0", "1" and so on.
type Field struct {
	Name string
	Type *Type
}

// Fields lists the fields of a struct, a union or a tuple, under its arguments.
func (t *Type) Fields() []Field { return nil }

// Fields lists the fields of a Struct, a Union or a Variant.
func (it *Item) Fields(_ Bindings) []Field { return nil }

// Bindings maps the parameters of a Named type's item to its arguments.
func (t *Type) Bindings() Bindings { return nil }

// A Member is a method, an associated constant or an associated type, as one type has it.
type Member struct {
	Item     *Item
	Bindings Bindings // Self and the impl's parameters
}

// Members finds what `t.name` or `t::name` can mean among the workspace's impls, seen from s: inherent members first, then
// those of traits, defaults included. It does not dereference t. For a Param or a Dynamic it gives one Member for each
// impl of each bound that has the name, with Self bound to that impl's type; a bound's default comes once, with Self
// bound to t, if no impl overrides it.
func (s *Scope) Members(_ *Type, _ string) []Member { return nil }

// Bounds lists the traits that a Param or a Dynamic is declared to implement, supertraits included, as Dynamic types.
func (t *Type) Bounds() []*Type { return nil }

// Impls lists the workspace's impls of a trait, which may be an outside one.
func (s *Scope) Impls(_ Def) []*Item { return nil }

// Layout lays a type out for the scope's crate. The unit type is Void; a reference is a Pointer.
func (s *Scope) Layout(_ *Type) *abi.Type { return nil }
