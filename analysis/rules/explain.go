package rules

import (
	"embed"
	"fmt"
	"path"
	"strings"

	"golang.org/x/tools/txtar"
)

// Each file under explain/ is a txtar archive: the explanation, then the files of a faulty example, then those of
// them that the cure changes, under mended/.
//
//go:embed explain/*.txtar
var explanations embed.FS

const mendedPrefix = "mended/"

// An Explanation is the manual's page for a rule.
type Explanation struct {
	Text   string
	Faulty []txtar.File
	Mended []txtar.File // only the files that differ
}

// Find gives the rule with a code, or nil.
func Find(code string) *Rule {
	for _, rule := range All {
		if rule.Code == code {
			return rule
		}
	}
	return nil
}

// Explanation loads the rule's page.
func (r *Rule) Explanation() Explanation {
	data, err := explanations.ReadFile("explain/" + r.Code + ".txtar")
	if err != nil {
		panic(err) // a test loads every rule's page
	}
	archive := txtar.Parse(data)
	explanation := Explanation{Text: strings.TrimSpace(string(archive.Comment))}
	for _, file := range archive.Files {
		if name, mended := strings.CutPrefix(file.Name, mendedPrefix); mended {
			explanation.Mended = append(explanation.Mended, txtar.File{Name: name, Data: file.Data})
		} else {
			explanation.Faulty = append(explanation.Faulty, file)
		}
	}
	return explanation
}

// Markdown is the rule's page, for a terminal and for the manual alike.
func (r *Rule) Markdown() string {
	explanation := r.Explanation()
	var page strings.Builder
	fmt.Fprintf(&page, "## %s\n\n%s.\n\n%s\n", r.Code, r.Summary, explanation.Text)
	fences := map[string]string{".cu": "cuda", ".py": "python", ".rs": "rust", ".ll": "llvm", ".toml": "toml"}
	for i, files := range [][]txtar.File{explanation.Faulty, explanation.Mended} {
		for _, file := range files {
			fmt.Fprintf(&page, "\n%s `%s`:\n\n```%s\n%s```\n", []string{"Faulty", "Mended"}[i], file.Name, fences[path.Ext(file.Name)], file.Data)
		}
	}
	return page.String()
}

// Manual is the page of every rule, as docs/rules.md holds it.
func Manual() string {
	var manual strings.Builder
	manual.WriteString("# Rules\n\n<!-- Generated from analysis/rules/explain by `go test ./cmd/abilsp -run TestManual -update`. -->\n\n" +
		"`abilsp explain CODE` prints the same text. [Configuration](configuration.md) tells how to silence a finding or a rule.\n\n" +
		"| Code | Fault |\n| --- | --- |\n")
	for _, rule := range All {
		fmt.Fprintf(&manual, "| [%s](#%[1]s) | %s |\n", rule.Code, rule.Summary)
	}
	for _, rule := range All {
		manual.WriteString("\n" + rule.Markdown())
	}
	return manual.String()
}
