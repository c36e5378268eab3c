package cuda

import "github.com/abilsp/abilsp/analysis/fact"

// typeNames lists the places in the unit's own file where a type is declared, or named outside a body.
func (r *reader) typeNames() []*fact.TypeName {
	var names []*fact.TypeName
	for _, d := range r.outline.Decls {
		if r.hoverable(d) {
			names = append(names, r.program.TypeNames(d)...)
		}
	}
	return names
}
