package source

import (
	"strings"
	"sync"
)

// Needles finds any of many strings in one pass over a text, where searching for each would take a pass apiece.
//
// It looks at four bytes at every few places. Each needle is long enough to cover one such place wherever it starts.
type Needles struct {
	stride int
	slots  [1 << gramBits]uint8 // 0, or 1 more than the index in grams of what hashes here
	grams  [][]gram
}

// A gram is the four bytes at an offset of a needle.
type gram struct {
	needle string
	offset int
}

const gramSize, gramBits = 4, 14

// NewNeedles prepares, on first use, up to 50 needles of 4 bytes or more. The longer the shortest, the faster.
func NewNeedles(needles ...string) func() *Needles {
	return sync.OnceValue(func() *Needles {
		n := &Needles{stride: 5}
		for _, needle := range needles {
			n.stride = min(n.stride, len(needle)-gramSize+1)
		}
		for _, needle := range needles {
			for offset := range n.stride {
				slot := &n.slots[hashGram(needle[offset:])]
				if *slot == 0 {
					n.grams = append(n.grams, nil)
					*slot = uint8(len(n.grams))
				}
				n.grams[*slot-1] = append(n.grams[*slot-1], gram{needle, offset})
			}
		}
		return n
	})
}

func hashGram(text string) uint32 {
	_ = text[3]
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24) * 0x9e3779b1 >> (32 - gramBits)
}

// In reports whether text holds any of the needles.
func (n *Needles) In(text string) bool {
	for at := 0; at+gramSize <= len(text); at += n.stride {
		slot := n.slots[hashGram(text[at:])]
		if slot == 0 {
			continue
		}
		for _, g := range n.grams[slot-1] {
			if at >= g.offset && strings.HasPrefix(text[at-g.offset:], g.needle) {
				return true
			}
		}
	}
	return false
}
