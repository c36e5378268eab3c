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
)

// An event is something of interest that the evaluator passed.
type event struct {
	span   source.Span // where it is written, however it was reached
	here   *route
	at     context
	settle func() outcome

	launched *value // the function, for a launch
	store    *surveyKey
}

// An outcome is what an event comes to, once its function has been evaluated.
type outcome struct {
	span       source.Span
	calls      []*fact.Call
	lookups    []*fact.Lookup
	intrinsics []*fact.IntrinsicCall
	stored     *value
	key        surveyKey // where it is stored

	needsCaller bool // something in it is a parameter
}

func (e *evaluator) note(span source.Span, settle func() outcome) *event {
	ev := &event{span: span, here: e.here, at: e.context, settle: settle}
	if !e.here.dead {
		e.events = append(e.events, ev)
	}
	return ev
}

// roots lists the functions to check for a file: its own, and those elsewhere that use one of its launching macros.
func (e *evaluator) roots(module *items.Scope) []*items.Item {
	words := slices.Concat(launchWords, lookupWords, e.intrinsicWords(module))
	roots := e.intrinsicCallers(module)
	for item := range module.All(words...) {
		body, defined := item.Body()
		switch {
		case !defined || item.Enabled == items.No || !containsAny(body, words...):
		case item.Kind == items.Function:
			roots = append(roots, item)
		case item.Kind == items.Macro && isOwn(items.Def{Item: item}):
			roots = append(roots, e.callersOf(item, 0)...)
		}
	}
	return roots
}

// callersOf lists the functions that name a function or a macro, directly or through macros, where they can see it.
func (e *evaluator) callersOf(callee *items.Item, depth int) []*items.Item {
	home := e.crateOf(callee.Scope.File.Path)
	visible := callee.Public || callee.Has("macro_export") || callee.Owner != nil && (callee.Owner.Kind == items.Trait || implementsTrait(callee))
	var callers []*items.Item
	for _, path := range e.files.Mentioning(fact.Rust, callee.Name) {
		crate := e.crateOf(path)
		if _, depends := crate.Uses(home.Name); crate.Folder != home.Folder && (!visible || !depends) {
			continue
		}
		for _, item := range e.itemsMentioning(path, callee.Name) {
			switch body, _ := item.Body(); {
			case item == callee:
			case item.Kind == items.Function && calls(body, callee.Name):
				callers = append(callers, item)
			case item.Kind == items.Macro && depth < maxCallerDepth && calls(body, callee.Name):
				callers = append(callers, e.callersOf(item, depth+1)...)
			}
		}
		if len(callers) > maxCallers {
			return nil
		}
	}
	return callers
}

// calls reports whether a text has a name before `(`, `!` or a turbofish.
func calls(text, name string) bool {
	for {
		i := source.IndexWord(text, name)
		if i < 0 {
			return false
		}
		if text = text[i+len(name):]; strings.HasPrefix(text, "(") || strings.HasPrefix(text, "!") || strings.HasPrefix(text, "::<") {
			return true
		}
	}
}

func (e *evaluator) itemsMentioning(path, word string) []*items.Item {
	file := e.files.Open(path)
	if file == nil {
		return nil
	}
	var found []*items.Item
	for item := range e.program.Module(file).All(word) {
		if _, defined := item.Body(); defined && item.Enabled != items.No {
			found = append(found, item)
		}
	}
	return found
}

// explore checks a function, and settles the events that are wanted. One that needs a parameter is replaced by what
// it comes to in each caller, if any reaches it.
func (e *evaluator) explore(function *items.Item, wanted func(*event) bool, depth int) []outcome {
	outcomes := e.run(function, wanted)
	pending := map[source.Span]bool{}
	onlyLookups := true
	for _, o := range outcomes {
		if o.needsCaller {
			pending[o.span], onlyLookups = true, onlyLookups && len(o.lookups) > 0
		}
	}
	if len(pending) == 0 || depth >= maxCallerDepth || e.wrappers[function] {
		return outcomes
	}
	e.wrappers[function], e.wrapperNames = true, append(e.wrapperNames, function.Name)
	var fromCallers []outcome
	for _, caller := range e.callersOf(function, 0) {
		// A function that launches is checked for its own sake, look-ups and all.
		if body, _ := caller.Body(); e.callerWork < maxCallerWork && (!onlyLookups || !containsAny(body, launchWords...)) {
			spent, callerWork, refusals := e.spent, e.callerWork, e.refusals
			fromCallers = append(fromCallers, e.explore(caller, func(ev *event) bool { return pending[ev.span] && wanted(ev) }, depth+1)...)
			e.callerWork, e.refusals = callerWork+e.spent-spent, refusals
		}
	}
	delete(e.wrappers, function)
	e.wrapperNames = e.wrapperNames[:len(e.wrapperNames)-1]
	reached := map[source.Span]bool{}
	for _, o := range fromCallers {
		reached[o.span] = true
	}
	return append(slices.DeleteFunc(outcomes, func(o outcome) bool { return reached[o.span] }), fromCallers...)
}

