package abi

import "fmt"

// A rustValue is a parameter or a result on its way to slots.
type rustValue struct {
	*Type
	index   int
	role    rustRole
	scalars []Field
	unread  bool
}

// A rustRole is where a value stands. Rules name a set of them.
type rustRole uint8

const (
	kernelParam rustRole = 1 << iota
	deviceParam
	deviceResult
	nativeParam // of a function without `extern`
	nativeResult

	onDevice = deviceParam | deviceResult
	anywhere = kernelParam | onDevice
)

// A passing is what becomes of an aggregate.
type passing uint8

const (
	whole        passing = iota // one aggregate slot, as nvcc has it
	asScalars                   // a slot for each of its one or two scalars
	asFields                    // a slot for each field
	asInteger                   // one integer of its size
	byAddress                   // for a result, a first pointer
	irAligned                   // one slot, with the alignment of its LLVM type
	crashing                    // the compiler dies
	notRecorded                 // nobody has seen what happens
	alignUnknown                // one slot, whose alignment nobody has seen
)

// A rustRule says how some releases pass some aggregates. The first that applies decides; if none does, they go whole.
type rustRule struct {
	Releases
	roles   rustRole
	applies func(rustValue) bool
	passing passing
	meant   bool
}

// The values of rustRule.meant. Only a fault gives a Quirk.
const byDesign, byFault = true, false

func (v rustValue) any() bool         { return true }
func (v rustValue) small() bool       { return v.Size <= PointerSize }
func (v rustValue) large() bool       { return !v.small() }
func (v rustValue) pair() bool        { return len(v.scalars) == 2 }
func (v rustValue) inMemory() bool    { return !v.pair() }
func (v rustValue) widePair() bool    { return v.pair() && v.Size > 2*PointerSize }
func (v rustValue) overAligned() bool { return v.Align > 16 }
func (v rustValue) slice() bool       { return v.rustTraits().shape == sliceShape }
func (v rustValue) fat() bool         { return v.slice() || v.rustTraits().shape == fatShape }
func (v rustValue) parts() bool       { return v.fat() || v.rustTraits().shape == partsShape }
func (v rustValue) nominal() bool     { return v.rustTraits().shape == nominalShape }
func (v rustValue) record() bool      { return v.nominal() && v.Kind == Struct }
func (v rustValue) nominal16() bool   { return v.nominal() && v.Align == 16 }
func (v rustValue) uninhabited() bool { return v.rustTraits().Uninhabited }
func (v rustValue) realigned() bool   { return v.irAlign() != v.Align }

// several128 is passed as an array of i128, which LLVM 18 and 19 cannot load or store.
func (v rustValue) several128() bool { return v.Align == 16 && v.Size > 16 && !v.unread }

func rustc(from, until int) Releases {
	minor := func(n int) Version {
		if n == 0 {
			return Version{}
		}
		return Version{1, n}
	}
	return Releases{Family: Rustc, From: minor(from), Until: minor(until)}
}

var (
	rustCUDARevived = Version{2025, 1, 27} // it left the nightly of 2021 behind
	rustCUDAFixed   = Version{2026, 2, 26}
	rustCUDA        = Releases{Family: RustCUDA}
	cudaOxide       = Releases{Family: CudaOxide}
)

