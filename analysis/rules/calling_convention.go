package rules

import (
	"fmt"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

var callingConvention = &Rule{"calling-convention", "Numba's calling convention against C's", onMismatch(clash.wordConvention, abi.OtherConvention)}

func (c clash) wordConvention(f *Finding) (effect, cure string) {
	f.Span = c.Declaration.Span
	numba := c.Declaration
	if numba.Language != fact.Python {
		numba = c.Definition
	}
	const numbas = "Numba's convention, with a status as the result and a result pointer first"
	if numba.Flavour == abi.NumbaFlavour {
		f.Message = fmt.Sprintf("Python gives %s %s, but the other side follows C's", c.function(), numbas)
		return "", "Pass `abi=\"c\"` (`declare_device` has it from numba-cuda 0.27), or write the other side as `int f(R* result, ...)`."
	}
	f.Message = fmt.Sprintf("Python gives %s C's convention, but the other side follows %s", c.function(), numbas)
	return "", "Pass `abi=\"numba\"`, or return the value directly on the other side."
}
