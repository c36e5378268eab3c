// Package arena lets one unit work in the memory that the last one left. Nearly all that is allocated for a unit dies with
// it, and costs far less to reuse than to collect.
package arena

import "unsafe"

// maxBytes is the most that an Arena or a buffer keeps. What a unit needs beyond that comes from the heap.
const maxBytes = 8 << 20

func maxItems[T any]() int {
	var item T
	return maxBytes / int(unsafe.Sizeof(item))
}

// An Arena hands out zeroed parts of one block, which grows between uses to what the last one asked for. The zero Arena
// is ready for use. A nil one takes everything from the heap, and only that is safe for concurrent use.
type Arena[T any] struct {
	block       []T
	used, asked int
}

// Make gives an empty slice with room for n items.
func (a *Arena[T]) Make(n int) []T {
	if a == nil {
		return make([]T, 0, n)
	}
	if a.asked += n; n > len(a.block)-a.used {
		return make([]T, 0, n)
	}
	a.used += n
	return a.block[a.used-n : a.used-n : a.used]
}

// New gives a zero item.
func (a *Arena[T]) New() *T { return &a.Make(1)[:1][0] }

// Reset takes everything back. Nothing that was handed out may be used afterwards.
func (a *Arena[T]) Reset() {
	if wanted := min(a.asked, maxItems[T]()); wanted > len(a.block) {
		a.block = make([]T, min(wanted+wanted/2, maxItems[T]()))
	} else {
		clear(a.block[:a.used])
	}
	a.used, a.asked = 0, 0
}

// Emptied is a buffer made ready for its next use, or nil if it is too large to keep.
func Emptied[T any](buffer []T) []T {
	if cap(buffer) > maxItems[T]() {
		return nil
	}
	clear(buffer)
	return buffer[:0]
}

// Cleared is a map made ready for its next use, or a new one if it is so large that clearing it would slow small units.
func Cleared[K comparable, V any](m map[K]V) map[K]V {
	const mostKept = 1 << 13
	if m == nil || len(m) > mostKept {
		return map[K]V{}
	}
	clear(m)
	return m
}
