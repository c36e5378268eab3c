package preprocess

import (
	"sync"

	"github.com/abilsp/abilsp/analysis/cuda/arena"
)

// memory is the bulk of what a unit allocates. It passes from one unit to the next.
type memory struct {
	words
	output []Token // of the unit itself, as against its skipped branches
	bodies []skipped
	parts  []part
	macros []*macro // every definition

	entries   arena.Arena[macro]
	arguments arena.Arena[argument]
	tokens    arena.Arena[Token]
	lexed     []Token // a buffer for lexAll
}

var spareMemory = sync.Pool{New: func() any { return new(memory) }}

// Release lets another unit have the memory of an Output that Run gave. Neither it, its branches nor their tokens may be
// used afterwards; texts and spans may.
func (o *Output) Release() {
	m := o.memory
	o.memory = nil
	m.output, m.bodies, m.parts, m.macros = arena.Emptied(m.output), arena.Emptied(m.bodies), arena.Emptied(m.parts), arena.Emptied(m.macros)
	m.lexed = arena.Emptied(m.lexed)
	m.entries.Reset()
	m.arguments.Reset()
	m.tokens.Reset()
	spareMemory.Put(m)
}
