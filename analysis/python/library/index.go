package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/python/eval"
)

// Index implements eval.Indexed.
func (a *array) Index(key eval.Value) eval.Value {
	keys, ok := key.(*eval.Tuple)
	if !ok {
		keys = eval.NewTuple(key)
	}
	if at := slices.IndexFunc(keys.Items, func(item eval.Item) bool { return item.Value == eval.Ellipsis }); at >= 0 && a.rank() >= len(keys.Items) {
		whole := eval.Item{Value: &eval.Slice{Start: eval.None, Stop: eval.None, Step: eval.None}}
		keys = &eval.Tuple{Items: slices.Concat(keys.Items[:at], slices.Repeat([]eval.Item{whole}, a.rank()-len(keys.Items)+1), keys.Items[at+1:])}
	}
	view := a.derived()
	long := false // a dimension of several elements has been kept
	for axis, item := range keys.Items {
		whole := anyInt()
		if axis < a.rank() {
			whole = a.shape[axis]
		}
		switch k := item.Value.(type) {
		case *eval.Number:
			if long && mayBeLong(whole) && a.order == cOrder {
				view.order = scattered
			}
		case *eval.Slice:
			kept, partial, stepped := cut(k, whole)
			if stepped && mayBeLong(kept) && a.order != scattered || long && partial && a.order == cOrder {
				view.order = scattered
			}
			view.shape, long = append(view.shape, kept), long || mayBeLong(kept)
		case *eval.Str:
			return a.field(k.Text)
		default:
			return a.gathered(item.Value)
		}
	}
	if view.shaped = a.rank() >= len(keys.Items) && !keys.Open; view.shaped {
		view.shape = append(view.shape, a.shape[len(keys.Items):]...)
	}
	if view.order != scattered && len(keys.Items) == 1 && a.order == cOrder {
		view.order = cOrder
	}
	switch {
	case a.place == onDevice || long || view.rank() > 0:
		return view
	case view.shaped:
		return &scalar{r: a.r, dtype: a.dtype}
	}
	return nil // an element or a row
}

// cut says what a slice keeps of a dimension, whether it certainly leaves some out, and whether it skips.
func cut(s *eval.Slice, whole eval.Value) (kept eval.Value, partial, stepped bool) {
	start, startKnown := eval.AsInt(s.Start)
	stop, stopKnown := eval.AsInt(s.Stop)
	step, stepKnown := eval.AsInt(s.Step)
	length, lengthKnown := eval.AsInt(whole)
	partial = start > 0 || stopKnown && (!lengthKnown || stop < length)
	switch {
	case s.Step != eval.None:
		return anyInt(), partial, stepKnown && step != 1
	case s.Start == eval.None && s.Stop == eval.None:
		return whole, false, false
	case stopKnown && stop >= start && start >= 0 && (startKnown || s.Start == eval.None) && (stop <= length || stop-start == 1):
		return eval.NewInt(stop - start), partial, false
	}
	return anyInt(), partial, false
}

// gathered is the result of an index that is an array, a new axis, an ellipsis, or not known.
func (a *array) gathered(key eval.Value) eval.Value {
	if _, fancy := key.(*array); a.place != onDevice && !fancy || a.element().Kind == abi.Struct && !isComplex(a.element()) {
		return nil // a scalar, or a field
	}
	return a.derived()
}

func (a *array) field(name string) eval.Value {
	t := a.element()
	for _, field := range t.Fields {
		if field.Name == name && a.rank() > 0 {
			view := &array{r: a.r, place: a.place, dtype: &dtype{a.r, field.Type}}
			if field.Type.Size < t.Size {
				view.order = a.gapped()
			}
			return view
		}
	}
	return nil
}

// viewFlags is the `flags` of a view that is not contiguous in C order.
type viewFlags struct{}

// Attr implements eval.Attributed.
func (viewFlags) Attr(name string) eval.Value {
	if name == "c_contiguous" || name == "contiguous" || name == "c" {
		return eval.NewBool(false)
	}
	return nil
}

// Index implements eval.Indexed.
func (f viewFlags) Index(key eval.Value) eval.Value {
	name, _ := eval.AsText(key)
	return f.Attr(strings.ToLower(name))
}

// An arrayInterface is the dictionary by which libraries describe an array to each other.
type arrayInterface struct{ a *array }

// Index implements eval.Indexed.
func (i arrayInterface) Index(key eval.Value) eval.Value {
	if name, _ := eval.AsText(key); name == "data" {
		return eval.NewTuple(&address{i.a}, &eval.Number{Kind: eval.Bool})
	}
	return nil
}
