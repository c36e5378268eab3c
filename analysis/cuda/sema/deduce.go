package sema

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// A verdict says whether something fits. That of a whole is the least of its parts'.
type verdict uint8

const (
	doesNotFit verdict = iota
	mayFit             // an unknown decides
	fits
)

func verdictOf(failure *term) verdict {
	switch {
	case failure == nil:
		return fits
	case failure.invalid:
		return doesNotFit
	}
	return mayFit
}

func verdictIf(condition bool) verdict {
	if condition {
		return fits
	}
	return doesNotFit
}

// A deduction finds the arguments for a template's parameters that make patterns equal to actual terms.
type deduction struct {
	*Program
	params []*syntax.Decl
	args   []*term // nil for those not yet found
}

func (p *Program) newDeduction(params []*syntax.Decl) *deduction {
	return &deduction{p, params, make([]*term, len(params))}
}

func (d *deduction) owns(t *term) bool {
	return t.kind == placeholder && int(t.n) < len(d.params) && d.params[t.n] == t.decl
}

func (d *deduction) match(pattern, actual *term) verdict {
	if d.enter() != nil {
		return mayFit
	}
	defer d.leave()
	switch {
	case d.owns(pattern):
		return d.deduce(pattern, actual)
	case pattern.kind == dependentMember || pattern.kind == operation:
		return fits
	case pattern.failed() || actual.failed():
		return mayFit
	case pattern.kind == constant && actual.kind == constant:
		return verdictIf(pattern.n == actual.n && len(pattern.args) == 0 || d.same(pattern, actual))
	case !pattern.dependent && !pattern.tainted && !actual.tainted:
		return verdictIf(d.same(pattern, actual))
	case pattern.qualifiers != actual.qualifiers:
		return doesNotFit
	case pattern.kind == instanceType || pattern.kind == classType && pattern.class.template != nil:
		return d.matchInstance(pattern, actual)
	case pattern.kind != actual.kind || pattern.name != actual.name || pattern.variadic != actual.variadic:
		return doesNotFit
	case pattern.kind == pack:
		return d.list(pattern.args, actual.args)
	case pattern.elem == nil || actual.elem == nil:
		return verdictIf(d.same(pattern, actual))
	}
	return min(d.match(pattern.elem, actual.elem), d.list(pattern.args, actual.args))
}

func (d *deduction) deduce(param, actual *term) verdict {
	if param.qualifiers&^innermost(actual).qualifiers != 0 {
		if actual.failed() {
			return mayFit
		}
		return doesNotFit
	}
	actual = actual.without(param.qualifiers)
	if earlier := d.args[param.n]; earlier != nil {
		return d.newDeduction(nil).matchDeduced(earlier, actual)
	}
	d.args[param.n] = actual
	return fits
}

func (d *deduction) matchDeduced(earlier, actual *term) verdict {
	if anyDependent(earlier, actual) {
		return verdictIf(d.same(earlier, actual))
	}
	return d.match(earlier, actual)
}

// asInstance gives the template and the arguments of an instance, or nil.
func asInstance(t *term) (*term, []*term) {
	switch {
	case t.kind == instanceType:
		return t.elem, t.args
	case t.kind == classType && t.class.template != nil:
		return t.class.template.term, t.class.args
	}
	return nil, nil
}

func (d *deduction) matchInstance(pattern, actual *term) verdict {
	patternName, patternArgs := asInstance(pattern)
	actualName, actualArgs := asInstance(actual)
	if actualName == nil || d.match(patternName, actualName) == doesNotFit {
		return doesNotFit
	}
	return d.list(patternArgs, actualArgs)
}

func flattened(terms []*term) []*term {
	if n := len(terms) - 1; n >= 0 && terms[n].kind == pack {
		return slices.Concat(terms[:n], terms[n].args)
	}
	return terms
}

func (d *deduction) list(patterns, actuals []*term) verdict {
	patterns, actuals = flattened(patterns), flattened(actuals)
	fit := fits
	for i, pattern := range patterns {
		switch {
		case pattern.kind == expansion:
			return min(fit, d.expand(pattern.elem, actuals[min(i, len(actuals)):], d.matchElement))
		case i >= len(actuals) || actuals[i].kind == expansion:
			return doesNotFit
		}
		if fit = min(fit, d.match(pattern, actuals[i])); fit == doesNotFit {
			return fit
		}
	}
	return min(fit, verdictIf(len(patterns) == len(actuals)))
}

func (d *deduction) matchElement(pattern, actual *term) verdict {
	if actual.kind == expansion {
		actual = actual.elem
	}
	return d.match(pattern, actual)
}

// expand matches one pattern with each of the actuals, and gathers what each gives into packs.
func (d *deduction) expand(pattern *term, actuals []*term, match func(pattern, actual *term) verdict) verdict {
	var packs []int64
	d.placeholdersIn(pattern, func(param *term) {
		if param.decl.Is(syntax.Pack) && !slices.Contains(packs, param.n) {
			packs = append(packs, param.n)
		}
	})
	fit, earlier, gathered := fits, slices.Clone(d.args), make([][]*term, len(d.args))
	for _, actual := range actuals {
		for _, n := range packs {
			d.args[n] = nil
		}
		fit = min(fit, match(pattern, actual))
		for _, n := range packs {
			if d.args[n] == nil {
				return min(fit, mayFit)
			}
			gathered[n] = append(gathered[n], d.args[n])
		}
	}
	for _, n := range packs {
		if d.args[n] = compose(&term{kind: pack, args: gathered[n]}); earlier[n] != nil {
			fit = min(fit, d.newDeduction(nil).matchDeduced(earlier[n], d.args[n]))
		}
	}
	return fit
}

// placeholdersIn visits the deduction's own placeholders in the parts of t from which they can be deduced.
func (d *deduction) placeholdersIn(t *term, visit func(*term)) {
	if t == nil || !t.dependent || t.kind == dependentMember || t.kind == operation || d.enter() != nil {
		return
	}
	defer d.leave()
	if d.owns(t) {
		visit(t)
	}
	d.placeholdersIn(t.elem, visit)
	for _, arg := range t.args {
		d.placeholdersIn(arg, visit)
	}
}

// argument deduces from the argument of a call, which may be converted in small ways.
func (d *deduction) argument(pattern, value *term) verdict {
	deducible := false
	d.placeholdersIn(pattern, func(*term) { deducible = true })
	if !deducible {
		return fits
	}
	actual := d.valueType(value)
	switch {
	case actual.failed():
		return fits // another argument may decide, and if none does the parameter stays without a value
	case pattern.kind != referenceType:
		actual = actual.decayed()
	case pattern.name == "&&" && d.owns(pattern.elem) && pattern.elem.qualifiers == 0 && value.lvalue:
		pattern, actual = pattern.elem, referenceTo(actual, "&")
	default:
		pattern, actual = pattern.elem, actual.qualified(innermost(pattern.elem).qualifiers)
	}
	if pattern.kind == pointerType && actual.kind == pointerType {
		pattern, actual = pattern.elem, actual.elem.qualified(pattern.elem.qualifiers)
	}
	before := slices.Clone(d.args)
	fit := d.match(pattern, actual)
	if fit == doesNotFit && pattern.kind == instanceType && actual.kind == classType {
		for _, ancestor := range d.ancestors(actual.class) {
			copy(d.args, before)
			if fit = d.match(pattern, ancestor.term.qualified(actual.qualifiers)); fit != doesNotFit {
				break
			}
		}
	}
	return fit
}
