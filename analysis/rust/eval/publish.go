package eval

import (
	"fmt"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// A publisher adds outcomes to a unit's facts, each once.
type publisher struct {
	facts *fact.Facts
	seen  map[string]bool
}

func (p *publisher) add(outcomes []outcome) {
	for _, o := range outcomes {
		for _, c := range o.calls {
			key := fmt.Sprint("call", spanKey(c.Span), lookupKey(c.Lookup), c.Open, c.Intended)
			for _, argument := range c.Args {
				key += spanKey(argument.Span) + argument.Type.Name
			}
			if p.first(key) {
				p.facts.Calls = append(p.facts.Calls, c)
			}
		}
		for _, l := range o.lookups {
			if p.first(lookupKey(l)) {
				p.facts.Lookups = append(p.facts.Lookups, l)
			}
		}
		p.facts.Intrinsics = mergeIntrinsics(p.facts.Intrinsics, o.intrinsics)
	}
}

func (p *publisher) first(key string) bool {
	seen := p.seen[key]
	p.seen[key] = true
	return !seen
}

func spanKey(s source.Span) string { return fmt.Sprintf("%p:%d:%d ", s.File, s.Start, s.End) }

func lookupKey(l *fact.Lookup) string {
	key := fmt.Sprintf("%s%p", spanKey(l.Span), l.Module)
	for _, name := range l.Names {
		key += name.Text + " "
	}
	return key
}
