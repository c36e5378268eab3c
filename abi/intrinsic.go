package abi

import (
	"regexp"
	"strings"
)

// Role is what an intrinsic demands of an operand.
type Role uint8

// The roles of an operand.
const (
	Free      Role = iota // any value
	Mask                  // any value but 0
	Width                 // a power of two from 1 to 32, which may be a run-time value
	Mode                  // a constant from 0 to 3
	Immediate             // any constant
)

// An IntrinsicOperand is one operand of an Intrinsic.
type IntrinsicOperand struct {
	Name string
	Role Role
}

// An Intrinsic is a warp operation or a builtin with demands on its operands or its target.
type Intrinsic struct {
	Name     string
	Operands []IntrinsicOperand
	Modes    []string // the meaning of each value of a Mode operand

	Since, Until Arch   // the first architecture that has it, and the first that no longer does; 0 for no bound
	Instead      string // what to use past Until, or in a release without it

	// FoldedCrashesFrom is the first architecture for which NVVM crashes on a mode that only the optimiser would make
	// constant; 0 if there is none.
	FoldedCrashesFrom Arch
	// BrokenIn is the releases whose own implementation passes such a mode.
	BrokenIn Releases
	// MissingIn is the releases whose backend does not know it.
	MissingIn Releases
	// RemovedIn is the releases of a library that no longer have it.
	RemovedIn Releases
	// NotYetIn is the releases of a library from before it was added.
	NotYetIn Releases
	// MisnumberedIn is the releases whose own implementation passes the mode of another shuffle.
	MisnumberedIn Releases
}

// AsmImmediate stands for an inline assembly operand under the "n" constraint.
var AsmImmediate = &Intrinsic{Name: "asm", Operands: operands(`"n":immediate`)}

// operands reads a list such as "mask:mask value".
func operands(list string) []IntrinsicOperand {
	roles := map[string]Role{"mask": Mask, "width": Width, "mode": Mode, "immediate": Immediate}
	var parsed []IntrinsicOperand
	for operand := range strings.FieldsSeq(list) {
		name, role, _ := strings.Cut(operand, ":")
		parsed = append(parsed, IntrinsicOperand{name, roles[role]})
	}
	return parsed
}

var (
	shuffleModes = []string{"idx", "up", "down", "bfly"}
	voteModes    = []string{"all", "any", "uni", "ballot"}
)

