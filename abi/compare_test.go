package abi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
)

var (
	u8, u16  = abi.NewInt("u8", 1, false), abi.NewInt("u16", 2, false)
	i32, u32 = abi.NewInt("i32", 4, true), abi.NewInt("u32", 4, false)
	i64      = abi.NewInt("i64", 8, true)
	f16, f32 = abi.NewFloat("f16", 2, abi.IEEE), abi.NewFloat("f32", 4, abi.IEEE)
	f64      = abi.NewFloat("f64", 8, abi.IEEE)
	void     = abi.NewVoid("void")
	unknown  = abi.NewUnknown("T", "it is a test")
	half     = wrapping(f16)
	bfloat   = wrapping(abi.NewFloat("bf16", 2, abi.Brain))
)

func wrapping(means *abi.Type) *abi.Type {
	t := record("bits", u16)
	t.Means = means
	return t
}

func pointer(to *abi.Type) *abi.Type { return abi.NewPointer("*", to) }

// record is a C struct of alternating names and types.
func record(members ...any) *abi.Type {
	var fields []abi.Field
	for i := 0; i < len(members); i += 2 {
		fields = append(fields, abi.Field{Name: members[i].(string), Type: members[i+1].(*abi.Type)})
	}
	return abi.NewRecord(abi.Struct, "S", fields, 0, 0)
}

func packed(t *abi.Type) *abi.Type {
	return abi.NewRecord(abi.Struct, "P", append([]abi.Field(nil), t.Fields...), 1, 0)
}

// values takes types and values. A string names the next one.
func values(items ...any) []abi.Value {
	var list []abi.Value
	name := ""
	for _, item := range items {
		switch item := item.(type) {
		case string:
			name = item
		case *abi.Type:
			list, name = append(list, abi.Value{Name: name, Type: item}), ""
		case abi.Value:
			list = append(list, item)
		}
	}
	return list
}

func verdict(kind abi.MismatchKind, severity abi.Severity, arg int) string {
	return fmt.Sprintf("kind %d, %s, at %d;", kind, severity, arg)
}

func verdicts(mismatches []abi.Mismatch) string {
	var text strings.Builder
	for _, m := range mismatches {
		text.WriteString(verdict(m.Kind, m.Severity, m.Arg))
	}
	return text.String()
}

