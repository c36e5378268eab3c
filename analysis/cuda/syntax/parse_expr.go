package syntax

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/grammars"
)

// expression parses r as one expression or a list in braces.
func (r run) expression() *Expr {
	list := r.expressions()
	if len(list) == 0 {
		return bad(r)
	}
	e := list[0]
	for _, next := range list[1:] {
		e = &Expr{Kind: Binary, Text: ",", X: e, Y: next}
	}
	return e
}

// expressions parses r as the arguments of a call.
func (r run) expressions() []*Expr {
	switch {
	case r.len() == 0:
		return nil
	case r.len() == 1 && r.kind(0) != preprocess.Punct:
		return []*Expr{r.primary()}
	}
	s, node := r.parse("a = a ( ", ") ;", extent{})
	arguments := node.Named(0).Field("right").Field("arguments")
	if !arguments.Exists() {
		return []*Expr{bad(r)}
	}
	return s.list(arguments)
}

func (s *shape) list(n grammars.Node) []*Expr {
	var list []*Expr
	for item := range n.NamedChildren() {
		list = append(list, s.expression(item))
	}
	return list
}

func (s *shape) expression(n grammars.Node) *Expr {
	operator := n.Field("operator")
	switch n.Kind() {
	case "number_literal":
		return s.behind(n).primary()
	case "identifier", "type_identifier", "field_identifier", "primitive_type":
		return new(s.behind(n).specifier(nil))
	case "qualified_identifier", "template_function", "template_type", "template_method":
		return s.covered(n).fullName()
	case "type_descriptor":
		return s.covered(n).typeID()
	case "parenthesized_expression":
		return &Expr{Kind: Paren, X: s.expression(n.Named(0))}
	case "unary_expression", "pointer_expression":
		return &Expr{Kind: Unary, Text: operatorText(operator), X: s.expression(n.Field("argument"))}
	case "update_expression":
		e := &Expr{Kind: Unary, Text: operator.Text(), X: s.expression(n.Field("argument"))}
		if operator.Start() > n.Start() {
			e.Text = "x" + e.Text
		}
		return e
	case "binary_expression", "assignment_expression":
		return &Expr{Kind: Binary, Text: operatorText(operator), X: s.expression(n.Field("left")), Y: s.expression(n.Field("right"))}
	case "comma_expression":
		return &Expr{Kind: Binary, Text: ",", X: s.expression(n.Field("left")), Y: s.expression(n.Field("right"))}
	case "subscript_expression":
		return &Expr{Kind: Binary, Text: "[]", X: s.expression(n.Field("argument")), Y: s.expression(n.Field("indices").Named(0))}
	case "conditional_expression":
		return &Expr{Kind: Conditional, X: s.expression(n.Field("condition")),
			List: []*Expr{s.expression(n.Field("consequence")), s.expression(n.Field("alternative"))}}
	case "call_expression":
		return call(s.expression(n.Field("function")), s.list(n.Field("arguments")))
	case "cast_expression":
		return &Expr{Kind: Cast, X: s.expression(n.Field("type")), Y: s.expression(n.Field("value"))}
	case "initializer_list", "compound_statement":
		return &Expr{Kind: Braces, List: s.list(n)}
	case "compound_literal_expression":
		return &Expr{Kind: Braces, X: s.expression(n.Field("type")), List: s.list(n.Field("value"))}
	case "field_expression":
		return &Expr{Kind: Member, Text: operator.Text(), X: s.expression(n.Field("argument")), Y: s.expression(n.Field("field"))}
	case "sizeof_expression":
		return &Expr{Kind: Operator, Text: "sizeof", List: s.list(n)}
	case "parameter_pack_expansion":
		return &Expr{Kind: Expansion, X: s.expression(n.Field("pattern"))}
	case "fold_expression":
		return s.fold(n)
	case "new_expression":
		return &Expr{Kind: New, X: s.expression(n.Field("type")), List: s.list(n.Field("arguments"))}
	}
	return bad(s.covered(n))
}

func operatorText(n grammars.Node) string {
	switch text := n.Text(); text {
	case "and":
		return "&&"
	case "or":
		return "||"
	case "not":
		return "!"
	default:
		return text
	}
}

func isCast(word string) bool {
	return word == "static_cast" || word == "reinterpret_cast" || word == "const_cast" || word == "dynamic_cast"
}

func call(callee *Expr, args []*Expr) *Expr {
	if isCast(callee.Text) && len(callee.List) == 1 && len(args) == 1 {
		return &Expr{Kind: Cast, Text: callee.Text, X: callee.List[0], Y: args[0]}
	}
	return &Expr{Kind: Call, X: callee, List: args}
}

func (s *shape) fold(n grammars.Node) *Expr {
	e := &Expr{Kind: Fold, Text: operatorText(n.Field("operator"))}
	if left := n.Field("left"); left.IsNamed() {
		e.X = s.expression(left)
	}
	if right := n.Field("right"); right.IsNamed() {
		e.Y = s.expression(right)
	}
	return e
}

// primary parses the tokens that a shape's `0` stands for.
func (r run) primary() *Expr {
	word := r.text(0)
	switch {
	case r.kind(0) == preprocess.Body:
		return &Expr{Kind: Braces, List: r.inside(0).initialisers()}
	case word == "[":
		return r.lambda()
	case word == "sizeof" && r.text(1) == "...":
		return &Expr{Kind: Operator, Text: "sizeof...", List: r.inside(2).operands()}
	case r.text(1) == "(" && (isOperator(word) || r.role(0) == otherKeyword):
		name := strings.ToLower(strings.Trim(strings.TrimPrefix(word, "__builtin_"), "_"))
		return &Expr{Kind: Operator, Text: name, List: r.inside(1).operands()}
	case r.role(0) == noWord && word != "::" || r.role(0) == otherKeyword:
		return &Expr{Kind: Literal, Text: word}
	}
	return r.fullName()
}

// initialisers parses the items of a list in braces one by one, as it may be very long.
func (r run) initialisers() []*Expr {
	var list []*Expr
	for _, item := range r.items() {
		list = append(list, item.expression())
	}
	return list
}

func (r run) lambda() *Expr {
	body := r.until(r.skip(0), "{", "{}")
	d := &Decl{run: r, Kind: Function, Flags: Defined, body: between(body, r.len())}
	if open := r.until(r.skip(0), "(", "{", "{}"); open < body {
		d.params = between(open, r.skip(open))
	}
	return &Expr{Kind: Lambda, Decl: d}
}
