package eval

import "github.com/abilsp/abilsp/analysis/rust/items"

// A decision is something that only a run can tell, and that has exactly one of several labels: which variant an
// enum holds, whether a flag is set, which type a generic parameter is.
type decision struct {
	size    int                    // the number of labels, or 0 if there may be any number
	types   map[string]*items.Type // for a generic parameter, the type behind each label
	tests   map[string]*condition
	maker   *items.Item // the function that was being checked when it was first tested
	certain bool        // the function being checked branches on it itself, so every branch is meant to be reached
	varies  bool        // on data that is known to differ from run to run

	subject  *value // what is tested, or nil
	compares bool   // it is about numbers
	scale    *scale // if it compares an integer with constants
	limit    number // of one of a scale's limits

	chosen  *condition // the test that is assumed to hold
	refuted int        // the number of tests that are assumed not to
}

// A condition is a test of a decision, the negation of left, or the conjunction of left and right.
type condition struct {
	decision    *decision
	label       string
	left, right *condition

	negation *condition
	assumed  truth
	judged   truth
	judgedAt int // the version of the assumptions under which it was judged
}

type truth int8

const (
	no truth = iota - 1
	undecided
	yes
)

// Nothing is ever assumed of these two, so goroutines can share them.
var (
	always     = &condition{assumed: yes}
	impossible = &condition{assumed: no}
)

func constantly(holds bool) *condition {
	if holds {
		return always
	}
	return impossible
}

func (d *decision) is(label string) *condition {
	if d.tests[label] == nil {
		if d.tests == nil {
			d.tests = map[string]*condition{}
		}
		d.tests[label] = &condition{decision: d, label: label}
	}
	return d.tests[label]
}

func not(c *condition) *condition {
	if c == always || c == impossible {
		return constantly(c == impossible)
	}
	if c.negation == nil {
		c.negation = &condition{left: c, negation: c}
	}
	return c.negation
}

func and(a, b *condition) *condition {
	switch {
	case a == always || b == impossible || a == b:
		return b
	case b == always || a == impossible:
		return a
	case a.negation == b:
		return impossible
	}
	return &condition{left: a, right: b}
}

func or(a, b *condition) *condition { return not(and(not(a), not(b))) }

// either is a where c holds, and b where it does not.
func either(c, a, b *condition) *condition {
	switch {
	case a == b:
		return a
	case a == always:
		return or(c, b)
	case b == always:
		return or(not(c), a)
	}
	return or(and(c, a), and(not(c), b))
}

// A route is the conditions under which the evaluator has come to a place, the latest first.
type route struct {
	condition *condition
	before    *route
	length    int
	trail     int  // the length of the evaluator's trail once the condition is assumed
	dead      bool // no run comes this way
	entered   bool // it is the side of a branch, and not what is left after an early exit

	start      *route // of the last question to since, whose answer is kept
	sinceStart *condition
}

// truthOf judges a condition on the current route.
func (e *evaluator) truthOf(c *condition) truth {
	if c.assumed != undecided {
		return c.assumed
	}
	return e.judge(c)
}

// judge goes by a condition's parts before what is assumed of the whole, so it sees when the two disagree.
func (e *evaluator) judge(c *condition) truth {
	found := undecided
	switch d := c.decision; {
	case c.left == nil && (d == nil || c.assumed != undecided):
		return c.assumed
	case c.judgedAt == e.assumptions:
		return c.judged
	case !e.spend(lookCost):
	case d != nil && d.chosen != nil:
		found = no
	case d != nil && d.refuted == d.size-1:
		found = yes
	case d != nil && d.scale != nil:
		found = d.scale.judge(c)
	case d != nil:
	case c.right == nil:
		found = -e.judge(c.left)
	default:
		if found = e.judge(c.left); found != no {
			found = min(found, e.judge(c.right))
		}
	}
	if found == undecided {
		found = c.assumed
	}
	c.judged, c.judgedAt = found, e.assumptions
	return found
}

// assume records that an undecided condition holds or fails, and what plainly follows from that.
func (e *evaluator) assume(c *condition, t truth) {
	if e.truthOf(c) != undecided {
		return
	}
	c.assumed, e.trail = t, append(e.trail, c)
	e.assumptions++
	switch {
	case c.decision != nil && t == yes:
		c.decision.chosen = c
	case c.decision != nil:
		c.decision.refuted++
	case c.right == nil:
		e.assume(c.left, -t)
	case t == yes:
		e.assume(c.left, yes)
		e.assume(c.right, yes)
	case e.truthOf(c.left) == yes:
		e.assume(c.right, no)
	case e.truthOf(c.right) == yes:
		e.assume(c.left, no)
	}
}

