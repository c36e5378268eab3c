package items

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/rust/macro"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// An expansion is the items that a macro call stands for.
type expansion struct {
	parts []*Scope // one, or one for each branch of cfg_if!
	why   string   // why it is not known
}

// An expansionBudget counts all that follows from one macro call in a real file.
type expansionBudget struct{ expansions, bytes int }

// patience is the number of refusals after which budgets shrink, so that many endless macros cost little more than one.
const patience = 4

// A macroDefinition is a macro_rules! that is in force from an offset on.
type macroDefinition struct {
	from int
	item *Item
}

// textualMacro finds the last macro_rules! of a name before an offset, here or in the text around s.
func (s *Scope) textualMacro(name string, offset int) *Item {
	for ; s != nil; s, offset = s.parent, s.offset {
		for _, definition := range slices.Backward(s.macroDefinitions(name)) {
			if definition.from <= offset {
				return definition.item
			}
		}
	}
	return nil
}

// macroDefinitions lists those in the scope's text, or else in its #[macro_use] modules and in what its macros write.
func (s *Scope) macroDefinitions(name string) []macroDefinition {
	if s.list == nil || s.depth > maxNesting {
		return nil
	}
	return remember(&s.names.macros, name, func() (found []macroDefinition) {
		for _, entry := range s.list.Index().Named[name] {
			if entry.Kind == Macro && s.switchedOn(entry.Attributes) != No {
				found = append(found, macroDefinition{entry.Start, s.item(entry)})
			}
		}
		if len(found) > 0 || outline.IsStandardMacro(name) {
			return found
		}
		for _, entry := range s.list.Index().MacroSources {
			var inner []*Scope
			switch {
			case entry.Kind == Module && s.switchedOn(entry.Attributes) != No:
				inner = []*Scope{s.item(entry).Inner()}
			case entry.Name == "include" || entry.Kind == outline.MacroCall && entry.Name != name && source.IndexWord(entry.BodyText(), name) >= 0:
				inner = s.expansion(entry).parts
			}
			for _, part := range inner {
				if definitions := part.macroDefinitions(name); len(definitions) > 0 && part.enabled >= min(s.enabled, Maybe) {
					found = append(found, macroDefinition{entry.End, definitions[len(definitions)-1].item})
				}
			}
		}
		return found
	})
}

// exportedMacro finds a #[macro_export] macro, which belongs to the crate's root wherever it is written.
func (c *Crate) exportedMacro(name string) *Item {
	p := c.Root.Program
	for _, path := range append([]string{c.Root.File.Path}, p.mentioningIn(c.Package, name)...) {
		file := p.Files.Open(path)
		if file == nil || !strings.Contains(file.Text, "macro_rules! "+name) {
			continue
		}
		if definition := p.Module(file).exportedMacro(name); definition != nil && definition.Scope.Crate == c {
			return definition
		}
	}
	return nil
}

func (s *Scope) exportedMacro(name string) *Item {
	for _, entry := range s.list.Entries {
		switch {
		case entry.Kind == Macro && entry.Name == name && s.item(entry).Has("macro_export") && s.item(entry).Enabled != No:
			return s.item(entry)
		case entry.Kind == Module && strings.Contains(entry.BodyText(), name):
			if definition := s.item(entry).Inner().exportedMacro(name); definition != nil {
				return definition
			}
		}
	}
	return nil
}

// macroFor finds the macro_rules! that a call means, or nil.
func (s *Scope) macroFor(offset int, path []string) *Item {
	if len(path) == 1 && outline.IsStandardMacro(path[0]) {
		return s.at(offset).textualMacro(path[0], offset)
	}
	def := s.Resolve(offset, path, Macros)
	for _, entry := range s.Crate.Root.list.Index().MacroCrates {
		if def.Item == nil && len(path) == 1 && len(entry.Imports()) > 0 {
			def = s.Resolve(offset, append(slices.Clip(entry.Imports()[0].Path), path[0]), Macros)
		}
	}
	if def.Item == nil || def.Item.Kind != Macro {
		return nil
	}
	return def.Item
}

