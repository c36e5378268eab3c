package warp

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/fact"
)

// A body is a function's parameters in parentheses, and then its expanded body. Positions are indexes of tokens.
type body struct {
	Function
	out    *preprocess.Output
	unit   fact.Unit
	tokens []token
	start  int     // of the body proper
	closer []int32 // of each opening bracket; the last position if it has none

	locals  map[preprocess.Word][]*local
	changes map[preprocess.Word][]int // where each name may be assigned to
	steps   int
	depth   int // of locals being judged

	branched  bool // the code so far has a branch
	forwarded []forward
}

// stepsPerToken bounds the work on a body, far above what real code takes. The calls past it are not judged.
const stepsPerToken = 64

func (b *body) exhausted() bool { return b.steps > stepsPerToken*(len(b.tokens)+1024) }

// A run is the tokens from one position up to another.
type run struct{ from, to int }

func newBody(out *preprocess.Output, f Function, unit fact.Unit, buffer []token) *body {
	b := &body{Function: f, out: out, unit: unit, start: len(f.Params) + 2}
	b.tokens = append(append(buffer, token{Kind: preprocess.Punct, Word: '('}), f.Params...)
	b.tokens = out.AppendBody(append(b.tokens, token{Kind: preprocess.Punct, Word: ')'}), f.Body)
	b.closer = make([]int32, len(b.tokens))
	var open []int
	for i, t := range b.tokens {
		switch t.Word {
		case '(', '[', '{':
			open, b.closer[i] = append(open, i), int32(len(b.tokens)-1)
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 {
				b.closer[open[last]], open = int32(i), open[:last]
			}
		}
	}
	return b
}

// at is the token at i, or the zero Token.
func (b *body) at(i int) token {
	b.steps++
	if i < 0 || i >= len(b.tokens) {
		return token{}
	}
	return b.tokens[i]
}

func (b *body) text(i int) string  { return b.out.Text(b.at(i)) }
func (b *body) isIdent(i int) bool { return b.at(i).Kind == preprocess.Ident }

// is reports whether the token at i is one of a list, which starts and ends with a space.
func (b *body) is(i int, list string) bool {
	text := b.text(i)
	for rest := list; text != ""; {
		n := strings.Index(rest, text)
		if n < 0 {
			break
		}
		if end := n + len(text); n > 0 && rest[n-1] == ' ' && end < len(rest) && rest[end] == ' ' {
			return true
		}
		rest = rest[n+1:]
	}
	return false
}

// after is the position that follows the token at i, or the whole bracket that it opens.
func (b *body) after(i int) int {
	b.steps++
	if i < len(b.closer) {
		return max(i, int(b.closer[i])) + 1
	}
	return i + 1
}

// until is the position of the first of some marks from i on, outside brackets, or of the bracket that closes around i.
func (b *body) until(i int, marks string) int {
	for ; i < len(b.tokens); i = b.after(i) {
		if t := b.tokens[i]; t.Word < 0x80 && (t.Word == ')' || t.Word == ']' || t.Word == '}' || strings.IndexByte(marks, byte(t.Word)) >= 0) {
			return i
		}
	}
	return len(b.tokens)
}

// items splits what is in the bracket at open at its commas.
func (b *body) items(open int) (items []run) {
	for from, end := open+1, b.after(open)-1; from < end; {
		to := min(end, b.until(from, ","))
		items, from = append(items, run{from, to}), to+1
	}
	return items
}

// maxStatementNesting bounds the statements without braces that are nested, as in a chain of `else if`.
const maxStatementNesting = 256

// statementEnd is the position after the statement at i.
func (b *body) statementEnd(i, depth int) int {
	switch {
	case depth > maxStatementNesting || b.exhausted():
		return len(b.tokens)
	case b.at(i).Word == '{':
		return b.after(i)
	case b.is(i, " if for while switch "):
		end := b.statementEnd(b.after(b.header(i)), depth+1)
		if b.text(i) == "if" && b.text(end) == "else" {
			return b.statementEnd(end+1, depth+1)
		}
		return end
	}
	return b.until(i, ";") + 1
}

// header is the position of the parenthesis after the keyword at i.
func (b *body) header(i int) int {
	if b.text(i+1) == "constexpr" {
		return i + 2
	}
	return i + 1
}
