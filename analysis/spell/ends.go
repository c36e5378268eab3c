package spell

import "strings"

// The words for the two ends of a flow of data.
var (
	upstream   = strings.Fields("in inp input inputs ins src source sources from read send recv prev previous old before")
	downstream = strings.Fields("out outp output outputs outs dst dest destination target tgt to write send recv next new after result res")
)

// Opposed reports whether two names differ only in the end of a flow that they speak of, as `grad_in` and `grad_out` do.
// Which end is which depends on who is speaking: a backward pass reads what the forward pass calls its output.
func Opposed(a, b string) bool {
	a, b = Plain(a), Plain(b)
	return a != b && (shareStem(a, b) || shareStem(b, a))
}

func shareStem(from, to string) bool {
	stems := map[string]bool{}
	for _, stem := range without(from, upstream) {
		stems[stem] = true
	}
	for _, stem := range without(to, downstream) {
		if stems[stem] {
			return true
		}
	}
	return false
}

// without gives what is left of a name when one of the words is taken out, in each way that it can be.
func without(name string, words []string) (stems []string) {
	for _, word := range words {
		for i := range len(name) {
			if rest, found := strings.CutPrefix(name[i:], word); found {
				stems = append(stems, name[:i]+rest)
			}
		}
	}
	return stems
}
