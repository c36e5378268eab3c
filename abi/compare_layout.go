package abi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// maxLeaves bounds the flattening of a type. The bytes past it are taken to agree.
const maxLeaves = 1 << 14

// shortestBigNumber is the size in bytes from which an array of words is taken for one number.
const shortestBigNumber = 32

// A Leaf is a run of scalars of one type within a flattened type.
type Leaf struct {
	Path   string // "bounds.low", "rows[2].x", or "" for the type itself
	Type   *Type  // of one element
	Offset int64
	Count  int64

	// Opaque is set for bytes that may meet anything: a union, bit-fields, or padding spelled as a field.
	Opaque bool
	// A bit-field is Bits wide, and starts BitOffset bits into the byte at Offset.
	Bits, BitOffset int64
}

// End is the offset after the leaf.
func (l Leaf) End() int64 { return l.Offset + l.Count*l.Type.Size }

// Leaves flattens a type into its scalars, in the order of their offsets.
func Leaves(t *Type) []Leaf {
	leaves := appendLeaves(nil, t, "", 0)
	slices.SortStableFunc(leaves, func(a, b Leaf) int { return cmp.Compare(a.Offset, b.Offset) })
	return leaves
}

func appendLeaves(leaves []Leaf, t *Type, path string, offset int64) []Leaf {
	leaf := Leaf{Path: path, Type: t, Offset: offset, Count: 1}
	for leaf.Type.Kind == Array && leaf.Type.Means == nil {
		leaf.Type, leaf.Count = leaf.Type.Elem, leaf.Count*leaf.Type.Len
	}
	element := leaf.Type
	switch {
	case t.Size == 0:
		return leaves
	case !meaning(element).IsAggregate() && meaning(element).Size == element.Size:
		return append(leaves, leaf)
	case element.Kind != Struct || len(element.Fields) == 0 || leaf.Count > maxLeaves-int64(len(leaves)):
		leaf.Opaque = true
		return append(leaves, leaf)
	}
	for i := range leaf.Count {
		prefix := path
		if t.Kind == Array {
			prefix += "[" + strconv.FormatInt(i, 10) + "]"
		}
		for _, field := range element.Fields {
			leaves = appendField(leaves, field, prefix, offset+i*element.Size)
		}
	}
	return leaves
}

func appendField(leaves []Leaf, field Field, path string, base int64) []Leaf {
	if field.Name != "" && !field.Base {
		path = strings.TrimPrefix(path+"."+field.Name, ".")
	}
	leaf := Leaf{Path: path, Type: field.Type, Offset: base + field.Offset, Count: 1, Opaque: true, Bits: field.Bits, BitOffset: field.BitOffset}
	switch {
	case field.Bits > 0:
		if field.Name == "" {
			leaf.Bits = 0 // it has no name to be found by
		}
		leaf.Type = NewInt(field.Type.Name, (field.BitOffset+field.Bits+7)/8, false)
	case field.Name == "" && !field.Type.IsAggregate(), field.Base && len(field.Type.Fields) == 0:
		return leaves // a bit-field of no width, or an empty base
	case !isPadding(field.Name):
		return appendLeaves(leaves, field.Type, path, leaf.Offset)
	}
	return append(leaves, leaf)
}

// isPadding recognises the names that people give to filler: _pad0, padding, reserved_2, _1.
func isPadding(name string) bool {
	stem := strings.ToLower(strings.Trim(name, "_0123456789"))
	if stem == "" {
		return strings.HasPrefix(name, "_")
	}
	return slices.Contains([]string{"pad", "padding", "reserved", "unused", "dummy", "filler", "spare", "align"}, stem) ||
		name[0] == '_' && strings.Contains(stem, "pad")
}

// soleScalar is the one scalar type that t is made of, or nil.
func soleScalar(t *Type) *Type {
	if !meaning(t).IsAggregate() {
		return meaning(t)
	}
	var sole *Type
	for _, leaf := range Leaves(t) {
		if leaf.Opaque || sole != nil && !sameScalar(sole, meaning(leaf.Type)) {
			return nil
		}
		sole = meaning(leaf.Type)
	}
	return sole
}

// compareLayouts judges the bytes of two types, whatever their fields are called and however they are nested.
func compareLayouts(sent, expected *Type, behind bool) Mismatch {
	have, want := Leaves(sent), Leaves(expected)
	m := Mismatch{Sent: sent, Expected: expected, Severity: Error}
	var differs bool
	if !isBlob(have) && !isBlob(want) {
		if m.Offset, differs = firstConflict(have, want); !differs {
			m.Offset, differs = firstMovedBits(have, want)
		}
	}
	switch {
	case differs:
		// The layouts part earlier if a field was sent where the other side has padding.
		if stray, found := firstConflict(want, have); found {
			m.Offset = min(m.Offset, stray)
		}
		m.Kind = FieldLayout
		if m.Offset >= sent.Size {
			m.Kind = RecordSize
		}
	case sent.Size != expected.Size && (behind || dataEnd(have) > expected.Size || dataEnd(want) > sent.Size):
		m.Kind, m.Offset = RecordSize, min(dataEnd(have), dataEnd(want))
		if dataEnd(want) <= sent.Size && (!behind || soleScalar(sent) == nil) {
			m.Severity = Warning // the first element arrives whole
		}
	default:
		m.Kind, m.Severity = FieldOrder, Warning
		if m.Offset, differs = firstMovedName(have, want); !differs {
			m.Severity = Harmless
		}
	}
	if Unfixed(sent) != nil || Unfixed(expected) != nil {
		m.Kind, m.Severity = UnfixedLayout, max(m.Severity, Warning)
	}
	return m
}

