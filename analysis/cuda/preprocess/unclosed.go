package preprocess

import (
	"math"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// An Unclosed is a comment, a conditional or a bracket that is still open where its text ends.
type Unclosed struct {
	Span source.Span // of what opens it; zero if all is closed
	What string      // "comment"
	// Certain is set if no text or option that was not seen can close it, so that the unit does not compile.
	Certain bool
}

// An opening is what a file leaves open, whatever the macros are.
type opening struct {
	start, end int
	what       string
}

// noteUnclosed keeps the first, unless a later one is certain.
func (r *reader) noteUnclosed(span source.Span, what string, certain bool) {
	certain = certain && span.File != nil && !strings.Contains(span.File.Text[span.Start:], fact.Hole) && !isTemplate(span.File.Text)
	if r.out.Unclosed.What == "" || certain && !r.out.Unclosed.Certain {
		r.out.Unclosed = Unclosed{span, what, certain}
	}
}

// isTemplate reports whether a text has the statements of Jinja or Mako, which choose among its lines before it is compiled.
func isTemplate(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "%") && strings.HasPrefix(strings.TrimSpace(line[1:]), "end") ||
			strings.Contains(line, "{%") && strings.Contains(line, "%}") {
			return true
		}
	}
	return false
}

// checkBrackets looks for a bracket without a partner, once the whole unit is read.
func (r *reader) checkBrackets() {
	open := r.runaway
	if open.Kind == End {
		open = unmatched(r.out.Tokens)
	}
	if open.Kind != End {
		span := r.span(open, open)
		r.noteUnclosed(span, "`"+r.texts[open.Word]+"`", span.File != nil && !r.mayBeClosed(span, r.texts[open.Word]))
	}
}

// unmatched is a bracket that is never closed, or the zero Token.
func unmatched(tokens []Token) Token {
	var open []int
	for i := range tokens {
		switch word := tokens[i].Word; word {
		case '(', '[', '{':
			open = append(open, i)
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 && closerOf(tokens[open[last]].Word) == word {
				open = open[:last]
			}
		}
	}
	if len(open) == 0 {
		return Token{}
	}
	return tokens[open[len(open)-1]]
}

func closerOf(opener Word) Word { return Word(")]}"[strings.IndexByte("([{", byte(opener))]) }

// mayBeClosed reports whether a branch not taken, a header not found or a macro not defined may close a bracket.
func (r *reader) mayBeClosed(at source.Span, opener string) bool {
	if slices.ContainsFunc(r.out.Unresolved, func(i Include) bool { return i.Span.File == at.File && i.Span.Start > at.Start }) {
		return true
	}
	for line := range strings.Lines(at.File.Text[at.End:]) {
		name, rest := cutWord(line)
		rest = strings.TrimSpace(rest)
		alone := isBlank(rest) || rest == ";" || rest == "();" || strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")")
		if alone && name != strings.ToLower(name) && name == strings.ToUpper(name) && !r.entry(r.intern(name)).defined &&
			(r.unsure || slices.Contains(r.mayDefine, name)) {
			return true
		}
	}
	return r.branchesMayBalance(at.File, Word(opener[0]))
}

// branchesMayBalance reports whether a file's conditionals change how many of a bracket are open, and some choice of
// branches leaves none.
func (r *reader) branchesMayBalance(file *source.File, opener Word) bool {
	type conditional struct{ before, least, most, start int }
	var (
		around        []conditional
		depth, offset int
		varies        bool
	)
	count := func(end int) {
		l := lexer{text: file.Text[:end], pos: offset, inFile: true}
		for t := r.lex(&l); t.Kind != End; t = r.lex(&l) {
			switch t.Word {
			case opener:
				depth++
			case closerOf(opener):
				depth--
			}
		}
	}
	directives := outlineOf(file).directives
	for i, d := range directives {
		count(int(d.start))
		offset = int(d.end)
		last := len(around) - 1
		if d.kind.opens() {
			around = append(around, conditional{before: depth, least: math.MaxInt, most: math.MinInt, start: i})
		}
		if !d.kind.continues() || last < 0 {
			continue
		}
		c := &around[last]
		c.least, c.most = min(c.least, depth), max(c.most, depth)
		if d.kind != doEndif {
			depth, c.start = c.before, i
			continue
		}
		if begun := directives[c.start]; begun.kind != doElse && !begun.guard {
			c.least, c.most = min(c.least, c.before), max(c.most, c.before)
		}
		depth, varies, around = c.least, varies || c.least != c.most, around[:last]
	}
	count(len(file.Text))
	return varies && depth <= 0
}
