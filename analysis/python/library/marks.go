package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
)

// Marks implements eval.Host.
func (r *reader) Marks(s *outline.Statement) eval.Mark {
	if s.Kind == outline.Imports {
		return 0
	}
	return eval.Mark(s.Marks(marksOf))
}

func marksOf(s *outline.Statement) uint8 {
	var marks eval.Mark
	for _, mention := range s.Mentions() {
		marks |= markOf(mention, s)
	}
	for _, lead := range s.Leads() {
		if imports := outline.Of(s.File).ImportsOf(lead.Head); len(imports) > 0 && imports[0].Member != lead.Head && imports[0].Member != "" {
			marks |= markOf(imports[0].Member, s) // under another name
		}
	}
	if marks == 0 && looksLikeLaunch(s) {
		marks = eval.Crosses
	}
	return uint8(marks)
}

func markOf(mention string, s *outline.Statement) eval.Mark {
	file := s.File
	switch name := mention[strings.LastIndexByte(mention, '.')+1:]; name {
	case "RawKernel", "RawModule", "SourceModule", "DynamicSourceModule", "nvrtcCreateProgram",
		"declare_device", "compile_ptx", "compile_all", "compile_for_current_device", "compile_ptx_for_current_device":
		return eval.Crosses | eval.Builds
	case "CUSource", "PTXSource":
		return eval.Builds
	case "get_function", "get_kernel":
		// Compilers have methods of these names too.
		if !importsFrom(file, "numba") && !importsFrom(file, "llvmlite") || importsFrom(file, "cupy") || importsFrom(file, "pycuda") || importsFrom(file, "cuda") {
			return eval.Crosses | eval.Builds
		}
	case "getattr":
		if looksUpSymbol(s.Text()) {
			return eval.Crosses | eval.Builds
		}
	case "argtypes", "restype":
		return eval.Crosses | eval.Declares
	case "prepared_call", "prepared_async_call", "prepared_timed_call", "cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel",
		"cuModuleGetFunction", "cuLibraryGetKernel", "module_from_file", "module_from_buffer":
		return eval.Crosses
	case "CDLL", "WinDLL", "PyDLL", "LoadLibrary", "load_library":
		return eval.Crosses | eval.Loads
	case "Program", "launch", "Linker":
		// Other frameworks have a `launch` too.
		owner := outline.Of(file).ImportsOf(outline.FirstWord(mention))
		if len(owner) > 0 && (strings.HasPrefix(owner[0].Module, "cuda") || mention == name && importsFrom(file, "cuda")) ||
			len(owner) == 0 && mention[0] != '.' && !strings.HasPrefix(mention, "self.") && strings.Contains(file.Text, "cuda.core") {
			return eval.Crosses | eval.Builds
		}
	case "compile":
		if (mention == name || strings.HasSuffix(mention, "cuda.compile")) && importsFrom(file, "numba") {
			return eval.Crosses
		}
	case "jit":
		if hasJitOptions(s.Text()) && importsFrom(file, "numba") {
			return eval.Crosses
		}
	case "get_or_insert_function", "Function":
		if namesWarpIntrinsic(file) {
			return eval.Crosses
		}
	default:
		if strings.Contains(mention, "cdll.") || strings.Contains(name, "sync") && abi.LookupIntrinsic("numba.cuda."+name) != nil {
			return eval.Crosses
		}
	}
	return 0
}

// hasJitOptions reports whether some `jit(...)` in a text may be given a signature or code to link.
func hasJitOptions(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "jit(")[1:], func(rest string) bool {
		options, _, _ := strings.Cut(rest, ")")
		first, _, _ := strings.Cut(options, ",")
		return first != "" && !strings.Contains(first, "=") || strings.Contains(options, "link") || strings.Contains(options, "sig")
	})
}

// looksUpSymbol reports whether a text has `getattr(lib, name)`, where callers may decide the name.
func looksUpSymbol(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "getattr(")[1:], func(rest string) bool {
		owner, name, _ := strings.Cut(rest, ",")
		name, _, _ = strings.Cut(name, ")")
		literal := strings.ContainsAny(name, `"'`) && !strings.ContainsAny(name, "+{%")
		return !literal && strings.HasPrefix(strings.TrimLeft(owner[strings.LastIndexByte(owner, '.')+1:], "_"), "lib")
	})
}

type warpKey struct{}

func namesWarpIntrinsic(file *source.File) bool {
	return source.Derive(file, warpKey{}, func() bool {
		return slices.ContainsFunc([]string{"shfl", "vote", "membar"}, func(name string) bool { return strings.Contains(file.Text, "nvvm."+name) })
	})
}

func importsFrom(file *source.File, root string) bool {
	return slices.ContainsFunc(outline.Of(file).Imports, func(one outline.Import) bool { return strings.HasPrefix(one.Module, root) })
}
