package macro

import (
	"errors"
	"maps"
	"sort"

	"github.com/abilsp/abilsp/analysis/source"
)

// An Invocation is a use of a macro.
type Invocation struct {
	File       *source.File // a real file, or an expansion
	Start, End int          // the arguments, inside their brackets
	Span       source.Span  // all of it, from the macro's name on
	Crate      string       // what `$crate` becomes; "" for `crate`
}

// Expand writes out the first rule that matches. Macros within the result are left for the caller.
func (r *Rules) Expand(call Invocation) (*source.File, error) {
	if r.err != nil {
		return nil, r.err
	}
	tokens := Lex(call.File.Text, call.Start, call.End)
	var m matcher
	for _, rule := range r.rules {
		matched := captures{}
		end := m.match(rule.matcher, tokens, 0, matched)
		if m.steps > maxSteps {
			return nil, pastLimit("matching it takes more than %d steps", maxSteps)
		}
		if end == len(tokens) {
			w := newWriter(call)
			w.transcribe(rule.body, matched)
			return w.finish()
		}
	}
	return nil, errors.New("no rule of the macro matches")
}

// A Mark tells apart local variables of one name that different expansions wrote, as Rust's hygiene does. It is the
// depth of the expansion whose body holds the name, and 0 for a name that is written in a real file.
type Mark int

// history is what an expansion remembers of how it came about.
type history struct {
	depth int
	marks []markFrom
}

type markFrom struct {
	offset int
	mark   Mark
}

type historyKey struct{}

func historyOf(file *source.File) history {
	if !file.Composed() {
		return history{}
	}
	return source.Derive(file, historyKey{}, func() history { return history{} })
}

func (h history) markAt(offset int) Mark {
	if i := sort.Search(len(h.marks), func(i int) bool { return h.marks[i].offset > offset }); i > 0 {
		return h.marks[i-1].mark
	}
	return 0
}

// MarkAt is the mark of the token at offset.
func MarkAt(file *source.File, offset int) Mark { return historyOf(file).markAt(offset) }

// A writer puts an expansion together.
type writer struct {
	call        Invocation
	from, made  history
	out         source.Composer
	size, count int
	lastEnd     int // of the token before, in the text that it came from
	lastCopied  bool
	err         error
}

func newWriter(call Invocation) *writer {
	w := &writer{call: call, from: historyOf(call.File)}
	if w.made.depth = w.from.depth + 1; w.made.depth > MaxDepth {
		w.err = pastLimit("it expands more than %d levels deep", MaxDepth)
	}
	return w
}

func (w *writer) finish() (*source.File, error) {
	if w.err != nil {
		return nil, w.err
	}
	file := w.out.File(w.call.Span)
	source.Derive(file, historyKey{}, func() history { return w.made })
	return file, nil
}

// spend counts one step of writing, and reports whether there is room for more.
func (w *writer) spend() bool {
	switch w.count++; {
	case w.count > MaxTokens:
		w.err = pastLimit("it expands to more than %d tokens", MaxTokens)
	case w.size > MaxBytes:
		w.err = pastLimit("it expands to more than %d bytes", MaxBytes)
	}
	return w.err == nil
}

func (w *writer) write(text string, from source.Span, mark Mark, joined bool) {
	if !w.spend() {
		return
	}
	if !joined && w.size > 0 {
		w.out.Space()
		w.size++
	}
	if n := len(w.made.marks); n == 0 || w.made.marks[n-1].mark != mark {
		w.made.marks = append(w.made.marks, markFrom{w.size, mark})
	}
	w.out.Add(text, from)
	w.size += len(text)
	w.lastEnd = noMatch
}

// own writes a token of the macro's body. Tokens that touch there still do, which `<<<` needs.
func (w *writer) own(token Token) {
	w.write(token.Text, w.call.Span, Mark(w.made.depth), !w.lastCopied && w.lastEnd == int(token.Start))
	w.lastEnd, w.lastCopied = token.End(), false
}

// copy writes tokens of the invocation.
func (w *writer) copy(tokens Tokens) {
	for _, token := range tokens {
		start := int(token.Start)
		w.write(token.Text, w.call.File.Span(start, token.End()), w.from.markAt(start), w.lastCopied && w.lastEnd == start)
		w.lastEnd, w.lastCopied = token.End(), true
	}
}

func (w *writer) transcribe(body []element, matched captures) {
	for _, e := range body {
		switch {
		case !w.spend():
			return
		case e.repeat != "":
			w.repeat(e, matched)
		case e.variable:
			w.substitute(e.token, matched)
		default:
			w.own(e.token)
			if e.token.Kind == Open {
				w.transcribe(e.inner, matched)
				w.own(e.close)
			}
		}
	}
}

func (w *writer) substitute(name Token, matched captures) {
	value, ok := matched[name.Text]
	switch {
	case name.Text == "crate":
		if w.call.Crate != "" {
			name.Text = w.call.Crate
		}
		w.write(name.Text, w.call.Span, 0, false)
	case !ok: // a variable of a macro that this one defines
		w.own(Token{Text: "$", Start: name.Start - 1})
		w.own(name)
	case value.specifier == "":
		w.err = errors.New("a variable of the macro is used outside its repetition")
	case (value.specifier == "expr" || value.specifier == "expr_2021") && !value.tokens.isOneOperand():
		span := w.call.File.Span(value.tokens.Range())
		w.write("(", source.Span{File: span.File, Start: span.Start, End: span.Start}, 0, false)
		w.copy(value.tokens)
		w.write(")", source.Span{File: span.File, Start: span.End, End: span.End}, 0, true)
	default:
		w.copy(value.tokens)
	}
}

// isOneOperand is true of a single tree and of a macro call, which need no brackets to stay whole.
func (ts Tokens) isOneOperand() bool {
	return ts.After(0) == len(ts) || ts.At(0).Kind == Ident && ts.Is(1, "!") && ts.After(2) == len(ts)
}

func (w *writer) repeat(e element, matched captures) {
	count := noMatch
	for _, name := range e.names {
		if value, ok := matched[name]; ok && value.specifier == "" {
			if count != noMatch && count != len(value.rounds) {
				w.err = errors.New("two variables of the macro repeat unequally often")
				return
			}
			count = len(value.rounds)
		}
	}
	if count == noMatch { // a repetition of a macro that this one defines
		w.own(Token{Text: "$("})
		w.transcribe(e.inner, matched)
		w.own(Token{Text: ")" + e.separator.Text + e.repeat})
		return
	}
	round := maps.Clone(matched)
	for i := 0; i < count && w.spend(); i++ {
		if i > 0 && e.separator.Text != "" {
			w.own(e.separator)
		}
		for _, name := range e.names {
			if value, ok := matched[name]; ok && value.specifier == "" {
				round[name] = value.rounds[i]
			}
		}
		w.transcribe(e.inner, round)
	}
}

// List writes the invocation's arguments as an array, so that the caller can parse those of a built-in macro.
func List(call Invocation) (*source.File, error) {
	w := newWriter(call)
	w.own(Token{Text: "["})
	w.copy(Lex(call.File.Text, call.Start, call.End))
	w.own(Token{Text: "]"})
	return w.finish()
}
