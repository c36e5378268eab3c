package rules

import (
	"fmt"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
)

const warpSize = 32

// The rules for intrinsics.
var (
	warpMode = &Rule{"warp-mode", "A shuffle or vote whose mode is not a constant from 0 to 3", func(p *Pass) {
		onOperand(abi.Mode, checkMode)(p)
		p.reportTargets(checkRelease)
	}}
	warpWidth            = &Rule{"warp-width", "A shuffle width that is not a power of two up to 32", onOperand(abi.Width, checkWidth)}
	warpMask             = &Rule{"warp-mask", "A warp operation with an empty mask", onOperand(abi.Mask, checkMask)}
	immediateOperand     = &Rule{"immediate-operand", "A run-time value where a constant is required", onOperand(abi.Immediate, checkImmediate)}
	intrinsicUnavailable = &Rule{"intrinsic-unavailable", "An intrinsic that the target lacks", func(p *Pass) { p.reportTargets(checkTarget) }}
)

// An operandCheck gives a finding without a message for an operand that is right.
type operandCheck func(*fact.IntrinsicCall, fact.Operand) Finding

func onOperand(role abi.Role, check operandCheck) func(*Pass) {
	return func(p *Pass) {
		p.reportIntrinsics(func(call *fact.IntrinsicCall) []Finding { return checkOperands(call, role, check) })
	}
}

