package fact

import (
	"slices"

	"github.com/abilsp/abilsp/analysis/source"
)

// A Site is one launch or foreign call in the source, with every case that it may come to. It is one boundary, which is
// checked if any of its groups is. Any group may be reported.
type Site struct {
	Span   source.Span
	Groups []Group
}

// A Group is cases of which the program may take only some, so it is reported only if none of them fits. This is the
// one way in which a front end says that it is in doubt. A case that is certain is a group of its own.
//
//	kernel = flat if x.ndim == 1 else tiled       # the two tests are tied in a way that was not seen,
//	args = (x,) if len(x.shape) < 2 else (x, w)   # so this is one group of four cases
//	kernel(grid, block, args)
type Group []*Call

// Calls lists every case of every site.
func (f *Facts) Calls() (calls []*Call) {
	for _, site := range f.Sites {
		for _, group := range site.Groups {
			calls = append(calls, group...)
		}
	}
	return calls
}

// Grouped makes the look-ups of one place: one for each name that it certainly asks for, and one for all of its names
// together if it may ask for only some of the others, such as those that are composed over a generic type.
func (l Lookup) Grouped(certain, doubtful []Name) (lookups []*Lookup) {
	for _, name := range certain {
		l.Names = []Name{name}
		lookups = append(lookups, new(l))
	}
	if len(doubtful) > 0 || len(certain) == 0 {
		l.Names = slices.Concat(doubtful, certain)
		lookups = append(lookups, &l)
	}
	return lookups
}
