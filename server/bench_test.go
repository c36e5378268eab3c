package server_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// generated is a workspace of modules that share a header. Each has 10 kernels that Python launches, one of them
// wrongly, and a host function that Rust declares.
func generated(modules int) string {
	var archive strings.Builder
	archive.WriteString("-- common.cuh --\n// edit 00000\nstruct Window { float samples[4]; int count; };\n")
	for m := range modules {
		fmt.Fprintf(&archive, "-- m%d/lib.rs --\n// edit 00000\nextern \"C\" { fn step%[1]d(dt: f32); }\n", m)
		fmt.Fprintf(&archive, "-- m%d/kernels.cu --\n// edit 00000\n#include \"../common.cuh\"\nextern \"C\" void step%[1]d(float dt) {}\n", m)
		for k := range 10 {
			fmt.Fprintf(&archive, "extern \"C\" __global__ void kernel%d(Window* out, float gain, int n) { out[n].count = gain; }\n", k)
		}
		fmt.Fprintf(&archive, "-- m%d/run.py --\n# edit 00000\nimport cupy as cp\nfrom pathlib import Path\n", m)
		archive.WriteString("module = cp.RawModule(code=Path(__file__).with_name('kernels.cu').read_text())\ndef run(out):\n")
		gain := "0.5"
		for k := range 10 {
			fmt.Fprintf(&archive, "    module.get_function('kernel%d')((1,), (64,), (out, %s, 64))\n", k, gain)
			gain = "cp.float32(1)"
		}
	}
	return archive.String()
}

func BenchmarkRequests(b *testing.B) {
	const python, cuda = "m0/run.py", "m0/kernels.cu"
	for _, modules := range []int{1, 500} {
		c := start(b, generated(modules))
		c.open(python)
		c.open(cuda)
		c.settle()
		whole := object{"textDocument": c.document(python), "range": span{End: position{Line: 99}}}
		for _, request := range []struct {
			name, method string
			params       object
		}{
			{"hover-type", "textDocument/hover", c.at(cuda, "Win‸dow")},
			{"hover-kernel", "textDocument/hover", c.at(cuda, "kern‸el0")},
			{"hover-argument", "textDocument/hover", c.at(python, "0.‸5")},
			{"definition", "textDocument/definition", c.at(python, "kern‸el0")},
			{"references", "textDocument/references", c.at(cuda, "kern‸el0")},
			{"inlayHint", "textDocument/inlayHint", whole},
			{"signatureHelp", "textDocument/signatureHelp", c.at(python, "0.‸5")},
			{"completion", "textDocument/completion", c.at(python, "kern‸el0")},
			{"codeAction", "textDocument/codeAction", c.at(python, "0.‸5")},
			{"ptx", "abilsp/ptx", c.at(cuda, "")},
			{"boundaries", "abilsp/boundaries", nil},
		} {
			b.Run(fmt.Sprintf("%s/%d", request.name, modules), func(b *testing.B) {
				for b.Loop() {
					var answer json.RawMessage
					if err := c.try(request.method, request.params, &answer); err != nil || len(answer) == 0 {
						b.Fatalf("got %s and %v", answer, err)
					}
				}
			})
		}
		for _, name := range []string{python, cuda, "common.cuh"} {
			b.Run(fmt.Sprintf("edit-to-diagnostics/%s/%d", name, modules), func(b *testing.B) {
				for b.Loop() {
					at := c.find(name, "edit ‸")
					c.awaitCheck(func() { c.change(name, at, at+5, fmt.Sprintf("%05d", c.version%100_000)) })
				}
			})
		}
	}
}
