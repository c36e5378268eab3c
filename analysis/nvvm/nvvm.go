// Package nvvm reads the intrinsic calls of NVVM IR into facts.
package nvvm

import (
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// Relevant tells by a byte search whether a file can hold anything to check.
func Relevant(file *source.File) bool {
	return strings.Contains(file.Text, "llvm.nvvm.shfl") || strings.Contains(file.Text, "llvm.nvvm.vote") ||
		strings.Contains(file.Text, "llvm.nvvm.membar")
}

// Read gives the facts of a unit.
func Read(unit fact.Unit, _ fact.Files) *fact.Facts {
	facts := &fact.Facts{Partial: "the functions of NVVM IR are not listed"}
	m := parse(unit.File.Text)
	j := judge{module: m}
	for _, site := range m.calls {
		intrinsic := abi.LookupIntrinsic(strings.Trim(site.callee.text, `@"`))
		if intrinsic == nil || len(site.args) != len(intrinsic.Operands) {
			continue
		}
		call := &fact.IntrinsicCall{Intrinsic: intrinsic, Span: site.callee.span(unit.File), Target: unit.Target,
			ArchKnown: unit.Arch != 0 || unit.Settings != nil && unit.Settings.ArchNamed}
		for i, operand := range intrinsic.Operands {
			if operand.Role == abi.Free {
				continue
			}
			for _, v := range j.verdicts(site, site.args[i]) {
				call.Operands = append(call.Operands, fact.Operand{Index: i, Span: v.at.span(unit.File), Constness: v.constness, Value: v.number})
			}
		}
		facts.Intrinsics = append(facts.Intrinsics, call)
	}
	return facts
}
