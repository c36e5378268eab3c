package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
)

// List writes a line for each boundary, with both places and whether it was checked, then one for each refusal.
func (r *Report) List(out io.Writer) error {
	var text strings.Builder
	for _, boundary := range r.Boundaries {
		status := "checked"
		if boundary.Unchecked != "" {
			status = "not checked: " + boundary.Unchecked
		}
		line := fmt.Sprintf("%s: %s -> %s: %s", r.place(boundary.Span), cmp.Or(boundary.Name, "*"), r.otherSides(boundary), status)
		text.WriteString(Printable(line) + "\n")
	}
	for _, line := range r.RefusalLines() {
		text.WriteString(line + "\n")
	}
	text.WriteString(r.coverage() + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *Report) otherSides(boundary *fact.Boundary) string {
	var places []string
	for _, pairing := range boundary.Pairings {
		if span := pairing.Definition.Span; span.Exists() && !slices.Contains(places, r.place(span)) {
			places = append(places, r.place(span))
		}
	}
	switch len(places) {
	case 0:
		return "?"
	case 1:
		return places[0]
	}
	return fmt.Sprintf("%s and %d more", places[0], len(places)-1)
}

// RefusalLines names each file or expression that was skipped, and why.
func (r *Report) RefusalLines() []string {
	lines := make([]string, len(r.Refusals))
	for i, refusal := range r.Refusals {
		place := r.path(refusal.Span)
		if refusal.Span.End > 0 {
			place = r.place(refusal.Span)
		}
		lines[i] = Printable(place + ": skipped: " + refusal.Reason)
	}
	return slices.Compact(lines)
}
