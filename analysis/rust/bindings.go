package rust

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/source"
)

// manyDeclarations is the number of functions from which a file is likely the generated bindings of a library. Below
// it, reading them all costs less than depending on every C++ file.
const manyDeclarations = 128

// withoutLibraries drops, from a file of many host declarations, those that nothing in the workspace can define.
func (r reader) withoutLibraries(functions []*items.Item) []*items.Item {
	if r.unit.Detail || len(functions) < manyDeclarations || r.Device {
		return functions
	}
	pasted := fact.Shared(r.Files, pastedKey{}, pastedWords)
	return slices.DeleteFunc(functions, func(item *items.Item) bool {
		if !item.Foreign() {
			return false
		}
		symbol := item.Symbol()
		return len(r.Files.Mentioning(fact.CXX, symbol)) == 0 &&
			!slices.ContainsFunc(pasted, func(word string) bool { return strings.Contains(symbol, word) })
	})
}

type pastedKey struct{}

// pastedWords lists the fixed parts of the names that the workspace's C macros put together. One that joins nothing but
// its parameters can make any name, and gives the empty word.
func pastedWords(files fact.Files) []string {
	var words []string
	for _, path := range files.Mentioning(fact.CXX, "define") {
		if file := files.Open(path); file != nil {
			words = append(words, source.Derive(file, pastedKey{}, func() []string { return pastedIn(file.Text) })...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func pastedIn(text string) (words []string) {
	if !strings.Contains(text, "##") {
		return nil
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if head, body, ok := strings.Cut(line, ")"); ok && strings.Contains(head, "define") {
			words = appendPasted(words, head, body)
		}
	}
	return words
}

// appendPasted adds the longest fixed part of each run of `##` in a macro's body. Its head names the parameters.
func appendPasted(words []string, head, body string) []string {
	for _, spaced := range []string{" ##", "## "} {
		for strings.Contains(body, spaced) {
			body = strings.ReplaceAll(body, spaced, "##")
		}
	}
	for run := range strings.FieldsFuncSeq(body, func(c rune) bool { return c != '#' && c < 0x80 && !source.IsWordByte(byte(c)) }) {
		if !strings.Contains(run, "##") || strings.HasPrefix(run, "#") {
			continue
		}
		longest := ""
		for part := range strings.SplitSeq(run, "##") {
			if len(part) > len(longest) && source.IndexWord(head, part) < 0 && part != "__VA_ARGS__" {
				longest = part
			}
		}
		words = append(words, longest)
	}
	return words
}
