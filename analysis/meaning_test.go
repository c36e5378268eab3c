package analysis

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/config"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// remark has the words that a search of raw text would take for code.
const remark = "how to launch( the app: RawKernel CDLL argtypes .load_function( .arg( let break self.size = ? cuda_std:: nvcc"

// A disguise changes a case's files, and leaves their meaning as it is.
type disguise func(random *rand.Rand, s sample, texts map[string]string)

var disguises = map[string]disguise{
	"comments": func(random *rand.Rand, _ sample, texts map[string]string) {
		insert(texts, func(language fact.Language, n grammars.Node, text string) string {
			indent := text[strings.LastIndexByte(text[:n.Start()], '\n')+1 : n.Start()]
			switch {
			case n.Parent().Kind() != "block" || !n.IsNamed() || strings.TrimSpace(indent) != "" || random.IntN(2) == 0:
				return ""
			case language == fact.Python:
				return strings.Repeat("# "+remark+"\n"+indent, 1+random.IntN(20))
			}
			return "/* " + remark + " */ "
		})
	},
	"padding": func(_ *rand.Rand, _ sample, texts map[string]string) {
		for path := range texts {
			if mark := map[fact.Language]string{fact.Python: "#", fact.Rust: "//", fact.CXX: "//"}[fact.LanguageOf(path)]; mark != "" {
				texts[path] += "\n\n" + strings.Repeat(mark+" A line of some fifty bytes, to explain things.\n", 500)
			}
		}
	},
	"spacing": func(random *rand.Rand, _ sample, texts map[string]string) {
		insert(texts, func(_ fact.Language, n grammars.Node, _ string) string {
			if slices.Contains([]string{"(", ".", ",", "=", "::", "{", "?"}, n.Kind()) && !strings.HasPrefix(n.Parent().Text(), "\n") {
				return strings.Repeat(" ", random.IntN(3))
			}
			return ""
		})
	},
	"renamed variables": func(random *rand.Rand, s sample, texts map[string]string) {
		prefixes := map[[2]string]string{}
		for path := range texts {
			for _, name := range privateVariables(s, path) {
				prefixes[[2]string{texts[path], name}] = []string{"test_", "x", "_", "fn_", "lib", "kernel_"}[random.IntN(6)]
			}
		}
		insert(texts, func(_ fact.Language, n grammars.Node, text string) string {
			if n.Kind() != "identifier" {
				return ""
			}
			return prefixes[[2]string{text, n.Text()}]
		})
	},
	"unrelated files": func(_ *rand.Rand, s sample, texts map[string]string) {
		words := slices.Compact(slices.Sorted(source.Words(strings.Join(slices.Collect(maps.Values(s.texts)), " "))))
		for i := range 8 {
			texts[filepath.Join(s.root, "notes", fmt.Sprint("note", i, ".py"))] = "# " + remark + "\n# " + strings.Join(words, " ") + "\n"
			texts[filepath.Join(s.root, "notes", fmt.Sprint("note", i, ".rs"))] = "// " + remark + "\n// " + strings.Join(words, " ") + "\n"
		}
		texts[filepath.Join(s.root, "LICENSE")] = "Words.\n"
	},
}

// eachNode visits the syntax of a Python or Rust file, apart from the inside of its strings.
func eachNode(path, text string, visit func(grammars.Node)) {
	grammar := map[fact.Language]*grammars.Grammar{fact.Python: grammars.Python, fact.Rust: grammars.Rust}[fact.LanguageOf(path)]
	if grammar == nil {
		return
	}
	grammar.Parse(text).Walk(func(n grammars.Node) bool {
		visit(n)
		return !strings.Contains(n.Kind(), "string") && n.Kind() != "ERROR"
	})
}

// insert puts what before gives in front of each node.
func insert(texts map[string]string, before func(language fact.Language, n grammars.Node, text string) string) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		var changed strings.Builder
		text, done := texts[path], 0
		eachNode(path, text, func(n grammars.Node) {
			isFirstInLine := strings.TrimSpace(text[strings.LastIndexByte(text[:n.Start()], '\n')+1:n.Start()]) == ""
			if added := before(fact.LanguageOf(path), n, text); n.Start() >= done && (strings.TrimSpace(added) != "" || !isFirstInLine) {
				changed.WriteString(text[done:n.Start()] + added)
				done = n.Start()
			}
		})
		texts[path] = changed.String() + text[done:]
	}
}

// privateVariables lists those that a file assigns, and whose names are no attribute, keyword or part of a string there,
// and are in no other file. A name that is also a parameter's has a meaning to argument-order.
func privateVariables(s sample, path string) (names []string) {
	text, shared := s.texts[path], map[string]bool{}
	eachNode(path, text, func(n grammars.Node) {
		before, after := strings.TrimSpace(text[:n.Start()]), text[n.End():]
		isMember := strings.HasSuffix(before, ".") || strings.HasSuffix(before, "::") || strings.HasSuffix(before, "$") ||
			strings.HasPrefix(after, "::") || strings.HasPrefix(after, "!") || strings.HasPrefix(after, ":") && n.Parent().Kind() == "token_tree"
		switch parent := n.Parent().Kind(); {
		case strings.Contains(n.Kind(), "string") || strings.HasPrefix(n.Kind(), "import") || strings.HasSuffix(n.Kind(), "parameters"),
			n.Kind() == "ERROR" || n.Kind() == "use_declaration" || strings.HasPrefix(n.Kind(), "shorthand"),
			n.Kind() == "identifier" && (isMember || n.FieldName() == "name"):
			for word := range source.Words(n.Text()) {
				shared[word] = true
			}
		case n.Kind() == "identifier" && (parent == "assignment" && n.FieldName() == "left" || parent == "let_declaration" && n.FieldName() == "pattern"):
			names = append(names, n.Text())
		}
	})
	return slices.DeleteFunc(names, func(name string) bool {
		return shared[name] || name[0] == '_' || slices.ContainsFunc(s.paths, func(other string) bool {
			return other != path && source.IndexWord(s.texts[other], name) >= 0
		})
	})
}

// answer is what a check says, without places.
func answer(t *testing.T, root string) []string {
	t.Helper()
	result, err := NewWorkspace(root, config.Values{}).Snapshot().Check(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{fmt.Sprint(len(result.Refusals), " skipped")}
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintln(f.Span.Path(), f.Rule.Code, f.Severity))
	}
	for _, b := range result.Boundaries {
		lines = append(lines, fmt.Sprintln(b.Span.Path(), "checked:", b.Unchecked == ""))
	}
	return lines
}

func TestAnswersDependOnMeaningAlone(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		want := answer(t, s.root)
		// The unrelated files come last, and stay.
		for i, name := range slices.Sorted(maps.Keys(disguises)) {
			texts := maps.Clone(s.texts)
			disguises[name](rand.New(rand.NewPCG(*seed, uint64(i))), s, texts)
			for path, text := range texts {
				save(t, path, text)
			}
			if got := answer(t, s.root); !slices.Equal(got, want) {
				isCommon := func(with []string) func(string) bool {
					return func(line string) bool { return slices.Contains(with, line) }
				}
				t.Errorf("with %s, %d lines become %d: lost %v, gained %v", name, len(want), len(got),
					slices.DeleteFunc(slices.Clone(want), isCommon(got)), slices.DeleteFunc(got, isCommon(want)))
			}
		}
	})
}
