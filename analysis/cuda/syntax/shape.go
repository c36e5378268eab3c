package syntax

import (
	"sort"
	"strings"
	"sync"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/grammars"
)

// A shape is a run as tree-sitter is given it. Every name is `a`, every literal `0` and every fundamental type `int`.
// So is each construct that the grammar rejects or misreads, which is then read from the tokens that it stands for.
type shape struct {
	run
	spelling []byte
	slots    []slot
}

// A slot is one word of a shape, and the tokens that it stands for.
type slot struct {
	offset int32
	extent
}

func (s *shape) add(word string, from, to int) int {
	s.slots = append(s.slots, slot{int32(len(s.spelling)), between(from, to)})
	s.spelling = append(append(s.spelling, word...), ' ')
	return to
}

// slotAt is the number of slots that start before an offset.
func (s *shape) slotAt(offset int) int {
	return sort.Search(len(s.slots), func(i int) bool { return int(s.slots[i].offset) >= offset })
}

// behind gives the tokens that a node's first word stands for.
func (s *shape) behind(n grammars.Node) run {
	if i := s.slotAt(n.Start()); i < len(s.slots) {
		return s.part(s.slots[i].extent)
	}
	return s.slice(0, 0)
}

// covered gives the tokens that a whole node stands for.
func (s *shape) covered(n grammars.Node) run {
	if first, end := s.slotAt(n.Start()), s.slotAt(n.End()); first < end {
		return s.slice(int(s.slots[first].from), int(s.slots[end-1].to))
	}
	return s.slice(0, 0)
}

// parse renders r between a prefix and a suffix, with own as one name, and gives the shape's first node. That node is
// absent if r does not parse.
func (r run) parse(prefix, suffix string, own extent) (*shape, grammars.Node) {
	if !r.withinLimits() {
		return nil, grammars.Node{}
	}
	s := &shape{run: r, spelling: append(make([]byte, 0, 16+4*r.len()), prefix...), slots: make([]slot, 0, r.len())}
	for i := 0; i < r.len(); {
		if own.exists() && i == int(own.from) {
			i = s.add("a", i, int(own.to))
		} else {
			i = s.render(i, i < int(own.from))
		}
	}
	s.spelling = append(s.spelling, suffix...)
	return s, shapes.parse(s.spelling)
}

func (r run) withinLimits() bool {
	if r.len() > MaxPartTokens {
		r.refuse("the number of tokens in an expression", MaxPartTokens)
		return false
	}
	depth := 0
	for i := 0; r.len() > MaxNesting && i < r.len(); i++ {
		switch r.text(i) {
		case "(", "[", "{":
			if depth++; depth > MaxNesting {
				r.refuse("the nesting of brackets", MaxNesting)
				return false
			}
		case ")", "]", "}":
			depth--
		}
	}
	return true
}

// render adds the word for the tokens at i, and gives the index after them.
func (s *shape) render(i int, beforeName bool) int {
	if end := s.attributeEnd(i); end > i {
		return end
	}
	switch s.kind(i) {
	case preprocess.Ident:
		return s.renderWord(i, beforeName)
	case preprocess.String:
		end := i
		for s.kind(end) == preprocess.String {
			end++
		}
		return s.add("0", i, end)
	case preprocess.Number, preprocess.Char, preprocess.Body:
		return s.add("0", i, i+1)
	}
	switch word := s.text(i); word {
	case "*":
		return s.add("*", i, s.afterQualifiers(i+1))
	case "&", "&&":
		s.add(word, i, i+1)
		return s.afterQualifiers(i + 1)
	case "...":
		if beforeName {
			return i + 1
		}
	case "<<":
		if s.text(i+1) == "<" {
			return s.afterLaunchConfiguration(i + 2)
		}
	case "[":
		if end := s.lambdaEnd(i); end > i {
			return s.add("0", i, end)
		}
	case "(":
		// `(a) - b` is a cast if a is a type. The name is all there is to go by, and the evaluator notices a mistake.
		if end, _ := s.name(i + 1); end > i+1 && s.text(end) == ")" && mayBeUnary(s.text(end+1)) {
			if s.add("(", i, i+1); strings.HasSuffix(s.text(end-1), "_t") {
				return s.add("int", i+1, end)
			}
			return s.add("0", i+1, end)
		}
	}
	return s.add(s.text(i), i, i+1)
}

