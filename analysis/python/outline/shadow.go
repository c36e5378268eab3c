package outline

import (
	"slices"
	"sort"
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// Shadowed reports whether something other than an import may have bound a name, as code at a place sees it: a
// parameter, a local, a variable of an enclosing function or a global.
func Shadowed(at source.Span, name string) bool {
	o, text := Of(at.File), at.File.Text
	lineAt := func(offset int) int {
		return sort.Search(len(o.lines), func(i int) bool { return o.lines[i].end > offset })
	}
	here, last := lineAt(at.Start), -1
	if here == len(o.lines) {
		return false
	}
	scopes := o.scopesAround(text, here)
	// A method does not see the names of its class.
	visible := func(i int) bool {
		own := o.scopesAround(text, i)
		return len(own) == 0 || slices.Index(scopes, own[0]) == 0 || slices.Contains(scopes, own[0]) && !o.starts(text, own[0], "class")
	}
	for offset := range at.File.Occurrences(name) {
		i := lineAt(offset)
		if i == last || i == len(o.lines) || strings.HasPrefix(text[offset:], name+".") {
			continue
		}
		last = i
		ts := tokens{}.lex(text[o.lines[i].start:o.lines[i].end])
		if ts.at(0) == "async" {
			ts = ts[1:]
		}
		switch {
		case i == here && BindsInLine(at.File, o.lines[i].start, name):
			return true
		case ts.at(0) == "def" && (i == here || slices.Contains(scopes, i)) && ts.hasParameter(name):
			return true
		case ts.binds(name) && (o.globals[name] || visible(i)):
			return true
		}
	}
	return false
}

// scopesAround lists the lines that open the definitions around a line, the innermost first.
func (o *Outline) scopesAround(text string, line int) (scopes []int) {
	for i, indent := line-1, o.lines[line].indent; i >= 0 && indent > 0; i-- {
		if o.lines[i].indent < indent {
			if indent = o.lines[i].indent; o.starts(text, i, "def") || o.starts(text, i, "class") {
				scopes = append(scopes, i)
			}
		}
	}
	return scopes
}

func (o *Outline) starts(text string, line int, keyword string) bool {
	return source.FirstWord(strings.TrimPrefix(text[o.lines[line].start:], "async ")) == keyword
}

func (ts tokens) hasParameter(name string) bool {
	list := 2
	if ts.at(list) == "[" { // type parameters
		list = ts.after(list)
	}
	for param := range ts.inside(list).list {
		if param.at(0) == name || strings.HasPrefix(param.at(0), "*") && param.at(1) == name {
			return true
		}
	}
	return false
}

// binds reports whether a logical line gives a name a value in the scope that the line stands in.
func (ts tokens) binds(name string) bool {
	targets := 0 // the tokens that may be assigned to
	switch ts.at(0) {
	case "import", "from":
		return false
	case "def", "class":
		return ts.at(1) == name
	case "for":
		pattern, _, _ := ts.cut("in")
		targets = len(pattern)
	}
	for i := 0; i < len(ts); i = ts.after(i) {
		if isAssigning(ts[i]) {
			targets = i
		}
	}
	for i, t := range ts {
		before, after := ts.at(i-1), ts.at(i+1)
		switch {
		case t.text != name:
		case after == "=" && ts.at(i+2) == "None": // what stands in for an import that failed
		case after == ":=", before == "as" && !slices.ContainsFunc(ts, func(t token) bool { return t.text == "import" }):
			return true
		case i < targets && after != "(" && after != "[":
			return true
		}
	}
	return false
}
