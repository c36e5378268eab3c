package syntax

import (
	"sort"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
)

// An Outline is the declarations of a text at namespace scope, indexed by name.
type Outline struct {
	*Source
	Root  *Namespace
	Decls []*Decl // in order; those of branches that were not taken come last
	// Unbalanced is set if a brace at namespace scope has no partner.
	Unbalanced bool

	*memory
}

type indexKey struct {
	namespace *Namespace // nil for qualified names, which declare a member of another scope
	name      string
}

// A Namespace is one with all of its reopenings.
type Namespace struct {
	Name     string // empty for the global one and for an unnamed one
	Parent   *Namespace
	Children map[string]*Namespace
	// Transparent is the children whose names are this one's too: the inline ones and the unnamed one.
	Transparent []*Namespace
	Directives  []*Decl // using namespace
}

// A Branch is a branch of a conditional that was not taken, read as if it had been.
type Branch struct {
	Parent *Branch // nil if the conditional itself is active
}

// A context is what encloses a declaration.
type context struct {
	namespace *Namespace
	linkage   Flags
	outer     *context
	depth     int
}

// A gap is a place between two declarations.
type gap struct {
	at, order int
	context   *context
}

// MaxBranches is the most branches not taken that are read in one unit.
const MaxBranches = 4096

// Options says how a text is read.
type Options struct {
	PlainC  bool // C, where `class` and `new` are names
	ExternC bool // wrapped in extern "C"
	Shared  bool // by goroutines, and never released
	// WorthReading picks the branches not taken that are read too. It may be nil.
	WorthReading func(preprocess.Branch) bool
}

// NewOutline finds the declarations in out.
func NewOutline(out *preprocess.Output, options Options) *Outline {
	o := &Outline{
		Source: &Source{Output: out, plainC: options.PlainC, greater: out.Word(">"), templates: map[string]bool{}},
		Root:   &Namespace{},
		memory: spareMemory.Get().(*memory),
	}
	if o.Decls = o.list; !options.Shared {
		o.decls, o.roles = &o.declarations, make([]role, out.Words())
	}
	top := &context{namespace: o.Root}
	if options.PlainC || options.ExternC {
		top.linkage = ExternC
	}
	reader := outliner{Outline: o, worthReading: options.WorthReading}
	reader.read(o.Source, gap{context: top}, nil)
	return o
}

// Named lists the declarations of a name in a namespace, in order.
func (o *Outline) Named(namespace *Namespace, name string) []*Decl {
	return o.index[indexKey{namespace, name}]
}

// QualifiedAs lists the declarations, in any namespace, whose qualified names end in name.
func (o *Outline) QualifiedAs(name string) []*Decl { return o.index[indexKey{name: name}] }

// Expression parses a text such as the name of a template instance.
func (s *Source) Expression(tokens []preprocess.Token) *Expr { return run{s, tokens}.expression() }

// TypeID parses the name of a type.
func (s *Source) TypeID(tokens []preprocess.Token) *Expr { return run{s, tokens}.typeID() }

type outliner struct {
	*Outline
	worthReading func(preprocess.Branch) bool
	branches     int
	enclosure    Flags // what the macro that last opened something means for the declarations after it
}

// read outlines the text of src, which stands at start, and then the branches that were skipped in it.
func (o *outliner) read(src *Source, start gap, branch *Branch) {
	r, inner := run{src, src.Tokens}, start.context
	var gaps []gap // those where a branch was skipped
	ahead := src.Skipped
	for i := 0; ; {
		order := len(o.Decls)
		if branch != nil {
			order = start.order
		}
		for len(ahead) > 0 && ahead[0].At < i {
			ahead = ahead[1:]
		}
		if len(ahead) > 0 && ahead[0].At == i {
			gaps = append(gaps, gap{i, order, inner})
		}
		if i >= r.len() {
			break
		}
		if next, end := o.enterOrLeave(r, i, inner); end > i {
			if inner, i = next, end; inner == nil {
				o.Unbalanced = o.Unbalanced || branch == nil
				inner = start.context
			}
			continue
		}
		first, length := len(o.Decls), 0
		o.Decls, length = r.slice(i, r.len()).declaration(inNamespace, "", o.Decls)
		i += length
		for n, d := range o.Decls[first:] {
			if d.Order = order; branch == nil {
				d.Order += n
			}
			o.add(d, inner, branch)
			o.noteEnclosure(d)
		}
	}
	o.Unbalanced = o.Unbalanced || branch == nil && inner != start.context
	o.readSkipped(src, gaps, branch)
}

