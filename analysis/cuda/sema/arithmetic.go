package sema

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// The names of operations that have no symbol of their own.
const (
	castOperator     = "cast"
	staticCast       = "static_cast"
	memberOperator   = "::"
	callOperator     = "()"
	variableTemplate = "<>"
)

// asOperand marks a dependent member as a value.
func asOperand(t *term) *term {
	if t.kind == dependentMember {
		return compose(&term{kind: operation, name: memberOperator, elem: t})
	}
	return t
}

func dependentOperation(name string, operands ...*term) *term {
	for i, operand := range operands {
		operands[i] = asOperand(operand)
	}
	return compose(&term{kind: operation, name: name, args: operands})
}

// unfolded gives the operation t, which e evaluates to, with its constant operands as they are written. A mangled name
// has `2 * 3` for that part of `N + 2 * 3`.
func (p *Program) unfolded(t *term, e *syntax.Expr, s *scope) *term {
	var written []*syntax.Expr
	switch e.Kind {
	case syntax.Binary:
		written = []*syntax.Expr{e.X, e.Y}
	case syntax.Conditional:
		written = append([]*syntax.Expr{e.X}, e.List...)
	case syntax.Cast:
		written = []*syntax.Expr{e.Y}
	case syntax.Call, syntax.FunctionType:
		written = e.List
	default:
		return t
	}
	if len(written) != len(t.args) {
		return unspellable()
	}
	t = t.copied()
	t.args = slices.Clone(t.args)
	for i, operand := range t.args {
		if operand.kind == constant {
			t.args[i] = p.asWritten(written[i], s)
		}
	}
	return t
}

func (p *Program) asWritten(e *syntax.Expr, s *scope) *term {
	switch e.Kind {
	case syntax.Paren:
		return p.asWritten(e.X, s)
	case syntax.Literal, syntax.Name, syntax.Operator:
		return p.eval(e, s)
	case syntax.Unary:
		return dependentOperation(e.Text, p.asWritten(e.X, s))
	case syntax.Binary:
		return dependentOperation(e.Text, p.asWritten(e.X, s), p.asWritten(e.Y, s))
	}
	return unspellable()
}

// promote gives the type that a value of type t has in arithmetic.
func (p *Program) promote(t *term) *term {
	if t.kind == enumType {
		if underlying := p.underlying(t.enum); t.enum.promoted == nil {
			return p.promote(underlying)
		}
		return t.enum.promoted
	}
	switch f := p.fundamentalOf(t); {
	case f.integral() && f.rank < intRank:
		return p.builtin("int")
	case t.is("char32_t"):
		return p.builtin("unsigned int")
	case t.kind == builtinType:
		return p.builtin(t.name)
	}
	return t
}

// common is the type of the usual arithmetic conversions.
func (p *Program) common(a, b *term) *term {
	a, b = p.promote(a), p.promote(b)
	if p.fundamentalOf(a).rank < p.fundamentalOf(b).rank {
		a, b = b, a
	}
	if high, low := p.fundamentalOf(a), p.fundamentalOf(b); high.integral() && high.signed && !low.signed && high.size <= low.size {
		return p.builtin("unsigned " + a.name)
	}
	return a
}

func (p *Program) unary(operator string, value *term) *term {
	switch {
	case value.failed():
		return value
	case value.dependent:
		return dependentOperation(operator, value)
	case operator == "&":
		return &term{kind: address, elem: pointerTo(p.valueType(value)), args: []*term{value}}
	case operator == "*":
		if t := p.valueType(value).decayed(); t.kind == pointerType {
			return runtimeValue(referenceTo(t.elem, "&"), value.why)
		}
		return p.overloaded("operator*", value)
	case operator == "!":
		if holds, known := p.truthOf(value); known {
			return p.boolean(!holds)
		}
		return runtimeValue(p.builtin("bool"), value.why)
	case strings.HasSuffix(operator, "++") || strings.HasSuffix(operator, "--"):
		before := value.copied()
		after := p.binary(operator[len(operator)-1:]+"=", value, p.integer(p.builtin("int"), 1))
		if before.mutable = false; operator[0] == 'x' && after.kind == constant {
			return before
		}
		return after
	case operator == "~":
		return p.binary("^", value, p.integer(p.builtin("int"), -1))
	}
	return p.binary(operator, p.integer(p.builtin("int"), 0), value)
}