// mayWrite reports whether a macro call's expansion can hold one of the words.
func (s *Scope) mayWrite(call *outline.Entry, words []string) bool {
	if mentions(call.Text(), words) || call.Name == "include" || strings.Contains(call.BodyText(), "[<") || call.CallsMacros() {
		return true
	}
	definition := s.macroFor(call.Start, call.Path)
	return definition != nil && (mentions(definition.Text(), words) || definition.entry.CallsMacros())
}

// Stamps names the macros at the top of a module whose bodies pass a test, or that call one which does.
func (s *Scope) Stamps(test func(body string) bool) []string {
	var verdicts map[*Item]bool
	var passes func(definition *Item) bool
	passes = func(definition *Item) bool {
		if definition == nil || !s.Program.enter() {
			return false
		}
		defer s.Program.leave()
		return remember(&verdicts, definition, func() bool {
			return test(definition.entry.BodyText()) || slices.ContainsFunc(definition.entry.CalledMacros(), func(name string) bool {
				return passes(definition.Scope.textualMacro(name, len(definition.Scope.File.Text)))
			})
		})
	}
	var names []string
	for _, entry := range s.list.Index().Macros {
		if passes(s.item(entry)) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// partsDeclaring lists the extern blocks and the expansions of s that declare a name, at any depth.
func (s *Scope) partsDeclaring(name string) []*Scope {
	if s.names.parts == nil {
		s.names.parts = map[string][]*Scope{}
		for _, entry := range s.list.Index().Opaque {
			s.indexParts(s, entry)
		}
	}
	return s.names.parts[name]
}

func (s *Scope) indexParts(holder *Scope, entry *outline.Entry) {
	var parts []*Scope
	if entry.Kind == ExternBlock {
		parts = []*Scope{holder.item(entry).Inner()}
	} else if holder.mayWrite(entry, declaringWords) {
		parts = holder.expansion(entry).parts
	}
	for _, part := range parts {
		index := part.list.Index()
		for name := range index.Named {
			s.names.parts[name] = append(s.names.parts[name], part)
		}
		for _, inner := range index.Opaque {
			s.indexParts(part, inner)
		}
	}
}

var declaringWords = []string{"fn", "struct", "type", "const", "static", "enum", "union", "mod", "use", "trait"}

// expansion expands a macro call among the scope's items.
func (s *Scope) expansion(call *outline.Entry) expansion {
	return remember(&s.expansions, call, func() expansion {
		part := func(file *source.File, list *outline.List, enabled Truth) *Scope {
			inner := s.child(file, list)
			inner.offset, inner.enabled = call.Start, min(s.enabled, s.switchedOn(call.Attributes), enabled)
			return inner
		}
		if s.depth > maxNesting {
			return expansion{why: s.overLimit(call.Name, s.File.Span(call.Start, call.End))}
		}
		switch call.Name {
		case "include":
			file := s.includedFile(call)
			if file == nil {
				s.module.generated = true
				return expansion{why: "`include!` names a file that is not in the workspace"}
			}
			inner := part(file, outline.Of(file), Yes)
			inner.claim(file)
			return expansion{parts: []*Scope{inner}}
		case "cfg_if":
			var parts []*Scope
			s.branches(call, func(list *outline.List, enabled Truth) { parts = append(parts, part(s.File, list, enabled)) })
			return expansion{parts: parts}
		case "lazy_static", "thread_local":
			return expansion{parts: []*Scope{part(s.File, call.Members(), Yes)}}
		}
		file, budget, why := s.expand(call.Path, outline.Range{Start: call.Keyword, End: call.End}, call.Body)
		if file == nil {
			return expansion{why: why}
		}
		inner := part(file, outline.Of(file), Yes)
		inner.budget = budget
		return expansion{parts: []*Scope{inner}}
	})
}

// includedFile is the file that an include! names, unless that is one around it.
func (s *Scope) includedFile(call *outline.Entry) *source.File {
	const manifestFolder = `env!("CARGO_MANIFEST_DIR")`
	path, ok := outline.Unquote(strings.Replace(call.BodyText(), manifestFolder, `r#"`+s.Crate.Package.Folder+`"#`, 1))
	if !ok {
		return nil
	}
	file := s.Program.Files.Open(relativeTo(filepath.Dir(s.File.Path), path))
	for outer := s; outer != nil; outer = outer.parent {
		if outer.File == file {
			return nil
		}
	}
	return file
}

// branches visits those of `if #[cfg(a)] { ... } else { ... }`.
func (s *Scope) branches(call *outline.Entry, visit func(*outline.List, Truth)) {
	tokens := macro.Lex(s.File.Text, call.Body.Start, call.Body.End)
	condition, reached := Yes, Yes
	for i := 0; i < len(tokens); i = tokens.After(i) {
		start, end := tokens.Inside(i).Range()
		switch {
		case tokens.Is(i, "["):
			condition = s.switchedOn([]string{s.File.Text[start:end]})
		case tokens.Is(i, "{"):
			visit(outline.In(s.File, outline.Range{Start: start, End: end}), min(reached, condition))
			condition, reached = Yes, min(reached, Yes-condition)
		}
	}
}

// Expand expands a macro_invocation in a body, if it calls a macro_rules! of the workspace or paste!. The result's
// File is the expansion, for the caller to parse. Otherwise it is nil, with the reason. Hygiene is the caller's business.
func (s *Scope) Expand(call grammars.Node) (expansion *Scope, why string) {
	arguments := call.Child("token_tree")
	if arguments.End()-arguments.Start() < 2 {
		return nil, "the macro's arguments could not be parsed"
	}
	whole, inside := outline.Range{Start: call.Start(), End: call.End()}, outline.Range{Start: arguments.Start() + 1, End: arguments.End() - 1}
	file, budget, why := s.expand(parsePath(call.Field("macro")).names(), whole, inside)
	if file == nil {
		return nil, why
	}
	expansion = s.Within(call.Start(), file)
	expansion.budget = budget
	return expansion, ""
}

type rulesKey struct{ start int }

// expand writes out a call, and charges it to the budget that it returns.
func (s *Scope) expand(path []string, whole, arguments outline.Range) (file *source.File, budget *expansionBudget, why string) {
	if len(path) == 0 {
		return nil, nil, "the macro's name could not be parsed"
	}
	name := path[len(path)-1]
	call := macro.Invocation{File: s.File, Start: arguments.Start, End: arguments.End, Span: s.File.Span(whole.Start, whole.End)}
	if budget = s.budget; budget == nil {
		budget = &expansionBudget{}
	}
	strictness := 1
	if len(s.Program.Refusals) >= patience {
		strictness = 256
	}
	if budget.expansions++; budget.expansions > maxExpansions/strictness || budget.bytes > maxExpandedBytes/strictness {
		return nil, nil, s.overLimit(name, call.Span)
	}
	var err error
	if definition := s.macroFor(whole.Start, path); definition != nil {
		home, body := definition.Scope, definition.entry.Body
		if home.Crate != s.Crate {
			call.Crate = home.Crate.Name
			s.Program.macroCrates[call.Crate] = home.Crate
		}
		rules := source.Derive(home.File, rulesKey{body.Start}, func() *macro.Rules { return macro.Define(home.File, body.Start, body.End) })
		file, err = rules.Expand(call)
	} else if name == "paste" || name == "item" && slices.Contains(path, "paste") {
		file, err = macro.Paste(call)
	} else {
		return nil, nil, fmt.Sprintf("`%s!` is not a `macro_rules!` of the workspace", name)
	}
	switch {
	case errors.Is(err, macro.ErrLimit):
		budget.expansions = maxExpansions
		return nil, nil, s.overLimit(name, call.Span)
	case err != nil:
		return nil, nil, fmt.Sprintf("`%s!` could not be expanded: %v", name, err)
	}
	budget.bytes += len(file.Text)
	return file, budget, ""
}

// overLimit refuses the call in a real file that an endless or a huge expansion comes from.
func (s *Scope) overLimit(name string, span source.Span) string {
	why := fmt.Sprintf("`%s!` expands past the limit on nesting or size", name)
	s.Program.refuse(span, why)
	return why
}
