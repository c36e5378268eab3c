package sema

import (
	"fmt"
	"slices"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// A choice is the declaration that defines an instance.
type choice struct {
	header
	scope   *scope
	bound   []*term
	pattern []*term
}

// specialisationFor picks the most specialised declaration of a template that fits the arguments.
func (p *Program) specialisationFor(t *template, args []*term) (choice, *term) {
	p.indexSpecialisations(t)
	if full, ok := t.full[p.idOfList(args)]; ok {
		return full, p.doubted(full.decl)
	}
	if len(t.full) > 0 && compose(&term{kind: pack, args: args}).tainted {
		return choice{}, undecided(t.decl.Name, args)
	}
	var fitting []choice
	for _, h := range t.specialisations {
		candidate, fit := p.trySpecialisation(t, h, args)
		switch fit {
		case fits:
			// A specialisation may be declared before it is defined.
			fitting = slices.DeleteFunc(fitting, func(earlier choice) bool {
				return !earlier.decl.Is(syntax.Defined) && p.idOfList(earlier.pattern) == p.idOfList(candidate.pattern)
			})
			fitting = append(fitting, candidate)
		case mayFit:
			return choice{}, undecided(t.decl.Name, args)
		}
	}
	if len(fitting) == 0 {
		return choice{header: t.declarations[0], scope: t.declarations[0].with(args), bound: args}, nil
	}
	covers := func(general, special choice) bool {
		return p.newDeduction(general.params()).list(general.pattern, special.pattern) == fits
	}
	best := bestOf(fitting, func(a, b choice) bool { return len(a.params()) == 0 || covers(b, a) && !covers(a, b) })
	if best < 0 {
		return choice{}, undecided(t.decl.Name, args)
	}
	return fitting[best], p.doubted(fitting[best].decl)
}

// indexSpecialisations spares a long search where a template has many explicit specialisations. One whose arguments
// need the template itself is found by search meanwhile.
func (p *Program) indexSpecialisations(t *template) {
	const fewEnoughToSearch = 16
	if t.full != nil || len(t.specialisations) <= fewEnoughToSearch {
		return
	}
	t.full = map[int]choice{}
	var rest []header
	for _, h := range t.specialisations {
		if pattern, fit := p.patternIn(t, h, h.home); len(h.params()) > 0 || fit != fits || compose(&term{kind: pack, args: pattern}).tainted {
			rest = append(rest, h)
		} else if key := p.idOfList(pattern); t.full[key].decl == nil || h.decl.Is(syntax.Defined) {
			t.full[key] = choice{header: h, scope: h.home}
		}
	}
	t.specialisations = rest
}

// bestOf is the index of the candidate that beats every other, or -1.
func bestOf[T any](candidates []T, beats func(a, b T) bool) int {
	best := 0
	for i := 1; i < len(candidates); i++ {
		if beats(candidates[i], candidates[best]) {
			best = i
		}
	}
	for i := range candidates {
		if i != best && !beats(candidates[best], candidates[i]) {
			return -1
		}
	}
	return best
}

func undecided(name string, args []*term) *term {
	if all := compose(&term{kind: pack, args: args}); all.tainted {
		return unknown(name, all.taint().why)
	}
	return unknown(name, fmt.Sprintf("which specialisation of `%s` applies could not be worked out", name))
}

// patternIn evaluates the arguments that a specialisation is written with.
func (p *Program) patternIn(t *template, h header, s *scope) ([]*term, verdict) {
	written := p.list(h.decl.FullName().List, s)
	pattern, failure := p.completeArguments(t.declarations, distribute(t.declarations[0].params(), written))
	return pattern, verdictOf(failure)
}

func (p *Program) trySpecialisation(t *template, h header, args []*term) (choice, verdict) {
	pattern, fit := p.patternIn(t, h, h.with(h.placeholders()))
	deduced := p.newDeduction(h.params())
	if fit == fits {
		fit = deduced.list(pattern, args)
	}
	if fit != fits || len(h.params()) == 0 {
		return choice{header: h, scope: h.home, pattern: pattern}, fit
	}
	// Deduction passes over such parts as `typename T::type`, so the pattern is checked again with what it found.
	bound, failure := p.completeArguments([]header{h}, deduced.args)
	if failure != nil || h.decl.Is(syntax.Constrained) {
		return choice{}, min(verdictOf(failure), mayFit)
	}
	s := h.with(bound)
	actual, fit := p.patternIn(t, h, s)
	if fit == fits {
		fit = p.newDeduction(nil).list(actual, args)
	}
	return choice{h, s, bound, pattern}, fit
}
