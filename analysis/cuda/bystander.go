package cuda

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/warp"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// Bystander reports whether a source's facts can only be those of its headers, and lists the ones that it names. Most
// users of a template library are such. It holds only as long as the source mentions none of the headers' Carriers.
func Bystander(unit fact.Unit, files fact.Files) (headers []*source.File, ok bool) {
	if HoldsDeviceCode(unit.File) || hasSigns(unit.File.Text) || slices.ContainsFunc(unit.Defines, mayGiveFacts) {
		return nil, false
	}
	return preprocess.Includes(unit, files)
}

// Carriers lists the macros of some headers through which a source may have facts of its own without a sign of them.
func Carriers(headers []*source.File) []string {
	return preprocess.MacrosWriting(headers, mayGiveFacts)
}

func mayGiveFacts(text string) bool { return marksDeviceCode(text) || hasSigns(text) }

// hasSigns reports whether text without device marks may still export a function, launch or instantiate a kernel, or
// use an intrinsic.
func hasSigns(text string) bool {
	return source.Contains(text, `extern "C"`) || source.Contains(text, "<<<") || source.Contains(text, "_Pragma") ||
		instantiates(text) || warp.MayHoldIntrinsic(text)
}

// instantiates reports whether a statement starts with `template` and no list of parameters.
func instantiates(text string) bool {
	const keyword = "template"
	for {
		at := source.IndexWord(text, keyword)
		if at < 0 {
			return false
		}
		before := strings.TrimRight(text[:at], " \t")
		text = text[at+len(keyword):]
		if (before == "" || strings.ContainsAny(before[len(before)-1:], "\n;{})/")) && strings.HasPrefix(strings.TrimSpace(text), "void") {
			return true
		}
	}
}
