package rust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// alone is a project without any file on disk.
type alone struct{}

func (alone) Root() string                              { return "/project" }
func (alone) Open(string) *source.File                  { return nil }
func (alone) Find(string) []string                      { return nil }
func (alone) Under(string) []string                     { return nil }
func (alone) Mentioning(fact.Language, string) []string { return nil }

func read(t testing.TB, text string, toolchains ...string) *fact.Facts {
	t.Helper()
	settings := &fact.Settings{Host: abi.Linux, Arch: abi.DefaultArch}
	for _, name := range toolchains {
		toolchain, err := abi.ParseToolchain(name)
		if err != nil {
			t.Fatal(err)
		}
		settings.Toolchains = append(settings.Toolchains, toolchain)
	}
	return Read(fact.Unit{Context: context.Background(), Language: fact.Rust, File: source.NewFile("/project/a.rs", text), Detail: true, Settings: settings}, alone{})
}

func function(t *testing.T, facts *fact.Facts, name string) *fact.Symbol {
	t.Helper()
	i := slices.IndexFunc(facts.Symbols, func(f *fact.Symbol) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("no function %s", name)
	}
	return facts.Symbols[i]
}

// slots spells a header briefly: "u64 A16[32]", or why it is not known.
func slots(f *fact.Symbol) string {
	header := f.Prototype()
	if header.Unknown != "" {
		return header.Unknown
	}
	var all []string
	for _, slot := range header.Params {
		if slot.Bytes {
			slot.Class = fmt.Sprintf("A%d[%d]", slot.Align, slot.Size)
		}
		all = append(all, slot.Class)
	}
	return strings.Join(all, " ")
}

func TestBackendsAndLibraries(t *testing.T) {
	const types = `
		use {glam::*, half::{bf16, f16}, num_complex::Complex32};
		#[repr(C, align(16))] struct Key(u64, u64);
		#[repr(C)] struct Wide(u128, u8);
		#[repr(u8)] enum Tagged { A(u8, u32), B }
		#[repr(C, align(32))] struct Line(f32);
		struct Point { x: f32, id: u64 }
	`
	for _, c := range []struct{ toolchain, attribute, params, want string }{
		{"rust-cuda@0.3.0", "kernel", "&[f32], *mut f32, u128, (), f16", "u64 u64 u64 A16[16] u16"},
		{"rust-cuda@0.3.0", "kernel", "Key, Wide, Vec4, Vec2, Tagged, Line", "A8[16] A16[32] A4[16] A4[8] A1[8] A4[32]"},
		{"rust-cuda@2026-02-26", "kernel", "Key, Vec4, Vec2, [Key; 2], &str", "A16[16] A16[16] A4[8] A8[32] A8[16]"},
		{"rust-cuda@2026-02-26", "kernel", "Line", "rust-cuda 2026-02-26 crashes on `Line` by value"},
		{"rust-cuda@2026-02-26", "kernel", "Vec3, Vec3A, Mat3, Mat4, IVec4, DVec3", "A4[12] A16[16] A4[36] A16[64] A16[16] A8[24]"},
		{"rustc@1.95", "no_mangle", "bf16, Complex32, Vec2, IVec4, vek::Vec3<f64>, cust::memory::DevicePointer<u8>", "b32 A4[8] A4[8] A4[16] A8[24] b64"},
		{"cuda-oxide", "kernel", "&[f32], cuda_device::DisjointSlice<f32>, Point, ()", "u64 u64 u64 u64 A8[16]"},
		{"cuda-oxide@0.2.1", "kernel", "cuda_device::DisjointSlice<f32,cuda_device::Runtime2DIndex>", "u64 u64"},
		{"cuda-oxide@0.3.0", "kernel", "cuda_device::DisjointSlice<f32,cuda_device::Runtime2DIndex>", "u64 u64 u32"},
		{"cuda-oxide", "kernel", "Key", "it is not established whether cuda-oxide 0.2.1 keeps the alignment of `Key`"},
		{"cuda-oxide", "device", "Point, &[u8]", "b64 b32 b64 b64"},
	} {
		params := "_: " + strings.ReplaceAll(c.params, ", ", ", _: ")
		facts := read(t, fmt.Sprintf(`%s #[%s] pub unsafe extern "C" fn f(%s) {}`, types, c.attribute, params), c.toolchain)
		if got := slots(function(t, facts, "f")); got != c.want {
			t.Errorf("%s, f(%s):\n got %s\nwant %s", c.toolchain, c.params, got, c.want)
		}
	}
}

