package preprocess

import (
	"fmt"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// Lists of macros, as NAME=VALUE, or NAME for the value 1.
const (
	everywhere = `__STDC__ __STDC_HOSTED__ __FILE__="" __DATE__="" __TIME__="" __CHAR_BIT__=8 __SIZEOF_POINTER__=8
		CHAR_BIT=8 SCHAR_MIN=(-128) SCHAR_MAX=127 UCHAR_MAX=255 CHAR_MIN=(-128) CHAR_MAX=127 SHRT_MIN=(-32768) SHRT_MAX=32767
		USHRT_MAX=65535 INT_MIN=(-2147483647-1) INT_MAX=2147483647 UINT_MAX=4294967295U
		LLONG_MIN=(-9223372036854775807LL-1) LLONG_MAX=9223372036854775807LL ULLONG_MAX=18446744073709551615ULL
		INT8_MIN=(-128) INT8_MAX=127 UINT8_MAX=255 INT16_MIN=(-32768) INT16_MAX=32767 UINT16_MAX=65535
		INT32_MIN=INT_MIN INT32_MAX=INT_MAX UINT32_MAX=UINT_MAX INT64_MIN=LLONG_MIN INT64_MAX=LLONG_MAX UINT64_MAX=ULLONG_MAX
		SIZE_MAX=ULLONG_MAX UINTPTR_MAX=ULLONG_MAX INTPTR_MAX=LLONG_MAX PTRDIFF_MAX=LLONG_MAX`
	longIs64 = `__LP64__ _LP64 LONG_MIN=(-9223372036854775807L-1) LONG_MAX=9223372036854775807L ULONG_MAX=18446744073709551615UL`
	longIs32 = `_WIN64 LONG_MIN=(-2147483647L-1) LONG_MAX=2147483647L ULONG_MAX=4294967295UL`
	onLinux  = `__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __x86_64__ __x86_64 __amd64__ __GNUC__=12 __GNUC_MINOR__=2
		__GNUC_PATCHLEVEL__=0 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_INT128__=16
		__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 __WORDSIZE=64`
	onWindows = `_WIN32 _MSC_VER=1940 _M_X64=100 _M_AMD64=100`
	inCXX     = `__cplusplus=201703L __cpp_constexpr=201603L __cpp_if_constexpr=201606L __cpp_inline_variables=201606L
		__cpp_variadic_templates=200704L __cpp_rvalue_references=200610L`
	inC = `__STDC_VERSION__=201710L`
)

// compilersMacros is the names that only a compiler or a system defines, so that their absence is never in doubt.
var compilersMacros = setOf(`__cplusplus __STDC_VERSION__ __CUDACC__ __CUDACC_RTC__ __CUDA__ __NVCC__ __CUDABE__ __NVPTX__ __clang__
	__clang_major__ __GNUC__ __GNUG__ _MSC_VER __INTEL_COMPILER __ICC __PGI __NVCOMPILER _NVHPC_CUDA __HIP__ __HIPCC__ __HIPCC_RTC__
	__HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ __OPENCL_VERSION__ __METAL_VERSION__ __INTELLISENSE__
	_WIN32 _WIN64 WIN32 WIN64 __MINGW32__ __CYGWIN__ __APPLE__ __MACH__ __ANDROID__ __QNX__ __FreeBSD__ __linux__ __unix__
	__x86_64__ __i386__ __aarch64__ __arm__ __powerpc64__ _M_X64 _M_IX86 _M_ARM64 __LP64__`)

func isCompilers(name string) bool { return compilersMacros()[name] }

// toolkitOf is the CUDA release whose headers a toolchain uses.
func toolkitOf(toolchain abi.Toolchain) abi.Version {
	if toolchain.Family == abi.NVCC || toolchain.Family == abi.NVRTC {
		return toolchain.Version
	}
	return abi.Newest(abi.NVCC).Version
}

// predefined lists the macros of a compiler in one pass, apart from `__CUDA_ARCH__`.
func predefined(target abi.Target, pass Pass) []string {
	family, toolkit := target.Toolchain.Family, toolkitOf(target.Toolchain)
	long, system := longIs64, onLinux
	if target.Host == abi.Windows {
		long, system = longIs32, onWindows
	}
	switch pass {
	case PlainC:
		return []string{everywhere, long, system, inC}
	case PlainCXX:
		return []string{everywhere, long, system, inCXX}
	}
	runtime := fmt.Sprintf("CUDART_VERSION=%[1]d __CUDART_API_VERSION=%[1]d __CUDA_RUNTIME_H__", toolkit[0]*1000+toolkit[1]*10)
	release := fmt.Sprintf("__CUDACC_VER_MAJOR__=%d __CUDACC_VER_MINOR__=%d __CUDACC_VER_BUILD__=0 __CUDA_ARCH_LIST__=%d",
		toolkit[0], toolkit[1], target.Arch*10)
	lists := []string{everywhere, long, inCXX, "__CUDACC__"}
	switch family {
	case abi.NVRTC:
		return append(lists, release, "__CUDACC_RTC__ __NVCC__")
	case abi.Clang, abi.ClangSPIRV:
		return append(lists, system, runtime, fmt.Sprintf("__clang__ __CUDA__ __clang_major__=%d", target.Toolchain.Version[0]))
	}
	return append(lists, system, runtime, release, "__NVCC__ __CUDACC_RDC__")
}

func (r *reader) predefine(unit fact.Unit, pass Pass) {
	for _, list := range predefined(unit.Target, pass) {
		for definition := range strings.FieldsSeq(list) {
			r.defineOption(definition)
		}
	}
	if pass == DevicePass {
		r.define(fmt.Sprint("__CUDA_ARCH__ ", int(unit.Target.Arch)*10), r.id(Doubt{Arch: true}))
	}
	for _, m := range [...]struct {
		name, params string
		builtin      builtin
	}{
		{"__LINE__", "", builtinLine}, {"__COUNTER__", "", builtinCounter}, {"_Pragma", "(text)", builtinPragma},
		{"__pragma", "(text)", builtinPragma}, {"__has_include", "", builtinQuery}, {"__has_attribute", "", builtinQuery},
		{"__has_cpp_attribute", "", builtinQuery}, {"__has_builtin", "", builtinQuery},
	} {
		r.record(macro{name: r.intern(m.name), text: m.params, defined: true, builtin: m.builtin})
	}
	r.macros = r.macros[:0] // none of these can write what Search looks for
	r.mayDefine = unit.MayDefine
	r.unsure = unit.Unsure || unit.Fragment || unit.File.Composed() && strings.Contains(unit.File.Text, fact.Hole)
	for _, definition := range unit.Defines {
		name, _, _ := strings.Cut(definition, "=")
		r.unsure = r.unsure || strings.Contains(name, fact.Hole)
		r.defineOption(definition)
	}
}

// defineOption defines a macro as -D does.
func (r *reader) defineOption(definition string) {
	name, text, valued := strings.Cut(definition, "=")
	if !valued {
		text = "1"
	}
	r.define(name+" "+text, 0)
}
