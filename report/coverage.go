package report

import (
	"fmt"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/pair"
)

func (r *Report) arguments() (tally pair.Tally) {
	for _, boundary := range r.Boundaries {
		tally.Add(r.Coverage[boundary])
	}
	return tally
}

// coverage says how much was looked at.
func (r *Report) coverage() string {
	if len(r.Boundaries) == 0 {
		return "no boundaries found"
	}
	text := share(fact.CountChecked(r.Boundaries), len(r.Boundaries), "boundary", "boundaries") + " checked"
	if arguments := r.arguments(); arguments.Total > 0 {
		text += ", " + share(arguments.Compared, arguments.Total, "argument", "arguments") + " compared"
	}
	return text
}

func share(part, whole int, one, many string) string {
	if whole == 1 {
		many = one
	}
	return fmt.Sprintf("%d of %d %s", part, whole, many)
}
