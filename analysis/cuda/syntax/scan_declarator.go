package syntax

import "github.com/abilsp/abilsp/analysis/cuda/preprocess"

func (s *scanner) scanDeclarator(d *Decl) {
	if d.Is(typedef) {
		d.Kind = Typedef
	}
	start := s.at
	open := s.scanPointers(d)
	own := s.at
	s.scanName(d)
	for open > 0 && s.text(own-1) == "(" && s.word() == ")" {
		own, open = own-1, open-1
		s.at++
	}
	s.scanAttributes(d)
	if s.word() == "(" && d.Name != "" && d.Kind != Typedef && s.place != inParameters {
		if s.startsArguments() && open == 0 {
			d.own, d.declarator = between(own, s.at), between(start, s.at)
			return
		}
		d.Kind, d.params = Function, between(s.at, s.skip(s.at))
		if s.at = int(d.params.to); s.text(s.at-1) != ")" {
			d.Flags |= Malformed
		}
		if !d.base.exists() && !d.Is(Destructor|Conversion) {
			d.Flags |= Constructor
		}
		s.scanFunctionQualifiers(d)
	}
	d.own = between(own, s.at)
	s.scanSuffixes(d, open)
	d.declarator = between(start, s.at)
}

// scanPointers moves up to the declared name, and gives the number of brackets that it opened.
func (s *scanner) scanPointers(d *Decl) (open int) {
	for {
		switch word, role := s.word(), s.role(s.at); {
		case word == "*" || word == "&" || word == "&&" || role == qualifierWord:
			s.at++
		case role == specifierWord:
			s.scanSpecifier(d)
		case word == "...":
			d.Flags |= Pack
			s.at++
		case word == "(" && (s.nestsDeclarator(s.at) || s.place != inParameters && d.base.exists()):
			open++
			s.at++
		case s.scanAttributes(d):
		default:
			end, _ := s.name(s.at)
			switch {
			case end > s.at && s.text(end) == "::":
				s.at = end + 1
			case end > s.at && s.continuesDeclarator(end):
				s.skipStray(d, end)
			default:
				return open
			}
		}
	}
}

// startsArguments tells `Grid g(4)` from `Grid g(Size)`, as far as tokens can.
func (s *scanner) startsArguments() bool {
	switch first := s.text(s.at + 1); s.kind(s.at + 1) {
	case preprocess.Number, preprocess.String, preprocess.Char:
		return true
	case preprocess.Ident:
		return s.place == inBlock && s.role(s.at+1) != builtinWord || first == "true" || first == "false" || first == "nullptr" || first == "sizeof"
	default:
		return first != ")" && first != "..." && first != "[" && (first != "::" || s.place == inBlock)
	}
}

func (s *scanner) scanFunctionQualifiers(d *Decl) {
	for {
		switch word := s.word(); {
		case s.role(s.at) == qualifierWord:
			d.This |= qualifier(word)
			s.at++
		case word == "&":
			d.Flags |= LvalueThis
			s.at++
		case word == "&&":
			d.Flags |= RvalueThis
			s.at++
		case word == "override" || word == "final":
			d.Flags |= Virtual
			s.at++
		case word == "->":
			end := s.until(s.at+1, "{", "{}", ";", "=", ",", "override", "final", "requires")
			d.result, s.at = between(s.at+1, end), end
		case word == "requires":
			s.scanConstraint(d)
		case s.role(s.at) == specifierWord && s.place == inBlock:
			s.scanSpecifier(d)
		case s.scanAttributes(d):
		case word == "noexcept" || word == "throw" || s.role(s.at) == plainWord && LooksLikeMacro(word):
			if s.role(s.at) == plainWord {
				s.stray(d, s.at)
			} else {
				d.Flags |= Noexcept
			}
			if s.at++; s.word() == "(" {
				s.at = s.skip(s.at)
			}
		default:
			return
		}
	}
}

// scanSuffixes moves over array bounds, the parameters of function types, and the brackets that are still open.
func (s *scanner) scanSuffixes(d *Decl, open int) {
	for {
		switch word := s.word(); {
		case s.scanAttributes(d):
		case word == "[" || word == "(":
			if s.at = s.skip(s.at); word == "(" {
				s.scanFunctionQualifiers(&Decl{})
			}
		case word == ")" && open > 0:
			open--
			s.at++
		default:
			return
		}
	}
}

// scanInitialiser moves over what follows a declarator, and reports whether that was a function's body.
func (s *scanner) scanInitialiser(d *Decl) bool {
	if d.Kind == Function {
		return s.scanFunctionBody(d)
	}
	if s.word() == ":" && s.place == inClass {
		end := s.until(s.at+1, ",", ";", "=", "{", "{}", "__attribute__")
		d.Flags |= BitField
		d.width, s.at = between(s.at+1, end), end
		s.scanAttributes(d)
	}
	switch {
	case s.word() == "=":
		d.value = between(s.at+1, s.until(s.at+1, ",", ";", "}"))
	case s.word() == "(" || s.opensBraces(s.at):
		d.value = between(s.at, s.skip(s.at))
	default:
		return false
	}
	d.Flags |= Initialised
	s.at = int(d.value.to)
	return false
}

func (s *scanner) scanFunctionBody(d *Decl) bool {
	if s.word() == "=" {
		switch s.text(s.at + 1) {
		case "default":
			d.Flags |= Defaulted
		case "delete":
			d.Flags |= Deleted
		}
		s.at = s.until(s.at, ",", ";")
		return false
	}
	if s.word() == "try" {
		s.at++
	}
	for more := s.word() == ":"; more; more = s.word() == "," {
		if s.at = s.skip(s.until(s.at+1, "(", "{", "{}", ";")); s.word() == "..." {
			s.at++
		}
	}
	if !s.opensBraces(s.at) {
		return false
	}
	d.Flags |= Defined
	d.body = between(s.at, s.skip(s.at))
	for s.at = int(d.body.to); s.word() == "catch"; {
		s.at = s.skip(s.skip(s.at + 1))
	}
	return true
}

// parameters reads a function's, given without their brackets.
func (r run) parameters() []*Decl {
	if r.len() == 1 && r.text(0) == "void" {
		return nil
	}
	var params []*Decl
	for _, one := range r.items() {
		params = append(params, one.parameter())
	}
	return params
}

func (r run) parameter() *Decl {
	if r.len() == 1 && r.text(0) == "..." {
		return &Decl{run: r, Flags: Variadic}
	}
	s := scanner{run: r, place: inParameters}
	d := r.newDecl(Variable)
	if s.scanSpecifiers(d) {
		s.scanDeclarator(d)
		s.scanInitialiser(d)
	}
	if s.at < r.len() || !d.base.exists() {
		d.Flags |= Malformed
	}
	d.Kind, d.run = Variable, r
	return d
}

func (r run) templateParameter() *Decl {
	d, i := r.newDecl(Typedef), 0
	if r.text(0) == "template" {
		i, _ = r.angles(1)
		d.headers = []extent{between(1, i)}
	}
	if r.text(i) != "class" && r.text(i) != "typename" {
		return r.parameter()
	}
	if i++; r.text(i) == "..." {
		d.Flags |= Pack
		i++
	}
	if r.role(i) == plainWord {
		d.Name, d.last = r.text(i), int32(i)
		i++
	}
	switch {
	case r.text(i) == "=":
		d.Flags |= Initialised
		d.value = between(i+1, r.len())
	case i < r.len():
		return r.parameter()
	}
	return d
}
