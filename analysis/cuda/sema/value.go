package sema

import (
	"cmp"
	"math"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// maxConstantElements is the length of the longest array whose elements are kept.
const maxConstantElements = 1 << 12

// integer is n as a value of an integer type, wrapped to its width.
func (p *Program) integer(t *term, n int64) *term {
	switch f := p.fundamentalOf(t); {
	case f.kind == abi.Bool:
		n = truth(n != 0)
	case f.size > 8:
		return runtimeValue(t, "constants wider than 64 bits are not evaluated")
	case f.size == 0:
	case f.signed:
		n = n << (64 - 8*f.size) >> (64 - 8*f.size)
	default:
		n = int64(uint64(n) << (64 - 8*f.size) >> (64 - 8*f.size))
	}
	return &term{kind: constant, elem: t, n: n}
}

func (p *Program) boolean(b bool) *term { return p.integer(p.builtin("bool"), truth(b)) }

func (p *Program) floating(t *term, x float64) *term {
	if t.is("float") {
		x = float64(float32(x))
	}
	return &term{kind: constant, elem: t, real: x}
}

func runtimeValue(t *term, why string) *term {
	if t.invalid {
		return t
	}
	return &term{kind: object, elem: t, why: why, dependent: t.dependent, lvalue: t.kind == referenceType && t.name == "&"}
}

func notConstant(t *term) *term {
	if t.failed() {
		return t
	}
	return unknown("", cmp.Or(t.why, "a value is not a constant that can be worked out"))
}

// integerOf evaluates what must be an integer constant. The result is one, or is dependent, or has failed.
func (p *Program) integerOf(e *syntax.Expr, s *scope) *term { return p.asInteger(p.eval(e, s)) }

func (p *Program) asInteger(value *term) *term {
	if value.dependent {
		return asOperand(value)
	}
	if value = p.scalar(value); value.kind != constant || !p.fundamentalOf(value.elem.unreferenced()).integral() {
		return notConstant(value)
	}
	return value
}

// scalar converts a value of a class by its conversion function, as for `std::integral_constant`.
func (p *Program) scalar(value *term) *term {
	if value.kind != constant && value.kind != object || value.elem.unreferenced().kind != classType {
		return value
	}
	conversions := p.inClass(value.elem.unreferenced().class, query{name: syntax.ConversionName}, true)
	if conversions == nil || conversions.kind != overloadSet || len(conversions.functions) != 1 {
		return value
	}
	return p.call(&term{kind: overloadSet, functions: conversions.functions, elem: value}, nil)
}

// truthOf gives a condition's value, if it is a constant.
func (p *Program) truthOf(value *term) (holds, known bool) {
	value = p.convert(value, p.builtin("bool"))
	return value.n != 0, value.kind == constant
}

// convert gives a value another type. What is not constant gives an object.
func (p *Program) convert(value, to *term) *term {
	switch {
	case value.invalid:
		return value
	case anyDependent(value, to):
		return unspellable()
	case to.failed():
		return to
	case to.kind == referenceType && value.kind == constant:
		if p.same(value.elem.unqualified(), to.elem.unqualified()) {
			return value
		}
		return p.convert(value, to.elem)
	case to.kind != classType:
		value = p.scalar(value)
	}
	if value.kind != constant {
		return runtimeValue(to, value.why)
	}
	from, into := p.fundamentalOf(value.elem), p.fundamentalOf(to)
	switch {
	case from.integral() && into.integral():
		return p.integer(to, value.n)
	case from.kind == abi.Float && into.kind == abi.Bool:
		return p.integer(to, truth(value.real != 0))
	case from.kind == abi.Float && into.integral() && math.Abs(value.real) < math.MaxInt64:
		return p.integer(to, int64(value.real))
	case from.kind == abi.Float && into.kind == abi.Float:
		return p.floating(to, value.real)
	case from.integral() && into.kind == abi.Float && from.signed:
		return p.floating(to, float64(value.n))
	case from.integral() && into.kind == abi.Float:
		return p.floating(to, float64(uint64(value.n)))
	case to.kind == pointerType && value.n == 0 && (from.integral() || from.kind == abi.Pointer):
		return &term{kind: constant, elem: to}
	case p.same(value.elem.unqualified(), to.unqualified()):
		return &term{kind: constant, elem: to, n: value.n, args: value.args}
	}
	return runtimeValue(to, "")
}

// cast evaluates `(to)value`, which is a call if to is a function.
func (p *Program) cast(to, value *term, keyword string) *term {
	switch {
	case to.isValue():
		return p.call(to, []*term{value})
	case anyDependent(to, value) && (keyword == "" || keyword == staticCast):
		return compose(&term{kind: operation, name: cmp.Or(keyword, castOperator), elem: to, args: []*term{asOperand(value)}})
	}
	return p.convert(value, to)
}

// stored is a value as a variable holds it, sharing nothing with the original.
func (p *Program) stored(value *term, mutable bool) *term {
	value = value.copied()
	value.lvalue, value.mutable = true, mutable
	if value.kind == constant && len(value.args) > 0 {
		p.steps -= len(value.args)
		value.args = slices.Clone(value.args)
		for i, element := range value.args {
			value.args[i] = p.stored(element, mutable)
		}
	}
	return value
}

// initialised is the value of a variable of type t, which may hold `auto` or lack its bound, with the initialiser e.
func (p *Program) initialised(t *term, e *syntax.Expr, s *scope) *term {
	if e.Kind != syntax.Braces || e.X != nil && holdsAuto(t) {
		return p.initialisedFrom(t, p.eval(e, s))
	}
	parts := p.partTypes(t, len(e.List))
	var values []*term
	for _, item := range e.List {
		if item.Kind == syntax.Braces && item.X == nil && len(values) < len(parts) && p.enter() == nil {
			values = append(values, p.initialised(parts[len(values)], item, s))
			p.leave()
		} else {
			values = append(values, p.list([]*syntax.Expr{item}, s)...)
		}
	}
	return p.construct(t, values)
}

func (p *Program) initialisedFrom(t, value *term) *term {
	if !holdsAuto(t) {
		return p.convert(value, t)
	}
	actual := p.valueType(value)
	switch {
	case value.dependent:
		return value
	case t.kind == referenceType:
		actual = referenceTo(actual.qualified(t.elem.qualifiers), "&")
	case t.kind == pointerType && actual.decayed().kind == pointerType:
		actual = pointerTo(actual.decayed().elem.qualified(t.elem.qualifiers))
	default:
		actual = actual.decayed().qualified(t.qualifiers)
	}
	return p.convert(value, actual)
}

// partTypes lists the types of an aggregate's elements or fields. It is nil for any other type. An array without a bound
// has count elements.
func (p *Program) partTypes(t *term, count int) []*term {
	switch {
	case t.kind == arrayType:
		if len(t.args) > 0 {
			if t.args[0].kind != constant {
				return nil
			}
			count = int(t.args[0].n)
		}
		if count <= maxConstantElements {
			return slices.Repeat([]*term{t.elem}, count)
		}
	case t.kind == classType && p.isAggregate(t.class):
		parts := []*term{}
		for _, field := range fieldsOf(t.class) {
			parts = append(parts, p.typeOf(field.Type(), t.class.scope))
		}
		return parts
	}
	return nil
}

func (p *Program) isAggregate(c *class) bool {
	return p.holdsOnlyFields(c) && !p.hasConstructor(c)
}

// holdsOnlyFields reports whether a constant of a class is no more than the values of its own fields.
func (p *Program) holdsOnlyFields(c *class) bool {
	return p.complete(c) == nil && p.unreadable(c) == nil && !c.definition.Is(syntax.Union) && len(p.basesOf(c)) == 0 &&
		!slices.ContainsFunc(fieldsOf(c), func(d *syntax.Decl) bool { return d.Is(syntax.BitField) })
}

func (p *Program) zero(t *term) *term { return p.construct(t, nil) }

// construct evaluates `T(values)` and `T{values}`.
func (p *Program) construct(t *term, values []*term) *term {
	if failure := p.enter(); failure != nil {
		return failure
	}
	defer p.leave()
	if t.kind == arrayType && len(t.args) == 0 {
		t = compose(&term{kind: arrayType, elem: t.elem, args: []*term{p.integer(p.sizeType(), int64(len(values)))}})
	}
	switch {
	case t.failed():
		return t
	case t.dependent || anyDependent(values...):
		return unspellable()
	case len(values) == 1 && holdsAuto(t):
		return p.initialisedFrom(t, values[0])
	case len(values) == 1 && t.kind != arrayType && (t.kind != classType || p.valueType(values[0]).class == t.class):
		return p.convert(values[0], t)
	case t.kind != classType && t.kind != arrayType:
		return p.convert(p.integer(p.builtin("int"), 0), t)
	}
	parts := p.partTypes(t, len(values))
	if len(parts) == 1 && parts[0].kind == arrayType && len(values) > 0 && p.valueType(values[0]).kind != arrayType {
		values = []*term{p.construct(parts[0], values)} // the inner braces are left out, as for std::array
	}
	if parts == nil || len(values) > len(parts) {
		return p.runConstructor(t, values)
	}
	whole := &term{kind: constant, elem: t, args: make([]*term, len(parts))}
	for i, part := range parts {
		switch {
		case i < len(values):
			whole.args[i] = p.convert(values[i], part)
		case t.kind == classType && fieldsOf(t.class)[i].Is(syntax.Initialised):
			whole.args[i] = p.initialised(part, fieldsOf(t.class)[i].Value(), t.class.scope)
		default:
			whole.args[i] = p.zero(part)
		}
		if whole.args[i].kind != constant {
			return runtimeValue(t, whole.args[i].why)
		}
	}
	return whole
}
