// Package rules turns joined facts into findings. Each rule is one value, with a stable code and its own explanation.
package rules

import (
	"cmp"
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/shield"
	"github.com/abilsp/abilsp/analysis/source"
)

// A Rule is one kind of fault. Its explanation is the file of its code under explain/.
type Rule struct {
	Code    string
	Summary string
}

// The rules for a caller against a function.
var (
	argumentCount      = &Rule{"argument-count", "Too few or too many arguments"}
	argumentOrder      = &Rule{"argument-order", "Two arguments in each other's place"}
	argumentRefused    = &Rule{"argument-refused", "A value that the launcher raises on"}
	argumentMisplaced  = &Rule{"argument-misplaced", "An argument packed at another offset than the kernel reads"}
	scalarClass        = &Rule{"scalar-class", "An integer against a float"}
	scalarWidth        = &Rule{"scalar-width", "A number of another size"}
	pointerValue       = &Rule{"pointer-value", "A pointer against a value"}
	pointerTruncated   = &Rule{"pointer-truncated", "An address cut to 32 bits"}
	pointeeType        = &Rule{"pointee-type", "An array of another element type"}
	stridedView        = &Rule{"strided-view", "A strided view passed as a bare pointer"}
	structLayout       = &Rule{"struct-layout", "A struct laid out differently on the two sides"}
	unspecifiedLayout  = &Rule{"unspecified-layout", "A Rust type without repr(C) at a boundary"}
	resultType         = &Rule{"result-type", "A result read as another type"}
	scalarAggregate    = &Rule{"scalar-aggregate", "A scalar against a struct in a device call"}
	aggregateAlignment = &Rule{"aggregate-alignment", "A by-value struct aligned differently in a device call"}
	callingConvention  = &Rule{"calling-convention", "Numba's calling convention against C's"}
	nameNotFound       = &Rule{"name-not-found", "A name that the module lacks"}
	nameMangled        = &Rule{"name-mangled", "A name lost to C++ mangling"}
)

// The rules for one function under its compiler.
var (
	aggregateFlattened   = &Rule{"aggregate-flattened", "A compiler splits a struct that C++ passes whole"}
	aggregateByPointer   = &Rule{"aggregate-by-pointer", "A compiler passes or returns a struct through a hidden pointer"}
	alignmentDropped     = &Rule{"alignment-dropped", "A compiler drops a parameter's alignment"}
	parameterNotCopied   = &Rule{"parameter-not-copied", "A kernel gets a pointer where CUDA promises a copy"}
	compilerCrash        = &Rule{"compiler-crash", "A signature that a compiler release cannot compile"}
	hostDeviceLayout     = &Rule{"host-device-layout", "A kernel parameter laid out differently by the host and the device"}
	parameterSpace       = &Rule{"parameter-space", "Kernel parameters over the target's limit"}
	kernelParameterClass = &Rule{"kernel-parameter-class", "A class that may not cross to a kernel"}
)

// The rules for intrinsics.
var (
	warpMode             = &Rule{"warp-mode", "A shuffle or vote whose mode is not a constant from 0 to 3"}
	warpWidth            = &Rule{"warp-width", "A shuffle width that is not a power of two up to 32"}
	warpMask             = &Rule{"warp-mask", "A warp operation with an empty mask"}
	immediateOperand     = &Rule{"immediate-operand", "A run-time value where a constant is required"}
	intrinsicUnavailable = &Rule{"intrinsic-unavailable", "An intrinsic that the target lacks"}
)

// All lists every rule, in the order of the manual.
var All = []*Rule{
	argumentCount, argumentOrder, argumentRefused, argumentMisplaced, scalarClass, scalarWidth, pointerValue,
	pointerTruncated, pointeeType, stridedView, structLayout, unspecifiedLayout, resultType, scalarAggregate,
	aggregateAlignment, callingConvention, nameNotFound, nameMangled,
	aggregateFlattened, aggregateByPointer, alignmentDropped, parameterNotCopied, compilerCrash, hostDeviceLayout,
	parameterSpace, kernelParameterClass,
	warpMode, warpWidth, warpMask, immediateOperand, intrinsicUnavailable,
}

// Codes lists the code of every rule.
func Codes() []string {
	codes := make([]string, len(All))
	for i, rule := range All {
		codes[i] = rule.Code
	}
	return codes
}

// A Finding is one fault: where it is, both sides, the effect and the cure.
type Finding struct {
	Rule     *Rule
	Severity abi.Severity
	Span     source.Span
	Message  string     // one line
	Sides    []Side     // what each side sends, expects or emits
	Table    [][]string // two layouts side by side, under a row of headings
	Note     string     // the effect, then the cure
	Related  []Related
	Fixes    []*fact.Fix

	// anchor is the call or function that Span belongs to. An ignore comment may stand there too.
	anchor source.Span
	// language is that of the code at Span, which may be a string in a file of another.
	language fact.Language
}

// A Side is one party to a finding.
type Side struct {
	Label string // "nvcc 13.2", "CuPy sends"
	Text  string
	Span  source.Span // may be nowhere
}

// Related is another place that a finding is about.
type Related struct {
	Span    source.Span
	Message string
}

func (f *Finding) relate(span source.Span, message string) {
	if span.Exists() && span != f.Span && !slices.ContainsFunc(f.Related, func(r Related) bool { return r.Span == span }) {
		f.Related = append(f.Related, Related{span, message})
	}
}

func (f *Finding) offer(fix *fact.Fix) {
	if fix != nil {
		f.Fixes = append(f.Fixes, fix)
	}
}

// Run applies every rule. In each file, severities replaces that of a rule's findings, or turns the rule off.
func Run(joined *fact.Joined, severities func(path string) map[string]abi.Severity, guard *shield.Shield) []Finding {
	var findings []Finding
	add := func(place source.Span, check func() []Finding) {
		guard.Run(place, func() { findings = append(findings, check()...) })
	}
	links, explained := linksOf(joined.Boundaries), map[*fact.Pairing]bool{}
	for _, f := range joined.Functions {
		add(f.Span, func() []Finding { return append(checkQuirks(f, links[f], explained), checkKernel(f)...) })
	}
	for _, boundary := range joined.Boundaries {
		add(boundary.Span, func() []Finding { return checkBoundary(boundary, explained) })
	}
	for _, missing := range joined.Missing {
		add(missing.Name.Span, func() []Finding { return []Finding{checkName(missing)} })
	}
	for _, call := range joined.Intrinsics {
		add(call.Span, func() []Finding { return checkIntrinsic(call) })
	}

	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.Rule.Code, b.Rule.Code), cmp.Compare(b.Severity, a.Severity))
	})
	// A header read by many units, or a wrapper reached by many callers, still holds one mistake.
	findings = slices.CompactFunc(findings, func(a, b Finding) bool { return a.Span == b.Span && a.Rule == b.Rule })
	for i := range findings {
		if severity, set := severities(findings[i].Span.Path())[findings[i].Rule.Code]; set {
			findings[i].Severity = severity
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity == abi.Harmless || !f.Span.Exists() || f.ignored() })
}
