package abi

// A piece is one element of the struct that clang emits.
type piece struct{ offset, align int64 }

// clangAlign is the alignment of the struct that clang emits. That knows nothing of attributes, and is packed if
// anything in it, or its end, is not where LLVM would put it.
func (b *classBuilder) clangAlign() (align int64, unsure bool) {
	var pieces []piece
	unsure = len(b.virtualBases) > 0 && b.unusual
	for _, field := range b.Fields {
		inner := emittedOf(field.Type)
		unsure = unsure || inner.unsure
		switch {
		case field.Bits > 0:
			unsure = unsure || b.target.Toolchain.Version.Before(Version{19})
		case b.class.Union || !shapeOf(field.Type).empty || field.Type.Kind == Array:
			pieces = append(pieces, piece{field.Offset, inner.align})
		}
	}
	align, packed := 1, false
	for _, p := range append(pieces, b.bitFieldPieces()...) {
		align, packed = max(align, p.align), packed || p.offset%p.align != 0
	}
	if packed || b.Size%align != 0 || len(b.virtualBases) == 0 && b.baseSize%align != 0 {
		return 1, unsure
	}
	return align, unsure
}

// integerSize is the size, and the alignment, of the LLVM integer that holds so many bytes.
func integerSize(bytes int64) int64 {
	size := int64(1)
	for size < bytes {
		size *= 2
	}
	return size
}

// bitFieldPieces gives the integers through which clang 19 and later reach bit-fields.
func (b *classBuilder) bitFieldPieces() []piece {
	var pieces []piece
	for i := 0; i < len(b.placed); {
		m := b.placed[i]
		switch {
		case !m.BitField || m.Bits == 0:
			i++
		case b.microsoft:
			if i++; i == 1 || !b.placed[i-2].BitField || b.placed[i-2].bit+b.placed[i-2].Bits != m.bit || b.placed[i-2].Type.Size != m.Type.Size {
				pieces = append(pieces, piece{m.bit / 8, m.Type.Size})
			}
		case b.class.Union:
			pieces = append(pieces, piece{0, integerSize(bytesFor(m.Bits))})
			i++
		default:
			var unit piece
			unit, i = b.accessUnit(i)
			pieces = append(pieces, unit)
		}
	}
	return pieces
}

// accessUnit joins the bit-fields from first on, for as long as one aligned register can hold them without touching
// another member. It gives the index of the first that it leaves.
func (b *classBuilder) accessUnit(first int) (unit piece, rest int) {
	unit = piece{b.placed[first].bit / 8, 1}
	for next := first; ; {
		// Bit-fields that share a byte cannot be parted.
		for next++; next < len(b.placed) && b.placed[next].BitField && b.placed[next].bit%8 != 0; {
			next++
		}
		last := b.placed[next-1]
		bytes := bytesFor(last.bit+last.Bits) - unit.offset
		size := integerSize(bytes)
		aligned := size <= b.Align && unit.offset%size == 0
		switch {
		case rest == 0:
			if rest = next; !aligned && size == bytes {
				unit.align = size
			}
		case bytes > PointerSize:
			return unit, rest
		}
		if !aligned {
			return unit, rest
		}
		if unit.offset+size <= b.nextStorage(next) {
			unit.align, rest = size, next
		}
		if next == len(b.placed) || !b.placed[next].BitField || b.placed[next].Bits == 0 {
			return unit, rest
		}
	}
}

// nextStorage is the offset of the first member from index on that holds data, or of the end.
func (b *classBuilder) nextStorage(index int) int64 {
	for _, m := range b.placed[index:] {
		if m.BitField && m.Bits > 0 || !m.BitField && (m.Type.Kind == Array || !shapeOf(m.Type).empty) {
			return m.bit / 8
		}
	}
	return b.baseSize
}
