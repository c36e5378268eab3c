package eval

import (
	"hash/maphash"
	"slices"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// A publisher adds outcomes to a unit's facts, each once: a wrapper's callers are also checked for their own sake.
type publisher struct {
	facts      *fact.Facts
	seed       maphash.Seed
	seen       map[published]bool
	intrinsics map[source.Span]*fact.IntrinsicCall
}

type published struct {
	call, lookup source.Span
	module       *fact.Module
	open         string
	tentative    bool
	contents     uint64 // a hash of the names and the arguments
}

func newPublisher(facts *fact.Facts) *publisher {
	return &publisher{facts, maphash.MakeSeed(), map[published]bool{}, map[source.Span]*fact.IntrinsicCall{}}
}

func (p *publisher) add(outcomes []outcome) {
	for _, o := range outcomes {
		for _, c := range o.calls {
			if p.isNew(c.Lookup, c) {
				p.facts.Calls = append(p.facts.Calls, c)
			}
		}
		for _, l := range o.lookups {
			if p.isNew(l, &fact.Call{}) {
				p.facts.Lookups = append(p.facts.Lookups, l)
			}
		}
		if o.intrinsic != nil {
			p.addIntrinsic(o.intrinsic)
		}
	}
}

func (p *publisher) isNew(l *fact.Lookup, c *fact.Call) bool {
	var hash maphash.Hash
	hash.SetSeed(p.seed)
	for _, name := range l.Names {
		maphash.WriteComparable(&hash, name.Text)
	}
	for _, argument := range c.Args {
		maphash.WriteComparable(&hash, argument.Span.Start)
		maphash.WriteComparable(&hash, argument.Type.Name)
	}
	key := published{c.Span, l.Span, l.Module, c.Open, c.Tentative, hash.Sum64()}
	isNew := !p.seen[key]
	p.seen[key] = true
	return isNew
}

// addIntrinsic keeps one use for each place, with the operands from all of its callers.
func (p *publisher) addIntrinsic(use *fact.IntrinsicCall) {
	known := p.intrinsics[use.Span]
	if known == nil || known.Intrinsic.Name != use.Intrinsic.Name {
		p.intrinsics[use.Span], p.facts.Intrinsics = use, append(p.facts.Intrinsics, use)
		return
	}
	for _, operand := range use.Operands {
		if !slices.ContainsFunc(known.Operands, func(old fact.Operand) bool { return sameOperand(old, operand) }) {
			known.Operands = append(known.Operands, operand)
		}
	}
}

func sameOperand(a, b fact.Operand) bool {
	return a.Index == b.Index && a.Span == b.Span && a.Constness == b.Constness && (a.Value == nil || b.Value == nil || *a.Value == *b.Value)
}
