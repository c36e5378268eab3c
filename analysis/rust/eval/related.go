package eval

import "slices"

// from records what a value is worked out of, in a way that is not followed.
func (v *value) from(operands ...*value) *value {
	v.operands = operands
	return v
}

// An entanglement finds the decisions that may be tied to others by arithmetic, which the evaluator does not do: one of
// the two compares numbers, and they have an input in common.
type entanglement struct {
	*evaluator
	decisions []*decision
	listed    map[*condition]bool
	inputs    map[*decision]map[*value]bool
}

// mayBeArithmetic is false of a decision among variants, strings or types.
func (d *decision) mayBeArithmetic() bool { return d.compares || d.tests["true"] != nil }

// entanglement starts with the decisions on the way here.
func (e *evaluator) entanglement() *entanglement {
	t := &entanglement{evaluator: e, listed: map[*condition]bool{}, inputs: map[*decision]map[*value]bool{}}
	for p := e.here; p != nil; p = p.before {
		t.list(p.condition)
	}
	return t
}

func (t *entanglement) list(c *condition) {
	t.eachTest(c, t.listed, func(d *decision) {
		if d.mayBeArithmetic() {
			t.decisions = appendNew(t.decisions, d)
		}
	})
}

func (e *evaluator) eachTest(c *condition, seen map[*condition]bool, visit func(*decision)) {
	if c == nil || seen[c] || !e.spend(lookCost) {
		return
	}
	if seen[c] = true; c.decision != nil {
		visit(c.decision)
	}
	e.eachTest(c.left, seen, visit)
	e.eachTest(c.right, seen, visit)
}

// involves reports whether one of some open decisions may depend on another of them, or on one on the way here.
func (t *entanglement) involves(open, beside map[*decision]bool) bool {
	others := slices.Clip(t.decisions)
	var own []*decision
	for i, set := range []map[*decision]bool{open, beside} {
		for d := range set {
			if d.mayBeArithmetic() {
				if others = append(others, d); i == 0 {
					own = append(own, d)
				}
			}
		}
	}
	found := false
	for _, d := range own { // all are looked at, so that the work does not depend on their order
		for _, other := range others {
			if d != other && (d.compares || other.compares) && (d.scale == nil || d.scale != other.scale) {
				found = t.overlap(t.inputsOf(d), t.inputsOf(other)) || found
			}
		}
	}
	return found
}

// overlap reports whether two sets have a value in common, or one has a part of a value in the other.
func (t *entanglement) overlap(a, b map[*value]bool) bool {
	within := func(parts, wholes map[*value]bool) bool {
		for part := range parts {
			for v := part; v != nil; v = v.whole {
				if wholes[v] {
					return true
				}
			}
		}
		return false
	}
	return !t.spend((len(a)+len(b))*lookCost) || within(a, b) || within(b, a)
}

// inputsOf gives the opaque values that a decision comes from.
func (t *entanglement) inputsOf(d *decision) map[*value]bool {
	if t.inputs[d] != nil {
		return t.inputs[d]
	}
	inputs, seen, tested := map[*value]bool{}, map[*value]bool{}, map[*condition]bool{}
	var add func(*value)
	addSubject := func(d *decision) { add(d.subject) }
	add = func(v *value) {
		if v == nil || seen[v] || !t.enter() {
			return
		}
		defer t.leave()
		seen[v] = true
		switch shape := v.shape.(type) {
		case *placed:
			add(shape.value)
		case flag:
			t.eachTest(shape.condition, tested, addSubject)
		case *choice:
			t.eachTest(shape.condition, tested, addSubject)
			add(shape.then)
			add(shape.otherwise)
		case *record:
			for _, field := range shape.fields {
				add(field)
			}
		case nil:
			if add(v.forced); v.forced == nil && len(v.operands) == 0 {
				inputs[v] = true
			}
			if v.forced == nil || peek(v).shape == nil && peek(v).whole == nil {
				for _, operand := range v.operands {
					add(operand)
				}
			}
		}
	}
	add(d.subject)
	t.inputs[d] = inputs
	return inputs
}
