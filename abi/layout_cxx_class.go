package abi

import (
	"cmp"
	"fmt"
	"slices"
)

// A classShape is what must be known of a class to build others from it, and to pass it.
type classShape struct {
	baseSize, baseAlign int64 // as a base: without virtual bases, and without tail padding that may be reused
	dataSize            int64 // as a [[no_unique_address]] member

	empty     bool
	pod       bool // in the sense of C++03, which protects its tail padding
	aggregate bool // has no constructor, private member or virtual function of its own
	standard  bool // standard-layout
	dynamic   bool // starts with a pointer to a virtual table
	packed    bool // by an attribute

	virtualBases []*Type     // direct and indirect, in the order of the inheritance graph
	empties      []subobject // the empty classes near its start; the first baseEmpties of them are in it as a base too
	baseEmpties  int

	uncopyable bool // its copy constructor is deleted
	immovable  bool // and it has no move constructor either

	// What it holds, at any depth.
	hasBits      bool
	holdsUnion   bool
	holdsFloat16 bool // _Float16 or __bf16, as against the library's classes
	unusual      bool // something on which compilers disagree

	microsoftShape
	emittedShape
}

// shapeOf gives the shape of a class, or of an array's element. Any other type has that of plain data.
func shapeOf(t *Type) *classShape { return shapeIn(t, new(classShape)) } // inlined, so the room is on the stack

func shapeIn(t *Type, room *classShape) *classShape {
	t = elementOf(t)
	if t.CXX != nil && t.CXX.shape != nil {
		return t.CXX.shape
	}
	traits := traitsOf(t)
	pod := traits.NonTrivial == "" && !traits.Reference
	*room = classShape{baseSize: t.Size, baseAlign: t.Align, dataSize: t.Size, pod: pod, aggregate: pod, standard: true,
		holdsFloat16: t.Kind == Float && t.Size == 2, uncopyable: traits.RValue,
		unusual: traits.natural != 0 || traits.extended}
	return room
}

// A classBuilder lays out one class.
type classBuilder struct {
	*Type
	*classShape
	class     Class
	target    Target
	compiler  cxxCompiler
	microsoft bool

	declaredAlign            int64
	dataBits                 int64 // where the next member may start
	occupied                 map[subobject]bool
	placed                   []placedMember
	followsBits, overlapping map[int]bool // by the index in Fields
	mayBePacked              bool
	unknown                  string
}

// A placedMember is a member at its offset in bits.
type placedMember struct {
	Member
	bit int64
}

func newClassBuilder(m CXXModel, class Class) *classBuilder {
	b := &classBuilder{classShape: &classShape{}, class: class, target: m.Target, compiler: m.compiler(),
		followsBits: map[int]bool{}, overlapping: map[int]bool{}}
	b.Type = &Type{Kind: Struct, Name: class.Name, Align: 1, CXX: &CXXTraits{shape: b.classShape}}
	if class.Union {
		b.Kind = Union
	}
	b.packed, b.declaredAlign = b.read(class.Attrs)
	if b.compiler != strictEDG {
		packed, align := b.read(class.Trailer)
		b.packed, b.declaredAlign = b.packed || packed, max(b.declaredAlign, align)
	}
	if (b.compiler == gcc || b.compiler == edg) && m.Target.Host != Windows && b.unknown == "" {
		// GCC keeps a class's last alignment, where the standard keeps the strictest.
		b.declaredAlign = cmp.Or(class.Trailer.LastAligned, class.Attrs.LastAligned, b.declaredAlign)
	}
	b.declaredAligned = b.declaredAlign > 0
	b.classify()
	b.classifyCopying()
	if m.Target.Host == Windows && b.compiler == strictEDG && b.hasBits {
		b.giveUp("has bit-fields, whose layout by NVRTC on Windows was not recorded")
	}
	if m.Target.Host == Windows && b.compiler != strictEDG {
		b.microsoft = true
		if why := b.differsOnWindows(); why != "" && m.Target.Toolchain.Family == NVCC {
			b.CXX.NotForKernels, b.microsoft = cmp.Or(b.CXX.NotForKernels, why), m.HostPass
		}
	}
	return b
}

// read gives what the compiler makes of attributes.
func (b *classBuilder) read(a Attributes) (packed bool, align int64) {
	if b.compiler == strictEDG {
		a.GNUPacked, a.GNUAligned = false, 0
	}
	align = max(a.Aligned, a.Alignas, a.GNUAligned)
	if align&(align-1) != 0 || align > MaxTypeSize {
		b.giveUp("has an alignment that no compiler accepts")
		align = 0
	}
	return a.Packed || a.GNUPacked, align
}

