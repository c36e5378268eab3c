package abi

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// RustTraits is what Rust layout and lowering need to know of a type beyond its fields.
type RustTraits struct {
	// Unspecified marks a type without a repr, whose layout rustc may change. Its fields, which stay in the order of
	// declaration, have the offsets that it picks today.
	Unspecified bool
	// Borrow marks a Pointer that promises its pointee's alignment.
	Borrow bool
	// Uninhabited marks a type that has no values.
	Uninhabited bool

	shape   rustShape
	scalars []Field // the one or two scalars that stand for an aggregate in registers; none if it lives in memory
	niche   niche
	irAlign int64 // the alignment of an aggregate's LLVM type, which knows nothing of repr(align)
}

// A rustShape tells apart aggregates that some backend passes in its own way.
type rustShape uint8

const (
	nominalShape rustShape = iota // a struct, a union or an enum
	builtinShape                  // an array or a tuple
	sliceShape                    // a reference to a slice
	fatShape                      // any other pointer with a length or a vtable
	partsShape                    // a library's type that its compiler passes field by field
)

// A niche is the values that one scalar in a type never holds. An enum around the type keeps its tag there.
type niche struct {
	offset, size int64
	spare        uint64 // how many, as far as 64 bits count
}

// newNiche is the niche of a scalar that holds the given number of values.
func newNiche(size int64, values uint64) niche {
	if size > 8 {
		return niche{size: size, spare: math.MaxUint64}
	}
	return niche{size: size, spare: 1<<(8*size) - values}
}

// RustRepr is what a type's #[repr] attributes ask for.
type RustRepr struct {
	C, Transparent bool
	Tag            *Type // the integer that an enum names, or nil
	Pack, Align    int64
	// KeepLast is set where the last field may be unsized under other arguments, as in any tuple.
	KeepLast bool
}

func (r RustRepr) fixesOrder() bool { return r.C || r.Tag != nil }

// rustTraits also serves the types that were made without any.
func (t *Type) rustTraits() RustTraits {
	switch {
	case t.Rust != nil:
		return *t.Rust
	case t.Kind == Bool:
		return RustTraits{niche: newNiche(1, 2)}
	}
	return RustTraits{}
}

// rustScalars is the one or two scalars that hold the type in registers, or none.
func (t *Type) rustScalars() []Field {
	if !t.IsAggregate() && t.Size > 0 {
		return []Field{{Type: t}}
	}
	return t.rustTraits().scalars
}

func (t *Type) irAlign() int64 { return cmp.Or(t.rustTraits().irAlign, t.Align) }

// withRust is a copy of t under a name, with changed traits.
func (t *Type) withRust(name string, change func(*RustTraits)) *Type {
	copied, traits := t.Named(name), t.rustTraits()
	change(&traits)
	copied.Rust = &traits
	return copied
}

// NewRustBounded is an unsigned integer that holds only so many values, as `char` is.
func NewRustBounded(name string, size int64, values uint64) *Type {
	return NewInt(name, size, false).withRust(name, func(r *RustTraits) { r.niche = newNiche(size, values) })
}

// NewRustNever is `!`, or an enum without variants.
func NewRustNever(name string) *Type {
	return NewVoid(name).withRust(name, func(r *RustTraits) { r.Uninhabited = true })
}

// NewRustNonZero is an integer or a pointer, thin or fat, that is never zero.
func NewRustNonZero(name string, t *Type) *Type {
	if !t.Known() {
		return t
	}
	return t.withRust(name, func(r *RustTraits) {
		if r.niche.spare++; r.niche.spare == 1 {
			r.niche.size = t.Align
		}
	})
}

// NewRustReference is a thin reference or Box.
func NewRustReference(name string, pointee *Type) *Type {
	reference := NewRustNonZero(name, NewPointer(name, pointee))
	reference.Rust.Borrow = true
	return reference
}

// NewRustFatPointer is an address and a second word, which is named "len" or "vtable".
func NewRustFatPointer(name string, address *Type, second Field, sliceReference bool) *Type {
	fat := NewRustStruct(name, []Field{{Name: "ptr", Type: address}, second}, RustRepr{C: true})
	if fat.Rust.shape = fatShape; sliceReference {
		fat.Rust.shape = sliceShape
	}
	return fat
}

// NewRustParts is a library's struct that its own compiler passes as one parameter for each field.
func NewRustParts(name string, fields []Field) *Type {
	return NewRustStruct(name, fields, RustRepr{C: true}).withRust(name, func(r *RustTraits) { r.shape = partsShape })
}

