package nvvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// A token is a name with its sigil, a keyword, a number, a string or a mark.
type token struct {
	text  string
	start int
}

func (t token) span(file *source.File) source.Span { return file.Span(t.start, t.start+len(t.text)) }
func (t token) isLocal() bool                      { return strings.HasPrefix(t.text, "%") }
func (t token) isGlobal() bool                     { return strings.HasPrefix(t.text, "@") }

type module struct {
	functions map[string]*function
	calls     []*call
	callers   map[string][]*call
	constants map[string]token // the value of each constant global
	inlining  map[string]bool  // the attribute groups that hold `alwaysinline`
}

type function struct {
	name       string
	attributes []token // all of its header
	params     map[string]int
	values     map[string][]token // the instruction that defines each local
	stores     map[string][]token // the values stored at each address
	escapes    map[string]bool    // the locals that are used other than as the address of a load or a store
	results    []token
}

type call struct {
	in     *function
	callee token
	args   []token
}

func isNameByte(c byte) bool { return source.IsWordByte(c) || c == '.' || c == '$' || c == '-' }

// statements splits IR into lines of tokens. A line goes on while a parenthesis or a square bracket is open.
func statements(text string, yield func([]token)) {
	var line []token
	depth := 0
	for i := 0; i < len(text); {
		start, c := i, text[i]
		i++
		switch {
		case c == '\n' && (depth <= 0 || strings.HasPrefix(text[i:], "define ")):
			yield(line)
			line, depth = nil, 0
		case c <= ' ':
		case c == ';':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment)
		default:
			i = tokenEnd(text, start)
			line = append(line, token{text[start:i], start})
			depth += strings.Count("([", text[start:start+1]) - strings.Count(")]", text[start:start+1])
		}
	}
	yield(line)
}

func tokenEnd(text string, i int) int {
	if strings.IndexByte("%@#!", text[i]) >= 0 {
		i++
	} else if text[i] != '"' && !isNameByte(text[i]) {
		return i + 1
	}
	if strings.HasPrefix(text[i:], `"`) {
		return min(len(text), i+2+max(0, strings.IndexAny(text[i+1:], "\"\n")))
	}
	for i < len(text) && isNameByte(text[i]) {
		i++
	}
	return i
}

func index(tokens []token, text string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.text == text })
}

// split cuts tokens at their outermost commas, and stops at a bracket that closes what they are in.
func split(tokens []token) (items [][]token) {
	depth, start := 0, 0
	for i, t := range tokens {
		switch t.text {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		}
		if depth < 0 || depth == 0 && t.text == "," {
			if i > start {
				items = append(items, tokens[start:i])
			}
			if start = i + 1; depth < 0 {
				return items
			}
		}
	}
	if start < len(tokens) {
		items = append(items, tokens[start:])
	}
	return items
}

// operands is the last token of each item, which is its value after its type and attributes.
func operands(tokens []token) (values []token) {
	for _, item := range split(tokens) {
		if !strings.HasPrefix(item[0].text, "!") && item[0].text != "align" {
			values = append(values, item[len(item)-1])
		}
	}
	return values
}

// calleeIndex finds the global that an argument list follows, or gives -1.
func calleeIndex(tokens []token) int {
	if i := slices.IndexFunc(tokens, token.isGlobal); i >= 0 && i+1 < len(tokens) && tokens[i+1].text == "(" {
		return i
	}
	return -1
}

func parse(text string) *module {
	m := &module{functions: map[string]*function{}, callers: map[string][]*call{}, constants: map[string]token{}, inlining: map[string]bool{}}
	var current *function
	statements(text, func(line []token) {
		switch {
		case len(line) == 0:
		case line[0].text == "define":
			current = m.define(line)
		case line[0].text == "}":
			current = nil
		case current != nil:
			m.instruction(current, line)
		case line[0].text == "attributes" && index(line, "alwaysinline") > 0:
			m.inlining[line[1].text] = true
		case line[0].isGlobal() && index(line, "constant") > 0:
			if values := operands(line); len(values) > 0 {
				m.constants[line[0].text] = values[0]
			}
		}
	})
	return m
}

func (m *module) define(line []token) *function {
	i := calleeIndex(line)
	if i < 0 {
		return nil
	}
	f := &function{name: line[i].text, attributes: line, params: map[string]int{}, values: map[string][]token{},
		stores: map[string][]token{}, escapes: map[string]bool{}}
	numbered := 0
	for position, param := range split(line[i+2:]) {
		name := param[len(param)-1].text
		if len(param) == 1 || name[0] != '%' {
			name = "%" + strconv.Itoa(numbered)
		}
		if name == "%"+strconv.Itoa(numbered) {
			numbered++
		}
		f.params[name] = position
	}
	m.functions[f.name] = f
	return f
}

func (m *module) instruction(f *function, line []token) {
	if len(line) > 2 && line[1].text == ":" {
		line = line[2:]
	}
	if len(line) > 2 && line[1].text == "=" {
		f.values[line[0].text], line = line[2:], line[2:]
	}
	switch line[0].text {
	case "load":
		return
	case "store":
		if values := operands(line); len(values) >= 2 {
			f.stores[values[1].text] = append(f.stores[values[1].text], values[0])
			line = values[:1]
		}
	case "ret":
		f.results = append(f.results, operands(line)...)
	}
	if i := calleeIndex(line); i >= 0 && index(line[:i], "call") >= 0 {
		c := &call{in: f, callee: line[i], args: operands(line[i+2:])}
		m.calls, m.callers[c.callee.text] = append(m.calls, c), append(m.callers[c.callee.text], c)
		if strings.HasPrefix(c.callee.text, "@llvm.dbg.") || strings.HasPrefix(c.callee.text, "@llvm.lifetime.") {
			return
		}
	}
	for _, t := range line {
		if t.isLocal() && line[0].text[0] != '#' {
			f.escapes[t.text] = true
		}
	}
}

// private reports whether only the module's own calls decide a function's parameters.
func (m *module) private(f *function) bool {
	return slices.ContainsFunc(f.attributes, func(t token) bool {
		return t.text == "private" || t.text == "internal" || t.text == "alwaysinline" || m.inlining[t.text]
	})
}
