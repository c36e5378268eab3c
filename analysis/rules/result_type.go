package rules

import (
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

var resultType = &Rule{"result-type", "A result read as another type", func(p *Pass) {
	p.reportResults(abi.ScalarClass, abi.ScalarWidth, abi.PointerValue, abi.Pointee, abi.Rank, abi.VoidResult, abi.ResultByPointer)
}}

func (p *Pass) reportResults(kinds ...abi.MismatchKind) {
	p.reportClashes(func(m abi.Mismatch) bool { return m.Arg == abi.ResultParam && slices.Contains(kinds, m.Kind) }, clash.wordResult)
}

// wordResult words a mismatch of the result.
func (c clash) wordResult(f *Finding) (effect, cure string) {
	effect, cure = "The caller gets a wrong value.", "Declare the result as the function does."
	reads, returns := c.describeBoth()
	if c.Behind {
		returns, reads = "a pointer to "+returns, "a pointer to "+reads
	}
	if c.Expected.Kind == abi.Void {
		returns, effect = "nothing", "The caller reads whatever a register happens to hold."
	}
	if c.Sent.Kind == abi.Void {
		reads, effect = "nothing", ""
	}
	f.Message = fmt.Sprintf("%s returns %s, but %s reads %s", c.function(), returns, c.caller(), reads)
	switch {
	case c.linked() && c.Kind == abi.VoidResult && (returnsNull(c.Declaration) || returnsNull(c.Definition)):
		f.Message = fmt.Sprintf("Numba's C ABI gives %s a `.b64` result even for void, but the other side has none", c.function())
		return "", "Declare the other side as returning `void*`."
	case c.Kind == abi.ResultByPointer:
		f.Message = fmt.Sprintf("%s returns %s, but the declaration expects it through a pointer", c.function(), returns)
		if c.Sent.Kind != abi.Void {
			f.Message = fmt.Sprintf("%s gives its result through a pointer, but the declaration reads %s by value", c.function(), reads)
		}
		return "", "Give the result through a pointer parameter on both sides."
	case c.Kind == abi.Truncated:
		effect = "The upper half of the address is lost."
	case c.Kind == abi.ScalarAggregate:
		effect = "PTX returns a struct as an array of bytes, which never matches a scalar."
	case c.Severity == abi.Warning && c.Kind == abi.ScalarWidth:
		effect = "The value is right only while it fits the narrower type."
	}
	if c.arg.Bare {
		effect = "Without `restype`, ctypes reads every result as a C `int`. " + effect
	}
	f.Sides = c.typeSides("reads", "returns")
	return effect, c.offerRetype(f, cure)
}

// returnsNull reports whether f is a void function that Numba makes return a null pointer.
func returnsNull(f *fact.Symbol) bool {
	return f.Language == fact.Python && f.Flavour == abi.CFlavour && f.Result.Type.Kind == abi.Void
}
