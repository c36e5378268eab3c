package outline

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

type versionKey struct{}

// Version is the major release of Python that a file's syntax or its shebang shows, 2 or 3, or else 0.
func Version(file *source.File) int {
	return source.Derive(file, versionKey{}, func() (version int) {
		if first := file.Text[:endOfComment(file.Text, 0)]; strings.HasPrefix(first, "#!") && strings.Contains(first, "python3") {
			version = 3
		} else if strings.HasPrefix(first, "#!") && strings.Contains(first, "python2") {
			version = 2
		}
		for l := range logicalLines(file.Text, 0) {
			if shown := versionOfLine(file.Text[l.start:l.end]); shown != 0 {
				return shown
			}
		}
		return version
	})
}

func versionOfLine(code string) int {
	switch keyword := source.FirstWord(code); keyword {
	case "print":
		rest := code[skipBlanks(code, len(keyword)):]
		if word := source.FirstWord(rest); word != "" && word != "if" || rest != "" && (rest[0] == '"' || rest[0] == '\'') {
			return 2
		}
	case "except":
		caught, _, _ := strings.Cut(code, ":")
		// Python 3.14 lists classes this way too, and those are capitalised.
		if _, name, ok := strings.Cut(caught[strings.LastIndexByte(caught, ')')+1:], ","); ok && name == strings.ToLower(name) && !strings.Contains(name, ".") {
			return 2
		}
	case "def":
		if strings.Contains(code, "->") && slices.Contains(tokens{}.lex(code), token{text: "->"}) {
			return 3
		}
	case "async", "nonlocal":
		if source.FirstWord(code[skipBlanks(code, len(keyword)):]) != "" {
			return 3
		}
	}
	// The first string of a line is as far as is looked.
	if at := strings.IndexAny(code, `"'#`); at > 1 && code[at] != '#' && code[at-1] == 'f' && !source.IsWordByte(code[at-2]) {
		return 3
	}
	return 0
}
