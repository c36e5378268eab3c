package nvvm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

const shuffle = "\n%r = tail call { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32 -1,\n i32 noundef %m, i32 0, i32 0, i32 31) ; done\nret void\n}\n"

var cases = map[string]struct{ text, want string }{
	"parameter": {"define void @f(i32 %m) {" + shuffle, "%m runtime"},
	"sum":       {"define void @f() {\n%m = add nsw i32 1, 1" + shuffle, "%m folded 2"},
	"reloaded":  {"define void @f() {\n%s = alloca i32\nstore i32 3, ptr %s, align 4\n%m = load i32, ptr %s, align 4" + shuffle, "%m folded 3"},
	"loaded":    {"define void @f(ptr %p) {\n%q = getelementptr i32, ptr %p, i64 1\n%m = load i32, ptr %q" + shuffle, "%m runtime"},
	"escaped":   {"define void @f() {\n%s = alloca i32\ncall void @g(ptr %s)\n%m = load i32, ptr %s" + shuffle, "%m undecided"},
	"selected":  {"define void @f(i1) {\n%m = select i1 %0, i32 1, i32 2" + shuffle, "%m runtime"},
	"looping":   {"define void @f() {\n%m = phi i32 [ 0, %a ], [ %n, %b ]\n%n = add i32 %m, 1" + shuffle, "%m runtime"},
	"uncalled":  {"define private void @f(i32 %m) {" + shuffle, ""},
	"callers": {"define void @f(i32 %m) #1 {" + shuffle + "define internal void @g(i32 %a) {\ncall void @f(i32 %a)\n}\n" +
		"define void @h(i32 %x) {\ncall void @g(i32 4)\ncall void @f(i32 %x)\n}\nattributes #1 = { alwaysinline }", "4 constant 4, %x runtime"},
}

func read(text string) *fact.Facts {
	return Read(fact.Unit{File: source.NewFile("module.ll", text)}, nil)
}

func TestModes(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, operand := range read(test.text).Intrinsics[0].Operands[1:] {
				text := operand.Span.Text() + " " + []string{"undecided", "constant", "folded", "runtime"}[operand.Constness]
				if operand.Value != nil {
					text += fmt.Sprint(" ", *operand.Value)
				}
				got = append(got, text)
			}
			if strings.Join(got, ", ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range cases {
		for end := len(test.text); end > 0; end -= 5 {
			f.Add(test.text[:end])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, call := range read(text).Intrinsics {
			if !strings.Contains(call.Span.Text(), call.Intrinsic.Name) {
				t.Errorf("%s is placed at %q", call.Intrinsic.Name, call.Span.Text())
			}
		}
	})
}
