package ptx

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// A scanner splits PTX into words: names, numbers, directives with their dot, strings and single marks.
type scanner struct {
	text       string
	word       string // "" at the end
	start, pos int    // of word
}

func isNameByte(c byte) bool { return source.IsWordByte(c) || c == '$' || c == '%' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isName(word string) bool {
	return word != "" && isNameByte(word[0]) && !isDigit(word[0])
}

func (s *scanner) next() {
	for s.pos < len(s.text) {
		if s.text[s.pos] <= ' ' {
			s.pos++
		} else if !s.skipComment() {
			break
		}
	}
	if s.start = s.pos; s.pos < len(s.text) {
		first := s.text[s.pos]
		s.pos++
		switch {
		case first == '"':
			s.skipString()
		case first == '.' || isNameByte(first):
			for s.pos < len(s.text) && (isNameByte(s.text[s.pos]) || isDigit(first) && s.text[s.pos] == '.') {
				s.pos++
			}
		}
	}
	s.word = s.text[s.start:s.pos]
}

func (s *scanner) skipComment() bool {
	closer := "\n"
	switch rest := s.text[s.pos:]; {
	case strings.HasPrefix(rest, "/*"):
		closer = "*/"
	case !strings.HasPrefix(rest, "//"):
		return false
	}
	_, rest, _ := strings.Cut(s.text[s.pos+2:], closer)
	s.pos = len(s.text) - len(rest)
	return true
}

func (s *scanner) skipString() {
	if n := strings.IndexAny(s.text[s.pos:], "\"\n"); n >= 0 {
		s.pos += n + 1
	}
}

// skipBlock goes past the brace that closes the one just read, and reports whether there is one.
func (s *scanner) skipBlock() bool {
	for depth := 1; s.pos < len(s.text); {
		c := s.text[s.pos]
		if c == '/' && s.skipComment() {
			continue
		}
		s.pos++
		switch c {
		case '"':
			s.skipString()
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return true
			}
		}
	}
	return false
}

// modifiers reads the dotted words that are joined to an opcode.
func (s *scanner) modifiers() string {
	start := s.pos
	for strings.HasPrefix(s.text[s.pos:], ".") {
		s.next()
	}
	return s.text[start:s.pos]
}
