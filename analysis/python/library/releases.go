package library

import (
	"path/filepath"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/pins"
	"github.com/abilsp/abilsp/analysis/source"
)

var (
	numbaPackage  = &pins.Package{Stem: "numba", Names: []string{"numba-cuda"}}
	pythonPackage = &pins.Package{Stem: "python", Names: []string{"python", "requires-python", "python-requires"}, ManifestsOnly: true}
	numpyPackage  = &pins.Package{Stem: "numpy", Names: []string{"numpy"}}
	corePackage   = &pins.Package{Stem: "core", Names: []string{"cuda-core", "cuda.core"}}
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

// pinsOf lists what the main module's project asks of a package.
func (r *reader) pinsOf(p *pins.Package) []pins.Pin {
	found, asked := r.pins[p]
	if !asked {
		found = p.Find(r.files, filepath.Dir(r.in.Main.File.Path))
		r.pins[p] = found
	}
	return found
}

// pinnedBelow reports whether the project holds a package to the releases before one.
func (r *reader) pinnedBelow(p *pins.Package, release abi.Version) bool {
	return slices.ContainsFunc(r.pinsOf(p), func(pin pins.Pin) bool { return pin.Below(release) })
}

func (r *reader) usesNumPy1() bool { return r.pinnedBelow(numpyPackage, abi.Version{2}) }

// promotesByValue reports whether a Python number's value may widen an array's dtype. NumPy 2 and CuPy 14 ended that.
func (r *reader) promotesByValue() bool {
	return r.usesNumPy1() || r.pinnedBelow(pins.CuPy, abi.Version{14})
}

// hasNarrowInt reports whether NumPy's default integer has 32 bits. Before NumPy 2, it was C's long.
func (r *reader) hasNarrowInt() bool { return r.settings.Host == abi.Windows && r.usesNumPy1() }
