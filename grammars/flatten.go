package grammars

/*
#include "flatten.h"
*/
import "C"

import (
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// MaxDepth is how deep a tree goes. A node at that depth has no children and the kind "ERROR", so code that recurses
// over a tree needs no limit of its own.
const MaxDepth = 1000

// flatNode mirrors the struct of that name in flatten.h.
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

func init() {
	// The binding routes every C allocation through Go, which slows parsing by a third or more.
	C.ts_set_allocator(nil, nil, nil, nil)
}

// flatten lists root's subtree in preorder.
func flatten(root *sitter.Node) []flatNode {
	nodes := make([]flatNode, root.DescendantCount())
	count := C.flatten(*(*C.TSNode)(unsafe.Pointer(root)), (*C.flatNode)(unsafe.Pointer(&nodes[0])),
		C.uint32_t(len(nodes)), MaxDepth)
	return nodes[:count]
}
