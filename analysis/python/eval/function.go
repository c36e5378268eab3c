package eval

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// A function that leads to no boundary is followed for its result alone, within these bounds.
const (
	maxSidestep      = 2      // calls deep, for a converter
	maxEagerSidestep = 6      // calls deep in code that builds a kernel, for a function up to helperSize
	converterSize    = 400    // bytes
	helperSize       = 24_000 // bytes
	maxSidestepSteps = 1_000
	maxEagerSteps    = 20_000
)

// A call that takes costlySteps is costly, and a function is followed for maxCostlyCalls of those.
const (
	costlySteps    = 4_000
	maxCostlyCalls = 3
)

// binding is what a method gets as its first argument.
type binding uint8

const (
	toInstance binding = iota
	toClass
	static
	property
)

// A Function is a `def` or a lambda of the workspace.
type Function struct {
	Source *outline.Statement

	node     grammars.Node // parsed on demand
	parent   *scope
	owner    *Class
	binding  binding
	veiled   bool             // a decorator that was not followed may convert its arguments and its result
	attrs    *scope           // nil until one is set
	defaults map[string]Value // of an inner function, as they were when it was defined
}

func (in *Interp) newFunction(s *outline.Statement, owner *Class) *Function {
	f := &Function{Source: s, parent: in.frame.scope, owner: owner}
	if owner != nil {
		f.parent = owner.parent
	}
	return f
}

// Name is the function's `__name__`.
func (f *Function) Name() string {
	if f.node.Kind() == "lambda" {
		return "<lambda>"
	}
	return f.Source.Name()
}

func (f *Function) tree() grammars.Node {
	if !f.node.Exists() {
		f.node = f.Source.Tree().Child("function_definition")
	}
	return f.node
}

// Parameters lists the function's named parameters, without values.
func (f *Function) Parameters() []Item {
	var names []Item
	for p := range f.tree().Field("parameters").NamedChildren() {
		if name := parameterName(p); name.Kind() == "identifier" {
			names = append(names, Item{Span: f.Source.File.Span(name.Start(), name.End()), Name: name.Text()})
		}
	}
	return names
}

func parameterName(p grammars.Node) grammars.Node {
	if strings.HasSuffix(p.Kind(), "_parameter") {
		return p.Named(0)
	}
	return p
}

// define makes a function or a class, and applies its decorators.
func (in *Interp) define(s *outline.Statement, owner *Class) Value {
	if s.Kind == outline.Class {
		return in.decorate(s, in.newClass(s))
	}
	return in.decorate(s, in.newFunction(s, owner))
}

func (in *Interp) decorate(s *outline.Statement, defined Value) Value {
	in.frame.module.definitions[s] = defined
	for _, span := range slices.Backward(s.Decorators) {
		text := strings.TrimSpace(span.Text())
		name, _, _ := strings.Cut(text, "(")
		f, _ := defined.(*Function)
		switch {
		case f != nil && name == "staticmethod":
			f.binding = static
		case f != nil && name == "classmethod":
			f.binding = toClass
		case f != nil && strings.HasSuffix(name, "property"):
			f.binding = property
		case strings.Contains(name, "cache") || strings.Contains(name, "memo") || strings.HasPrefix(name, "pytest."):
		default:
			// A decorator that is not understood is taken to keep the function's meaning, as nearly all do.
			decorator := in.eval(outline.Expression(span))
			call := &Call{Span: span, Args: &Tuple{Items: []Item{{Value: defined, Span: s.NameSpan}}}, Used: true, forced: true}
			result := in.Call(decorator, call)
			if _, unknown := result.(*Unknown); !unknown && result != never && result != None {
				defined = result
			} else if root := rootOf(PathOf(decorator)); f != nil {
				f.veiled = f.veiled || strings.Contains(name, "dispatch") || root != "" && !in.host.Opaque(root) && !isStandard(root)
			}
		}
	}
	return defined
}

// closure makes a function from a node of the code that is being run.
func (in *Interp) closure(s *outline.Statement, node grammars.Node) *Function {
	f := in.newFunction(s, nil)
	if f.defaults = map[string]Value{}; node.Kind() == "lambda" {
		f.node = node
	}
	for p := range node.Field("parameters").NamedChildren() {
		if value := p.Field("value"); value.Exists() {
			f.defaults[parameterName(p).Text()] = in.eval(value)
		}
	}
	if !in.Quiet {
		in.closures = append(in.closures, f)
	}
	return f
}

