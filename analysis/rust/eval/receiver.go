package eval

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/rust/outline"
)

// This file tells the census, from tokens alone, whether a `.launch(` is a library's. Many other types have the method.

// maxOrigins is how many `let`s are followed back from a receiver.
const maxOrigins = 4

// An origin is the names in a receiver's chain of calls, and in those of the variables that it starts from.
type origin struct {
	names   []string
	field   string // the field that the receiver is, or ""
	isTyped bool   // a type is written for it, or it is made by a type's function or literal
}

func (o origin) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(o.names, name) })
}

func (c *census) isLaunchMethod(i, function int) bool {
	ts := c.tokens
	if ts.Is(i-1, "::") {
		return ts.Is(i+1, "(") && words("LaunchAsync LaunchArgs").has(ts.At(i-2).Text)
	}
	if !ts.Is(i-1, ".") || !ts.Is(i+1, "(") {
		return false
	}
	if span := c.spanOf(ts[i : i+1]); c.passed[span] == passedAsOther || c.isSettled(span) { // which spares most the search
		return false
	}
	arguments, from := ts.Inside(i+1).Arguments(), c.originOf(i-2, max(function, 0))
	code := outline.CodeOf(c.module.File)
	switch count := len(arguments); {
	case count == 0:
		return false
	case from.has("launch_builder", "LaunchArgs"):
		return true
	case count == 1: // a project's own function may make the builder
		return !from.isTyped && c.usesCudarc() && c.isUnsafe(i, function) &&
			(from.has("arg") || c.originOf(i+1+len(arguments[0]), max(function, 0)).has("LaunchConfig"))
	case count == 5 && code.Uses("cust", "rustacuda"):
		return from.has("Stream") || !from.isTyped && arguments[0].Is(0, "&") && arguments[3].Is(0, "0") && c.isUnsafe(i, function)
	case from.has("get_func", "CudaFunction"):
		return c.usesCudarc()
	default:
		return !from.isTyped && arguments[count-1].Is(0, "(") && code.Uses("LaunchAsync") && c.isUnsafe(i, function)
	}
}

// isUnsafe reports whether i is in an unsafe block or function, as every launch is.
func (c *census) isUnsafe(i, function int) bool {
	for at := i; at > max(function, i-maxLookBack, 0); at-- {
		if c.tokens.Is(at, "unsafe") && c.tokens.After(at+1) > i {
			return true
		}
	}
	return c.tokens.Is(function-1, "unsafe")
}

// maxLookBack is how many tokens before a launch are searched for what it is called on.
const maxLookBack = 1 << 12

// originOf reads the chain that ends at an index. Variables are looked for after floor.
func (c *census) originOf(end, floor int) (o origin) {
	ts := c.tokens
	var variables []string
	// The type of `gpu` says nothing of what `gpu.builder()` is.
	changes := func(name string) bool { return !passesOn.has(name) && !slices.Contains(variables, name) }
	for range maxOrigins {
		start := c.chainStart(end, &o)
		name := ts.At(start).Text
		switch {
		case o.field != "" && !slices.ContainsFunc(o.names[:slices.Index(o.names, o.field)], changes):
			c.addFieldType(o.field, &o)
			return o
		case ts.Is(start+1, "::") || ts.Is(start+1, "{"):
			o.isTyped = true
			return o
		case ts.At(start).Kind != macro.Ident || ts.Is(start+1, "("):
			return o
		}
		variables = append(variables, name)
		if end = c.bindingOf(name, start, floor, !slices.ContainsFunc(o.names, changes), &o); end < 0 {
			break
		}
	}
	return o
}

// passesOn is the methods that give their receiver back, or what it holds.
const passesOn words = "arg clone unwrap expect as_ref as_mut"

// chainStart walks back over fields, calls, indices and `?`, and notes each name.
func (c *census) chainStart(at int, o *origin) int {
	ts := c.tokens
	for range maxHead {
		switch token := ts.At(at); {
		case token.Text == "?":
			at--
		case token.Kind == macro.Close:
			open := at
			for open > max(at-maxLookBack, 0) && (ts[open].Kind != macro.Open || ts.After(open) != at+1) {
				open--
			}
			if at = open - 1; ts.At(at).Kind != macro.Ident && ts.At(at).Kind != macro.Close {
				return open
			}
		case token.Kind == macro.Ident && (ts.Is(at-1, ".") || ts.Is(at-1, "::")):
			if o.field == "" && ts.Is(at-1, ".") && !ts.Is(at+1, "(") {
				o.field = token.Text
			}
			o.names, at = append(o.names, token.Text), at-2
		default:
			o.names = append(o.names, token.Text)
			return at
		}
	}
	return at
}

// bindingOf finds the `let` or the parameter of a variable that is used at an index, and gives the end of its value or -1.
func (c *census) bindingOf(name string, use, floor int, wantsType bool, o *origin) int {
	ts := c.tokens
	for at := use - 1; at > max(floor, use-maxLookBack); at-- {
		if ts[at].Text != name || ts.Is(at-1, ".") {
			continue
		}
		before := at - 1
		if ts.Is(before, "mut") {
			before--
		}
		switch isLet := ts.Is(before, "let"); {
		case ts.Is(at+1, ".") && ts.Is(at+2, "arg"):
			o.names = append(o.names, "arg")
		case ts.Is(at+1, ":") && (isLet || words("( , |").has(ts.At(before).Text)):
			if wantsType {
				c.addType(at+2, o)
			}
			return -1
		case isLet && ts.Is(at+1, "=") && c.endOfItem(before) <= use:
			return c.endOfItem(before) - 2
		}
	}
	return -1
}

// addType notes the names of the type that starts at an index.
func (c *census) addType(at int, o *origin) {
	o.isTyped = true
	for end := at + 16; at < end && c.tokens.At(at).Kind != macro.Close && !words(", = ; |").has(c.tokens.At(at).Text); at++ {
		o.names = append(o.names, c.tokens.At(at).Text)
	}
}

// addFieldType notes the type of a field that one of the file's structs has.
func (c *census) addFieldType(name string, o *origin) {
	if c.fieldTypes == nil {
		c.fieldTypes = map[string]int{}
		for i, token := range c.tokens {
			if token.Text != "struct" {
				continue
			}
			for at, end := i, c.endOfItem(i); at < end; at++ {
				if c.tokens.Is(at+1, ":") {
					c.fieldTypes[c.tokens[at].Text] = at + 2
				}
			}
		}
	}
	if at, found := c.fieldTypes[name]; found {
		c.addType(at, o)
	}
}
