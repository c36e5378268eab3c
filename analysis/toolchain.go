package analysis

import (
	"path/filepath"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/pins"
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
	if family != abi.NVCC && family != abi.NVRTC {
		return toolchain
	}
	for _, pin := range cudaToolkit.Find(files, filepath.Dir(unit.File.Path)) {
		if series, ok := pin.Series(); ok {
			toolchain.Version, toolchain.Why = series, "pinned by "+pin.File
			break
		}
	}
	return toolchain
}

// libraryStandards is the standards that a library may ask for in place of the compiler's default. CuPy has asked for
// C++17, which is that default, only since 14.
func libraryStandards(unit fact.Unit, files fact.Files) []string {
	if unit.Compiler == "" && !unit.File.Composed() {
		return nil
	}
	for _, pin := range pins.CuPy.Find(files, filepath.Dir(unit.File.Path)) {
		if series, ok := pin.Series(); ok && series[0] < 14 {
			return []string{"c++11", "c++14"}
		}
	}
	return nil
}

var cudaToolkit = &pins.Package{Stem: "cuda", ManifestsOnly: true, Names: []string{
	"cuda-version", "cuda-toolkit", "cudatoolkit", "cuda-nvcc", "cuda-nvrtc", "nvidia-cuda-nvcc", "nvidia-cuda-nvrtc",
}}