// Invoke calls a function of the workspace whatever its size.
func (in *Interp) Invoke(callee Value, at source.Span, args ...Item) Value {
	return orUnknown(in.Call(callee, &Call{Span: at, Args: &Tuple{Items: args}, Used: true, forced: true}))
}

// Follow makes a call of a function whatever its size.
func (in *Interp) Follow(f *Function, call *Call) Value { return orUnknown(in.enter(f, call)) }

// callFunction follows a call if that can matter.
func (in *Interp) callFunction(f *Function, call *Call) Value {
	var owner *outline.Statement
	if f.owner != nil {
		owner = f.owner.Source
	}
	m := f.parent.module
	switch {
	case call.forced || in.Compiled != nil || f.parent.parent != nil || call.passes(isCarried),
		!call.Used && in.host.Marks(f.Source)&Declares != 0:
		return in.enter(f, call)
	case in.trial && !call.Used && len(call.Args.Items) > 0 && !call.passes(isMutable) && !f.Source.Uses("global"):
		// A trial round looks for changes alone.
	case in.wraps(m, f.Source) && (owner != nil || in.frame.module != in.Main || !in.isDetour(m, f.Name())) && in.reaches(m, f.Source, owner, maxHops):
		return in.enterUnlessCostly(f, call)
	case !call.Used && len(call.Args.Items) > 0 && !call.passes(isMutable):
	case (in.frame.eager || m == in.Main && len(m.File.Text) <= smallFile) && f.Source.Size() <= helperSize && in.frame.sidestep < maxEagerSidestep,
		isConverter(f.Source) && (in.frame.sidestep < maxSidestep || in.continuesConstructor(f, call)) && !call.passes(isClosure):
		return in.setting(f, call, func() Value { return in.sidestep(f, call) })
	}
	return in.skip(f, call)
}

// enterUnlessCostly follows a call, unless several earlier ones showed that the function is a compiler or a framework
// of another module, which says the same of every call at great cost. One that gives out kernels is always followed.
func (in *Interp) enterUnlessCostly(f *Function, call *Call) Value {
	if in.costlyCalls[f.Source] >= maxCostlyCalls || in.trial && in.trialSteps[f.Source] > maxCostlyCalls*costlySteps {
		return in.skip(f, call)
	}
	before := in.steps
	result := in.enter(f, call)
	if in.trial && (result == None || isBlank(result) || isData(result)) {
		in.trialSteps[f.Source] += before - in.steps
	}
	if _, object := result.(*Instance); before-in.steps > costlySteps && f.parent.module != in.Main && !object && !isCarried(result) && f.Name() != "__init__" {
		in.costlyCalls[f.Source]++
	}
	return result
}

// continuesConstructor reports whether a call is of a base's constructor, on the object that is being made.
func (in *Interp) continuesConstructor(f *Function, call *Call) bool {
	return f.Name() == "__init__" && in.frame.self != nil && in.frame.self == call.Arg(0).Value
}

// isConverter reports whether a function is short enough to be worth following anywhere, for the type of its result.
func isConverter(s *outline.Statement) bool {
	return s.Size() <= converterSize || s.Size() <= wrapperSize && (s.Uses("ctypes") || s.Uses("dtype") || s.Name() == "__init__" || s.Uses("args") && s.Uses("isinstance") || locatesSource(s))
}

// locatesSource reports whether a statement names a CUDA file, or a place beside its own file.
func locatesSource(s *outline.Statement) bool {
	return s.Uses("__file__") || slices.ContainsFunc([]string{`.cu"`, `.cu'`, `.cuh"`, `.cuh'`}, func(suffix string) bool { return strings.Contains(s.Text(), suffix) })
}

// An allowance is the steps that a call of a function is given.
type allowance struct {
	function *outline.Statement
	steps    int
}

