package sema

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
)

// longestSpelling is where a name is cut off. Templates can double a name's length at each step.
const longestSpelling = 400

// spell writes a term as the user would, for messages.
func (p *Program) spell(t *term) string {
	if t.qualifiers == 0 && (t.alias != "" || t.kind == builtinType) {
		return cmp.Or(t.alias, t.name)
	}
	s := speller{Program: p}
	s.term(t)
	return s.String()
}

type speller struct {
	*Program
	text strings.Builder
}

func (s *speller) String() string {
	if s.text.Len() > longestSpelling {
		return strings.ToValidUTF8(s.text.String()[:longestSpelling], "") + "..."
	}
	return s.text.String()
}

func (s *speller) write(text string) { s.text.WriteString(text) }

func (s *speller) term(t *term) {
	if s.text.Len() > longestSpelling {
		return
	}
	if t.qualifiers&syntax.Const != 0 && (t.kind != pointerType || t.alias != "") {
		s.write("const ")
	}
	switch {
	case t.alias != "":
		s.write(t.alias)
	case t.kind == pointerType:
		s.term(t.elem)
		s.write("*")
	case t.kind == referenceType:
		s.term(t.elem)
		s.write(t.name)
	case t.kind == arrayType:
		s.term(innermost(t))
		for ; t.kind == arrayType; t = t.elem {
			s.list("[", t.args, "]")
		}
	case t.kind == functionType:
		s.term(t.elem)
		s.list("(", t.args, ")")
	case t.kind == memberPointerType:
		s.term(t.elem)
		s.list(" ", t.args, "::*")
	case t.kind == instanceType:
		s.term(t.elem)
		s.list("<", t.args, ">")
	case t.kind == expansion:
		s.term(t.elem)
		s.write("...")
	case t.kind == constant:
		s.constant(t)
	case t.kind == address:
		s.list("&", t.args, "")
	default:
		s.name(t)
	}
}

func (s *speller) name(t *term) {
	switch t.kind {
	case classType:
		if t.class.spelled == "" {
			own := speller{Program: s.Program}
			if own.qualified(t.class.outer, cmp.Or(t.class.name, "(unnamed)")); t.class.template != nil {
				own.list("<", t.class.args, ">")
			}
			t.class.spelled = own.String()
		}
		s.write(t.class.spelled)
	case enumType:
		s.qualified(t.enum.outer, cmp.Or(t.enum.name, "(unnamed)"))
	case templateName:
		s.qualified(s.outer(t.template.entity), t.template.decl.Name)
	case namespaceName:
		if t != s.root.term {
			s.qualified(t.space.parent.term, t.space.name)
		}
	case overloadSet:
		s.qualified(s.outer(t.functions[0].entity), t.functions[0].decl.Name)
	case dependentMember:
		s.qualified(t.elem, t.name)
	case placeholder:
		s.write(t.decl.Name)
	case operation, pack:
		s.write("...")
	default:
		s.write(cmp.Or(t.name, "?"))
	}
}

// qualified leaves out the namespaces that the user need not write.
func (s *speller) qualified(outer *term, name string) {
	switch {
	case outer == nil || outer == s.root.term:
	case outer.kind != namespaceName:
		s.term(outer)
		s.write("::")
	case outer.space.name == "" || strings.HasPrefix(outer.space.name, "_") && outer.space.own == nil:
		s.qualified(outer.space.parent.term, "")
	default:
		s.qualified(outer.space.parent.term, outer.space.name+"::")
	}
	s.write(name)
}

func (s *speller) list(opening string, terms []*term, closing string) {
	s.write(opening)
	for i, t := range flattened(terms) {
		if i > 0 {
			s.write(", ")
		}
		s.term(t)
	}
	s.write(closing)
}

func (s *speller) constant(t *term) {
	if t.elem.kind == enumType {
		for i, value := range t.elem.enum.values {
			if value.kind == constant && value.n == t.n {
				owner := t.elem.enum.outer
				if t.elem.enum.decl.Is(syntax.Scoped) {
					owner = t.elem.unqualified()
				}
				s.qualified(owner, t.elem.enum.decl.Members()[i].Name)
				return
			}
		}
	}
	if t.elem.is("bool") {
		s.write(strconv.FormatBool(t.n != 0))
		return
	}
	s.write(s.bigInteger(t).String())
}
