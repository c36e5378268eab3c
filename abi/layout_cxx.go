package abi

import "cmp"

// CXXTraits is what C++ layout and lowering need to know of a type beyond its fields.
type CXXTraits struct {
	// NonTrivial is why the class is not trivial for calls, or "": "`Buffer` has a user-written copy constructor".
	NonTrivial string
	// NotForKernels is why the class may not cross from host to device, or "": "`Shape` has virtual functions".
	NotForKernels string
	// Reference marks a Pointer that the source spells as a reference, and RValue one spelled with `&&`.
	Reference, RValue bool

	shape   *classShape // of a class from NewClass
	natural int64       // of an AlignedAlias, the alignment of the type that it names
	// extended marks `long double`, which has 8 bytes in device code whatever `sizeof` says.
	extended bool
}

// A Class describes a C++ struct, class or union as its source declares it.
type Class struct {
	Name    string
	Union   bool
	Bases   []BaseClass
	Members []Member // the data members that are not static

	Pack    int64        // the `#pragma pack` in force, or 0
	Attrs   Attributes   // written before the body
	Trailer Attributes   // written after the closing brace
	Special SpecialFuncs // what its own member functions change
}

// Attributes is what a declaration says of its alignment. Compilers treat the spellings differently. Each number is the
// largest written, or 0.
type Attributes struct {
	Packed     bool  // __attribute__((packed))
	Aligned    int64 // __attribute__((aligned(N))), __align__(N), __declspec(align(N))
	Alignas    int64 // alignas(N), _Alignas(N)
	GNUPacked  bool  // [[gnu::packed]]
	GNUAligned int64 // [[gnu::aligned(N)]]

	LastAligned int64 // of all the alignments, the one that is written last
}

// SpecialFuncs says which member functions a class declares. "User-written" excludes `= default` and `= delete`.
type SpecialFuncs struct {
	Virtual     bool // a virtual function or destructor
	Constructor bool // any user-written constructor, templates too
	Explicit    bool // any explicit constructor, even a defaulted or a deleted one
	NoDefault   bool // constructors are declared, and none of them without parameters
	Copy, Move  Provision
	Destructor  Provision
	CopyAssign  Provision
	MoveAssign  Provision
}

// Provision is how a special member function comes to be.
type Provision uint8

// The provisions.
const (
	Implicit Provision = iota
	Defaulted
	Deleted
	UserWritten
)

// A BaseClass is a direct base. Bases are told apart by the layout that NewClass gave them, so each class must be laid
// out once for each CXXModel.
type BaseClass struct {
	Type    *Type
	Virtual bool
}

// A Member is a data member.
type Member struct {
	Name string // empty for an anonymous struct or union, or an unnamed bit-field
	Type *Type  // a flexible array member is an array of length 0

	BitField bool
	Bits     int64

	Attrs           Attributes
	NoUniqueAddress bool
	NonPublic       bool // private or protected
	Initialised     bool // has a default member initialiser
}

// A CXXModel is one compiler's way of laying out types.
type CXXModel struct {
	Target   Target
	HostPass bool // the host compiler's view, and not the device's
}

// NewClass lays out a class. The result is Unknown where a part is, or where the compiler's layout is not certain.
// Size is what `sizeof` gives. A class from NewRecord, such as a library's, may be a base or a member.
func (m CXXModel) NewClass(class Class) *Type {
	for _, part := range class.parts() {
		if !part.Known() {
			t := NewUnknown(class.Name, part.Reason)
			if why := traitsOf(part).NotForKernels; why != "" {
				t.CXX = &CXXTraits{NotForKernels: why}
			}
			return t
		}
	}
	b := newClassBuilder(m, class)
	if b.microsoft {
		b.layOutMicrosoft()
	} else {
		b.layOutItanium()
	}
	if b.unknown != "" {
		return NewUnknown(class.Name, b.unknown)
	}
	b.describeEmitted()
	return b.Type
}

// parts is the types of the bases and of the members.
func (c *Class) parts() []*Type {
	parts := make([]*Type, 0, len(c.Bases)+len(c.Members))
	for _, base := range c.Bases {
		parts = append(parts, base.Type)
	}
	for _, member := range c.Members {
		parts = append(parts, member.Type)
	}
	return parts
}

// AlignedAlias is a typedef of t with an `aligned` attribute, which may lower the alignment as well as raise it.
func (m CXXModel) AlignedAlias(name string, t *Type, align int64) *Type {
	alias := t.Named(name)
	if t.Known() && align > 0 {
		traits := traitsOf(t)
		traits.natural = naturalAlign(t)
		alias.Align, alias.CXX = align, &traits
	}
	return alias
}

// LongDouble is the type `long double`.
func (m CXXModel) LongDouble() *Type {
	const name = "long double"
	if m.Target.Host == Windows {
		return NewFloat(name, 8, IEEE)
	}
	t := NewFloat(name, 16, OtherFormat)
	if m.compiler() == llvm && !m.HostPass {
		t = NewFloat(name, 8, IEEE)
	}
	t.CXX = &CXXTraits{extended: !m.HostPass}
	return t
}

// MemberPointer is a pointer to a data member, or to a member function.
func (m CXXModel) MemberPointer(name string, function bool) *Type {
	switch {
	case m.Target.Host == Windows:
		t := NewUnknown(name, "the size of a pointer to a member depends on its class under a Windows host")
		if m.compiler() == edg {
			t.CXX = &CXXTraits{NotForKernels: "a pointer to a member differs between a Windows host and the device"}
		}
		return t
	case function:
		word := NewInt("ptrdiff_t", 8, true)
		return NewRecord(Struct, name, []Field{{Name: "function", Type: word}, {Name: "adjustment", Type: word}}, 0, 0)
	}
	return NewInt(name, 8, true)
}

// A cxxCompiler is a front end with its own reading of the layout rules.
type cxxCompiler uint8

const (
	gcc       cxxCompiler = iota // nvcc's host compiler
	llvm                         // clang, in both passes
	edg                          // nvcc's device pass
	strictEDG                    // NVRTC, which is the same front end without its imitation of GCC
)

func (m CXXModel) compiler() cxxCompiler {
	switch family := m.Target.Toolchain.Family; {
	case family == Clang || family == ClangSPIRV:
		return llvm
	case m.HostPass:
		return gcc
	case family == NVRTC:
		return strictEDG
	}
	return edg
}

func traitsOf(t *Type) CXXTraits {
	if t.CXX == nil {
		return CXXTraits{}
	}
	return *t.CXX
}

// naturalAlign is t's alignment without that of a typedef.
func naturalAlign(t *Type) int64 { return cmp.Or(traitsOf(t).natural, t.Align) }

// elementOf is t without its array bounds.
func elementOf(t *Type) *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}
