package outline

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/source"
)

// A Meta is an attribute, a cfg predicate or a macro call, taken apart.
type Meta struct {
	Name     string // the last segment of its path
	Argument string // what follows `=`, or stands between its brackets
}

// ParseMeta reads `name`, `name = value`, `name(arguments)` or `name!(arguments)`.
func ParseMeta(text string) Meta {
	var meta Meta
	for s := scan(text, Range{End: len(text)}); ; {
		switch t := s.next(); {
		case t.kind == word:
			meta.Name = t.name()
		case t.text == "=":
			meta.Argument = strings.TrimSpace(text[t.end():])
			return meta
		case t.kind == group:
			meta.Argument = text[t.inside().Start:t.inside().End]
			return meta
		case t.text != "::" && t.text != "!":
			return meta
		}
	}
}

// Split cuts text at the commas that are in no brackets. The parts have no comments or spaces at their ends.
func Split(text string) []string {
	var parts []string
	for _, part := range split(text, Range{End: len(text)}) {
		parts = append(parts, text[part.Start:part.End])
	}
	return parts
}

func split(text string, within Range) []Range {
	var parts []Range
	part := Range{Start: -1}
	for s := scan(text, within); ; {
		t := s.next()
		if t.kind != end && t.text != "," {
			if part.End = t.end(); part.Start < 0 {
				part.Start = t.start
			}
			continue
		}
		if part.Start >= 0 {
			parts, part.Start = append(parts, part), -1
		}
		if t.kind == end {
			return parts
		}
	}
}

// Unquote gives the value of a string literal, or of concat! and stringify!.
func Unquote(text string) (value string, ok bool) { return macro.Lex(text, 0, len(text)).Text() }

// Aliases lists the names that `as` gives to a word in some code. Some may be the types of casts.
func Aliases(text, word string) (aliases []string) {

	for at := source.IndexWord(text, word); at >= 0; at = source.IndexWord(text, word) {
		text = text[at+len(word):]
		if s := scan(text, Range{End: len(text)}); s.take("as") {
			if alias := s.step(); s.at(';') || s.at(',') || s.at('}') {
				aliases = append(aliases, alias.text)
			}
		}
	}
	return aliases
}

// Words counts the identifiers of a text, apart from those in comments and strings.
func Words(text string) map[string]int {
	counts := map[string]int{}
	s := scan(text, Range{End: len(text)})
	for t := s.step(); t.kind != end; t = s.step() {
		if t.kind == word {
			counts[t.name()]++
		}
	}
	return counts
}
