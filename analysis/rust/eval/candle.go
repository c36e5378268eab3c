package eval

import (
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/grammars"
)

// pushingRules is what candle's `builder_arg!` comes to.
const pushingRules = `($builder:ident, $($value:expr),* $(,)?) => { $( $builder.arg(&$value); )* }`

// candleMethod knows the layer over cudarc through which other crates add kernels to candle.
func (e *evaluator) candleMethod(c *call) *value {
	t := e.pointee(c.receiver.typ)
	switch {
	case isOwn(t.Def):
	case c.name == "builder" && len(c.args) == 0 && (outsideName(t) == "CudaFunction" || outsideName(t) == "CudaFunc"):
		return e.newBuilder(c.receiver)
	case c.name == "get_or_load_custom_func" && len(c.args) == 3, c.name == "get_or_load_func" && len(c.args) == 2 && e.usesCandle():
		return e.lookUp(c.callee, e.loaded(c.args[len(c.args)-1], c), c.args[0], c.places[0], resultOf(cudarcType("CudaFunction")))
	case c.name == "as_cuda_device" && len(c.args) == 0 && e.usesCandle():
		return e.opaque(resultOf(outsideType("candle_core::CudaDevice")))
	case c.name == "as_cuda_slice" && len(c.args) == 0 && e.usesCandle():
		return e.opaque(resultOf(&items.Type{Kind: items.Reference, Args: []*items.Type{cudarcType("CudaSlice", e.generic(c))}}))
	case c.name == "w" && len(c.args) == 0 && isFallible(t) && e.usesCandle(): // which only wraps an error
		return c.receiver
	}
	return nil
}

func (e *evaluator) usesCandle() bool {
	_, uses := e.crate().Uses("candle_core")
	return uses
}

// candleMacro is tried on a macro that the project does not define.
func (e *evaluator) candleMacro(name string, node grammars.Node, call macro.Invocation) *value {
	if name != "builder_arg" || !e.usesCandle() {
		return nil
	}
	return e.expandBy(pushingRules, node, call)
}
