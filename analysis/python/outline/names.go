package outline

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/abilsp/abilsp/analysis/source"
)

// An Import is one name that an import statement binds.
type Import struct {
	Span   source.Span // the whole statement
	Bound  string      // the name in the importer; "*" for all
	Module string      // with its leading dots
	Member string      // "" where the module itself is imported
	// Package is set for `import a.b`, which binds `a`.
	Package bool
}

// path is the dotted name of what is imported.
func (one Import) path() string {
	if one.Member == "" || strings.HasSuffix(one.Module, ".") {
		return one.Module + one.Member
	}
	return one.Module + "." + one.Member
}

const standIn = "sys.modules[__name__] = "

// ReadImports reads a logical line, if it is an import statement.
func ReadImports(span source.Span) []Import {
	code := span.Text()
	keyword := FirstWord(code)
	if keyword != "import" && keyword != "from" {
		return nil
	}
	code, _, _ = strings.Cut(code, ";")
	var words []string
	for _, word := range chains(code) {
		words = append(words, word)
	}
	var from string
	if keyword == "from" {
		if len(words) < 3 || words[2] != "import" {
			return nil
		}
		if from, words = words[1], words[2:]; len(words) == 1 && strings.Contains(code, "*") {
			return []Import{{Span: span, Bound: "*", Module: from}}
		}
	}
	var imports []Import
	for words = words[1:]; len(words) > 0; words = words[1:] {
		one := Import{Span: span, Bound: words[0], Module: from, Member: words[0]}
		if from == "" {
			one = Import{Span: span, Bound: FirstWord(words[0]), Module: words[0], Package: strings.Contains(words[0], ".")}
		}
		if len(words) > 2 && words[1] == "as" {
			one.Bound, one.Package, words = words[2], false, words[2:]
		}
		imports = append(imports, one)
	}
	return imports
}

// targets lists what a logical line assigns to: "x", "self.k", or "cache[" for an item.
func targets(code string) []string {
	signs := assignments(code)
	if len(signs) == 0 {
		return nil
	}
	left := code[:signs[len(signs)-1]]
	var found []string
	for start, name := range chains(left) {
		before := left[:start]
		if strings.Contains(before, ":") && !strings.Contains(before, "[") {
			break // an annotation
		}
		if strings.HasPrefix(left[start+len(name):], "[") {
			name += "["
		}
		if open := strings.LastIndexByte(before, '['); open <= 0 || strings.Contains(before[open:], "]") {
			found = append(found, name)
		}
	}
	return found
}

// boundBy lists the plain names that a logical line assigns.
func boundBy(code string) []string {
	found := targets(code)
	if slices.ContainsFunc(found, func(target string) bool { return target[0] == '.' }) {
		return nil // the names are a call's arguments, as in `getattr(lib, name).restype = t`
	}
	return slices.DeleteFunc(found, func(target string) bool { return strings.ContainsAny(target, ".[") })
}

// Binds lists the names that the statement may bind in its own scope.
func (s *Statement) Binds() []string {
	s.bindsOnce.Do(func() { s.binds = slices.Clip(s.findBinds()) })
	return s.binds
}

