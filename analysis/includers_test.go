package analysis

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/analysis/config"
	"github.com/abilsp/abilsp/analysis/fact"
)

func TestOnlyIncludersOfHeavyHeadersAreSkipped(t *testing.T) {
	const include = "#include \"library.cuh\"\n"
	sources := []struct {
		name, text string
		skipped    bool
		finding    string
	}{
		{"a_bare", include, true, ""},
		{"b_host_code", include + "int main() { return 0; }", true, ""},
		{"c_own_kernel", include + "__global__ void own(Big big) {}", false, "c_own_kernel.cu"},
		{"d_stamp", include + "STAMP_BIG(stamped)", false, "d_stamp.cu"},
		{"e_pasted_stamp", include + "STAMP_OF(BIG, pasted)", false, "e_pasted_stamp.cu"},
		{"f_instance", include + "template void fill<Big>(Big);", false, "f_instance.cu"},
		{"g_own_macro", "#define WIDTH 3\n" + include, false, "library.cuh"},
		{"h_small_table", include + "#include \"small.h\"\n#include \"table.cuh\"", false, ""},
		{"i_large", include + "#include \"large.h\"", false, ""},
		{"j_large_table", include + "#include \"large.h\"\n#include \"table.cuh\"", false, "table.cuh"},
	}
	for _, heavy := range []bool{true, false} {
		root, filler := t.TempDir(), ""
		if heavy {
			filler = "//" + strings.Repeat("-", heavyUnit)
		}
		save(t, filepath.Join(root, "library.cuh"), `#pragma once
#ifndef WIDTH
#define WIDTH 32
#endif
#define KERNEL __global__ void
#define STAMP_BIG(name) KERNEL name(Big big) {}
#define STAMP_OF(size, name) STAMP_##size(name)
struct Big { char bytes[40000]; };
template <class T> KERNEL fill(T value) {}
__device__ inline int next(int x) { return __shfl_down_sync(~0u, x, 1, WIDTH); }
`+filler)
		save(t, filepath.Join(root, "small.h"), "#define ROWS 4")
		save(t, filepath.Join(root, "large.h"), "#define ROWS 40000")
		save(t, filepath.Join(root, "table.cuh"), "struct Table { char rows[ROWS]; };\n__global__ void sum(Table table) {}")
		for _, s := range sources {
			save(t, filepath.Join(root, s.name+".cu"), s.text)
		}
		snapshot := NewWorkspace(root, config.Values{}).Snapshot()
		result, err := snapshot.Check(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		var found, wanted []string
		for _, finding := range result.Findings {
			found = append(found, filepath.Base(finding.Span.Path()))
		}
		for _, s := range sources {
			_, read := snapshot.computed.Load(keyOf(fileUnit(snapshot.File(filepath.Join(root, s.name+".cu")), fact.Options{})))
			if read == (heavy && s.skipped) {
				t.Errorf("heavy %v: %s was read: %v", heavy, s.name, read)
			}
			if s.finding != "" {
				wanted = append(wanted, s.finding)
			}
		}
		if slices.Sort(wanted); !slices.Equal(found, wanted) {
			t.Errorf("heavy %v: findings in %v, want %v", heavy, found, wanted)
		}
	}
}

func TestAnIncluderIsReadOnceAnEditGivesItAKernel(t *testing.T) {
	root := t.TempDir()
	const library = "struct Big { char bytes[40000]; };\n//"
	filler, header := strings.Repeat("-", heavyUnit), filepath.Join(root, "library.cuh")
	save(t, header, "#define STAMP(name)\n"+library+filler)
	save(t, filepath.Join(root, "a.cu"), "#include \"library.cuh\"")
	save(t, filepath.Join(root, "b.cu"), "#include \"library.cuh\"\nSTAMP(k)")
	workspace := NewWorkspace(root, config.Values{})
	if got := outcome(t, workspace.Snapshot()); got != "" {
		t.Fatal(got)
	}
	workspace.Edit(header, "#define STAMP(name) __global__ void name(Big big) {}\n"+library+filler)
	if got := outcome(t, workspace.Snapshot()); !strings.Contains(got, "b.cu") {
		t.Errorf("no finding in b.cu: %s", got)
	}
}
