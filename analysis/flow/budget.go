package flow

import "context"

// Work is counted in units of about ten nanoseconds.
const (
	LookCost = 1  // reading something that is at hand
	StepCost = 32 // evaluating one expression
	// pollEvery is the work between two looks at the context, about a millisecond's.
	pollEvery = 1 << 17
)

// A Budget bounds an evaluator's work. Once its context is cancelled it never suffices, so the evaluator soon returns.
type Budget struct {
	ctx       context.Context
	left      int
	total     int // all that was spent
	polledAt  int
	cancelled bool
}

// NewBudget starts with an allowance of work.
func NewBudget(ctx context.Context, allowance int) Budget {
	return Budget{ctx: ctx, left: allowance, cancelled: ctx.Err() != nil}
}

// Spend takes some work, and reports whether that could be afforded.
func (b *Budget) Spend(work int) bool {
	b.left -= work
	if b.total += work; b.total-b.polledAt >= pollEvery {
		b.polledAt, b.cancelled = b.total, b.ctx.Err() != nil
	}
	return !b.Exhausted()
}

// Exhausted reports whether more was spent than allowed.
func (b *Budget) Exhausted() bool { return b.left < 0 || b.cancelled }

// Exhaust gives up the rest of the allowance, as at a limit of depth.
func (b *Budget) Exhaust() { b.left = -1 }

// Left is what remains of the allowance.
func (b *Budget) Left() int { return max(b.left, 0) }

// Total is all the work that was done.
func (b *Budget) Total() int { return b.total }

// Fresh runs f under an allowance of its own, and charges nothing to the enclosing one.
func (b *Budget) Fresh(allowance int, f func()) (sufficed bool) {
	outer := b.left
	b.left = allowance
	f()
	sufficed = !b.Exhausted()
	b.left = outer
	return sufficed
}

// AtMost runs f under a part of what is left.
func (b *Budget) AtMost(allowance int, f func()) (sufficed bool) {
	reserve := max(0, b.left-allowance)
	b.left -= reserve
	f()
	sufficed = !b.Exhausted()
	b.left += reserve
	return sufficed
}
