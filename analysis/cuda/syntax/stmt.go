package syntax

import "github.com/abilsp/abilsp/analysis/lazy"

// StmtKind is the form of a Stmt.
type StmtKind uint8

// The forms of a statement.
const (
	Unreadable StmtKind = iota // goto, asm, or something past a limit
	Block                      // List
	Declare                    // Decls
	Evaluate                   // Expr, which is nil for an empty statement
	If                         // Init; Test, Then and Else
	IfConstexpr
	Loop // Init; Test, Then and Step
	DoLoop
	RangeLoop // Init declares the variable, and Test is the range
	Switch    // Init; Test, Then
	Case      // a label; Expr is nil for default
	Return    // Expr, which may be nil
	Break
	Continue
)

// A Stmt is a statement. Tokens alone give its structure, and its expressions are parsed on demand.
type Stmt struct {
	Kind                         StmtKind
	List                         []*Stmt
	Decls                        []*Decl
	Init, Test, Step, Then, Else *Stmt // each may be nil

	tokens run
	parsed lazy.Value[*Expr]
}

// Expr is the statement's own expression, or nil.
func (s *Stmt) Expr() *Expr {
	return s.parsed.Get(func() *Expr {
		if s.tokens.len() == 0 {
			return nil
		}
		return s.tokens.expression()
	})
}

// Words calls visit with each identifier in the statement's own expression.
func (s *Stmt) Words(visit func(word string)) { s.tokens.words(visit) }

func (r run) block(depth int) *Stmt {
	block := &Stmt{Kind: Block}
	for i := 0; i < r.len(); {
		var next *Stmt
		next, i = r.statement(i, depth)
		block.List = append(block.List, next)
	}
	return block
}

// statement reads the one at i, and gives the index after it.
func (r run) statement(i, depth int) (s *Stmt, end int) {
	if depth++; depth > MaxNesting {
		r.slice(i, r.len()).refuse("the nesting of statements", MaxNesting)
		return &Stmt{}, r.len()
	}
	if r.opensBraces(i) {
		return r.inside(i).block(depth), r.skip(i)
	}
	switch word := r.text(i); word {
	case "if", "while", "for", "switch":
		return r.controlled(i, depth)
	case "do":
		s = &Stmt{Kind: DoLoop}
		s.Then, end = r.statement(i+1, depth)
		s.Test = r.inside(end + 1).simple()
		return s, r.skip(end+1) + 1
	case "try":
		return r.statement(i+1, depth)
	case "catch":
		return r.statement(r.skip(i+1), depth)
	case "case", "default":
		end = r.until(i, ":")
		return &Stmt{Kind: Case, tokens: r.slice(i+1, end)}, end + 1
	}
	if r.role(i) == plainWord && r.text(i+1) == ":" {
		return &Stmt{Kind: Evaluate}, i + 2
	}
	end = r.until(i, ";")
	return r.slice(i, end+1).simple(), end + 1
}

// controlled reads a statement of the form `keyword (head) statement`.
func (r run) controlled(i, depth int) (s *Stmt, end int) {
	s = &Stmt{Kind: Loop}
	switch word := r.text(i); {
	case word == "if" && r.text(i+1) == "constexpr":
		s.Kind = IfConstexpr
		i++
	case word == "if":
		s.Kind = If
	case word == "switch":
		s.Kind = Switch
	}
	head := r.slice(i, r.len()).inside(1)
	first := head.until(0, ";")
	colon := head.until(0, ":")
	switch {
	case first < head.len():
		second := head.until(first+1, ";")
		s.Init, s.Test, s.Step = head.slice(0, first).simple(), head.slice(first+1, second).simple(), head.slice(second+1, head.len()).simple()
	case r.text(i) == "for":
		s.Kind, s.Init, s.Test = RangeLoop, head.slice(0, colon).simple(), head.slice(colon+1, head.len()).simple()
	default:
		s.Test = head.simple()
	}
	s.Then, end = r.statement(r.skip(i+1), depth)
	if r.text(end) == "else" && (s.Kind == If || s.Kind == IfConstexpr) {
		s.Else, end = r.statement(end+1, depth)
	}
	return s, end
}

// simple reads a statement that holds no other, with or without its semicolon.
func (r run) simple() *Stmt {
	body := r
	if r.text(r.len()-1) == ";" {
		body = r.slice(0, r.len()-1)
	}
	switch r.text(0) {
	case "return":
		return &Stmt{Kind: Return, tokens: body.slice(1, body.len())}
	case "break":
		return &Stmt{Kind: Break}
	case "continue":
		return &Stmt{Kind: Continue}
	case "goto", "asm", "__asm", "__asm__":
		return &Stmt{}
	}
	if !body.startsDeclaration() {
		return &Stmt{Kind: Evaluate, tokens: body}
	}
	decls, _ := r.declaration(inBlock, "", nil)
	return &Stmt{Kind: Declare, Decls: decls}
}

// startsDeclaration tells a declaration from an expression without knowing which names are types. The expressions that
// it mistakes, such as `a * b;`, have no effect.
func (r run) startsDeclaration() bool {
	i := r.afterAttributes(0)
	switch word := r.text(i); r.role(i) {
	case builtinWord, qualifierWord, specifierWord, tagWord:
		return true
	case otherKeyword:
		return word == "using" || word == "namespace" || word == "typename" || word == "static_assert"
	}
	end, _ := r.name(i)
	if end == i {
		return false
	}
	if r.role(end) != noWord && r.role(end) != otherKeyword {
		return true
	}
	for r.text(end) == "*" || r.text(end) == "&" || r.text(end) == "&&" || r.role(end) == qualifierWord {
		end++
	}
	switch r.text(end + 1) {
	case "=", ",", "{":
		return r.role(end) == plainWord
	case "", "[":
		return r.role(end) == plainWord && r.text(end-1) == "*"
	}
	return false
}
