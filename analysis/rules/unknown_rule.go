package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/analysis/spell"
)

var unknownRule = &Rule{"unknown-rule", "An ignore comment that names no rule", func(p *Pass) {
	codes := make([]string, len(p.Rules))
	for i, rule := range p.Rules {
		codes[i] = rule.Code
	}
	for file := range filesWithFacts(p.Joined) {
		for _, named := range source.Derive(file, ignoredCodesKey{}, func() []source.Span { return ignoredCodes(file) }) {
			if slices.Contains(codes, named.Text()) {
				continue
			}
			f := Finding{
				Severity: abi.Warning, Span: named, Message: "There is no rule " + quote(named.Text()),
				Note: "The comment silences nothing. Correct the code, or remove it: `abilsp explain` lists them all.",
			}
			if nearest, isSlip := spell.Nearest(named.Text(), codes); isSlip {
				f.Message += ": the nearest is " + quote(nearest)
				f.offer(fact.NewFix("Change to "+quote(nearest), named, nearest))
			}
			p.Report(f)
		}
	}
}}

// filesWithFacts is those in which an ignore comment could have something to silence.
func filesWithFacts(joined *fact.Joined) map[*source.File]bool {
	files := map[*source.File]bool{}
	for _, symbol := range joined.Symbols {
		files[symbol.Span.File] = true
	}
	for _, boundary := range joined.Boundaries {
		files[boundary.Span.File] = true
	}
	for _, lookup := range joined.Lookups {
		files[lookup.Span.File] = true
	}
	for _, call := range joined.Intrinsics {
		files[call.Span.File] = true
	}
	delete(files, nil)
	return files
}

type ignoredCodesKey struct{}

var (
	ignoreComment = regexp.MustCompile(`(?:#|//|/\*|;).*?` + regexp.QuoteMeta(ignoreMark) + `([^\]\n]*)\]`)
	listedCode    = regexp.MustCompile(`[^\s,]+`)
)

// ignoredCodes finds each code that a file's ignore comments list.
func ignoredCodes(file *source.File) (codes []source.Span) {
	if !strings.Contains(file.Text, ignoreMark) {
		return nil
	}
	for _, comment := range ignoreComment.FindAllStringSubmatchIndex(file.Text, -1) {
		start, end := comment[2], comment[3]
		for _, code := range listedCode.FindAllStringIndex(file.Text[start:end], -1) {
			codes = append(codes, file.Span(start+code[0], start+code[1]))
		}
	}
	return codes
}
