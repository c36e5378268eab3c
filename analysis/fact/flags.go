package fact

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
)

var flagsWithValue = []string{"-I", "-D", "-isystem", "-arch", "--include-path", "--define-macro", "--gpu-architecture"}

// AddFlags takes what matters from a compiler's command line, whose paths are relative to folder. It may hold Holes.
func (o *Options) AddFlags(arguments []string, folder string) {
	for i := 0; i < len(arguments); i++ {
		flag, value := arguments[i], ""
		switch {
		case slices.Contains(flagsWithValue, flag) && i+1 < len(arguments):
			i, value = i+1, arguments[i+1]
		case strings.HasPrefix(flag, "-I") || strings.HasPrefix(flag, "-D"):
			flag, value = flag[:2], strings.TrimSpace(flag[2:])
		default:
			flag, value, _ = strings.Cut(flag, "=")
		}
		switch name, _, _ := strings.Cut(value, "="); flag {
		case "-I", "-isystem", "--include-path":
			if !filepath.IsAbs(value) {
				value = filepath.Join(folder, value)
			}
			if !strings.Contains(value, Hole) {
				o.Includes = append(o.Includes, filepath.Clean(value))
			}
		case "-D", "--define-macro":
			if strings.Contains(name, Hole) {
				o.Unsure = true
			} else {
				o.Defines = append(o.Defines, value)
			}
		case "-arch", "--gpu-architecture", "--cuda-gpu-arch":
			o.Arch, _ = abi.ParseArch(value) // "native" and the like name none
		case "-include", "--pre-include":
			o.Unsure = true
		}
	}
}
