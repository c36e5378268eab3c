package outline

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

type tokenKind uint8

const (
	mark    tokenKind = iota // an operator, or a bracket
	name                     // a dotted name, which starts with its dot after a bracket or a string
	keyword                  // None, True and False among them
	literal                  // a number or a string
	newline                  // before each logical line
)

// A token says nothing of the spaces and comments around it.
type token struct {
	text string
	kind tokenKind
	size int32 // of an opening bracket, the tokens up to its partner; of a newline, the indentation
}

type tokens []token

func isKeyword(word string) bool {
	switch word {
	case "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "else", "except", "finally", "for",
		"from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
		"None", "True", "False":
		return true
	}
	return false
}

// lex appends the tokens of a logical line. Every bracket in them is closed.
func (ts tokens) lex(code string) tokens {
	var buffer [16]int
	open := buffer[:0]
	closeGroup := func() {
		first := open[len(open)-1]
		open, ts = open[:len(open)-1], append(ts, token{text: ")"})
		ts[first].size = int32(len(ts) - 1 - first)
	}
	for i := skipTrivia(code, 0); i < len(code); i = skipTrivia(code, i) {
		switch c, start := code[i], i; {
		case c == '"' || c == '\'':
			i = endOfString(code, i)
			ts = ts.lexString(code[start:i])
		case isDigit(c) || c == '.' && i+1 < len(code) && isDigit(code[i+1]):
			for i < len(code) && (code[i] == '.' || source.IsWordByte(code[i])) {
				i++
			}
			ts = append(ts, token{text: code[start:i], kind: literal})
		case c == '.' || source.IsWordByte(c):
			var t token
			t, i = lexName(code, i)
			ts = append(ts, t)
		case c == '(' || c == '[' || c == '{':
			open, ts, i = append(open, len(ts)), append(ts, token{text: code[i : i+1]}), i+1
		case c == ')' || c == ']' || c == '}':
			if i++; len(open) > 0 {
				closeGroup()
			}
		default:
			i = endOfOperator(code, i)
			ts = append(ts, token{text: code[start:i]})
		}
	}
	for len(open) > 0 {
		closeGroup()
	}
	return ts
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// skipTrivia is the offset after any spaces, line breaks and comments.
func skipTrivia(code string, i int) int {
	for ; i < len(code); i++ {
		if code[i] == '#' {
			i = endOfComment(code, i) - 1
		} else if code[i] > ' ' && code[i] != '\\' {
			break
		}
	}
	return i
}

func endOfOperator(code string, i int) int {
	c, end := code[i], i+1
	if end < len(code) && code[end] == c && (c == '*' || c == '/' || c == '<' || c == '>') {
		end++
	}
	if end < len(code) && c != ',' && c != ';' && (code[end] == '=' || c == '-' && code[end] == '>') {
		end++
	}
	return end
}

// lexName reads a keyword or a dotted name, whose parts may stand on several lines.
func lexName(code string, start int) (t token, end int) {
	for end = start; end < len(code) && (code[end] == '.' || source.IsWordByte(code[end])); {
		end++
	}
	text := code[start:end]
	if isKeyword(text) {
		return token{text: text, kind: keyword}, end
	}
	for next := skipTrivia(code, end); next < len(code) && (code[next] == '.' || text[len(text)-1] == '.'); next = skipTrivia(code, end) {
		dot := len(code[next:]) - len(strings.TrimPrefix(code[next:], "."))
		word := source.FirstWord(code[next+dot:])
		if dot+len(word) == 0 || isKeyword(word) {
			break
		}
		end = next + dot + len(word)
		text += code[next:end]
	}
	return token{text: text, kind: name}, end
}

// lexString appends a string, in place of its prefix. An f-string is a group that holds the code of its fields too.
func (ts tokens) lexString(quoted string) tokens {
	prefix := ""
	if last := len(ts) - 1; last >= 0 && ts[last].kind == name && len(ts[last].text) <= 2 {
		prefix, ts = ts[last].text, ts[:last]
	}
	text := token{text: quoted, kind: literal}
	if !strings.ContainsAny(prefix, "fF") {
		return append(ts, text)
	}
	first := len(ts)
	ts = append(ts, token{text: "{"}, text)
	for _, field := range strings.Split(strings.ReplaceAll(quoted, "{{", ""), "{")[1:] {
		field, _, _ = strings.Cut(field, "}")
		ts = append(ts, token{text: ","}).lex(field)
	}
	ts[first].size = int32(len(ts) - first)
	return append(ts, token{text: ")"})
}

// at is the text of the token at i, or "".
func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].text
}

// after is the index after the token at i, or after the group that it opens.
func (ts tokens) after(i int) int { return i + 1 + int(ts[i].size) }

// inside is what the group at i holds.
func (ts tokens) inside(i int) tokens {
	if i >= len(ts) || ts[i].size == 0 {
		return nil
	}
	return ts[i+1 : ts.after(i)-1]
}

// cut splits at the first separator outside brackets. The colon and the commas of a lambda's parameters are none.
func (ts tokens) cut(separator string) (before, after tokens, found bool) {
	lambdas := 0
	for i := 0; i < len(ts); i = ts.after(i) {
		switch text := ts[i].text; {
		case text == "lambda":
			lambdas++
		case lambdas > 0 && text == ":":
			lambdas--
		case lambdas == 0 && text == separator:
			return ts[:i], ts[i+1:], true
		}
	}
	return ts, nil, false
}

// list yields the items between commas.
func (ts tokens) list(yield func(tokens) bool) {
	for len(ts) > 0 {
		var item tokens
		if item, ts, _ = ts.cut(","); len(item) > 0 && !yield(item) {
			return
		}
	}
}

// String spells the tokens without spaces.
func (ts tokens) String() string {
	var text strings.Builder
	for _, t := range ts {
		text.WriteString(t.text)
	}
	return text.String()
}

// unquoted is what a string holds, escapes aside, or "" for any other token.
func (t token) unquoted() string {
	if t.kind != literal || isDigit(t.text[0]) {
		return ""
	}
	return strings.Trim(t.text, `"'`)
}
