package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// sends opens a message with what the caller passes.
func (c clash) sends(what string) string {
	if c.Declaration != nil {
		return "The declaration has " + what
	}
	return c.caller() + " sends " + what
}

// describeBoth describes the caller's type and the function's by what tells them apart.
func (c clash) describeBoth() (sent, expected string) {
	if c.Kind == abi.ScalarAggregate {
		form := map[bool]string{true: " (a struct)", false: " (a scalar)"}
		passed := func(t *abi.Type) string {
			if t.Kind == abi.Pointer || !t.Known() {
				return quote(t.Name)
			}
			return quote(t.Name) + form[t.IsAggregate()]
		}
		return passed(c.Sent), passed(c.Expected)
	}
	if sent = describe(c.Sent); c.arg.Bare && c.Arg != abi.ResultParam && !c.Behind {
		sent = "a Python " + sent
	}
	return sent, describe(c.Expected)
}

// wordValue words a mismatch of one argument's type.
func (c clash) wordValue(f *Finding) (effect, cure string) {
	sent, expected := c.describeBoth()
	f.Message = fmt.Sprintf("%s, but %s is %s", c.sends(sent), c.target(), expected)
	cure = "Pass the parameter's type, or change the parameter."
	if c.Declaration != nil {
		cure = "Give both sides the same type."
	}
	switch c.Kind {
	case abi.ScalarClass:
		f.Rule, effect = scalarClass, c.misread()
	case abi.ScalarWidth:
		f.Rule, effect = scalarWidth, c.misread()
	case abi.PointerValue:
		f.Rule, effect = pointerValue, "A value is used as an address, which faults or corrupts memory."
		if c.Expected.Kind != abi.Pointer {
			effect = "An address is read as if it were the value."
		}
	case abi.Truncated:
		f.Rule, effect = pointerTruncated, "The upper half of the address is lost."
		f.Message = fmt.Sprintf("%s, but %s is a pointer", c.sends("a 32-bit integer"), c.target())
	case abi.Pointee:
		f.Rule, effect = pointeeType, "The elements' bytes are read as the other type, with no error."
		f.Message = fmt.Sprintf("%s, but %s points to %s", c.sends("elements of "+describe(c.Sent)), c.target(), describe(c.Expected))
		switch {
		case c.arg.WideText:
			effect, cure = "A `str` is sent as wide characters, so the text ends after its first letter.", "Pass bytes: `b\"...\"` or `.encode()`."
		case c.Declaration == nil:
			cure = "Make the data in the parameter's element type, or change the parameter."
		default:
			f.Message = fmt.Sprintf("%s, but %s points to %s", c.sends("a pointer to "+describe(c.Sent)), c.target(), describe(c.Expected))
		}
	case abi.Rank:
		f.Rule, effect = pointeeType, "Its shape and strides land on the wrong parameters."
		f.Message = fmt.Sprintf("The array has %s, but %s has %d", plural(c.arg.Rank, "dimension"), c.target(), c.param.Rank)
	case abi.StridedView:
		f.Rule, effect = stridedView, "Only the address of the first element is passed, so the elements are read in memory order."
		f.Message = fmt.Sprintf("This view is not contiguous, but %s is a bare pointer", c.target())
		cure = "Pass a contiguous copy (`ascontiguousarray`), or pass the strides too."
	case abi.Refused:
		f.Rule, effect = argumentRefused, "The call raises an exception."
		f.Message = fmt.Sprintf("%s cannot pass this to %s: %s", c.caller(), c.target(), c.arg.Refused)
	case abi.Misplaced:
		f.Rule, effect = argumentMisplaced, "It and all that follow are read from the wrong bytes."
		f.Message = fmt.Sprintf("%s packs this at offset %d, but %s is at offset %d", c.caller(), c.Offset, c.target(), c.Wanted)
		cure = "Put the most aligned parameters first, or pass a pointer."
	case abi.ScalarAggregate:
		f.Rule, effect = scalarAggregate, "PTX passes a struct as an array of bytes, which never matches a scalar or a pointer."
	case abi.Alignment:
		f.Rule, effect = aggregateAlignment, "Alignment decides which registers hold it, so the two sides can use different ones."
		f.Message = fmt.Sprintf("%s aligned to %d, but %s is aligned to %d", c.sends(quote(c.Sent.Name)), c.arg.Slot.Align, c.target(), c.param.Slot.Align)
		cure = "Give both types the same alignment, or pass a pointer."
	}
	if c.Kind != abi.Refused && c.Kind != abi.StridedView {
		f.Sides = c.typeSides("sends", "reads")
	}
	return effect, c.offerRetype(f, cure)
}

