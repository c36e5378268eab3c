package abi

// MismatchKind is the way in which two sides differ.
type MismatchKind uint8

// A Mismatch is one difference between what is sent and what is expected.
type Mismatch struct {
	Kind     MismatchKind
	Severity Severity
	Arg      int // the index of the argument at fault, or ResultParam; for a missing one, where it belongs
	Param    int // the index of the parameter that it meets
}
