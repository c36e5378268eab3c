package rules

import (
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// The rules for where a compiler departs from nvcc.
var (
	aggregateFlattened = &Rule{"aggregate-flattened", "A compiler splits a struct that C++ passes whole", onQuirk(abi.Flattened)}
	aggregateByPointer = &Rule{
		"aggregate-by-pointer", "A compiler passes or returns a struct through a hidden pointer", onQuirk(abi.ByPointer, abi.HiddenResult),
	}
	alignmentDropped   = &Rule{"alignment-dropped", "A compiler drops a parameter's alignment", onQuirk(abi.UnderAligned)}
	parameterNotCopied = &Rule{"parameter-not-copied", "A kernel gets a pointer where CUDA promises a copy", onQuirk(abi.NotCopied)}
	compilerCrash      = &Rule{"compiler-crash", "A signature that a compiler release cannot compile", onQuirk(abi.Crashes)}
)

func onQuirk(kinds ...abi.QuirkKind) func(*Pass) {
	return func(p *Pass) {
		for _, q := range p.quirks {
			if slices.Contains(kinds, q.Kind) {
				p.guard.Run(q.in.Span, func() { p.Report(quirkFinding(q.Quirk, q.in, q.peer)) })
			}
		}
	}
}

// A foundQuirk is one that matters in a function. Its peer is the other side that it breaks, or nil.
type foundQuirk struct {
	abi.Quirk
	in, peer *fact.Symbol
}

// findQuirks comes before every rule, since a quirk is the one cause of the mismatches that it explains.
func (p *Pass) findQuirks() {
	links := linksOf(p.Boundaries)
	p.explained = map[*fact.Pairing]bool{}
	for _, f := range p.Symbols {
		if isEmitted(f) && !f.Tolerated {
			p.guard.Run(f.Span, func() { p.findQuirksIn(f, links[f]) })
		}
	}
}

func (p *Pass) findQuirksIn(f *fact.Symbol, links []*fact.Pairing) {
	var found []abi.QuirkKind
	for _, quirk := range f.Prototype().Quirks {
		if slices.Contains(found, quirk.Kind) {
			continue // one cure serves all the parameters
		}
		var peer *fact.Symbol
		for _, link := range links {
			if breaks(quirk, f, link) {
				p.explained[link], peer = true, peerOf(f, link)
			}
		}
		if peer != nil || mattersAlone(quirk, f, len(links) > 0) {
			found, p.quirks = append(found, quirk.Kind), append(p.quirks, foundQuirk{quirk, f, peer})
		}
	}
}

// linksOf gives, for each function, the pairings of a declaration in which it takes part.
func linksOf(boundaries []*fact.Boundary) map[*fact.Symbol][]*fact.Pairing {
	links := map[*fact.Symbol][]*fact.Pairing{}
	for _, boundary := range boundaries {
		for _, p := range boundary.Pairings {
			if p.Declaration != nil {
				links[p.Declaration], links[p.Definition] = append(links[p.Declaration], p), append(links[p.Definition], p)
			}
		}
	}
	return links
}

// isEmitted reports whether a device compiler gets to see f.
func isEmitted(f *fact.Symbol) bool {
	return (f.Space == abi.Kernel || f.Space == abi.Device) && !f.Inactive && !f.Template && (f.Defined() || f.Used || f.Language == fact.Python)
}

func peerOf(f *fact.Symbol, pairing *fact.Pairing) *fact.Symbol {
	if pairing.Definition == f {
		return pairing.Declaration
	}
	return pairing.Definition
}

// breaks reports whether a quirk of f is why a pairing fails: the other side passes that value whole, as nvcc does.
func breaks(quirk abi.Quirk, f *fact.Symbol, pairing *fact.Pairing) bool {
	if quirk.Kind == abi.Crashes {
		return true
	}
	slot := counterpart(quirk, f, peerOf(f, pairing))
	if len(pairing.Mismatches) == 0 || slot == nil || !slot.Bytes {
		return false
	}
	return quirk.Kind != abi.UnderAligned || slices.ContainsFunc(pairing.Mismatches, func(m abi.Mismatch) bool { return m.Kind == abi.Alignment })
}

// counterpart is the slot in which peer passes the value that a quirk of f is about, or nil.
func counterpart(quirk abi.Quirk, f, peer *fact.Symbol) *abi.Slot {
	theirs := peer.Prototype()
	if quirk.Param == abi.ResultParam {
		return theirs.Result
	}
	param := quirk.Param
	if f.Flavour == abi.NumbaFlavour && peer.Flavour != abi.NumbaFlavour {
		param++ // the other side spells out the result pointer
	}
	// By the source's order, or else by the header's, if the other side splits an earlier parameter by hand.
	for _, at := range []int{
		slices.IndexFunc(theirs.Params, func(slot abi.Slot) bool { return slot.Param == param }),
		slices.IndexFunc(f.Prototype().Params, func(slot abi.Slot) bool { return slot.Param == quirk.Param }),
	} {
		if at >= 0 && at < len(theirs.Params) && theirs.Params[at].Bytes {
			return &theirs.Params[at]
		}
	}
	return nil
}

// mattersAlone reports whether a quirk is worth a finding although no other side is known to suffer from it.
func mattersAlone(quirk abi.Quirk, f *fact.Symbol, paired bool) bool {
	switch {
	case quirk.Kind == abi.Crashes:
		return true
	case f.Space == abi.Kernel && quirk.Kind == abi.UnderAligned:
		return f.Param(quirk.Param).Type.Align >= 16 || landsMisaligned(f, quirk.Param)
	case f.Space == abi.Kernel:
		return f.Language != fact.Python
	case paired:
		return false // the other side was written to match
	case f.Language == fact.Python:
		// A tuple is a common way to spell several scalars. A struct of the user's own is meant to be one.
		return f.Flavour == abi.CFlavour && fact.OriginOf(f.Param(quirk.Param).Type).Span.Exists()
	}
	return true
}

// landsMisaligned reports whether a kernel's parameter lies at an offset that its type forbids. If not, a loss of
// alignment below 16 changes no offset and no load.
func landsMisaligned(f *fact.Symbol, param int) bool {
	prototype := f.Prototype()
	offsets, _ := prototype.Offsets()
	at := slices.IndexFunc(prototype.Params, func(slot abi.Slot) bool { return slot.Param == param })
	return at >= 0 && prototype.Unknown == "" && offsets[at]%f.Param(param).Type.Align != 0
}

func quirkFinding(quirk abi.Quirk, f, peer *fact.Symbol) Finding {
	value, prototype, compiler := f.Param(quirk.Param), f.Prototype(), compilerName(f)
	finding := Finding{Severity: abi.Warning, Span: value.Span.Or(f.Span), anchor: f.Span, language: f.Language}
	typeName, other := quote(value.Type.Name), "C++"
	if peer != nil {
		finding.Severity, other = abi.Error, peer.Language.String()
	}
	effect, workaround := linkEffect(true, f), "pass a pointer on both sides"
	switch quirk.Kind {
	case abi.Flattened:
		parts := len(slotsCarrying(prototype, quirk.Param))
		if f.Language == fact.Python {
			compiler = "Numba"
		}

		finding.Message = fmt.Sprintf("%s splits %s into %s, but %s passes it as one", compiler, typeName, plural(parts, "parameter"), other)
		if parts == 1 {
			finding.Message = fmt.Sprintf("%s passes %s as its one field, but %s passes it as a struct", compiler, typeName, other)
		}
	case abi.ByPointer:
		finding.Message = fmt.Sprintf("%s passes %s by address, but %s passes it by value", compiler, typeName, other)
	case abi.HiddenResult:
		finding.Message = fmt.Sprintf("%s returns %s through a hidden first pointer, but %s returns it by value", compiler, typeName, other)
		workaround = "return it through a pointer on both sides"
	case abi.UnderAligned:
		finding.Message = fmt.Sprintf("%s drops the %d-byte alignment of %s from %s", compiler, value.Type.Align, typeName, parameterName(f.Params, quirk.Param))
		if effect = linkEffect(false) + " The two sides can then use different registers."; f.Space == abi.Kernel {
			effect, workaround = "The parameter can land at an offset that its type forbids, which breaks aligned loads and any caller that packs one buffer.", "pass a pointer"
		}
	case abi.NotCopied:
		finding.Severity = abi.Error
		finding.Message = fmt.Sprintf("%s passes %s to the kernel as a bare pointer, where CUDA promises a copy", compiler, typeName)
		effect, workaround = "The kernel takes the launch's bytes for an address.", "make the class trivially copyable"
		if value.Type.CXX != nil && value.Type.CXX.NonTrivial != "" {
			effect = sentence(value.Type.CXX.NonTrivial) + ". " + effect
		}
	case abi.Crashes:
		finding.Severity = abi.Error
		finding.Message = fmt.Sprintf("%s cannot compile %s: it fails on %s as %s", compiler, quote(f.Name), typeName, parameterName(f.Params, quirk.Param))
		effect, workaround = "The build stops with an internal error or a signal.", "pass it through a pointer"
		if quirk.Param == abi.ResultParam {
			workaround = "return it through a pointer"
		}
	}
	cure := sentence(workaround) + "."
	if quirk.FixedIn != (abi.Version{}) {
		cure = fmt.Sprintf("Use %s or later, or %s.", abi.Toolchain{Family: f.Target.Toolchain.Family, Version: quirk.FixedIn}, workaround)
	}
	finding.Note = prose(effect, cure)
	finding.Sides = quirkSides(quirk, f, peer)
	if peer != nil {
		finding.relate(finding.Sides[1].Span, "The other side")
	}
	finding.relate(fact.OriginOf(value.Type).Span, typeName+" is defined here")
	return finding
}

// quirkSides shows what f's compiler emits, beside what the other side does or nvcc would.
func quirkSides(quirk abi.Quirk, f, peer *fact.Symbol) []Side {
	ours := Side{Label: compilerName(f), Text: slotsOf(f.Prototype(), quirk.Param)}
	if quirk.Kind == abi.Crashes {
		ours.Text = "crashes"
	}
	if peer != nil {
		theirs := Side{compilerName(peer), headerLine(peer.Prototype()), peer.Span}
		if slot := counterpart(quirk, f, peer); slot != nil {
			theirs.Text, theirs.Span = slotsOf(peer.Prototype(), slot.Param), peer.Param(slot.Param).Span.Or(peer.Span)
		}
		return []Side{ours, theirs}
	}
	reference, signature := f.Target, f.Signature()
	reference.Toolchain = abi.Newest(abi.NVCC)
	if f.Space == abi.Kernel && quirk.FixedIn != (abi.Version{}) && quirk.Kind == abi.UnderAligned {
		reference.Toolchain = abi.Toolchain{Family: f.Target.Toolchain.Family, Version: quirk.FixedIn}
	}
	right := abi.Lower(signature, reference)
	if quirk.Kind == abi.UnderAligned {
		ours.Text = headerLine(f.Prototype())
		return []Side{ours, {Label: reference.Toolchain.String(), Text: headerLine(right)}}
	}
	return []Side{ours, {Label: reference.Toolchain.String(), Text: slotsOf(right, quirk.Param)}}
}
