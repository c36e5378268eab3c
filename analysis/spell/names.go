package spell

import (
	"iter"
	"strings"
)

// Plain drops what tells `num_rows` from `numRows`.
func Plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Same reports whether two names differ at most in their style.
func Same(a, b string) bool { return a != "" && Plain(a) == Plain(b) }

// shortestCrossed leaves out `m, n` and `a, b`, which callers trade on purpose, to transpose a product or reuse a routine.
const shortestCrossed = 3

// Crossed yields each two positions at which the arguments have the names of each other's parameters.
func Crossed(args, params []string) iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		strays := map[[2]string]int{}
		for j := range min(len(args), len(params)) {
			arg, param := Plain(args[j]), Plain(params[j])
			if arg == param || min(len(arg), len(param)) < shortestCrossed {
				continue
			}
			if i, crossed := strays[[2]string{param, arg}]; crossed && !yield(i, j) {
				return
			}
			strays[[2]string{arg, param}] = j
		}
	}
}