// run evaluates a function on unknown arguments, under a budget of its own. It may be called in the middle of another.
func (e *evaluator) run(function *items.Item, wanted func(*event) bool) []outcome {
	outer, back, events, splits := e.context, e.here, e.events, e.splits
	work, exhausted, forcing := e.work, e.exhausted, e.forcing
	budget := maxWork + workPerByte*len(function.Text())
	if e.waste > maxWaste {
		budget /= 8 + e.waste/maxWork
	}
	e.events, e.splits, e.work, e.exhausted, e.forcing = nil, nil, budget, false, 0
	e.moveTo(e.start)
	e.evaluateFunction(function)

	var outcomes []outcome
	for i := 0; i < len(e.events); i++ { // settling one may pass more
		if ev := e.events[i]; wanted(ev) {
			e.moveTo(ev.here)
			e.context = ev.at
			o := ev.settle()
			o.span = ev.span
			outcomes = append(outcomes, o)
		}
	}
	e.spent += budget - max(e.work, 0) + len(function.Text())*parseCost
	if e.exhausted {
		outcomes = e.refuse(function, wanted)
	}
	e.context, e.events, e.splits, e.work, e.exhausted, e.forcing = outer, events, splits, work, exhausted, forcing
	e.moveTo(back)
	return outcomes
}

func (e *evaluator) evaluateFunction(function *items.Item) {
	params, result := function.Signature(nil)
	e.context = context{scope: function.Inner(), frame: &frame{item: function, result: result}}
	// The callers of a trait's method are as good as unknown. Those of a kernel or a public function may pass anything.
	open, varies := implementsTrait(function), e.program.Device && isEntry(function)
	for _, param := range params {
		e.bindParameter(param, &value{typ: param.Type, fromCaller: !varies && (!open || param.Name != "self"), varies: varies}, nil)
	}
	e.body(function.Node().Field("body"))
}

func implementsTrait(function *items.Item) bool {
	return function.Owner != nil && function.Owner.Trait().Exists()
}

// refuse drops all that was worked out of a function that is past a limit. Its launches still count, as unchecked.
func (e *evaluator) refuse(function *items.Item, wanted func(*event) bool) []outcome {
	reason := fmt.Sprintf("`%s` takes too many steps to evaluate, or nests more than %d deep", function.Name, maxNesting)
	if refusal := (fact.Refusal{Span: function.Span(), Reason: reason}); !slices.Contains(e.refusals, refusal) {
		e.refusals = append(e.refusals, refusal)
	}
	e.waste += maxWork
	clear(e.constants) // some were cut short
	var outcomes []outcome
	for _, ev := range e.events {
		if ev.launched != nil && wanted(ev) {
			outcomes = append(outcomes, outcome{span: ev.span, calls: []*fact.Call{untraced(ev.span, reason)}})
		}
	}
	return outcomes
}

// A surveyKey is a place where handles are kept: a struct's field, or (without an owner) a module's name on a device.
type surveyKey struct {
	owner *items.Item
	name  string
}

// noteStore records that a handle is put in a field.
func (e *evaluator) noteStore(owner *items.Type, field string, v *value, span source.Span) {
	if isOwn(owner.Def) && len(e.surveys) > 0 && !isFailure(v) {
		e.noteKept(surveyKey{owner.Item, field}, v, span)
	}
}

func (e *evaluator) noteKept(key surveyKey, v *value, span source.Span) {
	e.note(span, func() outcome {
		_, needsCaller := e.describe(v, 0)
		return outcome{key: key, stored: e.force(v), needsCaller: needsCaller}
	}).store = &key
}

