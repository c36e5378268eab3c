package outline

import (
	"strings"
	"unicode/utf8"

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

// Aliases finds by a byte search the names that `as` gives to identifiers which hold a stem. Some may be types of casts.
func Aliases(text, stem string) (aliases []string) {
	isWord := func(r rune) bool { return r < utf8.RuneSelf && source.IsWordByte(byte(r)) }
	for _, rest, found := strings.Cut(text, stem); found; _, rest, found = strings.Cut(rest, stem) {
		rest = strings.TrimLeftFunc(rest, isWord)
		if renamed, ok := strings.CutPrefix(rest, " as "); ok {
			after := strings.TrimLeftFunc(renamed, isWord)
			if alias := renamed[:len(renamed)-len(after)]; alias != "" && strings.IndexAny(after[:min(len(after), 1)], ";,}\r\n") == 0 {
				aliases = append(aliases, alias)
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
