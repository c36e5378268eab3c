package macro

import (
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/abilsp/abilsp/analysis/source"
)

// Paste expands the paste crate's macro: each `[<a b>]` becomes one identifier.
func Paste(call Invocation) (*source.File, error) {
	w := newWriter(call)
	tokens := Lex(call.File.Text, call.Start, call.End)
	for i := 0; i < len(tokens) && w.err == nil; i++ {
		inner := tokens.Inside(i)
		if !tokens.Is(i, "[") || !inner.Is(0, "<") || !inner.Is(len(inner)-1, ">") {
			w.copy(tokens[i : i+1])
			continue
		}
		// The name is placed at the first part that an invocation supplied, which tells it from its siblings.
		span := call.File.Span(tokens[i:tokens.After(i)].Range())
		for _, part := range inner {
			if call.File.Composed() && w.from.markAt(int(part.Start)) == 0 && part.Kind != Punct {
				span = call.File.Span(int(part.Start), part.End())
				break
			}
		}
		w.write(pasted(inner), span, w.from.markAt(int(tokens[i].Start)), false)
		i = tokens.After(i) - 1
	}
	return w.finish()
}

func pasted(tokens Tokens) string {
	var parts []string
	for i, token := range tokens {
		switch {
		case tokens.Is(i-1, ":") && len(parts) > 0:
			parts[len(parts)-1] = recase(parts[len(parts)-1], token.Text)
		case token.Kind == Literal:
			parts = append(parts, strings.ReplaceAll(literalText(token.Text), "-", "_"))
		case token.Kind == Ident:
			parts = append(parts, strings.TrimPrefix(token.Text, "r#"))
		}
	}
	return strings.Join(parts, "")
}

func recase(word, style string) string {
	switch style {
	case "lower":
		return strings.ToLower(word)
	case "upper":
		return strings.ToUpper(word)
	}
	var out strings.Builder
	before := '_'
	for _, c := range word {
		switch {
		case style == "snake" && unicode.IsUpper(c) && before != '_':
			out.WriteString("_" + string(unicode.ToLower(c)))
		case style == "snake", c != '_' && unicode.IsUpper(before):
			out.WriteRune(unicode.ToLower(c))
		case c != '_' && before == '_':
			out.WriteRune(unicode.ToUpper(c))
		case c != '_':
			out.WriteRune(c)
		}
		before = c
	}
	return out.String()
}

// Text is the string that the tokens yield if they are a literal, stringify!, or concat! of such.
func (ts Tokens) Text() (text string, ok bool) { return ts.text(0) }

func (ts Tokens) text(depth int) (string, bool) {
	for ts.Is(1, "::") {
		ts = ts[2:]
	}
	switch {
	case depth > MaxDepth || !ts.isOneOperand():
		return "", false
	case ts.At(0).Kind == Literal || ts.isAny(0, "true", "false"):
		return literalText(ts[0].Text), true
	case ts.Is(0, "("):
		return ts.Inside(0).text(depth + 1)
	case ts.Is(0, "stringify"):
		return ts.Inside(2).Stringify(), true
	case ts.Is(0, "concat"):
		var joined strings.Builder
		for _, argument := range ts.Inside(2).Arguments() {
			part, ok := argument.text(depth + 1)
			if !ok {
				return "", false
			}
			joined.WriteString(part)
		}
		return joined.String(), true
	}
	return "", false
}

// Stringify spells the tokens, with one space wherever the source has any.
func (ts Tokens) Stringify() string {
	var out strings.Builder
	for i, token := range ts {
		if i > 0 && ts[i-1].End() != int(token.Start) {
			out.WriteByte(' ')
		}
		out.WriteString(token.Text)
	}
	return out.String()
}

// literalText is what concat! makes of a literal.
func literalText(literal string) string {
	if !strings.ContainsAny(literal, `"'`) {
		return literal
	}
	var out strings.Builder
	for run := range Unquote(literal) {
		out.WriteString(run.Text)
	}
	return out.String()
}

// A Run is a part of a string's value, and the bytes of the literal that spell it.
type Run struct {
	Text       string
	Start, End int
}

// Unquote yields the value of a string or character literal: each escape is a run, and so is the text between two.
func Unquote(literal string) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		at := strings.IndexAny(literal, `"'`) + 1
		prefix := literal[:at]
		body := literal[:max(at, len(literal)-1-strings.Count(prefix, "#"))]
		for at < len(body) {
			run := Run{body[at:], at, len(body)}
			switch plain := strings.IndexByte(run.Text, '\\'); {
			case plain < 0 || strings.Contains(prefix, "r"):
			case plain > 0:
				run.Text, run.End = run.Text[:plain], at+plain
			default:
				text, size := unescape(run.Text)
				run.Text, run.End = text, at+size
			}
			if !yield(run) {
				return
			}
			at = run.End
		}
	}
}

func unescape(text string) (value string, size int) {
	digits := ""
	switch {
	case len(text) < 2:
		return text, len(text)
	case text[1] == '\n':
		return "", len(text) - len(strings.TrimLeft(text[1:], " \t\n"))
	case text[1] == 'x' && len(text) >= 4:
		digits, size = text[2:4], 4
	case text[1] == 'u':
		size = past(text, 0, "}")
		digits = strings.Trim(text[2:size], "{}")
	default:
		if i := strings.IndexByte("nrt0", text[1]); i >= 0 {
			return "\n\r\t\x00"[i : i+1], 2
		}
		return text[1:2], 2
	}
	code, _ := strconv.ParseUint(strings.ReplaceAll(digits, "_", ""), 16, 21) // rustc rejects what this does
	return string(rune(code)), size
}
