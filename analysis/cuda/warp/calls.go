package warp

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

func (b *body) calls() (calls []*fact.IntrinsicCall) {
	var guards []int // the positions of the constructs around i that may drop code
	for i := b.start; i < len(b.tokens); i++ {
		if !b.isIdent(i) {
			continue
		}
		var found []*fact.IntrinsicCall
		switch text := b.text(i); {
		case text == "if" || strings.HasPrefix(text, "NV_"):
			guards = append(guards, i)
		case text == "asm" || text == "__asm__" || text == "__asm":
			found = b.assembly(i)
		case strings.HasPrefix(text, "__") && b.at(i+1).Word == '(':
			found = b.intrinsic(i)
		}
		if len(found) == 0 {
			continue
		}
		guards = slices.DeleteFunc(guards, func(guard int) bool { return b.guardEnd(guard) <= i })
		dropped := len(guards) > maxStatementNesting || slices.ContainsFunc(guards, func(guard int) bool { return b.mayDrop(guard, i) })
		for _, call := range found {
			call.Intended = call.Intended || dropped || b.out.Doubt(b.tokens[i:i+1]).Macro != ""
		}
		calls = append(calls, found...)
	}
	return calls
}

func (b *body) guardEnd(guard int) int {
	if b.text(guard) == "if" {
		return b.statementEnd(guard, 0)
	}
	return b.after(guard + 1)
}

// mayDrop reports whether the `if`, or the library's NV_IF_TARGET, at guard may keep the code at i from being compiled.
func (b *body) mayDrop(guard, i int) bool {
	open := b.header(guard)
	then := b.after(open)
	if b.text(guard) != "if" || i < then {
		return b.text(guard) != "if"
	}
	if test := b.judge(run{open + 1, then - 1}); test.value != nil {
		return (*test.value != 0) != (i < b.statementEnd(then, 0))
	}
	return open == guard+2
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
	call.Intended = intrinsic.Until != 0 && (len(b.out.Unresolved) > 0 || b.unit.Unsure)
	args := b.arguments(i + 1)
	for index, arg := range args {
		if len(args) <= len(intrinsic.Operands) && intrinsic.Operands[index].Role != abi.Free && arg.from < arg.to {
			call.Operands = append(call.Operands, b.operand(index, arg, b.judge(arg)))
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
