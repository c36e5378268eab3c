package grammars

/*
#include <stdlib.h>
#include "parse.h"
*/
import "C"

import (
	"slices"
	"sync"
	"unsafe"
)

// MaxDepth is how deep a tree goes. A node at that depth has no children and the kind "ERROR", so code that recurses
// over a tree needs no limit of its own.
const MaxDepth = 1000

// flatNode mirrors the struct of that name in parse.h.
type flatNode struct {
	start, end uint32
	after      uint32 // index of the first node outside this one's subtree
	parent     uint32
	kind       uint16
	field      uint8
	flags      uint8
}

const (
	flagNamed    = C.FLAG_NAMED
	flagHasError = C.FLAG_HAS_ERROR
)

// A block is the memory for one parse. It is enough for all but the largest functions.
type block [1 << 20]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

// This runs after the binding's own, which routes every C allocation through Go.
func init() { C.arena_install() }

// parse lists the nodes of text in preorder. Given ranges, it reads only those, and base is the offset at which text
// starts.
func (v *vocabulary) parse(text string, base int, only []Range) []flatNode {
	ranges := make([]C.TSRange, len(only))
	for i, r := range only {
		ranges[i] = C.TSRange{start_byte: C.uint32_t(r.Start - base), end_byte: C.uint32_t(r.End - base)}
	}
	memory := blocks.Get().(*block)
	defer blocks.Put(memory)
	tree := C.parse(v.language, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint32_t(len(text)),
		unsafe.SliceData(ranges), C.uint32_t(len(ranges)), MaxDepth, (*C.char)(unsafe.Pointer(memory)), C.size_t(len(memory)))
	if tree.nodes == nil {
		panic("grammars: the ranges are out of order, or go.mod pins a grammar that the runtime cannot load")
	}
	defer C.free(unsafe.Pointer(tree.nodes))
	return slices.Clone(unsafe.Slice((*flatNode)(unsafe.Pointer(tree.nodes)), tree.count))
}
