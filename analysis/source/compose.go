package source

import (
	"hash/maphash"
	"sort"
	"strings"
)

// A piece is a run of a composed text, starting at offset, and the place that it came from.
type piece struct {
	offset, length int
	from           Span
}

// verbatim pieces map byte for byte. Any other, such as an escape or a filled hole, maps as a whole.
func (p piece) verbatim() bool { return p.length == p.from.End-p.from.Start }

// A Composer puts a text together from pieces of files, such as CUDA source from a Python template. Spans taken in
// the result lie in the files that the pieces came from. The zero Composer is ready for use.
type Composer struct {
	text   strings.Builder
	pieces []piece
}

// Add appends text that stands for the source at from.
func (c *Composer) Add(text string, from Span) {
	if text != "" {
		c.pieces = append(c.pieces, piece{c.text.Len(), len(text), from})
		c.text.WriteString(text)
	}
}

// File is the composed text. Home is the expression that yields it: its path is the file's, and it places the pieces
// that came from nowhere.
func (c *Composer) File(home Span) *File {
	pieces := make([]piece, 0, len(c.pieces)+1)
	for _, p := range c.pieces {
		p.from = p.from.Or(home)
		pieces = append(pieces, p)
	}
	if len(pieces) == 0 {
		pieces = append(pieces, piece{from: home})
	}
	return &File{Path: home.Path(), Text: c.text.String(), pieces: pieces}
}

// Composed reports whether f was made by a Composer, and so is not the whole of the file at its path.
func (f *File) Composed() bool { return f.pieces != nil }

func (f *File) pieceAt(offset int) piece {
	return f.pieces[max(0, sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].offset > offset })-1)]
}

func (f *File) origin(start, end int) Span {
	first, last := f.pieceAt(start), f.pieceAt(max(start, end-1))
	span, stop := first.from, last.from.End
	if first.verbatim() {
		span.Start += start - first.offset
	}
	if last.verbatim() {
		stop = last.from.Start + end - last.offset
	}
	// Pieces from places far apart have no common span, so the first stands for all.
	if last.from.File == span.File && stop >= span.Start {
		span.End = stop
	}
	return span
}

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint is equal for two composed files with the same text from the same places, and 0 for any other file.
func (f *File) Fingerprint() uint64 {
	if !f.Composed() {
		return 0
	}
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	hash.WriteString(f.Text)
	for _, p := range f.pieces {
		maphash.WriteComparable(&hash, p)
	}
	return hash.Sum64()
}
