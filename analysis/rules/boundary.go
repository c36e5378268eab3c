package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/pair"
)

// checkBoundary words each mismatch, except in pairings that a compiler's quirk has explained.
func checkBoundary(boundary *fact.Boundary, explained map[*fact.Pairing]bool) (findings []Finding) {
	for _, pairing := range boundary.Pairings {
		if explained[pairing] || pairing.Call.Intended {
			continue
		}
		for _, m := range pairing.Mismatches {
			c := newClash(pairing, m)
			if c.arg.Retype != nil && c.contested(boundary) {
				c.arg.Retype = nil
			}
			findings = append(findings, c.finding())
		}
	}
	return findings
}

// A clash is a mismatch with the values that it is about.
type clash struct {
	*fact.Pairing
	abi.Mismatch
	arg, param fact.Value // either is zero if the list is too short to have it
}

func newClash(pairing *fact.Pairing, m abi.Mismatch) clash {
	c := clash{Pairing: pairing, Mismatch: m}
	if m.Arg == abi.ResultParam {
		c.arg, c.param = *pairing.Call.Result, pairing.Definition.Result
		return c
	}
	if m.Arg < len(pairing.Call.Args) {
		c.arg = pairing.Call.Args[m.Arg]
	}
	if m.Param < len(pairing.Params) {
		c.param = pairing.Params[m.Param]
	}
	return c
}

// contested reports whether the argument also meets a parameter of another type, so that no one type would cure it.
func (c clash) contested(boundary *fact.Boundary) bool {
	return c.Arg >= 0 && c.param.Type != nil && slices.ContainsFunc(boundary.Pairings, func(other *fact.Pairing) bool {
		if c.Arg >= min(len(other.Call.Args), len(other.Params)) || other.Call.Args[c.Arg].Span != c.arg.Span {
			return false
		}
		t := other.Params[c.Arg].Type
		return t.Known() && (t.Kind != c.param.Type.Kind || t.Size != c.param.Type.Size)
	})
}

// caller is how a message calls the sending side.
func (c clash) caller() string {
	if c.Declaration != nil {
		return "the declaration"
	}
	return c.Call.Convention.Name
}

func (c clash) function() string { return quote(c.Definition.Name) }

// target names the parameter at fault, with its function.
func (c clash) target() string { return parameterName(c.Params, c.Param) + " of " + c.function() }

func (c clash) linked() bool { return c.Declaration != nil && c.Declaration.Space != abi.HostSide }

func (c clash) finding() Finding {
	f := Finding{Severity: c.Severity, Span: c.arg.Span.Or(c.Call.Span), anchor: c.Call.Span}
	if c.Declaration != nil {
		f.language = c.Declaration.Language
	}
	var effect, cure string
	switch c.Kind {
	case abi.TooFew, abi.TooMany:
		effect, cure = c.wordCount(&f)
	case abi.Swapped:
		effect, cure = c.wordSwap(&f)
	case abi.OtherConvention:
		cure = c.wordConvention(&f)
	case abi.Spelling:
		effect, cure = c.wordSpelling(&f)
	case abi.FieldLayout, abi.FieldOrder, abi.RecordSize, abi.UnfixedLayout:
		effect, cure = c.wordLayout(&f)
	default:
		if c.Arg == abi.ResultParam {
			effect, cure = c.wordResult(&f)
		} else {
			effect, cure = c.wordValue(&f)
		}
	}
	f.Note = prose(effect, cure)
	if c.linked() {
		f.Note, f.Sides = prose(c.loweringCause(), linkEffect(c.LinkFails, c.Declaration, c.Definition), f.Note), c.headerSides()
	}
	if c.param.Span.Exists() {
		f.relate(c.param.Span, sentence(c.target()))
	} else {
		f.relate(c.Definition.Span, c.function()+" is defined here")
	}
	if c.Call.Span.Path() != f.Span.Path() {
		f.relate(c.Call.Span, "The call")
	}
	if len(f.Sides) == 0 && len(f.Table) == 0 {
		f.Sides = []Side{{Label: c.definer() + " takes", Text: parameterList(c.Params), Span: c.Definition.Span}}
	}
	return f
}

// definer is how a label calls the receiving side.
func (c clash) definer() string {
	if c.Definition.Space == abi.Kernel {
		return "the kernel"
	}
	return "the function"
}

func parameterList(params []fact.Value) string {
	list := make([]string, len(params))
	for i, param := range params {
		if list[i] = pair.Display(param.Type.Name); param.Name != "" {
			list[i] = param.Name + ": " + list[i]
		}
	}
	return "(" + shortList(list) + ")"
}

func (c clash) wordCount(f *Finding) (effect, cure string) {
	f.Rule = argumentCount
	sent, expected := len(c.Call.Args), len(c.Params)
	verb := "passes"
	if c.Call.Declares {
		verb = "has"
	}
	f.Message = fmt.Sprintf("%s takes %s, but %s %s %d", c.function(), plural(expected, "argument"), c.callWord(), verb, sent)
	if c.loweringCause() != "" {
		f.Message = fmt.Sprintf("%s has %s in PTX, but the declaration has %d", c.function(), plural(expected, "parameter"), sent)
		return "", "Write the other side to match, or pass a pointer on both."
	}
	if c.Kind == abi.TooMany {
		if c.Arg < expected {
			return "The arguments after this one land on the wrong parameters.", "This one is most likely the surplus: remove it."
		}
		return c.Call.Convention.OnSurplus, "Remove it, or add the parameter."
	}
	f.Span = c.Call.ArgsSpan.Or(c.Call.Span)
	f.Message += ": " + parameterName(c.Params, c.Param) + " is most likely missing"
	if expected-sent > 1 {
		f.Message += fmt.Sprintf(", with %d after it", expected-sent-1)
	}
	if c.Declaration != nil {
		return c.Call.Convention.OnMissing, fmt.Sprintf("Declare %s as parameter %d, and pass it.", describe(c.param.Type), c.Param+1)
	}
	return c.Call.Convention.OnMissing, "Pass " + describe(c.param.Type) + fmt.Sprintf(" as argument %d.", c.Param+1)
}

