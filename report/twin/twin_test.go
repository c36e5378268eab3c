package twin_test

import (
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/report/twin"
)

var (
	char    = abi.NewInt("char", 1, true)
	integer = abi.NewInt("int", 4, true)
	float   = abi.NewFloat("float", 4, abi.IEEE)
	double  = abi.NewFloat("double", 8, abi.IEEE)
	brain   = abi.NewFloat("bf16", 2, abi.Brain)
)

func field(name string, t *abi.Type) abi.Field { return abi.Field{Name: name, Type: t} }

func structOf(name string, pack, align int64, fields ...abi.Field) *abi.Type {
	return abi.NewRecord(abi.Struct, name, fields, pack, align)
}

func classOf(class abi.Class) *abi.Type {
	return abi.CXXModel{Target: abi.Target{Toolchain: abi.Newest(abi.NVCC), Host: abi.Linux}}.NewClass(class)
}

func TestText(t *testing.T) {
	body := structOf("sim::Body<float>", 0, 16,
		field("type", char),
		field("shape", abi.NewArray("", abi.NewArray("", float, 3), 2)),
		field("weight", brain),
		field("out", abi.NewPointer("double*", double)))
	for language, want := range map[twin.Language]string{
		twin.NumPy: `import numpy as np

# weight holds the bits of bf16, which NumPy lacks.
# The original is aligned to 16 bytes, which a dtype cannot ask for. Its size and offsets are the same.
Body_float = np.dtype({
    "names": ["type", "shape", "weight", "out"],
    "formats": [np.int8, (np.float32, (2, 3)), np.uint16, np.uintp],
    "offsets": [0, 4, 28, 32],
    "itemsize": 48,
}, align=True)
`,
		twin.Ctypes: `import ctypes


class Body_float(ctypes.Structure):
    _align_ = 16  # Python before 3.13 ignores this, and gives the same size and offsets
    _fields_ = [
        ("type", ctypes.c_int8),
        ("_pad0", ctypes.c_uint8 * 3),
        ("shape", ctypes.c_float * 3 * 2),
        ("weight", ctypes.c_uint16),  # the bits of bf16, which ctypes lacks
        ("_pad1", ctypes.c_uint8 * 2),
        ("out", ctypes.c_void_p),
        ("_pad2", ctypes.c_uint8 * 8),
    ]
`,
		twin.Rust: `#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Body_float {
    pub type_: i8,
    pub _pad0: [u8; 3],
    pub shape: [[f32; 3]; 2],
    pub weight: u16,  // the bits of bf16, which Rust lacks
    pub _pad1: [u8; 2],
    pub out: *mut f64,
    pub _pad2: [u8; 8],
}
`,
		twin.CUDA: `#include <cuda_bf16.h>

struct alignas(16) Body_float {
    signed char type;
    unsigned char _pad0[3];
    float shape[2][3];
    __nv_bfloat16 weight;
    unsigned char _pad1[2];
    double* out;
    unsigned char _pad2[8];
};
`,
	} {
		if got, err := twin.Write(body, language); got != want {
			t.Errorf("%s twin (%v):\n%s\nwant:\n%s", language, err, got, want)
		}
	}
}

func TestSaysWhyNot(t *testing.T) {
	bits := func(name string, t *abi.Type, width int64) abi.Member {
		return abi.Member{Name: name, Type: t, BitField: true, Bits: width}
	}
	flags := classOf(abi.Class{Name: "Flags", Members: []abi.Member{bits("on", integer, 1)}})
	shared := classOf(abi.Class{Name: "Shared", Members: []abi.Member{{Name: "c", Type: char}, bits("wide", integer, 20)}})
	virtual := classOf(abi.Class{Name: "Shape", Special: abi.SpecialFuncs{Virtual: true}})
	loose := structOf("Loose", 0, 0, field("a", char), field("b", integer))
	loose.Rust = &abi.RustTraits{Unspecified: true}
	overlapping := structOf("View", 0, 0, field("a", integer), field("b", integer))
	overlapping.Fields[1].Offset = 2
	doubling := structOf("Leaf", 0, 0, field("a", char))
	for range 30 {
		doubling = structOf("Node", 0, 0, abi.Field{Type: doubling, Base: true}, abi.Field{Type: doubling, Base: true})
	}

	for _, test := range []struct {
		t        *abi.Type
		language twin.Language
		want     string
	}{
		{flags, twin.NumPy, "`on` is a bit-field, and NumPy has none"},
		{flags, twin.Rust, "`on` is a bit-field, and Rust has none"},
		{shared, twin.Ctypes, "`wide` shares or crosses a storage unit"},
		{virtual, twin.Rust, "virtual functions"},
		{loose, twin.CUDA, "lacks `#[repr(C)]`"},
		{overlapping, twin.CUDA, "`b` overlaps"},
		{structOf("Both", 1, 8, field("a", char), field("b", integer)), twin.Rust, "only one of `packed` and `align`"},
		{structOf("Outer", 1, 0, field("a", structOf("Wide", 0, 16, field("x", float)))), twin.Rust, "cannot hold one with `align`"},
		{structOf("Unit", 0, 0), twin.CUDA, "has no bytes"},
		{doubling, twin.Rust, "more than 262144 fields"},
		{float, twin.Rust, "is not a struct"},
		{abi.NewUnknown("Lost", "`Lost` is not defined"), twin.Rust, "`Lost` is not defined"},
	} {
		if text, err := twin.Write(test.t, test.language); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s twin of %s: got %q, %v; want an error with %q", test.language, test.t.Name, text, err, test.want)
		}
	}
}

func TestNamesStayNames(t *testing.T) {
	odd := structOf("Odd\nexit()", 0, 0, field("a\"); exit() #\n", integer), field("b", abi.NewFloat("x\nexit()", 1, abi.OtherFormat)))
	for _, language := range twin.Languages {
		if text, err := twin.Write(odd, language); err != nil || strings.Contains(text, "exit(") {
			t.Errorf("%s twin (%v):\n%s", language, err, text)
		}
	}
}
