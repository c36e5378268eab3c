package library

import "github.com/abilsp/abilsp/abi"

// newCtypesRecord is abi.NewRecord with bit-fields. Python's releases agree on those only where each run of them fills
// its storage unit, and follows no smaller unit, which the older ones would widen.
func newCtypesRecord(kind abi.Kind, name string, fields []abi.Field, pack, align int64) *abi.Type {
	unknown := abi.NewUnknown(name, "`"+name+"` has bit-fields, which Python's releases lay out differently")
	var units []abi.Field
	unitOf, filled := make([]int, len(fields)), int64(0)
	for i := range fields {
		field, before := &fields[i], fields[max(i-1, 0)]
		switch size := field.Type.Size; {
		case field.Bits > 0 && (kind == abi.Union || field.Type.Kind != abi.Int || filled+field.Bits > 8*size),
			filled > 0 && (field.Bits == 0 || size != before.Type.Size),
			field.Bits > 0 && before.Bits > 0 && before.Type.Size < size:
			return unknown
		case filled == 0:
			units = append(units, abi.Field{Type: field.Type})
		}
		unitOf[i], field.Offset, field.BitOffset = len(units)-1, filled/8, filled%8
		if filled += field.Bits; filled == 8*field.Type.Size {
			filled = 0
		}
	}
	if filled > 0 {
		return unknown
	}
	record := abi.NewRecord(kind, name, units, pack, align)
	if record.Known() {
		for i := range fields {
			fields[i].Offset += units[unitOf[i]].Offset
		}
		record.Fields = fields
	}
	return record
}
