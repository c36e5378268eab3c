package eval

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/source"
)

// How many values an Either holds: as a rule, if a kernel is among them, and if they are mere data. More are joined into one.
const (
	maxAlternatives        = 64
	maxCarriedAlternatives = 256
	maxPlainAlternatives   = 6
)

// A condition is a test that the source does not decide. Within a branch, it is assumed one way.
type condition struct {
	assumed, holds bool
	rank           int // among all conditions, by when it was first assumed

	// subject equals value where the condition holds. Both are nil unless it is such a test.
	subject, value Value
	// tested is the value whose truth it is, or nil.
	tested Value
	// picks is set where it chooses an entry of a table, and table is the call that wrote that down.
	picks bool
	table *frame
	// implied is what follows from a compound condition being false, and from its being true.
	implied [2][]decision
}

type decision struct {
	*condition
	outcome bool
}

// An Either is one value where a condition holds, and another where it does not.
type Either struct {
	on      *condition
	yes, no Value
	count   int
	telling bool // some alternative may decide a kernel, its source or its list of arguments
}

func alternatives(v Value) int {
	if either, ok := v.(*Either); ok {
		return either.count
	}
	return 1
}

// either chooses by a condition. A side that has no value is left out.
func either(on *condition, yes, no Value) Value {
	switch {
	case yes == nil || yes == never && no != nil:
		return no
	case no == nil || no == never || same(yes, no):
		return yes
	}
	if isBlank(yes) && isBlank(no) {
		return &Unknown{}
	}
	choice := &Either{on, yes, no, alternatives(yes) + alternatives(no), isTelling(yes) || isTelling(no)}
	// Joining kernels would lose their launches.
	isTooMany := choice.count > maxAlternatives && (choice.count > maxCarriedAlternatives || !isCarried(choice))
	if isTooMany || choice.count > maxPlainAlternatives && !choice.telling {
		return Collapse(choice)
	}
	return choice
}

func isUnknown(v Value) bool { _, ok := v.(*Unknown); return ok }

func isBlank(v Value) bool {
	unknown, ok := v.(*Unknown)
	return ok && unknown.Path == ""
}

func isTelling(v Value) bool {
	switch v := v.(type) {
	case *Either:
		return v.telling
	case singleton:
		return v != None
	case *Number:
		return v.Kind == Bool && v.Known
	case *Unknown:
		return false
	case *Str, *Tuple, *table:
		return true
	}
	_, data := v.(Joiner)
	return !data
}

// OneOf is either value, for reasons that are not known.
func OneOf(a, b Value) Value { return either(&condition{}, a, b) }

// Alternatives lists all that v may be.
func Alternatives(v Value) []Value {
	if choice, ok := v.(*Either); ok {
		return append(Alternatives(choice.yes), Alternatives(choice.no)...)
	}
	return []Value{v}
}

// Tests lists the values whose truth chooses among the alternatives of v, as far as they are known.
func Tests(v Value) []Value {
	if choice, ok := v.(*Either); ok {
		return slices.Concat([]Value{choice.on.tested}, Tests(choice.yes), Tests(choice.no))
	}
	return nil
}

// Collapse gives one value that covers all that v may be.
func Collapse(v Value) Value {
	if choice, ok := v.(*Either); ok && choice.no == unbound {
		return Collapse(choice.yes)
	} else if ok && choice.yes == unbound {
		return Collapse(choice.no)
	} else if ok {
		return orUnknown(join(Collapse(choice.yes), Collapse(choice.no)))
	}
	return v
}

// widen covers what a variable holds before and after any number of a loop's rounds.
func widen(before, after Value) Value {
	if before == nil || same(before, after) {
		return after
	}
	if joined := join(Collapse(before), Collapse(after)); joined != nil {
		return joined
	}
	return OneOf(before, after)
}

// decide says whether a condition holds on the current path, if that is settled.
func (in *Interp) decide(c *condition) (holds, settled bool) {
	if c.assumed {
		return c.holds, true
	}
	if c.subject != nil {
		if known, ok := in.equalities[c.subject]; ok {
			return same(known, c.value), true
		}
	}
	return false, false
}

func (in *Interp) assume(c *condition, holds bool) {
	if _, settled := in.decide(c); settled {
		return
	}
	if c.assumed, c.holds = true, holds; c.rank == 0 {
		in.ranked++
		c.rank = in.ranked
	}
	in.path = append(in.path, decision{c, holds})
	if question, ok := c.tested.(*Unknown); ok && question.about != nil {
		in.sorted[question.about]++
	}
	implied := c.implied[0]
	if holds {
		if implied = c.implied[1]; c.subject != nil {
			in.equalities[c.subject] = c.value
		}
	}
	for _, d := range implied {
		in.assume(d.condition, d.outcome)
	}
}

