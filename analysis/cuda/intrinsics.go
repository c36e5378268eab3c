package cuda

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/cuda/warp"
	"github.com/abilsp/abilsp/analysis/fact"
)

// intrinsics hands the bodies of functions to warp.
func (r *reader) intrinsics() []*fact.IntrinsicCall {
	if passFor(r.unit) != preprocess.DevicePass {
		return nil
	}
	var functions []warp.Function
	r.program.Definitions(func(d *syntax.Decl, classes []*syntax.Decl) {
		body, params := d.BodyTokens(), d.ParamTokens()
		// Any function will do, since a macro from a header that was not found may be what says `__device__`.
		if d.Kind != syntax.Function || len(body) != 1 || len(params) < 2 {
			return
		}
		functions = append(functions, warp.Function{
			Name: d.Name, Body: body[0], Params: params[1 : len(params)-1], Scope: r.program.Surrounding(d, classes),
			Template: d.IsTemplate() || slices.ContainsFunc(classes, (*syntax.Decl).IsTemplate),
			Inline:   len(classes) > 0 || !d.Is(syntax.Global|syntax.Device) || d.Is(syntax.Inline|syntax.Static|syntax.Constexpr) && !d.Is(syntax.Global),
		})
	})
	return warp.Read(r.outline.Output, functions, r.unit)
}
