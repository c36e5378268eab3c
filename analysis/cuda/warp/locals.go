package warp

import (
	"slices"
	"sort"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
)

// A local is a name that the function declares.
type local struct {
	at, end int // the position of its name, and where its scope ends
	init    run

	param     bool
	constant  bool // const or constexpr
	constexpr bool
	integer   bool // of a built-in integer type with 32 bits or more, or `auto`
	scalar    bool // of a type that has no constant members or conversions: a built-in one, or a pointer
	indirect  bool // a pointer, a reference or an array

	verdict *verdict
}

// Lists for body.is.
const (
	statementWords = " return else do case default goto break continue throw new delete if for while switch asm __asm__ sizeof "
	wideIntegers   = " int unsigned signed long size_t ptrdiff_t uint int32_t uint32_t int64_t uint64_t "
	otherScalars   = " char short bool float double int8_t uint8_t int16_t uint16_t "
	qualifiers     = " const constexpr static register volatile __restrict__ __restrict std :: "
	attributeWords = " decltype alignas __align__ __attribute__ "
)

// lookup finds the local that the name at i means, or nil.
func (b *body) lookup(i int) *local {
	if b.locals == nil {
		b.findLocals()
	}
	candidates := b.locals[b.at(i).Word]
	n := sort.Search(len(candidates), func(n int) bool { return candidates[n].at > i })
	for _, l := range slices.Backward(candidates[:n]) {
		if b.steps++; i < l.end {
			return l
		}
	}
	return nil
}

func (b *body) declare(l local) {
	word := b.at(l.at).Word
	b.locals[word] = append(b.locals[word], &l)
}

func (b *body) findLocals() {
	b.locals = map[preprocess.Word][]*local{}
	b.declareParams(0, len(b.tokens), true)
	var blocks []int // where each open one ends
	for i := b.start; i < len(b.tokens) && !b.exhausted(); i++ {
		switch word := b.tokens[i].Word; {
		case word == '{':
			blocks = append(blocks, b.after(i))
		case word == '}' && len(blocks) > 1:
			blocks = blocks[:len(blocks)-1]
		case word == '(' && (b.is(i-1, " for if while switch ") || b.text(i-2) == "if"):
			b.declaration(i+1, b.statementEnd(b.after(i), 0))
		case word == '(' && (b.at(i-1).Word == ']' || b.is(b.after(i), " { const mutable -> ")):
			// A lambda's parameters, or those of a local class's function.
			if open := b.until(b.after(i), "{;"); b.at(open).Word == '{' {
				b.declareParams(i, b.after(open), false)
			}
		case word == '[' && (b.is(i-1, " auto & && = ( , ")), b.text(i) == "enum":
			b.declareListed(i, blocks)
		}
		if word := b.tokens[i].Word; (word == '{' || word == '}' || word == ';' || word == ':') && len(blocks) > 0 {
			b.declaration(i+1, blocks[len(blocks)-1])
		}
	}
	for _, same := range b.locals {
		slices.SortStableFunc(same, func(a, b *local) int { return a.at - b.at })
	}
}

// declareListed declares the enumerators, structured bindings or captures at i, of which nothing more is worked out.
func (b *body) declareListed(i int, blocks []int) {
	open := b.until(i, "[{;")
	binds := b.text(i) == "enum" || b.is(i-1, " auto & && ")
	for _, item := range b.items(open) {
		if b.isIdent(item.from) && (binds || b.at(item.from+1).Word == '=') && len(blocks) > 0 {
			b.declare(local{at: item.from, end: blocks[len(blocks)-1]})
		}
	}
}

func (b *body) declareParams(open, end int, own bool) {
	for _, item := range b.items(open) {
		// The last name serves even where a comma in a template's arguments has cut the type in two.
		l, ok := b.declarator(item.from)
		if !ok || !own {
			l = local{at: b.until(item.from, "=[,") - 1}
		}
		if l.end, l.param = end, ok && own; b.isIdent(l.at) && l.at > item.from {
			b.declare(l)
		}
	}
}

