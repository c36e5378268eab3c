package syntax

import (
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/grammars"
)

// specifier parses the specifier that names a declaration's type.
func (r run) specifier(defined *Decl) Expr {
	switch {
	case defined != nil:
		return Expr{Kind: Tag, Decl: defined}
	case r.role(0) == builtinWord:
		return r.builtin()
	case r.role(0) == tagWord:
		return Expr{Kind: Tag, Text: r.text(0), X: r.slice(r.afterAttributes(1), r.len()).fullName()}
	case r.len() == 1:
		return Expr{Kind: Name, Text: r.text(0), at: r}
	}
	return *r.fullName()
}

// fullName parses a name with its qualifiers and template arguments.
func (r run) fullName() *Expr {
	end, last := r.name(0)
	switch {
	case end == 0 || end < r.len():
		return bad(r)
	case last > 0 && !r.withinLimits():
		return bad(r)
	}
	name := &Expr{Kind: Name, Text: r.text(last), at: r.slice(last, last+1)}
	switch {
	case r.role(last) == typeofWord:
		name = &Expr{Kind: Decltype, X: r.inside(last + 1).expression()}
	case name.Text == "operator":
		name.Text = r.slice(last, end).operatorName()
	case name.Text == "~":
		name.Text += r.text(last + 1)
	case end > last+1:
		name.Templated, name.List = true, r.insideAngles(last+1).operands()
	}
	if r.text(last-1) == "template" {
		last--
	}
	switch {
	case last == 1:
		name.X = &Expr{Kind: Root}
	case last > 1:
		name.X = r.slice(0, last-1).fullName()
	}
	return name
}

// declared applies the declarator in r, whose name is at own, to a type.
func (r run) declared(base *Expr, own extent) *Expr {
	if !own.exists() && r.text(r.len()-1) == "..." {
		if r = r.slice(0, r.len()-1); r.len() == 0 {
			return base
		}
	}
	s, node := r.parse("void a ( const int ", ") ;", own)
	param := node.Field("declarator").Field("parameters").Named(0)
	if !param.Exists() {
		return bad(r)
	}
	return s.declarator(base, param.Field("declarator"))
}

// typeID parses a type without a name.
func (r run) typeID() *Expr {
	if t := r.asType(); t != nil {
		return t
	}
	return bad(r)
}

func (r run) asType() *Expr {
	if r.kind(0) != preprocess.Ident && r.text(0) != "::" || r.len() > MaxNesting && !r.withinLimits() {
		return nil
	}
	if d := r.parameter(); !d.Is(Malformed|Stray|Initialised) && d.Name == "" && !isOperator(r.text(0)) && !isCast(r.text(0)) {
		if t := d.Type(); t.Kind != Bad {
			return t
		}
	}
	return nil
}

// operand parses what may be a type or an expression, or the expansion of a pack of either.
func (r run) operand() *Expr {
	if r.text(r.len()-1) == "..." && r.text(r.len()-2) != "..." {
		return &Expr{Kind: Expansion, X: r.slice(0, r.len()-1).operand()}
	}
	if t := r.asType(); t != nil {
		return t
	}
	return r.expression()
}

func (r run) operands() []*Expr {
	var list []*Expr
	for _, one := range r.items() {
		list = append(list, one.operand())
	}
	return list
}

// declarator wraps t in what n adds, from the outside in.
func (s *shape) declarator(t *Expr, n grammars.Node) *Expr {
	for n.Exists() {
		inner := n.Field("declarator")
		switch n.Kind() {
		case "identifier", "variadic_declarator":
			return t
		case "pointer_declarator", "abstract_pointer_declarator":
			star := s.behind(n)
			t = &Expr{Kind: Pointer, X: t, Qualifiers: star.qualifiers()}
			if end, _ := star.name(0); end > 0 {
				t.Kind, t.Y = MemberPointer, star.slice(0, end).fullName()
			}
		case "reference_declarator", "abstract_reference_declarator":
			t, inner = &Expr{Kind: Reference, X: t, Text: s.behind(n).text(0)}, n.Named(0)
		case "array_declarator", "abstract_array_declarator":
			t = &Expr{Kind: Array, X: t}
			if size := n.Field("size"); size.Exists() {
				t.Y = s.expression(size)
			}
		case "function_declarator", "abstract_function_declarator":
			t = s.functionType(t, n)
		case "parenthesized_declarator", "abstract_parenthesized_declarator":
			inner = n.Named(0)
		default:
			return bad(s.run)
		}
		n = inner
	}
	return t
}

func (s *shape) functionType(result *Expr, n grammars.Node) *Expr {
	t := &Expr{Kind: FunctionType, X: result}
	for child := range n.Children() {
		switch child.Kind() {
		case "type_qualifier":
			t.Qualifiers |= s.behind(child).qualifiers()
		case "noexcept":
			t.Noexcept = !child.Named(0).Exists() || s.behind(child.Named(0)).text(0) == "true"
		case "trailing_return_type":
			t.X = s.covered(child.Named(0)).typeID()
		}
	}
	for _, param := range s.covered(n.Field("parameters")).inside(0).parameters() {
		switch {
		case param.Is(Variadic):
			t.Variadic = true
		case param.Is(Pack):
			t.List = append(t.List, &Expr{Kind: Expansion, X: param.Type()})
		default:
			t.List = append(t.List, param.Type())
		}
	}
	return t
}
