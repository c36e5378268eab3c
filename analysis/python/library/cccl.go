package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/source"
)

// A gpuStruct is a class that CCCL's gpu_struct made. To Numba it is a StructModel.
type gpuStruct struct {
	model *numbaType
	dtype *abi.Type
}

// A gpuStructValue is an instance of one.
type gpuStructValue struct{ model *numbaType }

// Call implements eval.Callable.
func (g *gpuStruct) Call(*eval.Call) eval.Value {
	if r := g.model.r; r.in.Compiled != nil {
		return r.runtime(g.model)
	}
	return &gpuStructValue{g.model}
}

// Attr implements eval.Attributed.
func (g *gpuStruct) Attr(name string) eval.Value {
	return map[string]eval.Value{"dtype": &dtype{g.model.r, g.dtype}, "_numba_type": g.model}[name]
}

var ccclLibrary = &library{imports: []string{"cuda"}, others: (*reader).cccl}

func (r *reader) cccl(module, name string) eval.Value {
	if !strings.HasPrefix(name, "gpu_struct") {
		return nil
	}
	return eval.Func(func(call *eval.Call) eval.Value {
		spec, at := call.Arg(0).Value, call.Target.Or(call.Span)
		title, _ := eval.AsText(call.Arg(1, "name").Value)
		switch name {
		case "gpu_struct_from_numpy_dtype":
			title, spec = fieldName(spec), call.Arg(1, "np_dtype").Value
		case "gpu_struct_from_numba_types":
			title, spec = fieldName(spec), r.in.Invoke(r.in.External("builtins.zip"), at, call.Arg(1, "field_names"), call.Arg(2, "field_types"))
		}
		if class, ok := spec.(*eval.Class); ok {
			title, at = class.Source.Name(), class.Source.NameSpan
		} else if title == "" {
			title = at.Text()
		}
		g := &gpuStruct{model: r.gpuStructModel(title, at, spec, 0)}
		// CCCL 3.0 left the dtype packed.
		if g.dtype = g.model.Type; strings.HasPrefix(module, "parallel") && g.dtype.Known() {
			g.dtype = abi.NewRecord(abi.Struct, title, slices.Clone(g.dtype.Fields), 1, 0)
			g.dtype.Origin = &fact.TypeOrigin{Span: at}
		}
		return g
	})
}

// gpuStructModel reads the fields of an annotated class, a dictionary, a structured dtype or a sequence of pairs.
func (r *reader) gpuStructModel(name string, at source.Span, spec eval.Value, depth int) *numbaType {
	pairs := &eval.Tuple{Open: depth > maxTypeDepth}
	add := func(field string, v eval.Value) {
		switch t := r.layoutOf(v); v := v.(type) {
		case *gpuStruct:
			pairs.Items = append(pairs.Items, eval.Item{Value: eval.NewTuple(eval.Text(field), v.model)})
		case *eval.Dict:
			pairs.Items = append(pairs.Items, eval.Item{Value: eval.NewTuple(eval.Text(field), r.gpuStructModel(field, at, v, depth+1))})
		default:
			pairs.Items = append(pairs.Items, eval.Item{Value: eval.NewTuple(eval.Text(field), r.wrapType(t))})
		}
	}
	switch spec := spec.(type) {
	case *eval.Class:
		for _, field := range r.in.Annotations(spec) {
			add(field.Name, field.Value)
		}
	case *dtype:
		for _, field := range spec.Fields {
			add(field.Name, &dtype{r, field.Type})
		}
		pairs.Open = !spec.Known()
	case *eval.Tuple:
		pairs = spec
	default:
		keys, values, complete := r.in.Entries(spec)
		pairs.Open = pairs.Open || !complete || !r.in.Spend(len(keys))
		for i := 0; i < len(keys) && !pairs.Open; i++ {
			add(fieldName(keys[i].Value), values[i].Value)
		}
	}
	return r.namedMembers(name, at, pairs)
}
