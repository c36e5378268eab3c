package cuda

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/sema"
	"github.com/abilsp/abilsp/analysis/source"
)

// noteCasts finds the pointers to 8-byte words that a body only ever casts to one other type. The word is then mere
// storage, and a caller may as well pass what is really read.
func (r *reader) noteCasts(f sema.Function) {
	body := f.Decl.BodyTokens()
	if len(body) != 1 || f.Template || f.Inactive {
		return
	}
	for i := range f.Params {
		param := &f.Params[i]
		if t := param.Type; t.Kind != abi.Pointer || t.Elem.Size != 8 || t.Elem.IsAggregate() ||
			!r.outline.Written(body[0], func(text string) bool { return firstUseIsCast(text, param.Name) }) {
			continue
		}
		if target := onlyCast(r.outline.Output, r.outline.Expand(body[0]), param.Name); target != nil {
			param.CastTo = r.program.TypeNamed(f.Decl, target)
		}
	}
}

// firstUseIsCast is the byte search.
func firstUseIsCast(text, name string) bool {
	before := strings.TrimRight(text[:max(0, source.IndexWord(text, name))], " \t\n(")
	inner := strings.TrimRight(before, ")>")
	return len(inner) < len(before) && strings.HasSuffix(strings.TrimRight(inner, " "), "*")
}

// onlyCast gives T if every use of a name is `(T*)name` or `reinterpret_cast<T*>(name)`, and else nil.
func onlyCast(out *preprocess.Output, tokens []preprocess.Token, name string) (target []preprocess.Token) {
	word := out.Word(name)
	for i, t := range tokens[:max(0, len(tokens)-1)] {
		if t.Word != word {
			continue
		}
		star, opener := i-2, preprocess.Word('(')
		switch next := out.Text(tokens[i+1]); {
		case i > 3 && tokens[i-2].Word == '>' && tokens[i-1].Word == '(' && next == ")":
			star, opener = i-3, '<'
		case i < 3 || tokens[i-1].Word != ')' || next == "[" || next == "++" || next == "--":
			return nil
		}
		start := star
		for start > 1 && (tokens[start-1].Kind == preprocess.Ident || out.Text(tokens[start-1]) == "::") {
			start--
		}
		if tokens[star].Word != '*' || tokens[start-1].Word != opener ||
			target != nil && !slices.EqualFunc(target, tokens[start:star], func(a, b preprocess.Token) bool { return a.Word == b.Word }) {
			return nil
		}
		target = tokens[start:star]
	}
	return target
}
