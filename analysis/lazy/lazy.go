// Package lazy holds a value that is worked out when it is first asked for. Unlike sync.OnceValue, a field of this type
// costs no allocation until then, and most parts of an outline are never asked for.
package lazy

import "sync"

// A Value is safe for concurrent use. The zero Value is ready.
type Value[T any] struct {
	once  sync.Once
	value T
}

// Get gives the value, which the first caller computes.
func (v *Value[T]) Get(compute func() T) T {
	v.once.Do(func() { v.value = compute() })
	return v.value
}
