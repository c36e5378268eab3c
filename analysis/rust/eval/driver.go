package eval

import (
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/index"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/grammars"
)

var driverLibrary = &library{
	members: map[string]index.Action{
		"cuLaunchKernel": index.Launches, "cuLaunchKernelEx": index.Launches, "cuLaunchCooperativeKernel": index.Launches,
		"result::launch_kernel(": index.Launches, "cuModuleGetFunction": index.LooksUp, "module::get_function(": index.LooksUp,
	},
	entryPoints: strings.Fields(`cuLaunchKernel cuLaunchKernel_ptsz cuLaunchKernelEx cuLaunchKernelEx_ptsz cuLaunchCooperativeKernel
		cuLaunchCooperativeKernel_ptsz cuLaunchCooperativeKernelMultiDevice cuLaunch cuLaunchGrid cuLaunchGridAsync
		cuGraphAddKernelNode cuGraphAddKernelNode_v2 cuGraphKernelNodeSetParams cuGraphKernelNodeSetParams_v2
		cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2
		cudaLaunchKernel cudaLaunchKernel_ptsz cudaLaunchKernelExC cudaLaunchCooperativeKernel cudaLaunchCooperativeKernelMultiDevice
		cudaGraphAddKernelNode cudaGraphKernelNodeSetParams cudaGraphExecKernelNodeSetParams`),
	functionTypes: []string{"CUfunction", "CUfunc_st"},
	moduleTypes:   []string{"CUmodule", "CUmod_st"},
	override:      (*evaluator).driverCall,
	function:      (*evaluator).thinDriverFunction,
}

var (
	driverFunctionType = items.DriverHandles["CUfunction"]
	driverModuleType   = items.DriverHandles["CUmodule"]
)

// driverCall knows the driver's C functions, whoever declares them and however they are reached: by a path, or in a
// table that is loaded at run time.
func (e *evaluator) driverCall(name string, c *call) *value {
	if !strings.HasPrefix(name, "cu") || !e.isInProject() || e.frame.item.Name == name {
		return nil
	}
	switch count := len(c.args); {
	case name == "cuLaunchKernel" && count == 11, name == "cuLaunchCooperativeKernel" && count == 10:
		e.driverLaunch(c, 0, 9)
	case name == "cuLaunchKernelEx" && count == 4:
		e.driverLaunch(c, 1, 2)
	case words("cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary").has(name) && count >= 2:
		e.writeThrough(c.nodes[0], e.retyped(e.loaded(e.untilNul(c.args[1]), c), driverModuleType))
	case name == "cuModuleLoad" && count == 2:
		e.writeThrough(c.nodes[0], newImage(driverModuleType, modulePath, e.untilNul(c.args[1]), c))
	case name == "cuModuleGetFunction" && count == 3:
		found := e.lookUp(c.callee, c.args[1], e.untilNul(c.args[2]), c.places[2], driverFunctionType)
		found.shape.(*lookup).probe = !e.stopsOnFailure(c.nodes[0])
		e.writeThrough(c.nodes[0], found)
	default:
		return nil
	}
	return e.unknown()
}

// thinDriverFunction knows cudarc's `driver::result`, which only turns the driver's codes into results.
func (e *evaluator) thinDriverFunction(c *call) *value {
	if c.owner != "result" && c.owner != "module" || !e.isInProject() || !e.usesCudarc() {
		return nil
	}
	switch {
	case c.name == "launch_kernel" && len(c.args) == 6:
		e.driverLaunch(c, 0, 5)
		return e.opaque(resultOf(e.unit.typ))
	case c.name == "load_data" && len(c.args) == 1:
		return e.retyped(e.loaded(e.untilNul(c.args[0]), c), resultOf(driverModuleType))
	case c.name == "get_function" && len(c.args) == 2:
		return e.lookUp(c.callee, c.args[0], c.args[1], c.places[1], resultOf(driverFunctionType))
	}
	return nil
}

// isInProject is false inside a launch library, whose own calls of the driver are not boundaries.
func (e *evaluator) isInProject() bool { return isOwn(items.Def{Item: e.frame.item}) }

func (e *evaluator) driverLaunch(c *call, function, params int) {
	for i, v := range c.args {
		if i != params {
			e.markUnsure(v.typ)
		}
	}
	l := &launch{site: site{callee: c.callee}, convention: driverConvention, function: c.args[function]}
	e.spread(l, c.args[params], c.places[params])
	e.noteLaunch(l)
}

// writeThrough assigns to the x of `&mut x`, under any casts.
func (e *evaluator) writeThrough(pointer grammars.Node, v *value) {
	for pointer = unparenthesized(pointer); pointer.Kind() == "type_cast_expression"; {
		pointer = unparenthesized(pointer.Field("value"))
	}
	if pointer.Kind() == "reference_expression" {
		e.store(pointer.Field("value"), v)
	}
}

// stopsOnFailure reports whether a look-up's error code is plainly fatal, or is returned to where markProbe can see it
// handled. It reads the call's statement, and the next one after a `let`.
//
//	let code = cuModuleGetFunction(&mut f, module, name);
//	assert_eq!(code, CUDA_SUCCESS);
func (e *evaluator) stopsOnFailure(argument grammars.Node) bool {
	statement := argument
	for statement.Parent().Exists() && statement.Kind() != "let_declaration" && statement.Kind() != "expression_statement" {
		statement = statement.Parent()
	}
	text := statement.Text()
	if statement.Kind() == "let_declaration" {
		text += statement.Next().Text()
	}
	if outline.Words(text)["cuModuleGetFunction"] > 1 { // the second is a fallback
		return false
	}
	code := outline.NewCode(text)
	stops := code.Uses(".unwrap(", ".expect(", "panic!") || code.Spells("assert")
	passesOn := code.Uses(")?", "}?", "Err(") && (e.frame.caller == nil || e.holdsAny(e.frame.result, functionTypes))
	return stops || passesOn
}

// untilNul is a string as C reads it.
func (e *evaluator) untilNul(v *value) *value {
	return e.derive(v, v.typ, func(v *value) *value {
		whole, ok := v.shape.(*text)
		if !ok || !strings.Contains(whole.Text, "\x00") {
			return v
		}
		cut := &text{needsCaller: whole.needsCaller, composed: whole.composed, home: whole.home}
		cut.pieces = whole.Slice(0, strings.IndexByte(whole.Text, 0))
		cut.span = cut.Span()
		return &value{typ: v.typ, shape: cut}
	})
}

var driverConvention = abi.TypedLaunch("cuLaunchKernel")
