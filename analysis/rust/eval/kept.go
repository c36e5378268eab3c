package eval

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A slot is a place where a handle is kept: a struct's field, a static (without a name), or (without an owner) a module's name on a device.
type slot struct {
	owner *items.Item
	name  string
	key   string // in a field that is a map
	list  bool   // of the kernels that were asked for with a module
}

// noteStore records that a value is put in a field of type t, if a survey may want to know.
func (e *evaluator) noteStore(owner *items.Type, field string, t *items.Type, v *value, span source.Span) {
	if isOwn(owner.Def) && len(e.surveys) > 0 && !isFailure(v) && e.holdsAny(t, handleTypes) {
		e.noteKept(slot{owner: owner.Item, name: field}, v, span)
	}
}

func (e *evaluator) noteKept(key slot, v *value, span source.Span) {
	e.note(span, func() outcome {
		_, needsCaller := e.describe(v, 0)
		return outcome{slot: key, stored: e.force(v), needsCaller: needsCaller}
	}).store = &key
}

// A survey is a search for what is kept in an owner's slots, in the files at or below a path that mention a word.
type survey struct {
	where, word string
	owner       *items.Item
	entries     bool // of a map, and not the field that holds it
	private     bool // only the owner's module can fill them
}

// surveyed lists the files of a survey.
func (e *evaluator) surveyed(search survey) []string {
	if search.private {
		if paths, ok := search.owner.Scope.ModuleFiles(); ok {
			return paths
		}
	}
	return slices.DeleteFunc(slices.Clone(e.files.Mentioning(fact.Rust, search.word)), func(path string) bool {
		return path != search.where && !strings.HasPrefix(path, search.where+string(filepath.Separator))
	})
}

// survey checks the functions that have one of some forms, and gives what they put in each slot.
func (e *evaluator) survey(search survey, forms ...string) map[slot][]*value {
	if found, done := e.surveys[search]; done {
		return found
	}
	found := map[slot][]*value{}
	e.surveys[search] = found
	e.surveying++
	defer func() { e.surveying-- }()
	wanted := func(ev *event) bool {
		return ev.store != nil && ev.store.owner == search.owner && (ev.store.key != "") == search.entries
	}
	for _, path := range e.surveyed(search) {
		for _, item := range e.itemsMentioning(path, forms...) {

			// `Self` is another type in most functions.
			if item.Kind != items.Function || !item.Code().Uses(forms...) || !item.Code().Uses(search.word) && item.SelfType(nil).Item != search.owner {
				continue
			}
			for _, o := range e.explore(item, wanted, 0) {
				if o.stored != nil {
					found[o.slot] = append(found[o.slot], o.stored)
				}
			}
		}
	}
	if e.cutShort { // what was not seen may disagree
		clear(found)
	}
	return found
}

// agreed is one of some values if they all hold the same kernels and modules, and else nil.
func (e *evaluator) agreed(values []*value) *value {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	first, _ := e.describe(values[0], 0)
	for _, v := range values[1:] {
		if description, _ := e.describe(v, 0); description != first {
			return nil
		}
	}
	return values[0]
}

// storedIn is a field that holds a handle, of a struct that was made elsewhere.
func (e *evaluator) storedIn(holder *value, field string, t *items.Type) *value {
	unknown := &value{typ: t, fromCaller: holder.fromCaller}
	owner := e.pointee(holder.typ)
	if !isOwn(owner.Def) || e.holdsAny(t, builderTypes) {
		return unknown
	}
	stored := e.laterAnywhere(t, func() *value {
		folder, name, key := e.crateOf(owner.Item.Scope.File.Path).Folder, owner.Name(), slot{owner: owner.Item, name: field}
		private := slices.ContainsFunc(e.fieldsOf(owner), func(f items.Field) bool { return f.Name == field && f.Private })
		values := e.survey(survey{where: folder, word: name, owner: owner.Item, private: private}, name+"{", name+"(", "Self{", "Self(")[key]
		found := e.agreed(slices.Concat(values, e.survey(survey{where: folder, word: field, owner: owner.Item, private: private}, "."+field+"=")[key]))
		// Where each value of the struct has a kernel of its own, it matters which one this is.
		if found == nil && holder.origin != nil && e.holdsAny(t, functionTypes) {
			if known := e.force(holder.origin); known.shape != nil {
				found = e.field(known, "", field, t)
			}
		}
		return cmp.Or(found, unknown)
	})
	if isOwn(e.pointee(t).Def) {
		unknown.origin = stored
		return unknown
	}
	stored.fromCaller = holder.fromCaller
	return stored
}