// NewRustCell is a transparent wrapper that may hold any bits, and so has no niche: UnsafeCell, or MaybeUninit,
// which promises nothing at all.
func NewRustCell(name string, inner *Type, uninit bool) *Type {
	return inner.withRust(name, func(r *RustTraits) {
		if r.niche, r.shape = (niche{}), nominalShape; uninit {
			r.Uninhabited, r.Borrow = false, false
		}
		if uninit && len(inner.rustScalars()) == 0 {
			r.irAlign = min(inner.Align, widestFiller) // it is a union
		}
	})
}

// NewRustArray is NewArray with Rust's traits.
func NewRustArray(name string, elem *Type, count int64) *Type {
	return NewArray(name, elem, count).withRust(name, func(r *RustTraits) {
		r.shape, r.irAlign = builtinShape, elem.irAlign()
		if count > 0 {
			r.niche, r.Uninhabited = elem.rustTraits().niche, elem.rustTraits().Uninhabited
		}
	})
}

// NewRustTuple lays out a tuple. It sets the offsets in fields.
func NewRustTuple(name string, fields []Field) *Type {
	return NewRustStruct(name, fields, RustRepr{KeepLast: true}).withRust(name, func(r *RustTraits) { r.shape = builtinShape })
}

// NewRustStruct lays out a struct as rustc does.
func NewRustStruct(name string, fields []Field, repr RustRepr) *Type {
	t := rustRecord{name: name, repr: repr}.layOut(fields)
	if !t.Known() {
		return t
	}
	filled := occupied(t.Fields)
	if repr.Transparent && len(filled) == 1 {
		return filled[0].Type.withRust(name, func(r *RustTraits) { r.shape = nominalShape })
	}
	t.Rust.Unspecified = !repr.C && len(filled) > 1
	return t
}

// NewRustUnion lays out a union as rustc does. It sets the offsets in fields.
func NewRustUnion(name string, fields []Field, repr RustRepr) *Type {
	t := NewRecord(Union, name, fields, repr.Pack, repr.Align)
	if !t.Known() {
		return t
	}
	filled := occupied(fields)
	t.Rust = &RustTraits{Unspecified: !repr.C && len(filled) > 1, irAlign: min(t.Align, widestFiller)}
	if repr.C || len(filled) == 0 {
		return t
	}
	scalars := filled[0].Type.rustScalars()
	for _, field := range filled {
		if field.Type.Align != t.Align || !slices.EqualFunc(scalars, field.Type.rustScalars(), samePrimitive) {
			return t
		}
	}
	for _, scalar := range scalars {
		scalar.Type = scalar.Type.withRust(scalar.Type.Name, func(r *RustTraits) { r.Borrow = false })
		t.Rust.scalars, t.Rust.irAlign = append(t.Rust.scalars, scalar), t.Align
	}
	return t
}

func samePrimitive(a, b Field) bool {
	class := func(t *Type) Kind { return max(t.Kind, Int) } // a bool is a u8
	return class(a.Type) == class(b.Type) && a.Type.Size == b.Type.Size && a.Type.Signed == b.Type.Signed
}

// occupied lists the fields that hold bytes, by offset.
func occupied(fields []Field) []Field {
	filled := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Type.Size == 0 })
	slices.SortStableFunc(filled, func(a, b Field) int { return cmp.Compare(a.Offset, b.Offset) })
	return filled
}

// A rustRecord lays out the fields of a struct, a tuple or one variant of an enum.
type rustRecord struct {
	name string
	repr RustRepr
	// A variant's fields come after a tag, at the next multiple of tagAlign.
	tagSize, tagAlign int64
	// nicheLast moves the largest niche towards the end and not the start.
	nicheLast bool
}

// layOut picks the order that leaves the most room on one side of the niche, where an enum can put other variants.
func (r rustRecord) layOut(fields []Field) *Type {
	for _, field := range fields {
		if !field.Type.Known() {
			return NewUnknown(r.name, field.Type.Reason)
		}
	}
	first := r.place(fields)
	n := first.rustTraits().niche
	if tail := first.Size - n.offset - n.size; n.spare > 0 && n.offset > 0 && tail > 0 && !r.repr.KeepLast {
		r.nicheLast = true
		if second := r.place(fields); second.rustTraits().niche.offset > max(n.offset, tail) {
			return second
		}
	}
	return first
}

func (r rustRecord) capped(align int64) int64 {
	if r.repr.Pack > 0 {
		return min(align, r.repr.Pack)
	}
	return align
}

