package warp

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// calls reads the intrinsics and the inline assembly in the body.
func (b *body) calls() []*fact.IntrinsicCall {
	return b.scan(func(i int, text string) []*fact.IntrinsicCall {
		switch {
		case text == "asm" || text == "__asm__" || text == "__asm":
			return b.assembly(i)
		case strings.HasPrefix(text, "__") && b.at(i+1).Word == '(':
			return b.intrinsic(i)
		}
		return nil
	})
}

// scan asks read about each identifier, and marks the calls that may not be compiled.
func (b *body) scan(read func(i int, text string) []*fact.IntrinsicCall) (calls []*fact.IntrinsicCall) {
	var guards guards
	for i := b.start; i < len(b.tokens); i++ {
		if !b.isIdent(i) {
			b.branched = b.branched || b.tokens[i].Word == '?'
			continue
		}
		text := b.text(i)
		if text == "if" || strings.HasPrefix(text, "NV_") {
			guards.pending = append(guards.pending, i)
		}
		b.branched = b.branched || len(guards.pending) > 0 || text == "switch"
		found := read(i, text)
		dropped := len(found) > 0 && b.mayBeDropped(&guards, i)
		if b.exhausted() {
			b.out.Refusals = append(b.out.Refusals,
				fact.Refusal{Span: b.span(run{i, i + 1}), Reason: "the function is nested too deeply for its intrinsics to be judged"})
			break
		}
		for _, call := range found {
			call.Tolerated = call.Tolerated || dropped || b.out.Doubt(b.tokens[i:i+1]).Macro != ""
		}
		calls = append(calls, found...)
	}
	return calls
}

// guards tracks the constructs that may keep code from being compiled: an `if`, or the library's NV_IF_TARGET.
type guards struct {
	pending []int // the positions of those that have not been looked at
	dropped []run
}

// mayBeDropped must be asked with rising positions.
func (b *body) mayBeDropped(g *guards, i int) bool {
	for _, guard := range g.pending {
		if !b.exhausted() {
			g.dropped = append(g.dropped, b.droppedBy(guard, i))
		}
	}
	b.steps += len(g.dropped)
	g.pending, g.dropped = nil, slices.DeleteFunc(g.dropped, func(r run) bool { return r.to <= i })
	return slices.ContainsFunc(g.dropped, func(r run) bool { return r.from <= i })
}

// droppedBy is the code that the construct at guard may drop, if that reaches as far as i.
func (b *body) droppedBy(guard, i int) run {
	if b.text(guard) != "if" {
		return run{guard, b.after(guard + 1)}
	}
	open := b.header(guard)
	then := b.after(open)
	otherwise := b.statementEnd(then, 0)
	if otherwise <= i && b.text(otherwise) != "else" {
		return run{}
	}
	switch test := b.judge(run{open + 1, then - 1}); {
	case test.value != nil && *test.value == 0:
		return run{then, otherwise}
	case test.value != nil:
		return run{otherwise, b.statementEnd(guard, 0)}
	case open == guard+2: // if constexpr
		return run{then, b.statementEnd(guard, 0)}
	}
	return run{}
}

func (b *body) newCall(intrinsic *abi.Intrinsic, span source.Span) *fact.IntrinsicCall {
	return &fact.IntrinsicCall{Intrinsic: intrinsic, Span: span, Target: b.unit.Target,
		ArchKnown: b.unit.Arch != 0 || b.unit.Settings != nil && b.unit.Settings.ArchNamed}
}

func (b *body) span(r run) source.Span { return b.out.Span(b.at(r.from), b.at(r.to-1)) }

func (b *body) operand(index int, r run, v verdict) fact.Operand {
	if b.out.Doubt(b.tokens[r.from:r.to]).Macro != "" {
		v = verdict{}
	}
	return fact.Operand{Index: index, Span: b.span(r), Constness: v.constness, Value: v.value}
}

