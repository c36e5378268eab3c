package analysis

import (
	"path/filepath"
	"regexp"
	"sync"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/project"
)

// cxxToolchain chooses the compiler of a C++ unit. Source that a library compiles at run time is always NVRTC's.
func cxxToolchain(unit fact.Unit, files fact.Files) abi.Toolchain {
	family, eligible := abi.NVCC, []abi.Family{abi.NVCC, abi.NVRTC, abi.Clang, abi.ClangSPIRV}
	if unit.Compiler != "" {
		family, eligible = unit.Compiler, []abi.Family{unit.Compiler}
	}
	if named, ok := unit.Settings.Named(eligible...); ok {
		return named
	}
	toolchain := abi.Newest(family)
	if pin := pinnedCUDA(files, filepath.Dir(unit.File.Path)); pin.file != "" && (family == abi.NVCC || family == abi.NVRTC) {
		toolchain.Version, toolchain.Why = pin.version, "pinned by "+pin.file
	}
	return toolchain
}

// A cudaPin is a release of the CUDA toolkit, and the name of the file that asks for it.
type cudaPin struct {
	version abi.Version
	file    string
}

type cudaPinKey string

var pinFiles = []string{"pixi.toml", "environment.yml", "environment.yaml", "requirements.txt", "pyproject.toml"}

// cudaPinPattern matches an exact pin of the toolkit in any of pinFiles: `cuda-version=12.4`, `cuda-nvcc = "12.4.*"`,
// `nvidia-cuda-nvrtc-cu12==12.4.127`.
var cudaPinPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*\b(?:cuda-?(?:version|toolkit|nvcc|nvrtc))(?:-cu\d+)?\s*==?\s*"?=*(\d+\.\d+)`)
})

// pinnedCUDA looks in a folder and in those above it, up to the project's root.
func pinnedCUDA(files fact.Files, folder string) cudaPin {
	return fact.Shared(files, cudaPinKey(folder), func(files fact.Files) cudaPin {
		for _, name := range pinFiles {
			if file := files.Open(filepath.Join(folder, name)); file != nil {
				if match := cudaPinPattern().FindStringSubmatch(file.Text); match != nil {
					if version, err := abi.ParseVersion(match[1]); err == nil {
						return cudaPin{version, name}
					}
				}
			}
		}
		if folder == files.Root() || !project.Within(folder, files.Root()) {
			return cudaPin{}
		}
		return pinnedCUDA(files, filepath.Dir(folder))
	})
}
