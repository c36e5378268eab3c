package grammars

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		grammar    *Grammar
		text, want string
	}{
		{CPP, "int /* gone */ x;", "(translation_unit (declaration type: (primitive_type) declarator: (identifier)))"},
		{Python, "f(1)  # caf\xe9", "(module (expression_statement (call function: (identifier) arguments: (argument_list (integer)))))"},
		{Rust, "/// Gone.\nstruct S;", "(source_file (struct_item name: (type_identifier)))"},
		{Rust, "", "(source_file)"},
	} {
		if got := test.grammar.Parse(test.text).String(); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.text, got, test.want)
		}
	}
}

func TestRangesKeepOffsets(t *testing.T) {
	text := "fn a() { not ) Rust } fn b() {}"
	root := Rust.Parse(text, Range{0, 8}, Range{20, len(text)})
	name := root.Named(1).Field("name")
	if root.HasError() || name.Text() != "b" || name.Start() != 25 {
		t.Errorf("got %s with %q at %d", root, name.Text(), name.Start())
	}
	if whole := Rust.Parse(text); !whole.HasError() {
		t.Error("the ranges outlived their parse")
	}
}

func TestAMovedRangeSharesItsNodes(t *testing.T) {
	before, after := Rust.Parse("fn moved() {}", Range{0, 13}), Rust.Parse("\n\nfn moved() {}", Range{2, 15})
	name := after.Named(0).Field("name")
	if &before.tree.nodes[0] != &after.tree.nodes[0] || name.Text() != "moved" || name.Start() != 5 {
		t.Errorf("got %q at %d", name.Text(), name.Start())
	}
}

func TestNavigation(t *testing.T) {
	call := Python.Parse("f(a, b)").Named(0).Named(0)
	a := call.Field("arguments").Named(0)
	if a.Next().Kind() != "," || a.Next().Next().Text() != "b" || a.Parent().Parent() != call || call.Next().Exists() {
		t.Errorf("wrong neighbours in %s", call)
	}
	if missing := call.Field("body").Named(3).Parent().Next(); missing.Exists() || missing.Kind() != "" || missing.Text() != "" {
		t.Error("an absent node has content")
	}
}

func TestDeepNestingIsCut(t *testing.T) {
	root := Python.Parse("x = " + strings.Repeat("(", 200_000) + "1" + strings.Repeat(")", 200_000) + "\ny = 2\n")
	count := 0
	root.Walk(func(Node) bool { count++; return true })
	if count > 4*MaxDepth || !root.Named(0).HasError() || root.Named(1).HasError() || root.Named(1).Text() != "y = 2" {
		t.Errorf("%d nodes; the second statement is %q", count, root.Named(1).Text())
	}
}

func TestATextLargerThanABlockParsesAlike(t *testing.T) {
	const statement, count = "x = f(a, [1, 2])\n", len(block{}) / 64
	want, seen := Python.Parse(statement).Named(0).String(), 0
	for node := range Python.Parse(strings.Repeat(statement, count)).NamedChildren() {
		if seen++; node.String() != want {
			t.Fatalf("statement %d is %s", seen, node)
		}
	}
	if seen != count {
		t.Errorf("got %d statements of %d", seen, count)
	}
}