// retract drops the assumptions after the first count.
func (in *Interp) retract(count int) {
	for _, d := range in.path[count:] {
		if d.assumed = false; d.outcome && d.subject != nil {
			delete(in.equalities, d.subject)
		}
		if question, ok := d.tested.(*Unknown); ok && question.about != nil {
			in.sorted[question.about]--
		}
	}
	in.path = in.path[:count]
}

// Resolve narrows a value by what is assumed on the current path.
func (in *Interp) Resolve(v Value) Value {
	if v = in.narrow(v); v == never {
		return &Unknown{}
	}
	return v
}

func (in *Interp) narrow(v Value) Value {
	switch v := v.(type) {
	case singleton:
		if v == unbound {
			return never
		}
	case *Either:
		in.steps--
		if holds, settled := in.decide(v.on); settled && holds {
			return in.narrow(v.yes)
		} else if settled {
			return in.narrow(v.no)
		}
		if yes, no := in.narrow(v.yes), in.narrow(v.no); yes != v.yes || no != v.no {
			return either(v.on, yes, no)
		}
	case *lazyImport:
		return in.resolveImport(v)
	case *Unknown, *Str:
		// That a value equals a number does not tell its type, so only other equalities replace it.
		if known, ok := in.equalities[v]; ok {
			if _, number := known.(*Number); !number {
				return known
			}
		}
	case Attributed:
		if len(in.sorted) > 0 && in.sorted[v] > 0 {
			return &Unknown{}
		}
	}
	return v
}

// Each applies f to every alternative of v, on the path where that is the one, and gathers the results.
func (in *Interp) Each(v Value, f func(Value) Value) Value {
	v = in.Resolve(v)
	choice, ok := v.(*Either)
	if !ok {
		return f(v)
	}
	outer := in.breadth
	in.breadth = min(max(outer, 1)*choice.count, maxAlternatives)
	splits, guards := in.splits, in.guards
	if in.splits++; in.exited > 0 && choice.on.rank <= in.exited {
		in.guards++ // the exit may be the way of its other alternatives
	}
	result := in.each(choice, f)
	in.splits, in.guards = splits, guards
	in.breadth = outer
	return result
}

// IsDoubtful reports whether the program may never take the combination of alternatives at hand, since two choices may
// be tied in a way that was not seen:
//
//	kernel = flat if x.ndim == 1 else tiled
//	args = (x,) if len(x.shape) < 2 else (x, width)
func (in *Interp) IsDoubtful() bool {
	isChoice := in.splits > 0
	meetsAnotherChoice := isChoice && in.splits+in.guards > 1
	// A caller knows which of a wrapper's kernels suit what it passes.
	meetsCaller := isChoice && in.frame.function != in.frame.root() && in.frame.sites != nil && !in.frame.isRoot
	return meetsAnotherChoice || meetsCaller || slices.ContainsFunc(in.path, func(step decision) bool {
		question, _ := step.tested.(*Unknown)
		testsArgument := question != nil && question.about != nil
		picksFromSharedTable := step.picks && isChoice && step.table != in.frame && !in.frame.isCalledBy(step.table)
		return testsArgument || picksFromSharedTable
	})
}

// guarded runs f as code that a test leads to, if anything has been assumed since the path had so many steps.
func (in *Interp) guarded(steps int, f func() Value) Value {
	if len(in.path) > steps {
		in.guards++
		defer func() { in.guards-- }()
	}
	return f()
}

func (in *Interp) each(v Value, f func(Value) Value) Value {
	choice, ok := v.(*Either)
	if !ok {
		return f(in.Resolve(v))
	}
	if !in.Spend(1) {
		return &Unknown{}
	}
	return in.fork(choice.on, func() Value { return in.each(choice.yes, f) }, func() Value { return in.each(choice.no, f) })
}

// A Cell is a place whose value changes as evaluation goes on, and follows its branches.
type Cell struct {
	value  Value
	born   moment
	origin source.Span // of a parameter or a loop's variable
	stored bool        // of a variable; see Item.Stored
	undone int         // the last attempt that took a write to it back
}

// A moment orders the births of cells and branches. Work that is detached has an era of its own.
type moment struct{ era, tick int }

type write struct {
	cell     *Cell
	old, new Value
}

// NewCell makes a Cell, which may hold nil.
func (in *Interp) NewCell(v Value) *Cell { return &Cell{value: v, born: in.now} }

