package source

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// everyByte has 1 in each of its bytes.
const everyByte = 0x0101010101010101

// Index is strings.Index made for a word in much source code. That one stops wherever the needle's first letter is. This
// one looks for two of its letters together, at 32 places at a time, and is between two and three times as fast.
func Index(text, needle string) int {
	const stride, shortest, longest = 32, 4, 64
	at := 0
	if shortest <= len(needle) && len(needle) <= min(longest, len(text)) {
		// The outermost bytes are more often common punctuation.
		early, late := 1, len(needle)-2
		data := unsafe.Slice(unsafe.StringData(text), len(text))
		a, b := everyByte*uint64(needle[early]), everyByte*uint64(needle[late])
		for x, y := data[early:], data[late:]; len(x) >= stride && len(y) >= stride; x, y, at = x[stride:], y[stride:], at+stride {
			if pairs(x, y, a, b)|pairs(x[8:], y[8:], a, b)|pairs(x[16:], y[16:], a, b)|pairs(x[24:], y[24:], a, b) == 0 {
				continue
			}
			if i := strings.Index(text[at:min(len(text), at+stride+len(needle)-1)], needle); i >= 0 {
				return at + i
			}
		}
	}
	if i := strings.Index(text[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}

// pairs is not 0 if, at one of the first eight places, x has the byte that a repeats and y that of b.
func pairs(x, y []byte, a, b uint64) uint64 {
	differences := (binary.LittleEndian.Uint64(x) ^ a) | (binary.LittleEndian.Uint64(y) ^ b)
	return (differences - everyByte) &^ differences & (everyByte << 7)
}

// IndexPair is the offset of the first two bytes in a row that are both c, or -1. Unlike strings.Index, it does not
// slow down where one alone is common.
func IndexPair(text string, c byte) int {
	data, both, at := unsafe.Slice(unsafe.StringData(text), len(text)), everyByte*uint64(c), 0
	for at+9 <= len(data) && pairs(data[at:], data[at+1:], both, both) == 0 {
		at += 8
	}
	for ; at+1 < len(text); at++ {
		if text[at] == c && text[at+1] == c {
			return at
		}
	}
	return -1
}

// Contains is strings.Contains by way of Index.
func Contains(text, needle string) bool { return Index(text, needle) >= 0 }
