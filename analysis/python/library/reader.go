// Package library knows the Python libraries that reach CUDA. Each is one or two files of objects for the evaluator,
// which state facts as the program's calls reach them.
package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
)

// A reader is the eval.Host of one unit, and gathers its facts.
type reader struct {
	in       *eval.Interp
	files    fact.Files
	settings *fact.Settings
	facts    fact.Facts

	scalars map[string]*abi.Type
	stated  map[string]bool // the facts so far, by their essence

	launching
	foreignState
	numbaState
}

// Read gives the facts of a Python file.
func Read(unit fact.Unit, files fact.Files) *fact.Facts {
	r := &reader{files: files, settings: unit.Settings, scalars: map[string]*abi.Type{}, stated: map[string]bool{}}
	r.in = eval.New(unit.File, files, r)
	var wanted func(*outline.Statement) bool
	if unit.Detail {
		wanted = func(s *outline.Statement) bool { return s.Kind == outline.Assignment || s.Kind == outline.Class }
	}
	r.in.Run(wanted)
	if unit.Detail {
		r.in.Globals(r.nameType)
	}
	r.finishNumba()
	r.finishForeign()
	r.finishLaunches()

	facts := r.facts // a copy, so that the evaluator's state can be freed
	facts.Carriers, facts.Refusals = r.in.Carriers(), r.in.Refusals
	return &facts
}

// nameType records a name that is bound to a type with a layout.
func (r *reader) nameType(global eval.Item) {
	var t *abi.Type
	switch v := global.Value.(type) {
	case *dtype:
		t = v.Type
	case *ctype:
		t = v.layout()
	case *eval.Class:
		if t = r.structure(v); t == nil {
			t = r.modelOf(v)
		}
	case *numbaType, *eval.Instance, *gpuStruct:
		if n := r.numbaTypeOf(v); n != nil && n.record {
			t = n.Elem
		} else if n != nil {
			t = n.Type
		} else if s, ok := v.(*gpuStruct); ok {
			t = s.model.Type
		}
	}
	if t != nil && (t.IsAggregate() || !t.Known()) {
		r.facts.Types = append(r.facts.Types, &fact.TypeName{Name: global.Name, Span: global.Span, Type: t.Named(global.Name)})
	}
}

// isNew reports whether a fact is to be stated: it is not, if evaluation is quiet or has come this way before.
func (r *reader) isNew(essence string) bool {
	if r.in.Quiet || r.stated[essence] {
		return false
	}
	r.stated[essence] = true
	return true
}

// HasStatedIn implements eval.Host.
func (r *reader) HasStatedIn(span source.Span) bool {
	return slices.ContainsFunc(r.facts.Calls, func(c *fact.Call) bool {
		return c.Span.File == span.File && span.Start <= c.Span.Start && c.Span.Start < span.End
	})
}

// Opaque implements eval.Host.
func (r *reader) Opaque(name string) bool {
	switch name {
	case "numpy", "cupy", "numba", "numba_cuda_mlir", "llvmlite", "ctypes", "cuda", "scipy", "torch":
		return true
	}
	return false
}

// Named implements eval.Host. A library spreads one name over several modules, so mostly the last part decides.
func (r *reader) Named(path string) eval.Value {
	root, rest, _ := strings.Cut(path, ".")
	module, name := "", rest
	if dot := strings.LastIndexByte(rest, '.'); dot >= 0 {
		module, name = rest[:dot], rest[dot+1:]
	}
	var v eval.Value
	switch root {
	case "numpy":
		v = r.numpy(module, name, onHost)
	case "cupy":
		v = r.cupy(module, name)
	case "pycuda":
		v = r.pycuda(module, name)
	case "ctypes":
		v = r.ctypes(rest)
	case "numba", "numba_cuda_mlir":
		v = r.numba(module, name)
	case "llvmlite":
		v = r.llvm(name)
	case "cuda":
		v = r.cudaPython(module, name)
	case "mpi4py":
		if name == "bcast" {
			v = &eval.Builtin{Raw: true, Run: broadcast}
		}
	case "sys", "os", "platform":
		v = r.system(path)
	}
	if b, ok := v.(*eval.Builtin); ok && b.Path == "" {
		b.Path = path
	}
	return v
}

// broadcast gives every rank the text that one of them has read, where the others hold None.
func broadcast(call *eval.Call) eval.Value {
	held := slices.DeleteFunc(eval.Alternatives(call.Arg(0, "obj").Value), func(v eval.Value) bool { return v == eval.None })
	if len(held) != 1 {
		return nil
	}
	if text, ok := held[0].(*eval.Str); ok {
		return text
	}
	return nil
}

// system answers a program's questions about its operating system with the host that is being checked for.
func (r *reader) system(path string) eval.Value {
	choose := func(linux, windows string) eval.Value {
		if r.settings.Host == abi.Windows {
			return eval.Text(windows)
		}
		return eval.Text(linux)
	}
	switch path {
	case "sys.platform":
		return choose("linux", "win32")
	case "os.name":
		return choose("posix", "nt")
	case "platform.system":
		return eval.Returning(choose("Linux", "Windows"))
	}
	return nil
}

func (r *reader) cudaPython(module, name string) eval.Value {
	switch {
	case strings.HasPrefix(name, "gpu_struct"):
		return r.cccl(module, name)
	case strings.HasPrefix(module, "core"):
		return r.cudaCore(module, name)
	}
	return r.bindings(name)
}

// Unfollowed implements eval.Host.
func (r *reader) Unfollowed(callee eval.Value, call *eval.Call) eval.Value {
	if v := unwrapStatus(call); v != nil {
		return v
	}
	if extension := r.numbaTypeOf(callee); extension != nil {
		return extension.Call(call)
	}
	for v := range call.Values {
		if handed, ok := v.(interface{ handOver() }); ok && !strings.HasPrefix(eval.PathOf(callee), "builtins.") {
			handed.handOver()
		}
	}
	if unknown, ok := callee.(*eval.Unknown); ok && unknown.Path == "" {
		r.launchUntraced(call)
	}
	return nil
}