// intrinsicRows gives each group of names its demands. Python and Rust names carry their library's path.
var intrinsicRows = []struct {
	names string
	Intrinsic
}{
	{"__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync", Intrinsic{Operands: operands("mask:mask value lane width:width")}},
	{"__all_sync __any_sync __uni_sync __ballot_sync", Intrinsic{Operands: operands("mask:mask predicate")}},
	{"__syncwarp", Intrinsic{Operands: operands("mask:mask")}},
	{"__match_any_sync", Intrinsic{Operands: operands("mask:mask value"), Since: 70}},
	{"__match_all_sync", Intrinsic{Operands: operands("mask:mask value predicate"), Since: 70}},
	{"__reduce_add_sync __reduce_min_sync __reduce_max_sync __reduce_and_sync __reduce_or_sync __reduce_xor_sync",
		Intrinsic{Operands: operands("mask:mask value"), Since: 80}},
	{"__shfl __shfl_up __shfl_down __shfl_xor", Intrinsic{Operands: operands("value lane width:width"), Until: 70, Instead: "its `_sync` form"}},
	{"__all __any __ballot", Intrinsic{Operands: operands("predicate"), Until: 70, Instead: "its `_sync` form"}},
	{"ptx.shfl ptx.vote", Intrinsic{Until: 70, Instead: "its `.sync` form"}},
	{"__nvvm_shfl_sync_idx_i32 __nvvm_shfl_sync_up_i32 __nvvm_shfl_sync_down_i32 __nvvm_shfl_sync_bfly_i32 " +
		"__nvvm_shfl_sync_idx_f32 __nvvm_shfl_sync_up_f32 __nvvm_shfl_sync_down_f32 __nvvm_shfl_sync_bfly_f32",
		Intrinsic{Operands: operands("mask:mask value lane clamp")}},
	{"__nvvm_vote_all_sync __nvvm_vote_any_sync __nvvm_vote_uni_sync __nvvm_vote_ballot_sync", Intrinsic{Operands: operands("mask:mask predicate")}},
	{"__nvvm_bar_warp_sync", Intrinsic{Operands: operands("mask:mask")}},
	{"__nvvm_cp_async_wait_group __nvvm_pm_event_mask", Intrinsic{Operands: operands("n:immediate")}},

	{"llvm.nvvm.shfl.sync.i32", Intrinsic{Operands: operands("mask:mask mode:mode value lane clamp"), Modes: shuffleModes,
		FoldedCrashesFrom: 100, MissingIn: Releases{Family: Rustc}}},
	{"llvm.nvvm.vote.sync", Intrinsic{Operands: operands("mask:mask mode:mode predicate"), Modes: voteModes}},
	{"llvm.nvvm.bar.warp.sync", Intrinsic{Operands: operands("mask:mask")}},
	{"llvm.nvvm.membar", Intrinsic{Operands: operands("flags:immediate")}},

	{"numba.cuda.shfl_sync_intrinsic", Intrinsic{Operands: operands("mask:mask mode:mode value lane clamp"), Modes: shuffleModes,
		FoldedCrashesFrom: 100, BrokenIn: Releases{Family: NumbaCUDA, Until: Version{0, 10}},
		RemovedIn: Releases{Family: NumbaCUDA, From: Version{0, 10}}, Instead: "`cuda.shfl_sync` and its kin"}},
	{"numba.cuda.vote_sync_intrinsic", Intrinsic{Operands: operands("mask:mask mode:mode predicate"), Modes: voteModes,
		RemovedIn: Releases{Family: NumbaCUDA, From: Version{0, 21, 2}}, Instead: "`cuda.all_sync` and its kin"}},
	{"numba.cuda.shfl_sync numba.cuda.shfl_up_sync numba.cuda.shfl_down_sync numba.cuda.shfl_xor_sync",
		Intrinsic{Operands: operands("mask:mask value lane"), FoldedCrashesFrom: 100, BrokenIn: Releases{Family: NumbaCUDA, Until: Version{0, 10}}}},
	{"numba.cuda.all_sync numba.cuda.any_sync numba.cuda.eq_sync numba.cuda.ballot_sync", Intrinsic{Operands: operands("mask:mask predicate")}},
	{"numba.cuda.match_any_sync numba.cuda.match_all_sync", Intrinsic{Operands: operands("mask:mask value"), Since: 70}},
	{"numba.cuda.declare_device(abi=)", Intrinsic{NotYetIn: Releases{Family: NumbaCUDA, Until: Version{0, 27}}, Instead: "Numba's own convention"}},
	{"numba.cuda.syncwarp", Intrinsic{Operands: operands("mask:mask")}},

	{"cuda_std::warp::warp_shuffle_up cuda_std::warp::warp_shuffle_down cuda_std::warp::warp_shuffle_idx",
		Intrinsic{Operands: operands("mask:mask value lane width:width"), MisnumberedIn: Releases{RustCUDA, Version{2025, 1, 27}, Version{2026, 2, 26}}}},
	{"cuda_std::warp::warp_shuffle_xor", Intrinsic{Operands: operands("mask:mask value lane width:width")}},
	{"cuda_std::warp::warp_match_any cuda_std::warp::warp_match_all cuda_std::warp::warp_reduce", Intrinsic{Operands: operands("mask:mask value")}},
	{"cuda_std::warp::warp_vote_all cuda_std::warp::warp_vote_any cuda_std::warp::warp_vote_ballot", Intrinsic{Operands: operands("mask:mask predicate")}},
	{"cuda_std::warp::sync_warp cuda_device::warp::sync_mask", Intrinsic{Operands: operands("mask:mask")}},
}

var intrinsicsByName = func() map[string]*Intrinsic {
	byName := map[string]*Intrinsic{}
	for _, row := range intrinsicRows {
		for name := range strings.FieldsSeq(row.names) {
			row.Name = name
			byName[name] = new(row.Intrinsic)
		}
	}
	return byName
}()

// IntrinsicsUnder lists the names of the intrinsics that start with a prefix, without it.
func IntrinsicsUnder(prefix string) (names []string) {
	for name := range intrinsicsByName {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

// intrinsicPatterns covers the families that are too large to list.
var intrinsicPatterns = []struct {
	prefix   string
	pattern  *regexp.Regexp
	operands string
}{
	{"__", regexp.MustCompile(`^__[hibd]?mma_\w+_(ld|st)_\w+$`), "destination source stride layout:immediate"},
	{"__", regexp.MustCompile(`^__bmma_\w+_mma_\w+$`), "d a b c layout:immediate"},
	{"__", regexp.MustCompile(`^__[hid]?mma_\w+_mma_\w+$`), "d a b c layout:immediate saturate:immediate"},
	{"cuda_device::", regexp.MustCompile(`^cuda_device::warp::(shuffle|match|all|any|ballot)\w*_sync$`), "mask:mask value"},
	{"llvm.", regexp.MustCompile(`^llvm\.nvvm\.shfl\.sync\.(idx|up|down|bfly)\.\w+$`), "mask:mask value lane clamp"},
	{"llvm.", regexp.MustCompile(`^llvm\.nvvm\.vote\.(all|any|uni|ballot)\.sync$`), "mask:mask predicate"},
}

// LookupIntrinsic finds an intrinsic by its full name, or gives nil.
func LookupIntrinsic(name string) *Intrinsic {
	if intrinsic := intrinsicsByName[name]; intrinsic != nil {
		return intrinsic
	}
	for _, family := range intrinsicPatterns {
		if strings.HasPrefix(name, family.prefix) && family.pattern.MatchString(name) {
			return &Intrinsic{Name: name, Operands: operands(family.operands)}
		}
	}
	return nil
}
