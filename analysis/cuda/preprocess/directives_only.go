package preprocess

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// This file answers from directives alone, without preprocessing anything.

// Includes lists the project's headers that a unit's own file names, under any branch. It reports false if the file may
// change what they mean, by a macro or a pragma, or if a macro names one.
func Includes(unit fact.Unit, files fact.Files) (headers []*source.File, plain bool) {
	t := tables{workspace: files, includes: unit.Includes}
	for _, d := range outlineOf(unit.File).directives {
		switch d.kind {
		case doDefine, doUndef, doPragma, doIncludeNext:
			return nil, false
		case doInclude:
			h, ok := spelledHeader(strings.TrimSpace(d.text(unit.File.Text)))
			if !ok {
				return nil, false
			}
			if found := t.search(unit.File.Path, h).file; found != nil {
				headers = append(headers, found)
			}
		}
	}
	return headers, true
}

// MacrosWriting lists the macros that some headers define, under any branch, and that may write text that matches, by
// themselves or through others. It adds the stems from which their names may be pasted together: `STAMP_` for `STAMP_F32`.
func MacrosWriting(headers []*source.File, matches func(text string) bool) []string {
	var names []string
	users := map[string][]string{}
	for _, file := range headers {
		for _, d := range outlineOf(file).directives {
			if d.kind != doDefine {
				continue
			}
			name, text := cutWord(d.text(file.Text))
			if matches(text) {
				names = append(names, name)
				continue
			}
			for word := range source.Words(text) {
				users[word] = append(users[word], name)
			}
		}
	}
	for i := 0; i < len(names); i++ {
		name := names[i]
		names = append(names, users[name]...)
		delete(users, name)
		if cut := strings.LastIndexByte(strings.TrimRight(name, "_"), '_'); cut > 1 {
			names = append(names, name[:cut+1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
