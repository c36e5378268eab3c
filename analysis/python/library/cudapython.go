package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/source"
)

// programOptions is cuda.core's ProgramOptions.
type programOptions struct{ call *eval.Call }

// SetAttr implements eval.Settable.
func (o *programOptions) SetAttr(name string, item eval.Item, _ source.Span) {
	o.call = o.call.With()
	o.call.Keywords = append([]eval.Keyword{{Keyword: name, Item: item}}, o.call.Keywords...)
}

func (r *reader) cudaCore(module, name string) eval.Value {
	if strings.HasSuffix(module, "ObjectCode") {
		return eval.Func(func(call *eval.Call) eval.Value {
			// A str is a path, and bytes are the code.
			if code, ok := call.Arg(0, "module").Value.(*eval.Str); ok && !code.Bytes && !strings.Contains(code.Text, "\n") {
				return r.loadProgram(call.Arg(0, "module"), "", abi.CudaCore)
			}
			return r.newProgram(call.Arg(0, "module"), "", abi.CudaCore)
		})
	}
	switch name {
	case "ProgramOptions":
		return eval.Func(func(call *eval.Call) eval.Value { return &programOptions{call} })
	case "Program":
		return eval.Func(r.coreProgram)
	case "Linker":
		return eval.Func(func(call *eval.Call) eval.Value {
			linked := &program{r: r, convention: abi.CudaCore}
			for _, part := range call.Args.Items {
				linked.linked = append(linked.linked, r.newProgram(part, "", abi.CudaCore))
			}
			if call.Args.Open {
				linked.unknown = "not all that is linked is known"
			}
			return linked
		})
	case "launch":
		return &eval.Builtin{Raw: true, Run: func(call *eval.Call) eval.Value {
			// The kernel was the first argument before it was the third.
			target, skipped := call.Arg(2, "kernel"), 3
			if _, first := eval.Collapse(call.Arg(0).Value).(*kernel); first {
				target, skipped = call.Arg(0), 2
			}
			r.eachKernel(target.Value, abi.CudaCore, func(k *kernel) { k.launch(abi.CudaCore, call, call.Without(skipped).Args, r.sendCore) })
			return eval.None
		}}
	}
	return nil
}

// eachKernel runs f for every kernel that a value may be.
func (r *reader) eachKernel(v eval.Value, convention *abi.Convention, f func(*kernel)) {
	r.in.Each(v, func(one eval.Value) eval.Value {
		if k, ok := one.(*kernel); ok {
			f(k)
		} else {
			f(r.untracedKernel(convention))
		}
		return eval.None
	})
}

func (r *reader) coreProgram(call *eval.Call) eval.Value {
	if kind, _ := eval.AsText(call.Arg(1, "code_type").Value); kind == "nvvm" {
		return &program{r: r, convention: abi.CudaCore, unknown: "the module is NVVM IR"}
	}
	p := r.newProgram(call.Arg(0, "code"), abi.NVRTC, abi.CudaCore)
	options, known := call.Arg(2, "options").Value.(*programOptions)
	if !known {
		p.options.Unsure = p.options.Unsure || given(call.Arg(2, "options")) != nil
		return p
	}
	p.addOptions("-arch", options.call.Arg(-1, "arch").Value)
	p.addOptions("-I", options.call.Arg(-1, "include_path").Value)
	p.addOptions("-include", options.call.Arg(-1, "pre_include").Value)
	macros := options.call.Arg(-1, "define_macro").Value
	list := r.in.Sequence(macros)
	if _, pair := macros.(*eval.Tuple); pair && len(list.Items) == 2 && r.in.Sequence(list.Items[0].Value) == nil || list == nil {
		list = eval.NewTuple(macros)
	}
	for _, macro := range list.Items {
		if pair := r.in.Sequence(macro.Value); pair != nil && len(pair.Items) == 2 {
			macro.Value = r.in.Concat(pair.Items[0].Value, eval.Text("="), pair.Items[1].Value)
		}
		p.addOptions("-D", macro.Value)
	}
	p.options.Unsure = p.options.Unsure || list.Open
	return p
}