var rustRules = []rustRule{
	{rustc(0, 87), anywhere | nativeParam | nativeResult, rustValue.uninhabited, notRecorded, byDesign},

	{rustc(0, 86), kernelParam, rustValue.fat, asScalars, byDesign},
	{rustc(74, 75), kernelParam, rustValue.inMemory, crashing, byFault},
	{rustc(0, 86), kernelParam, rustValue.any, irAligned, byFault},
	{rustc(86, 0), kernelParam, rustValue.overAligned, crashing, byFault},
	{rustc(86, 87), kernelParam, rustValue.several128, crashing, byFault},

	{rustc(0, 80), deviceParam, rustValue.large, byAddress, byFault},
	{rustc(0, 80), deviceParam, rustValue.pair, asScalars, byFault},
	{rustc(0, 74), deviceParam, rustValue.any, irAligned, byFault},
	{rustc(74, 80), deviceParam, rustValue.any, crashing, byFault},
	{rustc(0, 81), deviceResult, rustValue.large, byAddress, byFault},
	{rustc(0, 76), deviceResult, rustValue.any, irAligned, byFault},
	{rustc(76, 81), deviceResult, rustValue.inMemory, crashing, byFault},
	{rustc(81, 0), onDevice, rustValue.overAligned, crashing, byFault},
	{rustc(81, 87), onDevice, rustValue.several128, crashing, byFault},

	{rustc(0, 0), nativeParam, rustValue.pair, asScalars, byDesign},
	{rustc(82, 85), nativeResult, rustValue.widePair, notRecorded, byDesign},
	{rustc(85, 0), nativeResult, rustValue.widePair, byAddress, byDesign},
	{rustc(0, 0), nativeResult, rustValue.pair, whole, byDesign},
	{rustc(0, 0), nativeParam | nativeResult, rustValue.small, asInteger, byDesign},
	{rustc(0, 0), nativeParam | nativeResult, rustValue.any, byAddress, byDesign},

	{rustCUDA, kernelParam | deviceParam | nativeParam, rustValue.slice, asScalars, byDesign},
	{rustCUDA, nativeParam | nativeResult, rustValue.any, notRecorded, byDesign},
	{Releases{Family: RustCUDA, Until: rustCUDARevived}, anywhere, rustValue.fat, notRecorded, byDesign},
	{Releases{Family: RustCUDA, From: rustCUDARevived}, anywhere, rustValue.overAligned, crashing, byFault},
	{Releases{Family: RustCUDA, From: rustCUDAFixed}, anywhere, rustValue.nominal16, whole, byDesign},
	{rustCUDA, anywhere, rustValue.any, irAligned, byFault},

	{cudaOxide, kernelParam | deviceParam | nativeParam, rustValue.parts, asFields, byDesign},
	{cudaOxide, deviceParam | nativeParam, rustValue.record, asFields, byDesign},
	{cudaOxide, anywhere | nativeParam | nativeResult, rustValue.realigned, alignUnknown, byDesign},
}

// ptrAlignReleases spell a kernel's pointers with `.ptr .align`, as LLVM does from 20 on.
var ptrAlignReleases = rustc(87, 0)

func ruleFor(v rustValue, toolchain Toolchain) rustRule {
	for _, rule := range rustRules {
		if rule.roles&v.role != 0 && rule.Has(toolchain) && rule.applies(v) {
			return rule
		}
	}
	return rustRule{passing: whole, meant: byDesign}
}

// fault is the quirk that a rule amounts to for a value, if any.
func (r rustRule) fault(v rustValue) (kind QuirkKind, ok bool) {
	switch {
	case r.meant:
		return 0, false
	case r.passing == irAligned:
		// Without a repr there is no twin in C to disagree with, but the compiler's own wide loads still need 16.
		return UnderAligned, v.realigned() && (v.Align >= 16 || !v.rustTraits().Unspecified)
	case r.passing == asScalars:
		return Flattened, true
	case r.passing == byAddress && v.role == deviceResult:
		return HiddenResult, true
	case r.passing == byAddress:
		return ByPointer, true
	}
	return Crashes, true
}

// fixedIn is the first release after toolchain that passes v without a fault, or zero.
func fixedIn(v rustValue, toolchain Toolchain) (first Version) {
	for _, rule := range rustRules {
		for _, bound := range []Version{rule.From, rule.Until} {
			if rule.Family != toolchain.Family || !toolchain.Version.Before(bound) || first != (Version{}) && first.Before(bound) {
				continue
			}
			if _, faulty := ruleFor(v, Toolchain{Family: toolchain.Family, Version: bound}).fault(v); !faulty {
				first = bound
			}
		}
	}
	return first
}

// A rustLowering fills in a prototype for one Rust toolchain.
type rustLowering struct {
	*Prototype
	toolchain Toolchain
}

