// Package grammars parses C++, Python and Rust with tree-sitter: text in, tree out.
//
// It holds the program's only cgo. Each parse is copied into Go memory in one call, so a Tree is immutable, safe to
// share between goroutines, cheap to walk and needs no closing.
package grammars

import (
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
)

// The languages that can be parsed.
var (
	CPP    = newGrammar(cpp.Language)
	Python = newGrammar(python.Language)
	Rust   = newGrammar(rust.Language)
)

// readChunk bounds each read, because the binding copies whatever a read returns.
const readChunk = 16 << 10

// A Grammar parses one language.
type Grammar struct {
	vocabulary func() *vocabulary
	recent     memo
	idle       chan *sitter.Parser // not a sync.Pool, which would drop parsers without freeing their C memory
}

// vocabulary names a grammar's node kinds and fields by their numbers.
type vocabulary struct {
	language *sitter.Language
	kinds    []string
	fields   []string
}

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int }

func newGrammar(load func() unsafe.Pointer) *Grammar {
	return &Grammar{
		idle: make(chan *sitter.Parser, 32),
		vocabulary: sync.OnceValue(func() *vocabulary {
			v := &vocabulary{language: sitter.NewLanguage(load()), fields: []string{""}}
			for id := range v.language.NodeKindCount() {
				v.kinds = append(v.kinds, v.language.NodeKindForId(uint16(id)))
			}
			for id := range v.language.FieldCount() {
				v.fields = append(v.fields, v.language.FieldNameForId(uint16(id+1)))
			}
			return v
		}),
	}
}

// Parse returns the root of text's tree. It never fails: what the grammar rejects becomes ERROR nodes.
//
// Given ranges, in rising order, it reads only those and skips the rest unseen. Offsets still count from the start
// of text, so a file's outline and each of its function bodies can be parsed apart.
func (g *Grammar) Parse(text string, only ...Range) Node {
	t := &tree{vocabulary: g.vocabulary(), text: text}
	if len(only) == 0 {
		t.nodes = g.parse(text, nil)
		return Node{tree: t}
	}
	t.base = min(only[0].Start, len(text))
	t.nodes = g.recent.get(memoKey(text, only), func() []flatNode {
		included := make([]sitter.Range, len(only))
		for i, r := range only {
			included[i] = sitter.Range{StartByte: uint(r.Start - t.base), EndByte: uint(r.End - t.base)}
		}
		return g.parse(text[t.base:min(len(text), only[len(only)-1].End)], included)
	})
	return Node{tree: t}
}

func (g *Grammar) parse(text string, included []sitter.Range) []flatNode {
	parser := g.takeParser()
	defer g.returnParser(parser)

	if err := parser.SetIncludedRanges(included); err != nil {
		panic("grammars: ranges overlap or are out of order")
	}
	bytes := unsafe.Slice(unsafe.StringData(text), len(text))
	parsed := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return bytes[min(offset, len(bytes)):min(offset+readChunk, len(bytes))]
	}, nil, nil)
	defer parsed.Close()
	return flatten(parsed.RootNode())
}

func (g *Grammar) takeParser() *sitter.Parser {
	select {
	case parser := <-g.idle:
		return parser
	default:
		parser := sitter.NewParser()
		if err := parser.SetLanguage(g.vocabulary().language); err != nil {
			panic(err) // go.mod pins a grammar that the runtime cannot load
		}
		return parser
	}
}

func (g *Grammar) returnParser(parser *sitter.Parser) {
	select {
	case g.idle <- parser:
	default:
		parser.Close()
	}
}
