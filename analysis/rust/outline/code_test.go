package outline

import (
	"strings"
	"testing"
)

// In these texts a space stands between two tokens, so anything blank may take its place.
var usesCases = []struct {
	form    string
	yes, no []string
}{
	{
		".launch(",
		[]string{"b . launch ( cfg )", "b . launch :: < Vec < u8 >> ( cfg )", "launch ( ) . launch ( )"},
		[]string{"", "launch ( cfg )", "b . launch", "b . relaunch ( )", "b . launch_all ( )", `"b.launch()"`, `r#"".launch("#`},
	},
	{"launch(", []string{"launch ( )", "b . launch ( )", "fn launch ( ) { launch ( ) }"}, []string{"fn launch ( ) { }", "launch ! ( )"}},
	{"fn main", []string{"pub fn main ( ) { }"}, []string{"main ( )", "fn main2 ( ) { }"}},
	{"launch!", []string{"cust :: launch ! ( )"}, []string{"launch != 0"}},
	{
		"Ptx::from",
		[]string{"Ptx :: from ( s )", "nvrtc :: Ptx :: from"},
		[]string{"String :: from ( Ptx )", "Ptx :: from_src ( s )", "Ptx . from ( )"},
	},
	{
		"Build::new",
		[]string{"Build :: < T > :: new ( )", "Build :: < Vec < u8 >> :: new ( )", "Build :: < fn ( ) -> [ u8 ; 1 << 2 ] > :: new ( )"},
		[]string{"Vec :: < Build > :: new ( )", "Build :: < T", "Build :: < T > ( new )"},
	},
	{
		"LaunchAsync::",
		[]string{"LaunchAsync :: launch ( f )", "LaunchAsync :: < ( f32 , ) > :: launch ( f )"},
		[]string{"use cudarc :: LaunchAsync ;"},
	},
	{"Self{", []string{"Self { f }"}, []string{"Self :: new ( )"}},
	{".name=", []string{"self . name = x"}, []string{"self . name == x", "let name = x"}},
	{"mut f", []string{"swap ( & mut f , g )"}, []string{"let mut g = f"}},
	{"continue'", []string{"continue 'outer ;"}, []string{"continue ;", "continue , 'x'"}},
	{")?", []string{"f ( ) ?"}, []string{"x ?", `f ( ")?" )`}},
	{"<<<", []string{"k <<<1 , 1 >>> ( )", "k << < 1 , 1 >>> ( )"}, []string{"1 << 2 < x", `"<<<"`}},
	{`"rustc-env=`, []string{`"cargo:rustc-env=A"`, `r#"rustc-env="#`}, []string{"rustc - env = 1"}},
}

var blanks = []string{" ", "  \t", "\n", "\r\n    ", "/**/", " /* a /* nested */ one */ ", " // a line\n\t"}

func TestUsesIgnoresSpacingAndComments(t *testing.T) {
	for _, c := range usesCases {
		for _, blank := range blanks {
			for _, text := range c.yes {
				text = strings.ReplaceAll(text, " ", blank)
				if uses, may := NewCode(text).Uses("absent", c.form), MayUse(text, c.form); !uses || !may {
					t.Errorf("%q in %q: Uses is %v and MayUse is %v, want both true", c.form, text, uses, may)
				}
			}
			for _, text := range c.no {
				if text = strings.ReplaceAll(text, " ", blank); NewCode(text).Uses(c.form) {
					t.Errorf("%q is used in %q", c.form, text)
				}
			}
		}
	}
}

func TestACommentUsesNothing(t *testing.T) {
	for _, c := range usesCases {
		for _, text := range c.yes {
			for _, comment := range []string{"// " + text, "/* " + text + " */"} {
				if NewCode(comment).Uses(c.form) {
					t.Errorf("%q is used in %q", c.form, comment)
				}
			}
		}
	}
}

func TestMayUseRulesOutPlainMisses(t *testing.T) {
	for text, want := range map[string]bool{
		"b.launch(cfg)":      true,
		"b.launch::<T>(cfg)": true,
		"b.relaunch(cfg)":    false,
		"launch(cfg)":        false,
		"b.launch = 1":       false,
	} {
		if got := MayUse(text, ".launch("); got != want {
			t.Errorf("MayUse(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestSpells(t *testing.T) {
	for text, want := range map[string]bool{
		"find_nvcc_path()":              true,
		`Command::new("/usr/bin/nvcc")`: true,
		`r#"nvcc"#`:                     true,
		`"// nvcc"`:                     true,
		"run() // nvcc":                 false,
		"run(/* nvcc */)":               false,
		"NVCC":                          false,
		"nv cc":                         false,
	} {
		if got := NewCode(text).Spells("absent", "nvcc"); got != want {
			t.Errorf("Spells in %q = %v, want %v", text, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for _, c := range []struct {
		text, words string
		limit, want int
	}{
		{"", "n", 9, 0},
		{"n + n*n", "n", 9, 3},
		{"n + n*n", "n", 2, 2},
		{"len + n_max", "n", 9, 0},
		{"/* n */ n // n", "n", 9, 1},
		{"f::<n>(n)", "n", 9, 2},
		{`println!("{n} of {n}", "{len}")`, "n", 9, 1},
		{"let x = f()?;", "let ?", 9, 2},
		{`"why?"`, "?", 9, 0},
		{"a && &b", "&", 9, 1},
		{"[a, .., 1..=2]", ".. ..=", 9, 2},
	} {
		if got := Count(c.text, c.limit, strings.Fields(c.words)...); got != c.want {
			t.Errorf("Count(%q, %d, %q) = %d, want %d", c.text, c.limit, c.words, got, c.want)
		}
	}
}
