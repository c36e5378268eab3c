package eval

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/flow"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/grammars"
)

// forLoop unrolls a loop over a short, known list, and treats any other like `while`. A constant range is unrolled only to
// count pushes, as in `for i in 0..RANK { b.arg(&sizes[i]); }`.
func (e *evaluator) forLoop(node grammars.Node) {
	sequence, body := e.evaluate(node.Field("value")), node.Field("body")
	element := e.elementType(sequence.typ)
	if element == nil {
		e.markUnsure(sequence.typ)
		element = unknownType
	}
	code := codeOf(body)
	pushes := code.Uses(".arg(")
	elements := e.roundsOf(sequence, element, pushes)
	if pushes && len(elements) == 0 && !does(code, launching) {
		elements = e.countOut(unparenthesized(node.Field("value")), element)
	}
	if len(elements) == 0 || len(elements)*max(e.rounds, 1) > maxRounds || code.Uses("break", "continue'") {
		e.loop(node, func() *flow.Condition {
			e.bind(node.Field("pattern"), &value{typ: element, fromCaller: sequence.fromCaller, varies: sequence.varies})
			return flow.Always
		})
		return
	}
	outer, rounds, continues := e.variables, e.rounds, code.Uses("continue")
	e.rounds = len(elements) * max(rounds, 1)
	// If the body launches, a wrong element is reported once, at the argument, and not at each element of the list.
	passesOn := e.isText(element) || !does(code, launching)
	for _, v := range elements {
		start := e.Here
		e.bind(node.Field("pattern"), v)
		if written, ok := v.shape.(*placed); ok && passesOn && e.variables != outer && e.variables.outer == outer {
			e.variables.origin = &written.place
		}
		e.evaluate(body)
		if e.variables = outer; continues {
			e.MoveTo(start)
		}
	}
	e.rounds = rounds
}

// roundsOf lists a sequence's elements, if they are known. To a loop that pushes arguments, their number is enough.
func (e *evaluator) roundsOf(sequence *value, element *items.Type, pushes bool) (elements []*value) {
	if !e.isNumeric(element) || peek(sequence).shape != nil {
		if known, ok := e.force(sequence).shape.(*list); ok {
			return known.elements
		}
	}
	if t := e.pointee(sequence.typ); pushes && t.Kind == items.Array && argumentOf(t, 1).Value <= maxRounds {
		for range argumentOf(t, 1).Value {
			elements = append(elements, e.opaque(element))
		}
	}
	return elements
}

// countOut lists the numbers of a short range whose bounds are known.
func (e *evaluator) countOut(node grammars.Node, t *items.Type) (numbers []*value) {
	if node.Kind() != "range_expression" || !node.Named(1).Exists() {
		return nil
	}
	first, firstKnown := e.force(e.evaluate(node.Named(0))).shape.(number)
	end, endKnown := e.force(e.evaluate(node.Named(1))).shape.(number)
	if node.Child("..=").Exists() {
		end++
	}
	for n := first; firstKnown && endKnown && n < end && len(numbers) <= maxRounds; n++ {
		numbers = append(numbers, &value{typ: t, shape: n})
	}
	return numbers
}

// loop evaluates a body once, for an arbitrary iteration: whatever it changes is havocked before and after.
func (e *evaluator) loop(node grammars.Node, head func() *flow.Condition) {
	outer, start, changed := e.variables, e.Here, e.changedBy(node)
	for _, v := range changed {
		if slices.Contains(functionTypes, outsideName(e.bare(v.value.typ))) && replaces(codeOf(node), v.name) {
			v.value = e.opaque(v.value.typ) // forget keeps a handle, but this one is replaced
		}
	}
	for _, v := range changed {
		e.forget(v)
	}
	loops := e.enterLoop()
	e.Require(head())
	if body := node.Field("body"); e.Here.Dead {
		e.skip(body)
	} else {
		e.evaluate(body)
	}
	e.loops = loops
	e.MoveTo(start)
	e.variables = outer
	for _, v := range changed {
		e.forget(v)
	}
}

// replaces reports whether some code may put another value in a variable.
func replaces(code *outline.Code, name string) bool {
	return code.Uses(name+"=") || code.Uses("mut "+name) && code.Uses("swap(", "replace(", "take(")
}

// changedBy lists the variables that some code may change: those that are mutable and that it names.
func (e *evaluator) changedBy(node grammars.Node) []*variable {
	var changed []*variable
	e.mentioned(node, func(v *variable) {
		if v.mutable && v.name != "self" {
			changed = append(changed, v)
		}
	})
	return changed
}
