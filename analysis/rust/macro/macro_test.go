package macro

import (
	"errors"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/source"
)

func whole(file *source.File) Invocation {
	return Invocation{File: file, End: len(file.Text), Span: file.Span(0, len(file.Text))}
}

func define(rules string) *Rules { return Define(source.NewFile("/m.rs", rules), 0, len(rules)) }

func expand(rules, arguments string) (*source.File, error) {
	return define(rules).Expand(whole(source.NewFile("/a.rs", arguments)))
}

var expansions = []struct{ rules, arguments, want string }{
	{`($a:expr) => { $a * 2 }`, `x + 1`, `(x+1)*2`},
	{`($($a:expr),* $(,)?) => { $(f($a);)* }`, `g::<A, B>(), |p, q| p, n as Map<K, V>,`, `f((g::<A,B>()));f((|p,q|p));f((nasMap<K,V>));`},
	{`($a:expr, $b:expr) => { $b }`, `if a < b { S { x } } else { y }, 'c'`, `'c'`},
	{`($a:expr) => { one }; ($a:ident : $t:ty) => { $t }`, `n: *const Vec<Vec<u8>>`, `*constVec<Vec<u8>>`},
	{`($t:ty, $u:ty) => { $u }`, `unsafe extern "C" fn(a: u8) -> u8, &'a dyn Fn(u8) + Send`, `&'adynFn(u8)+Send`},
	{`($($k:ident [$($v:literal)*]);+) => { $($($k = $v),*;)+ }`, `a [1 -2.5e-3]; b []`, `a=1,a=-2.5e-3;;`},
	{`($(#[$m:meta])* $v:vis fn $n:ident) => { $(#[$m])* $v $n }`, `#[cfg(a)] pub(crate) fn f`, `#[cfg(a)]pub(crate)f`},
	{`($($i:item)*) => { $([$i])* }`, `struct A<T = u8> { a: T } const B: S = S {};`, `[structA<T=u8>{a:T}][constB:S=S{};]`},
	{`($s:stmt; $p:pat => $b:block $l:lifetime $q:path) => { $q $l $b $p $s }`, `let a = 1; A | B => {} 'x a::B<C>`, `a::B<C>'x{}A|Bleta=1`},
	{`(@go $($t:tt)*) => { $crate::f($($t)*) }`, `@go r#"}"# /* /* ) */ */ <<<`, `crate::f(r#"}"#<<<)`},
	{`($n:ident) => { macro_rules! $n { ($($x:tt),*) => {} } }`, `m`, `macro_rules!m{($($x:tt),*)=>{}}`},
}

func TestExpand(t *testing.T) {
	for _, c := range expansions {
		file, err := expand(c.rules, c.arguments)
		if err != nil {
			t.Errorf("%s on %s: %v", c.rules, c.arguments, err)
		} else if got := strings.ReplaceAll(file.Text, " ", ""); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.rules, c.arguments, got, c.want)
		}
	}
}

func TestPlacesAndMarksSurviveNesting(t *testing.T) {
	outer, _ := expand(`($a:expr) => { n, $a }`, `  n + 1`)
	inner, _ := define(`($a:expr, $b:expr) => { n; $a; $b }`).Expand(whole(outer))
	var marks []Mark
	for _, token := range Lex(inner.Text, 0, len(inner.Text)) {
		if token.Text == "n" {
			marks = append(marks, MarkAt(inner, int(token.Start)))
		}
	}
	if len(marks) != 3 || marks[0] != 2 || marks[1] != 1 || marks[2] != 0 {
		t.Errorf("marks of %s: %v", inner.Text, marks)
	}
	if got := inner.Span(strings.Index(inner.Text, "("), len(inner.Text)).Text(); got != "n + 1" {
		t.Errorf("the argument is placed at %q", got)
	}
}

func TestEndlessMacrosStop(t *testing.T) {
	for _, rules := range []string{`($($t:tt)*) => { $($t)* }`, `($($t:tt)*) => { $($t)* $($t)* }`} {
		file, err := source.NewFile("/a.rs", "x"), error(nil)
		for err == nil {
			file, err = define(rules).Expand(whole(file))
		}
		if !errors.Is(err, ErrLimit) {
			t.Errorf("%s: %v", rules, err)
		}
	}
}

func TestPaste(t *testing.T) {
	file, err := Paste(whole(source.NewFile("/a.rs", `fn [<run_ MyOp:snake _ "f" 32>]([<a_b:camel x:upper>]: [u8; 2])`)))
	if want := `fn run_my_op_f32 ( ABX : [u8; 2])`; err != nil || file.Text != want {
		t.Errorf("got %v, %v; want %s", file, err, want)
	}
}

func TestText(t *testing.T) {
	text := `std::concat!("a\x41\u{e9}\n\
		", r#"\"#, stringify!(b::c), 1)`
	if got, ok := Lex(text, 0, len(text)).Text(); !ok || got != "aAé\n\\b::c1" {
		t.Errorf("got %q, %v", got, ok)
	}
}

func FuzzExpand(f *testing.F) {
	for _, c := range expansions {
		f.Add(c.rules, c.arguments)
	}
	f.Fuzz(func(t *testing.T, rules, arguments string) {
		tokens := Lex(arguments, 0, len(arguments))
		tokens.Text()
		tokens.Arguments()
		file, err := Define(&source.File{Text: rules}, 0, len(rules)).Expand(whole(source.NewFile("/a.rs", arguments)))
		if err == nil {
			file, err = Paste(whole(file))
		}
		if err == nil && file.Span(0, len(file.Text)).Path() != "/a.rs" {
			t.Errorf("%q is placed outside the invocation", file.Text)
		}
	})
}
