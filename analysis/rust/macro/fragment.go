package macro

import "strings"

// noMatch is the end of a fragment that does not start where it was looked for.
const noMatch = -1

// fragmentEnd is the index after the fragment that starts at i. The code is taken to compile, so only the extent of
// a fragment is found, and not whether all of it is well formed.
func (ts Tokens) fragmentEnd(specifier string, i int) int {
	token := ts.At(i)
	if token.Kind == None && specifier != "vis" {
		return noMatch
	}
	switch specifier {
	case "tt":
		return ts.After(i)
	case "ident":
		return endIf(token.Kind == Ident && token.Text != "_", i+1)
	case "lifetime":
		return endIf(token.Kind == Lifetime, i+1)
	case "block":
		return endIf(token.Text == "{", ts.After(i))
	case "literal":
		return ts.literalEnd(i)
	case "vis":
		return ts.visibilityEnd(i)
	case "ty":
		return ts.typeEnd(i)
	case "path":
		return ts.pathEnd(i)
	case "expr", "expr_2021":
		return endIf(token.Text != "let", ts.expressionEnd(i))
	case "pat":
		return ts.until(i, "=>", ",", "=", ":", ";", "if", "in")
	case "pat_param":
		return ts.until(i, "=>", ",", "=", ":", ";", "if", "in", "|")
	case "meta":
		return endIf(token.Kind == Ident, ts.until(i, ",", ";"))
	case "stmt":
		if token.Text == "let" {
			return ts.until(i, ";")
		}
		return max(ts.expressionEnd(i), ts.itemEnd(i))
	case "item":
		return ts.itemEnd(i)
	}
	return noMatch
}

func endIf(matches bool, end int) int {
	if matches {
		return end
	}
	return noMatch
}

func (ts Tokens) isAny(i int, texts ...string) bool {
	for _, text := range texts {
		if ts.Is(i, text) {
			return true
		}
	}
	return false
}

func (ts Tokens) until(i int, stops ...string) int {
	end := i
	for end < len(ts) && !ts.isAny(end, stops...) {
		end = ts.After(end)
	}
	return endIf(end > i, end)
}

func (ts Tokens) literalEnd(i int) int {
	if inner := ts.Inside(i); ts.Is(i, "(") && len(inner) == 2 && inner.Is(0, "-") { // passed on as an expression
		return ts.After(i)
	}
	if ts.Is(i, "-") {
		i++
	}
	return endIf(ts.At(i).Kind == Literal || ts.isAny(i, "true", "false"), i+1)
}

func (ts Tokens) visibilityEnd(i int) int {
	switch {
	case !ts.Is(i, "pub"):
		return i
	case ts.Is(i+1, "(") && ts.isAny(i+2, "crate", "super", "self", "in"):
		return ts.After(i + 1)
	}
	return i + 1
}

func (ts Tokens) itemEnd(i int) int {
	for ts.Is(i, "#") {
		i = ts.After(i + 1)
	}
	i = ts.visibilityEnd(i)
	if !ts.Is(i+1, "!") && !ts.isAny(i, "fn", "struct", "enum", "union", "impl", "trait", "mod", "use", "type",
		"const", "static", "extern", "unsafe", "async") {
		return noMatch
	}
	needsSemicolon := ts.Is(i, "use")
	for ; i < len(ts); i = ts.After(i) {
		switch {
		case ts.Is(i, "<") && !needsSemicolon:
			i = max(i, ts.anglesEnd(i)-1)
		case ts.Is(i, "="):
			needsSemicolon = true
		case ts.Is(i, ";"), ts.Is(i, "{") && !needsSemicolon:
			return ts.After(i)
		}
	}
	return noMatch
}

// anglesEnd is the index after the generic arguments that start at i.
func (ts Tokens) anglesEnd(i int) int {
	for depth := 0; i < len(ts) && !ts.Is(i, ";"); i = ts.After(i) {
		switch text := ts[i].Text; text {
		case "<", "<<":
			depth += len(text)
		case ">", ">>", ">=", ">>=":
			if depth -= strings.Count(text, ">"); depth <= 0 {
				return i + 1
			}
		}
	}
	return noMatch
}

// isKeyword is true of the keywords that cannot start a path.
func isKeyword(word string) bool {
	switch word {
	case "as", "break", "const", "continue", "else", "enum", "extern", "fn", "for", "if", "impl", "in", "let", "loop",
		"match", "mod", "move", "mut", "pub", "ref", "return", "static", "struct", "trait", "type", "unsafe", "use",
		"where", "while":
		return true
	}
	return false
}

func (ts Tokens) pathEnd(i int) int {
	if ts.Is(i, "::") {
		i++
	}
	for i != noMatch {
		switch {
		case ts.isAny(i, "<", "<<"):
			i = ts.anglesEnd(i)
		case ts.At(i).Kind != Ident || isKeyword(ts[i].Text):
			return noMatch
		case ts.isAny(i+1, "<", "<<"):
			i = ts.anglesEnd(i + 1)
		default:
			i++
		}
		if !ts.Is(i, "::") {
			break
		}
		i++
	}
	return i
}

