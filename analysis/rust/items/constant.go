package items

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/grammars"
)

// A constant is a value that the compiler works out.
type constant struct {
	number *big.Int // of an integer, a bool, a char or a variant
	typ    string   // a primitive's name; "" for a literal that nothing has typed

	length int64               // of an array or a string
	parts  map[string]constant // by field or position; a repeated array keeps its one element under ""

	why  string // why it is not known
	jump string // "return" or "break", on its way out
}

func (c constant) stops() bool { return c.why != "" || c.jump != "" }

func unknownConstant(format string, args ...any) constant {
	return constant{why: fmt.Sprintf(format, args...)}
}

// excerpt is a node's text, kept short enough for a message.
func excerpt(node grammars.Node) string {
	const longest = 60
	text := node.Text()
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// Int evaluates a constant integer expression: literals, arithmetic, casts, constants, const fn calls, size_of.
func (s *Scope) Int(node grammars.Node, bindings Bindings) (value int64, ok bool) {
	c := s.constant(node, "", bindings)
	if c.stops() || c.number == nil || !c.number.IsInt64() {
		return 0, false
	}
	return c.number.Int64(), true
}

// constant evaluates an expression, where want is the primitive type that its place demands, if that is known.
func (s *Scope) constant(node grammars.Node, want string, bindings Bindings) constant {
	return frame{s, bindings, map[string]*constant{}}.evaluate(node, want)
}

// A frame is one call of a const fn, or one constant's value.
type frame struct {
	*Scope
	bindings Bindings
	locals   map[string]*constant
}

func (f frame) primitive(node grammars.Node) string {
	if t := f.Type(node, f.bindings); t.Kind == Primitive {
		return t.Path
	}
	return ""
}

func (f frame) evaluate(node grammars.Node, want string) constant {
	if !f.Program.enter() {
		return unknownConstant("`%s` is not known: %s", excerpt(node), tooMuchWork)
	}
	defer f.Program.leave()
	c := f.expression(node, want)
	if c.number != nil && c.typ == "" && c.jump == "" {
		return integer(c.number, want)
	}
	return c
}

func (f frame) expression(node grammars.Node, want string) constant {
	if node.HasError() {
		return unknownConstant("`%s` could not be parsed", excerpt(node))
	}
	switch node.Kind() {
	case "integer_literal", "boolean_literal", "char_literal", "string_literal", "raw_string_literal":
		return literal(node)
	case "parenthesized_expression", "expression_statement", "else_clause", "const_block", "unsafe_block":
		return f.evaluate(node.Named(0), want)
	case "reference_expression":
		return f.evaluate(node.Field("value"), want)
	case "unary_expression", "negative_literal":
		return unary(node.Text()[:1], f.evaluate(node.Named(0), unsignedOnly(node, want)))
	case "binary_expression":
		return f.binary(node, node.Field("operator").Text(), want)
	case "type_cast_expression":
		return cast(f.evaluate(node.Field("value"), ""), f.primitive(node.Field("type")))
	case "identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier", "self":
		return f.named(node)
	case "call_expression":
		return f.call(node, want)
	case "array_expression", "tuple_expression", "struct_expression":
		return f.aggregate(node)
	case "field_expression":
		return f.evaluate(node.Field("value"), "").part(node.Field("field").Text())
	case "index_expression":
		return f.evaluate(node.Named(0), "").part(f.evaluate(node.Named(1), "usize").number.String())
	case "macro_invocation":
		return f.macro(node, want)
	}
	return f.control(node, want)
}

// unsignedOnly keeps the wanted type from the operand of a minus, since -128 fits an i8 and 128 does not.
func unsignedOnly(node grammars.Node, want string) string {
	if strings.HasPrefix(node.Text(), "-") {
		return ""
	}
	return want
}

func literal(node grammars.Node) constant {
	text := node.Text()
	switch node.Kind() {
	case "boolean_literal":
		return boolean(text == "true")
	case "integer_literal":
		typ, base := "", 10
		if i := strings.IndexAny(text, "ui"); i >= 0 {
			text, typ = text[:i], text[i:]
		}
		if len(text) > 2 && strings.Contains("xob", text[1:2]) {
			base = 0
		}
		const longest = 300 // 128 binary digits, each with a separator
		if number, ok := new(big.Int).SetString(strings.ReplaceAll(text[:min(len(text), longest)], "_", ""), base); ok {
			return integer(number, typ)
		}
		return unknownConstant("`%s` is not an integer", excerpt(node))
	}
	var value strings.Builder
	for run := range macro.Unquote(text) {
		value.WriteString(run.Text)
	}
	switch characters := []rune(value.String()); {
	case node.Kind() != "char_literal":
		return constant{length: int64(value.Len())}
	case text[0] == 'b' && value.Len() == 1:
		return integer(big.NewInt(int64(value.String()[0])), "u8")
	case len(characters) == 1:
		return constant{number: big.NewInt(int64(characters[0])), typ: "char"}
	}
	return unknownConstant("`%s` is not a character", excerpt(node))
}

func (f frame) binary(node grammars.Node, operator, want string) constant {
	if isComparison(operator) {
		want = ""
	}
	left := f.evaluate(node.Field("left"), want)
	if left.stops() || left.number != nil && (operator == "&&" && left.number.Sign() == 0 || operator == "||" && left.number.Sign() != 0) {
		return left
	}
	if want = left.typ; operator == "<<" || operator == ">>" {
		want = ""
	}
	return binary(operator, left, f.evaluate(node.Field("right"), want))
}

func (f frame) aggregate(node grammars.Node) constant {
	c := constant{parts: map[string]constant{}}
	if length := node.Field("length"); length.Exists() {
		count := f.evaluate(length, "usize")
		if count.number == nil {
			return count
		}
		c.length, c.parts[""] = count.number.Int64(), f.evaluate(node.Named(0), "")
		return c
	}
	if node.Kind() == "struct_expression" {
		node = node.Field("body")
	}
	for element := range node.NamedChildren() {
		switch element.Kind() {
		case "attribute_item", "base_field_initializer":
			return unknownConstant("`%s` is not evaluated", excerpt(element))
		case "field_initializer":
			c.parts[element.Field("field").Text()] = f.evaluate(element.Field("value"), "")
		case "shorthand_field_initializer":
			c.parts[element.Text()] = f.evaluate(element.Named(0), "")
		default:
			c.parts[strconv.FormatInt(c.length, 10)] = f.evaluate(element, "")
			c.length++
		}
	}
	return c
}

func (c constant) part(name string) constant {
	if c.stops() {
		return c
	}
	for _, key := range []string{name, ""} {
		if part, ok := c.parts[key]; ok {
			return part
		}
	}
	return unknownConstant("a part of a constant is not known")
}

func (f frame) macro(call grammars.Node, want string) constant {
	if meta := call.Child("token_tree").Text(); call.Field("macro").Text() == "cfg" && len(meta) >= 2 {
		if holds := f.Cfg(meta[1 : len(meta)-1]); holds != Maybe {
			return boolean(holds == Yes)
		}
		return constant{why: undecided("`" + excerpt(call) + "`")}
	}
	scope, expanded, why := f.expandAs("const C: T = ", call, "value")
	if scope == nil {
		return constant{why: why}
	}
	f.Scope = scope
	return f.evaluate(expanded, want)
}

// named evaluates a local, a constant, a const generic parameter or a variant.
func (f frame) named(node grammars.Node) constant {
	if local := f.locals[node.Text()]; local != nil {
		return *local
	}
	switch ref := f.Value(node, f.bindings); {
	case ref.Item != nil && ref.Item.Kind == Const:
		return ref.Item.value(ref.Bindings)
	case ref.Item != nil && ref.Item.Kind == Variant:
		return ref.Item.Owner.discriminant(ref.Item.entry.NameRange.Start)
	case ref.doubt != "":
		return constant{why: ref.doubt}
	case ref.Self != nil && ref.Self.Kind == Constant:
		return constant{number: big.NewInt(ref.Self.Value)}
	case ref.Self != nil && ref.Self.Kind == Primitive:
		return primitiveConstant(ref.Self.Path, ref.Member)
	}
	return unknownConstant("`%s` is not a known constant", excerpt(node))
}

// value evaluates a Const.
func (it *Item) value(bindings Bindings) constant {
	key := ""
	if self := bindings["Self"]; self != nil {
		key = self.key()
	}
	c := remember(&it.constant, key, func() constant {
		f := frame{it.Inner(), bindings, map[string]*constant{}}
		if !it.Node().Field("value").Exists() {
			return unknownConstant("`%s` has no value here", it.Name)
		}
		return f.evaluate(it.Node().Field("value"), f.primitive(it.Node().Field("type")))
	})
	if c.number == nil && c.parts == nil && c.length == 0 && c.why == "" {
		return unknownConstant("`%s` is defined by itself", it.Name)
	}
	return c
}

// discriminant is the value of the Enum's variant whose name is at an offset.
func (it *Item) discriminant(offset int) constant {
	if it.discriminants == nil {
		it.discriminants = map[int]constant{}
		typ := "isize"
		if repr, _ := it.repr(); repr.Tag != nil {
			typ = repr.Tag.Name
		}
		value := constant{number: big.NewInt(-1)}
		for node := range it.variants() {
			if written := node.Field("value"); written.Exists() {
				value = it.Inner().constant(written, typ, nil)
			} else {
				value = binary("+", value, integer(big.NewInt(1), typ))
			}
			it.discriminants[node.Field("name").Start()] = value
		}
	}
	if value, ok := it.discriminants[offset]; ok {
		return value
	}
	return unknownConstant("`%s` is defined by itself", it.Name)
}

func (f frame) call(node grammars.Node, want string) constant {
	callee := node.Field("function")
	written := slices.Collect(node.Field("arguments").NamedChildren())
	if callee.Kind() == "field_expression" {
		return f.method(callee.Field("field").Text(), append([]grammars.Node{callee.Field("value")}, written...))
	}
	switch ref := f.Value(callee, f.bindings); {
	case ref.Is("core", "size_of", "align_of") && len(ref.Args) == 1:
		layout := f.Layout(ref.Args[0])
		if !layout.Known() {
			return constant{why: layout.Reason}
		}
		if ref.Name() == "size_of" {
			return integer(big.NewInt(layout.Size), "usize")
		}
		return integer(big.NewInt(layout.Align), "usize")
	case ref.Item != nil && ref.Item.Kind == Function && ref.Item.entry.Const:
		return f.invoke(ref, written, want)
	case ref.Self != nil && ref.Self.Kind == Primitive && len(written) > 0:
		return f.method(ref.Member, written)
	}
	return unknownConstant("`%s` is not a known `const fn`", excerpt(callee))
}

func (f frame) method(name string, written []grammars.Node) constant {
	operands := make([]constant, len(written))
	for i, node := range written {
		if operands[i] = f.evaluate(node, ""); operands[i].stops() {
			return operands[i]
		}
	}
	return method(name, operands)
}

// invoke runs a const fn.
func (f frame) invoke(ref Ref, written []grammars.Node, want string) constant {
	callee := frame{ref.Item.Inner(), ref.Bindings, map[string]*constant{}}
	params, result := ref.Item.Signature(ref.Bindings)
	if len(params) != len(written) {
		return unknownConstant("`%s` takes %d arguments", ref.Item.Name, len(params))
	}
	for i, param := range params {
		value := f.evaluate(written[i], param.Type.Path)
		if value.stops() {
			return value
		}
		callee.locals[param.Name] = &value
	}
	if result.Kind == Primitive {
		want = result.Path
	}
	value := callee.evaluate(ref.Item.Node().Field("body"), want)
	if value.jump = ""; value.number != nil && value.typ == "" {
		return integer(value.number, want)
	}
	return value
}

// control evaluates blocks, statements, branches and loops.
func (f frame) control(node grammars.Node, want string) constant {
	switch kind := node.Kind(); kind {
	case "block":
		return f.block(node, want)
	case "let_declaration", "assignment_expression", "compound_assignment_expr":
		return f.assign(node)
	case "if_expression":
		switch condition := f.evaluate(node.Field("condition"), "bool"); {
		case condition.number == nil || condition.stops():
			return condition
		case condition.number.Sign() != 0:
			return f.evaluate(node.Field("consequence"), want)
		case node.Field("alternative").Exists():
			return f.evaluate(node.Field("alternative"), want)
		}
		return constant{}
	case "match_expression":
		return f.match(node, want)
	case "while_expression", "loop_expression":
		return f.loop(node)
	case "return_expression", "break_expression":
		var value constant
		if node.Named(0).Exists() {
			value = f.evaluate(node.Named(0), "")
		}
		value.jump = strings.TrimSuffix(kind, "_expression")
		return value
	}
	return unknownConstant("`%s` is not evaluated as a constant", excerpt(node))
}

func (f frame) block(node grammars.Node, want string) constant {
	if node.Child("let_declaration").Exists() {
		f.locals = maps.Clone(f.locals)
	}
	var value constant
	for statement := range node.NamedChildren() {
		kind, wanted := statement.Kind(), ""
		if strings.HasSuffix(kind, "_item") || kind == "use_declaration" || kind == "empty_statement" || strings.Contains(statement.Named(0).Field("macro").Text(), "assert") {
			continue
		}
		if statement.Next().Kind() == "}" && !strings.HasSuffix(statement.Text(), ";") {
			wanted = want
		}
		switch f.Enabled(statement) {
		case Maybe:
			return constant{why: undecided("`" + excerpt(statement) + "`")}
		case Yes:
			if value = f.evaluate(statement, wanted); value.stops() {
				return value
			}
		}
	}
	return value
}

func (f frame) assign(node grammars.Node) constant {
	if pattern := node.Field("pattern"); pattern.Kind() == "identifier" {
		value := f.evaluate(node.Field("value"), f.primitive(node.Field("type")))
		f.locals[pattern.Text()] = &value
		return constant{why: value.why, jump: value.jump, number: value.number}
	}
	local := f.locals[node.Field("left").Text()]
	switch operator := strings.TrimSuffix(node.Field("operator").Text(), "="); {
	case local == nil:
		return unknownConstant("`%s` is not evaluated as a constant", excerpt(node))
	case operator == "":
		*local = f.evaluate(node.Field("right"), local.typ)
	default:
		*local = f.binary(node, operator, local.typ)
	}
	return *local
}

func (f frame) loop(node grammars.Node) constant {
	for {
		if written := node.Field("condition"); written.Exists() {
			if condition := f.evaluate(written, "bool"); condition.stops() || condition.number == nil || condition.number.Sign() == 0 {
				return condition
			}
		}
		if value := f.evaluate(node.Field("body"), ""); value.stops() {
			value.jump = strings.TrimPrefix(value.jump, "break")
			return value
		}
	}
}

func (f frame) match(node grammars.Node, want string) constant {
	subject := f.evaluate(node.Field("value"), "")
	for arm := range node.Field("body").NamedChildren() {
		pattern := arm.Field("pattern")
		if subject.stops() || pattern.Field("condition").Exists() || f.Enabled(arm) != Yes {
			break
		}
		switch fits := f.fits(subject, pattern); {
		case fits.number == nil:
			return fits
		case fits.number.Sign() != 0:
			return f.evaluate(arm.Field("value"), want)
		}
	}
	return unknownConstant("the arm that `%s` takes is not known", excerpt(node))
}

// fits tests a value against a pattern of literals, constants, ranges and alternatives.
func (f frame) fits(subject constant, pattern grammars.Node) constant {
	if !f.Program.enter() {
		return constant{why: tooMuchWork}
	}
	defer f.Program.leave()
	switch pattern.Kind() {
	case "_":
		return boolean(true)
	case "match_pattern", "or_pattern":
		result := boolean(false)
		for alternative := range pattern.Children() {
			if alternative.Kind() != "|" {
				result = binary("||", result, f.fits(subject, alternative))
			}
		}
		return result
	case "range_pattern":
		below := "<"
		if pattern.Child("..=").Exists() {
			below = "<="
		}
		return binary("&&", binary(">=", subject, f.evaluate(pattern.Field("left"), "")), binary(below, subject, f.evaluate(pattern.Field("right"), "")))
	}
	return binary("==", subject, f.evaluate(pattern, ""))
}
