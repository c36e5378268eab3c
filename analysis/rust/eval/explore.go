package eval

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	store    *slot
}

// An outcome is what an event comes to, once its function has been evaluated.
type outcome struct {
	span      source.Span
	calls     []*fact.Call
	lookups   []*fact.Lookup
	intrinsic *fact.IntrinsicCall
	stored    *value
	slot      slot // where it is stored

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
	words := slices.Concat(libraryLaunchWords, lookupWords, e.intrinsicWords(module))
	if slices.Contains(libraryCrates, module.Crate.Name) { // its own calls of the driver are no boundaries
		words = slices.DeleteFunc(words, func(word string) bool {
			return slices.Contains(driverLaunchWords, word) || slices.Contains(driverLookupWords, word)
		})
	}
	roots := e.intrinsicCallers(module)
	for item := range module.All(words...) {
		body, defined := item.Body()
		switch {
		case !defined || item.Enabled == items.No || !containsAny(body, words...):
		case item.Kind == items.Function:
			roots = append(roots, item)
		case item.Kind == items.Macro && isOwn(items.Def{Item: item}):
			roots = append(roots, e.rootsThrough(item)...)
		}
	}
	return roots
}

// rootsThrough lists the callers of something that is checked only in them.
func (e *evaluator) rootsThrough(callee *items.Item) []*items.Item {
	callers, all := e.callersOf(callee, 0)
	if !all {
		e.refuseCallers(callee)
	}
	return callers
}

// callersOf lists the functions that name a function or a macro, directly or through macros, where they can see it.
// Past maxCallers it lists none.
func (e *evaluator) callersOf(callee *items.Item, depth int) (callers []*items.Item, all bool) {
	home := e.crateOf(callee.Scope.File.Path)
	visible := callee.Public || callee.Has("macro_export") || callee.Owner != nil && (callee.Owner.Kind == items.Trait || implementsTrait(callee))
	// A function without `self` is called by its type's name, which is far rarer than `new`.
	word := callee.Name
	if owner := callee.SelfType(nil); callee.Kind == items.Function && isOwn(owner.Def) && !callee.Header().Field("parameters").Child("self_parameter").Exists() &&
		!strings.HasPrefix(callee.Header().Field("parameters").Text(), "(self") {
		word = owner.Name()
	}
	for _, path := range e.files.Mentioning(fact.Rust, word) {
		crate := e.crateOf(path)
		if _, depends := crate.Uses(home.Name); crate.Folder != home.Folder && (!visible || !depends) {
			continue
		}
		for _, item := range e.itemsMentioning(path, callee.Name) {
			switch body, _ := item.Body(); {
			case item == callee || !strings.Contains(body, word) && !strings.Contains(body, "Self::"+callee.Name):
			case item.Kind == items.Function && (calls(body, callee.Name) || callee.Owner == nil && passes(body, callee.Name)):
				if !meansAnother(item, callee) {
					callers = append(callers, item)
				}
			case item.Kind == items.Macro && depth < maxCallerDepth && calls(body, callee.Name):
				more, all := e.callersOf(item, depth+1)
				if !all {
					return nil, false
				}
				callers = append(callers, more...)
			}
		}
		if len(callers) > maxCallers {
			return nil, false
		}
	}
	return callers, true
}

func (e *evaluator) refuseCallers(wrapper *items.Item) {
	reason := fmt.Sprintf("`%s` has more callers than can be evaluated for one file", wrapper.Name)
	e.unfinished = appendNew(e.unfinished, fact.Refusal{Span: wrapper.Span(), Reason: reason})
}