func TestCompareArguments(t *testing.T) {
	bare := func(t *abi.Type, number int64) abi.Value { return abi.Value{Type: t, Bare: true, Number: &number} }
	float2, wave := record("x", f32, "y", f32), record("n", i32, "gain", f64)
	const fine = ""
	for _, test := range []struct {
		name         string
		convention   *abi.Convention
		args, params []abi.Value
		want         string
	}{
		{"signedness", typed, values(u32), values(i32), fine},
		{"unknown", typed, values(unknown, pointer(unknown)), values(f32, pointer(f32)), fine},
		{"void", extending, values(bare(i64, 7)), values(void), fine},
		{"double for float", extending, values(f64), values(f32), verdict(abi.ScalarWidth, abi.Error, 0)},
		{"int for float", extending, values(i32), values(f32), verdict(abi.ScalarClass, abi.Error, 0)},
		{"Python int", extending, values(bare(i64, 7)), values(i32), fine},
		{"Python int too large", extending, values(bare(i64, 1<<32)), values(i32), verdict(abi.ScalarWidth, abi.Error, 0)},
		{"usize for int", typed, values(i64), values(i32), verdict(abi.ScalarWidth, abi.Warning, 0)},
		{"wider under PyCUDA", oneBuffer, values(i64), values(i32), verdict(abi.ScalarWidth, abi.Error, 0)},
		{"narrower", typed, values(i32), values(i64), verdict(abi.ScalarWidth, abi.Error, 0)},
		{"narrower and zero-filled", extending, values(i32), values(i64), verdict(abi.ScalarWidth, abi.Warning, 0)},

		{"integer for pointer", typed, values(i64, pointer(void)), values(pointer(f32), i64), fine},
		{"small number for pointer", untyped, values(bare(i64, 3)), values(pointer(f32)), verdict(abi.PointerValue, abi.Error, 0)},
		{"built-in stream", host, values(bare(i64, 2)), values(pointer(unknown)), fine},
		{"null", hostExtending, values(bare(i32, 0)), values(pointer(f32)), fine},
		{"cut address", hostExtending, values(abi.Value{Type: i32, Address: true}), values(pointer(f32)), verdict(abi.Truncated, abi.Error, 0)},

		{"half's bits", typed, values(u16, pointer(u16), f16), values(half, pointer(half), half), fine},
		{"half for bfloat", typed, values(half), values(bfloat), verdict(abi.ScalarClass, abi.Error, 0)},
		{"elements", extending, values(pointer(f64)), values(pointer(f32)), verdict(abi.Pointee, abi.Error, 0)},
		{"scalars for vectors", extending, values(pointer(f32), pointer(f16)), values(pointer(float2), pointer(float2)), fine},
		{"other scalars for vectors", extending, values(pointer(f64)), values(pointer(float2)), verdict(abi.Pointee, abi.Error, 0)},
		{"read as bytes", extending, values(pointer(f64)), values(pointer(u8)), fine},
		{"bytes from NumPy", extending, values(pointer(u8)), values(pointer(f32)), verdict(abi.Pointee, abi.Error, 0)},
		{"bytes from Rust", typed, values(pointer(u8)), values(pointer(f32)), fine},

		{"packed", extending, values(packed(wave)), values(wave), verdict(abi.FieldLayout, abi.Error, 0)},
		{"padding as a field", extending, values(record("n", i32, "_pad", u32, "g", f64), wave), values(wave, record("n", i32, "pad0", u32, "g", f64)), fine},
		{"width hidden by padding", extending, values(record("n", i64, "gain", f64)), values(wave), verdict(abi.FieldLayout, abi.Error, 0)},
		{"array for fields", typed, values(abi.NewArray("", f32, 2)), values(float2), fine},
		{"no tail padding", extending, values(packed(record("a", f64, "b", i32))), values(record("a", f64, "b", i32)), fine},
		{"no tail padding in an array", extending, values(pointer(packed(record("a", f64, "b", i32)))), values(pointer(record("a", f64, "b", i32))), verdict(abi.RecordSize, abi.Warning, 0)},
		{"field missing", typed, values(record("x", f32)), values(float2), verdict(abi.RecordSize, abi.Error, 0)},
		{"fields exchanged", typed, values(record("y", f32, "x", f32)), values(float2), verdict(abi.FieldOrder, abi.Warning, 0)},
		{"fields renamed", typed, values(record("re", f32, "x", f32)), values(float2), fine},

		{"missing", extending, values(pointer(f32), i32), values(pointer(f32), f32, i32), verdict(abi.TooFew, abi.Error, 2)},
		{"surplus at the end", extending, values(i32, i32), values(i32), verdict(abi.TooMany, abi.Warning, 1)},
		{"packed early", oneBuffer, values(u8, abi.Value{Type: wave, Align: 1}), values(u8, wave), verdict(abi.Misplaced, abi.Error, 1)},
		{"packed in place", oneBuffer, values(i64, abi.Value{Type: wave, Align: 1}), values(i64, wave), fine},
	} {
		if got := verdicts(test.convention.Compare(abi.Side{Values: test.args}, abi.Side{Values: test.params})); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestCompareOpenListsAndResults(t *testing.T) {
	result := func(t *abi.Type) abi.Side { return abi.Side{Result: &abi.Value{Type: t}} }
	for _, test := range []struct {
		name           string
		sent, expected abi.Side
		want           string
	}{
		{"more may follow", abi.Side{Values: values(i32), Open: true}, abi.Side{Values: values(i32, i32)}, ""},
		{"variadic", abi.Side{Values: values(i32, f64)}, abi.Side{Values: values(i32), Open: true}, ""},
		{"result unread", result(void), result(i32), ""},
		{"result not there", result(i32), result(void), verdict(abi.VoidResult, abi.Warning, abi.ResultParam)},
		{"pointer read as int", result(i32), result(pointer(void)), verdict(abi.Truncated, abi.Error, abi.ResultParam)},
	} {
		if got := verdicts(hostExtending.Compare(test.sent, test.expected)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestHugeTypesAreComparedInFewSteps(t *testing.T) {
	nested := record("x", f32)
	for range 30 {
		nested = record("a", nested, "b", nested)
	}
	if leaves := abi.Leaves(nested); len(leaves) > 1<<15 || leaves[len(leaves)-1].End() != nested.Size {
		t.Errorf("%d leaves end at %d of %d bytes", len(leaves), leaves[len(leaves)-1].End(), nested.Size)
	}
}

// One convention of each kind that the libraries have.
var (
	typed         = abi.TypedLaunch("typed")
	untyped       = &abi.Convention{Surplus: abi.Warning}
	extending     = &abi.Convention{Extends: true, Surplus: abi.Warning}
	oneBuffer     = &abi.Convention{Placement: abi.InOneBuffer, Wider: abi.Error, Surplus: abi.Error}
	host          = abi.HostCall("host", false)
	hostExtending = abi.HostCall("host", true)
)
