package nvvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
)

// The limits on following one operand. Past one, it is undecided.
const (
	MaxSteps       = 1 << 14 // instructions and callers
	MaxModuleSteps = 1 << 20 // for all operands together, after which only what is at hand is followed
	MaxDepth       = 128     // of instructions that feed one another
)

// A verdict is what is known of a value.
type verdict struct {
	constness fact.Constness
	number    *int64
	at        token // where it is written
	open      bool  // it depends on a parameter whose caller is not chosen yet
}

// A judge follows values back to where they are decided.
type judge struct {
	*module
	steps, spent, depth int
	visiting            map[*token]bool // the instructions being followed
}

// verdicts judges an argument, once for each chain of callers that decides it.
func (j *judge) verdicts(site *call, arg token) (all []verdict) {
	j.spent += j.steps
	j.steps, j.visiting = 0, map[*token]bool{}
	var try func(in *function, callers []*call)
	try = func(in *function, callers []*call) {
		v := j.value(arg, site.in, callers)
		if !v.open {
			all = append(all, v)
			return
		}
		for _, caller := range j.callers[in.name] {
			if len(callers) == MaxDepth || j.steps > MaxSteps || j.spent > MaxModuleSteps {
				return
			}
			if !slices.Contains(callers, caller) {
				try(caller.in, append(slices.Clip(callers), caller))
			}
		}
	}
	try(site.in, nil)
	return all
}

// value judges t in the function f, which the first of callers calls.
func (j *judge) value(t token, f *function, callers []*call) verdict {
	j.steps++
	j.depth++
	defer func() { j.depth-- }()
	if number, err := strconv.ParseInt(t.text, 10, 64); err == nil {
		return verdict{constness: fact.Constant, number: &number, at: t}
	}
	position, isParam := f.params[t.text]
	instruction := f.values[t.text]
	switch {
	case j.steps > MaxSteps || j.depth > MaxDepth || j.spent > MaxModuleSteps && j.steps > MaxDepth:
	case t.text == "true" || t.text == "false":
		return verdict{constness: fact.Constant, number: bit(t.text == "true"), at: t}
	case isParam && !j.private(f):
		return verdict{constness: fact.Runtime, at: t}
	case isParam && len(callers) == 0:
		return verdict{open: true}
	case isParam && position < len(callers[0].args):
		return j.value(callers[0].args[position], callers[0].in, callers[1:])
	case instruction != nil && j.visiting[&instruction[0]]:
		return verdict{constness: fact.Runtime, at: t} // a loop carries it
	case instruction != nil:
		j.visiting[&instruction[0]] = true
		v := j.computed(instruction, f, callers)
		delete(j.visiting, &instruction[0])
		if v.constness == fact.Constant {
			v.constness = fact.Folded
		}
		if len(callers) == 0 || v.at.text == "" {
			v.at = t
		}
		return v
	}
	return verdict{at: t}
}

func bit(holds bool) *int64 {
	if holds {
		return new(int64(1))
	}
	return new(int64(0))
}

func (j *judge) computed(instruction []token, f *function, callers []*call) verdict {
	values := operands(instruction)
	switch opcode := instruction[0].text; {
	case opcode == "load" && len(values) > 0:
		return j.loaded(values[len(values)-1], f, callers)
	case opcode == "phi":
		var incoming []token
		for i, t := range instruction[:len(instruction)-1] {
			if t.text == "[" {
				incoming = append(incoming, instruction[i+1])
			}
		}
		return j.oneOf(incoming, f, callers)
	case opcode == "select" && len(values) == 3:
		test := j.value(values[0], f, callers)
		if test.number != nil {
			return j.value(values[2-(*test.number&1)], f, callers)
		}
		if v := j.oneOf(values[1:], f, callers); test.constness == fact.Runtime || v.number != nil {
			return v
		}
		return test
	case index(instruction, "call") >= 0:
		return j.returned(instruction)
	case index(instruction, "to") > 1:
		v := j.value(instruction[index(instruction, "to")-1], f, callers)
		if v.number != nil && (*v.number < 0 || opcode != "zext" && *v.number > 1<<7) {
			v.number = nil
		}
		return v
	case opcode == "extractvalue" && len(values) == 2 && j.value(values[0], f, callers).constness == fact.Runtime:
		return verdict{constness: fact.Runtime}
	case opcode == "icmp" && len(values) == 2:
		return combine(instruction[1].text, j.value(values[0], f, callers), j.value(values[1], f, callers))
	case operations[opcode] != nil && len(values) == 2:
		return combine(opcode, j.value(values[0], f, callers), j.value(values[1], f, callers))
	}
	return verdict{}
}

