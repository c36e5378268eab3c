package abi

// CXXTraits is what C++ layout and lowering need to know of a type beyond its fields.
type CXXTraits struct {
	// NonTrivial is why the class is not trivial for calls, or "": "`Buffer` has a user-written copy constructor".
	NonTrivial string
	// NotForKernels is why the class may not cross from host to device, or "": "`Shape` has virtual functions".
	NotForKernels string
	// Reference marks a Pointer that the source spells as a reference.
	Reference bool
}
