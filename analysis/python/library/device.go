package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/eval"
)

// A deviceValue is a value in code that Numba compiles.
type deviceValue struct {
	r         *reader
	numbaType *numbaType // nil if it is not known
	constness fact.Constness
	number    *int64
}

// runtime is a value that varies as the kernel runs. Its type may be nil.
func (r *reader) runtime(t *numbaType) *deviceValue {
	return &deviceValue{r: r, numbaType: t, constness: fact.Runtime}
}

func (r *reader) runtimeOf(spelling string) *deviceValue {
	return r.runtime(r.wrapType(r.scalar(spelling)))
}

// cast is `int32(x)` in compiled code.
func (r *reader) cast(to *abi.Type, v eval.Value) eval.Value {
	cast := r.asDeviceValue(v)
	cast.numbaType = r.wrapType(to)
	return &cast
}

// asDeviceValue says what a compiler knows of any value.
func (r *reader) asDeviceValue(v eval.Value) deviceValue {
	v = r.in.Resolve(v)
	if _, several := v.(*eval.Either); several {
		joined := r.unify(v)
		// A choice between constants may also be made by Python, before the compiler sees it.
		if slices.ContainsFunc(append(eval.Tests(v), joined), isRuntime) {
			return *r.runtime(r.typeOf(joined))
		}
		return deviceValue{r: r, numbaType: r.typeOf(joined)}
	}
	if value, ok := v.(*deviceValue); ok {
		return *value
	}
	value := deviceValue{r: r, numbaType: r.typeOf(v)}
	if s, ok := v.(*scalar); ok {
		v = s.of
	}
	if n, known := eval.AsInt(v); known {
		value.constness, value.number = fact.Constant, &n
	}
	return value
}

func isRuntime(v eval.Value) bool {
	value, ok := v.(*deviceValue)
	return ok && value.constness == fact.Runtime
}

// unify joins a value's alternatives as Numba's type inference does.
func (r *reader) unify(v eval.Value) eval.Value {
	choices := eval.Alternatives(r.in.Resolve(v))
	joined := choices[0]
	for _, other := range choices[1:] {
		first := r.asDeviceValue(joined)
		joined = first.Join(other)
	}
	return joined
}

// runCompiled goes through a function as Numba's compiler does, and gives the type of its result, or nil. Parameters
// past those given have types that are not known.
func (r *reader) runCompiled(body *eval.Function, params []*numbaType) *numbaType {
	args := &eval.Tuple{}
	for i := range max(len(params), len(body.Parameters())) {
		value := r.runtime(nil)
		if i < len(params) {
			value.numbaType = params[i]
		}
		args.Items = append(args.Items, eval.Item{Value: value})
	}
	defer func(outer func() eval.Value) { r.in.Compiled = outer }(r.in.Compiled)
	r.in.Compiled = func() eval.Value { return r.runtime(nil) }
	return r.typeOf(r.unify(r.in.Follow(body, &eval.Call{Span: body.Source.NameSpan, Args: args})))
}

// deviceName is a name of numba.cuda that compiled code uses, or nil.
func (r *reader) deviceName(module, name string) eval.Value {
	switch {
	case name == "laneid" || slices.Contains([]string{"cuda.threadIdx", "cuda.blockIdx", "cuda.blockDim", "cuda.gridDim"}, module):
		return r.runtimeOf("int32")
	case name == "grid" || name == "gridsize":
		return eval.Func(func(call *eval.Call) eval.Value {
			count, _ := eval.AsInt(call.Arg(0).Value)
			if count == 2 || count == 3 {
				return eval.NewTuple(slices.Repeat([]eval.Value{r.runtimeOf("int64")}, int(count))...)
			}
			return r.runtimeOf("int64")
		})
	case module == "cuda" && r.vectorType(name) != nil:
		return eval.Returning(r.runtime(r.vectorType(name)))
	}
	return nil
}

func (v *deviceValue) typed(t *abi.Type) *deviceValue {
	derived := &deviceValue{r: v.r, constness: v.constness}
	if t != nil {
		derived.numbaType = v.r.wrapType(t)
	}
	return derived
}

// Attr implements eval.Attributed.
func (v *deviceValue) Attr(name string) eval.Value {
	r, n := v.r, v.numbaType
	if n == nil {
		return v.typed(nil)
	}
	record := n.Type
	if n.record {
		record = n.Elem
	}
	switch i := slices.IndexFunc(record.Fields, func(f abi.Field) bool { return f.Name == name }); {
	case n.rank > 0 && (name == "size" || name == "ndim" || name == "__len__"):
		return r.runtimeOf("int64")
	case n.rank > 0 && (name == "shape" || name == "strides"):
		return eval.NewTuple(slices.Repeat([]eval.Value{r.runtimeOf("int64")}, n.rank)...)
	case i >= 0 && n.members != nil:
		return r.runtime(n.members[i])
	case i >= 0 && n.rank == 0 && isNumeric(record.Fields[i].Type):
		return v.typed(record.Fields[i].Type)
	case name == "__abs__" && n.Kind == abi.Int, name == "__int__" && n.Kind == abi.Int,
		slices.Contains([]string{"__abs__", "__float__", "__math__"}, name) && n.Kind == abi.Float && n.Size >= 4:
		return v.typed(n.Type)
	case (name == "__float__" || name == "__math__") && n.Kind == abi.Int && n.Size >= 4:
		return v.typed(r.scalar("float64"))
	case name == "__abs__" && isComplex(n.Type):
		return v.typed(n.Fields[0].Type)
	case name == "conjugate" && isComplex(n.Type):
		return eval.Returning(v)
	}
	return v.typed(nil)
}

