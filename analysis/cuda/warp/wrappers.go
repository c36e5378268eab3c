package warp

import (
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// A forward is a mask or a width that a function takes from its caller, and passes on before any branch could test it.
type forward struct {
	call     *fact.IntrinsicCall
	operand  int
	position int  // among the function's parameters
	template bool // or among its template's
}

// wrappers is the functions that forward an operand, by name.
type wrappers map[string][]forward

func (b *body) noteForward(call *fact.IntrinsicCall, operand int, arg run) {
	if b.branched || call.Intrinsic.Operands[operand].Role == abi.Immediate || arg.to-arg.from != 1 || !b.isIdent(arg.from) {
		return
	}
	f := forward{call: call, operand: operand, position: -1}
	switch l := b.lookup(arg.from); {
	case l == nil:
		f.position, f.template = slices.Index(b.TemplateParams, b.text(arg.from)), true
	case l.param && l.integer && !l.indirect && b.neverChanges(l):
		f.position = slices.IndexFunc(b.arguments(0), func(param run) bool { return param.from <= l.at && l.at < param.to })
	}
	if f.position >= 0 {
		b.forwarded = append(b.forwarded, f)
	}
}

// dropOverloaded keeps the names that can mean only one function.
func (w wrappers) dropOverloaded(functions []Function) {
	seen := map[string]bool{}
	for _, f := range functions {
		if seen[f.Name] {
			delete(w, f.Name)
		} else if w[f.Name] != nil {
			seen[f.Name] = true
		}
	}
}

// callsThrough gives the intrinsics that the body reaches through wrappers, with the constants that it passes them.
func (b *body) callsThrough(w wrappers) []*fact.IntrinsicCall {
	return b.scan(func(i int, name string) (calls []*fact.IntrinsicCall) {
		if w[name] == nil || b.is(i-1, " . -> ") || b.lookup(i) != nil {
			return nil
		}
		var templateArgs, args []run
		open := i + 1
		if b.text(open) == "<" {
			templateArgs, open = b.templateArguments(open)
		}
		if b.at(open).Word == '(' {
			args = b.arguments(open)
		}
		for _, f := range w[name] {
			given := args
			if f.template {
				given = templateArgs
			}
			if f.position >= len(given) {
				continue
			}
			if v := b.judge(given[f.position]); v.value != nil {
				call := *f.call
				call.Operands = []fact.Operand{b.operand(f.operand, given[f.position], v)}
				calls = append(calls, &call)
			}
		}
		return calls
	})
}

// templateArguments splits the list that opens at a `<`, unless it holds another, and gives the position after it.
func (b *body) templateArguments(open int) (args []run, next int) {
	for from := open + 1; ; {
		to := b.until(from, ",<>;")
		args = append(args, run{from, to})
		switch {
		case b.text(to) == ">":
			return args, to + 1
		case b.text(to) != ",":
			return nil, open
		}
		from = to + 1
	}
}
