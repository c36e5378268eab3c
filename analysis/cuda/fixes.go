package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/sema"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// offerFixes attaches the cures that are certain. Text that a macro wrote is never edited.
func (r *reader) offerFixes(f sema.Function) {
	if f.Mangled && f.Alone {
		f.AddExternC = addExternC(f.Decl)
	} else if f.Mangled && !f.Template {
		const firstFew = 16 // a header comes before the definition, and there may be any number of overloads
		named := r.outline.Named(f.Decl.Namespace, f.Decl.Name)
		for _, d := range named[:min(len(named), firstFew)] {
			if d.Kind == syntax.Function && d.Is(syntax.ExternC) && !d.Is(syntax.Defined) && d.Branch == nil {
				f.DeclaredInC = d.NameSpan()
			}
		}
	}
	if f.Defined() {
		return
	}
	f.Result.Retype = retype(f.Decl, f.Result.Type)
	for i, param := range f.ParamDecls {
		if param != nil {
			f.Params[i].Retype = retype(param, f.Params[i].Type)
		}
	}
}

func addExternC(d *syntax.Decl) *fact.Fix {
	if d.Tokens()[0].Generated() || d.NameToken().Generated() || d.Is(syntax.Static|syntax.Stray) {
		return nil
	}
	at := d.Span()
	if !strings.HasPrefix(at.Text(), d.Source().Text(d.Tokens()[0])) || !takesQuotes(at) {
		return nil
	}
	const title = "Add `extern \"C\"`"
	at.End = at.Start
	if !d.Is(syntax.Extern) {
		return fact.NewFix(title, at, `extern "C" `)
	}
	if d.Source().Text(d.Tokens()[0]) != "extern" || d.Tokens()[1].Kind == preprocess.String {
		return nil
	}
	at.End += len("extern")
	return fact.NewFix(title, at, `extern "C"`)
}

// takesQuotes reports whether a double quote can be written at a place, which may lie in another language's string.
func takesQuotes(at source.Span) bool {
	before := at.File.Text[:at.Start]
	switch fact.LanguageOf(at.Path()) {
	case fact.Python:
		return strings.Count(before, `"""`)%2 == 1 || strings.Count(before, "'''")%2 == 1
	case fact.Rust:
		return strings.LastIndex(before, `#"`) > strings.LastIndex(before, `"#`)
	}
	return true
}

// retype edits a declaration of one scalar type into another.
func retype(d *syntax.Decl, have *abi.Type) func(*abi.Type) *fact.Fix {
	tokens := d.TypeTokens()
	if len(tokens) == 0 || !d.Plain() || slices.ContainsFunc(tokens, preprocess.Token.Generated) || d.NameToken().Generated() || scalarName(have) == "" {
		return nil
	}
	span := d.TypeSpan()
	return func(want *abi.Type) *fact.Fix {
		if name := scalarName(want); name != "" {
			return fact.NewFix(fmt.Sprintf("Declare it as `%s`", name), span, name)
		}
		return nil
	}
}

// scalarName spells a scalar in a way that needs no header and means the same on every host, or gives "".
func scalarName(t *abi.Type) string {
	switch {
	case t.Kind == abi.Void:
		return "void"
	case t.Kind == abi.Bool:
		return "bool"
	case t.Kind == abi.Float && t.Size == 4:
		return "float"
	case t.Kind == abi.Float && t.Size == 8:
		return "double"
	case t.Kind != abi.Int || t.Size > 8:
		return ""
	}
	name := [...]string{1: "char", 2: "short", 4: "int", 8: "long long"}[t.Size]
	switch {
	case !t.Signed:
		return "unsigned " + name
	case t.Size == 1:
		return "signed " + name
	}
	return name
}