// Index implements eval.Indexed.
func (v *deviceValue) Index(key eval.Value) eval.Value {
	n, keys := v.numbaType, []eval.Item{{Value: key}}
	if tuple, ok := key.(*eval.Tuple); ok {
		keys = tuple.Items
	}
	integral := !slices.ContainsFunc(keys, func(k eval.Item) bool {
		value, isDevice := k.Value.(*deviceValue)
		_, isNumber := k.Value.(*eval.Number)
		return !isNumber && (!isDevice || value.numbaType == nil || value.numbaType.Kind != abi.Int)
	})
	index, constant := eval.AsInt(key)
	switch {
	case n == nil || !integral:
	case n.element != nil && !n.optional && len(keys) == max(n.rank, 1):
		return v.r.runtime(n.element)
	case constant && 0 <= index && index < int64(len(n.members)):
		return v.r.runtime(n.members[index])
	}
	return v.r.runtime(nil)
}

// Operate implements eval.Operand, by Numba's rules for the type of a result.
func (v *deviceValue) Operate(operator string, other eval.Value, reflected bool) eval.Value {
	w := *v
	if other != nil {
		w = v.r.asDeviceValue(other)
	}
	var t *abi.Type
	switch {
	case isComparison(operator):
		t = v.r.scalar("bool")
	case v.numbaType != nil && w.numbaType != nil:
		a, b := v.numbaType.Type, w.numbaType.Type
		if operator = strings.TrimSuffix(operator, "="); operator != "**" {
			t = v.r.arithmeticType(operator, a, b)
		} else if !reflected && a.Kind == abi.Float && (w.number != nil || a == b) {
			t = a
		}
	}
	result := v.typed(t)
	if result.constness = max(v.constness, w.constness); result.constness != fact.Runtime {
		result.constness = fact.Undecided
	}
	return result
}

func (r *reader) arithmeticType(operator string, a, b *abi.Type) *abi.Type {
	integral := func(t *abi.Type) bool { return t.Kind == abi.Int || t.Kind == abi.Bool }
	unsigned := func(t *abi.Type) bool { return t.Kind == abi.Int && !t.Signed }
	switch {
	case !integral(a) || !integral(b):
		return r.inexactType(a, b)
	case operator == "/":
		return r.scalar("float64")
	case a.Kind == abi.Bool && b.Kind == abi.Bool && strings.ContainsAny(operator, "&|^~"):
		return a
	case unsigned(a) && unsigned(b) && operator != "-" && operator != "~":
		return r.scalar("uint64")
	case unsigned(a) && unsigned(b), unsigned(a) && (a.Size == 8 || operator == "<<" || operator == ">>"), unsigned(b) && b.Size == 8, operator == "~":
		return nil // not recorded
	}
	return r.scalar("int64")
}

// inexactType is the float or complex type that holds two numbers, or nil.
func (r *reader) inexactType(a, b *abi.Type) *abi.Type {
	precision, isComplexResult := int64(4), isComplex(a) || isComplex(b)
	for _, t := range []*abi.Type{a, b} {
		switch {
		case isComplex(t):
			precision = max(precision, t.Size/2)
		case t.Kind == abi.Float && t.Size >= 4:
			precision = max(precision, t.Size)
		case t.Kind == abi.Int && t.Size >= 4:
			precision = 8
		case t.Kind != abi.Int:
			return nil
		}
	}
	if isComplexResult {
		return r.scalar(map[int64]string{4: "c8", 8: "c16"}[precision])
	}
	return r.scalar(map[int64]string{4: "f4", 8: "f8"}[precision])
}

// Join implements eval.Joiner: the type of a variable that two paths assign.
func (v *deviceValue) Join(other eval.Value) eval.Value {
	w := v.r.asDeviceValue(other)
	joined := &deviceValue{r: v.r}
	if v.constness == fact.Runtime || w.constness == fact.Runtime {
		joined.constness = fact.Runtime
	}
	if v.numbaType == nil || w.numbaType == nil {
		return joined
	}
	switch a, b := v.numbaType, w.numbaType; {
	case a.Name == b.Name || a.Kind == b.Kind && a.Size == b.Size && (a.Kind == abi.Bool || a.Kind == abi.Void):
		joined.numbaType = a
	case a.Kind == abi.Int && b.Kind == abi.Int && a.Signed == b.Signed:
		if joined.numbaType = a; b.Size > a.Size {
			joined.numbaType = b
		}
	case a.Kind != abi.Int || b.Kind != abi.Int:
		joined.numbaType = joined.typed(v.r.inexactType(a.Type, b.Type)).numbaType
	}
	return joined
}