// A survey is a search for what is kept, among the functions that mention a word in a file or below a folder.
type survey struct {
	where, word string
	owner       *items.Item
}

// survey finds what is kept in a place, by checking the functions that may put something there. It gives nil unless
// they all put the same.
func (e *evaluator) survey(key surveyKey, where, word string, mayStore func(*items.Item) bool) *value {
	search := survey{where, word, key.owner}
	if e.surveys[search] == nil {
		e.surveys[search] = map[surveyKey][]*value{}
		wanted := func(ev *event) bool {
			return ev.store != nil && ev.store.owner == key.owner && (key.owner == nil || word != key.name || ev.store.name == word)
		}
		for _, path := range e.files.Mentioning(fact.Rust, word) {
			if path != where && !strings.HasPrefix(path, where+string(filepath.Separator)) {
				continue
			}
			for _, item := range e.itemsMentioning(path, word) {
				if item.Kind == items.Function && mayStore(item) {
					for _, o := range e.explore(item, wanted, 0) {
						e.surveys[search][o.key] = append(e.surveys[search][o.key], o.stored)
					}
				}
			}
		}
	}
	var found *value
	agreed := ""
	for _, v := range e.surveys[search][key] {
		description, _ := e.describe(v, 0)
		if found != nil && description != agreed {
			return nil
		}
		found, agreed = v, description
	}
	return found
}

// storedIn is a field that holds a handle, of a struct that was made elsewhere.
func (e *evaluator) storedIn(holder *value, field string, t *items.Type) *value {
	unknown := &value{typ: t, fromCaller: holder.fromCaller}
	owner := e.pointee(holder.typ)
	if !isOwn(owner.Def) || e.holdsAny(t, builderTypes) {
		return unknown
	}
	stored := e.laterAnywhere(t, func() *value {
		word := field
		if field[0] <= '9' {
			word = owner.Name()
		}
		found := e.survey(surveyKey{owner.Item, field}, e.crateOf(owner.Item.Scope.File.Path).Folder, word, func(function *items.Item) bool {
			body, _ := function.Body()
			return containsAny(body, owner.Name()+" {", owner.Name()+"{", owner.Name()+"(", "."+field+" = ") ||
				containsAny(body, "Self {", "Self{", "Self(") && function.SelfType(nil).Item == owner.Item
		})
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
			parts, needsCaller = append(parts, shape.String()), needsCaller || shape.needsCaller()
		case *record:
			if inner := shape.fields["0"]; inner != nil && len(shape.fields) == 1 && depth < maxTypeDepth {
				add(inner)
			} else {
				parts = append(parts, v.identity())
			}
		default:
			parts, needsCaller = append(parts, v.identity()), needsCaller || v.fromCaller
		}
	})
	return strings.Join(slices.Compact(parts), "\x00"), needsCaller
}

// A publisher adds outcomes to a unit's facts, each once.
type publisher struct {
	facts *fact.Facts
	seen  map[string]bool
}

func (p *publisher) add(outcomes []outcome) {
	for _, o := range outcomes {
		for _, c := range o.calls {
			key := fmt.Sprint("call", spanKey(c.Span), lookupKey(c.Lookup), c.Open, c.Intended)
			for _, argument := range c.Args {
				key += spanKey(argument.Span) + argument.Type.Name
			}
			if p.first(key) {
				p.facts.Calls = append(p.facts.Calls, c)
			}
		}
		for _, l := range o.lookups {
			if p.first(lookupKey(l)) {
				p.facts.Lookups = append(p.facts.Lookups, l)
			}
		}
		p.facts.Intrinsics = mergeIntrinsics(p.facts.Intrinsics, o.intrinsics)
	}
}

func (p *publisher) first(key string) bool {
	seen := p.seen[key]
	p.seen[key] = true
	return !seen
}

func spanKey(s source.Span) string { return fmt.Sprintf("%p:%d:%d ", s.File, s.Start, s.End) }

func lookupKey(l *fact.Lookup) string {
	key := fmt.Sprintf("%s%p", spanKey(l.Span), l.Module)
	for _, name := range l.Names {
		key += name.Text + " "
	}
	return key
}
