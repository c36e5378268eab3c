package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestCoverage reads testdata/coverage.txtar, in which each parameter stands on a line of its own, and ends in
// `// compared` or in `// not: ` and a part of the reason.
func TestCoverage(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/coverage.txtar")
	if err != nil {
		t.Fatal(err)
	}
	type place struct {
		File string
		Line int
	}
	var listed struct {
		Boundaries []struct {
			Parameters []struct {
				place
				Uncompared string
			}
		}
	}
	out, errOut, _ := abilsp(writeProject(t, archive.Files), "list", "--format", "json")
	if err := json.Unmarshal([]byte(out), &listed); err != nil {
		t.Fatal(err, errOut)
	}
	reasons := map[place]string{}
	for _, boundary := range listed.Boundaries {
		for _, parameter := range boundary.Parameters {
			reasons[parameter.place] = parameter.Uncompared
		}
	}
	mark, marks := regexp.MustCompile(`// (?:compared|not: (.+))$`), 0
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			want := mark.FindStringSubmatch(line)
			if want == nil {
				continue
			}
			marks++
			if got, ok := reasons[place{file.Name, i + 1}]; !ok || (got == "") != (want[1] == "") || !strings.Contains(got, want[1]) {
				t.Errorf("%s:%d: %s: listed %v, with the reason %q", file.Name, i+1, strings.TrimSpace(line), ok, got)
			}
		}
	}
	if marks != len(reasons) {
		t.Errorf("%d parameters are marked, and %d listed", marks, len(reasons))
	}
}