// meansAnother reports whether, in a caller, the name of a macro or a free function is that of another one.
func meansAnother(caller, callee *items.Item) bool {
	body, _ := caller.Body()
	namespace, redefining := items.Values, []string{"use ", "fn " + callee.Name}
	if callee.Kind == items.Macro {
		namespace, redefining = items.Macros, []string{"macro_rules"}
	}
	if callee.Owner != nil || containsAny(body, redefining...) {
		return false
	}
	for i := source.IndexWord(body, callee.Name); i >= 0; i = source.IndexWord(body, callee.Name) {
		start := len(strings.TrimRightFunc(body[:i], func(r rune) bool { return r == ':' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
		path := strings.Split(body[start:i+len(callee.Name)], "::")
		meant := caller.Inner().Resolve(caller.Header().Start(), path, namespace).Item
		// A macro whose path leads nowhere will not be expanded either.
		if meant == callee || meant == nil && (callee.Kind != items.Macro || path[0] != "crate" || strings.HasSuffix(body[:start], "$")) {
			return false
		}
		body = body[i+len(callee.Name):]
	}
	return true
}

// calls reports whether a text has a name before `(`, `!` or a turbofish.
func calls(text, name string) bool {
	for {
		i := source.IndexWord(text, name)
		if i < 0 {
			return false
		}
		if text = strings.TrimLeft(text[i+len(name):], " "); strings.HasPrefix(text, "(") || strings.HasPrefix(text, "!") || strings.HasPrefix(text, "::<") {
			return true
		}
	}
}

// passes reports whether a text may have a function's name as a whole argument.
func passes(text, name string) bool {
	for _, before := range []string{"(", ", ", "&"} {
		if containsAny(text, before+name+",", before+name+")") {
			return true
		}
	}
	return false
}

func (e *evaluator) itemsMentioning(path string, words ...string) []*items.Item {
	file := e.files.Open(path)
	if e.cutShort = e.cutShort || e.searched > maxSearched; file == nil || e.cutShort {
		return nil
	}
	var found []*items.Item
	for item := range e.program.Module(file).All(words...) {
		e.searched++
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
	onlyLookups, allowance := true, maxCallerWork
	for _, o := range outcomes {
		if o.needsCaller {
			pending[o.span], onlyLookups = true, onlyLookups && len(o.lookups) > 0
			// Callers that only tell a launch's types must not use up what those need that make it a launch at all.
			if len(o.lookups) > 0 || slices.ContainsFunc(o.calls, func(c *fact.Call) bool { return c.Open != "" }) {
				allowance = 2 * maxCallerWork
			}
		}
	}
	if len(pending) == 0 || depth >= maxCallerDepth || e.wrappers[function] {
		return outcomes
	}
	e.wrappers[function], e.wrapperNames = true, append(e.wrapperNames, function.Name)
	var fromCallers []outcome
	callers, all := e.callersOf(function, 0)
	for _, caller := range callers {
		// A function that launches is checked for its own sake, look-ups and all.
		switch body, _ := caller.Body(); {
		case onlyLookups && containsAny(body, launchWords...):
		case e.callerWork >= allowance:
			all = false
		default:
			spent, callerWork, refusals := e.spent, e.callerWork, e.refusals
			fromCallers = append(fromCallers, e.explore(caller, func(ev *event) bool { return pending[ev.span] && wanted(ev) }, depth+1)...)
			e.callerWork, e.refusals = callerWork+e.spent-spent, refusals
		}
	}
	if !all && allowance > maxCallerWork { // the launch is in what the caller passes, so nothing else stands for it
		e.refuseCallers(function)
	}
	delete(e.wrappers, function)
	e.wrapperNames = e.wrapperNames[:len(e.wrapperNames)-1]
	reached := map[source.Span]bool{}
	for _, o := range fromCallers {
		reached[o.span] = true
	}
	for i, o := range outcomes {
		if reached[o.span] {
			outcomes[i] = unreachedPart(o, fromCallers)
		}
	}
	return append(outcomes, fromCallers...)
}

// unreachedPart keeps the literal names of a wrapper that none of its callers picks, as in the other arms of a `match`.
// It takes their module from the callers, if all of them agree on one.
func unreachedPart(own outcome, fromCallers []outcome) outcome {
	var modules []*fact.Module
	picked, launches := map[string]bool{}, map[source.Span]bool{}
	pick := func(l *fact.Lookup) {
		modules = appendNew(modules, l.Module)
		for _, name := range l.Names {
			picked[name.Text] = true
		}
	}
	for _, o := range fromCallers {
		if o.span != own.span {
			continue
		}
		for _, l := range o.lookups {
			pick(l)
		}
		for _, c := range o.calls {
			pick(c.Lookup)
			launches[c.Span] = true
		}
	}
	rest := outcome{span: own.span}
	if len(modules) != 1 || !isFound(modules[0]) {
		return rest
	}
	unpicked := func(l *fact.Lookup) *fact.Lookup {
		if l = new(*l); !isFound(l.Module) {
			l.Module = modules[0]
		}
		l.Names = slices.DeleteFunc(slices.Clone(l.Names), func(name fact.Name) bool {
			return picked[name.Text] || name.Speculative || l.AnyOf || name.Span.Text() != name.Text
		})
		return l
	}
	for _, l := range own.lookups {
		if l = unpicked(l); len(l.Names) > 0 {
			rest.lookups = append(rest.lookups, l)
		}
	}
	for _, c := range own.calls {
		if c = new(*c); launches[c.Span] {
			if c.Lookup = unpicked(c.Lookup); len(c.Lookup.Names) > 0 {
				rest.calls = append(rest.calls, c)
			}
		}
	}
	return rest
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
	for i := 0; i != len(e.events); i++ { // settling one may pass more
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
	outer := e.closures
	e.closures = nil
	e.body(function.Node().Field("body"))
	e.runRemainingClosures()
	e.closures = outer
}

func implementsTrait(function *items.Item) bool {
	return function.Owner != nil && function.Owner.Trait().Exists()
}

// refuse drops all that was worked out of a function that is past a limit. Its launches still count, as unchecked.
func (e *evaluator) refuse(function *items.Item, wanted func(*event) bool) []outcome {
	reason := fmt.Sprintf("`%s` takes too many steps to evaluate, or nests more than %d deep", function.Name, maxNesting)
	e.refusals = appendNew(e.refusals, fact.Refusal{Span: function.Span(), Reason: reason})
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