// overloaded calls an operator that is a member of the first operand's class.
func (p *Program) overloaded(name string, value *term, others ...*term) *term {
	if t := p.valueType(value); t.kind == classType {
		if found := p.inClass(t.class, query{name: name}, true); found != nil && found.kind == overloadSet {
			return p.call(&term{kind: overloadSet, functions: found.functions, elem: value}, others)
		}
	}
	return unknown("", cmp.Or(value.why, "`"+name+"` could not be worked out for these types"))
}

func (p *Program) evalBinary(e *syntax.Expr, s *scope) *term {
	left := p.eval(e.X, s)
	if e.X.Kind == syntax.Paren && left.isType() && e.Y.Kind != syntax.Binary {
		return p.cast(left, p.unary(e.Text, p.eval(e.Y, s)), "") // `(T)-1`
	}
	if e.Text == "&&" || e.Text == "||" {
		// Outside a running function the right side is still evaluated, since the compiler may reject it.
		if holds, known := p.truthOf(left); known && holds == (e.Text == "||") && s.running {
			return p.boolean(holds)
		}
	}
	return p.binary(e.Text, left, p.eval(e.Y, s))
}

func (p *Program) binary(operator string, left, right *term) *term {
	switch {
	case left.invalid:
		return left
	case right.invalid:
		return right
	case anyDependent(left, right):
		return dependentOperation(operator, left, right)
	case operator == "&&" || operator == "||":
		return p.logical(operator == "||", left, right)
	case left.failed():
		return left
	case operator == ",":
		return right
	case operator == "[]":
		return p.element(left, right)
	case strings.HasSuffix(operator, "=") && !isComparison(operator):
		return p.assign(strings.TrimSuffix(operator, "="), left, right)
	}
	left, right = p.scalar(left), p.scalar(right)
	a, b := p.valueType(left).decayed(), p.valueType(right).decayed()
	why := cmp.Or(left.why, right.why)
	switch {
	case a.kind == pointerType && (operator == "+" || operator == "-" && p.fundamentalOf(b).integral()):
		return runtimeValue(a, why)
	case a.kind == pointerType && isComparison(operator):
		return runtimeValue(p.builtin("bool"), why)
	case !p.fundamentalOf(a).arithmetic() || !p.fundamentalOf(b).arithmetic():
		return cmp.Or(firstFailure(a, b), p.overloaded("operator"+operator, left, right))
	}
	t := p.common(a, b)
	if operator == "<<" || operator == ">>" {
		t = p.promote(a)
	} else {
		right = p.convert(right, t)
	}
	switch left = p.convert(left, t); {
	case (left.kind != constant || right.kind != constant) && isComparison(operator):
		return runtimeValue(p.builtin("bool"), why)
	case left.kind != constant || right.kind != constant:
		return runtimeValue(t, why)
	case isComparison(operator):
		return p.compare(operator, left, right)
	case p.fundamentalOf(t).kind == abi.Float:
		return p.floatArithmetic(operator, left, right)
	}
	return p.integerArithmetic(operator, left, right)
}

func isComparison(operator string) bool {
	switch operator {
	case "==", "!=", "<", ">", "<=", ">=":
		return true
	}
	return false
}

// logical evaluates `||` if decisive is true, and else `&&`.
func (p *Program) logical(decisive bool, left, right *term) *term {
	for _, side := range []*term{left, right} {
		if holds, known := p.truthOf(side); !known {
			return runtimeValue(p.builtin("bool"), side.why)
		} else if holds == decisive {
			return p.boolean(decisive)
		}
	}
	return p.boolean(!decisive)
}

