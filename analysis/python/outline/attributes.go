package outline

import (
	"iter"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// These search a file for one name, and need no outline of it.

// linesWith yields each physical line that holds a word, without its indentation, and the offset of its end.
func linesWith(text, word string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := 0; ; {
			at := source.IndexWord(text[end:], word)
			if at < 0 {
				return
			}
			start := strings.LastIndexByte(text[:end+at], '\n') + 1
			if end = endOfComment(text, end+at); !yield(end, text[skipBlanks(text, start):end]) {
				return
			}
		}
	}
}

// A Setting is a line that changes an attribute of something that it names.
type Setting struct {
	Owner string // as it is written: "self", "package.module"
	Value string // the rest of the line, if it plainly assigns that
	Item  bool   // it changes what the attribute holds, and leaves the attribute itself
}

type settingsKey string

// Settings lists the lines of a file that change an attribute of a given name, by assignment, `setattr` or a mock.
func Settings(file *source.File, name string) []Setting {
	return source.Derive(file, settingsKey(name), func() (found []Setting) {
		for _, code := range linesWith(file.Text, name) {
			for _, target := range writtenBy(code) {
				if owner, set := strings.CutSuffix(target, "."+name); set {
					value, plain := strings.CutPrefix(code, target+" = ")
					if !plain {
						value = ""
					}
					found = append(found, Setting{owner, value, !plain && (strings.Contains(code, target+"[") || strings.Contains(code, target+"."))})
				}
			}
			for _, setter := range []string{"setattr(", "patch(", "patch.object("} {
				if _, args, ok := strings.Cut(code, setter); ok {
					args = strings.NewReplacer(`"`, "", "'", "", ", ", ".").Replace(args)
					if owner, _, set := strings.Cut(args, "."+name); set {
						found = append(found, Setting{Owner: owner})
					}
				}
			}
		}
		return found
	})
}

type definitionsKey string

// Definitions lists the code by which a file gives its own objects an attribute: the value that a method assigns, the
// type of a field, the result of a method or a property, or a command-line option.
func Definitions(file *source.File, name string) []string {
	return source.Derive(file, definitionsKey(name), func() (found []string) {
		for end, code := range linesWith(file.Text, name) {
			switch rest, named := strings.CutPrefix(code, name+": "); {
			case named && !strings.HasSuffix(rest, ","):
				found = append(found, rest)
			case strings.HasPrefix(code, "def "+name+"(self"):
				body, _, _ := strings.Cut(file.Text[end:], "def ")
				for _, result := range linesWith(body, "return") {
					found = append(found, strings.TrimPrefix(result, "return"))
				}
			case strings.Contains(code, "--"+name+`"`) || strings.Contains(code, "--"+name+"'"):
				found = append(found, code)
			case strings.Contains(code, "self."+name) && slices.Contains(targets(code), "self."+name):
				found = append(found, code[assignments(code)[0]+1:])
			}
		}
		return found
	})
}
