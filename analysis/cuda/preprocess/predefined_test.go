package preprocess

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

var (
	firstSeed = flag.Uint64("macros.seed", 1, "the first seed of TestMacrosAgainstNVCC")
	seedCount = flag.Uint64("macros.seeds", 12, "how many random command lines each compiler is given")
)

// The values of these are compared. Of the others, only whether they are defined: the host's compiler decides the rest.
const (
	valuedMacros = `A B C __cplusplus __CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__ CUDART_VERSION
		__CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ __CUDA_API_VER_MAJOR__ __CUDA_API_VER_MINOR__ __cpp_if_constexpr __cpp_concepts
		__cpp_inline_variables __cpp_variadic_templates __cpp_rvalue_references __SIZEOF_POINTER__ __SIZEOF_LONG__ __CHAR_BIT__`
	otherMacros = `__NVCC__ __CUDACC__ __CUDACC_RTC__ __CUDACC_RDC__ __CUDACC_DEBUG__ __CUDACC_EWP__ __CUDACC_RTC_INT128__
		__CUDACC_EXTENDED_LAMBDA__ __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_VER_BUILD__ __CUDACC_DEVICE_ATOMIC_BUILTINS__
		__CUDA_ARCH_FEAT_SM90_ALL __CUDA_ARCH_FEAT_SM100_ALL CUDA_API_PER_THREAD_DEFAULT_STREAM __NVCC_DIAG_PRAGMA_SUPPORT__
		__CUDA_RUNTIME_H__ __CUDA_RUNTIME_API_H__ __VECTOR_TYPES_H__ __DRIVER_TYPES_H__ __CUDART_API_VERSION CUDA_VERSION
		__CUDA__ __CUDABE__ __CUDANVVM__ __EDG__ __clang__ __GNUC__ __GNUG__ _MSC_VER __STDC__ __STDC_HOSTED__ __STDC_VERSION__
		__linux__ __unix__ __x86_64__ __LP64__ _LP64 _WIN64 __SIZEOF_INT128__ __cpp_constexpr __USE_FAST_MATH__ __CUDA_FTZ
		INT_MAX CHAR_BIT LONG_MAX INT8_MAX SIZE_MAX`
)

// nvrtcDriver compiles its standard input with the library and the options that it is given, and prints the PTX.
const nvrtcDriver = `
import ctypes as c, sys
nvrtc, program, text = c.CDLL(sys.argv[1]), c.c_void_p(), c.create_string_buffer(1 << 22)
options = [option.encode() for option in sys.argv[2:]]
nvrtc.nvrtcCreateProgram(c.byref(program), sys.stdin.buffer.read(), b"probe.cu", 0, None, None)
if nvrtc.nvrtcCompileProgram(program, len(options), (c.c_char_p * len(options))(*options)):
    nvrtc.nvrtcGetProgramLog(program, text)
    sys.exit(text.value.decode())
nvrtc.nvrtcGetPTX(program, text)
print(text.value.decode())
`

// TestMacrosAgainstNVCC compares the macros under random options with those of the nvcc on PATH and the NVRTC beside it.
func TestMacrosAgainstNVCC(t *testing.T) {
	nvcc, err := exec.LookPath("nvcc")
	if err != nil {
		t.Skip("skipped: there is no nvcc on PATH to compare with")
	}
	release := regexp.MustCompile(`release (\d+\.\d+)`).FindStringSubmatch(output(t, "", nvcc, "--version"))
	version, err := abi.ParseVersion(release[1])
	if err != nil {
		t.Fatal(err)
	}
	probe := macroProbe()
	t.Run("nvcc", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "probe.cu")
		if err := os.WriteFile(path, []byte(probe), 0o600); err != nil {
			t.Fatal(err)
		}
		compareMacros(t, abi.Toolchain{Family: abi.NVCC, Version: version}, probe, func(flags []string) string {
			return output(t, "", nvcc, append(flags, "-ptx", "-o", "-", path)...)
		})
	})
	t.Run("nvrtc", func(t *testing.T) {
		libraries, _ := filepath.Glob(filepath.Join(filepath.Dir(nvcc), "..", "lib*", "libnvrtc.so.*"))
		python, err := exec.LookPath("python3")
		if err != nil || len(libraries) == 0 {
			t.Skip("skipped: it needs python3 on PATH, and libnvrtc beside nvcc")
		}
		compareMacros(t, abi.Toolchain{Family: abi.NVRTC, Version: version}, probe, func(flags []string) string {
			return output(t, probe, python, append([]string{"-c", nvrtcDriver, libraries[0]}, flags...)...)
		})
	})
}

