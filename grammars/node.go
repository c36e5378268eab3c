package grammars

import (
	"iter"
	"strings"
)

type tree struct {
	*vocabulary
	text  string
	base  int // the offset in text that the nodes count from
	nodes []flatNode
}

// A Node is a place in a syntax tree. Nodes are comparable, and comments are not among them.
//
// The zero Node stands for an absent one. It has no kind, text or children, so look-ups can be chained unchecked.
type Node struct {
	tree  *tree
	index uint32
}

var absent flatNode

func (n Node) flat() *flatNode {
	if n.tree == nil {
		return &absent
	}
	return &n.tree.nodes[n.index]
}

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.tree != nil }

// Kind is the grammar's name for the node: "call", "(" or "ERROR".
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if kind := int(n.flat().kind); kind < len(n.tree.kinds) {
		return n.tree.kinds[kind]
	}
	return "ERROR"
}

// Start is the offset of the node's first byte.
func (n Node) Start() int { return n.offset(n.flat().start) }

// End is the offset after the node's last byte.
func (n Node) End() int { return n.offset(n.flat().end) }

func (n Node) offset(relative uint32) int {
	if n.tree == nil {
		return 0
	}
	return n.tree.base + int(relative)
}

// Text is the source that the node covers.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.text[min(n.Start(), len(n.tree.text)):min(n.End(), len(n.tree.text))]
}

// IsNamed reports whether the node comes from a rule, and is not punctuation or a keyword.
func (n Node) IsNamed() bool { return n.flat().flags&flagNamed != 0 }

// HasError reports whether the node, or one below it, did not parse.
func (n Node) HasError() bool { return n.flat().flags&flagHasError != 0 }

// FieldName is the node's role in its parent, or "".
func (n Node) FieldName() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.fields[n.flat().field]
}

// Parent is absent for the root.
func (n Node) Parent() Node {
	if n.index == 0 {
		return Node{}
	}
	return Node{n.tree, n.flat().parent}
}

// Next is the following sibling, named or not.
func (n Node) Next() Node {
	if after := n.flat().after; after < n.Parent().flat().after {
		return Node{n.tree, after}
	}
	return Node{}
}

// Children yields every child, punctuation included.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, after := n.index+1, n.flat().after; i < after; i = n.tree.nodes[i].after {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// NamedChildren yields the children that are not punctuation or keywords.
func (n Node) NamedChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Children() {
			if child.IsNamed() && !yield(child) {
				return
			}
		}
	}
}

// Fields yields every child with the given role.
func (n Node) Fields(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Children() {
			if child.FieldName() == name && !yield(child) {
				return
			}
		}
	}
}

// Field is the first child with the given role.
func (n Node) Field(name string) Node {
	for child := range n.Fields(name) {
		return child
	}
	return Node{}
}

// Child is the first child of the given kind.
func (n Node) Child(kind string) Node {
	for child := range n.Children() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// Named is the named child at position i, counting from 0.
func (n Node) Named(i int) Node {
	for child := range n.NamedChildren() {
		if i == 0 {
			return child
		}
		i--
	}
	return Node{}
}

// Walk visits n and the nodes below it in source order, and skips the children of those for which visit is false.
func (n Node) Walk(visit func(Node) bool) {
	for i, after := n.index, n.flat().after; i < after; {
		if visit(Node{n.tree, i}) {
			i++
		} else {
			i = n.tree.nodes[i].after
		}
	}
}

// String shows the named nodes as an S-expression.
func (n Node) String() string {
	var out strings.Builder
	if field := n.FieldName(); field != "" {
		out.WriteString(field + ": ")
	}
	out.WriteString("(" + n.Kind())
	for child := range n.NamedChildren() {
		out.WriteString(" " + child.String())
	}
	return out.String() + ")"
}