func (j *judge) loaded(address token, f *function, callers []*call) verdict {
	if value, ok := j.constants[address.text]; ok {
		return j.value(value, f, nil)
	}
	if slot := f.values[address.text]; slot != nil && slot[0].text == "alloca" {
		if f.escapes[address.text] {
			return verdict{}
		}
		return j.oneOf(f.stores[address.text], f, callers)
	}
	// Memory that the caller or the host owns can hold anything.
	for range MaxDepth {
		derived := f.values[address.text]
		if derived == nil {
			break
		}
		i := slices.IndexFunc(derived, func(t token) bool {
			_, isParam := f.params[t.text]
			return isParam || t.isGlobal() || f.values[t.text] != nil
		})
		if i < 0 {
			return verdict{}
		}
		address = derived[i]
	}
	if _, constant := j.constants[address.text]; constant || !address.isGlobal() && j.private(f) {
		return verdict{}
	}
	return verdict{constness: fact.Runtime}
}

// returned judges a call's result.
func (j *judge) returned(instruction []token) verdict {
	i := calleeIndex(instruction)
	if i < 0 {
		return verdict{constness: fact.Runtime}
	}
	name := instruction[i].text
	if callee := j.functions[name]; callee != nil {
		if v := j.oneOf(callee.results, callee, nil); v.number != nil || v.constness == fact.Runtime && len(callee.params) == 0 {
			return verdict{constness: v.constness, number: v.number}
		}
	} else if strings.HasPrefix(name, "@llvm.nvvm.") && !strings.Contains(name, "reflect") {
		return verdict{constness: fact.Runtime}
	}
	return verdict{}
}

// oneOf judges a value that is one of several, as control flow decides.
func (j *judge) oneOf(choices []token, f *function, callers []*call) (result verdict) {
	for i, choice := range choices {
		switch v := j.value(choice, f, callers); {
		case v.open || v.constness == fact.Undecided || v.constness == fact.Runtime:
			return v
		case i == 0:
			result = v
		case v.number == nil || result.number == nil:
			return verdict{}
		case *v.number != *result.number:
			return verdict{constness: fact.Runtime}
		}
	}
	return result
}

var operations = map[string]func(a, b int64) *int64{
	"add":  func(a, b int64) *int64 { return new(a + b) },
	"sub":  func(a, b int64) *int64 { return new(a - b) },
	"mul":  func(a, b int64) *int64 { return new(a * b) },
	"and":  func(a, b int64) *int64 { return new(a & b) },
	"or":   func(a, b int64) *int64 { return new(a | b) },
	"xor":  func(a, b int64) *int64 { return new(a ^ b) },
	"shl":  func(a, b int64) *int64 { return new(a << uint64(b)) },
	"eq":   func(a, b int64) *int64 { return bit(a == b) },
	"ne":   func(a, b int64) *int64 { return bit(a != b) },
	"lshr": unknownNumber, "ashr": unknownNumber, "udiv": unknownNumber, "sdiv": unknownNumber, "urem": unknownNumber, "srem": unknownNumber,
}

func unknownNumber(_, _ int64) *int64 { return nil }

func combine(operation string, a, b verdict) verdict {
	for _, v := range []verdict{a, b} {
		if v.open || v.constness == fact.Undecided || v.constness == fact.Runtime {
			v.number = nil
			return v
		}
	}
	if apply := operations[operation]; apply != nil && a.number != nil && b.number != nil {
		a.number = apply(*a.number, *b.number)
	} else {
		a.number = nil
	}
	return a
}
