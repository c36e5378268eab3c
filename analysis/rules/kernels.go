package rules

import (
	"fmt"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

// checkKernel reports parameters that cannot reach a kernel intact, whoever launches it.
func checkKernel(f *fact.Function) (findings []Finding) {
	if f.Space != abi.Kernel || !f.Defined() || !isEmitted(f) || f.Intended {
		return nil
	}
	add := func(finding Finding) {
		finding.Severity, finding.anchor, finding.language = max(finding.Severity, abi.Warning), f.Span, f.Language
		findings = append(findings, finding)
	}
	for i, param := range f.Params {
		if traits := param.Type.CXX; traits != nil && traits.NotForKernels != "" && param.Type.Kind != abi.Pointer {
			add(forbiddenClass(f, i))
		} else if param.HostType != nil && param.HostType.Known() && param.Type.Known() {
			add(splitLayout(f, i))
		}
	}
	if finding, over := overLimit(f); over {
		add(finding)
	}
	return findings
}

func forbiddenClass(f *fact.Function, i int) Finding {
	param := f.Params[i]
	finding := Finding{
		Rule: kernelParameterClass, Span: param.Span.Or(f.Span),
		Message: fmt.Sprintf("%s may not be passed to a kernel: %s", quote(param.Type.Name), param.Type.CXX.NotForKernels),
		Note: "Its bytes are copied as the host made them, and mean something else on the device. " +
			"Pass plain data, and construct the object in device code.",
	}
	finding.relate(fact.OriginOf(param.Type).Span, quote(param.Type.Name)+" is defined here")
	return finding
}

func splitLayout(f *fact.Function, i int) Finding {
	param := f.Params[i]
	finding := Finding{
		Rule: hostDeviceLayout, Severity: abi.Error, Span: param.Span.Or(f.Span),
		Message: fmt.Sprintf("The host and the device lay out %s differently: %s", quote(param.Type.Name), param.HostWhy),
		Note: "The launch copies the host's bytes, and the kernel reads them by its own layout, with no error. " +
			"Give the type one layout in both passes.",
	}
	if offset, differ := firstDifference(param.HostType, param.Type); differ {
		finding.Table = layoutTable("host", param.HostType, "device", param.Type, offset)
	}
	finding.relate(fact.OriginOf(param.Type).Span, quote(param.Type.Name)+" is defined here")
	return finding
}

func overLimit(f *fact.Function) (finding Finding, over bool) {
	prototype, limit := f.Prototype(), abi.ParamLimit(f.Target)
	offsets, size := prototype.Offsets() // an unknown parameter counts as 0, so this is a lower bound
	if limit == 0 || size <= limit {
		return Finding{}, false
	}
	largest := 0
	for i, slot := range prototype.Params {
		if slot.Size > prototype.Params[largest].Size {
			largest = i
		}
	}
	slot := prototype.Params[largest]
	return Finding{
		Rule: parameterSpace, Severity: abi.Error, Span: f.Param(slot.Param).Span.Or(f.Span),
		Message: fmt.Sprintf("The parameters of %s take %d bytes with padding, over the limit of %d", quote(f.Name), size, limit),
		Sides: []Side{
			{Label: compilerName(f), Text: fmt.Sprintf("%s at offset %d", prototype.DeclareParam(largest), offsets[largest])},
			{Label: f.Target.Arch.String(), Text: fmt.Sprintf("at most %d bytes", limit)},
		},
		Note: "ptxas rejects the kernel. Pass " + parameterName(f.Params, slot.Param) + " through a pointer.",
	}, true
}
