package pair

import (
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/shield"
	"github.com/abilsp/abilsp/analysis/source"
)

// oneModule is a Survey in which every module is the same unit.
type oneModule struct {
	Survey
	unit *Unit
}

func (m oneModule) Resolve(*fact.Module) ([]*Unit, string) { return []*Unit{m.unit}, "" }

var (
	single, double = abi.NewFloat("float", 4, abi.IEEE), abi.NewFloat("double", 8, abi.IEEE)
	somewhere      = source.NewFile("/app/main.py", "run()").Span(0, 3)
)

func values(types ...*abi.Type) (list []fact.Value) {
	for _, t := range types {
		list = append(list, fact.Value{Value: abi.Value{Type: t}})
	}
	return list
}

func caseOf(space abi.Space, name string, types ...*abi.Type) *fact.Call {
	lookup := &fact.Lookup{Span: somewhere, Space: space, Module: &fact.Module{}, Names: []fact.Name{{Text: name}}}
	return &fact.Call{Span: somewhere, Convention: abi.KernelLink, Lookup: lookup, Args: values(types...)}
}

func TestAGroupIsAtFaultOnlyIfNoCaseFits(t *testing.T) {
	module := NewUnit(&fact.Facts{Symbols: []*fact.Symbol{
		{LinkName: "f32", Space: abi.Kernel, Params: values(single)},
		{LinkName: "f64", Space: abi.Kernel, Params: values(double)},
		{LinkName: "gain", Space: abi.DeviceVariable, Params: values(single)},
	}})
	launch := func(name string, types ...*abi.Type) *fact.Call { return caseOf(abi.Kernel, name, types...) }
	for name, test := range map[string]struct {
		groups []fact.Group
		faults int
	}{
		"one case fits":           {[]fact.Group{{launch("f32", double), launch("f64", double)}}, 0},
		"each case is certain":    {[]fact.Group{{launch("f32", double)}, {launch("f64", double)}}, 1},
		"no case fits":            {[]fact.Group{{launch("f32", double), launch("f64", single)}}, 2},
		"a missing kernel may":    {[]fact.Group{{launch("f32", double), launch("f16", double)}}, 0},
		"but not in their number": {[]fact.Group{{launch("f32"), launch("f16")}}, 1},
		"a variable that fits":    {[]fact.Group{{caseOf(abi.DeviceVariable, "gain", single)}}, 0},
		"a variable that doesn't": {[]fact.Group{{caseOf(abi.DeviceVariable, "gain", double)}}, 1},
	} {
		caller := NewUnit(&fact.Facts{Sites: []*fact.Site{{Span: somewhere, Groups: test.groups}}})
		var guard shield.Shield
		boundaries, faults := Join([]*Unit{caller}, oneModule{unit: module}, "", &guard).Boundaries, 0
		if len(boundaries) != 1 || boundaries[0].Unchecked != "" {
			t.Fatalf("%s: not one checked boundary: %v", name, guard.Failures)
		}
		for _, pairing := range boundaries[0].Pairings {
			faults += len(pairing.Mismatches)
		}
		if faults != test.faults {
			t.Errorf("%s: %d faults, want %d", name, faults, test.faults)
		}
	}
}