func (s *Statement) findBinds() []string {
	if s.IsDefinition() {
		return []string{s.Name()}
	}
	var names []string
	inner := -1 // the indentation of the definition that is being skipped
	for l := range logicalLines(s.File.Text[:s.End], s.Start) {
		if inner >= 0 && l.indent > inner {
			continue
		}
		inner = -1
		code := s.File.Text[l.start:l.end]
		switch keyword := FirstWord(code); keyword {
		case "def", "class":
			names, inner = append(names, FirstWord(code[skipBlanks(code, len(keyword)):])), l.indent
		case "import", "from":
			for _, one := range ReadImports(s.File.Span(l.start, l.end)) {
				names = append(names, one.Bound)
			}
		case "for", "while", "with", "if", "elif", "else", "try", "except":
			names = append(names, boundByHeader(code)...)
		default:
			names = append(names, boundBy(code)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// boundByHeader lists the names that the first line of a compound statement binds, with a body on the same line.
func boundByHeader(code string) []string {
	var names []string
	previous, looping := "", false
	for start, word := range chains(code) {
		if looping = looping && word != "in"; looping || previous == "as" || strings.HasPrefix(strings.TrimLeft(code[start+len(word):], " "), ":=") {
			names = append(names, word)
		}
		looping = looping || word == "for"
		previous = word
	}
	_, body, _ := strings.Cut(code, ": ")
	return append(names, boundBy(body)...)
}

// scratch holds empty sets, of up to maxScratch names' capacity.
var scratch = sync.Pool{New: func() any { return map[string]struct{}{} }}

const maxScratch = 200

// Alias reads a statement of the form `alias = original`, or `alias = original.append` with any method that changes it.
func (s *Statement) Alias() (alias, original string, ok bool) {
	if s.Kind != Assignment {
		return "", "", false
	}
	alias, value, _ := strings.Cut(s.Text(), " = ")
	original = FirstWord(value)
	rest := strings.TrimSpace(value[len(original):])
	return alias, original, original != "" && (rest == "" || slices.Contains(mutators, rest))
}

// Mentions lists the dotted names in the statement's code, each once, in sorted order.
func (s *Statement) Mentions() []string {
	s.mentionsOnce.Do(func() {
		seen := scratch.Get().(map[string]struct{})
		for _, name := range chains(s.Text()) {
			seen[name] = struct{}{}
		}
		s.mentions = slices.AppendSeq(make([]string, 0, len(seen)), maps.Keys(seen))
		slices.Sort(s.mentions)
		if len(seen) < maxScratch { // clearing costs as much as the map's capacity
			clear(seen)
			scratch.Put(seen)
		}
	})
	return s.mentions
}

// A Lead is a mention that can lead out of its statement, cut at its first dot.
type Lead struct{ Head, Rest string }

// Leads lists the mentions that start with a name of the module, `self` or `cls`, and that of a base's constructor.
// Most are of local variables instead.
func (s *Statement) Leads() []Lead {
	s.leadsOnce.Do(func() {
		o := Of(s.File)
		for _, mention := range s.Mentions() {
			head, rest, _ := strings.Cut(mention, ".")
			if head == "self" || head == "cls" || mention == ".__init__" || head != "" && (o.MayBind(head) || len(o.imported[head]) > 0) {
				s.leads = append(s.leads, Lead{head, rest})
			}
		}
	})
	return s.leads
}

// Uses reports whether the statement mentions a name, alone or before a dot.
func (s *Statement) Uses(name string) bool {
	mentions := s.Mentions()
	i, found := slices.BinarySearch(mentions, name)
	return found || i < len(mentions) && strings.HasPrefix(mentions[i], name+".")
}

// ReturnsWord reports whether a `return` in the statement holds one of some lower-case fragments of names.
func (s *Statement) ReturnsWord(fragments ...string) bool {
	for _, after := range strings.Split(s.Text(), "return ")[1:] {
		returned, _, _ := strings.Cut(after, "\n")
		if slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(strings.ToLower(returned), fragment) }) {
			return true
		}
	}
	return false
}

var mutators = []string{".append", ".extend", ".insert", ".update", ".setdefault", ".pop", ".remove", ".clear"}

// Written lists the global names and the attributes, such as "self.kernel", whose contents the statement may change.
func (s *Statement) Written() []string {
	s.writesOnce.Do(func() {
		for l := range logicalLines(s.File.Text[:s.End], s.Start) {
			s.writes = append(s.writes, writtenBy(s.File.Text[l.start:l.end])...)
		}
		slices.Sort(s.writes)
		s.writes = slices.Compact(s.writes)
	})
	return s.writes
}

// Writes reports whether a name is among those Written.
func (s *Statement) Writes(name string) bool {
	_, found := slices.BinarySearch(s.Written(), name)
	return found
}

func writtenBy(code string) []string {
	var written []string
	keyword := FirstWord(code)
	if keyword == "if" || keyword == "else" {
		_, code, _ = strings.Cut(code, ": ")
	}
	// Most lines assign one local variable, and are not worth a closer look.
	if !strings.HasPrefix(code[len(FirstWord(code)):], " = ") || strings.Count(code, " = ") > 1 {
		for _, target := range targets(code) {
			if strings.ContainsAny(target, ".[") {
				written = append(written, strings.TrimSuffix(target, "["))
			}
		}
	}
	if keyword != "global" && !slices.ContainsFunc(mutators, func(method string) bool { return strings.Contains(code, method) }) {
		return written
	}
	for _, name := range chains(code) {
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && slices.Contains(mutators, name[dot:]) {
			written = append(written, name[:dot])
		} else if keyword == "global" {
			written = append(written, name)
		}
	}
	return written
}