func (s *shape) renderWord(i int, beforeName bool) int {
	word := s.text(i)
	switch s.role(i) {
	case builtinWord:
		end := i
		for s.role(end) == builtinWord || s.role(end) == qualifierWord {
			end++
		}
		return s.add("int", i, end)
	case qualifierWord:
		return s.add("const", i, i+1)
	case specifierWord:
		return i + 1
	case typeofWord:
		return s.add("a", i, s.skip(i+1))
	case tagWord:
		end, _ := s.name(s.afterAttributes(i + 1))
		return s.add("a", i, end)
	case plainWord:
		switch end, _ := s.name(i); {
		case s.text(end) == "::" && s.text(end+1) == "*":
			return s.add("*", i, s.afterQualifiers(end+2))
		case beforeName:
			return end
		case isOperator(word) && s.text(i+1) == "(":
			return s.add("0", i, s.skip(i+1))
		case s.opensAngles(i+1) && end > i+1 && s.endsTemplateID(i+1):
			end, _ = s.angles(i + 1)
			return s.add("a", i, end)
		}
		return s.add("a", i, i+1)
	}
	switch word {
	case "typename", "template", "throw":
		return i + 1
	case "true", "false", "nullptr", "this":
		return s.add("0", i, i+1)
	case "operator":
		return s.add("a", i, s.operatorEnd(i))
	case "sizeof", "alignof", "_Alignof", "__alignof", "__alignof__":
		if s.text(i+1) == "..." {
			return s.add("0", i, s.skip(i+2))
		}
		if s.text(i+1) == "(" {
			return s.add("0", i, s.skip(i+1))
		}
	}
	return s.add(word, i, i+1)
}

// endsTemplateID reports whether what follows the angle brackets at i shows that they are not two comparisons.
func (s *shape) endsTemplateID(i int) bool {
	end, _ := s.angles(i)
	switch s.text(end) {
	case "(", "::", "{", "<<", ")", ",", "", "&&", "||", "?", "==", "!=":
		return true
	}
	return false
}

func mayBeUnary(word string) bool { return word == "+" || word == "-" || word == "*" || word == "&" }

// isOperator reports whether a word that looks like a function takes types.
func isOperator(word string) bool {
	return word == "offsetof" || word == "__builtin_offsetof" || strings.HasPrefix(word, "__builtin_trait_")
}

func (r run) afterQualifiers(i int) int {
	for r.role(i) == qualifierWord {
		i++
	}
	return i
}

func (r run) afterLaunchConfiguration(i int) int {
	for i < r.len() && (r.text(i) != ">>" || r.text(i+1) != ">" || r.text(i+2) != "(") {
		i = r.skip(i)
	}
	return i + 2
}

// lambdaEnd gives the index after the lambda that starts at i, or i if that bracket is a subscript.
func (r run) lambdaEnd(i int) int {
	before := r.text(i - 1)
	if r.kind(i-1) != preprocess.End && (r.kind(i-1) != preprocess.Punct || before == ")" || before == "]" || before == ">" || before == "*") {
		return i
	}
	if body := r.until(r.skip(i), "{", "{}", ",", ")", ";"); r.opensBraces(body) {
		return r.skip(body)
	}
	return i
}

// The bounds of the cache of shapes. It is emptied when full.
const (
	maxCachedShapes = 1 << 13
	maxCachedLength = 512
)

type shapeCache struct {
	mutex sync.RWMutex
	trees map[string]grammars.Node
}

var shapes shapeCache

func (c *shapeCache) parse(text []byte) grammars.Node {
	c.mutex.RLock()
	node, ok := c.trees[string(text)]
	c.mutex.RUnlock()
	if ok {
		return node
	}
	key := string(text)
	if root := grammars.CPP.Parse(key); !root.HasError() && !root.Named(1).Exists() {
		node = root.Named(0)
	}
	if len(key) <= maxCachedLength {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.trees == nil || len(c.trees) >= maxCachedShapes {
			c.trees = map[string]grammars.Node{}
		}
		c.trees[key] = node
	}
	return node
}
