package outline

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// longText is the length from which the middle of a string is worth hiding from the parser.
const longText = 128

// Tree parses the statement without its decorators, and gives the root above it. Of a Class, it parses the name and
// the bases alone, as an expression. Inner definitions have no bodies in it: see Nested.
func (s *Statement) Tree() grammars.Node {
	return s.tree.Get(func() grammars.Node {
		if s.Kind != Class {
			return grammars.Python.Parse(s.File.Text, s.needed()...)
		}
		part := grammars.Range{Start: s.NameSpan.Start, End: s.NameSpan.End}
		part.End = endOfGroup(s.File.Text[:s.header.end], part.End)
		return grammars.Python.Parse(s.File.Text, part)
	})
}

// endOfGroup is the offset after the parentheses that follow start, or start if none do.
func endOfGroup(text string, start int) int {
	depth := 0
	for i := skipTrivia(text, start); i < len(text) && (depth > 0 || text[i] == '('); i = skipTrivia(text, i+1) {
		switch text[i] {
		case '"', '\'':
			i = endOfString(text, i) - 1
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return start
}

// Expression parses a span that holds one expression, such as a decorator.
func Expression(span source.Span) grammars.Node {
	part := grammars.Range{Start: span.Start, End: span.End}
	return source.Derive(span.File, part, func() grammars.Node {
		return grammars.Python.Parse(span.File.Text, part).Named(0).Named(0)
	})
}

// parts are the ranges of a text that are parsed.
type parts []grammars.Range

// omit takes some bytes out of the last range.
func (p *parts) omit(start, end int) {
	last := &(*p)[len(*p)-1]
	switch stop := last.End; {
	case start >= end:
	case start <= last.Start:
		last.Start = end
	default:
		last.End = start
		*p = append(*p, grammars.Range{Start: end, End: stop})
	}
}

// needed leaves out what is never read from the tree: comments, the docstring, what is raised, the middle of long
// strings, and the bodies of inner definitions.
func (s *Statement) needed() parts {
	text := s.File.Text[:s.End]
	p := parts{{Start: s.header.start, End: s.End}}
	middles(text, s.header, p.omit)
	inner, previous := -1, s.header // the indentation of the definition that is being left out
	for l := range logicalLines(text, s.header.end+1) {
		if code := text[l.start:l.end]; l == s.docstring || inner >= 0 && l.indent > inner {
			p.omit(previous.end+1, min(l.end+1, s.End))
		} else {
			p.omit(previous.end+1, l.start-l.indent)
			if inner = -1; startsDefinition(code) {
				inner = l.indent
			}
			if strings.HasPrefix(code, "raise ") {
				p.omit(l.start+len("raise"), l.end)
			} else {
				middles(text, l, p.omit)
			}
		}
		previous = l
	}
	return p
}

// middles visits all but the first and the last line of each long string that has no fields.
func middles(text string, l line, visit func(start, end int)) {
	for i := l.start; i+longText < l.end; i++ {
		switch text[i] {
		case '#':
			i = endOfComment(text, i)
		case '"', '\'':
			end := endOfString(text, i)
			literal, prefix := text[i:end], text[max(l.start, i-2):i]
			if len(literal) > longText && literal[1] == literal[0] && !strings.ContainsAny(prefix, "fFtT") && strings.Count(literal, "\n") > 1 {
				visit(i+strings.IndexByte(literal, '\n')+1, i+strings.LastIndexByte(literal, '\n'))
			}
			i = end - 1
		}
	}
}
