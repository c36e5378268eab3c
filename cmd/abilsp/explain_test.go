package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/rules"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestExplanationsAreTrue(t *testing.T) {
	for _, rule := range rules.All {
		t.Run(rule.Code, func(t *testing.T) {
			t.Parallel()
			explanation := rule.Explanation()
			faulty := checkJSON(t, writeProject(t, explanation.Faulty))
			if len(faulty.Diagnostics) != 1 || faulty.Diagnostics[0].Code != rule.Code {
				t.Errorf("the faulty example gives %v", faulty.Diagnostics)
			}
			mended := checkJSON(t, writeProject(t, slices.Concat(explanation.Faulty, explanation.Mended)))
			if len(mended.Diagnostics) > 0 || mended.Boundaries.Checked != mended.Boundaries.Total {
				t.Errorf("the mended example gives %+v", mended)
			}
			if out, _, _ := abilsp(t.TempDir(), "explain", rule.Code); !strings.Contains(out, explanation.Text) {
				t.Errorf("explain prints %q", out)
			}
		})
	}
}

func TestManual(t *testing.T) {
	const path = "../../docs/rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(rules.Manual()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(saved), "\r\n", "\n") != rules.Manual() {
		t.Errorf("docs/rules.md is out of date (%v): run this test with -update", err)
	}
}

// TestExamples checks a copy of each example against the table in examples/README.md.
func TestExamples(t *testing.T) {
	const examples = "../../examples"
	readme, err := os.ReadFile(filepath.Join(examples, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|.*?\\| `([a-z-]+)` \\|").FindAllStringSubmatch(string(readme), -1)
	if entries, _ := os.ReadDir(examples); len(rows) != len(entries)-1 {
		t.Errorf("%d rows for %d examples", len(rows), len(entries)-1)
	}
	together := t.TempDir()
	if err := os.CopyFS(together, os.DirFS(examples)); err != nil || len(checkJSON(t, together).Diagnostics) != len(rows) {
		t.Errorf("as one project, the examples do not give one finding each (%v)", err)
	}
	for _, row := range rows {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(examples, row[1]))); err != nil {
			t.Fatal(err)
		}
		if found := checkJSON(t, folder).Diagnostics; len(found) != 1 || found[0].Code != row[2] {
			t.Errorf("%s gives %v, want one %s", row[1], found, row[2])
		}
	}
}
