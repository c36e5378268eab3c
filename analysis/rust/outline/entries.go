package outline

import (
	"slices"
	"strings"
)

// longestOpening is how many qualifiers, or segments of a macro's path, an item may start with.
const longestOpening = 16

func scanItems(text string, within Range) *List {
	list, s := &List{Range: within}, scan(text, within)
	for s.skipTrivia(); s.pos < len(s.text); s.skipTrivia() {
		start := s.pos
		if entry := s.entry(list); entry != nil {
			list.Entries = append(list.Entries, entry)
			continue
		}
		if s.pos == start {
			stray := s.next()
			list.Broken = list.Broken || stray.text != ";"
		}
	}
	list.Broken = list.Broken || s.unclosed > 0
	return list
}

func scanVariants(text string, within Range) *List {
	list := &List{Range: within}
	for _, part := range split(text, within) {
		s, entry := scan(text, part), &Entry{Kind: Variant, Start: part.Start, End: part.End, Visibility: "pub", text: text}
		s.attributes(entry, list)
		if name := s.next(); name.kind == word {
			entry.Keyword = name.start
			entry.setName(name)
			list.Entries = append(list.Entries, entry)
		}
	}
	return list
}

// scanBlocks walks statements, and tries for an item wherever one may start.
func scanBlocks(text string, within Range) []*List {
	type block struct {
		start int
		list  *List
	}
	var lists []*List
	open, s := []block{{start: within.Start}}, scan(text, within)
	for atStart := true; ; {
		top := &open[len(open)-1]
		if atStart && s.mayStartItem() {
			if entry := s.entry(nil); entry != nil {
				if entry.Kind == MacroCall && IsStandardMacro(entry.Name) {
					if entry.Name == "vec" { // its elements are ordinary code
						s.pos, atStart = entry.Body.Start-1, false
					}
					continue
				}
				if top.list == nil {
					top.list = &List{Range: Range{Start: top.start, End: within.End}}
					lists = append(lists, top.list)
				}
				top.list.Entries = append(top.list.Entries, entry)
				continue
			}
		}
		t := s.step()
		switch atStart = t.text == "{" || t.text == "}" || t.text == ";"; {
		case t.kind == end:
			slices.SortFunc(lists, func(a, b *List) int { return a.Start - b.Start })
			return lists
		case t.text == "{":
			open = append(open, block{start: t.end()})
		case t.text == "}" && len(open) > 1:
			if top.list != nil {
				top.list.End = t.start
			}
			open = open[:len(open)-1]
		case t.text == "!" && t.start > 0 && text[t.start-1] > ' ' && strings.HasPrefix(strings.TrimLeft(s.text[s.pos:], " "), "{"):
			s.next() // a macro's tokens, which may only look like items
		}
	}
}

// mayStartItem rules out most statements without making an Entry.
func (s *scanner) mayStartItem() bool {
	ahead := *s
	switch first := ahead.step().text; first {
	case "#", "::", "pub", "use", "extern", "impl":
		return true
	default:
		return kindOf(first) != 0 || isQualifier(first) || ahead.at('!') || ahead.at(':')
	}
}

// entry takes an item. If none starts here it takes only the attributes. Inner ones go to list, if there is one.
func (s *scanner) entry(list *List) *Entry {
	s.skipTrivia()
	entry := &Entry{Start: s.pos, text: s.text}
	s.attributes(entry, list)
	start := s.pos
	if !s.declaration(entry) {
		s.pos = start
		return nil
	}
	entry.End = s.pos
	return entry
}

func (s *scanner) attributes(entry *Entry, list *List) {
	for s.skipTrivia(); strings.HasPrefix(s.text[s.pos:], "#"); s.skipTrivia() {
		s.pos++
		inner := s.take("!")
		if !s.at('[') {
			continue
		}
		inside := s.next().inside()
		switch text := s.text[inside.Start:inside.End]; {
		case !inner:
			entry.Attributes = append(entry.Attributes, text)
		case list != nil:
			list.Attributes = append(list.Attributes, text)
			s.skipTrivia()
			entry.Start = s.pos
		}
	}
}

// at reports whether the next token starts with c.
func (s *scanner) at(c byte) bool {
	s.skipTrivia()
	return s.pos < len(s.text) && s.text[s.pos] == c
}

// take takes the next token if it is the given one.
func (s *scanner) take(text string) bool {
	ahead := *s
	if ahead.step().text != text {
		return false
	}
	s.pos = ahead.pos
	return true
}

