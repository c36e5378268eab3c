package abi

import (
	"math/big"
	"slices"
)

// A RustVariant is one variant of an enum.
type RustVariant struct {
	Name         string
	Fields       []Field
	Discriminant *big.Int
}

// A rustEnum is an enum whose variants have each been laid out as a struct.
type rustEnum struct {
	name     string
	repr     RustRepr
	variants []RustVariant
	bodies   []*Type
}

// NewRustEnum lays out an enum as rustc does. One that holds no more than a scalar has that scalar's kind.
func NewRustEnum(name string, variants []RustVariant, repr RustRepr) *Type {
	e := rustEnum{name: name, repr: repr, variants: variants}
	var present []int
	for i, variant := range variants {
		body := rustRecord{name: variant.Name, repr: repr}.layOut(variant.Fields)
		if !body.Known() {
			return NewUnknown(name, body.Reason)
		}
		if e.bodies = append(e.bodies, body); repr.C || !absent(body) {
			present = append(present, i)
		}
	}
	switch {
	case len(present) == 0:
		return NewRustNever(name)
	case repr.fixesOrder():
		return e.tagged()
	case len(present) == 1:
		return NewRustStruct(name, variants[present[0]].Fields, repr)
	}
	tagged, filled := e.tagged(), e.inNiche(present)
	if filled != nil && (filled.Size < tagged.Size || filled.Size == tagged.Size && filled.Rust.niche.spare > tagged.Rust.niche.spare) {
		return filled
	}
	return tagged
}

// absent reports whether a variant needs neither room nor a value of the tag.
func absent(body *Type) bool { return body.Rust.Uninhabited && body.Size == 0 && body.Align == 1 }

// inNiche keeps the tag in a niche of the largest variant, or gives nil if the others do not fit around that.
func (e rustEnum) inNiche(present []int) *Type {
	largest, align := 0, int64(1)
	for i, body := range e.bodies {
		if align = max(align, body.Align); body.Size >= e.bodies[largest].Size {
			largest = i
		}
	}
	host := e.bodies[largest]
	others := slices.DeleteFunc(slices.Clone(present), func(i int) bool { return i == largest })
	spot, needed := host.Rust.niche, uint64(others[len(others)-1]-others[0]+1)
	if spot.spare < needed {
		return nil
	}
	spot.spare -= needed
	t := &Type{Kind: Union, Name: e.name, Size: AlignUp(host.Size, align), Align: align}
	for i, body := range e.bodies {
		field := Field{Name: body.Name, Type: body}
		if i != largest && body.Size > spot.offset {
			field.Offset = AlignUp(spot.offset+spot.size, body.Align)
		}
		if field.Offset+body.Size > t.Size {
			return nil
		}
		if body.Size > 0 {
			t.Fields = append(t.Fields, field)
		}
	}
	t.Rust = &RustTraits{Unspecified: true, niche: spot, irAlign: min(spot.size, align)}
	if spot.offset%t.Rust.irAlign != 0 {
		t.Rust.irAlign = 1
	}
	if len(t.Fields) > 1 || align != host.Align || len(host.Rust.scalars) == 0 {
		return t
	}
	t.Rust.scalars, t.Rust.irAlign = host.Rust.scalars, align
	if len(t.Rust.scalars) > 1 {
		return t
	}
	// The language promises this much: Option of a reference or of a non-zero scalar is that scalar, with 0 for None.
	nullable := len(e.variants) == 2 && host.Rust.niche.spare == 1
	scalar := t.Rust.scalars[0].Type.withRust(e.name, func(r *RustTraits) { r.niche, r.Unspecified = spot, !nullable })
	scalar.Kind = max(scalar.Kind, Int)
	return scalar
}

// smallestTag is the integer that the enum names, or else the smallest that holds every discriminant. It also counts
// the values from the lowest to the highest.
func (e rustEnum) smallestTag() (tag *Type, values uint64) {
	var used []*big.Int
	for i, variant := range e.variants {
		if e.repr.C || !e.bodies[i].Rust.Uninhabited {
			used = append(used, variant.Discriminant)
		}
	}
	if len(used) == 0 {
		used = append(used, new(big.Int))
	}
	low, high := slices.MinFunc(used, (*big.Int).Cmp), slices.MaxFunc(used, (*big.Int).Cmp)
	values = new(big.Int).Sub(high, low).Uint64() + 1
	if e.repr.Tag != nil {
		return e.repr.Tag, values
	}
	width, size := high.BitLen(), int64(1)
	if low.Sign() < 0 {
		width = new(big.Int).Not(low).BitLen() + 1
		if high.Sign() > 0 {
			width = max(width, high.BitLen()+1)
		}
	}
	if e.repr.C {
		size = 4
	}
	for 8*size < int64(width) {
		size *= 2
	}
	return NewInt("tag", size, low.Sign() < 0), values
}

