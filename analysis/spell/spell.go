// Package spell compares names: it finds the one that a misspelt one was meant to be, and those that differ only in style.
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
		switch distance := distance(fold(word), fold(choice)); {
		case nearest == "" || distance < best:
			nearest, best, tied = choice, distance, false
		case distance == best && choice != nearest:
			tied = true
		}
	}
	return nearest, nearest != "" && !tied && best <= max(1, len(word)/4)
}

// distance counts the slips between two words. Two neighbours in the wrong order are one.
func distance(a, b string) int {
	for i := 0; i+1 < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