// Load is what a cell holds on the current path.
func (in *Interp) Load(c *Cell) Value { return in.Resolve(c.value) }

// Store changes a cell on the current path.
func (in *Interp) Store(c *Cell, v Value) {
	if in.arm.tick > 0 && in.predates(c) {
		in.trail = append(in.trail, write{cell: c, old: c.value})
	}
	c.value = v
}

// predates reports whether a cell can be seen from outside the current branch.
func (in *Interp) predates(c *Cell) bool {
	return c.born.era != in.arm.era || c.born.tick < in.arm.tick
}

// attempt runs f and then takes back all that it assumed and wrote. It gives the writes, one for each cell.
func (in *Interp) attempt(f func() Value) (Value, []write) {
	outer, assumed, mark := in.arm, len(in.path), len(in.trail)
	in.now.tick++
	in.arm = in.now
	result := f()

	var writes []write
	if len(in.trail) > mark {
		in.undos++
		writes = make([]write, 0, min(len(in.trail)-mark, 16))
		for _, w := range in.trail[mark:] {
			if w.cell.undone != in.undos {
				w.cell.undone = in.undos
				writes = append(writes, write{w.cell, w.old, w.cell.value})
				w.cell.value = w.old
			}
		}
	}
	in.arm, in.trail = outer, in.trail[:mark]
	in.retract(assumed)
	return result, writes
}

// fork runs both sides of a condition and merges their results and effects. A side that raises leaves none, and what
// follows assumes the other.
func (in *Interp) fork(on *condition, yes, no func() Value) Value {
	if holds, settled := in.decide(on); settled && holds {
		return yes()
	} else if settled {
		return no()
	}
	ifYes, yesWrites := in.attempt(func() Value { in.assume(on, true); return yes() })
	if ifYes == never {
		in.assume(on, false)
		return no()
	}
	ifNo, noWrites := in.attempt(func() Value { in.assume(on, false); return no() })
	if ifNo == never {
		in.assume(on, true)
		for _, w := range yesWrites {
			in.Store(w.cell, w.new)
		}
		return ifYes
	}
	otherwise := make(map[*Cell]Value, len(noWrites))
	for _, w := range noWrites {
		otherwise[w.cell] = w.new
	}
	for _, w := range yesWrites {
		other, written := otherwise[w.cell]
		if !written {
			other = w.old
		}
		delete(otherwise, w.cell)
		in.Store(w.cell, merged(on, w.new, other))
	}
	for _, w := range noWrites {
		if _, pending := otherwise[w.cell]; pending {
			in.Store(w.cell, merged(on, w.old, w.new))
		}
	}
	if ifYes == nil && ifNo == nil {
		return nil
	}
	return either(on, orUnknown(ifYes), orUnknown(ifNo))
}

// merged is what a cell holds after a branch. A kernel must not seem to exist on a side that leaves the cell empty.
func merged(on *condition, yes, no Value) Value {
	switch {
	case yes == nil && isTelling(no):
		yes = unbound
	case no == nil && isTelling(yes):
		no = unbound
	case appendedAlike(yes, no):
		return join(yes, no)
	}
	return either(on, yes, no)
}

// appendedAlike reports whether two lists differ only in a last item that one of them knows nothing of. A loop that
// converts each item by its class would otherwise double the alternatives in every round.
func appendedAlike(a, b Value) bool {
	x, _ := a.(*Tuple)
	y, _ := b.(*Tuple)
	if x == nil || y == nil || x.Span != y.Span || len(x.Items) != len(y.Items) || len(x.Items) == 0 {
		return false
	}
	last := len(x.Items) - 1
	p, q := x.Items[last].Value, y.Items[last].Value
	return (isBlank(p) && !isTelling(q) || isBlank(q) && !isTelling(p)) && slices.Equal(x.Items[:last], y.Items[:last])
}

// maybe runs f on a path that may not be taken.
func (in *Interp) maybe(f func()) {
	in.fork(&condition{}, func() Value { f(); return None }, func() Value { return None })
}

// Unassuming runs f without what the current path assumes. A value that is kept for other paths must be made this way.
func (in *Interp) Unassuming(f func()) {
	path := slices.Clone(in.path)
	in.retract(0)
	f()
	in.retract(0)
	for _, d := range path {
		in.assume(d.condition, d.outcome)
	}
}

// detach runs f outside every branch, as code that ran earlier did: an imported module, a constructor.
func (in *Interp) detach(quiet bool, f func()) {
	outer := in.context
	in.eras++
	in.context = context{now: moment{era: in.eras}, Quiet: quiet, depth: outer.depth}
	in.Unassuming(f)
	in.context = outer
}