func kindOf(keyword string) Kind {
	switch keyword {
	case "fn":
		return Function
	case "const":
		return Const
	case "static":
		return Static
	case "struct":
		return Struct
	case "union":
		return Union
	case "enum":
		return Enum
	case "type":
		return Alias
	case "trait":
		return Trait
	case "mod":
		return Module
	}
	return 0
}

// declaration takes an item's qualifiers and the rest of it, or reports that there is none.
func (s *scanner) declaration(entry *Entry) bool {
	for range longestOpening {
		t := s.step()
		entry.Keyword = t.start
		ahead := *s
		after := ahead.step()
		switch {
		case t.text == "::" || t.kind == word && (after.text == "!" || after.text == "::") && t.text != "use" && t.text != "impl":
			return s.macro(entry, t)
		case t.text == "pub":
			if entry.Visibility = "pub"; after.text == "(" {
				entry.Visibility = "pub("
				s.next()
			}
		case t.text == "extern" && after.text == "crate", t.text == "use":
			entry.Kind = Use
			s.toSemicolon()
			return true
		case t.text == "extern":
			if entry.ABI = "C"; after.kind == literal {
				entry.ABI = strings.Trim(s.step().text, `r#"`)
			}
			if s.at('{') {
				entry.Kind, entry.Body = ExternBlock, s.next().inside()
				return true
			}
		case isQualifier(t.text) && (t.text != "const" || isQualifier(after.text) || after.text == "fn" || after.text == "extern"):
			entry.Const = entry.Const || t.text == "const"
		case t.text == "impl":
			entry.Kind = Impl
			s.toBody(entry)
			return true
		case kindOf(t.text) != 0 && after.kind == word:
			s.named(entry, kindOf(t.text))
			return true
		default:
			return false
		}
	}
	return false
}

func isQualifier(text string) bool {
	return text == "unsafe" || text == "safe" || text == "const" || text == "async" || text == "default" || text == "auto"
}

func (e *Entry) setName(name token) {
	e.Name, e.NameRange = name.name(), Range{Start: name.start, End: name.end()}
}

func (s *scanner) named(entry *Entry, kind Kind) {
	if kind == Static && !s.take("ref") { // as lazy_static! has it
		entry.Mutable = s.take("mut")
	}
	entry.Kind = kind
	entry.setName(s.step())
	if kind == Const || kind == Static || kind == Alias {
		start := s.pos
		s.toSemicolon()
		entry.Body = Range{Start: start, End: s.pos}
		return
	}
	s.toBody(entry)
}

// macro takes a macro's definition or call, whose first token has been taken.
func (s *scanner) macro(entry *Entry, t token) bool {
	if t.text == "::" {
		t = s.step()
	}
	for ; t.kind == word && len(entry.Path) < longestOpening; t = s.step() {
		entry.Path = append(entry.Path, t.name())
		entry.setName(t)
		if !s.take("::") {
			break
		}
	}
	if t.kind != word || !s.take("!") || isKeywordBeforeNot(t.text) {
		return false
	}
	if entry.Kind = MacroCall; t.text == "macro_rules" {
		entry.Kind, entry.Path = Macro, nil
		entry.setName(s.step())
	}
	arguments := s.next()
	entry.Body = arguments.inside()
	if arguments.kind != group {
		return false
	}
	ahead := *s
	return arguments.opens('{') || s.take(";") || ahead.step().kind == end
}

// startsItem reports whether a token cannot be part of the item before it. It ends one that is half typed.
func startsItem(t token) bool {
	return t.text == "#" || t.text == "pub" || t.text == "struct" || t.text == "enum" || t.text == "mod"
}

func (s *scanner) toSemicolon() {
	for {
		before := s.pos
		if t := s.next(); startsItem(t) {
			s.pos = before
			return
		} else if t.kind == end || t.text == ";" {
			return
		}
	}
}

// toBody takes tokens up to a semicolon, or to the braces that are not among generic arguments.
func (s *scanner) toBody(entry *Entry) {
	for angles := 0; ; {
		before := s.pos
		switch t := s.next(); {
		case startsItem(t):
			s.pos = before
			return
		case t.kind == end || t.text == ";":
			return
		case t.text == "<":
			angles++
		case t.text == ">":
			angles--
		case t.opens('{') && angles <= 0:
			entry.Body = t.inside()
			return
		}
	}
}
