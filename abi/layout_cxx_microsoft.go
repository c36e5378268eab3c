package abi

import "slices"

// A microsoftShape is what only that layout needs to know of a class.
type microsoftShape struct {
	declaredAligned        bool  // by an attribute of its own
	requiredAlign          int64 // the part of the alignment that packing cannot lower
	startsEmpty, endsEmpty bool  // whether its first base, or its last object, has no size
}

// layOutMicrosoft follows the layout of MSVC on x64, which clang adopts for the device under a Windows host.
func (b *classBuilder) layOutMicrosoft() {
	if len(b.virtualBases) > 0 {
		b.giveUp("has a virtual base, whose place under a Windows host is not modelled")
		return
	}
	if b.packed {
		b.class.Pack = 1
	}
	inheritsTable := b.placeMicrosoftBases()
	var unit bitUnit
	for _, m := range b.class.Members {
		if b.unknown != "" {
			return
		}
		if m.BitField {
			unit = b.placeMicrosoftBitField(m, unit)
			continue
		}
		unit = bitUnit{}
		b.add(m, 8*b.appendAligned(m.Type.Size, b.microsoftAlign(m)))
		if elementOf(m.Type).IsAggregate() {
			b.endsEmpty = shapeOf(m.Type).endsEmpty
		}
	}
	if b.dynamic && !inheritsTable {
		b.insertTablePointer()
	}
	b.Size = AlignUp(b.Size, b.capped(b.Align))
	b.baseSize, b.requiredAlign = b.Size, max(b.requiredAlign, b.declaredAlign)
	b.Align = max(b.Align, b.requiredAlign)
	if b.Size = AlignUp(b.Size, max(b.capped(b.Align), b.requiredAlign)); b.Size == 0 {
		b.Size, b.startsEmpty, b.endsEmpty = b.Align, true, true
	}
	b.baseAlign, b.dataSize = b.Align, b.Size
	b.noteEmpty()
}

// placeMicrosoftBases places those with a table pointer first, and reports whether there was one.
func (b *classBuilder) placeMicrosoftBases() (inheritsTable bool) {
	var bases, plain []*Type
	for _, base := range b.class.Bases {
		if shapeOf(base.Type).dynamic {
			bases = append(bases, base.Type)
		} else {
			plain = append(plain, base.Type)
		}
	}
	inheritsTable = len(bases) > 0
	for i, base := range slices.Concat(bases, plain) {
		shape := shapeOf(base)
		if i == 0 {
			b.startsEmpty = shape.startsEmpty
		} else if b.endsEmpty && shape.startsEmpty {
			b.Size++
		}
		b.requiredAlign = max(b.requiredAlign, shape.requiredAlign)
		offset := b.appendAligned(shape.baseSize, max(b.capped(shape.baseAlign), shape.requiredAlign))
		b.addBase(base, offset)
		b.endsEmpty = shape.endsEmpty
		if offset == 0 && len(b.empties) < maxSubobjects {
			b.empties = append(b.empties, shape.empties...)
		}
	}
	return inheritsTable
}

func (b *classBuilder) appendAligned(size, align int64) (offset int64) {
	if !b.class.Union {
		offset = AlignUp(b.Size, align)
	}
	b.Align = max(b.Align, align)
	b.grow(offset + size)
	return offset
}

// microsoftAlign is a member's alignment. Packing never lowers one that an attribute asks for.
func (b *classBuilder) microsoftAlign(m Member) int64 {
	packed, required := b.read(m.Attrs)
	element := elementOf(m.Type)
	shape, traits := shapeOf(element), traitsOf(element)
	// The headers declare CUDA's aligned vectors with an attribute too.
	alignedVector := traits.shape == nil && element.Align > emittedOf(element).align
	if traits.natural != 0 || shape.declaredAligned || alignedVector {
		required = max(required, element.Align)
	} else {
		required = max(required, shape.requiredAlign)
	}
	if !m.BitField {
		b.requiredAlign = max(b.requiredAlign, required)
	}
	if packed {
		return max(1, required)
	}
	return max(b.capped(naturalAlign(m.Type)), required)
}

// A bitUnit is the storage that neighbouring bit-fields of one size share.
type bitUnit struct{ size, next, end int64 }

func (b *classBuilder) placeMicrosoftBitField(m Member, unit bitUnit) bitUnit {
	align, size := b.microsoftAlign(m), m.Type.Size
	switch {
	case m.Bits == 0 && unit.size == 0:
		return unit
	case b.class.Union:
		b.grow(size)
		unit = bitUnit{size: size}
	case m.Bits == 0:
		b.appendAligned(0, align)
	case unit.size != size || unit.next+m.Bits > unit.end:
		start := 8 * b.appendAligned(size, align)
		unit = bitUnit{size, start, start + 8*size}
	}
	if m.Bits == 0 {
		return bitUnit{}
	}
	b.add(m, unit.next)
	unit.next += m.Bits
	return unit
}

// insertTablePointer moves all else up, by a distance that keeps it aligned.
func (b *classBuilder) insertTablePointer() {
	shift := AlignUp(PointerSize, max(b.Align, b.requiredAlign))
	for i := range b.Fields {
		b.Fields[i].Offset += shift
	}
	for i := range b.placed {
		b.placed[i].bit += 8 * shift
	}
	b.addTablePointer()
	b.Size, b.Align = b.Size+shift, max(b.Align, b.capped(PointerSize))
}
