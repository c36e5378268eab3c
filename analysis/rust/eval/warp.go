package eval

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

var (
	libraryWarpWords = []string{"warp_shuffle_", "warp_vote_", "warp_match_", "warp_reduce(", "warp_reduce as ", "sync_warp"}
	oxideWarpWords   = []string{"_sync(0,", "sync_mask(0)"} // of cuda-oxide's operands only an empty mask can be wrong
	linkedWarpWords  = []string{`"llvm.nvvm.shfl`, `"llvm.nvvm.vote`, `"llvm.nvvm.membar"`, `"llvm.nvvm.bar.warp`}
	warpWords        = slices.Concat(libraryWarpWords, oxideWarpWords, linkedWarpWords)
)

// usesAssembly reports whether a text may have an asm! with a `const` operand, or with an instruction that was retired.
func usesAssembly(text string) bool {
	for _, rest, found := strings.Cut(text, "asm!"); found; _, rest, found = strings.Cut(rest, "asm!") {
		invocation, _, _ := strings.Cut(rest[:min(len(rest), 1<<12)], ");")
		if retiredInstruction(invocation) != nil || containsAny(invocation, "= const ", ", const ", "  const ") {
			return true
		}
	}
	return false
}

func retiredInstruction(template string) *abi.Intrinsic {
	switch {
	case containsAny(template, "shfl.up.", "shfl.down.", "shfl.bfly.", "shfl.idx."):
		return abi.LookupIntrinsic("ptx.shfl")
	case containsAny(template, "vote.all.pred", "vote.any.pred", "vote.uni.pred", "vote.ballot.b32"):
		return abi.LookupIntrinsic("ptx.vote")
	}
	return nil
}

// intrinsicWords is what a function must mention to use an intrinsic of the file's.
func (e *evaluator) intrinsicWords(module *items.Scope) []string {
	words := slices.Concat(libraryWarpWords, oxideWarpWords)
	if !e.program.Device {
		return words
	}
	for _, word := range libraryWarpWords {
		words = append(words, outline.Aliases(module.File.Text, strings.TrimSuffix(word, "("))...)
	}
	if usesAssembly(module.File.Text) {
		words = append(words, "asm!")
	}
	return words
}

// intrinsicCallers lists the functions that call an intrinsic which the file declares.
func (e *evaluator) intrinsicCallers(module *items.Scope) (callers []*items.Item) {
	if !containsAny(module.File.Text, linkedWarpWords...) {
		return nil
	}
	for item := range module.All("extern") {
		if item.Kind == items.Function && item.Foreign() && item.Enabled != items.No && abi.LookupIntrinsic(item.Symbol()) != nil {
			callers = append(callers, e.rootsThrough(item)...)
		}
	}
	return callers
}

// isEntry reports whether a function's callers cannot all be seen or inlined, so that its parameters vary.
func isEntry(function *items.Item) bool {
	inlining, _ := function.Attribute("inline")
	return function.IsKernel() || function.Has("no_mangle") || strings.HasSuffix(function.ABI(), "-kernel") ||
		inlining == "never" || function.Exposed() && inlining != "always"
}

func (e *evaluator) warpCall(ref items.Ref, c *call) *value {
	var intrinsic *abi.Intrinsic
	switch {
	case ref.Item != nil && ref.Item.Kind == items.Function && ref.Item.Foreign():
		if symbol := ref.Item.Symbol(); strings.HasPrefix(symbol, "llvm.") {
			intrinsic = abi.LookupIntrinsic(symbol)
		}
	case !e.program.Device:
		return nil
	case ref.In("cuda_std"):
		intrinsic = abi.LookupIntrinsic("cuda_std::warp::" + c.name)
	case ref.In("cuda_device"):
		intrinsic = abi.LookupIntrinsic("cuda_device::warp::" + c.name)
	}
	if intrinsic != nil && e.forcing == 0 {
		e.noteIntrinsic(intrinsic, c.callee, func(o *outcome) (operands []fact.Operand) {
			for i, operand := range intrinsic.Operands[:min(len(c.args), len(intrinsic.Operands))] {
				if operand.Role != abi.Free {
					operands = append(operands, e.operands(i, c.args[i], c.places[i].root.Or(c.places[i].span), o)...)
				}
			}
			return operands
		})
	}
	if intrinsic != nil || e.program.Device && (strings.Contains(c.name, "thread_idx") || c.name == "lane_id" || c.owner == "thread" && strings.HasPrefix(c.name, "index")) {
		e.unfollowed(c)
		return &value{typ: unknownType, varies: true}
	}
	return nil
}

