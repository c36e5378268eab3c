package abi

import (
	"slices"
	"strconv"
)

// maxNumbaSlots is the number of parameters that a header may be split into.
const maxNumbaSlots = 1 << 14

// numbaBooleanResults is the releases that emit invalid IR for a C ABI result that holds a boolean.
var numbaBooleanResults = Releases{Family: NumbaCUDA, Until: Version{0, 27}}

// numbaMarksPointersFrom is the first architecture for which NVVM marks a kernel's pointers with .ptr.
const numbaMarksPointersFrom Arch = 100

// lowerNumba splits every aggregate parameter into its scalars, under both conventions. Results stay whole.
func lowerNumba(p *Prototype, signature Signature, target Target) {
	switch result := signature.Result; {
	case p.Space == Kernel:
	case signature.Flavour == NumbaFlavour:
		p.Result = new(p.plainSlot(StatusParam, NewInt("int32", 4, true)))
		p.Params = append(p.Params, p.addressSlot(ResultParam, result))
	default:
		p.Result = new(p.plainSlot(ResultParam, numbaValue(result)))
		if numbaBooleanResults.Has(target.Toolchain) && holdsBoolean(result) {
			p.Quirks = append(p.Quirks, Quirk{Kind: Crashes, Param: ResultParam, FixedIn: numbaBooleanResults.Until})
			p.fail(target.Toolchain.String() + " emits invalid IR for a result that holds a boolean")
		}
	}
	for i, param := range signature.Params {
		// A type that is not known may be split into any number of parameters.
		if p.Unsure = p.Unsure || !param.Type.Known(); param.Type.IsAggregate() {
			p.Quirks = append(p.Quirks, Quirk{Kind: Flattened, Param: i})
		}
		p.addNumbaLeaves(i, "", numbaValue(param.Type))
	}
	for i, slot := range p.Params {
		if p.Space == Kernel && slot.Type.Kind == Pointer && target.Arch >= numbaMarksPointersFrom {
			p.Params[i].PtrAlign = 1
		}
	}
}

// numbaValue is what carries a type. Numba's `none` is a null pointer.
func numbaValue(t *Type) *Type {
	if t.Kind == Void {
		return NewPointer(t.Name, t)
	}
	return t
}

func (p *Prototype) addNumbaLeaves(param int, part string, t *Type) {
	switch {
	case len(p.Params) >= maxNumbaSlots:
		p.Unsure = true
		p.fail("it would have more than " + strconv.Itoa(maxNumbaSlots) + " parameters")
	case !t.IsAggregate():
		slot := p.plainSlot(param, t)
		slot.Part = part
		p.Params = append(p.Params, slot)
	case t.Size == 0:
	case t.Kind == Array:
		for i := range min(t.Len, maxNumbaSlots+1-int64(len(p.Params))) {
			p.addNumbaLeaves(param, part+"["+strconv.FormatInt(i, 10)+"]", t.Elem)
		}
	default:
		for _, field := range t.Fields {
			p.addNumbaLeaves(param, part+"."+field.Name, field.Type)
		}
	}
}

func holdsBoolean(t *Type) bool {
	if t.Size > maxNumbaSlots {
		return false
	}
	return t.Kind == Bool || t.Kind == Array && holdsBoolean(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(field Field) bool { return field.Type.Size > 0 && holdsBoolean(field.Type) })
}
