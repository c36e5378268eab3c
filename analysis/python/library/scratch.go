package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// This file finds scratch space: memory whose dtype only sets its size, since the host neither fills nor reads it.

// scratchState is what a reader keeps of such memory until the end.
type scratchState struct {
	blanks []*blank
	sent   map[*bool][]source.Span // by a blank's isScratch, the arguments that pass it
}

// A blank is the memory that `empty` or `zeros` makes.
type blank struct {
	made, target source.Span // the call, and what it is assigned to
	isScratch    bool        // settled at the end
}

// blankFrom is the blank that a call of a routine makes, or nil.
func (r *reader) blankFrom(routine string, call *eval.Call) *blank {
	wrapsMemory := hasKeyword(call, "gpudata") || hasKeyword(call, "memptr") || hasKeyword(call, "buffer")
	if !strings.HasPrefix(routine, "empty") && !strings.HasPrefix(routine, "zeros") || wrapsMemory || !call.Span.Exists() {
		return nil
	}
	b := &blank{made: call.Whole(), target: call.Target}
	r.blanks = append(r.blanks, b)
	return b
}

func (s *scratchState) noteSent(call *fact.Call) {
	for _, arg := range call.Args {
		if arg.Scratch != nil && !slices.Contains(s.sent[arg.Scratch], arg.Span) {
			if s.sent == nil {
				s.sent = map[*bool][]source.Span{}
			}
			s.sent[arg.Scratch] = append(s.sent[arg.Scratch], arg.Span)
		}
	}
}

func (r *reader) finishScratch() {
	// One place makes a blank each time that it is evaluated.
	arguments, settled := map[source.Span][]source.Span{}, map[source.Span]bool{}
	for _, b := range r.blanks {
		arguments[b.made] = append(arguments[b.made], r.sent[&b.isScratch]...)
	}
	for _, b := range r.blanks {
		if _, done := settled[b.made]; !done && len(arguments[b.made]) > 0 {
			settled[b.made] = r.isScratch(b, arguments[b.made])
		}
		b.isScratch = settled[b.made]
	}
}

func (r *reader) isScratch(b *blank, arguments []source.Span) bool {
	isSent := func(span source.Span) bool {
		return slices.ContainsFunc(arguments, func(argument source.Span) bool { return argument.Contains(span) })
	}
	if !b.target.Exists() {
		return isSent(b.made)
	}
	return r.onlyUsed(b.target, func(use grammars.Node) bool {
		return isSent(b.target.File.Span(use.Start(), use.End())) || ignoresElements(use)
	})
}

// ignoresElements reports whether a use of an array is the same for any dtype: it measures, clears or reinterprets it.
func ignoresElements(use grammars.Node) bool {
	isZero := func(n grammars.Node) bool { return n.Text() == "0" || n.Text() == "0.0" }
	switch user := use.Parent(); user.Kind() {
	case "attribute":
		name, first := user.Field("attribute").Text(), user.Parent().Field("arguments").Named(0)
		return guessMeasure(name, "") != nil || name == "fill" && isZero(first) || name == "view" && first.Exists()
	case "subscript":
		return use.FieldName() == "value" && isPlainTarget(user) && isZero(user.Parent().Field("right"))
	case "argument_list":
		return user.Parent().Field("function").Text() == "len"
	case "delete_statement":
		return true
	}
	return false
}
