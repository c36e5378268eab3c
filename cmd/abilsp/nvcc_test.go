package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var (
	firstSeed = flag.Uint64("nvcc.seed", 1, "the first seed of TestAgainstNVCC")
	seedCount = flag.Uint64("nvcc.seeds", 4, "how many random programs TestAgainstNVCC compiles")
)

// TestAgainstNVCC compiles random records and functions with the nvcc on PATH, and compares every header.
func TestAgainstNVCC(t *testing.T) {
	nvcc, err := exec.LookPath("nvcc")
	if err != nil {
		t.Skip("skipped: there is no nvcc on PATH to compare with")
	}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		arch := []string{"sm_100", "sm_75", "sm_75", "sm_90"}[seed%4]
		t.Run(fmt.Sprint("seed ", seed, " ", arch), func(t *testing.T) {
			program := randomProgram(seed)
			folder := writeProject(t, []txtar.File{{Name: "random.cu", Data: []byte(program)}})
			compile := exec.CommandContext(t.Context(), nvcc, "-std=c++17", "-rdc=true", "-w", "-ptx", "-arch="+arch, "-o", "-", "random.cu")
			var log strings.Builder
			compile.Dir, compile.Stderr = folder, &log
			ptx, err := compile.Output()
			if err != nil {
				t.Fatalf("nvcc: %v\n%s", err, &log)
			}
			out, _, _ := abilsp(folder, "ptx", "--toolchain", "nvcc", "--arch", arch, "--host", "linux", "random.cu")
			emitted, answered := headersIn(string(ptx)), 0
			for symbol, header := range headersIn(out) {
				if want, ok := emitted[symbol]; ok && strings.Contains(symbol, "probe") {
					if answered++; header != want {
						t.Errorf("%s:\n got %s\nwant %s", symbol, header, want)
					}
				}
			}
			t.Logf("%d of %d headers answered", answered, randomFunctions)
			if answered*100 < randomFunctions*95 {
				t.Error("that is fewer than 95%")
			}
			if t.Failed() {
				t.Log(program)
			}
		})
	}
}

const randomRecords, randomFunctions = 150, 300

// A programWriter draws C++ declarations. Records nest only a few deep, which keeps them within a kernel's limit.
type programWriter struct {
	*rand.Rand
	strings.Builder
	records []randomRecord
	members int
}

type randomRecord struct {
	name  string
	depth int
	plain bool // fit for a union
	final bool // a union, and so no base
}

func randomProgram(seed uint64) string {
	w := programWriter{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.WriteString("#include <cuda_fp16.h>\nenum class Small : short { A };\nenum Wide { B = 1ll << 40 };\nnamespace space {\n")
	for i := range randomRecords {
		w.record(fmt.Sprint("R", i))
	}
	for i := range randomFunctions {
		w.function(fmt.Sprint("probe", i))
	}
	return w.String() + "}\n"
}

func (w *programWriter) percent(n int) bool            { return w.IntN(100) < n }
func (w *programWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *programWriter) builtin() string {
	return w.pick("bool", "char", "char", "unsigned short", "int", "long", "float", "double", "const char*", "Small", "Wide",
		"uchar3", "short2", "float2", "float3", "int4", "double2", "__int128")
}

// part draws an earlier record for outer to hold, if it finds one that fits.
func (w *programWriter) part(outer *randomRecord) (randomRecord, bool) {
	if len(w.records) == 0 {
		return randomRecord{}, false
	}
	inner := w.records[w.IntN(len(w.records))]
	if inner.depth >= 2 || outer.final && !inner.plain {
		return inner, false
	}
	outer.depth, outer.plain = max(outer.depth, inner.depth+1), outer.plain && inner.plain
	return inner, true
}

func (w *programWriter) record(name string) {
	r := randomRecord{name: name, plain: true, final: w.percent(10)}
	head, body := "struct ", ""
	if r.final {
		head = "union "
	}
	if w.percent(25) {
		head += w.pick("__attribute__((packed)) ", "__attribute__((packed)) ", "__align__(8) ", "__align__(16) ", "alignas(32) ")
	}
	head += name
	for separator := " : "; !r.final && w.percent(35); {
		if base, ok := w.part(&r); ok && !base.final && !strings.Contains(head+",", " "+base.name+",") {
			head, separator = head+separator+base.name, ", "
		}
	}
	if !r.final && w.percent(25) {
		body, r.plain = w.pick("__device__ "+name+"() {}", "__device__ ~"+name+"() {}", "private:", "int preset = 1;"), false
	}
	for range w.IntN(5) {
		body += " " + w.member(&r) + ";"
	}
	if w.percent(15) {
		fmt.Fprintf(w, "#pragma pack(%s)\n", w.pick("1", "2", "4", "8"))
	}
	fmt.Fprintf(w, "%s { %s };\n#pragma pack()\n", head, body)
	w.records = append(w.records, r)
}

func (w *programWriter) member(outer *randomRecord) string {
	w.members++
	name := fmt.Sprint("m", w.members)
	if w.percent(30) {
		size := w.IntN(4)
		integer := []string{"char", "short", "unsigned", "long long"}[size]
		if w.percent(15) {
			return integer + " : " + w.pick("0", "5")
		}
		return fmt.Sprint(integer, " ", name, " : ", 1+w.IntN(8<<size))
	}
	if w.percent(25) {
		if inner, ok := w.part(outer); ok {
			return inner.name + " " + name
		}
	}
	return w.builtin() + " " + name + w.pick("", "", "", "", "", "", "[3]", "[1 + sizeof(short)]", " __attribute__((aligned(16)))")
}

func (w *programWriter) function(name string) {
	value := func() string {
		if w.percent(60) {
			return w.records[w.IntN(len(w.records))].name
		}
		return w.pick(w.builtin(), w.builtin(), "__half", "__half2")
	}
	params := []string{value()}
	for len(params) < 4 && w.percent(50) {
		params = append(params, value()+w.pick("", "", "", "*"))
	}
	kind, body := "__global__ void", ""
	if w.percent(60) {
		kind, body = "__device__ "+params[0], "return first;"
	}
	params[0] += " first"
	fmt.Fprintf(w, "%s%s %s(%s) { %s }\n", w.pick("", `extern "C" `), kind, name, strings.Join(params, ", "), body)
}
