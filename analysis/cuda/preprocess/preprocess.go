// Package preprocess is a C and C++ preprocessor that reads as little as it can.
//
// Run turns a unit into tokens that map back to the source. Function bodies, nearly all of the text of real programs,
// come as one token each, and are expanded on demand with the macros as they then stood. So are the branches of
// conditionals that were not taken. Library headers are noted and never read, and a missing include is not an error.
//
// Of the compiler's macros, only those that conditions test are predefined. `__global__`, `__align__`,
// `__launch_bounds__` and their kin stay identifiers.
package preprocess

import (
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// A Pass is one of the ways in which a text is compiled.
type Pass uint8

// The passes.
const (
	DevicePass Pass = iota // CUDA, with `__CUDA_ARCH__`
	HostPass               // CUDA, without it
	PlainCXX               // C++ under the host's compiler alone
	PlainC                 // C likewise
)

// Output is a preprocessed unit. Its methods are not safe for concurrent use, since they read on demand.
type Output struct {
	Tokens []Token

	Unresolved []Include // project headers that were not found
	Libraries  []Include // standard and CUDA library headers, each once
	Skipped    []Branch  // branches not taken, outside bodies, in order
	Refusals   []fact.Refusal

	// UsesArch is set if anything outside bodies depends on `__CUDA_ARCH__`. If not, the host pass gives the same tokens.
	UsesArch bool
}

// An Include is an #include that was not read.
type Include struct {
	Name string // without quotes or brackets
	Span source.Span
}

// A Branch is the text of a conditional's branch that was not taken.
type Branch struct {
	File       *source.File
	Start, End int // offsets in File.Text
	At         int // the index in Output.Tokens of the first token after it
}

// Run preprocesses a unit, by its File, Options and Target.
func Run(_ fact.Unit, _ Pass, _ fact.Files) *Output { return &Output{} }

// Text is a token's spelling.
func (o *Output) Text(_ Token) string { return "" }

// Word gives the number of a text, so that tokens can be compared with it without their spelling.
func (o *Output) Word(_ string) Word { return 0 }

// Lex splits a text, such as the name of a template instance, into tokens, and expands the macros that stand at the end
// of the unit. The tokens have no place.
func (o *Output) Lex(_ string) []Token { return nil }

// Span is the place from the start of first to the end of last. If they are in different files, it is that of first.
func (o *Output) Span(_, _ Token) source.Span { return source.Span{} }

// InMain reports whether a token's place is in the unit's own file, and not in a header.
func (o *Output) InMain(_ Token) bool { return false }

// Expand gives the tokens of a Body, with its braces. None of them is a Body. They are not kept.
func (o *Output) Expand(_ Token) []Token { return nil }

// Holds reports whether expanding a Body may give an identifier that starts with one of the prefixes, by a byte search
// of its text and of the macros that it names.
func (o *Output) Holds(_ Token, _ ...string) bool { return false }

// Take preprocesses a skipped branch as if it had been taken. The result shares o's words, and lists in Skipped the
// branches that are skipped within it.
func (o *Output) Take(_ Branch) *Output { return o }

// Doubt says how a run of tokens, such as one declaration, could have been different: by a condition that one of them
// or its macro stands under, or one that dropped text between two of them.
func (o *Output) Doubt(_ []Token) Doubt { return Doubt{} }

// DoubtWithin is like Doubt, but leaves out the conditions that the first token stands under. It tells a class with a
// conditional member from one that is conditional as a whole.
func (o *Output) DoubtWithin(_ []Token) Doubt { return Doubt{} }

// DoubtBefore says by what conditions text was dropped just before a token, as `extern "C"` or an attribute may be.
func (o *Output) DoubtBefore(_ Token) Doubt { return Doubt{} }
