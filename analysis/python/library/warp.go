package library

import (
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/index"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
)

// withWarpFunctions adds those of numba.cuda to a library's members.
func withWarpFunctions(members map[string]member) map[string]member {
	for _, name := range abi.IntrinsicsUnder("numba.cuda.") {
		intrinsic := abi.LookupIntrinsic("numba.cuda." + name)
		members[name] = member{does: index.Inlines, raw: true, only: under("cuda."), eval: func(r *reader, call *eval.Call) eval.Value { return r.callWarp(intrinsic, call) }}
	}
	return members
}

// callWarp is a call of one of numba.cuda's warp functions. A literal is as constant as its caller can make it.
func (r *reader) callWarp(intrinsic *abi.Intrinsic, call *eval.Call) eval.Value {
	var operands []fact.Operand
	for i, operand := range intrinsic.Operands {
		if item := call.Arg(i, operand.Name, "member"+operand.Name); item.Value != nil && operand.Role != abi.Free {
			value := r.asDeviceValue(item.Value)
			operands = append(operands, fact.Operand{Index: i, Span: item.Span, Constness: value.constness, Value: value.number})
		}
	}
	r.stateIntrinsic(intrinsic, call.Span, operands)
	if len(intrinsic.Operands) == 3 && intrinsic.Operands[1].Name == "value" { // a shuffle
		return r.runtime(r.asDeviceValue(call.Arg(1, "value").Value).numbaType)
	}
	return r.runtime(nil)
}

func (r *reader) stateIntrinsic(intrinsic *abi.Intrinsic, at source.Span, operands []fact.Operand) {
	call := &fact.IntrinsicCall{Intrinsic: intrinsic, Span: at, Operands: operands, Tolerated: r.in.Expecting}
	call.Target, call.ArchKnown = r.numbaTarget()
	switch {
	case r.in.Quiet:
	case r.compiling == nil:
		r.uncalled = append(r.uncalled, call)
	default:
		r.AddIntrinsic(call)
		r.compiled = append(r.compiled, at)
	}
}

// finishIntrinsics states the calls in functions that were never seen compiled. The others are judged at their callers.
func (r *reader) finishIntrinsics() {
	for _, call := range r.uncalled {
		needsCaller := slices.ContainsFunc(call.Operands, func(o fact.Operand) bool { return o.Constness == fact.Folded })
		if !needsCaller || !slices.Contains(r.compiled, call.Span) {
			r.AddIntrinsic(call)
		}
	}
}

// An irValue is an LLVM value in a lowering.
type irValue struct {
	constness fact.Constness
	number    *int64
	from      source.Span // where a caller wrote it, if it is one of the lowering's arguments
}

// An irFunction is an LLVM declaration of an intrinsic that has demands.
type irFunction struct{ intrinsic *abi.Intrinsic }

// Carried implements eval.Carried.
func (*irFunction) Carried() {}

// An irBuilder is the `builder` or the `context` of a lowering. The methods that matter have different names.
type irBuilder struct{ r *reader }

// Carried implements eval.Carried.
func (*irBuilder) Carried() {}

// irConstant is a constant to LLVM, whatever Python value it is made from.
func irConstant(v eval.Value) eval.Value {
	if n, known := eval.AsInt(v); known {
		return &irValue{constness: fact.Constant, number: &n}
	}
	return &irValue{constness: fact.Constant}
}

var llvmliteLibrary = &library{imports: []string{"llvmlite"}, members: map[string]member{"Function": declaresIntrinsic}, others: (*reader).llvm}

var warpIntrinsics = []string{"llvm.nvvm.shfl", "llvm.nvvm.vote", "llvm.nvvm.membar"}

// declaresIntrinsic declares an LLVM function, which matters in a file that spells a warp intrinsic's name.
var declaresIntrinsic = member{
	does: index.Inlines,
	only: func(file *source.File, _ string, _ *index.Use) bool {
		return file == nil || slices.ContainsFunc(warpIntrinsics, func(name string) bool { return outline.Quotes(file, name) })
	},
	eval: func(_ *reader, call *eval.Call) eval.Value {
		symbol, _ := eval.AsText(call.Arg(2, "name").Value)
		if intrinsic := abi.LookupIntrinsic(symbol); intrinsic != nil {
			return &irFunction{intrinsic}
		}
		return nil
	},
}

func (r *reader) llvm(_, name string) eval.Value {
	switch name {
	case "Constant":
		return eval.Func(func(call *eval.Call) eval.Value { return irConstant(call.Arg(1, "constant").Value) })
	case "IntType":
		return eval.Returning(eval.Func(func(call *eval.Call) eval.Value { return irConstant(call.Arg(0).Value) }))
	}
	return nil
}

// Attr implements eval.Attributed.
func (b *irBuilder) Attr(name string) eval.Value { return b.r.builderMethod(name) }