// require goes on only where c holds.
func (e *evaluator) require(c *condition) {
	if t := e.truthOf(c); t != yes && !e.here.dead {
		e.assume(c, yes)
		e.here = &route{condition: c, before: e.here, length: e.here.length + 1, trail: len(e.trail), dead: t == no}
	}
}

// fork is the last place that two routes share.
func fork(a, b *route) *route {
	for a != b {
		if a.length < b.length {
			a, b = b, a
		}
		a = a.before
	}
	return a
}

// moveTo leaves the current route for another, and makes its assumptions the ones in force.
func (e *evaluator) moveTo(target *route) {
	shared := fork(e.here, target)
	for _, c := range e.trail[shared.trail:] {
		if d := c.decision; d != nil && c.assumed == yes {
			d.chosen = nil
		} else if d != nil {
			d.refuted--
		}
		c.assumed = undecided
		e.assumptions++
	}
	e.trail, e.here = e.trail[:shared.trail], target
	e.replay(target, shared)
}

func (e *evaluator) replay(p, from *route) {
	if p != from {
		e.replay(p.before, from)
		e.assume(p.condition, yes)
		p.trail = len(e.trail)
	}
}

// since is what has been required on the way from an earlier place to here.
func (e *evaluator) since(earlier *route) *condition {
	if e.here.dead {
		return impossible
	}
	return e.here.since(fork(e.here, earlier))
}

func (p *route) since(start *route) *condition {
	if p == start {
		return always
	}
	if p.start != start {
		p.start, p.sinceStart = start, and(p.before.since(start), p.condition)
	}
	return p.sinceStart
}

// isConditional reports whether a run can come from an earlier place to the function's end without passing here.
func (e *evaluator) isConditional(earlier *route) bool {
	for p, shared := e.here, fork(e.here, earlier); p != shared; p = p.before {
		if p.entered {
			return true
		}
	}
	return false
}

// branch evaluates each side under its condition, and joins the two. Where a side leaves early, what follows runs
// only under the rest.
func (e *evaluator) branch(c *condition, then, otherwise func() *value) *value {
	switch e.truthOf(c) {
	case yes:
		return then()
	case no:
		return otherwise()
	}
	start, narrowed := e.here, false
	side := func(c *condition, evaluate func() *value) (*value, *condition) {
		e.require(c)
		entered := e.here
		entered.entered = entered.entered || entered != start
		result := evaluate()
		if e.here.dead {
			result = e.never
		}
		narrowed = narrowed || e.here != entered
		goesOn := e.since(start)
		e.moveTo(start)
		return result, goesOn
	}
	a, afterA := side(c, then)
	b, afterB := side(not(c), otherwise)
	if narrowed {
		e.require(or(afterA, afterB))
	}
	return e.choose(c, a, b)
}

// openTest finds a test that keeps c undecided.
func (e *evaluator) openTest(c *condition) *condition {
	for c.decision == nil {
		if c.right != nil && e.truthOf(c.left) != undecided {
			c = c.right
		} else {
			c = c.left
		}
	}
	return c
}

// split calls visit in every feasible case that decides c, with that case assumed and its decisions in e.splits.
func (e *evaluator) split(c *condition, visit func(holds bool)) {
	if t := e.truthOf(c); t != undecided {
		visit(t == yes)
		return
	}
	if !e.spend(stepCost) {
		return
	}
	start, test := e.here, e.openTest(c)
	e.splits = append(e.splits, test.decision)
	for _, side := range []*condition{test, not(test)} {
		if e.require(side); e.feasible() {
			e.split(c, visit)
		}
		e.moveTo(start)
	}
	e.splits = e.splits[:len(e.splits)-1]
}

func (e *evaluator) feasible() bool {
	for p := e.here; p.before != nil; p = p.before {
		if p.dead || e.judge(p.condition) == no {
			return false
		}
	}
	return true
}

// openDecisions adds the decisions on which c still depends.
func (e *evaluator) openDecisions(c *condition, into map[*decision]bool) {
	switch {
	case c == nil || e.truthOf(c) != undecided || !e.spend(lookCost):
	case c.decision != nil:
		into[c.decision] = true
	default:
		e.openDecisions(c.left, into)
		e.openDecisions(c.right, into)
	}
}
