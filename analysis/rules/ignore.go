package rules

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

const ignoreMark = "abilsp: ignore["

// ignored reports whether a comment silences the finding: on its line, or alone above it, at the finding itself or
// at the call or function that it belongs to.
func (f Finding) ignored() bool {
	return slices.ContainsFunc([]source.Span{f.Span, f.anchor}, func(span source.Span) bool {
		if !span.Exists() {
			return false
		}
		for line := span.File.LineAt(span.Start); ; line-- {
			if ignores(span.File.Line(line).Text(), f.Rule.Code) {
				return true
			}
			if !isComment(span.File.Line(line-1).Text(), span.Path()) {
				return false
			}
		}
	})
}

func ignores(line, code string) bool {
	for _, rest := range strings.Split(line, ignoreMark)[1:] {
		list, _, closed := strings.Cut(rest, "]")
		if closed && slices.Contains(strings.Fields(strings.ReplaceAll(list, ",", " ")), code) {
			return true
		}
	}
	return false
}

func isComment(line, path string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") && strings.HasSuffix(line, "*/") ||
		strings.HasPrefix(line, commentMark(fact.LanguageOf(path)))
}

func commentMark(language fact.Language) string {
	switch language {
	case fact.Python:
		return "#"
	case fact.NVVM:
		return ";"
	}
	return "//"
}

// Ignore is the edit that silences the finding with a comment above its line.
func (f Finding) Ignore() *fact.Fix {
	file := f.Span.File
	number := file.LineAt(f.Span.Start)
	for strings.HasSuffix(file.Line(number-1).Text(), `\`) { // a comment would end a continued line
		number--
	}
	line := file.Line(number)
	language := fact.LanguageOf(file.Path)
	// Where no quote opens a string on this line, code of another language began on an earlier one.
	if before := strings.ReplaceAll(file.Text[line.Start:f.Span.Start], `"C"`, ""); f.language != fact.NoLanguage && !strings.ContainsAny(before, `"'`) {
		language = f.language
	}
	indent := line.Text()[:len(line.Text())-len(strings.TrimLeft(line.Text(), " \t"))]
	comment := indent + commentMark(language) + " " + ignoreMark + f.Rule.Code + "]\n"
	return fact.NewFix("Ignore `"+f.Rule.Code+"` here", file.Span(line.Start, line.Start), comment)
}