// isBlob reports whether the leaves are one array of bytes, or of words that are called opaque. It stands for any
// contents of that size.
func isBlob(leaves []Leaf) bool {
	return len(leaves) == 1 && leaves[0].Count > 1 && (isByte(leaves[0].Type) || strings.Contains(leaves[0].Path, "opaque"))
}

// isLimbs reports whether a leaf is an array of words, as a big number is kept: 32 bits each on one side, and
// often 64 on the other.
func (l Leaf) isLimbs() bool {
	return l.Count > 1 && l.Type.Kind == Int && !l.Type.Signed && l.End()-l.Offset >= shortestBigNumber
}

// dataEnd is the offset after the last byte that is not padding.
func dataEnd(leaves []Leaf) (end int64) {
	for _, leaf := range leaves {
		if !leaf.isPadding() {
			end = max(end, leaf.End())
		}
	}
	return end
}

func (l Leaf) isPadding() bool {
	return l.Opaque && (isPadding(l.Path[strings.LastIndexByte(l.Path, '.')+1:]) || l.Type.Kind == Struct && len(l.Type.Fields) == 0)
}

// firstConflict finds the first wanted scalar that the other side does not hold in the same place and form.
func firstConflict(have, want []Leaf) (offset int64, found bool) {
	for _, wanted := range want {
		for at := wanted.Offset; at < wanted.End() && !wanted.Opaque; at = have[0].End() {
			for len(have) > 0 && have[0].End() <= at {
				have = have[1:]
			}
			if len(have) == 0 || have[0].Offset > at {
				return at, true
			}
			held := have[0]
			if held.isLimbs() && wanted.isLimbs() && held.Offset == wanted.Offset && held.End() == wanted.End() {
				continue
			}
			if !held.Opaque && (!sameLeafType(held.Type, wanted.Type) || (at-held.Offset)%held.Type.Size != 0) {
				return at, true
			}
		}
	}
	return 0, false
}

// firstMovedBits finds a bit-field that both sides name alike, and give other bits.
func firstMovedBits(have, want []Leaf) (offset int64, found bool) {
	held := map[string]Leaf{}
	for _, leaf := range have {
		if leaf.Bits > 0 && !leaf.isPadding() {
			held[leaf.Path] = leaf
		}
	}
	for _, leaf := range want {
		other, named := held[leaf.Path]
		if named && leaf.Bits > 0 && (other.Offset != leaf.Offset || other.BitOffset != leaf.BitOffset || other.Bits != leaf.Bits) {
			return min(leaf.Offset, other.Offset), true
		}
	}
	return 0, false
}

// sameLeafType also lets an integer hold the bits of a wrapped float.
func sameLeafType(a, b *Type) bool {
	return sameScalar(meaning(a), meaning(b)) ||
		a.Size == b.Size && (a.Kind == Int && b.Means != nil || b.Kind == Int && a.Means != nil)
}

// firstMovedName finds two fields that both sides name alike, and that stand in each other's place.
func firstMovedName(have, want []Leaf) (offset int64, found bool) {
	offsets, names := map[string]int64{}, map[int64]string{}
	for _, leaf := range have {
		if !leaf.Opaque {
			offsets[plainName(leaf.Path)], names[leaf.Offset] = leaf.Offset, plainName(leaf.Path)
		}
	}
	wanted := map[string]bool{}
	for _, leaf := range want {
		wanted[plainName(leaf.Path)] = !leaf.Opaque
	}
	for _, leaf := range want {
		at, named := offsets[plainName(leaf.Path)]
		if named && !leaf.Opaque && at != leaf.Offset && wanted[names[leaf.Offset]] && names[leaf.Offset] != plainName(leaf.Path) {
			return leaf.Offset, true
		}
	}
	return 0, false
}

// Unfixed finds the Rust type, t or one held in it, whose field order the language does not promise. It may be nil.
// Of an enum that holds no data, it is the size that is not promised.
func Unfixed(t *Type) *Type {
	if t.Kind == Int && t.Rust != nil && t.Rust.Unspecified {
		return t
	}
	return findUnfixed(t, map[*Type]bool{})
}

func findUnfixed(t *Type, seen map[*Type]bool) *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	if t.Means != nil || !t.IsAggregate() || seen[t] {
		return nil
	}
	if t.Rust != nil && t.Rust.Unspecified {
		return t
	}
	seen[t] = true
	for _, field := range t.Fields {
		if inner := findUnfixed(field.Type, seen); inner != nil {
			return inner
		}
	}
	return nil
}

// plainName drops what tells `num_rows` from `numRows`.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
