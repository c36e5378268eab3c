package outline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/source"
)

func names(list *List) string {
	var all []string
	for _, entry := range list.Entries {
		all = append(all, entry.Name)
	}
	return strings.Join(all, " ")
}

func TestItemsAreFoundPastAnythingInABody(t *testing.T) {
	for _, text := range []string{
		`fn a() { "}" ; '}' ; b'\'' ; r#"" }"# ; } struct b;`,
		"fn a<'x>(_: &'x u8) { /* /* } */ } */ // }\n } struct b(u8);",
		`fn a() -> Array<{ 1 }, Vec<u8>> where F: Fn() -> u8 {} pub(crate) const b: S = S { x: 1 };`,
		`#[doc = "]"] pub const unsafe extern "C" fn a() {} static mut b: u8 = 0;`,
		`some::path::a! { fn hidden() {} } macro_rules! b { () => {} }`,
		`fn a() { call(1, } mod b;`,
		"fn a(x: u8,\n pub fn b() {}",
		"const a: u8 = 1\n #[repr(C)] union r#b {}",
	} {
		if got := names(Of(source.NewFile("a.rs", text))); got != "a b" {
			t.Errorf("%s\ngives %q", text, got)
		}
	}
}

func TestImports(t *testing.T) {
	var got []string
	text := `use ::a::{self, b as c, d::{*, e}}; extern crate f as g; extern crate self as h; use super::*;`
	for _, entry := range Of(source.NewFile("a.rs", text)).Entries {
		for _, imported := range entry.Imports() {
			got = append(got, fmt.Sprint(imported.Name, imported.Path))
		}
	}
	want := []string{"a[:: a]", "c[:: a b]", "*[:: a d]", "e[:: a d e]", "g[:: f]", "h[crate]", "*[super]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlocksHoldOnlyItems(t *testing.T) {
	text := `fn f() { let union = 1; if !(x) { const { 1 }; struct inner; } unsafe { g() } let _ = quote! { fn no() {} }; type outer = u8; }`
	var got []string
	for _, list := range Of(source.NewFile("a.rs", text)).Entries[0].Blocks() {
		got = append(got, names(list))
	}
	if want := []string{"outer", "inner"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzOutline checks that entries lie in order within their list, and that each can be parsed.
func FuzzOutline(f *testing.F) {
	f.Add(`#![a] use a::{b, c::*}; #[x] pub enum E { A = 1, B(u8) } impl<T> S<T> { fn f(a: V::<u8>) { struct L; m!(r#"x"#); } }`)
	f.Add(`unsafe extern "C" { safe fn f(...); } const C: [u8; 1] = { type T = u8; ['a'] }; mod m { macro_rules! m {} }`)
	f.Fuzz(func(t *testing.T, text string) {
		var visit func(list *List, depth int)
		visit = func(list *List, depth int) {
			list.Index()
			end := list.Start
			for _, entry := range list.Entries {
				if entry.Start < end || entry.Keyword < entry.Start || entry.End > list.End {
					t.Fatalf("%q is out of place", entry.Text())
				}
				end = entry.End
				entry.Header()
				entry.Node()
				for _, inner := range append(entry.Blocks(), entry.Members()) {
					if depth < 4 {
						visit(inner, depth+1)
					}
				}
			}
		}
		visit(Of(source.NewFile("a.rs", text)), 0)
	})
}

func BenchmarkOutline(b *testing.B) {
	text := strings.Repeat("/// Adds.\n#[inline]\npub fn add(a: &[f32], b: &mut [f32]) {\n    for (x, y) in a.iter().zip(b) { *y += x; }\n}\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		scanItems(text, Range{End: len(text)})
	}
}
