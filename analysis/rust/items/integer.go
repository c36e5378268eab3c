package items

import (
	"cmp"
	"math/big"
	"strings"
)

// widestInteger is the number of bits in u128.
const widestInteger = 128

func boolean(holds bool) constant {
	return constant{number: big.NewInt(int64(truth(holds) / Yes)), typ: "bool"}
}

// wrapped keeps the low bits of a number, as an integer type does.
func wrapped(number *big.Int, typ string) *big.Int {
	size, signed := integerSize(typ)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	low := new(big.Int).Mod(number, modulus)
	if signed && low.Bit(int(8*size-1)) == 1 {
		low.Sub(low, modulus)
	}
	return low
}

// integer gives a number a type, which it must fit. If typ is not an integer's, the number stays untyped.
func integer(number *big.Int, typ string) constant {
	size, _ := integerSize(typ)
	switch {
	case size == 0 && number.BitLen() <= widestInteger:
		return constant{number: number}
	case size > 0 && (number.Sign() >= 0 && int64(number.BitLen()) < 8*size || wrapped(number, typ).Cmp(number) == 0):
		return constant{number: number, typ: typ}
	}
	return unknownConstant("a constant overflows `%s`", cmp.Or(typ, "u128"))
}

func notAnInteger(c constant) constant {
	if c.stops() {
		return c
	}
	return unknownConstant("a constant is not an integer")
}

func cast(c constant, typ string) constant {
	size, _ := integerSize(typ)
	switch {
	case c.number == nil || c.stops():
		return notAnInteger(c)
	case size > 0:
		return constant{number: wrapped(c.number, typ), typ: typ}
	case typ == "char":
		return constant{number: c.number, typ: typ}
	}
	return unknownConstant("a constant is cast to something that is not an integer")
}

func unary(operator string, c constant) constant {
	switch size, _ := integerSize(c.typ); {
	case operator == "*":
		return c
	case c.number == nil || c.stops():
		return notAnInteger(c)
	case operator == "-":
		return integer(new(big.Int).Neg(c.number), c.typ)
	case c.typ == "bool":
		return boolean(c.number.Sign() == 0)
	case size > 0:
		return cast(constant{number: new(big.Int).Not(c.number)}, c.typ)
	}
	return constant{number: new(big.Int).Not(c.number)}
}

func isComparison(operator string) bool {
	return strings.HasSuffix(operator, "=") || operator == "<" || operator == ">"
}

func binary(operator string, left, right constant) constant {
	for _, operand := range []constant{left, right} {
		if operand.number == nil || operand.stops() {
			return notAnInteger(operand)
		}
	}
	a, b, result := left.number, right.number, new(big.Int)
	switch operator {
	case "==", "!=", "<", ">", "<=", ">=":
		order := string("<=>"[a.Cmp(b)+1])
		return boolean(strings.Contains(strings.Replace(operator, "!=", "<>", 1), order))
	case "<<", ">>":
		return shift(operator, left, b)
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	case "/", "%":
		if b.Sign() == 0 {
			return unknownConstant("a constant divides by zero")
		}
		if _, remainder := result.QuoRem(a, b, new(big.Int)); operator == "%" {
			result = remainder
		}
	case "&", "&&":
		result.And(a, b)
	case "|", "||":
		result.Or(a, b)
	case "^":
		result.Xor(a, b)
	default:
		return unknownConstant("`%s` is not evaluated in a constant", operator)
	}
	if left.typ == "bool" {
		return boolean(result.Sign() != 0)
	}
	return integer(result, cmp.Or(left.typ, right.typ))
}