func lowerRust(p *Prototype, signature Signature, target Target) {
	l := rustLowering{p, target.Toolchain}
	paramRole, resultRole := deviceParam, deviceResult
	switch {
	case signature.Space == Kernel:
		paramRole = kernelParam
	case signature.Flavour == RustFlavour:
		paramRole, resultRole = nativeParam, nativeResult
	}
	result := rustValue{Type: signature.Result, index: ResultParam, role: resultRole, unread: signature.Diverges}
	if slots, hidden := l.lower(result); hidden {
		p.Params = slots
	} else if len(slots) > 0 {
		p.Result = &slots[0]
	}
	for i, param := range signature.Params {
		slots, _ := l.lower(rustValue{Type: param.Type, index: i, role: paramRole, unread: param.Unread})
		p.Params = append(p.Params, slots...)
	}
	if signature.Variadic {
		p.Params = append(p.Params, p.addressSlot(VariadicParam, NewVoid("c_void")))
	}
}

// lower gives the slots of a value, and whether they hold its address.
func (l rustLowering) lower(v rustValue) (slots []Slot, byReference bool) {
	if !v.Known() {
		l.Unsure = l.Unsure || l.maySplit(v)
		return []Slot{l.plainSlot(v.index, v.Type)}, false
	}
	switch v.scalars = v.rustScalars(); {
	case v.Size == 0:
		return nil, false
	case len(v.scalars) == 1:
		return []Slot{l.slot(v.index, v.Type)}, false
	}
	rule := ruleFor(v, l.toolchain)
	if kind, faulty := rule.fault(v); faulty {
		l.Quirks = append(l.Quirks, Quirk{Kind: kind, Param: v.index, FixedIn: fixedIn(v, l.toolchain)})
	}
	slot := l.plainSlot(v.index, v.Type)
	switch rule.passing {
	case asScalars:
		return l.split(v.index, v.scalars, ""), false
	case asFields:
		return l.split(v.index, occupied(v.Fields), "."), false
	case byAddress:
		return []Slot{l.addressSlot(v.index, v.Type)}, true
	case asInteger:
		slot = l.plainSlot(v.index, NewInt(v.Name, AlignUp(v.Size, 4), false))
	case irAligned:
		slot.Align = v.irAlign()
	case crashing:
		l.fail(fmt.Sprintf("%s crashes on `%s` by value", l.toolchain, v.Name))
	case notRecorded:
		l.fail(fmt.Sprintf("it is not established how %s passes `%s` here", l.toolchain, v.Name))
		slot.Class, l.Unsure = "", true
	case alignUnknown:
		l.fail(fmt.Sprintf("it is not established whether %s keeps the alignment of `%s`", l.toolchain, v.Name))
	}
	return []Slot{slot}, false
}

// maySplit reports whether a value of unknown type may well change the number of slots.
func (l rustLowering) maySplit(v rustValue) bool {
	word := Field{Type: NewInt("", 4, false)}
	fields := []Field{word, word}
	if v.index == ResultParam {
		fields = append(fields, word)
	}
	v.Type = NewRustStruct("", fields, RustRepr{C: true})
	v.scalars = v.rustScalars()
	passing := ruleFor(v, l.toolchain).passing
	// cuda-oxide's kernels often take a closure, which is dropped if it captures nothing.
	return passing != whole && passing != irAligned || cudaOxide.Has(l.toolchain)
}

func (l rustLowering) split(index int, parts []Field, prefix string) []Slot {
	slots := make([]Slot, len(parts))
	for i, part := range parts {
		slots[i] = l.slot(index, part.Type)
		slots[i].Part = prefix + part.Name
	}
	return slots
}

// slot passes t whole, and as a scalar if it only wraps one.
func (l rustLowering) slot(index int, t *Type) Slot {
	scalars := t.rustScalars()
	if len(scalars) != 1 {
		return l.plainSlot(index, t)
	}
	scalar := scalars[0].Type
	slot := l.plainSlot(index, scalar)
	if l.Space == Kernel {
		slot.Type = t // a launch sends the bytes of the wrapper
	}
	switch {
	case scalar.Kind == Float && scalar.Size == 2:
		slot.Class, slot.Bytes, slot.Size, slot.Align = "b8", true, 2, 2
	case scalar.Kind != Pointer || l.Space != Kernel || !ptrAlignReleases.Has(l.toolchain):
	case !scalar.rustTraits().Borrow:
		slot.PtrAlign = 1
	case scalar.Elem.Known():
		slot.PtrAlign = scalar.Elem.Align
	default:
		l.fail(scalar.Elem.Reason)
	}
	return slot
}