func (c clash) callWord() string {
	if c.Call.Declares {
		return "the declaration"
	}
	return "the call"
}

func (c clash) wordSwap(f *Finding) (effect, cure string) {
	f.Rule = argumentOrder
	other := c.Call.Args[c.Partner]
	called := func(param fact.Value) string { return quote(cmp.Or(param.Name, param.Type.Name)) }
	f.Message = fmt.Sprintf("Arguments %d and %d look swapped: %s takes %s before %s", c.Arg+1, c.Partner+1,
		c.function(), called(c.Params[c.Arg]), called(c.Params[c.Partner]))
	f.relate(other.Span, "The other argument")
	return "Each parameter gets the other's value, with no error.", "Exchange the two."
}

func (c clash) wordConvention(f *Finding) (cure string) {
	f.Rule, f.Span = callingConvention, c.Declaration.Span
	numba := c.Declaration
	if numba.Language != fact.Python {
		numba = c.Definition
	}
	const numbas = "Numba's convention, with a status as the result and a result pointer first"
	if numba.Flavour == abi.NumbaFlavour {
		f.Message = fmt.Sprintf("Python gives %s %s, but the other side follows C's", c.function(), numbas)
		return "Pass `abi=\"c\"` (`declare_device` has it from numba-cuda 0.27), or write the other side as `int f(R* result, ...)`."
	}
	f.Message = fmt.Sprintf("Python gives %s C's convention, but the other side follows %s", c.function(), numbas)
	return "Pass `abi=\"numba\"`, or return the value directly on the other side."
}

func (c clash) wordLayout(f *Finding) (effect, cure string) {
	f.Rule = structLayout
	ours, theirs := quote(c.Sent.Name), quote(c.Expected.Name)
	f.Table = layoutTable(c.caller(), c.Sent, c.definer(), c.Expected, c.Offset)
	effect = "Fields are read from the wrong bytes."
	cure = "Give both the same fields, order and padding: `abilsp layout --as` writes a twin."
	mendable := c.Sent
	switch c.Kind {
	case abi.FieldLayout:
		f.Message = fmt.Sprintf("From offset %d, %s is not laid out as %s expects", c.Offset, ours, c.target())
	case abi.FieldOrder:
		f.Message = fmt.Sprintf("%s has its fields in another order than %s expects", ours, c.target())
		effect, cure = "Fields of one type get each other's values.", "Put them in the same order."
	case abi.RecordSize:
		f.Message = fmt.Sprintf("%s is %s, but %s expects %d", ours, plural(c.Sent.Size, "byte"), c.target(), c.Expected.Size)
		if effect = "The shorter one lacks what the longer one has at its end."; c.Behind {
			effect += " In an array, every element after the first is misplaced."
		}
	default:
		if mendable = abi.Unfixed(c.Sent); mendable == nil {
			mendable = abi.Unfixed(c.Expected)
		}
		f.Rule, f.Message = unspecifiedLayout, fmt.Sprintf("%s has no `repr(C)`, but crosses in %s", quote(mendable.Name), c.target())
		if effect = "rustc reorders its fields, so they are read from the wrong bytes."; c.Severity < abi.Error {
			effect = "The fields line up today, but rustc may reorder them in any release."
		}
		cure = "Add `#[repr(C)]`, or use a struct that has it."
		if !mendable.IsAggregate() {
			f.Table, cure = nil, "Give it a `repr` of the parameter's size."
			effect = fmt.Sprintf("rustc makes it %s, and the other side reads %d.", plural(mendable.Size, "byte"), c.Expected.Size)
		}
	}
	if origin := fact.OriginOf(mendable); origin.Mend != nil && c.curedBy(mendable, origin.Mended) {
		f.offer(origin.Mend)
		cure = origin.Mend.Title + "."
	}
	f.relate(fact.OriginOf(c.Sent).Span, ours+" is defined here")
	f.relate(fact.OriginOf(c.Expected).Span, theirs+" is defined here")
	return effect, cure
}

// curedBy reports whether the two sides agree once a type is replaced by its mended form.
func (c clash) curedBy(before, after *abi.Type) bool {
	sent, expected := c.Sent, c.Expected
	switch {
	case after == nil:
		return false
	case before == sent:
		sent = after
	case before == expected:
		expected = after
	default:
		return c.Kind == abi.UnfixedLayout // an inner type, which needs the repr in any case
	}
	side := func(t *abi.Type) abi.Side {
		if c.Behind {
			t = abi.NewPointer("", t)
		}
		return abi.Side{Values: []abi.Value{{Type: t}}}
	}
	return len(c.Call.Convention.Compare(side(sent), side(expected))) == 0
}