func output(t *testing.T, input, program string, arguments ...string) string {
	command := exec.CommandContext(t.Context(), program, arguments...)
	var log strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &log
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, arguments, err, &log)
	}
	return string(out)
}

// macroProbe has a kernel for each macro that is defined, whose name tells the macro and its value.
func macroProbe() string {
	text := "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n"
	const kernel = "#ifdef %[1]s\nextern \"C\" __global__ void JOIN(probed_%[1]s_is_, %[2]s)() {}\n#endif\n"
	for name := range strings.FieldsSeq(valuedMacros) {
		text += fmt.Sprintf(kernel, name, name)
	}
	for name := range strings.FieldsSeq(otherMacros) {
		text += fmt.Sprintf(kernel, name, "set")
	}
	return text
}

func compareMacros(t *testing.T, toolchain abi.Toolchain, probe string, compile func(flags []string) string) {
	probed := regexp.MustCompile(`\bprobed_\w+`)
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		flags := randomFlags(rand.New(rand.NewPCG(seed, 0)), toolchain)
		unit := fact.Unit{File: source.NewFile("/probe.cu", probe), Options: fact.Options{Compiler: toolchain.Family}}
		unit.AddFlags(flags, "/")
		if toolchain.Family == abi.NVCC {
			unit.Defines = fact.SplitLists(unit.Defines)
		}
		if unit.Target = (abi.Target{Toolchain: toolchain, Arch: unit.Arch, Host: abi.Linux}); unit.Arch == 0 {
			unit.Target.Arch = toolchain.DefaultArch()
		}
		out, sides := Run(unit, DevicePass, nil), map[string]string{}
		for _, name := range probed.FindAllString(out.spell(out.Tokens), -1) {
			sides[name] = "abilsp"
		}
		for _, name := range probed.FindAllString(compile(flags), -1) {
			switch sides[name] {
			case "":
				sides[name] = toolchain.String()
			case "abilsp":
				sides[name] = "both"
			}
		}
		for name, side := range sides {
			if side != "both" {
				t.Errorf("seed %d, %q: only %s has %s", seed, flags, side, name)
			}
		}
	}
}

func randomFlags(random *rand.Rand, toolchain abi.Toolchain) (flags []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	add := func(choices ...string) { flags = append(flags, strings.Fields(pick(choices...))...) }
	nvcc := toolchain.Family == abi.NVCC
	for range random.IntN(8) {
		name, other := pick("A", "B", "C"), pick("A", "B", "C")
		definition := name + pick("", "=2", "=3")
		if nvcc && random.IntN(3) == 0 {
			add("-Xcompiler -D"+definition, "-Xcompiler=-U"+name, "--compiler-options -D"+definition+",-U"+other,
				"-D"+definition+","+other+"=4", "-U "+name+","+other)
			continue
		}
		add("-D"+definition, "-D "+definition, "-D="+definition, "--define-macro="+definition,
			"-U"+name, "-U "+name, "--undefine-macro="+name)
	}
	standard, arch := pick("c++11", "c++14", "c++17", "c++20"), pick("75", "80", "90", "90a")
	if !toolchain.Version.Before(abi.Version{12, 9}) {
		arch = pick(arch, arch, "100a", "100f")
	}
	if nvcc {
		add("", "-std="+standard, "--std "+standard, "-std=c++14 --std="+standard, "-std=c++17 -Xcompiler -std=c++14")
		add("", "-arch sm_"+arch, "--gpu-architecture=compute_"+arch, "-gencode arch=compute_"+arch+",code=sm_"+arch)
		add("", "--extended-lambda", "--expt-relaxed-constexpr", "--default-stream per-thread", "-default-stream=legacy")
	} else {
		add("", "-std="+standard, "--std="+standard)
		add("", "-arch=sm_"+arch, "--gpu-architecture=compute_"+arch)
		add("", "--device-int128")
	}
	add("", "", "-rdc=true", "--relocatable-device-code=false", "-G", "-ewp")
	return flags
}
