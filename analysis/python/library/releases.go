package library

import (
	"path/filepath"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/pins"
	"github.com/abilsp/abilsp/analysis/source"
)

var (
	numbaPackage  = &pins.Package{Stem: "numba", Names: []string{"numba-cuda"}}
	pythonPackage = &pins.Package{Stem: "python", Names: []string{"python", "requires-python", "python-requires"}, ManifestsOnly: true}
)

// numbaRelease is the release of numba-cuda that compiles the main module.
func (r *reader) numbaRelease() abi.Toolchain {
	if named, ok := r.settings.Named(abi.NumbaCUDA); ok {
		return named
	}
	toolchain := abi.Newest(abi.NumbaCUDA)
	if found := numbaPackage.Find(r.files, filepath.Dir(r.in.Main.File.Path)); len(found) > 0 {
		requirement := found[0].Requirements[0]
		toolchain.Version, toolchain.Why = requirement.Newest(toolchain.Version), "pinned by "+found[0].File
		if !requirement.IsExact() {
			toolchain.Why = "the newest series that " + found[0].File + " allows"
		}
	}
	return toolchain
}

// supportsOldPython reports whether a file's project runs on a Python before 3.13, which ignores `_align_`.
func (r *reader) supportsOldPython(in *source.File) bool {
	found := pythonPackage.Find(r.files, filepath.Dir(in.Path))
	return len(found) > 0 && found[0].Requirements[0].Oldest().Before(abi.Version{3, 13})
}