func (r *reader) sendCore(v eval.Value) abi.Value {
	switch v := v.(type) {
	case *eval.Number:
		return r.sendNumber(v)
	case *scalar:
		return r.sendScalar(v)
	case *address:
		return sendAddress(v)
	case *cvalue:
		if v.Kind == abi.Pointer {
			return refuse(v.sent(), "it raises TypeError on a ctypes pointer, and takes the address as an int")
		}
		return v.sent()
	case *eval.Instance:
		if t := r.structure(v.Class); t != nil {
			return refuse(abi.Value{Type: t}, "it raises TypeError on a ctypes Structure")
		}
	case *array:
		if v.place != anywhere {
			return refuse(sendArray(v), "it raises TypeError on an array, and takes its address")
		}
	}
	if v == eval.None {
		return refuse(sendNull(), "it raises TypeError on None, and takes 0")
	}
	return unknownValue()
}

// A status is the first item of what every function of cuda.bindings returns.
type status struct{}

func withStatus(v eval.Value) eval.Value { return eval.NewTuple(&status{}, v) }

// unwrapStatus knows the helper, of whatever name, that checks such a result and gives its value. It also keeps track
// of compiled code through any function that wraps it.
func unwrapStatus(call *eval.Call) eval.Value {
	if len(call.Args.Items) == 0 {
		return nil
	}
	switch v := call.Args.Items[0].Value.(type) {
	case *image, *eval.Either: // PTX on one path and a cubin on another
		if !slices.ContainsFunc(eval.Alternatives(v), func(one eval.Value) bool { _, ok := one.(*image); return !ok }) {
			return v
		}
	case *eval.Tuple:
		if len(v.Items) == 2 {
			if _, ok := v.Items[0].Value.(*status); ok {
				return v.Items[1].Value
			}
		}
	}
	return nil
}

func (r *reader) bindings(name string) eval.Value {
	onProgram := func(f func(*program, *eval.Call) eval.Value) eval.Value {
		return eval.Func(func(call *eval.Call) eval.Value {
			p, ok := call.Arg(0).Value.(*program)
			if !ok {
				p = &program{r: r, convention: abi.CudaBindings, unknown: "the module could not be traced to its source"}
			}
			return withStatus(f(p, call))
		})
	}
	switch name {
	case "nvrtcCreateProgram", "cuModuleLoadData", "cuModuleLoadDataEx", "cuLibraryLoadData":
		return eval.Func(func(call *eval.Call) eval.Value {
			return withStatus(r.newProgram(call.Arg(0), abi.NVRTC, abi.CudaBindings))
		})
	case "cuModuleLoad", "cuLibraryLoadFromFile":
		return eval.Func(func(call *eval.Call) eval.Value { return withStatus(r.loadProgram(call.Arg(0), "", abi.CudaBindings)) })
	case "nvrtcCompileProgram":
		return eval.Func(func(call *eval.Call) eval.Value {
			if p, ok := call.Arg(0).Value.(*program); ok {
				p.addFlags(call.Arg(2).Value)
			}
			return eval.NewTuple(&status{})
		})
	case "nvrtcAddNameExpression", "nvrtcGetLoweredName":
		return onProgram(func(p *program, call *eval.Call) eval.Value {
			p.addInstances(call.Arg(1).Value)
			return call.Arg(1).Value
		})
	case "nvrtcGetPTXSize", "nvrtcGetCUBINSize":
		return onProgram(func(p *program, _ *eval.Call) eval.Value { return &image{p} })
	case "cuModuleGetFunction", "cuLibraryGetKernel":
		return onProgram(func(p *program, call *eval.Call) eval.Value { return p.kernels(call.Arg(1, "name")) })
	case "cuKernelGetFunction":
		return eval.Func(func(call *eval.Call) eval.Value { return withStatus(call.Arg(0).Value) })
	case "cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync", "cudaMalloc", "cudaMallocManaged":
		return eval.Func(func(*eval.Call) eval.Value { return withStatus(&memory{}) })
	case "cuLaunchKernel", "cuLaunchCooperativeKernel":
		return r.driverLaunch(0, 9)
	case "cuLaunchKernelEx":
		return r.driverLaunch(1, 2)
	}
	return nil
}

