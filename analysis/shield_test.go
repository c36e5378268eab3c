package analysis

import (
	"path/filepath"
	"testing"

	"github.com/abilsp/abilsp/analysis/config"
)

func TestAPanicInARuleCostsOneFunction(t *testing.T) {
	root := t.TempDir()
	save(t, filepath.Join(root, "k.cu"), "struct Big { char bytes[40000]; };\n__global__ void a(Big big) {}\n__global__ void b(Big big) {}")
	snapshot := NewWorkspace(root, config.Values{}).Snapshot()
	survey := newSurvey(snapshot, nil)
	if err := survey.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	survey.readings[0].Symbols[0].Params[0].Type = nil // as no front end should give it
	result := snapshot.conclude(survey)
	if len(result.Failures) != 1 || len(result.Refusals) != 1 || result.Refusals[0].Span.Text() != "a" {
		t.Errorf("failures %v, refusals %v", result.Failures, result.Refusals)
	}
	if len(result.Findings) != 1 || result.Findings[0].Span.Start < result.Refusals[0].Span.End {
		t.Errorf("findings %v", result.Findings)
	}
}