// intrinsic reads the call at i, unless that is of something else.
func (b *body) intrinsic(i int) []*fact.IntrinsicCall {
	intrinsic := abi.LookupIntrinsic(b.text(i))
	qualified := b.is(i-1, " . -> ") || b.text(i-1) == "::" && (b.isIdent(i-2) && !b.is(i-2, statementWords) || b.at(i-2).Word == '>')
	if intrinsic == nil || qualified || b.Scope.Declares(intrinsic.Name) || b.lookup(i) != nil {
		return nil
	}
	call := b.newCall(intrinsic, b.span(run{i, i + 1}))
	// A header that was not found may bring the removed intrinsics back as macros.
	call.Tolerated = intrinsic.Until != 0 && (len(b.out.Unresolved) > 0 || b.unit.Unsure)
	args := b.arguments(i + 1)
	for index, arg := range args {
		if len(args) <= len(intrinsic.Operands) && intrinsic.Operands[index].Role != abi.Free && arg.from < arg.to {
			call.Operands = append(call.Operands, b.operand(index, arg, b.judge(arg)))
			b.noteForward(call, index, arg)
		}
	}
	return []*fact.IntrinsicCall{call}
}

// arguments gives those of a call as far as their places are certain: a comma may also part a template's arguments.
func (b *body) arguments(open int) []run {
	args := b.items(open)
	angle := -1 // the first argument with a `<` that it does not close
	for n, arg := range args {
		depth := 0
		for i := arg.from; i < arg.to; i = b.after(i) {
			switch text := b.text(i); {
			case text == "...":
				return args[:n]
			case text == "<" && b.isIdent(i-1):
				depth++
			case text != ">" && text != ">>":
			case depth > 0:
				depth -= len(text)
			case angle >= 0:
				return args[:angle]
			}
		}
		if depth > 0 && angle < 0 {
			angle = n
		}
	}
	return args
}

// assembly reads the asm statement at i: its "n" operands, and the instructions that lack `.sync`.
func (b *body) assembly(i int) (calls []*fact.IntrinsicCall) {
	open := i + 1
	for b.is(open, " volatile __volatile__ __volatile inline goto ") {
		open++
	}
	if b.at(open).Word != '(' {
		return nil
	}
	var template strings.Builder
	end := open + 1
	for ; b.at(end).Kind == preprocess.String; end++ {
		text := b.text(end)
		template.WriteString(strings.TrimSuffix(text[strings.IndexByte(text, '"')+1:], `"`))
	}
	if b.is(end, " : :: ) ") && b.out.Doubt(b.tokens[open:end]).Macro == "" {
		for _, opcode := range unsynchronised(template.String()) {
			calls = append(calls, b.newCall(abi.LookupIntrinsic("ptx."+opcode), b.span(run{open + 1, end})))
		}
	}
	immediates := b.newCall(abi.AsmImmediate, b.span(run{i, i + 1}))
	for n := end; n < b.after(open)-1; n = b.after(n) {
		if r := (run{n + 2, b.after(n+1) - 1}); b.text(n) == `"n"` && b.at(n+1).Word == '(' && r.from < r.to {
			immediates.Operands = append(immediates.Operands, b.operand(0, r, b.judgeImmediate(r)))
		}
	}
	if len(immediates.Operands) > 0 {
		calls = append(calls, immediates)
	}
	return calls
}

// unsynchronised lists which of shfl and vote the text of an asm statement uses without `.sync`.
func unsynchronised(template string) (opcodes []string) {
	for line := range strings.Lines(strings.NewReplacer(`\n`, "\n", `\t`, " ").Replace(template)) {
		code, _, _ := strings.Cut(line, "//")
		for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r <= ' ' || strings.ContainsRune("{};(", r) }) {
			opcode, modifiers, dotted := strings.Cut(word, ".")
			if dotted && (opcode == "shfl" || opcode == "vote") && !strings.Contains(modifiers, "sync") && !strings.Contains(modifiers, "%") &&
				!strings.Contains(modifiers, fact.Hole) && !slices.Contains(opcodes, opcode) {
				opcodes = append(opcodes, opcode)
			}
		}
	}
	return opcodes
}
