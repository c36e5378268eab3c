package preprocess

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// A header is the operand of an #include.
type header struct {
	name   string
	quoted bool
	next   bool // of #include_next, which never means the includer itself
}

type resolutionKey struct {
	header
	from string // the includer's folder, or its path for #include_next
}

type resolution struct {
	file    *source.File
	library bool
}

func (r *reader) include(f *frame, d directive) {
	text := d.text(f.source.Text)
	at := Include{Name: strings.TrimSpace(text), Span: f.source.Span(int(d.start), int(d.end))}
	var file *source.File
	library := false
	if h, ok := r.headerName(text); ok {
		at.Name, h.next = h.name, d.kind == doIncludeNext
		file, library = r.resolve(f.source, h)
	}
	switch {
	case library:
		r.defineLimits()
		r.includeLibrary(at)
		return
	case file == nil:
	case r.lookup(r.onceWord(file)) != nil:
		return
	case len(r.frames) >= MaxIncludeDepth:
		r.refuse(at.Span, fmt.Sprintf("includes nest more than %d deep", MaxIncludeDepth))
	case r.inclusions >= MaxInclusions || r.work > MaxUnitWork:
		r.refuse(at.Span, "the unit includes more text than the limit allows")
	default:
		r.inclusions++
		r.work += len(file.Text) / 256
		r.enter(file, 0, len(file.Text))
		return
	}
	r.unsure = true
	r.defineLimits()
	if r.firstTime("?" + at.Name) {
		r.out.Unresolved = append(r.out.Unresolved, at)
	}
}

// firstTime reports whether a note, which must not be an identifier, is new to this timeline.
func (r *reader) firstTime(note string) bool {
	word := r.intern(note)
	if r.lookup(word) != nil {
		return false
	}
	r.record(macro{name: word})
	return true
}

// headerName reads "name" or <name>, as written or from a macro.
func (r *reader) headerName(text string) (header, bool) {
	l := lexer{text: text}
	text = text[l.skipSpace():]
	if text != "" && isIdentByte(text[0]) {
		text = r.spell(r.expandAll(r.lexAll(text)))
		r.failed = false
	}
	return spelledHeader(text)
}

func spelledHeader(text string) (header, bool) {
	for _, pair := range [...]string{`""`, "<>"} {
		if rest, ok := strings.CutPrefix(text, pair[:1]); ok {
			name, _, closed := strings.Cut(rest, pair[1:])
			return header{name: strings.ReplaceAll(name, `\`, "/"), quoted: pair == `""`}, closed && name != ""
		}
	}
	return header{}, false
}

// resolve finds a header, or says that it is a library's.
func (t *tables) resolve(from *source.File, h header) (file *source.File, library bool) {
	key := resolutionKey{h, from.Path}
	if !h.next {
		key.from = filepath.Dir(from.Path)
	}
	found, ok := t.resolved[key]
	if !ok {
		found = t.search(from.Path, h)
		t.resolved[key] = found
	}
	return found.file, found.library
}

func (t *tables) search(from string, h header) resolution {
	open := func(folder string) *source.File {
		if path := filepath.Join(folder, filepath.FromSlash(h.name)); !h.next || path != from {
			return t.workspace.Open(path)
		}
		return nil
	}
	if filepath.IsAbs(h.name) {
		return resolution{file: open("")}
	}
	if h.quoted {
		if file := open(filepath.Dir(from)); file != nil {
			return resolution{file: file}
		}
	}
	library := isLibraryHeader(h)
	for _, folder := range t.includes {
		// The toolkit's own headers lean on the compiler's built-ins, so the tables serve better.
		if file := open(folder); file != nil && (!library || t.workspace.Open(filepath.Join(folder, "cuda_runtime_api.h")) == nil) {
			return resolution{file: file}
		}
	}
	// A project may well call its own header "math.h" or "io.h".
	if !library || h.quoted && isSystemHeader(h.name) {
		if file := t.nearest(from, h.name); file != nil {
			return resolution{file: file}
		}
	}
	return resolution{library: library}
}

// nearest finds the project's file of that name that shares most folders with the includer. Two that are equally near
// must be equal.
func (t *tables) nearest(from, name string) *source.File {
	name = path.Clean(name)
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	var best []string
	most := -1
	for _, candidate := range t.workspace.Find(name) {
		switch shared := sharedFolders(from, candidate); {
		case candidate == from:
		case shared > most:
			best, most = append(best[:0], candidate), shared
		case shared == most:
			best = append(best, candidate)
		}
	}
	var found *source.File
	for _, candidate := range best {
		file := t.workspace.Open(candidate)
		if file == nil || found != nil && file.Text != found.Text {
			return nil
		}
		if found == nil {
			found = file
		}
	}
	return found
}

func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == filepath.Separator {
			shared++
		}
	}
	return shared
}
