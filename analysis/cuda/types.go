package cuda

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/fact"
)

// typeNames lists the places in the unit's own file where a type is declared, or named outside a body.
func (r *reader) typeNames() []*fact.TypeName {
	var names []*fact.TypeName
	declaresType := r.outline.Search(func(text string) bool {
		return strings.Contains(text, "struct") || strings.Contains(text, "class") || strings.Contains(text, "union") ||
			strings.Contains(text, "enum") || strings.Contains(text, "typedef") || strings.Contains(text, "using")
	})
	for _, d := range r.outline.Decls {
		if !r.hoverable(d) {
			continue
		}
		names = append(names, r.program.TypeNames(d)...)
		if body := d.BodyTokens(); d.Kind == syntax.Function && len(body) == 1 && declaresType(body[0]) {
			names = append(names, r.program.LocalTypeNames(d)...)
		}
	}
	return names
}
