package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/abi"
)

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
