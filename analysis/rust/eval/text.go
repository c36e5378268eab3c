package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/flow"
	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A text is a string or a path.
type text struct {
	pieces
	needsCaller bool        // a hole in it is a parameter
	composed    bool        // put together at run time
	span        source.Span // between the quotes, if it is one literal
	home        string      // the folder of the crate in which it was written
	asFile      *source.File
}

type pieces = source.Text

// unplaced is a string that is written nowhere.
func unplaced(text string) source.Text { return source.NewText(text, source.Span{}) }

// file composes the text, so that a finding in it lands where that part was written.
func (t *text) file(home source.Span) *source.File {
	if t.asFile == nil {
		t.asFile = t.File(t.Start().Or(home))
	}
	return t.asFile
}

func (e *evaluator) newText(parts ...source.Text) *value {
	return &value{typ: strType, shape: &text{pieces: source.Concat(parts...), home: e.crate().Folder}}
}

func (e *evaluator) stringLiteral(node grammars.Node) *value {
	var runs []source.Text
	for run := range macro.Unquote(node.Text()) {
		runs = append(runs, source.NewText(run.Text, e.scope.File.Span(node.Start()+run.Start, node.Start()+run.End)))
	}
	literal := e.newText(runs...)
	opening := node.Text()[:strings.IndexAny(node.Text(), `"'`)+1]
	literal.shape.(*text).span = e.scope.File.Span(node.Start()+len(opening), node.End()-1-strings.Count(opening, "#"))
	return literal
}

// textOf is how a value that is no choice prints.
func (e *evaluator) textOf(v *value) *text {
	switch shape := v.shape.(type) {
	case *text:
		return shape
	case number:
		return &text{pieces: unplaced(strconv.FormatInt(int64(shape), 10))}
	}
	return &text{pieces: unplaced(fact.Hole), needsCaller: v.fromCaller && !e.isNumeric(v.typ) && !isOwn(e.pointee(v.typ).Def)}
}

// plainText is the string that v is for certain, or "".
func (e *evaluator) plainText(v *value) string {
	if known, ok := e.force(v).shape.(*text); ok && known.Known() {
		return known.Text
	}
	return ""
}

// concatenate joins values as they print.
func (e *evaluator) concatenate(parts ...*value) *value {
	// In `concat!(include_str!("k.ptx"), "\0")` the NUL is only for C, and must not hide which file this is.
	rest := slices.DeleteFunc(slices.Clone(parts), func(v *value) bool { t, ok := v.shape.(*text); return ok && t.Text == "" })
	if len(rest) == 2 && peek(rest[1]).label() == strconv.Quote("\x00") && e.isText(rest[0].typ) {
		return rest[0]
	}
	return e.combine(parts, func(texts []source.Text) ([]source.Text, bool) { return texts, true })
}

// combine makes one string of each combination of the strings that parts can be. Compose gives its runs, or fails.
func (e *evaluator) combine(parts []*value, compose func([]source.Text) (runs []source.Text, ok bool)) *value {
	texts, given := make([]*text, len(parts)), make([]source.Text, len(parts))
	var from func(i int) *value
	from = func(i int) *value {
		if i < len(parts) {
			return e.each(parts[i], func(v *value) *value {
				texts[i] = e.textOf(v)
				given[i] = texts[i].pieces
				return from(i + 1)
			})
		}
		runs, ok := compose(given)
		size, count := 0, 0
		for _, run := range runs {
			size, count = size+len(run.Text), count+run.PartCount()
		}
		if !ok || size > source.MaxText || count > maxTextPieces || !e.Spend((count+size/128)*flow.LookCost) {
			return e.opaque(strType)
		}
		made := &text{pieces: source.Concat(runs...), composed: true, home: e.crate().Folder}
		made.needsCaller = slices.ContainsFunc(texts, func(t *text) bool { return t.needsCaller })
		if len(texts) > 0 && texts[0].home != "" {
			made.home = texts[0].home
		}
		return &value{typ: strType, shape: made}
	}
	return e.later(strType, func() *value { return from(0) })
}

// replace is str::replace.
func (e *evaluator) replace(in, old, with *value) *value {
	return e.combine([]*value{in, old, with}, func(texts []source.Text) (runs []source.Text, ok bool) {
		whole, pattern := texts[0], texts[1]
		if pattern.Text == "" || !pattern.Known() || strings.Count(whole.Text, pattern.Text) > maxTextPieces {
			return nil, false
		}
		for _, between := range whole.Split(pattern.Text) {
			runs = append(runs, between, texts[2])
		}
		return runs[:len(runs)-1], true
	})
}

// rewrite maps a string that is wholly known.
func (e *evaluator) rewrite(v *value, f func(string) string) *value {
	return e.combine([]*value{v}, func(texts []source.Text) ([]source.Text, bool) {
		return []source.Text{unplaced(f(texts[0].Text))}, texts[0].Known()
	})
}

// format fills in a format string. A placeholder that has a format of its own is a hole, but for a variant's `{:?}`.
func (e *evaluator) format(template *text, argument func(name string) *value) *value {
	var parts []*value
	whole, from, position := template.Text, 0, 0
	for at := 0; at < len(whole) && e.Spend(flow.LookCost); at++ {
		if whole[at] != '{' && whole[at] != '}' {
			continue
		}
		parts = append(parts, e.newText(template.Slice(from, at)))
		end := strings.IndexByte(whole[at:], '}')
		if at+1 < len(whole) && whole[at+1] == whole[at] || end <= 0 {
			at++
			from = at
			continue
		}
		name, style, _ := strings.Cut(whole[at+1:at+end], ":")
		if name = strings.TrimSpace(name); name == "" {
			name = strconv.Itoa(position)
			position++
		}
		parts = append(parts, e.styled(argument(name), style))
		at += end
		from = at + 1
	}
	return e.concatenate(append(parts, e.newText(template.Slice(from, len(whole))))...)
}

func (e *evaluator) styled(v *value, style string) *value {
	if style == "" {
		return e.displayed(v)
	}
	return e.derive(v, strType, func(v *value) *value {
		known, ok := v.shape.(*record)
		isUnitVariant := ok && known.variant != "" && len(known.fields) == 0
		if isUnitVariant && style == "?" && e.ownFormat(v.typ, "Debug") == nil {
			return e.newText(unplaced(known.variant))
		}
		return e.opaque(strType)
	})
}
