package fact

import (
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/source"
)

// A Module is the code in which names are looked up: all of its units, files and folders together.
type Module struct {
	Units   []Unit   // texts with the caller's own options
	Files   []string // files as the workspace reads them, with a build script's options if it has any
	Folders []string // device crates: every Rust file below them

	// Unknown is why some or all of the source could not be found, or "": "the module's path is chosen at run time".
	Unknown string
	// Presumed is set where a binary is loaded, and Files are what its name says that it was built from.
	Presumed bool
}

// A Name is one thing that a look-up can ask for.
type Name struct {
	Text string      // with a Hole for each part that is not known
	Span source.Span // exactly the name's text if it is one literal, else the expression that yields it

	// Speculative is set for one member of a set that may be wider than what the program asks for, such as a name
	// composed over a generic type. It is missing only if the whole set is.
	Speculative bool
}

// A Lookup asks for a function by name: `get_function("scale")`, `lib.step`.
type Lookup struct {
	Span   source.Span // the name's expression
	Names  []Name      // empty if nothing is known of the name
	Space  abi.Space
	Module *Module // nil if only the symbol ties it to a definition, as for ctypes

	// Unlisted is set where a library offers only the names that it was given with the module, and those lack this one.
	Unlisted bool
	// AnyOf is set where it is not known which of Names goes with a call, which is then at fault only if it fits none.
	AnyOf bool
	// ByType is set with AnyOf where a type picks the name. If a kernel is lacking, the call may have that one's types.
	ByType bool
	// Intended is set where a failure is meant or handled: in a test that expects one, or a probe with a fallback.
	Intended bool
}

// A Call is a kernel launch or a foreign call.
//
// One place may yield several, one for each caller or branch that gives it another name or other arguments. They are
// one boundary, which is checked if any of them is.
type Call struct {
	Span       source.Span // the callee or the launching method, at the place where the arguments are gathered
	Convention *abi.Convention

	// One of these gives the other side.
	Lookup *Lookup
	Callee *Function // known directly, as for a Numba kernel with a signature

	ArgsSpan source.Span // the list of arguments, brackets included
	Args     []Value
	// Open is why further arguments may follow Args, or "": "the builder is passed to `finish`, which was not followed".
	Open string
	// Result is how the caller reads the result. It is nil for a launch, and where the result is not used.
	Result *Value

	// Declares is set for a statement that describes the function and does not call it: `argtypes`, `prepare()`.
	Declares bool
	// Restates is set for a call that passes as many arguments as such a statement lists, and leaves the count to that.
	Restates bool
	// Tentative is set for one of several combinations of kernel and arguments, of which the program may take only
	// some. Those of one place are at fault only if none fits.
	Tentative bool
	// Intended is set in a test that expects a failure.
	Intended bool

	// Declare writes the ctypes `argtypes` and `restype` of a definition, or gives nil. It may be nil.
	Declare func(definition *Function) *Fix
}

// Touches reports whether any part of the look-up is written in the file at path.
func (l *Lookup) Touches(path string) bool {
	return l.Span.Path() == path || slices.ContainsFunc(l.Names, func(name Name) bool { return name.Span.Path() == path })
}

// Touches reports whether any part of the call is written in the file at path.
func (c *Call) Touches(path string) bool {
	return c.Span.Path() == path || c.ArgsSpan.Path() == path || c.Result != nil && c.Result.Span.Path() == path ||
		slices.ContainsFunc(c.Args, func(arg Value) bool { return arg.Span.Path() == path })
}