// declaration declares the variables of the statement at i, if it is a declaration.
func (b *body) declaration(i, end int) {
	l, ok := b.declarator(i)
	for l.end = end; ok; ok = b.isIdent(l.at) {
		next := l.at + 1
		stop := b.until(next, ",;")
		switch word := b.at(next).Word; {
		case word == '=':
			l.init = run{next + 1, stop}
		case (word == '(' || word == '{') && b.after(next) == stop:
			l.init = run{next + 1, stop - 1}
		case word == '[':
			l.indirect = true
		}
		b.declare(l)
		if b.at(stop).Word != ',' {
			return
		}
		for l.at, l.init = stop+1, (run{}); b.is(l.at, " * & "); l.at++ {
			l.indirect = true
		}
		if !b.is(l.at+1, " = , ; ( { [ ") {
			return
		}
	}
}

// declarator reads a type and a name from i on.
func (b *body) declarator(i int) (l local, ok bool) {
	if !b.isIdent(i) && b.text(i) != "::" || b.is(i, statementWords) {
		return l, false
	}
	first, plain, narrow, automatic := i, true, false, false
	for ; !b.isIdent(i) || !b.is(i+1, " = , ; ( { [ : ) ") || b.is(i, attributeWords); i++ {
		switch text := b.text(i); {
		case b.is(i, qualifiers):
			l.constexpr = l.constexpr || text == "constexpr"
			l.constant = l.constant || l.constexpr || text == "const"
		case b.is(i, wideIntegers):
		case b.is(i, otherScalars):
			narrow = true
		case text == "auto":
			automatic = true
		case text == "*" || text == "&" || text == "&&":
			l.indirect, l.scalar = true, text == "*"
		case b.is(i, attributeWords):
			i, plain = b.after(i+1)-1, plain && text != "decltype"
		case text == "<":
			if i = b.angleEnd(i); i < 0 {
				return l, false
			}
		case b.isIdent(i) || text == "...":
			plain = false
		default:
			return l, false
		}
	}
	l.at, l.integer = i, plain && !narrow
	l.scalar = l.scalar || plain && !automatic && !l.indirect
	return l, i > first && (b.text(i-1) != "::" || b.text(first) == "using")
}

// angleEnd is the position of the `>` that closes the `<` at i, or -1.
func (b *body) angleEnd(i int) int {
	for depth := 0; i < len(b.tokens) && !b.is(i, " ; ) ] } { "); i = b.after(i) {
		switch text := b.text(i); text {
		case "<":
			depth++
		case ">", ">>":
			if depth -= len(text); depth <= 0 {
				return i
			}
		}
	}
	return -1
}

// neverChanges reports whether every use of a local plainly only reads it.
func (b *body) neverChanges(l *local) bool {
	if b.changes == nil {
		b.changes = map[preprocess.Word][]int{}
		var callees []int // of the open parentheses
		for i, t := range b.tokens {
			switch {
			case t.Word == '(':
				callees = append(callees, i-1)
			case t.Word == ')' && len(callees) > 0:
				callees = callees[:len(callees)-1]
			case t.Kind == preprocess.Ident && len(callees) > 0 && b.is(i-1, " ( , ") && b.is(i+1, " ) , ") &&
				(b.text(callees[len(callees)-1]) == `"n"` || abi.LookupIntrinsic(b.text(callees[len(callees)-1])) != nil):
			case t.Kind == preprocess.Ident && !b.isRead(i):
				b.changes[t.Word] = append(b.changes[t.Word], i)
			}
		}
	}
	changes := b.changes[b.at(l.at).Word]
	n, _ := slices.BinarySearch(changes, l.at+1)
	return n == len(changes) || changes[n] >= l.end
}

func (b *body) isRead(i int) bool {
	const operators = " + - * / % < > <= >= == != << | ^ "
	return !b.is(i-1, " ++ -- & >> ") && (b.is(i+1, operators+"& >> ") || b.is(i-1, operators) && b.is(i+1, " ; ) , ] "))
}