func (b *classBuilder) giveUp(why string) { b.unknown = cmp.Or(b.unknown, b.clause(why)) }

func (b *classBuilder) clause(predicate string) string {
	return fmt.Sprintf("`%s` %s", b.Name, predicate)
}

// overlaps reports whether a member may share its address.
func (b *classBuilder) overlaps(m Member) bool {
	return m.NoUniqueAddress && m.Type.Kind != Array && m.Type.IsAggregate() && b.compiler != strictEDG
}

// classify settles what does not depend on offsets.
func (b *classBuilder) classify() {
	special := b.class.Special
	b.dynamic, b.empty = special.Virtual, true
	b.aggregate = !special.Virtual && !special.Constructor && special.Copy != UserWritten && special.Move != UserWritten
	b.aggregate = b.aggregate && (!special.Explicit || b.compiler == llvm) // clang's layout asks only who wrote a constructor
	b.pod = len(b.class.Bases) == 0 && special.Destructor != UserWritten && special.CopyAssign != UserWritten
	// EDG asks more of a POD than the host's compiler does.
	podOnlyOnHost := special.MoveAssign == UserWritten || special.NoDefault && b.aggregate
	b.pod = b.pod && (!podOnlyOnHost || b.compiler == gcc || b.compiler == llvm)
	b.unusual = b.packed || b.class.Pack > 0 || b.target.Host == Windows || podOnlyOnHost
	for _, base := range b.class.Bases {
		shape := shapeOf(base.Type)
		b.dynamic = b.dynamic || base.Virtual || shape.dynamic
		b.empty = b.empty && shape.empty
		b.unusual, b.hasBits = b.unusual || shape.unusual, b.hasBits || shape.hasBits
		if base.Virtual {
			b.addVirtualBase(base.Type)
		}
		for _, indirect := range shape.virtualBases {
			b.addVirtualBase(indirect)
		}
	}
	for _, m := range b.class.Members {
		shape := shapeOf(m.Type)
		b.empty = b.empty && (m.BitField && m.Bits == 0 || b.overlaps(m) && shape.empty)
		b.pod, b.aggregate = b.pod && shape.pod && !m.Initialised, b.aggregate && !m.NonPublic
		b.unusual = b.unusual || shape.unusual || m.Attrs.Packed || m.Attrs.GNUPacked || m.NoUniqueAddress || m.BitField && m.Name == ""
		b.hasBits = b.hasBits || m.BitField || shape.hasBits
		if m.BitField && (m.Bits < 0 || m.Bits > 8*m.Type.Size || m.Type.IsAggregate()) {
			b.giveUp("has a bit-field that is wider than its type")
		}
	}
	b.checkOverlaps()
	b.empty, b.pod = b.empty && !b.dynamic, b.pod && b.aggregate
	b.standard = b.isStandardLayout()
}

// checkOverlaps gives up on the uses of [[no_unique_address]] for which no rule was found in what compilers do.
func (b *classBuilder) checkOverlaps() {
	for _, m := range b.class.Members {
		if !m.NoUniqueAddress || b.compiler == strictEDG {
			continue
		}
		if b.pod = b.pod && b.compiler != gcc; b.target.Host == Windows {
			b.giveUp("uses `[[no_unique_address]]`, which under a Windows host only some passes honour")
		}
		if b.packed || b.class.Pack > 0 || b.class.Union || b.hasBits || m.Attrs != (Attributes{}) || len(shapeOf(m.Type).virtualBases) > 0 {
			b.giveUp("uses `[[no_unique_address]]` with packing, bit-fields, virtual bases or a union, which is not modelled")
		}
	}
}

// isStandardLayout follows [class.prop], as far as the description tells.
func (b *classBuilder) isStandardLayout() bool {
	members := b.class.Members
	holders := min(len(members), 1) // of data
	seen := map[*classShape]bool{}
	for _, base := range b.class.Bases {
		shape := shapeOf(base.Type)
		if !shape.empty {
			holders++
		}
		for _, s := range shape.empties {
			if shape.empty && seen[s.class] {
				return false
			}
			seen[s.class] = true
		}
	}
	if len(members) > 0 && slices.ContainsFunc(shapeOf(members[0].Type).empties, func(s subobject) bool { return s.offset == 0 && seen[s.class] }) {
		return false
	}
	return holders <= 1 && !b.dynamic && !slices.ContainsFunc(members, func(m Member) bool { return m.NonPublic != members[0].NonPublic }) &&
		!slices.ContainsFunc(b.class.parts(), func(t *Type) bool { return !shapeOf(t).standard })
}

