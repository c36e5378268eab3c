package outline

import "slices"

// Glob is the name of an import that ends in `*`.
const Glob = "*"

// Root starts a path that is written with a leading `::`, or after `extern crate`.
const Root = "::"

// maxUseDepth is how deep the braces of a `use` may nest.
const maxUseDepth = 64

// An Import is one name that a `use` brings in.
type Import struct {
	Name string
	Path []string // of a Glob, without the star
}

// Imports flattens a Use.
func (e *Entry) Imports() []Import {
	return e.more().imports.Get(func() []Import {
		s := scan(e.text, Range{Start: e.Keyword, End: e.End})
		var prefix []string
		if s.step().text == "extern" {
			s.step()
			prefix = []string{Root}
		}
		return s.useTree(nil, prefix, 0)
	})
}

func (s *scanner) useTree(imports []Import, prefix []string, depth int) []Import {
	path, name := slices.Clip(prefix), ""
	for {
		switch t := s.next(); {
		case t.text == "::":
			if len(path) == 0 {
				path = []string{Root}
			}
		case t.text == "as":
			name = s.step().name()
		case t.text == "self" && len(path) > 0:
			if name = path[len(path)-1]; name == Root {
				path = []string{"crate"}
			}
		case t.kind == word:
			name = t.name()
			path = append(path, name)
		case t.text == Glob:
			name = Glob
		case t.opens('{') && depth < maxUseDepth:
			for _, part := range split(s.text, t.inside()) {
				imports = scan(s.text, part).useTree(imports, path, depth+1)
			}
			return imports
		case name == "" || len(path) == 0:
			return imports
		default:
			return append(imports, Import{name, path})
		}
	}
}
