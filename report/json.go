package report

import (
	"encoding/json"
	"io"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

type jsonPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonRelated struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonDiagnostic struct {
	jsonPlace
	Severity string        `json:"severity"`
	Code     string        `json:"code"`
	Message  string        `json:"message"`
	Related  []jsonRelated `json:"related"`
}

type jsonReport struct {
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
	Boundaries  struct {
		Total   int `json:"total"`
		Checked int `json:"checked"`
	} `json:"boundaries"`
}

// JSON writes the findings and the count of boundaries. A message's first line stands alone, and the rest is Detail.
func (r *Report) JSON(out io.Writer) error {
	placeOf := func(span source.Span) jsonPlace {
		line, column := span.File.Position(span.Start)
		return jsonPlace{r.path(span), line, column}
	}
	report := jsonReport{Diagnostics: []jsonDiagnostic{}}
	report.Boundaries.Total, report.Boundaries.Checked = len(r.Boundaries), fact.CountChecked(r.Boundaries)
	for _, f := range r.Findings {
		diagnostic := jsonDiagnostic{placeOf(f.Span), f.Severity.String(), f.Rule.Code, f.Message + "\n" + Detail(f), []jsonRelated{}}
		for _, related := range f.Related {
			diagnostic.Related = append(diagnostic.Related, jsonRelated{placeOf(related.Span), related.Message})
		}
		report.Diagnostics = append(report.Diagnostics, diagnostic)
	}
	return writeJSON(out, report)
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
