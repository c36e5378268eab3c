package analysis

import (
	"context"
	"slices"

	"github.com/abilsp/abilsp/analysis/config"
	"github.com/abilsp/abilsp/analysis/cuda"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/parallel"
	"github.com/abilsp/abilsp/analysis/source"
)

// heavyUnit is the bytes of text from which a unit is worth not reading twice. Below it every source is read, since the
// order of its includes alone may change what a header means.
const heavyUnit = 128 << 10

// An includer is a source whose facts can only be those of its headers.
type includer struct {
	file    *source.File
	headers []inclusion
}

// An inclusion is a header, and the way in which its includer is compiled.
type inclusion struct {
	file *source.File
	compilation
}

type compilation struct {
	options  string
	settings *config.Config
}

type includerKey struct{ unitKey }

func (s *survey) compilationOf(unit fact.Unit) compilation {
	return compilation{unit.Key(), s.settingsOf(unit.File.Path).Config}
}

// asIncluder gives nil for a source that may have facts of its own.
func (s *survey) asIncluder(file *source.File, builds builds) *includer {
	b := &includer{file: file}
	for _, options := range builds.of(file.Path) {
		unit := fileUnit(file, options)
		headers := s.compute(includerKey{keyOf(unit)}, func(files fact.Files) any {
			files.Open(file.Path)
			if headers, ok := cuda.OnlyIncludes(s.configured(unit, files), files); ok {
				return headers
			}
			return nil
		}).value
		if headers == nil {
			return nil
		}
		compilation := s.compilationOf(unit)
		for _, header := range headers.([]*source.File) {
			b.headers = append(b.headers, inclusion{header, compilation})
		}
	}
	return b
}

// readSources reads C++ sources, and further units with them. A library of templates has thousands of includers that
// each include the same headers. Of those, it reads only enough to have seen every header.
func (s *survey) readSources(ctx context.Context, sources []*source.File, builds builds, needed func(*source.File) bool, more []fact.Unit) {
	var waiting []*includer
	var next []*source.File
	for i, b := range parallel.Map(sources, func(file *source.File) *includer {
		if fact.LanguageOf(file.Path) != fact.CXX || needed(file) {
			return nil
		}
		return s.asIncluder(file, builds)
	}) {
		if b == nil {
			next = append(next, sources[i])
		} else {
			waiting = append(waiting, b)
		}
	}
	seen := readHeaders{covered: map[inclusion]bool{}, tried: map[inclusion]bool{}, templates: map[string]bool{}}
	for readings := s.readFiles(ctx, next, builds, more); len(waiting) > 0 && ctx.Err() == nil; readings = s.readFiles(ctx, next, builds, nil) {
		seen.add(s, readings)
		if next, waiting = seen.choose(waiting); len(next) == 0 {
			return
		}
	}
}

// readHeaders is the headers that need not be read again.
type readHeaders struct {
	covered    map[inclusion]bool
	tried      map[inclusion]bool // an includer was read for their sake
	headers    []*source.File
	factMacros []source.Word
	templates  map[string]bool // of kernels
}

// add takes in the headers of each heavy unit, but for those that define a function, which may differ in another source.
// It takes none if something asks for such a function, since that caller may fit only the other.
func (c *readHeaders) add(s *survey, readings []reading) {
	readings = slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return r.entry.bytesOpened() < heavyUnit })
	if len(readings) == 0 {
		return
	}
	asked := map[string]bool{}
	for _, r := range s.readings {
		for symbol := range r.Wanted {
			asked[symbol] = true
		}
	}
	for _, r := range readings {
		defining, wanted := map[*source.File]bool{r.read.File: true}, false
		for _, f := range r.Symbols {
			if f.Defined() && !f.Template && f.Span.File != r.read.File {
				defining[f.Span.File], wanted = true, wanted || asked[f.LinkName] || asked[f.Name]
			}
			if f.Template && f.Span.File != r.read.File {
				c.templates[f.Span.Text()] = true
			}
		}
		if wanted {
			continue
		}
		compilation := s.compilationOf(r.read)
		for _, o := range r.entry.opened {
			if header := (inclusion{o.file, compilation}); o.file != nil && !defining[o.file] && !c.covered[header] {
				c.covered[header], c.headers = true, append(c.headers, o.file)
			}
		}
	}
	c.factMacros = nil
	for _, name := range cuda.MacrosWithFacts(c.headers) {
		c.factMacros = append(c.factMacros, source.NewWord(name))
	}
}

// usesFactMacro reports whether a source may have facts of its own through what the headers define.
func (c *readHeaders) usesFactMacro(b *includer) bool {
	return slices.ContainsFunc(c.factMacros, b.file.Mentions) ||
		len(c.templates) > 0 && slices.ContainsFunc(cuda.Instantiated(b.file.Text), func(word string) bool { return c.templates[word] })
}

// choose picks the includers to read next: one for each header that was never tried, and all that include one which
// was tried in vain.
func (c *readHeaders) choose(waiting []*includer) (next []*source.File, rest []*includer) {
	usesMacro := parallel.Map(waiting, c.usesFactMacro)
	claimed := map[inclusion]bool{}
	for i, b := range waiting {
		if !usesMacro[i] && len(b.headers) > 0 &&
			!slices.ContainsFunc(b.headers, func(h inclusion) bool { return !c.covered[h] && (c.tried[h] || !claimed[h]) }) {
			rest = append(rest, b)
			continue
		}
		next = append(next, b.file)
		for _, header := range b.headers {
			claimed[header] = true
		}
	}
	for header := range claimed {
		c.tried[header] = true
	}
	return next, rest
}
