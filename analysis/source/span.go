package source

import "cmp"

// A Span is the bytes of a real file from Start up to End. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int
}

// Span places the bytes from start up to end. In a composed file it gives the place that they came from.
func (f *File) Span(start, end int) Span {
	end = max(0, min(end, len(f.Text)))
	start = max(0, min(start, end))
	if f.pieces != nil {
		return f.origin(start, end)
	}
	return Span{f, start, end}
}

// Exists reports whether s is somewhere.
func (s Span) Exists() bool { return s.File != nil }

// Path is the path of the span's file, or "".
func (s Span) Path() string {
	if s.File == nil {
		return ""
	}
	return s.File.Path
}

// Text is the source that s covers.
func (s Span) Text() string {
	if s.File == nil {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// Or is s, or fallback if s is nowhere.
func (s Span) Or(fallback Span) Span {
	if s.Exists() {
		return s
	}
	return fallback
}

// Touches reports whether a cursor at offset in file is in s or at either end.
func (s Span) Touches(file *File, offset int) bool {
	return s.File == file && s.Start <= offset && offset <= s.End
}

// Contains reports whether inner lies within s.
func (s Span) Contains(inner Span) bool {
	return s.Exists() && s.File == inner.File && s.Start <= inner.Start && inner.End <= s.End
}

// Compare orders spans by path, then by place.
func (s Span) Compare(other Span) int {
	return cmp.Or(cmp.Compare(s.Path(), other.Path()), cmp.Compare(s.Start, other.Start), cmp.Compare(s.End, other.End))
}
