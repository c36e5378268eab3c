package sema

import (
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// eval gives the meaning of a type or an expression.
func (p *Program) eval(e *syntax.Expr, s *scope) *term {
	if e == nil {
		return unknown("", "a declaration has no type")
	}
	if failure := p.enter(); failure != nil {
		return failure
	}
	t := p.evalKind(e, s)
	p.leave()
	if t.kind == operation {
		t = p.unfolded(t, e, s)
	}
	if e.Qualifiers != 0 && e.Kind != syntax.FunctionType {
		return t.qualified(e.Qualifiers)
	}
	return t
}

func (p *Program) evalKind(e *syntax.Expr, s *scope) *term {
	if p.dry > 0 && e.Kind < syntax.Literal {
		defer p.wet()()
	}
	switch e.Kind {
	case syntax.Name:
		return p.resolve(e, s, wantAny)
	case syntax.Builtin:
		return p.builtin(e.Text)
	case syntax.Complex:
		return p.apply(p.member(p.root.term, query{name: "__builtin_complex", view: s.view}), []*term{p.builtin(e.Text)})
	case syntax.Tag:
		if e.Decl != nil {
			return p.definedTag(e.Decl, s)
		}
		return p.elaborated(e.X, s)
	case syntax.Pointer:
		return pointerTo(p.typeOf(e.X, s))
	case syntax.Reference:
		return referenceTo(p.typeOf(e.X, s), e.Text)
	case syntax.MemberPointer:
		return compose(&term{kind: memberPointerType, elem: p.typeOf(e.X, s), args: []*term{p.qualifier(e.Y, s)}})
	case syntax.Array:
		return p.array(e, s)
	case syntax.FunctionType:
		return p.functionTypeOrCall(e, s)
	case syntax.Decltype:
		return p.decltype(e.X, s)
	case syntax.Literal:
		return p.literal(e.Text, s)
	case syntax.Paren:
		return p.eval(e.X, s)
	case syntax.Unary:
		return p.unary(e.Text, p.eval(e.X, s))
	case syntax.Binary:
		return p.evalBinary(e, s)
	case syntax.Conditional:
		return p.conditional(e, s)
	case syntax.Call:
		return p.call(p.eval(e.X, s), p.list(e.List, s))
	case syntax.Cast:
		return p.cast(p.eval(e.X, s), p.eval(e.Y, s), e.Text)
	case syntax.Braces:
		if e.X == nil {
			return unknown("", "a list in braces has no type")
		}
		return p.initialised(p.typeOf(e.X, s), e, s)
	case syntax.Member:
		return p.access(e, s)
	case syntax.Operator:
		return p.operator(e, s)
	case syntax.Fold:
		return p.fold(e, s)
	case syntax.New:
		return &term{kind: object, elem: pointerTo(p.typeOf(e.X, s))}
	case syntax.Lambda:
		return p.lambda(e.Decl, s)
	}
	return unknown(e.Text, fmt.Sprintf("`%s` does not parse", e.Text))
}

// typeOf evaluates what must be a type.
func (p *Program) typeOf(e *syntax.Expr, s *scope) *term {
	t := p.eval(e, s)
	if t.isValue() && e.Kind == syntax.Name {
		// In `Point Point;` the member's name hides the type only after its own declaration.
		t = p.resolve(e, s, wantScope).qualified(e.Qualifiers)
	}
	if t.isType() || t.failed() || t.dependent {
		return t
	}
	return unknown(p.spell(t), quoted(p.spell(t))+" is not a type")
}

// array is an array type, or an element if the grammar took a subscript for one.
func (p *Program) array(e *syntax.Expr, s *scope) *term {
	t := &term{kind: arrayType, elem: p.eval(e.X, s)}
	switch {
	case t.elem.isValue():
		return p.subscripts(e, s)
	case e.Y == nil:
		return compose(t)
	}
	bound := p.integerOf(e.Y, s)
	if bound.kind == constant {
		if bound = p.integer(p.sizeType(), bound.n); bound.n < 0 {
			return unknown("", "an array's length is negative or too large")
		}
	}
	t.args = []*term{bound}
	return compose(t)
}

// subscripts reads `a[i][j]`, which as a type has j innermost.
func (p *Program) subscripts(e *syntax.Expr, s *scope) *term {
	var indices []*syntax.Expr
	for ; e.Kind == syntax.Array; e = e.X {
		indices = append(indices, e.Y)
	}
	t := p.eval(e, s)
	for _, index := range indices {
		t = p.binary("[]", t, p.eval(index, s))
	}
	return t
}

// functionTypeOrCall tells `Result(Param)` from `function(value)`.
func (p *Program) functionTypeOrCall(e *syntax.Expr, s *scope) *term {
	head, list := p.eval(e.X, s), p.list(e.List, s)
	if head.isValue() || slices.ContainsFunc(list, (*term).isValue) {
		return p.call(head, list)
	}
	for i, param := range list {
		list[i] = param.decayed()
	}
	t := &term{kind: functionType, elem: head, args: list, variadic: e.Variadic, noexcept: e.Noexcept}
	t.n = int64(e.Qualifiers) // those of a member function, which are not the type's own
	return compose(t)
}

func (p *Program) decltype(e *syntax.Expr, s *scope) *term {
	if e.Kind == syntax.Builtin {
		return p.builtin(e.Text)
	}
	value := p.evalDry(e, s)
	switch {
	case value.dependent:
		return unspellable()
	case value.isType() || value.failed():
		return value
	case value.kind != constant && value.kind != object:
		return p.valueType(value)
	case e.Kind == syntax.Name || e.Kind == syntax.Member:
		return value.elem
	case value.lvalue:
		return referenceTo(value.elem, "&")
	}
	return value.elem
}

// evalDry evaluates an expression for its type alone.
func (p *Program) evalDry(e *syntax.Expr, s *scope) *term {
	p.dry++
	defer func() { p.dry-- }()
	return p.eval(e, s)
}

// wet suspends dry evaluation until the function that it gives is called. A type or a declaration needs its constants
// wherever it is named.
func (p *Program) wet() (restore func()) {
	dry := p.dry
	p.dry = 0
	return func() { p.dry = dry }
}

// valueType is the type of a value, which is never a reference.
func (p *Program) valueType(value *term) *term {
	switch value.kind {
	case constant, object, address:
		return value.elem.unreferenced()
	case overloadSet:
		if only := p.onlyInstance(value); only != nil {
			return only.functionType()
		}
	case unknownTerm:
		return value
	}
	return unknown("", "the type of "+quoted(p.spell(value))+" could not be worked out")
}

// list evaluates arguments, and expands the packs among them.
func (p *Program) list(exprs []*syntax.Expr, s *scope) []*term {
	terms := make([]*term, 0, len(exprs))
	for _, e := range exprs {
		if e != nil && e.Kind == syntax.Expansion {
			terms = append(terms, p.expandPattern(e.X, s)...)
		} else {
			terms = append(terms, p.eval(e, s))
		}
	}
	return terms
}

// expandPattern evaluates e once for each element of the packs that it names.
func (p *Program) expandPattern(e *syntax.Expr, s *scope) []*term {
	scopes, open := packScopes(e, s)
	if scopes == nil {
		return []*term{unknown("", "`...` follows no pack that is known")}
	}
	terms := make([]*term, len(scopes))
	for i, inner := range scopes {
		if terms[i] = p.eval(e, inner); open[i] {
			terms[i] = compose(&term{kind: expansion, elem: terms[i], dependent: true})
		}
	}
	return terms
}

// packScopes gives a scope for each element of the packs that e names, or nil if it names none. An element is open if
// it stands for any number.
func packScopes(e *syntax.Expr, s *scope) (scopes []*scope, open []bool) {
	e.Walk(func(part *syntax.Expr) bool {
		if part.Kind != syntax.Name || part.X != nil {
			return part.Kind != syntax.Expansion && part.Kind != syntax.Fold && part.Text != "sizeof..."
		}
		link := s.binding(part.Text)
		if link == nil || link.value == nil || link.value.kind != pack {
			return true
		}
		if scopes == nil {
			scopes, open = append([]*scope{}, slices.Repeat([]*scope{s}, len(link.value.args))...), make([]bool, len(link.value.args))
		}
		for i, element := range link.value.args[:min(len(scopes), len(link.value.args))] {
			if element.kind == expansion {
				element, open[i] = element.elem, true
			}
			scopes[i] = scopes[i].bind(part.Text, element)
		}
		return true
	})
	return scopes, open
}

func (p *Program) fold(e *syntax.Expr, s *scope) *term {
	var operands []*term
	rightward := false
	for _, side := range []*syntax.Expr{e.X, e.Y} {
		if scopes, _ := packScopes(side, s); scopes != nil {
			operands, rightward = append(operands, p.expandPattern(side, s)...), side == e.X
		} else if side != nil {
			operands = append(operands, p.eval(side, s))
		}
	}
	switch {
	case anyDependent(operands...):
		return unspellable()
	case len(operands) == 0:
		return p.boolean(e.Text == "&&")
	case rightward:
		slices.Reverse(operands)
	}
	result := operands[0]
	for _, next := range operands[1:] {
		if rightward {
			result, next = next, result
		}
		result = p.binary(e.Text, result, next)
	}
	return result
}

// access evaluates `x.y` and `x->y`.
func (p *Program) access(e *syntax.Expr, s *scope) *term {
	value := p.eval(e.X, s)
	if e.Text == "->" {
		value = p.unary("*", value)
	}
	owner := p.valueType(value)
	switch {
	case value.dependent:
		return unspellable()
	case e.Y.Kind != syntax.Name || e.Text == ".*":
		return unknown("", "a pointer to a member is not followed")
	}
	member := p.member(owner, query{name: e.Y.Text, view: s.view})
	switch {
	case member.kind == overloadSet:
		if member = member.copied(); e.Y.Templated {
			member = p.apply(member, p.list(e.Y.List, s))
		}
		if !member.failed() {
			member.elem = value
		}
	case member.decl != nil && member.isValue() && isField(member.decl) && owner.kind == classType:
		if i := slices.Index(fieldsOf(owner.class), member.decl); value.kind == constant && i >= 0 && i < len(value.args) {
			return value.args[i]
		}
		return &term{kind: object, elem: member.elem.qualified(owner.qualifiers), lvalue: true, why: value.why}
	}
	return member
}

func fieldsOf(c *class) []*syntax.Decl {
	return slices.DeleteFunc(slices.Clone(c.definition.Members()), func(d *syntax.Decl) bool { return !isField(d) })
}