// typeSides shows the value as each side has it.
func (c clash) typeSides(callerVerb, definerVerb string) []Side {
	text := func(t *abi.Type) string {
		if t.Kind == abi.Pointer && t.Elem.Size > 0 {
			return "pointer to " + shape(t.Elem)
		}
		return shape(t)
	}
	return []Side{
		{Label: c.caller() + " " + callerVerb, Text: text(c.arg.Type)},
		{c.definer() + " " + definerVerb, text(c.param.Type), c.param.Span.Or(c.Definition.Span)},
	}
}

// wordResult words a mismatch of the result.
func (c clash) wordResult(f *Finding) (effect, cure string) {
	f.Rule, effect, cure = resultType, "The caller gets a wrong value.", "Declare the result as the function does."
	reads, returns := c.describeBoth()
	if c.Behind {
		returns, reads = "a pointer to "+returns, "a pointer to "+reads
	}
	if c.Expected.Kind == abi.Void {
		returns, effect = "nothing", "The caller reads whatever a register happens to hold."
	}
	if c.Sent.Kind == abi.Void {
		reads, effect = "nothing", ""
	}
	f.Message = fmt.Sprintf("%s returns %s, but %s reads %s", c.function(), returns, c.caller(), reads)
	switch {
	case c.linked() && c.Kind == abi.VoidResult && (returnsNull(c.Declaration) || returnsNull(c.Definition)):
		f.Message = fmt.Sprintf("Numba's C ABI gives %s a `.b64` result even for void, but the other side has none", c.function())
		return "", "Declare the other side as returning `void*`."
	case c.Kind == abi.ResultByPointer:
		f.Message = fmt.Sprintf("%s returns %s, but the declaration expects it through a pointer", c.function(), returns)
		if c.Sent.Kind != abi.Void {
			f.Message = fmt.Sprintf("%s gives its result through a pointer, but the declaration reads %s by value", c.function(), reads)
		}
		return "", "Give the result through a pointer parameter on both sides."
	case c.Kind == abi.Truncated:
		f.Rule, effect = pointerTruncated, "The upper half of the address is lost."
	case c.Kind == abi.ScalarAggregate:
		f.Rule, effect = scalarAggregate, "PTX returns a struct as an array of bytes, which never matches a scalar."
	case c.Severity == abi.Warning && c.Kind == abi.ScalarWidth:
		effect = "The value is right only while it fits the narrower type."
	}
	if c.arg.Bare {
		effect = "Without `restype`, ctypes reads every result as a C `int`. " + effect
	}
	f.Sides = c.typeSides("reads", "returns")
	return effect, c.offerRetype(f, cure)
}

// returnsNull reports whether f is a void function that Numba makes return a null pointer.
func returnsNull(f *fact.Function) bool {
	return f.Language == fact.Python && f.Flavour == abi.CFlavour && f.Result.Type.Kind == abi.Void
}

