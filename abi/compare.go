package abi

import (
	"cmp"
	"slices"
	"strings"
)

// A Side is the values of a call, or of the function that it reaches.
type Side struct {
	Values []Value
	Result *Value // nil where the caller does not read it
	Open   bool   // more may follow Values: the rest is unknown, or the function is variadic
}

// Compare finds where what is sent differs from what is expected. One mistake gives one Mismatch.
func (c *Convention) Compare(sent, expected Side) []Mismatch {
	found := c.compareArguments(sent, expected)
	if sent.Result != nil && expected.Result != nil {
		if m := c.compareResult(*sent.Result, *expected.Result); m.found() {
			m.Arg, m.Param = ResultParam, ResultParam
			if m.Kind == VoidResult && m.LinkFails && (returnsThroughPointer(sent, expected) || returnsThroughPointer(expected, sent)) {
				m.Kind, found = ResultByPointer, nil
			}
			found = append(found, m)
		}
	}
	return found
}

// returnsThroughPointer reports whether one side has a first or last parameter for what the other has as its result.
func returnsThroughPointer(side, other Side) bool {
	if side.Result.Type.Kind != Void || len(side.Values) != len(other.Values)+1 {
		return false
	}
	holdsResult := func(v Value) bool { return v.Type.Kind == Pointer && v.Type.Elem.Size == other.Result.Type.Size }
	return holdsResult(side.Values[0]) || holdsResult(side.Values[len(other.Values)])
}

func (c *Convention) compareArguments(sent, expected Side) []Mismatch {
	args, params := sent.Values, expected.Values
	linked := c.Placement == InDeviceParams
	switch {
	case c.Placement == InOneBuffer && len(args) > len(params) && !sent.Open && packedByHand(args, params):
		return nil
	case len(args) < len(params) && !sent.Open:
		at := likeliestGap(args, params, c.distance)
		return []Mismatch{{Kind: TooFew, Severity: Error, Arg: at, Param: at, LinkFails: linked}}
	case len(args) > len(params) && !expected.Open:
		at := likeliestGap(params, args, func(param, arg Value) int { return c.distance(arg, param) })
		m := Mismatch{Kind: TooMany, Severity: c.Surplus, Arg: at, Param: at, LinkFails: linked}
		if at < len(params) {
			m.Severity = Error // it pushes the arguments after it out of place
		}
		return []Mismatch{m}
	}

	count := min(len(args), len(params))
	args, params = args[:count], params[:count]
	var found []Mismatch
	for i := range count {
		if m := c.compareValue(args[i], params[i]); m.found() && (m.Kind != StridedView || !slices.ContainsFunc(expected.Values, isStride)) {
			m.Arg, m.Param = i, i
			if m.Kind == Alignment && slotOffset(args, i) != slotOffset(params, i) {
				m.Severity = Error
			}
			if m.Kind == ScalarWidth && c.Placement == InOneBuffer && spillsIntoPadding(args, params, i) {
				m.Severity = Warning
			}
			found = append(found, m)
		}
	}
	if swap := c.findSwap(args, params, found); swap.found() {
		found = slices.DeleteFunc(found, func(m Mismatch) bool { return m.Arg == swap.Arg || m.Arg == swap.Partner })
		return append(found, swap)
	}
	if c.Placement == InOneBuffer && len(found) == 0 {
		if m := firstMisplaced(args, params); m.found() {
			return []Mismatch{m}
		}
	}
	return found
}

// isStride reports whether a parameter is named as the distance between rows or elements: `pitch`, `lda`, `incx`.
// A function that has one is written for views.
func isStride(param Value) bool {
	name := plainName(param.Name)
	blas := len(name) <= 3 && strings.HasPrefix(name, "ld") || len(name) <= 4 && strings.HasPrefix(name, "inc")
	return blas || strings.Contains(name, "stride") || strings.Contains(name, "pitch")
}

// packedByHand reports whether the arguments fill the buffer just as the parameters do, with a struct among those
// given as its members, or after a filler.
func packedByHand(args, params []Value) bool {
	have, want := buffer(args), buffer(params)
	return slices.ContainsFunc(params, func(param Value) bool { return param.Type.IsAggregate() }) &&
		have != nil && want != nil && have.Size == want.Size && !compareLayouts(have, want, false).found()
}

// spillsIntoPadding reports whether an integer is wider than its parameter only by bytes that the kernel skips anyway,
// so that nothing after it moves.
func spillsIntoPadding(args, params []Value, i int) bool {
	arg, param := args[i], params[i].Type
	if arg.Type.Kind != Int || param.Kind == Float || arg.Type.Size < param.Size || arg.Address ||
		arg.Number != nil && !fits(*arg.Number, param.Size) {
		return false
	}
	count := min(i+2, len(args))
	have, want := buffer(args[:count]), buffer(params[:count])
	switch {
	case have == nil || want == nil || have.Fields[i].Offset != want.Fields[i].Offset:
		return false
	case i+1 == count: // published code relies on a buffer that ends within the last word
		return have.Size <= AlignUp(want.Size, 4)
	}
	return have.Fields[i+1].Offset == want.Fields[i+1].Offset
}

