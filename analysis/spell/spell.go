// Package spell finds the word that a misspelt one was meant to be.
package spell

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest gives the choice closest to word, the first among equals, or "" if there are none. It is a slip if it is
// so close, and so much closer than any other, that nothing else can have been meant.
func Nearest(word string, choices []string) (nearest string, slip bool) {
	const longestWord = 256 // the distance is quadratic
	fold := func(text string) string { return strings.ToLower(text[:min(len(text), longestWord)]) }
	best, tied := 0, false
	for _, choice := range choices {
		switch distance := levenshtein.ComputeDistance(fold(word), fold(choice)); {
		case nearest == "" || distance < best:
			nearest, best, tied = choice, distance, false
		case distance == best && choice != nearest:
			tied = true
		}
	}
	return nearest, nearest != "" && !tied && best <= max(1, len(word)/4)
}