func shift(operator string, c constant, by *big.Int) constant {
	size, _ := integerSize(c.typ)
	switch {
	case by.Sign() < 0 || by.Cmp(big.NewInt(cmp.Or(8*size, widestInteger))) >= 0:
		return unknownConstant("a constant is shifted by more than its width")
	case operator == ">>":
		return integer(new(big.Int).Rsh(c.number, uint(by.Int64())), c.typ)
	case size == 0:
		return integer(new(big.Int).Lsh(c.number, uint(by.Int64())), "")
	}
	return cast(constant{number: new(big.Int).Lsh(c.number, uint(by.Int64()))}, c.typ)
}

// primitiveConstant evaluates u32::MAX and its kin.
func primitiveConstant(typ, name string) constant {
	size, signed := integerSize(typ)
	if size > 0 {
		lowest := new(big.Int)
		if signed {
			lowest.Lsh(big.NewInt(-1), uint(8*size-1))
		}
		switch name {
		case "BITS":
			return integer(big.NewInt(8*size), "u32")
		case "MIN":
			return integer(lowest, typ)
		case "MAX":
			return unary("!", integer(lowest, typ))
		}
	}
	return unknownConstant("`%s::%s` is not a known integer", typ, name)
}

// method evaluates the standard library's const methods. The receiver is the first operand.
func method(name string, operands []constant) constant {
	c := operands[0]
	switch {
	case name == "len" && c.number == nil:
		return integer(big.NewInt(c.length), "usize")
	case c.number == nil || len(operands) > 2:
	case len(operands) == 2 && operands[1].number != nil:
		if result, ok := binaryMethod(name, c, operands[1]); ok {
			return result
		}
	case name == "abs":
		return integer(new(big.Int).Abs(c.number), c.typ)
	case c.number.Sign() <= 0:
	case name == "next_power_of_two":
		return shift("<<", integer(big.NewInt(1), c.typ), big.NewInt(int64(new(big.Int).Sub(c.number, big.NewInt(1)).BitLen())))
	case name == "is_power_of_two":
		return boolean(int(c.number.TrailingZeroBits()) == c.number.BitLen()-1)
	case name == "ilog2":
		return integer(big.NewInt(int64(c.number.BitLen()-1)), "u32")
	case name == "isqrt":
		return integer(new(big.Int).Sqrt(c.number), c.typ)
	case name == "trailing_zeros":
		return integer(big.NewInt(int64(c.number.TrailingZeroBits())), "u32")
	case name == "count_ones":
		return integer(big.NewInt(int64(strings.Count(c.number.Text(2), "1"))), "u32")
	case name == "leading_zeros":
		return binary("-", primitiveConstant(c.typ, "BITS"), constant{number: big.NewInt(int64(c.number.BitLen()))})
	}
	return unknownConstant("`%s` is not evaluated in a constant", name)
}

func binaryMethod(name string, a, b constant) (result constant, ok bool) {
	bare := constant{number: a.number}
	operators := map[string]string{"add": "+", "sub": "-", "mul": "*"}
	switch operation, wraps := strings.CutPrefix(name, "wrapping_"); {
	case wraps && operators[operation] != "":
		return cast(binary(operators[operation], bare, constant{number: b.number}), a.typ), true
	case name == "min" || name == "max":
		if (a.number.Cmp(b.number) < 0) == (name == "max") {
			return integer(b.number, a.typ), true
		}
		return a, true
	case name == "pow" && b.number.Sign() >= 0 && b.number.Cmp(big.NewInt(widestInteger)) <= 0:
		return integer(new(big.Int).Exp(a.number, b.number, nil), a.typ), true
	case name == "saturating_sub" && strings.HasPrefix(a.typ, "u"):
		least, _ := binaryMethod("min", a, b)
		return binary("-", a, least), true
	case name == "div_ceil" && a.number.Sign() >= 0:
		return binary("/", binary("+", bare, constant{number: new(big.Int).Sub(b.number, big.NewInt(1))}), integer(b.number, a.typ)), true
	case name == "next_multiple_of" && a.number.Sign() >= 0:
		quotient, _ := binaryMethod("div_ceil", a, b)
		return binary("*", quotient, b), true
	}
	return constant{}, false
}
