package cargo

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// project is files by their paths below /p.
type project map[string]string

func (project) Root() string                              { return "/p" }
func (project) Under(string) []string                     { return nil }
func (project) Mentioning(fact.Language, string) []string { return nil }

func (p project) Open(path string) *source.File {
	if text, ok := p[strings.TrimPrefix(filepath.ToSlash(path), "/p/")]; ok {
		return source.NewFile(path, text)
	}
	return nil
}

func (p project) Find(suffix string) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join("/p", name))
		}
	}
	return paths
}

const manifest = "[package]\nname = 'my-crate'\n"

func TestCrate(t *testing.T) {
	crate := Of(project{
		"Cargo.toml": "[workspace.dependencies]\ngpu = { package = 'gpu-kernels', path = 'gpu', features = ['a'] }",
		"k/Cargo.toml": manifest + "[lib]\npath = 'top.rs'\n[dependencies]\ngpu = { workspace = true, features = ['b'] }\n" +
			"[features]\ndefault = ['x']\nx = ['y', 'gpu/c']\ny = []\nz = []",
		"k/top.rs": "",
	}, "/p/k/src/a/b.rs")
	dependency := crate.Dependencies["gpu"]
	if crate.Name != "my_crate" || crate.Lib != filepath.FromSlash("/p/k/top.rs") || !crate.Declares("z") || crate.Declares("gpu") ||
		dependency.Package != "gpu_kernels" || dependency.Folder != filepath.FromSlash("/p/gpu") || len(dependency.Features) != 2 {
		t.Errorf("got %+v", crate)
	}
	if !crate.IsRoot(filepath.FromSlash("/p/k/examples/demo/main.rs")) || crate.IsRoot(filepath.FromSlash("/p/k/examples/demo/part.rs")) {
		t.Error("an example's root is its main.rs alone")
	}
}

func TestCompilation(t *testing.T) {
	const config = "[build]\ntarget = 'nvptx64-nvidia-cuda'\nrustflags = ['-C', 'target-cpu=sm_86']"
	const checkout = manifest + "[dependencies]\ncuda_std = { git = 'x' }"
	pin := func(channel string) string { return "[toolchain]\nchannel = '" + channel + "'" }
	for want, files := range map[string]project{
		"host rustc 1.96":                   {},
		"host rustc 1.79":                   {"rust-toolchain": "1.79.0\n"},
		"host rustc 1.80":                   {"rust-toolchain.toml": pin("1.80") + "\ntargets = ['nvptx64-nvidia-cuda']"},
		"device rustc 1.77 sm_86":           {".cargo/config.toml": config, "rust-toolchain.toml": pin("nightly-2023-12-22")},
		"device rustc 1.76":                 {"k/src/lib.rs": "#![feature(abi_ptx)]", "rust-toolchain.toml": pin("nightly-2023-12-21")},
		"device rust-cuda 0.3.0":            {"k/Cargo.toml": manifest + "[dependencies]\ncuda_std = '0.2'"},
		"device rust-cuda 2025-03-02":       {"k/Cargo.toml": checkout, "rust-toolchain.toml": pin("nightly-2025-03-02")},
		"device rust-cuda 2026-02-26":       {"k/Cargo.toml": checkout, "rust-toolchain.toml": pin("nightly-2025-08-04")},
		"device rust-cuda 2026-04-19 sm_70": {"build.rs": `fn main() { CudaBuilder::new("k").arch(NvvmArch::Compute70); }`},
		"device cuda-oxide 0.3.0": {
			"k/Cargo.toml": manifest + "[dependencies]\ncuda-device = '*'",
			"Cargo.lock":   "[[package]]\nname = \"cuda-device\"\nversion = \"0.3.0\"\n[[package]]",
		},
	} {
		all := project{"k/Cargo.toml": manifest, "k/src/lib.rs": ""}
		maps.Copy(all, files)
		compilation := CompilationOf(all, &fact.Settings{Arch: abi.DefaultArch}, all.Open("/p/k/src/lib.rs"))
		got := "host " + compilation.Target.Toolchain.String()
		if compilation.Device {
			got = "device " + compilation.Target.Toolchain.String()
		}
		if compilation.ArchKnown {
			got += " " + compilation.Target.Arch.String()
		}
		if got != want || compilation.Target.Toolchain.Why == "" {
			t.Errorf("got %s (%s), want %s", got, compilation.Target.Toolchain.Why, want)
		}
	}
}

func TestNamedToolchainWins(t *testing.T) {
	files := project{"Cargo.toml": manifest, "src/lib.rs": "", "rust-toolchain": "1.79.0"}
	named := abi.Toolchain{Family: abi.Rustc, Version: abi.Version{1, 85}}
	if got := CompilationOf(files, &fact.Settings{Toolchains: []abi.Toolchain{named}}, files.Open("/p/src/lib.rs")); got.Target.Toolchain != named || got.Device {
		t.Errorf("got %+v", got)
	}
}