// builderMethod is a method of an IRBuilder, or the target context's get_constant or cast.
func (r *reader) builderMethod(name string) eval.Value {
	return eval.Func(func(call *eval.Call) eval.Value {
		switch name {
		case "get_constant":
			return irConstant(call.Arg(1).Value)
		case "cast":
			if value, ok := call.Arg(1, "val").Value.(*irValue); ok {
				return value
			}
			return nil
		case "call":
			callee, ok := call.Arg(0, "fn").Value.(*irFunction)
			if !ok {
				return nil
			}
			r.callIR(callee, call)
			return &irValue{constness: fact.Runtime}
		case "get_constant_generic":
			return irConstant(call.Arg(2).Value)
		case "load", "phi":
			return &irValue{constness: fact.Runtime}
		}
		return instruction(name, call)
	})
}

// instruction is the result of an instruction, which is at best constant after optimisation.
func instruction(name string, call *eval.Call) eval.Value {
	result, inputs := &irValue{constness: fact.Folded}, 0
	for _, item := range call.Args.Items {
		input, ok := item.Value.(*irValue)
		if _, unknown := item.Value.(*eval.Unknown); unknown && name == "select" {
			input, ok = &irValue{constness: fact.Runtime}, true
		}
		if !ok {
			continue
		}
		if inputs++; input.constness == fact.Undecided {
			return nil
		}
		if result.constness = max(result.constness, input.constness); name == "trunc" || name == "zext" || name == "sext" {
			result.number, result.from = input.number, input.from
		}
	}
	if inputs == 0 {
		return nil
	}
	return result
}

func (r *reader) callIR(callee *irFunction, call *eval.Call) {
	var operands []fact.Operand
	given := call.Arg(1, "args")
	items := r.in.Items(given.Value).Items
	if all, ok := given.Value.(*eval.Tuple); ok && len(items) == 0 && all.Rest != nil { // the lowering's own, passed on whole
		items = slices.Repeat([]eval.Item{{Value: all.Rest, Span: given.Span}}, len(callee.intrinsic.Operands))
	}
	for i, item := range items {
		for _, v := range eval.Alternatives(r.in.Resolve(item.Value)) {
			if value, ok := v.(*irValue); ok && i < len(callee.intrinsic.Operands) && callee.intrinsic.Operands[i].Role != abi.Free {
				operands = append(operands, fact.Operand{Index: i, Span: value.from.Or(item.Span), Constness: value.constness, Value: value.number})
			}
		}
	}
	r.stateIntrinsic(callee.intrinsic, call.Span, operands)
}

// Parameters implements eval.Host. A lowering takes (context, builder, signature, args), and its args are never
// constants to NVVM, whatever the caller writes.
func (r *reader) Parameters(f *eval.Function) []eval.Value {
	params := f.Parameters()
	if len(params) != 4 || !f.UsesDeviceCode() || !outline.ImportsFrom(f.Source.File, "numba") {
		return nil
	}
	if builder := params[1].Name; !f.Source.Uses(builder+".call") && !f.Source.Uses(builder+".module") {
		return nil
	}
	return r.loweringArguments(&eval.Tuple{Open: true, Rest: &irValue{constness: fact.Folded}})
}

func (r *reader) loweringArguments(args *eval.Tuple) []eval.Value {
	return []eval.Value{&irBuilder{r}, &irBuilder{r}, &eval.Unknown{}, args}
}

// An intrinsicFunction is a function under @intrinsic, which returns its signature and its lowering.
type intrinsicFunction struct {
	r     *reader
	typer *eval.Function
}

// Carried implements eval.Carried.
func (*intrinsicFunction) Carried() {}

func (r *reader) newIntrinsic(call *eval.Call) eval.Value {
	if typer, ok := call.Arg(0).Value.(*eval.Function); ok {
		return &intrinsicFunction{r, typer}
	}
	return eval.Func(r.newIntrinsic)
}

// Call implements eval.Callable.
func (f *intrinsicFunction) Call(call *eval.Call) eval.Value {
	r, compiled := f.r, f.r.in.Compiled
	types, args := []eval.Item{{Value: &eval.Unknown{}}}, &eval.Tuple{Open: call.Args.Open || len(call.Keywords) > 0}
	for _, item := range call.Args.Items {
		value := r.asDeviceValue(item.Value)
		if value.constness == fact.Constant {
			value.constness = fact.Folded
		}
		types = append(types, eval.Item{Value: &eval.Unknown{}})
		args.Items = append(args.Items, eval.Item{Value: &irValue{value.constness, value.number, item.Span}})
	}
	// The typer and the lowering are ordinary Python.
	r.in.Compiled = nil
	defer func() { r.in.Compiled = compiled }()
	var result *numbaType
	r.in.Each(r.in.Invoke(f.typer, call.Span, types...), func(v eval.Value) eval.Value {
		if pair := r.in.Sequence(v); pair != nil && len(pair.Items) == 2 {
			if sig, ok := pair.Items[0].Value.(*signature); ok {
				result = r.numbaTypeOf(sig.result.Value)
			}
			r.in.Invoke(pair.Items[1].Value, call.Span, eval.NewTuple(r.loweringArguments(args)...).Items...)
		}
		return eval.None
	})
	return r.runtime(result)
}
