package cuda

import (
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/cuda/preprocess"
	"github.com/abilsp/abilsp/analysis/cuda/sema"
	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// hostPass is the unit as the host's compiler sees it. It shares r's tokens unless `__CUDA_ARCH__` made a difference.
func (r *reader) hostPass() *reader {
	if r.program.TouchedArch {
		return newReader(r.unit, r.files, preprocess.HostPass)
	}
	model := abi.CXXModel{Target: r.unit.Target, HostPass: true}
	return &reader{unit: r.unit, files: r.files, outline: r.outline, program: sema.New(r.outline, model)}
}

// compareWithHost runs the host pass where it may differ. That pass decides what a host function takes, and a kernel's
// parameters must be the same in both.
func (r *reader) compareWithHost() {
	if r.unit.Target.Toolchain.Family == abi.NVRTC || passFor(r.unit) != preprocess.DevicePass {
		return
	}
	type place struct {
		span source.Span
		name string
	}
	suspects := map[place][]sema.Function{}
	for _, f := range r.functions {
		if f.Space != abi.Device && !f.Template && !f.Inactive && !f.Uncounted &&
			(r.program.TouchedArch || slices.ContainsFunc(f.Params, mayDifferOnHost) || mayDifferOnHost(f.Result)) {
			key := place{f.Span, f.Decl.Name}
			suspects[key] = append(suspects[key], f)
		}
	}
	if len(suspects) == 0 {
		return
	}
	host := r.hostPass()
	for _, d := range host.outline.Decls {
		if d.Kind != syntax.Function || d.Branch != nil {
			continue
		}
		for _, f := range suspects[place{d.NameSpan(), d.Name}] {
			if twin, ok := host.twinOf(f, d); ok && len(twin.Params) == len(f.Params) {
				adoptHostView(f.Symbol, twin.Symbol, r.program.TouchedArch)
			}
		}
	}
	r.excuseDeviceLaunches(host)
	if host.outline != r.outline {
		host.outline.Release()
	}
}

// excuseDeviceLaunches forgets the host's view of the kernels that only device code launches: no host bytes reach them.
func (r *reader) excuseDeviceLaunches(host *reader) {
	var split []sema.Function
	var names []string
	for _, f := range r.functions {
		if slices.ContainsFunc(f.Params, func(param fact.Value) bool { return param.HostType != nil }) {
			split, names = append(split, f), append(names, f.Decl.Name)
		}
	}
	if len(split) == 0 {
		return
	}
	onDevice, onHost := r.program.Explore(names, false).OnDevice, map[string]bool{}
	for d, used := range host.program.Explore(names, false).OnHost {
		onHost[d.Name] = onHost[d.Name] || used
	}
	for _, f := range split {
		if onDevice[f.Decl] && !onHost[f.Decl.Name] {
			for i := range f.Params {
				f.Params[i].HostType, f.Params[i].HostWhy = nil, ""
			}
		}
	}
}

func mayDifferOnHost(value fact.Value) bool {
	t := value.Type
	if t.Kind == abi.Pointer {
		t = t.Elem
	}
	return abi.MayDifferOnHost(t)
}

// twinOf is f in this pass, where d is the declaration at its place.
func (r *reader) twinOf(f sema.Function, d *syntax.Decl) (sema.Function, bool) {
	if described := r.program.Describe(d); len(described) > 0 && !described[0].Template {
		return described[0], true
	}
	return r.program.Instance(f.Name)
}

func adoptHostView(f, onHost *fact.Symbol, touchedArch bool) {
	if f.Space == abi.HostSide {
		f.Params, f.Result = onHost.Params, onHost.Result
		return
	}
	for i := range f.Params {
		param, hostType := &f.Params[i], onHost.Params[i].Type
		if param.HostWhy = abi.HostDiffers(param.Type, hostType); param.HostWhy != "" {
			param.HostType = hostType
			if touchedArch && !abi.MayDifferOnHost(param.Type) {
				param.HostWhy = "its definition depends on `__CUDA_ARCH__`"
			}
		}
	}
}