// offerRetype adds the fixes that the front end is sure of, and gives the first as the cure, if there is one.
func (c clash) offerRetype(f *Finding, cure string) string {
	retypable := []abi.MismatchKind{abi.ScalarClass, abi.ScalarWidth, abi.Truncated, abi.Refused, abi.VoidResult}
	if c.Call.Declares {
		retypable = append(retypable, abi.Pointee, abi.PointerValue)
	}
	for _, kind := range retypable {
		if kind == c.Kind && c.arg.Retype != nil && c.param.Type.Known() {
			f.offer(c.arg.Retype(c.param.Type))
		}
	}
	// `argtypes` converts a Python float for a float alone.
	unconvertible := c.Kind == abi.Refused && c.arg.Type.Kind == abi.Float && c.param.Type.Kind != abi.Float
	if c.Call.Declare != nil && !unconvertible && c.Kind != abi.Pointee && c.Kind != abi.StridedView && (c.arg.Bare || c.Call.Declares) {
		f.offer(c.Call.Declare(c.Definition))
	}
	if len(f.Fixes) > 0 {
		return f.Fixes[0].Title + "."
	}
	return cure
}

// misread says what a scalar parameter holds when it is sent another scalar.
func (c clash) misread() string {
	sent, expected, reader := c.Sent, c.Expected, sentence(c.definer())
	if sent.Means != nil {
		sent = sent.Means
	}
	integers := sent.Kind != abi.Float && expected.Kind != abi.Float && expected.Means == nil
	switch placement := c.Call.Convention.Placement; {
	case placement == abi.InOneBuffer && sent.Size != expected.Size && c.Severity == abi.Error:
		return "The arguments are packed in one buffer, so this one is misread and those after it can shift."
	case placement == abi.InHostRegisters && (sent.Kind == abi.Float) != (expected.Kind == abi.Float):
		return "Floats and integers travel in different registers, so this one and those after it are misread."
	case integers && sent.Size > expected.Size:
		return fmt.Sprintf("%s reads the low %s, which is right only while the value fits.", reader, plural(expected.Size, "byte"))
	case integers && c.Severity == abi.Warning:
		return "It works only while the upper bytes are filled in as the value needs, which fails for some values."
	case sent.Size < expected.Size:
		return fmt.Sprintf("%s reads %s, of which the caller wrote only %d.", reader, plural(expected.Size, "byte"), sent.Size)
	}
	if written, arrives, ok := c.reinterpret(sent, expected); ok {
		return fmt.Sprintf("%s reads %s as %s, with no error.", reader, written, arrives)
	}
	if sent.Kind == abi.Float && expected.Kind == abi.Float && sent.Size == 8 && expected.Size == 4 {
		return reader + " reads half of the double's bits, so 2.0 arrives as 0.0, with no error."
	}
	return reader + " takes the bits as they are, without converting them, and there is no error."
}

// reinterpret works out what a literal argument arrives as.
func (c clash) reinterpret(sent, expected *abi.Type) (written, arrives string, ok bool) {
	var bits uint64
	written = strings.TrimPrefix(c.arg.Span.Text(), "&")
	number, err := strconv.ParseFloat(written, 64)
	switch {
	case sent.Kind == abi.Int && c.arg.Number != nil:
		bits, written = uint64(*c.arg.Number), strconv.FormatInt(*c.arg.Number, 10)
	case sent.Kind == abi.Float && sent.Size == 8 && err == nil && strings.ContainsAny(written, "0123456789"):
		bits = math.Float64bits(number)
	default:
		return "", "", false
	}
	switch {
	case expected.Kind == abi.Float && expected.Size == 4:
		arrives = strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', 3, 32)
	case expected.Kind == abi.Float && expected.Size == 8:
		arrives = strconv.FormatFloat(math.Float64frombits(bits), 'g', 3, 64)
	case expected.Kind == abi.Int && expected.Size == 4 && expected.Signed:
		return written, strconv.FormatInt(int64(int32(bits)), 10), true
	default:
		return "", "", false
	}
	if !strings.ContainsAny(arrives, ".eIN") {
		arrives += ".0"
	}
	return written, arrives, true
}
