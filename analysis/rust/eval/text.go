package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A text is a string or a path, in pieces that remember where they were written.
type text struct {
	pieces   []piece
	size     int
	composed bool        // put together at run time
	span     source.Span // between the quotes, if it is one literal
	home     string      // the folder of the crate in which it was written
	asFile   *source.File
}

type piece struct {
	text       string // fact.Hole for what is not known
	span       source.Span
	fromCaller bool
}

func (t *text) String() string {
	if len(t.pieces) == 1 {
		return t.pieces[0].text
	}
	var out strings.Builder
	for _, p := range t.pieces {
		out.WriteString(p.text)
	}
	return out.String()
}

func (t *text) hasHole() bool {
	return slices.ContainsFunc(t.pieces, func(p piece) bool { return p.text == fact.Hole })
}

func (t *text) needsCaller() bool {
	return slices.ContainsFunc(t.pieces, func(p piece) bool { return p.fromCaller })
}

func (t *text) add(pieces ...piece) {
	for _, p := range pieces {
		t.size += len(p.text)
	}
	t.pieces = append(t.pieces, pieces...)
}

// cut is the pieces from one offset of the text up to another.
func (t *text) cut(start, end int) []piece {
	var pieces []piece
	for _, p := range t.pieces {
		if from, to := max(start, 0), min(end, len(p.text)); from < to {
			if p.span.End-p.span.Start == len(p.text) {
				p.span.Start, p.span.End = p.span.Start+from, p.span.Start+to
			}
			pieces = append(pieces, piece{p.text[from:to], p.span, p.fromCaller})
		}
		start, end = start-len(p.text), end-len(p.text)
	}
	return pieces
}

// file composes the text, so that a finding in it lands where that part was written.
func (t *text) file(home source.Span) *source.File {
	if t.asFile == nil {
		t.asFile = t.wholeFile()
	}
	if t.asFile != nil {
		return t.asFile
	}
	var composer source.Composer
	for _, p := range t.pieces {
		composer.Add(p.text, p.span)
	}
	if len(t.pieces) > 0 {
		home = t.pieces[0].span.Or(home)
	}
	t.asFile = composer.File(home)
	return t.asFile
}

func (e *evaluator) newText(pieces ...piece) *value {
	t := &text{home: e.crate().Folder}
	t.add(pieces...)
	return &value{typ: strType, shape: t}
}

func (e *evaluator) stringLiteral(node grammars.Node) *value {
	var pieces []piece
	for run := range macro.Unquote(node.Text()) {
		pieces = append(pieces, piece{text: run.Text, span: e.scope.File.Span(node.Start()+run.Start, node.Start()+run.End)})
	}
	literal := e.newText(pieces...)
	opening := node.Text()[:strings.IndexAny(node.Text(), `"'`)+1]
	literal.shape.(*text).span = e.scope.File.Span(node.Start()+len(opening), node.End()-1-strings.Count(opening, "#"))
	return literal
}

// textOf is how a value that is no choice prints.
func (e *evaluator) textOf(v *value) *text {
	var printed text
	switch shape := v.shape.(type) {
	case *text:
		return shape
	case number:
		printed.add(piece{text: strconv.FormatInt(int64(shape), 10)})
	default:
		printed.add(piece{text: fact.Hole, fromCaller: v.fromCaller && !e.isNumeric(v.typ) && !isOwn(e.pointee(v.typ).Def)})
	}
	return &printed
}

// plainText is the string that v is for certain, or "".
func (e *evaluator) plainText(v *value) string {
	if known, ok := e.force(v).shape.(*text); ok && !known.hasHole() {
		return known.String()
	}
	return ""
}

// concatenate joins values as they print.
func (e *evaluator) concatenate(parts ...*value) *value {
	// A NUL is added only for C's sake, and must not hide which file a module's contents are.
	rest := slices.DeleteFunc(slices.Clone(parts), func(v *value) bool { t, ok := v.shape.(*text); return ok && t.size == 0 })
	if len(rest) == 2 && peek(rest[1]).label() == strconv.Quote("\x00") && e.isText(rest[0].typ) {
		return rest[0]
	}
	return e.combine(parts, func(texts []*text) *text {
		joined := &text{}
		for _, t := range texts {
			joined.add(t.pieces...)
		}
		return joined
	})
}

// combine makes one string of each combination of the strings that parts can be.
func (e *evaluator) combine(parts []*value, compose func([]*text) *text) *value {
	texts := make([]*text, len(parts))
	var from func(i int) *value
	from = func(i int) *value {
		if i < len(parts) {
			return e.each(parts[i], func(v *value) *value {
				texts[i] = e.textOf(v)
				return from(i + 1)
			})
		}
		made := compose(texts)
		if made == nil || made.size > maxTextSize || len(made.pieces) > maxTextPieces || !e.spend(len(made.pieces)*lookCost) {
			return e.opaque(strType)
		}
		made.composed, made.home = true, e.crate().Folder
		if len(texts) > 0 && texts[0].home != "" {
			made.home = texts[0].home
		}
		return &value{typ: strType, shape: made}
	}
	return e.later(strType, func() *value { return from(0) })
}

// replace is str::replace.
func (e *evaluator) replace(in, old, with *value) *value {
	return e.combine([]*value{in, old, with}, func(texts []*text) *text {
		whole, pattern := texts[0].String(), texts[1].String()
		if pattern == "" || texts[1].hasHole() {
			return nil
		}
		replaced := &text{}
		for at := 0; e.spend(len(texts[0].pieces) * lookCost); {
			next := strings.Index(whole[at:], pattern)
			if next < 0 {
				replaced.add(texts[0].cut(at, len(whole))...)
				return replaced
			}
			replaced.add(texts[0].cut(at, at+next)...)
			if replaced.add(texts[2].pieces...); len(replaced.pieces) > maxTextPieces {
				break
			}
			at += next + len(pattern)
		}
		return nil
	})
}

// rewrite maps a string that is wholly known.
func (e *evaluator) rewrite(v *value, f func(string) string) *value {
	return e.combine([]*value{v}, func(texts []*text) *text {
		if texts[0].hasHole() {
			return nil
		}
		var rewritten text
		rewritten.add(piece{text: f(texts[0].String())})
		return &rewritten
	})
}

// format fills in a format string. A placeholder that has a format of its own is a hole, but for a variant's `{:?}`.
func (e *evaluator) format(template *text, argument func(name string) *value) *value {
	var parts []*value
	whole, from, position := template.String(), 0, 0
	for at := 0; at < len(whole) && e.spend(lookCost); at++ {
		if whole[at] != '{' && whole[at] != '}' {
			continue
		}
		parts = append(parts, e.newText(template.cut(from, at)...))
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
	return e.concatenate(append(parts, e.newText(template.cut(from, len(whole))...))...)
}

func (e *evaluator) styled(v *value, style string) *value {
	if style == "" {
		return e.displayed(v)
	}
	return e.derive(v, strType, func(v *value) *value {
		if known, ok := v.shape.(*record); ok && style == "?" && known.variant != "" && len(known.fields) == 0 && e.ownFormat(v.typ, "Debug") == nil {
			return e.newText(piece{text: known.variant})
		}
		return e.opaque(strType)
	})
}
