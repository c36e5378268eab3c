// Package python reads Python into facts.
//
// Three packages do the work. Package outline divides a file into statements without parsing it, eval works out what
// values they have, and library says what those mean to Numba, CuPy, PyCUDA, cuda-python and ctypes.
package python

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/library"
	"github.com/abilsp/abilsp/analysis/source"
)

// signs lists, for each library, a word that its users write, and the words of which one then shows a boundary.
var signs = []struct {
	library  string
	evidence []string
}{
	{"cupy", []string{"RawKernel", "RawModule", "get_function"}},
	{"pycuda", []string{"SourceModule", "get_function", "prepared_", "block="}},
	{"numba", []string{"declare_device", "compile", "jit(", "llvm.nvvm.", "_sync", "syncwarp"}},
	{"cuda.", []string{"get_kernel", "launch", "GetFunction", "GetKernel", "LaunchKernel"}},
	{"ctypes", []string{"DLL", "LoadLibrary", "load_library", "cdll", "argtypes"}},
}

// Relevant tells by a byte search whether a file can hold anything to check. Others may still reach a boundary through
// a carrier of one that does.
func Relevant(file *source.File) bool {
	has := func(word string) bool { return strings.Contains(file.Text, word) }
	for _, sign := range signs {
		if has(sign.library) && slices.ContainsFunc(sign.evidence, has) {
			return true
		}
	}
	return false
}

// Read gives the facts of a unit.
func Read(unit fact.Unit, files fact.Files) *fact.Facts { return library.Read(unit, files) }

// Redefines reports whether a file gives an attribute another meaning than the one behind a [fact.Value.Guess].
func Redefines(file *source.File, attribute string) bool { return library.Redefines(file, attribute) }
