package fact

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
)

// Undefine starts an entry of Options.Defines that takes a macro back, as -U does.
const Undefine = "!"

// flagsWithValue gives the short name of each flag whose value may be the next argument.
var flagsWithValue = map[string]string{
	"-I": "-I", "-isystem": "-I", "--include-path": "-I", "--system-include": "-I",
	"-D": "-D", "--define-macro": "-D", "-U": "-U", "--undefine-macro": "-U", "-std": "-std", "--std": "-std",
	"-arch": "-arch", "--gpu-architecture": "-arch", "--cuda-gpu-arch": "-arch", "--offload-arch": "-arch",
	"-gencode": "-gencode", "--generate-code": "-gencode", "-rdc": "-rdc", "--relocatable-device-code": "-rdc",
	"-default-stream": "-default-stream", "--default-stream": "-default-stream",
	"-Xcompiler": "-Xcompiler", "--compiler-options": "-Xcompiler",
	"-include": "-include", "--pre-include": "-include", "-imacros": "-include", "-optf": "-include", "--options-file": "-include",

	// What these pass on never reaches the preprocessor.
	"-Xptxas": "", "--ptxas-options": "", "-Xlinker": "", "--linker-options": "", "-Xnvlink": "", "--nvlink-options": "",
}

const relocatable = "__CUDACC_RDC__"

// switchMacros is the macro that each flag without a value defines.
var switchMacros = map[string]string{
	"-dc": relocatable, "--device-c": relocatable, "-G": "__CUDACC_DEBUG__", "--device-debug": "__CUDACC_DEBUG__",
	"-ewp": "__CUDACC_EWP__", "--extensible-whole-program": "__CUDACC_EWP__",
	"-device-int128": "__CUDACC_RTC_INT128__", "--device-int128": "__CUDACC_RTC_INT128__",
	"-minimal": "__CUDACC_RTC_MINIMAL__", "--minimal": "__CUDACC_RTC_MINIMAL__",
	"-extended-lambda": "__CUDACC_EXTENDED_LAMBDA__", "--extended-lambda": "__CUDACC_EXTENDED_LAMBDA__",
	"-expt-extended-lambda": "__CUDACC_EXTENDED_LAMBDA__", "--expt-extended-lambda": "__CUDACC_EXTENDED_LAMBDA__",
	"-expt-relaxed-constexpr": "__CUDACC_RELAXED_CONSTEXPR__", "--expt-relaxed-constexpr": "__CUDACC_RELAXED_CONSTEXPR__",
}

// SwitchMacro is the macro that a flag without a value defines, or "".
func SwitchMacro(flag string) string { return switchMacros[flag] }

// AddFlags takes what matters from a compiler's command line, whose paths are relative to folder. It may hold Holes.
func (o *Options) AddFlags(arguments []string, folder string) {
	for i := 0; i < len(arguments); i++ {
		flag, value, joined := splitFlag(strings.TrimSpace(arguments[i]))
		short, takesValue := flagsWithValue[flag]
		if takesValue && !joined && i+1 < len(arguments) {
			i, value = i+1, arguments[i+1]
		}
		switch {
		case takesValue:
			o.addFlag(short, value, folder)
		case switchMacros[flag] != "":
			o.Implied = append(o.Implied, switchMacros[flag])
		case o.Compiler == abi.NVRTC && (flag == "-dlto" || flag == "--dlink-time-opt"):
			o.Implied = append(o.Implied, relocatable)
		}
	}
}

// splitFlag reads -DX, -D=X, --define-macro=X, and "-D X" as one argument.
func splitFlag(argument string) (flag, value string, joined bool) {
	if len(argument) > 2 && argument[0] == '-' && strings.IndexByte("IDU", argument[1]) >= 0 {
		return argument[:2], strings.TrimLeft(argument[2:], "= "), true
	}
	if at := strings.IndexAny(argument, "= "); at >= 0 {
		return argument[:at], strings.TrimSpace(argument[at+1:]), true
	}
	return argument, "", false
}

func (o *Options) addFlag(flag, value, folder string) {
	switch name, _, _ := strings.Cut(value, "="); flag {
	case "-I":
		if !filepath.IsAbs(value) {
			value = filepath.Join(folder, value)
		}
		if !strings.Contains(value, Hole) {
			o.Includes = append(o.Includes, filepath.Clean(value))
		}
	case "-D":
		if strings.Contains(name, Hole) {
			o.Unsure = true
		} else {
			o.Defines = append(o.Defines, value)
		}
	case "-U":
		for name := range strings.SplitSeq(value, ",") {
			o.Defines = append(o.Defines, Undefine+name)
		}
	case "-std":
		o.Standard = value
	case "-arch":
		o.Arch, o.ArchSuffix, o.ChoosesArch = 0, "", true
		o.addArch(value)
	case "-gencode":
		_, value, _ = strings.Cut(value, "arch=")
		value, _, _ = strings.Cut(value, ",")
		o.ChoosesArch = true
		o.addArch(value)
	case "-rdc":
		o.imply(relocatable, value == "true", value)
	case "-default-stream":
		o.imply("CUDA_API_PER_THREAD_DEFAULT_STREAM", value == "per-thread", value)
	case "-Xcompiler":
		o.addHostFlags(value, folder)
	case "-include":
		o.Unsure = true
	}
}

// addArch keeps the newest of the architectures that are built. "native" and the like name none.
func (o *Options) addArch(name string) {
	if arch, err := abi.ParseArch(name); err == nil && arch >= o.Arch {
		o.Arch, o.ArchSuffix = arch, name[len(strings.TrimRight(name, "af")):]
	}
}

func (o *Options) imply(macro string, on bool, value string) {
	o.Implied = slices.DeleteFunc(slices.Clone(o.Implied), func(other string) bool { return other == macro })
	if on {
		o.Implied = append(o.Implied, macro)
	}
	o.Unsure = o.Unsure || strings.Contains(value, Hole)
}

// addHostFlags reads what nvcc passes on to the host's compiler, which preprocesses device code too.
func (o *Options) addHostFlags(list, folder string) {
	flags := strings.FieldsFunc(strings.Trim(list, `"'`), func(r rune) bool { return r == ',' || r == ' ' })
	for i, flag := range flags {
		if standard, ok := strings.CutPrefix(flag, "/std:"); ok {
			flags[i] = "-std=" + standard
		} else if len(flag) > 2 && (flag[:2] == "/D" || flag[:2] == "/U") && !strings.Contains(flag[2:], "/") {
			flags[i] = "-" + flag[1:]
		}
	}
	var host Options
	host.AddFlags(flags, folder)
	o.Includes, o.HostDefines = append(o.Includes, host.Includes...), append(o.HostDefines, host.Defines...)
	if host.Standard != "" {
		o.HostStandard = host.Standard
	}
	// A lone -D has its name in the next -Xcompiler.
	o.Unsure = o.Unsure || host.Unsure || slices.Contains(flags, Hole) || slices.Contains(host.Defines, "")
}

// SplitLists cuts definitions as nvcc does: at each comma that is neither in double quotes nor after a backslash.
func SplitLists(definitions []string) (split []string) {
	for _, list := range definitions {
		start, quoted := 0, false
		for i := 0; i <= len(list); i++ {
			switch {
			case i == len(list) || list[i] == ',' && !quoted:
				split, start = append(split, strings.ReplaceAll(list[start:i], `\,`, ",")), i+1
			case list[i] == '\\' && i+1 < len(list):
				i++
			case list[i] == '"':
				quoted = !quoted
			}
		}
	}
	return split
}