func (o *outliner) readSkipped(src *Source, gaps []gap, parent *Branch) {
	for _, skipped := range src.Skipped {
		i := sort.Search(len(gaps), func(i int) bool { return gaps[i].at >= skipped.At })
		if i == len(gaps) || gaps[i].at != skipped.At || o.worthReading == nil || !o.worthReading(skipped) {
			continue
		}
		if o.branches++; o.branches > MaxBranches {
			run{o.Source, o.Tokens}.refuse("the number of #if branches not taken", MaxBranches)
			return
		}
		taken := *src
		taken.Output = src.Take(skipped)
		o.read(&taken, gaps[i], &Branch{parent})
	}
}

func (o *outliner) add(d *Decl, in *context, branch *Branch) {
	d.Namespace, d.Branch = in.namespace, branch
	if !d.Is(externCXX) {
		d.Flags |= in.linkage & ExternC
	}
	if d.Kind == UsingNamespace {
		in.namespace.Directives = append(in.namespace.Directives, d)
	}
	d.Declared(func(named *Decl) {
		key := indexKey{in.namespace, named.Name}
		if named.Is(Qualified) {
			key.namespace = nil
		}
		list := o.index[key]
		if list == nil {
			list = o.singles.Make(1)
		}
		o.index[key] = append(list, named)
	})
}

// noteEnclosure follows pairs of macros that are not defined, such as BEGIN_NAMESPACE and END_NAMESPACE or PACK_PUSH and
// PACK_POP. They can only be told by their names, and what lies between them is less certain than it seems.
func (o *outliner) noteEnclosure(d *Decl) {
	if (d.Kind == Opaque || d.Is(Stray)) && d.Branch == nil {
		switch macro := d.text(0); {
		case strings.Contains(macro, "END") || strings.Contains(macro, "POP"):
			o.enclosure = 0
		case strings.Contains(macro, "PACK"):
			o.enclosure |= Stray
		case strings.Contains(macro, "BEGIN") || strings.Contains(macro, "NAMESPACE"):
			o.enclosure |= Enclosed
		}
	}
	if d.Flags |= o.enclosure & Enclosed; d.Kind == Class {
		d.Flags |= o.enclosure
	}
}

// enterOrLeave reads the opening or the closing of a namespace or a linkage block at i. End is i if there is none.
func (o *outliner) enterOrLeave(r run, i int, in *context) (next *context, end int) {
	inner := context{in.namespace, in.linkage, in, in.depth + 1}
	switch word := r.text(i); {
	case word == ";":
		return in, i + 1
	case word == "}":
		return in.outer, i + 1
	case word == "extern" && r.kind(i+1) == preprocess.String && r.text(i+2) == "{":
		inner.linkage, end = linkage(r.text(i+1)), i+2
	case r.src.plainC || word != "namespace" && (word != "inline" || r.text(i+1) != "namespace"):
		return in, i
	default:
		if end = r.until(i, "{", "{}", "=", ";"); r.text(end) != "{" {
			return in, i
		}
		inner.open(r.slice(i, end))
	}
	if inner.depth > MaxNesting {
		r.slice(i, end).refuse("the nesting of namespaces", MaxNesting)
		return in, r.skip(end)
	}
	return new(inner), end + 1
}

// open enters the namespaces that a head such as `namespace a::inline b` names.
func (c *context) open(head run) {
	outer, inline := c.namespace, false
	for i := head.afterAttributes(0); i < head.len() && c.depth <= MaxNesting; i = head.afterAttributes(i + 1) {
		switch {
		case head.text(i) == "inline":
			inline = true
		case head.role(i) == plainWord && (c.namespace == outer || head.role(i-1) != plainWord):
			c.namespace, inline = c.namespace.child(head.text(i), inline), false
			c.depth++
		}
	}
	if c.namespace == outer {
		c.namespace = outer.child("", true)
	}
}

func (n *Namespace) child(name string, transparent bool) *Namespace {
	child := n.Children[name]
	if child == nil {
		if child = (&Namespace{Name: name, Parent: n}); n.Children == nil {
			n.Children = map[string]*Namespace{}
		}
		n.Children[name] = child
		if transparent {
			n.Transparent = append(n.Transparent, child)
		}
	}
	return child
}
