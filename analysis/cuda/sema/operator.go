package sema

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// operator evaluates sizeof and its kin, and the type traits that the library is built on.
func (p *Program) operator(e *syntax.Expr, s *scope) *term {
	if len(e.List) == 0 {
		return unknown("", "`"+e.Text+"` has no operand")
	}
	operand := p.evalDry(e.List[0], s)
	defer p.wet()()
	switch {
	case operand.failed():
		return operand
	case operand.dependent && (e.Text == "sizeof" || e.Text == "sizeof..." || e.Text == "alignof"):
		return compose(&term{kind: operation, name: e.Text, args: []*term{operand}})
	case operand.dependent:
		return unspellable()
	case e.Text == "sizeof...":
		return p.integer(p.sizeType(), int64(len(operand.args)))
	case !operand.isType():
		operand = p.valueType(operand)
	}
	if trait, ok := strings.CutPrefix(e.Text, "trait_"); ok {
		return p.trait(trait, operand, p.list(e.List[1:], s))
	}
	layout := p.layout(operand.unreferenced())
	switch {
	case !layout.Known():
		return unknown("", layout.Reason)
	case layout.Kind == abi.Void:
		return invalid("", "`void` has no size")
	case e.Text == "sizeof":
		return p.integer(p.sizeType(), layout.Size)
	case e.Text == "alignof":
		return p.integer(p.sizeType(), layout.Align)
	case e.Text == "offsetof" && len(e.List) == 2:
		if _, offset, ok := p.offsetOf(layout, e.List[1], s); ok {
			return p.integer(p.sizeType(), offset)
		}
	}
	return unknown("", "`"+e.Text+"` could not be worked out")
}

// offsetOf follows a designator such as `a.b[2]` into a type.
func (p *Program) offsetOf(t *abi.Type, e *syntax.Expr, s *scope) (part *abi.Type, offset int64, ok bool) {
	if e.Kind == syntax.Name {
		return fieldNamed(t, e.Text)
	}
	if e.X == nil || e.Y == nil {
		return nil, 0, false
	}
	if t, offset, ok = p.offsetOf(t, e.X, s); ok && e.Kind == syntax.Member {
		part, inner, found := fieldNamed(t, e.Y.Text)
		return part, offset + inner, found
	}
	if index := p.integerOf(e.Y, s); ok && t.Kind == abi.Array && t.Elem.Kind != abi.Array && index.kind == constant {
		return t.Elem, offset + index.n*t.Elem.Size, true
	}
	return nil, 0, false
}

func fieldNamed(t *abi.Type, name string) (part *abi.Type, offset int64, ok bool) {
	for _, field := range slices.Backward(t.Fields) {
		if field.Name == name && !field.Base {
			return field.Type, field.Offset, true
		}
		if field.Name == "" || field.Base {
			if part, offset, ok = fieldNamed(field.Type, name); ok {
				return part, field.Offset + offset, true
			}
		}
	}
	return nil, 0, false
}

// trait gives a truth or, for those that the library wraps in decltype, a type.
func (p *Program) trait(name string, t *term, others []*term) *term {
	if failure := firstFailure(append(others, t)...); failure != nil {
		return failure
	}
	f := p.fundamentalOf(t)
	builtin := t.kind == builtinType
	switch name {
	case "integral":
		return p.boolean(builtin && f.integral())
	case "floating_point":
		return p.boolean(builtin && f.kind == abi.Float)
	case "arithmetic":
		return p.boolean(builtin && f.arithmetic())
	case "signed":
		return p.boolean(builtin && f.signed)
	case "unsigned":
		return p.boolean(builtin && f.integral() && !f.signed)
	case "void":
		return p.boolean(t.is("void"))
	case "pointer":
		return p.boolean(t.kind == pointerType)
	case "reference":
		return p.boolean(t.kind == referenceType)
	case "array":
		return p.boolean(t.kind == arrayType)
	case "const":
		return p.boolean(innermost(t).qualifiers&syntax.Const != 0)
	case "enum":
		return p.boolean(t.kind == enumType)
	case "class", "union":
		if t.kind != classType {
			return p.boolean(false)
		}
		if p.complete(t.class) == nil {
			return p.boolean(t.class.definition.Is(syntax.Union) == (name == "union"))
		}
	case "add_pointer":
		return pointerTo(t.unreferenced())
	case "remove_extent":
		if t.kind == arrayType {
			return t.elem
		}
		return t
	case "remove_all_extents":
		return innermost(t)
	case "decay":
		return t.unreferenced().decayed()
	case "remove_cv":
		return t.without(syntax.Const | syntax.Volatile)
	case "remove_const":
		return t.without(syntax.Const)
	case "remove_reference":
		return t.unreferenced()
	case "remove_pointer":
		if t.kind == pointerType {
			return t.elem
		}
		return t
	case "underlying_type":
		if t.kind == enumType {
			return p.underlying(t.enum)
		}
	case "make_signed", "make_unsigned":
		if builtin && f.kind == abi.Int {
			return p.withSign(t, name == "make_signed")
		}
	case "digits":
		if builtin && f.kind == abi.Int {
			return p.integer(p.builtin("int"), 8*f.size-truth(f.signed))
		}
	case "base_of":
		if len(others) == 1 && t.kind == classType && others[0].kind == classType && p.unseenPart(others[0].class) == nil {
			return p.boolean(t.class == others[0].class || slices.Contains(p.ancestors(others[0].class), t.class))
		}
	}
	return unknown("", "the trait `"+name+"` could not be worked out for "+quoted(p.spell(t)))
}

func (p *Program) withSign(t *term, signed bool) *term {
	name := strings.TrimPrefix(strings.TrimPrefix(t.name, "unsigned "), "signed ")
	switch {
	case !signed:
		name = "unsigned " + name
	case name == "char":
		name = "signed char"
	}
	return p.builtin(name).qualified(t.qualifiers)
}
