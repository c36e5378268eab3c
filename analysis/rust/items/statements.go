package items

import (
	"cmp"
	"maps"
	"strings"

	"github.com/abilsp/abilsp/grammars"
)

// control evaluates blocks, statements, branches and loops.
func (f frame) control(node grammars.Node, want string) constant {
	switch kind := node.Kind(); kind {
	case "block":
		return f.block(node, want)
	case "let_declaration", "const_item", "assignment_expression", "compound_assignment_expr":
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
	if node.Child("let_declaration").Exists() || node.Child("const_item").Exists() {
		f.locals = maps.Clone(f.locals)
	}
	var value constant
	for statement := range node.NamedChildren() {
		kind, wanted := statement.Kind(), ""
		if strings.HasSuffix(kind, "_item") && kind != "const_item" || kind == "use_declaration" || kind == "empty_statement" || strings.Contains(statement.Named(0).Field("macro").Text(), "assert") {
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
	if pattern := cmp.Or(node.Field("pattern"), node.Field("name")); pattern.Kind() == "identifier" {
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