func (p *Program) element(array, index *term) *term {
	if p.valueType(array).kind == classType {
		return p.overloaded("operator[]", array, index)
	}
	if index = p.asInteger(index); array.kind == constant && index.kind == constant && uint64(index.n) < uint64(len(array.args)) {
		return array.args[index.n]
	}
	return p.unary("*", array)
}

// assign changes a variable of a constexpr function. Any other assignment is not constant.
func (p *Program) assign(operator string, variable, value *term) *term {
	if !variable.mutable || p.dry > 0 {
		return runtimeValue(referenceTo(p.valueType(variable), "&"), "an assignment is not a constant")
	}
	if operator != "" {
		value = p.binary(operator, variable, value)
	}
	if value = p.convert(value, variable.elem); value.kind != constant {
		value = runtimeValue(variable.elem, value.why)
	}
	*variable = *p.stored(value, true)
	return variable
}

func (p *Program) compare(operator string, left, right *term) *term {
	order := cmp.Or(cmp.Compare(left.real, right.real), p.bigInteger(left).Cmp(p.bigInteger(right)))
	return p.boolean(operator == "!=" && order != 0 || operator != "!=" &&
		(order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2))
}

func (p *Program) floatArithmetic(operator string, left, right *term) *term {
	switch {
	case operator == "+":
		return p.floating(left.elem, left.real+right.real)
	case operator == "-":
		return p.floating(left.elem, left.real-right.real)
	case operator == "*":
		return p.floating(left.elem, left.real*right.real)
	case operator == "/" && right.real != 0:
		return p.floating(left.elem, left.real/right.real)
	}
	return runtimeValue(left.elem, "`"+operator+"` has no value for these operands")
}

func (p *Program) bigInteger(value *term) *big.Int {
	if p.fundamentalOf(value.elem).signed {
		return big.NewInt(value.n)
	}
	return new(big.Int).SetUint64(uint64(value.n))
}

var bigOperators = map[string]func(result, a, b *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}

// integerArithmetic works without bounds, so that it can tell when a signed result overflows.
func (p *Program) integerArithmetic(operator string, left, right *term) *term {
	t, a, b := left.elem, p.bigInteger(left), p.bigInteger(right)
	f := p.fundamentalOf(t)
	switch {
	case (operator == "/" || operator == "%") && right.n == 0:
		return runtimeValue(t, "a constant is divided by zero")
	case (operator == "<<" || operator == ">>") && (uint64(right.n) >= uint64(8*f.size) || !p.fundamentalOf(right.elem).integral()):
		return runtimeValue(t, "a constant is shifted by more than its width")
	}
	switch apply := bigOperators[operator]; {
	case apply != nil:
		apply(a, a, b)
	case operator == ">>":
		a.Rsh(a, uint(right.n))
	case operator == "<<":
		return p.integer(t, left.n<<right.n)
	default:
		return runtimeValue(t, "`"+operator+"` is not evaluated")
	}
	result := p.integer(t, a.Int64())
	if f.signed && p.bigInteger(result).Cmp(a) != 0 {
		return runtimeValue(t, "a constant overflows `"+t.name+"`")
	}
	return result
}

func (p *Program) conditional(e *syntax.Expr, s *scope) *term {
	condition := p.eval(e.X, s)
	holds, known := p.truthOf(condition)
	// The branch that is not taken gives only its type: running it could recurse for ever.
	branch := func(i int, taken bool) *term {
		if taken && known {
			return p.eval(e.List[i], s)
		}
		return p.evalDry(e.List[i], s)
	}
	yes, no := branch(0, holds), branch(1, !holds)
	if anyDependent(condition, yes, no) {
		return dependentOperation("?", condition, yes, no)
	}
	t, other := p.valueType(yes).decayed(), p.valueType(no).decayed()
	switch {
	case p.same(t, other):
	case p.fundamentalOf(t).arithmetic() && p.fundamentalOf(other).arithmetic():
		t = p.common(t, other)
	default:
		return cmp.Or(firstFailure(t, other), unknown("", "the branches of `?:` have different types"))
	}
	switch {
	case !known:
		return runtimeValue(t, condition.why)
	case holds:
		return p.convert(yes, t)
	}
	return p.convert(no, t)
}
