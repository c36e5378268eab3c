// Package outline divides a Python file into statements by a byte scan, some hundred times as fast as parsing it, so
// that only the statements that are needed get parsed. An outline depends on its file alone, and goroutines share it.
package outline

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// maxClassNesting is how deep classes within classes are outlined.
const maxClassNesting = 16

// Kind is what a statement does.
type Kind uint8

// The kinds of statement.
const (
	Effect     Kind = iota // an expression, or an assignment to an attribute or an item
	Assignment             // binds plain names
	Imports
	Function
	Class
	Compound // if, for, while, try, with or match
)

// A Statement is one statement of a module or of a class body, with all that is nested in it.
type Statement struct {
	source.Span // decorators included
	Kind        Kind

	NameSpan   source.Span // of a Function or a Class
	Decorators []source.Span
	Members    []*Statement // of a Class

	prose     int  // the bytes that Size leaves out
	docstring line // zero for none
	header    line // the first line after the decorators

	parseOnce, mentionsOnce, writesOnce, marksOnce, bindsOnce, leadsOnce sync.Once
	binds                                                                []string
	leads                                                                []Lead
	marks                                                                uint8
	tree                                                                 grammars.Node
	mentions, writes                                                     []string
}

// Name is what a Function or a Class is called.
func (s *Statement) Name() string { return s.NameSpan.Text() }

// IsDefinition reports whether s is a Function or a Class.
func (s *Statement) IsDefinition() bool { return s.Kind == Function || s.Kind == Class }

// Extends reports whether s is a Class that names another among its bases.
func (s *Statement) Extends(base string) bool {
	return s.Kind == Class && source.IndexWord(s.File.Text[s.NameSpan.End:s.header.end], base) >= 0
}

// Size is the length of the statement in bytes, without its docstring and the middle of its long strings.
func (s *Statement) Size() int { return s.End - s.Start - s.prose }

// Marks keeps what a client makes of the statement's words. That must depend on its file alone.
func (s *Statement) Marks(compute func(*Statement) uint8) uint8 {
	s.marksOnce.Do(func() { s.marks = compute(s) })
	return s.marks
}

// An Outline is the top level of a file.
type Outline struct {
	Statements []*Statement
	Imports    []Import // all of them, in functions too

	globals  map[string]bool // the names in `global` statements
	starred  bool            // it imports `*`
	binders  map[string][]int
	imported map[string][]Import
}

type outlineKey struct{}

// Of outlines a file, once.
func Of(file *source.File) *Outline {
	return source.Derive(file, outlineKey{}, func() *Outline {
		lines := slices.AppendSeq(make([]line, 0, len(file.Text)/48), logicalLines(file.Text, 0))
		o := &Outline{Statements: group(file, lines, 0), globals: map[string]bool{}, binders: map[string][]int{}, imported: map[string][]Import{}}
		for _, l := range lines {
			if code := file.Text[l.start:l.end]; strings.HasPrefix(code, "global ") {
				for _, name := range chains(code) {
					o.globals[name] = true
				}
			}
			o.Imports = append(o.Imports, ReadImports(file.Span(l.start, l.end))...)
			// A module that puts another in its own place offers all of that one's names.
			if other, ok := strings.CutPrefix(file.Text[l.start:l.end], standIn); ok && l.indent == 0 {
				if i := slices.IndexFunc(o.Imports, func(one Import) bool { return one.Bound == other }); i >= 0 {
					o.Imports = append(o.Imports, Import{Span: file.Span(l.start, l.end), Bound: "*", Module: o.Imports[i].path()})
				}
			}
		}
		for _, one := range o.Imports {
			o.imported[one.Bound] = append(o.imported[one.Bound], one)
		}
		o.starred = len(o.imported["*"]) > 0
		for i, statement := range o.Statements {
			for _, name := range statement.Binds() {
				o.binders[name] = append(o.binders[name], i)
			}
		}
		return o
	})
}

// Binders lists the statements that may bind a name, by their index.
func (o *Outline) Binders(name string) []int { return o.binders[name] }

// MayBind reports whether a name can be one of the module's globals.
func (o *Outline) MayBind(name string) bool {
	return o.starred || len(o.binders[name]) > 0 || o.globals[name]
}

// ImportsOf lists the imports that bind a name, in any scope.
func (o *Outline) ImportsOf(name string) []Import { return o.imported[name] }