// sidestep follows a call for its result alone, as long as that is cheap.
func (in *Interp) sidestep(f *Function, call *Call) Value {
	reserve := max(0, in.steps-maxSidestepSteps)
	if in.frame.eager || f.parent.module == in.Main && in.frame.sidestep == 0 && len(in.Main.File.Text) <= smallFile {
		reserve = max(0, in.steps-maxEagerSteps)
	}
	attempt := allowance{f.Source, in.steps - reserve}
	if in.overruns[attempt] >= maxCostlyCalls {
		return in.skip(f, call)
	}
	in.steps -= reserve
	in.frame.sidestep++
	result := in.enter(f, call)
	in.frame.sidestep--
	exhausted := in.steps <= 0
	if in.steps += reserve; exhausted {
		in.overruns[attempt]++
		return in.skip(f, call)
	}
	return result
}

// skip stands for a call that is not followed, and forgets what it may change.
func (in *Interp) skip(f *Function, call *Call) Value {
	if self, ok := call.Arg(0).Value.(*Instance); ok && f.owner != nil {
		for name, c := range self.attrs.cells {
			if f.Source.Writes("self." + name) {
				in.Store(c, &Unknown{})
			}
		}
	}
	return in.unfollowed(f, call)
}

// enter runs a function's body.
func (in *Interp) enter(f *Function, call *Call) Value {
	caller := in.frame
	if caller.nesting >= maxCallDepth || in.active[f.Source] >= maxRecursion || !f.tree().Exists() || !in.Spend(4) {
		return in.skip(f, call)
	}
	callee := &frame{
		scope: in.newScope(f.parent), caller: caller, function: f, nesting: caller.nesting + 1, sidestep: caller.sidestep,
		eager: in.host.Marks(f.Source)&Builds != 0 || caller.eager && caller.function != nil,
	}
	if f.owner != nil {
		callee.self = call.Arg(0).Value
		if self, ok := callee.self.(*Instance); ok && self.ran != nil {
			self.ran[f.Source] = true
		}
	}
	in.active[f.Source]++
	in.frame = callee
	defer func() { in.frame = caller; in.active[f.Source]-- }()

	defer func() { in.followed[f.Source] = in.followed[f.Source] || !in.Quiet && in.steps > 0 }()

	if len(in.path) == 0 && !in.Quiet && !in.Expecting && caller.function == nil && !call.blind {
		defer func() {
			in.exhausted[f.Source] = in.steps > 0 && callee.sidestep == 0 && !f.tree().Field("parameters").Named(0).Exists()
		}()
	}
	in.bindParameters(f, call)
	body := f.tree().Field("body")
	if f.node.Kind() == "lambda" {
		return in.eval(body)
	}
	result := in.replace(in.block(body.Named(0)), onward, None)
	switch {
	case callee.yielded == nil:
		return result
	case f.isFixture() || f.decoratedWith("contextmanager"):
		return callee.yielded
	}
	return &Unknown{}
}

func (in *Interp) bindParameters(f *Function, call *Call) {
	rest := *call.Args
	keywords := slices.Clone(call.Keywords)
	for p := range f.tree().Field("parameters").NamedChildren() {
		switch name := parameterName(p); name.Kind() {
		case "list_splat_pattern":
			packed := rest
			packed.Span = call.ArgsSpan
			in.bind(name.Named(0).Text(), &packed)
			rest = Tuple{}
		case "keyword_separator":
			rest = Tuple{}
		case "dictionary_splat_pattern":
			content := &table{open: call.OpenKeywords || call.blind}
			for _, keyword := range keywords {
				content.keys, content.values = append(content.keys, Item{Value: Text(keyword.Keyword)}), append(content.values, keyword.Item)
			}
			in.bind(name.Named(0).Text(), &Dict{content: in.NewCell(content)})
		case "identifier":
			var v Value
			var origin source.Span
			given := slices.IndexFunc(keywords, func(k Keyword) bool { return k.Keyword == name.Text() })
			switch {
			case len(rest.Items) > 0:
				v, origin, rest.Items = rest.Items[0].Value, rest.Items[0].Span, rest.Items[1:]
			case given >= 0:
				v, origin = keywords[given].Value, keywords[given].Span
				keywords = slices.Delete(keywords, given, given+1)
			case call.blind:
				v = in.blindParameter(f, name.Text(), p.Field("value"))
			case rest.Open || call.OpenKeywords:
				v = in.orDefaultNames(&Unknown{}, p.Field("value"))
			case f.defaults != nil:
				v = f.defaults[name.Text()]
			default:
				v = in.eval(p.Field("value"))
			}
			in.bindItem(name.Text(), Item{Value: v, Span: origin})
		}
	}
}