// maxSubobjects bounds the virtual bases of a class, and the empty classes in it that are kept apart.
const maxSubobjects = 1024

func (b *classBuilder) addVirtualBase(t *Type) {
	if len(b.virtualBases) == maxSubobjects {
		b.giveUp("has more virtual bases than the limit")
	} else if !slices.ContainsFunc(b.virtualBases, func(other *Type) bool { return other == t || shapeOf(other) == shapeOf(t) }) {
		b.virtualBases = append(b.virtualBases, t)
	}
}

// classifyCopying settles whether the class is trivial for calls, and whether it may go to a kernel.
func (b *classBuilder) classifyCopying() {
	special, traits := b.class.Special, b.CXX
	switch {
	case special.Virtual:
		traits.NotForKernels = b.clause("has virtual functions")
		traits.NonTrivial = traits.NotForKernels
	case slices.ContainsFunc(b.class.Bases, func(base BaseClass) bool { return base.Virtual }):
		traits.NotForKernels = b.clause("has a virtual base")
		traits.NonTrivial = traits.NotForKernels
	case special.Copy == UserWritten:
		traits.NonTrivial = b.clause("has a user-written copy constructor")
	case special.Move == UserWritten:
		traits.NonTrivial = b.clause("has a user-written move constructor")
	case special.Destructor == UserWritten:
		traits.NonTrivial = b.clause("has a user-written destructor")
	}
	b.uncopyable = special.Copy == Deleted || special.Copy == Implicit && (special.Move != Implicit || special.MoveAssign != Implicit)
	moves := special.Move == Defaulted ||
		special.Move == Implicit && special.Copy == Implicit && special.CopyAssign == Implicit && special.MoveAssign == Implicit && special.Destructor == Implicit
	for _, part := range b.class.parts() {
		inner, shape := traitsOf(elementOf(part)), shapeOf(part)
		traits.NonTrivial = cmp.Or(traits.NonTrivial, inner.NonTrivial)
		traits.NotForKernels = cmp.Or(traits.NotForKernels, inner.NotForKernels)
		b.holdsFloat16 = b.holdsFloat16 || shape.holdsFloat16
		b.uncopyable, moves = b.uncopyable || shape.uncopyable, moves && !shape.immovable
	}
	b.immovable = b.uncopyable && !moves
}

// differsOnWindows says why nvcc keeps the Itanium layout for the class although its Windows host does not, or "".
func (b *classBuilder) differsOnWindows() string {
	emptyBases := 0
	for _, base := range b.class.Bases {
		shape := shapeOf(base.Type)
		if !shape.empty {
			continue
		}
		if emptyBases++; emptyBases > 1 {
			return b.clause("has two empty bases, which a Windows host lays out differently from the device")
		}
		if members := b.class.Members; len(members) > 0 && slices.Contains(shapeOf(members[0].Type).empties, subobject{shape, 0}) {
			return b.clause("starts with a member of its own empty base, which a Windows host lays out differently from the device")
		}
	}
	if b.dynamic {
		return b.CXX.NotForKernels
	}
	return ""
}

// capped lowers an alignment to the `#pragma pack` in force.
func (b *classBuilder) capped(align int64) int64 {
	if b.class.Pack > 0 {
		return min(align, b.class.Pack)
	}
	return align
}

// add records a member at an offset in bits.
func (b *classBuilder) add(m Member, bit int64) {
	b.placed = append(b.placed, placedMember{m, bit})
	switch {
	case !m.BitField:
		if n := len(b.placed); n > 1 && b.placed[n-2].BitField {
			b.followsBits[len(b.Fields)] = true
		}
		if b.overlaps(m) {
			b.overlapping[len(b.Fields)] = true
		}
		b.Fields = append(b.Fields, Field{Name: m.Name, Type: m.Type, Offset: bit / 8})
	case m.Bits > 0:
		b.Fields = append(b.Fields, Field{Name: m.Name, Type: m.Type, Offset: bit / 8, BitOffset: bit % 8, Bits: m.Bits})
	}
}

func (b *classBuilder) addBase(t *Type, offset int64) {
	b.Fields = append(b.Fields, Field{Name: t.Name, Type: t, Offset: offset, Base: true})
}

func (b *classBuilder) addTablePointer() {
	b.Fields = slices.Insert(b.Fields, 0, Field{Name: "__vptr", Type: NewPointer("void*", NewVoid("void"))})
}

// grow makes the class at least so long.
func (b *classBuilder) grow(size int64) {
	if b.Size = max(b.Size, size); b.Size > MaxTypeSize {
		b.unknown = TooLarge(b.Name).Reason
	}
}

func bytesFor(bits int64) int64 { return (bits + 7) / 8 }
