package cuda

import (
	"strings"
	"testing"
)

func TestUnclosedTextIsRefused(t *testing.T) {
	const last = "\n__global__ void last(int n) {}\n"
	for _, c := range []struct {
		name, text string
		at         string // the refusal's text, or "" if there is none
	}{
		{"a.cu", "__global__ void f() { if (1) {}" + last, "{"},
		{"a.cuh", "__global__ void f() { if (1) {}" + last, "{"},
		{"a.cu", "__global__ void f(int n { n++; }" + last, "("},
		{"a.cu", "__device__ int table[4;" + last, "["},
		{"a.cu", "struct S { int n;" + last, "{"},
		{"a.cu", "extern \"C\" {\n__global__ void f() {" + last + "}", "{"},
		{"a.cu", "__global__ void f() { printf(\"x); }" + last, "{"},
		{"a.cu", "#define STAMP(t) t x;\nSTAMP(int" + last, "STAMP"},
		{"a.cu", "/* old" + last, "/*"},
		{"a.cu", "#define N 4 /* old" + last, "#"},
		{"a.cu", "auto s = R\"(old" + last, `"`},
		{"a.cu", "#if 0" + last, "#if"},
		{"a.cuh", "#ifdef A\n#else" + last, "#else"},
		{"a.cu", "#include \"lost.h\"\n__global__ void f() {\nCHECK(1);" + last, "{"},
		{"a.cu", "#ifdef A\nvoid f(int) {\n#else\nvoid f() {\n#endif" + last, "{"},

		{"a.cu", "#ifdef A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}" + last, ""},
		{"a.cu", "void f() {\n#if A\n}\n#elif B\n}\n#endif" + last, ""},
		{"a.cu", "#define END }\nvoid f() { END" + last, ""},
		{"a.cu", "#include \"lost.h\"\nnamespace n {" + last + "END_NAMESPACE\n", ""},
		{"a.cu", "namespace n {" + last + "#include \"lost.h\"\n", ""},
		{"a.cu", "#if 0\nit's {\n#endif" + last + "/* done */", ""},
		{"a.cu", "void f() { @" + last, ""},
		{"a.cu", "{% if a %}\nvoid f(int) {\n{% else %}\nvoid f() {\n{% endif %}\n}" + last, ""},
		{"a.cuh", "namespace n {" + last, ""},
		{"a.cpp", "void f() {", ""},
	} {
		unit := unitOf(c.name, c.text)
		unit.Fragment = strings.HasSuffix(c.name, "h")
		facts, at := Read(unit, noFiles{}), ""
		for _, refusal := range facts.Refusals {
			at += refusal.Span.Text()
		}
		if at != c.at || at != "" && facts.Partial == "" {
			t.Errorf("%s %q: refused at %q, want %q; partial: %q", c.name, c.text, at, c.at, facts.Partial)
		}
	}
}
