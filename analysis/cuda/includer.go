package cuda

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/warp"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// OnlyIncludes reports whether a source's facts can only be those of its headers, and lists the ones that it names. Most
// users of a template library are such. It holds only as long as the source mentions none of the headers'
// MacrosWithFacts, and instantiates none of their kernels.
func OnlyIncludes(unit fact.Unit, files fact.Files) (headers []*source.File, ok bool) {
	defines := slices.Concat(unit.HostDefines, unit.Defines)
	if HoldsDeviceCode(unit.File) || hasSigns(unit.File.Text) || slices.ContainsFunc(defines, mayGiveFacts) {
		return nil, false
	}
	return preprocess.Includes(unit, files)
}

// MacrosWithFacts lists the macros of some headers through which a source may have facts of its own without a sign of them.
func MacrosWithFacts(headers []*source.File) []string {
	return preprocess.MacrosWriting(headers, mayGiveFacts)
}

func mayGiveFacts(text string) bool { return marksDeviceCode(text) || hasSigns(text) }

// hasSigns reports whether text without device marks may still export a function, launch a kernel, or use an intrinsic.
func hasSigns(text string) bool {
	return strings.Contains(text, `extern "C"`) || strings.Contains(text, "<<<") || strings.Contains(text, "_Pragma") || warp.MayHoldIntrinsic(text)
}

// Instantiated lists the words that may name a function template which a text instantiates explicitly.
func Instantiated(text string) (words []string) {
	const keyword = "template"
	for at := source.IndexWord(text, keyword); at >= 0; at = source.IndexWord(text, keyword) {
		if text = strings.TrimSpace(text[at+len(keyword):]); !strings.HasPrefix(text, "<") {
			end := strings.IndexAny(text, "(;{")
			words, text = slices.AppendSeq(words, source.Words(text[:max(end, 0)])), text[max(end, 0):]
			if end < 0 {
				break
			}
		}
	}
	return words
}
