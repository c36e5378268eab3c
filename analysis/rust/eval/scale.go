package eval

import (
	"math"
	"strconv"
)

// A scale is the comparisons of one integer with constants, of which each can decide others.
type scale struct {
	integer  *value
	unsigned bool
	limits   []*decision // each that the integer is below its limit
}

// below is the condition that an opaque value is less than a constant.
func (e *evaluator) below(v *value, limit number) *condition {
	test := e.comparison(v, "<"+strconv.FormatInt(int64(limit), 10))
	// A negative constant may stand for a large unsigned one.
	if d := test.decision; d != nil && d.scale == nil && limit >= 0 {
		d.scale, d.limit = e.scaleOf(v), limit
		d.scale.limits = append(d.scale.limits, d)
	}
	return test
}

// comparison is the condition that a relation holds between opaque numbers.
func (e *evaluator) comparison(v *value, relation string, others ...*value) *condition {
	result := v.inside(relation, boolType).from(append(others, v)...)
	test := e.test(result, "true", 2)
	result.decision.compares = true
	return test
}

// equalsNumber is the condition that an opaque value is a constant.
func (e *evaluator) equalsNumber(v *value, n number) *condition {
	test := e.test(v, strconv.FormatInt(int64(n), 10), v.remainders)
	v.decision.compares, v.decision.scale = true, e.scaleOf(v)
	return test
}

func (e *evaluator) scaleOf(v *value) *scale {
	return v.part("scale", func() *value {
		t := e.bare(v.typ)
		return &value{typ: unknownType, shape: &scale{integer: v, unsigned: isInteger(t) && t.Path[0] == 'u'}}
	}).shape.(*scale)
}

// judge decides a test by what is assumed of the others.
func (s *scale) judge(test *condition) truth {
	low, high := s.bounds()
	if d := test.decision; d != s.integer.decision {
		switch {
		case high < d.limit:
			return yes
		case low >= d.limit:
			return no
		}
	} else if n, ok := naturalOf(test); ok && (n < low || n > high) {
		return no
	} else if ok && low == high {
		return yes
	}
	return undecided
}

func naturalOf(test *condition) (number, bool) {
	n, err := strconv.ParseUint(test.label, 10, 63)
	return number(n), err == nil
}

// bounds is the least and the greatest that the integer can be on the current route.
func (s *scale) bounds() (low, high number) {
	if low, high = math.MinInt64, math.MaxInt64; s.unsigned {
		low = 0
	}
	for _, d := range s.limits {
		if d.chosen != nil {
			high = min(high, d.limit-1)
		} else if d.refuted > 0 {
			low = max(low, d.limit)
		}
	}
	equality := s.integer.decision
	if equality == nil || equality.chosen == nil && equality.refuted == 0 {
		return low, high
	}
	if equality.chosen != nil {
		if n, ok := naturalOf(equality.chosen); ok {
			return n, n
		}
	}
	isRefuted := func(n number) bool {
		test := equality.tests[strconv.FormatInt(int64(n), 10)]
		return test != nil && test.assumed == no
	}
	for low < high && isRefuted(low) {
		low++
	}
	for low < high && isRefuted(high) {
		high--
	}
	return low, high
}