// tagged puts a tag before each variant's fields.
func (e rustEnum) tagged() *Type {
	tag, values := e.smallestTag()
	record := rustRecord{repr: e.repr, tagSize: tag.Size, tagAlign: tag.Align}
	if e.repr.C {
		for _, variant := range e.variants {
			for _, field := range variant.Fields {
				record.tagAlign = max(record.tagAlign, field.Type.Align)
			}
		}
	}
	var bodies []Field
	for _, variant := range e.variants {
		record.name = variant.Name
		bodies = append(bodies, Field{Name: variant.Name, Type: record.layOut(variant.Fields)})
	}
	t := NewRecord(Union, e.name, bodies, 0, 0)
	if !t.Known() {
		return TooLarge(e.name).withRust(e.name, func(*RustTraits) {})
	}
	if !e.repr.fixesOrder() {
		tag = widenTag(tag, bodies)
	}
	t.Rust = &RustTraits{Unspecified: !e.repr.fixesOrder(), niche: newNiche(tag.Size, values), irAlign: tag.Align}
	if t.Size == tag.Size {
		return tag.withRust(e.name, func(r *RustTraits) { *r = *t.Rust })
	}
	if payload, ok := commonScalar(bodies); ok {
		if pair := []Field{{Name: ".tag", Type: tag}, payload}; liesNaturally(t, pair) {
			t.Rust.scalars, t.Rust.irAlign = pair, t.Align
		}
	}
	e.describe(t, Field{Name: "tag", Type: tag}, AlignUp(tag.Size, record.tagAlign))
	return t
}

// describe gives a tagged enum the fields of its twin in C: under repr(C) a tag and then a union, and otherwise a
// union of structs that each start with the tag.
func (e rustEnum) describe(t *Type, tag Field, payloadOffset int64) {
	var members []Field
	for i, body := range t.Fields {
		switch {
		case e.bodies[i].Size == 0:
		case e.repr.C:
			members = append(members, Field{Name: body.Name, Type: NewRustStruct(body.Name, e.variants[i].Fields, RustRepr{C: true})})
		default:
			body.Type.Fields = append([]Field{tag}, body.Type.Fields...)
			members = append(members, body)
		}
	}
	switch {
	case len(members) == 0:
		t.Kind, t.Fields = Struct, []Field{tag}
	case e.repr.C:
		t.Kind, t.Fields = Struct, []Field{tag, {Type: NewRecord(Union, "union", members, 0, 0), Offset: payloadOffset}}
	default:
		t.Fields = members
	}
}

// widenTag grows a tag into the padding that every variant has after it.
func widenTag(tag *Type, bodies []Field) *Type {
	const noField = 256
	room := int64(noField)
	for _, body := range bodies {
		var first *Field
		for i, field := range body.Type.Fields {
			if (field.Type.Size > 0 || field.Type.Align > 1) && (first == nil || field.Offset < first.Offset) {
				first = &body.Type.Fields[i]
			}
		}
		if first != nil {
			room = min(room, first.Type.Align)
		}
	}
	if room <= tag.Size || room > 16 {
		return tag
	}
	return NewInt(tag.Name, room, tag.Signed)
}

// commonScalar finds the one scalar that each variant holds, if it holds anything.
func commonScalar(bodies []Field) (common Field, ok bool) {
	for _, body := range bodies {
		filled := occupied(body.Type.Fields)
		if len(filled) == 0 {
			continue
		}
		scalars := filled[0].Type.rustScalars()
		if len(filled) > 1 || len(scalars) != 1 {
			return Field{}, false
		}
		next := Field{Name: ".value", Type: scalars[0].Type, Offset: filled[0].Offset}
		if ok && (next.Offset != common.Offset || next.Type.Size != common.Type.Size || (next.Type.Kind == Float) != (common.Type.Kind == Float)) {
			return Field{}, false
		}
		common, ok = next, true
	}
	return common, ok
}