func (e *evaluator) noteIntrinsic(intrinsic *abi.Intrinsic, span source.Span, operands func(*outcome) []fact.Operand) {
	e.note(span, func() (o outcome) {
		use := &fact.IntrinsicCall{Intrinsic: intrinsic, Span: span, Target: e.program.Target, ArchKnown: e.program.ArchKnown, Intended: e.frame.expectsFailure()}
		if !e.program.Device && intrinsic.MissingIn.Has(use.Target.Toolchain) {
			use.Target.Toolchain = abi.Newest(abi.RustCUDA) // nothing else tells the backend, and only this one has it
		}
		use.Operands = operands(&o)
		o.intrinsic = use
		return o
	})
}

// operands judges a value. One of several constants, chosen by data, is a run-time value that has each of theirs.
func (e *evaluator) operands(index int, v *value, span source.Span, o *outcome) (found []fact.Operand) {
	before := len(e.splits)
	e.cases(v, func(leaf *value) {
		operand := fact.Operand{Index: index, Span: span}
		n, isNumber := e.numberOf(leaf)
		switch splits := e.splits[before:]; {
		case leaf.varies || v.varies && !isNumber || slices.ContainsFunc(splits, func(d *decision) bool { return d.varies }):
			operand.Constness = fact.Runtime
		case isNumber && len(splits) == 0:
			operand.Constness, operand.Value = fact.Constant, new(int64(n))
		case !isNumber:
			o.needsCaller = o.needsCaller || leaf.fromCaller || v.fromCaller
		}
		found = append(found, operand)
	})
	// Where every branch gives one constant, it does not matter which is taken.
	distinct := map[string]bool{}
	e.cases(v, func(leaf *value) { distinct[leaf.identity()] = true })
	if len(found) > 1 && len(distinct) == 1 {
		return nil
	}
	return slices.CompactFunc(found, sameOperand)
}

// inlineAssembly finds a `const` operand that names a variable, which rustc rejects whatever the variable holds.
func (e *evaluator) inlineAssembly(name string, node grammars.Node, call macro.Invocation) *value {
	if name != "asm" || !e.program.Device {
		return nil
	}
	span := e.span(node.Field("macro"))
	if retired := retiredInstruction(node.Text()); retired != nil {
		e.noteIntrinsic(retired, span, func(*outcome) []fact.Operand { return nil })
	}
	tokens := tokensOf(call)
	for i := 0; i < len(tokens); i = tokens.After(i) {
		if !tokens.Is(i, "const") || !tokens.Is(i-1, ",") && !tokens.Is(i-1, "=") {
			continue
		}
		written := tokens[i+1:].FirstArgument()
		operand := fact.Operand{Span: call.File.Span(written.Range()), Constness: fact.Constant}
		for j, token := range written {
			if !written.Is(j-1, ".") && !written.Is(j-1, "::") && !written.Is(j+1, "::") && e.local(token.Text, int(token.Start)) != nil {
				operand.Constness = fact.Runtime
			}
		}
		e.noteIntrinsic(abi.AsmImmediate, span, func(*outcome) []fact.Operand { return []fact.Operand{operand} })
	}
	e.mentioned(node, func(v *variable) {
		if e.doubt(v.value.typ); v.mutable || peek(v.value) == e.never {
			v.value = e.opaque(v.value.typ)
		}
	})
	return e.unknown()
}
