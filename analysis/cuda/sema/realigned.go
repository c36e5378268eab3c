package sema

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/source"
)

// EDG makes a class template's instance from the typedefs that first name it, their alignment included. Most of a unit is
// never evaluated, so the first spelling is not known, and an instance is in doubt wherever another could have come first.

// maxAlignedTypedefs bounds the work, each one of which is a search of the whole unit.
const maxAlignedTypedefs = 256

// isRealigned reports whether a typedef has changed the alignment of a type, or of an array's element.
func (p *Program) isRealigned(t *term) bool {
	if t.aligned == 0 {
		return t.kind == arrayType && p.isRealigned(t.elem)
	}
	return t.aligned != p.layoutKind(t).Align
}

// A spelling is an aligned typedef that the unit writes as an argument of a template.
type spelling struct {
	typedef   *term
	templates map[string]bool // that one, and those to which it may pass the argument on
	order     int             // of the declaration that does
}

// realignedSpelling is an aligned typedef by which one of a template's arguments is, or may earlier have been, written.
func (p *Program) realignedSpelling(t *template, written []*term) *term {
	for _, arg := range written {
		if p.isRealigned(arg) {
			return arg
		}
		for _, s := range p.spellings {
			if s.templates[t.decl.Name] && (p.asked == nil || p.asked.Namespace == nil || s.order <= p.asked.Order) && p.idOf(s.typedef) == p.idOf(arg) {
				return s.typedef
			}
		}
	}
	return nil
}

func (p *Program) findSpellings() (found []spelling) {
	out, suspects := p.outline.Output, map[preprocess.Word]bool{}
	isSuspect := func(t preprocess.Token) bool { return suspects[t.Word] }
	for _, d := range p.outline.Decls {
		if d.Kind != syntax.Typedef || d.Branch != nil || d.TemplateDepth() > 0 || len(suspects) == maxAlignedTypedefs {
			continue
		}
		if leading, trailing := d.Attributes(); len(leading)+len(trailing) == 0 && (len(suspects) == 0 || !slices.ContainsFunc(d.Tokens(), isSuspect)) {
			continue
		}
		typedef := p.meaning(entity{decl: d})
		if typedef.failed() || !p.isRealigned(typedef) {
			continue
		}
		suspects[d.NameToken().Word] = true
		mentions := out.Search(func(text string) bool { return source.IndexWord(text, d.Name) >= 0 })
		plain := map[string]bool{} // the templates that were first given the type itself
		for _, user := range p.outline.Decls {
			if user.Branch != nil {
				continue
			}
			names := templatesTaking(out, user.Tokens(), d.NameToken().Word, mentions)
			if names = slices.DeleteFunc(names, func(name string) bool { return plain[name] }); len(names) > 0 {
				found = append(found, spelling{typedef, p.withTemplatesUsed(names), user.Order})
			} else if user.TemplateDepth() == 0 && d.Plain() {
				noteInstances(out, user.Tokens(), d.TypeTokens(), plain)
			}
		}
	}
	return found
}

// templatesTaking lists the names before the `<` that are open wherever a word stands as a whole argument.
func templatesTaking(out *preprocess.Output, tokens []preprocess.Token, word preprocess.Word, mentions func(body preprocess.Token) bool) (names []string) {
	var open []string
	for i, t := range tokens {
		switch {
		case t.Word == '<' && i > 0:
			open = append(open, out.Text(tokens[i-1]))
		case t.Word == ';':
			open = nil
		case t.Word == '>' && len(open) > 0:
			open = open[:len(open)-1]
		case t.Word == word && i+1 < len(tokens) && strings.ContainsAny(out.Text(tokens[i+1])[:1], ">,["):
			names = append(names, open...)
		case t.Kind == preprocess.Body && mentions(t):
			names = append(names, templatesTaking(out, out.Expand(t), word, mentions)...)
		}
	}
	return names
}

// noteInstances marks each name that tokens follow by just one argument in angle brackets.
func noteInstances(out *preprocess.Output, tokens, argument []preprocess.Token, names map[string]bool) {
	sameWord := func(a, b preprocess.Token) bool { return a.Word == b.Word }
	for i := 1; i+len(argument)+1 < len(tokens); i++ {
		if end := i + 1 + len(argument); tokens[i].Word == '<' && tokens[end].Word == '>' && slices.EqualFunc(tokens[i+1:end], argument, sameWord) {
			names[out.Text(tokens[i-1])] = true
		}
	}
}

// withTemplatesUsed adds to the names of some templates every word in them, and so in the templates that those name.
// A function's own parameters lose the alignment, so it is not looked into.
func (p *Program) withTemplatesUsed(names []string) map[string]bool {
	used := map[string]bool{}
	for _, name := range names {
		used[name] = true
	}
	// A template nearly always uses only those before it.
	for _, d := range slices.Backward(p.outline.Decls) {
		if used[d.Name] && d.TemplateDepth() > 0 && d.Kind != syntax.Function {
			d.Words(func(word string) { used[word] = true })
		}
	}
	return used
}
