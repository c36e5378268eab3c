package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// linkEffect says what the linker makes of two headers that differ.
func linkEffect(fails bool, sides ...*fact.Symbol) string {
	if !fails {
		return "It links without a message, with LTO and without."
	}
	lto := "LTO"
	if slices.ContainsFunc(sides, func(f *fact.Symbol) bool { return f.Language == fact.Python }) {
		lto = "LTO, Numba's default,"
	}
	return `nvlink rejects this ("Prototype doesn't match"), but under ` + lto + " it links without a message."
}

// headerSides shows the declaration's header above the definition's.
func (c clash) headerSides() []Side {
	declared, defined := compilerName(c.Declaration), compilerName(c.Definition)
	if declared == defined {
		declared, defined = "declared", "defined"
	}
	return []Side{
		{Label: declared, Text: headerLine(c.Declaration.Prototype())},
		{defined, headerLine(c.Definition.Prototype()), c.param.Span.Or(c.Definition.Span)},
	}
}

func (c clash) wordSpelling(f *Finding) (effect, cure string) {
	f.Message = "The two sides give " + c.target() + " different PTX types"
	return "", "Spell it as compilers do: `.b32` or `.b64` for a scalar, and an array of `.b8` for a struct."
}

// loweringCause explains two headers that differ because one does not follow its source value for value, or gives "".
func (c clash) loweringCause() string {
	if !c.linked() {
		return ""
	}
	switch c.Kind {
	case abi.TooFew, abi.TooMany:
		// A value that only one side reshapes must account for the whole difference.
		surplus := len(c.Call.Args) - len(c.Params)
		return cmp.Or(reshapedBy(c.Declaration, surplus), reshapedBy(c.Definition, -surplus))
	case abi.ResultByPointer:
		return cmp.Or(reshaped(c.Declaration, abi.ResultParam), reshaped(c.Definition, abi.ResultParam))
	case abi.ScalarAggregate, abi.ScalarWidth, abi.PointerValue:
		if c.Arg != abi.ResultParam && c.arg.Slot != nil && c.param.Slot != nil {
			return cmp.Or(reshaped(c.Declaration, c.arg.Slot.Param), reshaped(c.Definition, c.param.Slot.Param))
		}
	}
	return ""
}

// reshapedBy explains a value that gives f so many more parameters in PTX than in its source.
func reshapedBy(f *fact.Symbol, more int) string {
	if more == 1 && len(slotsCarrying(f.Prototype(), abi.ResultParam)) == 1 {
		return reshaped(f, abi.ResultParam)
	}
	counts := make([]int, len(f.Params))
	for _, slot := range f.Prototype().Params {
		if slot.Param >= 0 && slot.Param < len(counts) {
			counts[slot.Param]++
		}
	}
	if param := slices.Index(counts, more+1); param >= 0 {
		return reshaped(f, param)
	}
	return ""
}

// slotsCarrying is the parameters of a header that carry a source parameter, or the result.
func slotsCarrying(prototype *abi.Prototype, param int) []abi.Slot {
	return slices.DeleteFunc(slices.Clone(prototype.Params), func(slot abi.Slot) bool { return slot.Param != param })
}

// reshaped says how f's compiler drops or splits a value, or passes it by address. It is "" if it does none of these.
func reshaped(f *fact.Symbol, param int) string {
	t, slots, compiler := f.Param(param).Type, slotsCarrying(f.Prototype(), param), compilerName(f)
	if f.Flavour == abi.RustFlavour {
		compiler = "Without `extern \"C\"`, " + compiler
	}
	cause := ""
	if t.CXX != nil && t.CXX.NonTrivial != "" {
		cause = ", because " + t.CXX.NonTrivial
	}
	switch {
	case param == abi.ResultParam && len(slots) == 1 && f.Flavour == abi.NumbaFlavour:
		return "Numba's convention puts a pointer to the result first, even for void."
	case param == abi.ResultParam && len(slots) == 1:
		return fmt.Sprintf("%s returns %s through a hidden first pointer%s.", compiler, quote(t.Name), cause)
	case param < 0:
	case len(slots) == 0:
		return fmt.Sprintf("%s drops %s, which has no size.", compiler, quote(t.Name))
	case len(slots) > 1:
		return fmt.Sprintf("%s passes %s as %d parameters.", compiler, quote(t.Name), len(slots))
	case t.IsAggregate() && slots[0].Type.Kind == abi.Pointer && slots[0].Type.Elem == t:
		return fmt.Sprintf("%s passes %s by address%s.", compiler, quote(t.Name), cause)
	}
	return ""
}
