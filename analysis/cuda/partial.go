package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/fact"
)

// partial says why the unit may define functions that were not found, or gives "".
func (r *reader) partial() string {
	switch o := r.outline; {
	case len(o.Unresolved) > 0:
		return fmt.Sprintf("the header `%s` was not found", strings.ReplaceAll(o.Unresolved[0].Name, fact.Hole, "?"))
	case len(o.Output.Refusals) > 0:
		return o.Output.Refusals[0].Reason
	case len(o.Refusals) > 0:
		return o.Refusals[0].Reason
	case r.holeAtFileScope():
		return "a part of the source is filled in at run time"
	case o.Unbalanced:
		return "the source's braces do not match"
	}
	for _, branch := range r.outline.Skipped {
		text := strings.TrimSpace(branch.File.Text[branch.Start:branch.End])
		if branch.At < len(r.outline.Tokens) && strings.HasPrefix(text, `extern "C"`) && !strings.Contains(text, "(") {
			if macro := r.outline.DoubtBefore(r.outline.Tokens[branch.At]).Macro; macro != "" {
				return fmt.Sprintf("`extern \"C\"` depends on `%s`, which options that were not seen may define", macro)
			}
		}
	}
	for _, d := range r.outline.Decls {
		if d.Branch != nil && d.Kind != syntax.Opaque {
			continue
		}
		switch first := d.Source().Text(d.Tokens()[0]); {
		case d.Kind == syntax.Opaque && d.Tokens()[0].Kind == preprocess.Ident && (d.Branch == nil || syntax.LooksLikeMacro(first)):
			return fmt.Sprintf("`%s` may be a macro that is not defined", first)
		case d.Is(syntax.Stray):
			return fmt.Sprintf("the declaration of `%s` holds a macro that is not defined", d.Name)
		case d.Branch == nil && (d.Kind == syntax.Opaque || d.Is(syntax.Malformed) || d.Kind == syntax.Variable && d.Is(syntax.Global)):
			return "the source does not parse"
		}
	}
	return ""
}

// holeAtFileScope reports whether text that is not known stands where it could declare or define anything.
func (r *reader) holeAtFileScope() bool {
	return slices.ContainsFunc(r.outline.Decls, func(d *syntax.Decl) bool {
		return d.Is(syntax.StrayHole) || d.Kind == syntax.Opaque && strings.Contains(d.Source().Text(d.Tokens()[0]), fact.Hole)
	})
}
