package abi

// CXXTraits is what C++ layout and lowering need to know of a type beyond its fields.
type CXXTraits struct {
	// NonTrivial is why the class is not trivial for calls, or "": "`Buffer` has a user-written copy constructor".
	NonTrivial string
	// NotForKernels is why the class may not cross from host to device, or "": "`Shape` has virtual functions".
	NotForKernels string
	// Reference marks a Pointer that the source spells as a reference.
	Reference bool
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
}

// SpecialFuncs says which member functions a class declares. "User-written" excludes `= default` and `= delete`.
type SpecialFuncs struct {
	Virtual     bool // a virtual function or destructor
	Constructor bool // any user-written or explicit constructor, templates too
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
func (m CXXModel) NewClass(class Class) *Type { return NewUnknown(class.Name, "not laid out") }

// AlignedAlias is a typedef of t with an `aligned` attribute, which may lower the alignment as well as raise it.
func (m CXXModel) AlignedAlias(name string, t *Type, _ int64) *Type { return t.Named(name) }

// LongDouble is the type `long double`.
func (m CXXModel) LongDouble() *Type { return NewFloat("long double", 16, OtherFormat) }

// MemberPointer is a pointer to a data member, or to a member function.
func (m CXXModel) MemberPointer(name string, _ bool) *Type { return NewInt(name, 8, true) }

// HostDiffers says why a kernel's parameter of the type device, which the host pass lays out as host, does not arrive as
// it was sent. It gives "" if the two agree, or if either is unknown.
func HostDiffers(_, _ *Type) string { return "" }

// MayDifferOnHost reports whether t holds anything that the host pass may lay out differently from the same description.
func MayDifferOnHost(_ *Type) bool { return false }

// ParamLimit is the most bytes that a kernel's parameters may take.
func ParamLimit(target Target) int64 {
	old := Version{12, 1}
	if target.Arch < 70 || (Releases{Family: NVCC, Until: old}).Has(target.Toolchain) || (Releases{Family: NVRTC, Until: old}).Has(target.Toolchain) {
		return 4096
	}
	return 32764
}
