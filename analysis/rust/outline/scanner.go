package outline

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// maxUnclosed is how many unclosed brackets a scanner steps over. Each costs a search to the end of the text, so a
// further one takes the rest of the text with it.
const maxUnclosed = 8

type tokenKind uint8

const (
	end     tokenKind = iota
	word              // an identifier, a keyword or a number
	literal           // a string, a character or a lifetime
	group             // brackets, with all that is between them
	punct             // one character, or `::`, `->` or `=>`
)

type token struct {
	kind  tokenKind
	start int
	text  string
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) opens(bracket byte) bool { return t.kind == group && t.text[0] == bracket }

// inside is the range between a group's brackets.
func (t token) inside() Range { return Range{Start: t.start + 1, End: max(t.start+1, t.end()-1)} }

// name is a word without the prefix of a raw identifier.
func (t token) name() string { return strings.TrimPrefix(t.text, "r#") }

// A scanner splits text into tokens, from pos on. Copying it saves its place.
type scanner struct {
	text     string
	pos      int
	unclosed int
}

func scan(text string, within Range) *scanner {
	return &scanner{text: text[:within.End], pos: within.Start}
}

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

// next takes a token, and a bracket together with all up to its partner.
func (s *scanner) next() token {
	t := s.step()
	if t.kind != punct || !strings.Contains("([{", t.text) {
		return t
	}
	stop := groupEnd(s.text, t.start)
	if stop < 0 {
		if s.unclosed++; s.unclosed <= maxUnclosed {
			return t
		}
		stop = len(s.text)
	}
	s.pos = stop
	return token{group, t.start, s.text[t.start:stop]}
}

// step takes a token, and a bracket by itself.
func (s *scanner) step() token {
	s.skipTrivia()
	start, text := s.pos, s.text
	if start >= len(text) {
		return token{start: len(text)}
	}
	kind := punct
	switch c := text[start]; {
	case source.IsWordByte(c):
		kind, s.pos = wordEnd(text, start)
	case c == '"' || c == '\'':
		kind, s.pos = literal, quoteEnd(text, start)
	case strings.HasPrefix(text[start:], "::"), (c == '-' || c == '=') && strings.HasPrefix(text[start+1:], ">"):
		s.pos += 2
	default:
		s.pos++
	}
	return token{kind, start, text[start:s.pos]}
}

func (s *scanner) skipTrivia() {
	for s.pos < len(s.text) {
		switch c := s.text[s.pos]; {
		case c <= ' ':
			s.pos++
		case c == '/' && commentEnd(s.text, s.pos) > s.pos:
			s.pos = commentEnd(s.text, s.pos)
		default:
			return
		}
	}
}

// wordEnd also takes a raw identifier, and a raw string with its prefix.
func wordEnd(text string, start int) (tokenKind, int) {
	i := start
	if strings.HasPrefix(text[i:], "r#") && i+2 < len(text) && source.IsWordByte(text[i+2]) {
		i += 2
	}
	for i < len(text) && source.IsWordByte(text[i]) {
		i++
	}
	if prefix := text[start:i]; prefix == "r" || prefix == "br" || prefix == "cr" {
		if rest := strings.TrimLeft(text[i:], "#"); strings.HasPrefix(rest, `"`) {
			return literal, quoteEnd(text, len(text)-len(rest))
		}
	}
	return word, i
}

// commentEnd is the end of the comment that starts at a slash, or start if none does.
func commentEnd(text string, start int) int {
	switch {
	case strings.HasPrefix(text[start:], "//"):
		if n := strings.IndexByte(text[start:], '\n'); n >= 0 {
			return start + n
		}
	case strings.HasPrefix(text[start:], "/*"):
		depth := 0
		for i := start; i+1 < len(text); i++ {
			switch text[i : i+2] {
			case "/*":
				depth, i = depth+1, i+1
			case "*/":
				if depth, i = depth-1, i+1; depth == 0 {
					return i + 1
				}
			}
		}
	default:
		return start
	}
	return len(text)
}

// quoteEnd is the end of the string, character or lifetime that starts at a quote.
func quoteEnd(text string, start int) int {
	quote := text[start]
	if quote == '\'' && start+1 < len(text) && source.IsWordByte(text[start+1]) {
		_, i := wordEnd(text, start+1)
		if i < len(text) && text[i] == '\'' {
			i++
		}
		return i
	}
	if before := strings.TrimRight(text[:start], "#"); quote == '"' && strings.HasSuffix(before, "r") {
		closing := `"` + text[len(before):start]
		if n := strings.Index(text[start+1:], closing); n >= 0 {
			return start + 1 + n + len(closing)
		}
		return len(text)
	}
	for i := start + 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote, c == '\n' && quote == '\'':
			return i + 1
		}
	}
	return len(text)
}

var endsPlainText = [256]bool{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '/': true}

// groupEnd is the offset after the partner of the bracket at start, or -1. Only brackets of that kind count, so a
// half-typed call does not take its function's closing brace.
func groupEnd(text string, start int) int {
	opening := text[start]
	closing, depth := ")]}"[strings.IndexByte("([{", opening)], 0
	for i := start; i < len(text); i++ {
		c := text[i]
		if !endsPlainText[c] {
			continue
		}
		switch c {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i + 1
			}
		case '"', '\'':
			i = quoteEnd(text, i) - 1
		case '/':
			i = max(i, commentEnd(text, i)-1)
		}
	}
	return -1
}
