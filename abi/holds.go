package abi

import (
	"go/constant"
	"go/token"
	"math"
)

// Holds reports whether a number keeps its value in the type. An integer must be exact. A float may be rounded to a
// narrower float, as any literal is, but not to infinity or to zero.
func (t *Type) Holds(n constant.Value) bool {
	if t.Means != nil {
		t = t.Means
	}
	switch whole := constant.ToInt(n); {
	case n.Kind() != constant.Int && n.Kind() != constant.Float:
		return false
	case t.Kind == Float:
		return t.holdsAsFloat(n)
	case whole.Kind() != constant.Int:
		return false
	case t.Kind == Bool:
		return constant.Sign(whole) >= 0 && constant.BitLen(whole) <= 1
	case t.Kind != Int && t.Kind != Pointer:
		return false
	case !t.Signed:
		return constant.Sign(whole) >= 0 && int64(constant.BitLen(whole)) <= 8*t.Size
	case constant.Sign(whole) < 0:
		return int64(constant.BitLen(constant.UnaryOp(token.XOR, whole, 0))) < 8*t.Size
	default:
		return int64(constant.BitLen(whole)) < 8*t.Size
	}
}

// ieee has the bits of precision and the greatest exponent of each size of float.
var ieee = map[int64]struct{ precision, exponent int }{2: {11, 15}, 4: {24, 127}, 8: {53, 1023}}

func (t *Type) holdsAsFloat(n constant.Value) bool {
	format, known := ieee[t.Size]
	if !known || t.Format != IEEE {
		return false
	}
	x, exact := constant.Float64Val(n)
	fraction, exponent := math.Frexp(math.Abs(x))
	digits := math.Ldexp(fraction, format.precision)
	if n.Kind() == constant.Int && (!exact || digits != math.Trunc(digits)) {
		return false
	}
	rounded := math.Ldexp(math.RoundToEven(digits), exponent-format.precision)
	least := math.Ldexp(1, 2-format.exponent-format.precision)
	return constant.Sign(n) == 0 || least <= rounded && rounded < math.Ldexp(1, format.exponent+1)
}