// mapField is the slot of a map of functions of type t, if node is a field of one of the project's structs.
func (e *evaluator) mapField(node grammars.Node, t *items.Type) (field slot, ok bool) {
	node = borrowed(node)
	if holder := e.variableAt(rootOf(node)); node.Kind() != "field_expression" || holder == nil || !e.holdsAny(t, functionTypes) {
		return slot{}, false
	}
	owner := e.pointee(e.evaluate(node.Field("value")).typ)
	return slot{owner: owner.Item, name: node.Field("field").Text()}, isOwn(owner.Def)
}

// noteInsertion records what is put in a struct's map, if a survey may want to know.
func (e *evaluator) noteInsertion(c *call) {
	if field, ok := e.mapField(c.target, c.argument(1).typ); ok && e.surveying > 0 {
		field.key = fact.Hole
		e.note(c.callee, func() outcome {
			key, entry := e.force(c.argument(0)), field
			entry.key = key.identity()
			_, needsCaller := e.describe(c.args[1], 0)
			return outcome{slot: entry, stored: e.force(c.args[1]), needsCaller: needsCaller || e.textOf(key).needsCaller}
		}).store = &field
	}
}

// insertedIn lists what the crate's functions put in a struct's map under a key.
func (e *evaluator) insertedIn(field slot, key *value) []*value {
	field.key = key.identity()
	search := survey{where: e.crateOf(field.owner.Scope.File.Path).Folder, word: field.name, owner: field.owner, entries: true}
	return e.survey(search, ".insert(")[field]
}

func isOnce(t *items.Type) bool { return outsideName(t) == "OnceLock" || outsideName(t) == "OnceCell" }

// staticAt is the static that a method is called on, or nil.
func (e *evaluator) staticAt(c *call) *items.Item {
	if kind := c.target.Kind(); kind == "scoped_identifier" || kind == "identifier" && e.variableAt(c.target) == nil {
		return e.scope.Value(c.target, e.frame.bindings).Item
	}
	return nil
}

// noteOnce records what a static cell is filled with, if a survey may want to know.
func (e *evaluator) noteOnce(c *call, v *value) {
	if len(e.surveys) > 0 && e.holdsAny(v.typ, handleTypes) {
		if static := e.staticAt(c); static != nil {
			e.noteKept(slot{owner: static}, v, c.callee)
		}
	}
}

// onceMethod is `set` or `get` of a cell that is filled once, and holds a t.
func (e *evaluator) onceMethod(c *call, t *items.Type) *value {
	if c.name == "set" {
		e.unify(t, c.argument(0).typ)
		e.noteOnce(c, c.argument(0))
		return e.unknown()
	}
	static := e.staticAt(c)
	if static == nil || !e.holdsAny(t, handleTypes) {
		return e.opaque(optionOf(t))
	}
	return e.laterAnywhere(optionOf(t), func() *value {
		search := survey{where: e.crateOf(static.Scope.File.Path).Folder, word: static.Name, owner: static}
		return cmp.Or(e.agreed(e.survey(search, ".set(", ".get_or_init(", ".get_or_try_init(")[slot{owner: static}]), e.unknown())
	})
}

// describe spells the kernels and modules that a value holds, to tell whether two values hold the same.
func (e *evaluator) describe(v *value, depth int) (description string, needsCaller bool) {
	var parts []string
	add := func(v *value) {
		part, needs := e.describe(v, depth+1)
		parts, needsCaller = append(parts, part), needsCaller || needs
	}
	e.cases(v, func(v *value) {
		switch shape := v.shape.(type) {
		case *lookup:
			add(shape.name)
			add(shape.module)
		case *image:
			e.modulesOf(v, func(module *fact.Module, needs bool) {
				parts, needsCaller = append(parts, fmt.Sprintf("%p", module)), needsCaller || needs
			})
		case *text:
			parts, needsCaller = append(parts, shape.Text), needsCaller || shape.needsCaller
		case *record:
			if inner := shape.fields["0"]; inner != nil && len(shape.fields) == 1 && depth < maxTypeDepth {
				add(inner)
			} else {
				parts = append(parts, v.identity())
			}
		default:
			parts, needsCaller = append(parts, v.identity()), needsCaller || v.fromCaller && !isOwn(e.pointee(v.typ).Def)
		}
	})
	return strings.Join(slices.Compact(parts), "\x00"), needsCaller
}