func checkOperands(call *fact.IntrinsicCall, role abi.Role, check operandCheck) (findings []Finding) {
	for _, operand := range call.Operands {
		if operand.Index >= len(call.Intrinsic.Operands) || call.Intrinsic.Operands[operand.Index].Role != role {
			continue
		}
		if f := check(call, operand); f.Message != "" {
			f.Span = operand.Span.Or(call.Span)
			if f.Span.Path() != call.Span.Path() || f.Span.File.LineAt(f.Span.Start) != call.Span.File.LineAt(call.Span.Start) {
				f.relate(call.Span, "It reaches "+intrinsicName(call)+" here")
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// reportTargets reports the intrinsics that cannot work with any operands, unless a wrong mode is reported for them.
func (p *Pass) reportTargets(check func(*fact.IntrinsicCall) Finding) {
	p.reportIntrinsics(func(call *fact.IntrinsicCall) []Finding {
		f := check(call)
		if f.Span = call.Span; f.Message == "" || len(checkOperands(call, abi.Mode, checkMode)) > 0 {
			return nil
		}
		return []Finding{f}
	})
}

func (p *Pass) reportIntrinsics(check func(*fact.IntrinsicCall) []Finding) {
	for _, call := range p.Intrinsics {
		if call.Tolerated {
			continue
		}
		p.guard.Run(call.Span, func() {
			for _, f := range check(call) {
				isCXX := !strings.ContainsAny(call.Intrinsic.Name, ".:")
				if f.anchor = call.Span; isCXX && fact.LanguageOf(f.Span.Path()) == fact.Python {
					f.language = fact.CXX
				}
				p.Report(f)
			}
		})
	}
}

func isKnown(operand fact.Operand) bool {
	return operand.Value != nil && (operand.Constness == fact.Constant || operand.Constness == fact.Folded)
}

func checkMask(call *fact.IntrinsicCall, operand fact.Operand) Finding {
	if !isKnown(operand) || uint32(*operand.Value) != 0 {
		return Finding{}
	}
	return Finding{
		Severity: abi.Error, Message: "The mask of " + intrinsicName(call) + " is 0, so it names no thread, not even the caller",
		Note: "No compiler objects, and the result is undefined. Pass the lanes that take part: 0xffffffff for a whole warp.",
	}
}

func checkWidth(call *fact.IntrinsicCall, operand fact.Operand) Finding {
	if !isKnown(operand) || *operand.Value > 0 && warpSize%*operand.Value == 0 {
		return Finding{}
	}
	return Finding{
		Severity: abi.Error,
		Message:  fmt.Sprintf("The width of %s is %d, but must be 1, 2, 4, 8, 16 or 32", intrinsicName(call), *operand.Value),
		Note:     "No compiler objects, and lanes read from the wrong neighbours. Round it up to a power of two, and mask the rest.",
	}
}

func intrinsicName(call *fact.IntrinsicCall) string {
	return quote(strings.TrimPrefix(strings.TrimPrefix(call.Intrinsic.Name, "numba."), "ptx."))
}

// checkTarget reports an intrinsic that cannot work on the target, whatever its operands.
func checkTarget(call *fact.IntrinsicCall) Finding {
	intrinsic, name, arch, toolchain := call.Intrinsic, intrinsicName(call), call.Target.Arch, call.Target.Toolchain
	f := Finding{Severity: abi.Error}
	switch {
	case intrinsic.MissingIn.Has(toolchain):
		f.Message = fmt.Sprintf("%s belongs to libnvvm, and the backend of %s does not know it", name, toolchain)
		f.Note = "It becomes a call that ptxas cannot parse. Use the intrinsic of one mode, such as `llvm.nvvm.shfl.sync.down.i32`."
	case intrinsic.RemovedIn.Has(toolchain) && toolchain != abi.Newest(toolchain.Family): // with no pin, any release may be in use
		f.Message = fmt.Sprintf("%s was removed in %s, and the project uses %s", name,
			abi.Toolchain{Family: toolchain.Family, Version: intrinsic.RemovedIn.From}, toolchain)
		f.Note = fmt.Sprintf("Compiling the kernel raises an error. Use %s.", intrinsic.Instead)
	case intrinsic.NotYetIn.Has(toolchain):
		added := abi.Toolchain{Family: toolchain.Family, Version: intrinsic.NotYetIn.Until}
		f.Message = fmt.Sprintf("%s came with %s, and the project uses %s", name, added, toolchain)
		f.Note = fmt.Sprintf("The call raises an error. Use %s or later, or %s.", added, intrinsic.Instead)
	case intrinsic.Until != 0 && arch >= intrinsic.Until:
		f.Message = fmt.Sprintf("%s does not exist from %s on, and the target is %s", name, intrinsic.Until, arch)
		f.Note = fmt.Sprintf("The build fails. Use %s, or name an older target with `--arch`.", intrinsic.Instead)
	case arch < intrinsic.Since && call.ArchKnown: // with no target named, the project may well build for a newer one
		f.Message = fmt.Sprintf("%s needs %s, and the target is %s", name, intrinsic.Since, arch)
		f.Note = "The build fails. Guard it by the architecture, or name a newer target with `--arch`."
	default:
		return Finding{}
	}
	return f
}

// checkRelease reports an intrinsic whose mode the library itself gets wrong in the release at hand.
func checkRelease(call *fact.IntrinsicCall) Finding {
	intrinsic, name, arch, toolchain := call.Intrinsic, intrinsicName(call), call.Target.Arch, call.Target.Toolchain
	f := Finding{Severity: abi.Error}
	switch {
	case checkTarget(call).Message != "":
	case intrinsic.BrokenIn.Has(toolchain) && arch >= intrinsic.FoldedCrashesFrom:
		f.Message = fmt.Sprintf("%s gives NVVM a mode that is not a constant in %s, which crashes it for %s", toolchain, name, arch)
		f.Note = fmt.Sprintf("Python dies with a segmentation fault while compiling. Use %s or later.",
			abi.Toolchain{Family: toolchain.Family, Version: intrinsic.BrokenIn.Until})
	case intrinsic.MisnumberedIn.Has(toolchain):
		f.Severity = abi.Warning // a checkout's date is only an estimate
		f.Message = fmt.Sprintf("%s gives NVVM the mode of another shuffle in %s", toolchain, name)
		f.Note = fmt.Sprintf("Up runs as idx, down as up, and idx as down, with no error. Use %s or later.",
			abi.Toolchain{Family: toolchain.Family, Version: intrinsic.MisnumberedIn.Until})
	default:
		return Finding{}
	}
	return f
}

func checkMode(call *fact.IntrinsicCall, operand fact.Operand) Finding {
	intrinsic, name := call.Intrinsic, intrinsicName(call)
	modes := make([]string, len(intrinsic.Modes))
	for i, mode := range intrinsic.Modes {
		modes[i] = fmt.Sprintf("%d %s", i, mode)
	}
	f := Finding{Severity: abi.Error, Sides: []Side{
		{Label: "passed", Text: strings.Trim(quote(operand.Span.Text()), "`")},
		{Label: "NVVM needs", Text: "a constant: " + strings.Join(modes, ", ")},
	}}
	const cure = "Write the mode as a literal, with one call for each mode."
	switch {
	case isKnown(operand) && (*operand.Value < 0 || *operand.Value >= int64(len(modes))):
		f.Message = fmt.Sprintf("The mode of %s is %d, but must be from 0 to %d", name, *operand.Value, len(modes)-1)
		f.Note = `NVVM stops with "unsupported operation", or crashes. Pass one of the four modes.`
	case operand.Constness == fact.Runtime:
		f.Message = "The mode of " + name + " is a run-time value, but must be a constant"
		f.Note = "NVVM dies with a segmentation fault and no message. " + cure
	case operand.Constness == fact.Folded:
		f.Message = "The mode of " + name + " is a constant only after optimisation"
		switch from := intrinsic.FoldedCrashesFrom; {
		case from == 0:
			f.Severity, f.Note = abi.Warning, "It compiles only as long as the optimiser folds it; NVVM crashes if not. "+cure
		case call.Target.Arch < from:
			f.Severity, f.Note = abi.Warning, fmt.Sprintf("The optimiser saves it for %s, but NVVM crashes on it from %s on. %s", call.Target.Arch, from, cure)
		default:
			f.Note = fmt.Sprintf("For %s, NVVM dies with a segmentation fault and no message. %s", call.Target.Arch, cure)
		}
	default:
		return Finding{}
	}
	return f
}

func checkImmediate(call *fact.IntrinsicCall, operand fact.Operand) Finding {
	what := fmt.Sprintf("Operand %d of %s (%s)", operand.Index+1, intrinsicName(call), call.Intrinsic.Operands[operand.Index].Name)
	if call.Intrinsic == abi.AsmImmediate {
		what = "An immediate operand of inline assembly"
	}
	const cure = "Pass a literal, a constant or a template argument."
	f := Finding{Severity: abi.Error, Note: "The build fails. " + cure}
	switch operand.Constness {
	case fact.Runtime:
		f.Message = what + " must be a constant, but this is a run-time value"
	case fact.Folded:
		f.Message = what + " must be a constant, but this is not one to the compiler's front end"
		if call.Target.Toolchain.Family == abi.Clang && call.Intrinsic == abi.AsmImmediate {
			f.Severity, f.Note = abi.Warning, "clang accepts it only when it optimises, and nvcc never does. "+cure
		}
	default:
		return Finding{}
	}
	return f
}
