package warp

import (
	"strconv"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// maxLocalChain bounds the locals that are defined in terms of one another. Past it, an operand is undecided.
const maxLocalChain = 64

// A verdict is what is certain of an expression.
type verdict struct {
	constness fact.Constness
	value     *int64
}

// judgeImmediate judges an operand under "n", where nvcc takes no bare enumerator although C++ holds it constant.
func (b *body) judgeImmediate(r run) verdict {
	v := b.judge(r)
	if b.unit.Target.Toolchain.Family != abi.NVCC {
		return v
	}
	if r.to-r.from == 1 && b.text(r.from) == "warpSize" && b.lookup(r.from) == nil && !b.Scope.Declares("warpSize") {
		return verdict{constness: fact.Runtime}
	}
	if v.constness == fact.Constant && b.isIdent(r.to-1) && b.lookup(r.from) == nil && b.Scope.Enumerator(b.tokens[r.from:r.to]) {
		v.constness = fact.Folded
	}
	return v
}

// judge puts the known values of locals into an expression, and has the enclosing scope evaluate it.
func (b *body) judge(r run) verdict {
	if r.from >= r.to || b.out.Doubt(b.tokens[r.from:r.to]).Macro != "" {
		return verdict{}
	}
	var expression []token
	worst, known, strict := fact.Constant, true, true
	for i := r.from; i < r.to; i++ {
		// These may leave an operand unevaluated, and so be constant in spite of it.
		strict = strict && !b.is(i, " ? && || { ") && (!b.isIdent(i) || b.at(i+1).Word != '(' || b.is(i, wideIntegers))
		v, own := b.judgeName(i)
		switch {
		case !own:
			expression = append(expression, b.tokens[i])
		case v.value != nil:
			expression = append(expression, b.out.Lex("("+strconv.FormatInt(*v.value, 10)+")")...)
		default:
			known = false
		}
		worst = max(worst, v.constness)
	}
	if known && (strict || worst == fact.Constant) {
		if value, ok := b.Scope.Constant(expression); ok {
			return verdict{worst, &value}
		}
	}
	if known && r.to-r.from == 1 && b.isIdent(r.from) && b.Scope.Varies(expression) {
		return verdict{constness: fact.Runtime}
	}
	if worst > fact.Constant && strict {
		return verdict{constness: worst}
	}
	return verdict{}
}

// judgeName judges the token at i if it is a local or one of CUDA's variables, of which the enclosing scope knows nothing.
func (b *body) judgeName(i int) (v verdict, own bool) {
	if !b.isIdent(i) || b.is(i-1, " . -> :: ") {
		return v, false
	}
	switch l := b.lookup(i); {
	case l != nil && b.is(i+1, " . -> :: "):
		return v, true
	case l != nil:
		return b.judgeLocal(l), true
	case b.is(i, " threadIdx blockIdx blockDim gridDim "):
		return verdict{constness: fact.Runtime}, true
	case b.text(i) == "warpSize" && !b.Scope.Declares("warpSize"):
		return verdict{fact.Constant, new(int64(32))}, true
	}
	return v, false
}

func (b *body) judgeLocal(l *local) verdict {
	if l.verdict != nil {
		return *l.verdict
	}
	l.verdict = &verdict{}
	if b.depth == maxLocalChain {
		return verdict{}
	}
	b.depth++
	v := b.judge(l.init)
	b.depth--
	// A negative value, or one past 32 bits, may be changed by the local's type.
	if !l.integer || l.indirect || v.value != nil && *v.value>>32 != 0 {
		v.value = nil
	}
	switch {
	case l.param && l.scalar && (b.Inline || b.Template):
		v = verdict{constness: fact.Folded} // at best
	case l.param && l.scalar:
		v = verdict{constness: fact.Runtime}
	case l.constexpr:
		v.constness = fact.Constant
	case l.indirect || !l.scalar && v.constness == fact.Undecided || !l.scalar && !l.integer:
		v = verdict{}
	case !l.constant:
		if v.constness = max(v.constness, fact.Folded); v.value != nil && !b.neverChanges(l) {
			v.value = nil
		}
	}
	*l.verdict = v
	return v
}
