package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	ptxComment = regexp.MustCompile(`//.*`)
	ptxHeader  = regexp.MustCompile(`\.(func|entry)\s*(?:\(([^)]*)\))?\s*([\w$]+)\s*(?:\(([^)]*)\))?`)
)

// headersIn maps each symbol in PTX text to its header, without its linkage or spacing.
func headersIn(ptx string) map[string]string {
	headers := map[string]string{}
	for _, match := range ptxHeader.FindAllStringSubmatch(ptxComment.ReplaceAllString(ptx, ""), -1) {
		headers[match[3]] = strings.Join(strings.Fields(match[1]+" ( "+match[2]+" ) ( "+match[4]+" )"), " ")
	}
	return headers
}

// TestHeaders compares `abilsp ptx` with what compilers emitted. X.TOOLCHAIN[.sm_NN].ptx is a recording of source X.
// Under clang a header may be unknown; under any toolchain none may be wrong.
func TestHeaders(t *testing.T) {
	root, err := filepath.Abs(filepath.Join(testdata, "headers"))
	if err != nil {
		t.Fatal(err)
	}
	recordings, _ := filepath.Glob(filepath.Join(root, "*", "*@*.ptx"))
	if len(recordings) == 0 {
		t.Fatal("no recordings")
	}
	for _, recording := range recordings {
		folder, name := filepath.Split(strings.TrimSuffix(recording, ".ptx"))
		t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) {
			t.Parallel()
			stem, toolchain, _ := strings.Cut(name, ".")
			toolchain, arch, hasArch := strings.Cut(toolchain, ".sm_")
			if !hasArch {
				arch = "75"
			}
			suffix := map[string]string{"cuda": ".cu", "python": ".py", "rust": ".rs"}[filepath.Base(folder)]
			out, errOut, status := abilsp(filepath.Clean(folder), "ptx", "--toolchain", toolchain, "--arch", "sm_"+arch, "--host", "linux", stem+suffix)
			recorded, err := os.ReadFile(recording)
			if err != nil || status != statusClean {
				t.Fatalf("status %d, %v: %s", status, err, errOut)
			}
			got := headersIn(out)
			for symbol, want := range headersIn(string(recorded)) {
				if header, printed := got[symbol]; header != want && (printed || !strings.HasPrefix(toolchain, "clang")) {
					t.Errorf("%s:\n got %s\nwant %s", symbol, header, want)
				}
			}
		})
	}
}
