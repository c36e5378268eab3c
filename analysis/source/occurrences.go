package source

import (
	"iter"
	"math/bits"
)

// A concordance is a hash table of every word of a file, so that thousands of names can each be found without a search.
type concordance struct {
	last  []int32 // by hash: 1 more than the index in words of the last one, or 0
	words []occurrence
}

type occurrence struct {
	offset  int32
	earlier int32 // like an entry of last
}

type concordanceKey struct{}

func (c *concordance) bucket(hash uint64) *int32 {
	return &c.last[int(hash*hashMixer>>32)&(len(c.last)-1)]
}

// Occurrences yields each offset at which f holds word as a whole identifier, in code, a string or a comment.
func (f *File) Occurrences(word string) iter.Seq[int] {
	c := Derive(f, concordanceKey{}, func() *concordance {
		c := &concordance{last: make([]int32, 1<<bits.Len(uint(len(f.Text)/64))), words: make([]occurrence, 0, len(f.Text)/8)}
		eachWord(f.Text, func(offset int, hash uint64) {
			last := c.bucket(hash)
			c.words = append(c.words, occurrence{int32(offset), *last})
			*last = int32(len(c.words))
		})
		return c
	})
	return func(yield func(int) bool) {
		for i := *c.bucket(NewWord(word).hash); i > 0; i = c.words[i-1].earlier {
			if start := int(c.words[i-1].offset); FirstWord(f.Text[start:]) == word && !yield(start) {
				return
			}
		}
	}
}
