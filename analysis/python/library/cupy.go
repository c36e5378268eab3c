package library

import (
	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/python/eval"
)

func (r *reader) cupy(module, name string) eval.Value {
	switch name {
	case "RawKernel":
		return eval.Func(func(call *eval.Call) eval.Value {
			p := r.newProgram(call.Arg(0, "code"), cupyCompiler(call.Arg(3, "backend")), abi.CuPy)
			p.addFlags(call.Arg(2, "options").Value)
			return p.kernels(call.Arg(1, "name"))
		})
	case "RawModule":
		return eval.Func(r.rawModule)
	case "compile_with_cache", "_compile_module_with_cache":
		return eval.Func(func(call *eval.Call) eval.Value {
			p := r.newProgram(call.Arg(0, "source"), abi.NVRTC, abi.CuPy)
			p.addFlags(call.Arg(1, "options").Value)
			p.addInstances(call.Arg(-1, "name_expressions").Value)
			return p
		})
	case "get_typename":
		// Releases disagree on these names.
		return r.typeName(map[string]string{"float16": "", "complex64": "", "complex128": ""})
	case "make_aligned_dtype":
		return eval.Func(r.alignedDtype)
	case "alloc":
		return eval.Returning(&memory{})
	}
	return r.numpy(module, name, onDevice)
}

func cupyCompiler(backend eval.Item) abi.Family {
	if name, _ := eval.AsText(backend.Value); name == "nvcc" {
		return ""
	}
	return abi.NVRTC
}

func (r *reader) rawModule(call *eval.Call) eval.Value {
	code, compiler := call.Arg(0, "code"), cupyCompiler(call.Arg(-1, "backend"))
	p := r.newProgram(code, compiler, abi.CuPy)
	if path := call.Arg(-1, "path"); given(code) == nil {
		p = r.loadProgram(path, "", abi.CuPy)
	}
	p.addFlags(call.Arg(-1, "options").Value)
	p.addInstances(call.Arg(-1, "name_expressions").Value)
	return p
}

func (r *reader) sendCuPy(v eval.Value) abi.Value {
	switch v := v.(type) {
	case *eval.Number:
		return r.sendNumber(v)
	case *scalar:
		return r.sendScalar(v)
	case *address, *memory:
		return sendAddress(addressOf(v))
	case *cvalue:
		return refuse(abi.Value{Type: v.Type}, "it raises TypeError on a ctypes value")
	case *eval.Instance:
		if t := r.structure(v.Class); t != nil {
			return refuse(abi.Value{Type: t}, "it raises TypeError on a ctypes Structure")
		}
	case *array:
		switch size := v.size(); {
		case v.place != onHost:
			return sendArray(v)
		case size > 1:
			return refuse(sendArray(v), "it raises TypeError on a NumPy array of more than one element")
		case isNumeric(v.element()): // one element is passed by value, and any other size is refused
			return abi.Value{Type: v.element().Named("NumPy array of " + v.element().Name)}
		default:
			return abi.Value{Type: v.element()}
		}
	}
	if v == eval.None {
		return sendNull()
	}
	return unknownValue()
}