func TestQuirksNameTheReleaseThatMendsThem(t *testing.T) {
	const text = `#[repr(C)] struct One(u8); #[repr(C)] struct Two(f32, f32);
		#[no_mangle] extern "C" fn f(a: One, b: Two, c: [u64; 2]) -> [u64; 2] { c }`
	want := []abi.Quirk{
		{Kind: abi.HiddenResult, Param: abi.ResultParam, FixedIn: abi.Version{1, 81}},
		{Kind: abi.Crashes, Param: 0, FixedIn: abi.Version{1, 80}},
		{Kind: abi.Flattened, Param: 1, FixedIn: abi.Version{1, 80}},
		{Kind: abi.ByPointer, Param: 2, FixedIn: abi.Version{1, 80}},
	}
	if got := function(t, read(t, text, "rustc@1.78"), "f").Prototype().Quirks; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// doubling writes count definitions, each made of the one before.
func doubling(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func TestHardInputsSpoilOnlyThemselves(t *testing.T) {
	const deep = 50_000
	for name, c := range map[string]struct{ text, why string }{
		"contains itself":  {"#[repr(C)] struct T(u8, T);", "contains itself"},
		"grows itself":     {"struct G<A>(u8, G<(A, A)>); type T = G<u8>;", "levels"},
		"alias cycle":      {"type T = U; type U = T;", "defined by itself"},
		"generic cycle":    {"type G<A> = (G<A>, G<A>); type T = G<u8>;", "defined by itself"},
		"import cycle":     {"use a::T; mod a { pub use crate::b::*; } mod b { pub use crate::a::*; pub use crate::T; }", "not defined"},
		"constant cycle":   {"const A: usize = B; const B: usize = A + 1; type T = [u8; A];", "defined by itself"},
		"size cycle":       {"struct T([u8; size_of::<T>()]);", "contains itself"},
		"division by zero": {"type T = [u8; 1 / (2 - 2)];", "divides by zero"},
		"overflow":         {"type T = [u8; usize::MAX + 1];", "overflows"},
		"underflow":        {"type T = [u8; 0 - 1];", "overflows"},
		"huge shift":       {"type T = [u8; 1 << 99999999999];", "shifted"},
		"huge array":       {"type T = [[u64; 1 << 31]; 1 << 31];", "larger than"},
		"huge enum":        {"enum T { A([u8; 1 << 40]), B([u8; 1 << 40]) }", "larger than"},
		"doubling structs": {"struct S0(u8);" + doubling("struct S%d(S%d, S%[2]d);", 80) + "type T = S80;", "larger than"},
		"doubling aliases": {"type S0 = u8;" + doubling("type S%d = (S%d, S%[2]d);", 80) + "type T = S80;", "parts"},
		"endless loop":     {"const fn n() -> usize { loop {} } type T = [u8; n()];", "steps"},
		"endless calls":    {"const fn n() -> usize { n() + n() } type T = [u8; n()];", "steps"},
		"endless type":     {"macro_rules! m { () => { (m!(), m!()) } } type T = m!();", "past the limit"},
		"endless items":    {"macro_rules! m { () => { fn f() {} m!(); m!(); } } m!();", "not defined"},
		"doubling macro":   {"macro_rules! m { ($($t:tt)*) => { m!(fn $($t)* $($t)*); } } m!(x);", "not defined"},
		"parentheses":      {"type T = [u8; " + strings.Repeat("(", deep) + "1" + strings.Repeat(")", deep) + "];", ""},
		"pointers":         {"type T = " + strings.Repeat("[", deep) + "u8" + strings.Repeat("; 1]", deep) + ";", ""},
		"modules":          {strings.Repeat("mod a {", deep) + strings.Repeat("}", deep), "not defined"},
		"blocks":           {"fn g() " + strings.Repeat("{ use a::b;", deep) + strings.Repeat("}", deep), "not defined"},
		"predicates":       {"#[repr(C)] struct T(#[cfg(" + strings.Repeat("not(", 100) + strings.Repeat(")", 100) + ")] u8);", "cfg"},
		"unclosed":         {strings.Repeat("(", deep), "not defined"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := read(t, `#[no_mangle] extern "C" fn hard(_: T) {} #[no_mangle] extern "C" fn easy(_: [u16; 1 + 2]) {}`+c.text)
			if why := function(t, facts, "hard").Prototype().Unknown; why == "" || !strings.Contains(why, c.why) {
				t.Errorf("the reason is %q, want %q in it", why, c.why)
			}
			if got := slots(function(t, facts, "easy")); got != "A2[6]" {
				t.Errorf("the function beside it has %s", got)
			}
		})
	}
}

func applied(text string, fix *fact.Fix) string {
	if fix == nil {
		return "no fix"
	}
	edit := fix.Edits[0]
	return text[:edit.Span.Start] + edit.Text + text[edit.Span.End:]
}

func TestRetypeKeepsTheFilesSpelling(t *testing.T) {
	long, float := abi.NewInt("int64_t", 8, true), abi.NewFloat("float", 4, abi.IEEE)
	for _, c := range []struct {
		before, after string
		want          *abi.Type
	}{
		{"(n: i32)", "(n: i64)", long},
		{"(n: u32)", "(n: usize)", abi.NewInt("size_t", 8, false)},
		{"(n: libc::c_int)", "(n: libc::c_longlong)", long},
		{"(n: c_int)", "(n: i64)", long},
		{"(n: c_double)", "(n: c_float)", float},
		{"(p: *mut f64)", "(p: *mut f32)", abi.NewPointer("float*", float)},
		{"() -> i32", "()", abi.NewVoid("void")},
		{"()", "() -> f32", float},
	} {
		const format = `use core::ffi::{c_double, c_float, c_int}; extern "C" { fn f%s; }`
		text := fmt.Sprintf(format, c.before)
		if got := applied(text, function(t, read(t, text), "f").Param(0).Retype(c.want)); got != fmt.Sprintf(format, c.after) {
			t.Errorf("%s became %s, want %s", c.before, got, c.after)
		}
	}
}

func TestMendAddsReprC(t *testing.T) {
	const text = "mod m {\n    /// Doc.\n    #[derive(Clone)]\n    struct S(u8, u32, u8);\n}"
	declared := read(t, text).Types[0]
	origin := fact.OriginOf(declared.Type)
	if declared.Name != "m::S" || declared.Type.Size != 8 || origin.Mended.Size != 12 {
		t.Errorf("%s has %d bytes, and %d when mended", declared.Name, declared.Type.Size, origin.Mended.Size)
	}
	if got := applied(text, origin.Mend); got != strings.Replace(text, "#[", "#[repr(C)]\n    #[", 1) {
		t.Errorf("mended to\n%s", got)
	}
}

// FuzzRead covers constant expressions, types and macros. Its seeds are prefixes of the files with recorded headers.
func FuzzRead(f *testing.F) {
	paths, err := filepath.Glob("../../testdata/headers/rust/[^r]*.rs")
	if err != nil || len(paths) == 0 {
		f.Fatal("no sources", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for end := len(text); end > 0; end -= 97 {
			f.Add(string(text[:end]))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts := read(t, text)
		for _, f := range facts.Symbols {
			f.Prototype()
		}
		for _, named := range facts.Types {
			if layout := named.Type; layout.Known() && (layout.Size < 0 || layout.Size%layout.Align != 0) {
				t.Errorf("%s has size %d and alignment %d", named.Name, layout.Size, layout.Align)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const stamp = `macro_rules! m { ($f:ident, $t:ty) => { #[no_mangle] extern "C" fn $f(_: $t) {} } } type S0 = u8;`
	for _, count := range []int{500, 5000} {
		text := stamp + doubling("#[repr(C)] struct S%d(*const S%d, [u16; 3]); m!(f%[1]d, S%[1]d);\n", count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				read(b, text)
			}
		})
	}
}