func (r *reader) driverLaunch(kernelAt, paramsAt int) eval.Value {
	return &eval.Builtin{Raw: true, Run: func(call *eval.Call) eval.Value {
		params := call.Arg(paramsAt, "kernelParams")
		r.eachKernel(call.Arg(kernelAt, "f").Value, abi.CudaBindings, func(k *kernel) {
			r.in.Each(params.Value, func(v eval.Value) eval.Value {
				r.launchParams(k, call, v, given(call.Arg(paramsAt+1, "extra")))
				return eval.None
			})
		})
		return eval.NewTuple(&status{})
	}}
}

// launchParams reads kernelParams: (values, types), or the address of an array of addresses of the values.
func (r *reader) launchParams(k *kernel, call *eval.Call, params, extra eval.Value) {
	isNull := func(v eval.Value) bool {
		n, known := eval.AsInt(v)
		return v == nil || v == eval.None || known && n == 0
	}
	if table, ok := params.(*cvalue); ok && table.items != nil {
		params = &array{r: r, items: table.items}
	} else if ok && table.at != nil {
		params = table.at
	}
	if at := addressOf(params); at != nil && at.of != nil {
		params = at.of
	}
	if table, ok := params.(*array); ok && table.items != nil {
		k.launch(abi.CudaBindings, call, table.items, r.sendPointedTo)
		return
	}
	pair := r.in.Sequence(params)
	if pair == nil || len(pair.Items) != 2 {
		k.launch(abi.CudaBindings, call, &eval.Tuple{Open: !isNull(params) || !isNull(extra)}, nil)
		return
	}
	values, types := r.in.Items(pair.Items[0].Value), r.in.Items(pair.Items[1].Value)
	launch := r.newCall(abi.CudaBindings, call, values)
	if launch == nil {
		return
	}
	for i, item := range values.Items {
		value := fact.Value{Value: abi.Value{Type: unknownType("its ctypes type is not known"), Name: item.Name}, Span: item.Span}
		if i < len(types.Items) && types.Items[i].Value == eval.None {
			value = r.argument(item, r.sendBuffer, nil)
		} else if i < len(types.Items) {
			value = refine(r.declaredType(types.Items[i]), r.argument(item, r.sendCore, nil))
			value.Declared = false
		}
		launch.Args = append(launch.Args, value)
	}
	k.state(launch)
}

// sendBuffer is a value that kernelParams gives no type for.
func (r *reader) sendBuffer(v eval.Value) abi.Value {
	switch v := v.(type) {
	case *memory:
		return sendAddress(&v.at)
	case *eval.Instance:
		return r.sendCtypes(v)
	}
	return unknownValue()
}

// sendPointedTo is the value at an address, where that is known to be one value.
func (r *reader) sendPointedTo(v eval.Value) abi.Value {
	at := addressOf(v)
	if pointer, ok := v.(*cvalue); ok && pointer.referent != nil {
		return abi.Value{Type: pointer.referent}
	} else if ok {
		at = pointer.at
	}
	if at == nil || at.of == nil || at.of.size() != 1 {
		return unknownValue()
	}
	if items := at.of.items; items != nil {
		return r.sendScalar(&scalar{r: r, dtype: at.of.dtype, of: items.Items[0].Value})
	}
	return abi.Value{Type: at.of.element()}
}
