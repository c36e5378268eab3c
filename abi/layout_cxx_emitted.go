package abi

import "slices"

// An emittedType is the LLVM type that a front end makes of a C++ type. LLVM lays that out by its own rules, and a PTX
// header takes from it the size under nvcc, and some alignments under clang.
type emittedType struct {
	size, align int64
	unsure      bool
}

// An emittedShape is a class's emittedType, and what nvcc needs to build that of a derived class.
type emittedShape struct {
	emitted       emittedType
	emittedPacked bool
	elements      elementList // without the padding at the end
	elementsEnd   int64       // the offset in the class that they reach
}

func emittedOf(t *Type) emittedType {
	traits := traitsOf(t)
	switch {
	case traits.shape != nil:
		return traits.shape.emitted
	case traits.extended:
		return emittedType{size: 8, align: 8}
	case t.Kind == Array:
		element := elementOf(t)
		emitted := emittedOf(element)
		emitted.size *= t.Size / max(element.Size, 1)
		return emitted
	case !t.IsAggregate():
		return emittedType{size: t.Size, align: max(t.Size, 1)}
	}
	emitted := emittedType{size: t.Size, align: 1}
	for _, field := range t.Fields {
		emitted.align = max(emitted.align, emittedOf(field.Type).align)
	}
	return emitted
}

func (b *classBuilder) describeEmitted() {
	b.emitted = emittedType{size: b.Size, align: b.Align}
	switch b.compiler {
	case llvm:
		b.emitted.align, b.emitted.unsure = b.clangAlign()
	case edg, strictEDG:
		b.describeForNVVM()
	case gcc:
	}
}

// An elementList is the elements of an LLVM struct, reduced to what decides its size.
type elementList struct {
	packedSize int64
	// runs joins each element with those after it that are no more aligned, so their alignments rise.
	runs []emittedType
}

func (l *elementList) add(size, align int64) {
	l.packedSize += size
	if last := len(l.runs) - 1; last >= 0 && align <= l.runs[last].align {
		l.runs[last].size = AlignUp(l.runs[last].size, align) + size
	} else {
		l.runs = append(l.runs, emittedType{size: size, align: align})
	}
}

func (l *elementList) addAll(other elementList) {
	packedSize := l.packedSize + other.packedSize
	for _, run := range other.runs {
		l.add(run.size, run.align)
	}
	l.packedSize = packedSize
}

func (l *elementList) layOut(packed bool) (size, align int64) {
	if packed {
		return l.packedSize, 1
	}
	align = 1
	for _, run := range l.runs {
		size, align = AlignUp(size, run.align)+run.size, run.align
	}
	return AlignUp(size, align), align
}

// describeForNVVM finds the size that nvcc passes, which is not always `sizeof`. It writes out only the padding that it
// does not expect LLVM to add, and it expects wrongly in two cases. LLVM sees a `long double`, and a scalar whose
// alignment was lowered, differently. And the members of a base with reusable tail padding become the derived class's
// own, so the base's alignment is lost, and with it the padding inside if the derived class is packed.
func (b *classBuilder) describeForNVVM() {
	b.emittedPacked = b.packed || b.class.Pack > 0 || slices.ContainsFunc(b.placed, func(m placedMember) bool { return m.Attrs.Packed || m.Attrs.GNUPacked })
	b.holdsUnion = b.class.Union || slices.ContainsFunc(b.Fields, func(field Field) bool { return shapeOf(field.Type).holdsUnion })
	for i, field := range b.Fields {
		inner := emittedOf(field.Type)
		b.emitted.unsure = b.emitted.unsure || inner.unsure
		switch {
		case len(b.virtualBases) > 0:
			shape := shapeOf(field.Type)
			b.emitted.unsure = b.emitted.unsure || b.unusual || field.Base && shape.baseSize < field.Type.Size && len(shape.virtualBases) == 0 && !shape.empty
		case b.class.Union:
			b.addAlternative(field, inner)
		default:
			b.addElement(i, inner)
		}
	}
	if len(b.virtualBases) == 0 {
		whole := elementList{b.elements.packedSize, slices.Clone(b.elements.runs)}
		whole.add(b.Size-b.elementsEnd, 1)
		b.emitted.size, b.emitted.align = whole.layOut(b.emittedPacked)
		if b.emitted.size != b.Size {
			b.unusual, b.emitted.unsure = true, b.emitted.unsure || b.mayBePacked || b.emittedPacked && !b.packed && b.class.Pack == 0
		}
	}
}

func (b *classBuilder) addElement(index int, inner emittedType) {
	field, end := b.Fields[index], b.elementsEnd
	shape, overlaps := shapeOf(field.Type), field.Base || b.overlapping[index]
	if field.Bits > 0 {
		b.elementsEnd = field.Offset + bytesFor(field.BitOffset+field.Bits)
		b.elements.add(b.elementsEnd-end, 1)
		return
	}
	if overlaps && shape.empty {
		return
	}
	if field.Offset > end && (b.emittedPacked || b.followsBits[index] || shape.holdsUnion || AlignUp(end, inner.align) != field.Offset) {
		b.elements.add(field.Offset-end, 1)
	}
	if !overlaps || shape.baseSize == field.Type.Size {
		b.elements.add(inner.size, inner.align)
		b.elementsEnd = field.Offset + field.Type.Size
		return
	}
	// nvcc packs some classes for a packed base's sake, so only a size that does not depend on it is sure.
	if shape.emittedPacked && !b.emittedPacked {
		b.mayBePacked = true
		b.emitted.unsure = b.emitted.unsure || shape.elements.packedSize != shape.elementsEnd
	}
	b.elements.addAll(shape.elements)
	b.elementsEnd = field.Offset + shape.elementsEnd
}

// addAlternative keeps, of a union's members, the most aligned.
func (b *classBuilder) addAlternative(field Field, inner emittedType) {
	if field.Bits > 0 && field.Name == "" {
		return
	}
	b.emitted.unsure = b.emitted.unsure || inner.size != field.Type.Size
	b.emittedPacked = b.emittedPacked || inner.align > b.Align
	if runs := b.elements.runs; len(runs) == 0 || inner.align > runs[0].align {
		b.elements = elementList{}
		b.elements.add(min(inner.size, b.Size), inner.align)
		b.elementsEnd = b.elements.packedSize
	}
}
