package abi

// RustTraits is what Rust layout and lowering need to know of a type beyond its fields.
type RustTraits struct {
	// Unspecified marks a type without a repr, whose fields rustc may reorder. Fields hold the order that it picks today.
	Unspecified bool
}