// buffer packs values one after another, as the fields of a struct. It gives nil if a type is not known.
func buffer(values []Value) *Type {
	packed := &Type{Kind: Struct}
	for _, value := range values {
		if !value.Type.Known() || value.Refused != "" {
			return nil
		}
		offset := AlignUp(packed.Size, cmp.Or(value.Align, value.Type.Align))
		packed.Fields, packed.Size = append(packed.Fields, Field{Name: "value", Type: value.Type, Offset: offset}), offset+value.Type.Size
	}
	return packed
}

// slotOffset is where the slot of a value lies among a device function's registers, in bytes.
func slotOffset(values []Value, index int) (offset int64) {
	for _, value := range values[:index] {
		offset = AlignUp(offset, value.Slot.Align) + AlignUp(value.Slot.Size, 4)
	}
	return AlignUp(offset, values[index].Slot.Align)
}

// distance scores how badly an argument suits a parameter.
func (c *Convention) distance(arg, param Value) int {
	score := 2 * int(c.compareValue(arg, param).Severity)
	if sameName(arg.Name, param.Name) {
		score -= 3
	}
	if arg.Type.Known() && param.Type.Known() && (arg.Type.Kind == Pointer) != (param.Type.Kind == Pointer) {
		score++ // an integer may be an address, but seldom is
	}
	return score
}

// likeliestGap finds where the values that short lacks belong in long: the place that leaves the best pairs on both
// sides of it, and the last among equals.
func likeliestGap(short, long []Value, distance func(fromShort, fromLong Value) int) int {
	gap := len(long) - len(short)
	best, bestScore, score := len(short), 0, 0
	for at := len(short) - 1; at >= 0; at-- {
		if score += distance(short[at], long[at+gap]) - distance(short[at], long[at]); score < bestScore {
			best, bestScore = at, score
		}
	}
	return best
}

// shortestTellingName keeps `m, n` and `a, b` out of the check for swapped names: callers trade those on purpose,
// to transpose a product or to reuse a routine.
const shortestTellingName = 3

// findSwap looks for two arguments that each suit the other's parameter, as their types or their names show.
func (c *Convention) findSwap(args, params []Value, found []Mismatch) Mismatch {
	fitsCrossed := func(i, j int) bool {
		return !c.compareValue(args[i], params[j]).found() && !c.compareValue(args[j], params[i]).found()
	}
	swap := func(i, j int, severity Severity) Mismatch {
		linkFails := slices.ContainsFunc(found, func(m Mismatch) bool { return m.LinkFails && (m.Arg == i || m.Arg == j) })
		return Mismatch{Kind: Swapped, Severity: severity, Arg: i, Param: i, Partner: j, LinkFails: linkFails}
	}
	if len(found) == 2 {
		i, j := found[0].Arg, found[1].Arg
		if fitsCrossed(i, j) && !sameName(args[i].Name, params[i].Name) && !sameName(args[j].Name, params[j].Name) {
			return swap(i, j, max(found[0].Severity, found[1].Severity))
		}
	}
	var strays map[[2]string]int // arguments that are not named as their parameters, by both names
	for j := range args {
		arg, param := plainName(args[j].Name), plainName(params[j].Name)
		if arg == param || min(len(arg), len(param)) < shortestTellingName {
			continue
		}
		if i, crossed := strays[[2]string{param, arg}]; crossed && fitsCrossed(i, j) && !isTrade(args, params, i, j) && !isTrade(args, params, j, i) {
			severity := Warning
			for _, m := range found {
				if m.Arg == i || m.Arg == j {
					severity = max(severity, m.Severity)
				}
			}
			return swap(i, j, severity)
		}
		if strays == nil {
			strays = map[[2]string]int{}
		}
		strays[[2]string{arg, param}] = j
	}
	return Mismatch{}
}

// isTrade reports whether two buffers have changed roles on purpose: the one that is lent to be written goes where the
// function writes, and the other where it only reads.
func isTrade(args, params []Value, written, read int) bool {
	isConst := func(param Value) bool { return strings.Contains(param.Type.Name, "const ") }
	return args[written].Writable && !args[read].Writable && !isConst(params[written]) && isConst(params[read])
}

// plainName drops what tells `num_rows` from `numRows`.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func sameName(a, b string) bool { return a != "" && plainName(a) == plainName(b) }

// firstMisplaced packs the arguments as the caller does, and finds the first that the kernel looks for elsewhere.
func firstMisplaced(args, params []Value) Mismatch {
	var packed, wanted int64
	for i, arg := range args {
		param := params[i].Type
		if !arg.Type.Known() || !param.Known() {
			break
		}
		align := arg.Align
		if align == 0 {
			align = arg.Type.Align
		}
		packed, wanted = AlignUp(packed, align), AlignUp(wanted, param.Align)
		if packed != wanted {
			return Mismatch{Kind: Misplaced, Severity: Error, Arg: i, Param: i, Sent: arg.Type, Expected: param, Offset: packed, Wanted: wanted}
		}
		packed, wanted = packed+arg.Type.Size, wanted+param.Size
	}
	return Mismatch{}
}
