package eval

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

// TestSplitFindsEveryCase compares the cases of a random condition with its truth table.
func TestSplitFindsEveryCase(t *testing.T) {
	const size = 3
	type run [3]int // the label of each decision
	rapid.Check(t, func(t *rapid.T) {
		decisions := []*decision{{size: size}, {size: size}, {size: size}}
		var draw func(depth int) (*condition, func(run) bool)
		draw = func(depth int) (*condition, func(run) bool) {
			if depth == 0 {
				d, label := rapid.IntRange(0, 2).Draw(t, "decision"), rapid.IntRange(0, size-1).Draw(t, "label")
				return decisions[d].is(fmt.Sprint(label)), func(r run) bool { return r[d] == label }
			}
			a, aHolds := draw(depth - 1)
			b, bHolds := draw(rapid.IntRange(0, depth-1).Draw(t, "depth"))
			if rapid.Bool().Draw(t, "or") {
				return or(a, not(b)), func(r run) bool { return aHolds(r) || !bHolds(r) }
			}
			return and(a, b), func(r run) bool { return aHolds(r) && bHolds(r) }
		}
		c, holds := draw(3)
		start := &route{condition: always}
		e := &evaluator{start: start, here: start, assumptions: 1, work: maxWork}
		covered := 0
		e.split(c, func(claimed bool) {
			for i := range size * size * size {
				r, fits := run{i % size, i / size % size, i / size / size}, true
				for d, label := range r {
					fits = fits && e.truthOf(decisions[d].is(fmt.Sprint(label))) != no
				}
				if fits {
					if covered++; holds(r) != claimed {
						t.Fatalf("run %v is in a case where the condition is %v", r, claimed)
					}
				}
			}
		})
		if covered != size*size*size || len(e.trail) != 0 {
			t.Fatalf("the cases cover %d runs, and leave %d assumptions", covered, len(e.trail))
		}
	})
}
