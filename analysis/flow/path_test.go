package flow

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// TestSplitFindsEveryCase compares the cases of a random condition with its truth table.
func TestSplitFindsEveryCase(t *testing.T) {
	const size = 3
	type run [3]int // the label of each decision
	rapid.Check(t, func(t *rapid.T) {
		decisions := []*Decision{{Size: size}, {Size: size}, {Size: size}}
		var draw func(depth int) (*Condition, func(run) bool)
		draw = func(depth int) (*Condition, func(run) bool) {
			if depth == 0 {
				d, label := rapid.IntRange(0, 2).Draw(t, "decision"), rapid.IntRange(0, size-1).Draw(t, "label")
				return decisions[d].Is(fmt.Sprint(label)), func(r run) bool { return r[d] == label }
			}
			a, aHolds := draw(depth - 1)
			b, bHolds := draw(rapid.IntRange(0, depth-1).Draw(t, "depth"))
			if rapid.Bool().Draw(t, "or") {
				return Or(a, Not(b)), func(r run) bool { return aHolds(r) || !bHolds(r) }
			}
			return And(a, b), func(r run) bool { return aHolds(r) && bHolds(r) }
		}
		c, holds := draw(3)
		e := NewPath(NewBudget(t.Context(), 1<<24))
		covered := 0
		e.Split(c, func(claimed bool) {
			for i := range size * size * size {
				r, fits := run{i % size, i / size % size, i / size / size}, true
				for d, label := range r {
					fits = fits && e.TruthOf(decisions[d].Is(fmt.Sprint(label))) != No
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

func TestComparisonsDecideEachOther(t *testing.T) {
	p, n, equals := NewPath(NewBudget(t.Context(), 1<<24)), &Range{Unsigned: true}, &Decision{}
	n.SetEquality(equals)
	below := func(limit int64) *Condition {
		test := NewFlag()
		n.AddLimit(test, limit)
		return test
	}
	below2, below5 := below(2), below(5)
	p.Require(below2)
	p.Require(Not(equals.Is("0")))
	got := []Truth{p.TruthOf(below5), p.TruthOf(equals.Is("1")), p.TruthOf(equals.Is("3"))}
	p.MoveTo(p.Start)
	if got = append(got, p.TruthOf(below5)); !slices.Equal(got, []Truth{Yes, Yes, No, Undecided}) {
		t.Errorf("got %v", got)
	}
}

func TestABudgetEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	budget := NewBudget(ctx, 1<<40)
	if !budget.Spend(pollEvery) || budget.AtMost(1, func() { budget.Spend(2) }) || budget.Exhausted() {
		t.Error("a part of a budget must run out by itself")
	}
	if cancel(); budget.Spend(pollEvery) || budget.Fresh(1<<40, func() {}) {
		t.Error("it goes on after its context is cancelled")
	}
}