func (r rustRecord) place(fields []Field) *Type {
	traits := &RustTraits{}
	t := &Type{Kind: Struct, Name: r.name, Align: max(1, r.tagAlign, r.repr.Align), Fields: slices.Clone(fields), Rust: traits}
	t.Size = AlignUp(r.tagSize, r.tagAlign)
	for _, i := range r.order(fields) {
		field, inner := &t.Fields[i], fields[i].Type.rustTraits()
		align := r.capped(field.Type.Align)
		field.Offset = AlignUp(t.Size, align)
		t.Size, t.Align = field.Offset+field.Type.Size, max(t.Align, align)
		if t.Size > MaxTypeSize {
			return TooLarge(r.name)
		}
		if n := inner.niche; n.spare > traits.niche.spare || r.nicheLast && n.spare > 0 && n.spare == traits.niche.spare {
			traits.niche = niche{field.Offset + n.offset, n.size, n.spare}
		}
		traits.Uninhabited = traits.Uninhabited || inner.Uninhabited
	}
	t.Size = AlignUp(t.Size, t.Align)
	traits.scalars = recordScalars(t, r.repr.C)
	traits.irAlign = recordIRAlign(t)
	return t
}

// order lists the fields' indexes as they lie in memory: by falling alignment, or by rising alignment after a tag.
func (r rustRecord) order(fields []Field) []int {
	order := make([]int, len(fields))
	for i := range order {
		order[i] = i
	}
	if r.repr.fixesOrder() || len(fields) < 2 {
		return order
	}
	if r.repr.KeepLast {
		fields = fields[:len(fields)-1]
	}
	var widest int64
	var mostSpare uint64
	for _, field := range fields {
		widest, mostSpare = max(widest, field.Type.Align), max(mostSpare, field.Type.rustTraits().niche.spare)
	}
	// An array of bytes sorts with the scalars of its size, unless that keeps a niche from the edge.
	group := func(t *Type) int64 {
		bySize := int64(1) << bits.TrailingZeros64(uint64(max(t.Align, t.Size)))
		switch {
		case r.repr.Pack > 0:
			return r.capped(t.Align)
		case mostSpare > 0 && !r.nicheLast:
			return min(widest, bySize)
		case mostSpare > 0 && t.rustTraits().niche.spare == mostSpare:
			return t.Align
		}
		return bySize
	}
	slices.SortStableFunc(order[:len(fields)], func(i, j int) int {
		a, b := fields[i].Type, fields[j].Type
		m, n := a.rustTraits().niche, b.rustTraits().niche
		byGroup, bySpare := cmp.Compare(group(a), group(b)), cmp.Compare(m.spare, n.spare)
		switch {
		case r.tagSize > 0:
			return cmp.Or(byGroup, bySpare)
		case m.spare == 0 && n.spare == 0:
			return -byGroup
		case r.nicheLast:
			return cmp.Or(-byGroup, bySpare, cmp.Compare(b.Size-n.size-n.offset, a.Size-m.size-m.offset))
		}
		return cmp.Or(-byGroup, -bySpare, cmp.Compare(m.offset, n.offset))
	})
	return order
}

// recordScalars finds a record that is just a wrapper or a pair of scalars. repr(C) keeps a lone scalar in memory.
func recordScalars(t *Type, reprC bool) []Field {
	filled := occupied(t.Fields)
	var scalars []Field
	for _, field := range filled {
		inner := field.Type.rustScalars()
		if len(inner) == 0 || len(scalars)+len(inner) > 2 {
			return nil
		}
		for _, scalar := range inner {
			scalars = append(scalars, Field{Name: "." + field.Name + scalar.Name, Type: scalar.Type, Offset: field.Offset + scalar.Offset})
		}
	}
	if len(scalars) == 1 && reprC || !liesNaturally(t, scalars) {
		return nil
	}
	return scalars
}

// liesNaturally reports whether t is exactly what C would make of the scalars.
func liesNaturally(t *Type, scalars []Field) bool {
	natural := NewRecord(Struct, "", slices.Clone(scalars), 0, 0)
	return natural.Size == t.Size && natural.Align == t.Align && slices.Equal(natural.Fields, scalars)
}

// widestFiller is the widest integer that rustc fills padding and unions with in LLVM types.
const widestFiller = 8

// recordIRAlign follows how rustc spells a struct for LLVM: its fields, and arrays of integers for the padding.
func recordIRAlign(t *Type) int64 {
	if len(t.Rust.scalars) > 0 {
		return t.Align
	}
	fields := slices.Clone(t.Fields)
	slices.SortStableFunc(fields, func(a, b Field) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Type.Size, b.Type.Size))
	})
	align, previous, end := int64(1), t.Align, int64(0)
	for _, field := range fields {
		if field.Type.Align > t.Align || field.Offset%field.Type.Align != 0 {
			return 1 // a packed LLVM struct
		}
		if field.Offset > end {
			align = max(align, min(previous, field.Type.Align, widestFiller))
		}
		align, previous, end = max(align, field.Type.irAlign()), field.Type.Align, field.Offset+field.Type.Size
	}
	if t.Size > end {
		align = max(align, min(previous, widestFiller))
	}
	return align
}