// ImportsAt lists the imports whose names code at an offset can use: those of the top level, and the earlier ones of
// its own function.
func (o *Outline) ImportsAt(offset int) []Import {
	return slices.DeleteFunc(slices.Clone(o.Imports), func(one Import) bool {
		s := innermost(o.Statements, one.Span.Start)
		return one.Span.Start > offset || s == nil || s.IsDefinition() && offset >= s.End || strings.Contains(s.File.Text[s.Start:s.header.end], "TYPE_CHECKING")
	})
}

// innermost is the statement or the member of a class that holds an offset, or nil.
func innermost(statements []*Statement, offset int) *Statement {
	for _, s := range statements {
		if s.Start <= offset && offset < s.End {
			return cmp.Or(innermost(s.Members, offset), s)
		}
	}
	return nil
}

type nestedKey int

// Nested outlines the definition that starts where a span does, in a function or under a compound statement.
func Nested(span source.Span) *Statement {
	return source.Derive(span.File, nestedKey(span.Start), func() *Statement {
		var lines []line
		text := span.File.Text
		for l := range logicalLines(text, strings.LastIndexByte(text[:span.Start], '\n')+1) {
			if l.start >= span.End && len(lines) > 0 && l.indent <= lines[0].indent {
				break
			}
			lines = append(lines, l)
		}
		if statements := group(span.File, lines, 0); len(statements) > 0 {
			return statements[0]
		}
		return &Statement{Span: span}
	})
}

// group gathers lines into the statements that start at the first one's indentation.
func group(file *source.File, lines []line, nesting int) []*Statement {
	var statements []*Statement
	for len(lines) > 0 {
		s := &Statement{Span: file.Span(lines[0].start, lines[0].end)}
		for ; len(lines) > 1 && file.Text[lines[0].start] == '@'; lines = lines[1:] {
			s.Decorators = append(s.Decorators, file.Span(lines[0].start+1, lines[0].end))
		}
		s.header = lines[0]
		count := 1
		for count < len(lines) && continues(file.Text, s.header, lines[count]) {
			count++
		}
		s.End = lines[count-1].end
		s.classify()
		if s.IsDefinition() && count > 2 && strings.HasSuffix(file.Text[:lines[1].end], `"""`) && FirstWord(strings.TrimPrefix(file.Text[lines[1].start:], "r")) == "" {
			s.docstring = lines[1]
		}
		if s.prose = s.docstring.end - s.docstring.start; s.Kind == Function {
			for _, l := range lines[1:count] {
				if l != s.docstring {
					middles(file.Text, l, func(start, end int) { s.prose += end - start })
				}
			}
		}
		if s.Kind == Class && nesting < maxClassNesting {
			s.Members = group(file, lines[1:count], nesting+1)
		}
		statements, lines = append(statements, s), lines[count:]
	}
	return statements
}

func continues(text string, header, next line) bool {
	switch FirstWord(text[next.start:]) {
	case "elif", "else", "except", "finally":
		return next.indent >= header.indent
	}
	return next.indent > header.indent
}

func (s *Statement) classify() {
	code := s.File.Text[s.header.start:s.header.end]
	rest := strings.TrimPrefix(code, "async ")
	switch keyword := FirstWord(rest); keyword {
	case "def", "class":
		if s.Kind = Function; keyword == "class" {
			s.Kind = Class
		}
		start := skipBlanks(s.File.Text, s.header.end-len(rest)+len(keyword))
		s.NameSpan = s.File.Span(start, start+len(FirstWord(s.File.Text[start:])))
	case "import", "from":
		s.Kind = Imports
	case "if", "for", "while", "try", "with":
		s.Kind = Compound
	default:
		if s.End > s.header.end {
			s.Kind = Compound
		} else if len(boundBy(code)) > 0 {
			s.Kind = Assignment
		}
	}
}

// LineAt finds the start of the logical line that holds an offset. It gives false if no statement can be put before it.
func LineAt(file *source.File, offset int) (start int, ok bool) {
	for l := range logicalLines(file.Text, 0) {
		if l.end > offset {
			return l.start, !slices.Contains([]string{"elif", "else", "except", "def", "case", ""}, FirstWord(file.Text[l.start:]))
		}
	}
	return 0, false
}