func (ts Tokens) typeEnd(i int) int {
	bounds := false
	for i != noMatch {
		switch {
		case ts.isAny(i, "&", "&&", "*", "mut", "const", "unsafe", "?") || ts.At(i).Kind == Lifetime && !bounds:
			i++
			continue
		case ts.isAny(i, "dyn", "impl"):
			i, bounds = i+1, true
			continue
		case ts.Is(i, "extern"):
			if i++; ts.At(i).Kind == Literal {
				i++
			}
			continue
		case ts.Is(i, "for"):
			i = ts.anglesEnd(i + 1)
			continue
		case ts.isAny(i, "(", "[", "!") || ts.At(i).Kind == Lifetime:
			i = ts.After(i)
		case ts.isAny(i, "fn", "Fn", "FnMut", "FnOnce") && ts.Is(i+1, "("):
			if i = ts.After(i + 1); ts.Is(i, "->") {
				i++
				continue
			}
		default:
			if i = ts.pathEnd(i); ts.Is(i, "!") {
				i = ts.After(i + 1)
			}
		}
		if !bounds || !ts.Is(i, "+") {
			break
		}
		i++
	}
	return min(i, len(ts))
}

// expressionEnd reads operands and the operators between them, in turn.
func (ts Tokens) expressionEnd(i int) int {
	heads := 0 // each `if`, `match` or loop whose block is still to come
	for {
		if i, heads = ts.operandEnd(i, heads); i == noMatch {
			return noMatch
		}
		i, heads = ts.suffixesEnd(i, heads)
		switch {
		case ts.isAny(i, "..", "..=") && (i+1 == len(ts) || ts.isAny(i+1, ",", ";", "=>")):
			return i + 1
		case ts.Is(i, "else"), ts.Is(i, "in") && heads > 0, ts.At(i).Kind == Punct && !ts.isAny(i, ",", ";", "=>", ":", "#", "$", "@", "->", "!"):
			i++
		default:
			return min(i, len(ts))
		}
	}
}

func (ts Tokens) operandEnd(i, heads int) (end, stillOpen int) {
	for i != noMatch && i < len(ts) {
		switch token := ts[i]; {
		case ts.isAny(i, "if", "match", "while", "for"):
			i, heads = i+1, heads+1
		case ts.isAny(i, "return", "break", "continue", "..") && (i+1 == len(ts) || ts.isAny(i+1, ",", ";")):
			return i + 1, heads
		case ts.isAny(i, "-", "!", "*", "&", "&&", "||", "..", "..=", "mut", "move", "unsafe", "const", "loop", "let", "return", "break"):
			i++
		case token.Text == "|":
			if i = ts.until(i+1, "|"); i != noMatch {
				i++
			}
		case token.Text == "->":
			i = ts.typeEnd(i + 1)
		case token.Text == "#", token.Kind == Lifetime:
			i = ts.After(i + 1)
		case ts.isAny(i, "<", "<<"):
			return ts.anglesEnd(i), heads
		case token.Text == "::":
			i++
		default:
			return endIf(token.Kind != Punct && !isKeyword(token.Text), ts.After(i)), heads
		}
	}
	return noMatch, heads
}

// suffixesEnd passes calls, indices, casts, turbofish, and the blocks of open heads.
func (ts Tokens) suffixesEnd(i, heads int) (end, stillOpen int) {
	for i != noMatch {
		switch {
		case ts.Is(i, "{") && heads > 0:
			i, heads = ts.After(i), heads-1
		case ts.isAny(i, "(", "[", "?"), ts.Is(i, "{") && ts.At(i-1).Kind != Close && ts.At(i-1).Kind != Literal:
			i = ts.After(i)
		case ts.Is(i, "!") && ts.At(i+1).Kind == Open:
			i = ts.After(i + 1)
		case ts.Is(i, "::") && ts.isAny(i+1, "<", "<<"):
			i = ts.anglesEnd(i + 1)
		case ts.Is(i, "as"):
			i = ts.typeEnd(i + 1)
		default:
			return i, heads
		}
	}
	return noMatch, heads
}

// Arguments splits a list of expressions at its commas. Those of a turbofish or of a closure's parameters are kept.
func (ts Tokens) Arguments() []Tokens {
	var list []Tokens
	for i := 0; i < len(ts); {
		argument := ts[i:].FirstArgument()
		list, i = append(list, argument), i+len(argument)+1
	}
	return list
}

// FirstArgument is the first of Arguments.
func (ts Tokens) FirstArgument() Tokens {
	end := max(0, ts.expressionEnd(0))
	return ts[:max(end, ts.until(end, ","))]
}
