package server

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/abilsp/abilsp/analysis"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// pairingsOf lists the calls and declarations that have another side, each with one definition.
func pairingsOf(result *analysis.Result) (pairings []*fact.Pairing) {
	for _, b := range result.Boundaries {
		pairings = append(pairings, b.Pairings...)
	}
	return pairings
}

// inlayHints names the parameter that each argument of a launch meets, where all the kernels that it may launch agree.
func (v *view) inlayHints(params *protocol.InlayHintParams) (any, error) {
	result, err := v.check()
	if err != nil {
		return nil, err
	}
	v.server.hinted.Store(true)
	visible := v.span(v.file, params.Range)
	labels, disputed := map[int]string{}, map[int]bool{}
	for _, pairing := range pairingsOf(result) {
		if pairing.Declaration != nil {
			continue
		}
		for start, label := range v.argumentLabels(pairing, visible) {
			known, ok := labels[start]
			labels[start], disputed[start] = label, disputed[start] || ok && known != label
		}
	}
	var hints []protocol.InlayHint
	for _, start := range slices.Sorted(maps.Keys(labels)) {
		if !disputed[start] {
			hints = append(hints, protocol.InlayHint{
				Position: v.position(v.file, start), Label: protocol.String(labels[start] + ":"),
				Kind: protocol.InlayHintKindParameter, PaddingRight: new(true),
			})
		}
	}
	return orNull(hints), nil
}

// argumentLabels names the parameters of the visible arguments, by where those start. One expression may fill several,
// as a slice or a starred tuple does.
func (v *view) argumentLabels(pairing *fact.Pairing, visible source.Span) map[int]string {
	var labels map[int]string
	for i, arg := range pairing.Call.Args[:min(len(pairing.Call.Args), len(pairing.Params))] {
		name, start := pairing.Params[i].Name, arg.Span.Start
		if name == "" || arg.Span.File != v.file || !visible.Touches(v.file, start) {
			continue
		}
		if labels == nil {
			labels = map[int]string{}
		}
		if before := labels[start]; before != "" && before != name {
			name = before + ", " + name
		}
		labels[start] = name
	}
	return labels
}

// signatureHelp shows the parameters of the kernel whose arguments are being written.
func (c *cursor) signatureHelp() (any, error) {
	result, err := c.check()
	if err != nil {
		return nil, err
	}
	pairings, _ := innermost(c, pairingsOf(result), func(pairing *fact.Pairing) source.Span {
		call := pairing.Call
		if pairing.Declaration != nil {
			return source.Span{}
		} else if call.ArgsSpan.File == c.file && call.ArgsSpan.Start < c.at && c.at < call.ArgsSpan.End {
			return call.ArgsSpan
		} else if i := c.argumentOf(call); i >= 0 { // a builder's arguments are in no list
			return call.Args[i].Span
		}
		return source.Span{}
	})
	if len(pairings) == 0 {
		return nil, nil
	}
	help := &protocol.SignatureHelp{ActiveSignature: new(uint32(0)), ActiveParameter: protocol.NewNullable(c.activeArgument(pairings[0].Call))}
	for _, pairing := range distinct(pairings, func(p *fact.Pairing) identity { return identify(p.Definition) }) {
		signature := protocol.SignatureInformation{Label: oneLine(pairing.Definition.Name) + "("}
		for i, param := range pairing.Params {
			if i > 0 {
				signature.Label += ", "
			}
			start := c.length(signature.Label)
			signature.Label += declare(pairing.Definition.Language, param)
			signature.Parameters = append(signature.Parameters,
				protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{start, c.length(signature.Label)}})
		}
		signature.Label += ")"
		help.Signatures = append(help.Signatures, signature)
	}
	return help, nil
}

// argumentOf is the index of the argument under the cursor, or -1.
func (c *cursor) argumentOf(call *fact.Call) int {
	return slices.IndexFunc(call.Args, func(arg fact.Value) bool { return c.on(arg.Span) })
}

// activeArgument is the index of the argument under the cursor, or of the one that is about to be written there.
func (c *cursor) activeArgument(call *fact.Call) (active uint32) {
	if i := c.argumentOf(call); i >= 0 {
		return uint32(i)
	}
	for i, arg := range call.Args {
		if arg.Span.File == c.file && arg.Span.End < c.at {
			if active = uint32(i); strings.Contains(c.file.Text[arg.Span.End:c.at], ",") {
				active++
			}
		}
	}
	return active
}

// completion offers a module's functions inside the string that names one.
func (c *cursor) completion() (any, error) {
	result, err := c.check()
	if err != nil {
		return nil, err
	}
	var items []protocol.CompletionItem
	for _, lookup := range result.Lookups {
		i := slices.IndexFunc(lookup.Names, func(name fact.Name) bool { return c.on(name.Span) && name.Span.Text() == name.Text })
		if i < 0 {
			continue
		}
		for _, function := range result.Candidates(lookup) {
			if name := lookupName(function); name != "" && !strings.Contains(name, fact.Hole) {
				items = append(items, protocol.CompletionItem{
					Label: name, Kind: protocol.CompletionItemKindFunction, Detail: protocol.NewOptional(parameterList(function)),
					TextEdit: &protocol.TextEdit{Range: c.rangeOf(lookup.Names[i].Span), NewText: name},
				})
			}
		}
	}
	return orNull(distinct(items, func(item protocol.CompletionItem) string { return item.Label })), nil
}
