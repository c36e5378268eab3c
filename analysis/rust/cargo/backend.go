package cargo

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/macro"
)

// Rust-CUDA has had no release since 0.3.0, so a checkout is dated by its revision or by the nightly that it needs.
var (
	rustCUDARelease   = abi.Version{0, 3, 0}
	rustCUDAAlignFix  = abi.Version{2026, 2, 26}
	rustCUDARevisions = map[string]abi.Version{"2479a9c": rustCUDAAlignFix, "946c91f": {2026, 4, 19}}

	nightlyOfRelease = abi.Version{2021, 12, 4}
	nightlyAcrossFix = abi.Version{2025, 8, 4}
	nightlyOfNewest  = abi.Version{2026, 4, 2}
)

func rustCUDA(files fact.Files, crate *Crate, pinned pin) abi.Toolchain {
	chosen := func(version abi.Version, why string) abi.Toolchain {
		return abi.Toolchain{Family: abi.RustCUDA, Version: version, Why: why}
	}
	dependency, _ := crate.Uses("cuda_std")
	_, lockedRevision := locked(files, crate, "cuda_std")
	revision := cmp.Or(dependency.Revision, lockedRevision)
	if version, ok := rustCUDARevisions[revision[:min(len(revision), 7)]]; ok {
		return chosen(version, "the date of revision "+revision[:7])
	}
	day, dated := pinned.nightly()
	nightly := abi.Version{day.Year(), int(day.Month()), day.Day()}
	// The release builds with its own nightly alone, so under a later one the dependency is patched.
	if requirement := strings.TrimLeft(dependency.Version, "=^~ "); !dated && !dependency.Git && dependency.Folder == "" {
		if version, err := abi.ParseVersion(requirement); err == nil && version.Before(abi.Version{0, 4}) {
			return chosen(rustCUDARelease, "the release that goes with cuda_std "+requirement+" in Cargo.toml")
		}
	}
	why := "dated by " + pinned.channel + " in " + pinned.name
	switch {
	case !dated:
		return abi.Newest(abi.RustCUDA)
	case !nightlyOfRelease.Before(nightly):
		return chosen(rustCUDARelease, why)
	case nightly.Before(nightlyAcrossFix):
		return chosen(nightly, why)
	case nightly == nightlyAcrossFix:
		return chosen(rustCUDAAlignFix, why+", which fits checkouts before and after the alignment fix; taken to be after")
	case nightly.Before(nightlyOfNewest):
		return chosen(rustCUDAAlignFix, why)
	}
	return chosen(abi.Newest(abi.RustCUDA).Version, why)
}

// An OxideRelease is what a project says of its cuda-oxide. A checkout keeps the number of the release before it.
type OxideRelease struct {
	Version abi.Version // zero if nothing gives one
	Exact   bool        // it is that release, and no later checkout
	Head    bool        // nothing holds it back from the newest commit
	Git     bool        // it comes from the repository
	why     string
}

// OxideReleaseOf reads the release from a crate's manifest and its lock file.
func OxideReleaseOf(files fact.Files, crate *Crate) OxideRelease {
	var dependency Dependency
	for _, name := range []string{"cuda_core", "cuda_host", "cuda_device"} {
		if found, ok := crate.Uses(name); ok {
			dependency = found
		}
	}
	if version, err := abi.ParseVersion(strings.TrimPrefix(cmp.Or(dependency.Tag, dependency.Revision), "v")); err == nil &&
		strings.Contains(dependency.Tag+dependency.Revision, ".") {
		return OxideRelease{Version: version, Exact: true, why: "the tag in Cargo.toml"}
	}
	isPublished := dependency.Package != "" && !dependency.Git && dependency.Folder == ""
	release, _ := locked(files, crate, "cuda-device")
	if version, err := abi.ParseVersion(release); err == nil {
		return OxideRelease{Version: version, Exact: isPublished, Git: dependency.Git, why: "pinned by Cargo.lock"}
	}
	if version, err := abi.ParseVersion(strings.TrimLeft(dependency.Version, "=^~ ")); err == nil && isPublished {
		if strings.HasPrefix(dependency.Version, "=") && strings.Count(dependency.Version, ".") == 2 {
			return OxideRelease{Version: version, Exact: true, why: "pinned by Cargo.toml"}
		}
		if abi.Newest(abi.CudaOxide).Version.Before(version) {
			return OxideRelease{Version: version, why: "the least that Cargo.toml allows"}
		}
	}
	return OxideRelease{Git: dependency.Git, Head: dependency.Git && dependency.Tag+dependency.Revision+dependency.Branch == ""}
}

func cudaOxide(files fact.Files, crate *Crate) abi.Toolchain {
	if release := OxideReleaseOf(files, crate); release.why != "" {
		return abi.Toolchain{Family: abi.CudaOxide, Version: release.Version, Why: release.why}
	}
	return abi.Newest(abi.CudaOxide)
}

// locked finds a package in Cargo.lock. Only its own entry is decoded, as the file is long.
func locked(files fact.Files, crate *Crate, name string) (version, revision string) {
	for _, folder := range upward(crate.Folder) {
		lock := files.Open(filepath.Join(folder, "Cargo.lock"))
		if lock == nil {
			continue
		}
		_, rest, _ := strings.Cut(lock.Text, "\nname = \""+name+"\"\n")
		rest, _, _ = strings.Cut(rest, "[[")
		entry := decodeTOML(rest)
		_, revision, _ = strings.Cut(entry.text("source"), "#")
		return entry.text("version"), revision
	}
	return "", ""
}

type buildersKey struct{}

// cudaBuilders lists the folders that build scripts give to cuda_builder, each with its architecture or 0.
func cudaBuilders(files fact.Files) map[string]abi.Arch {
	return fact.Shared(files, buildersKey{}, func(files fact.Files) map[string]abi.Arch {
		built := map[string]abi.Arch{}
		for _, path := range files.Find("build.rs") {
			script := files.Open(path)
			if script == nil || !strings.Contains(script.Text, "CudaBuilder") {
				continue
			}
			tokens := macro.Lex(script.Text, 0, len(script.Text))
			folder := ""
			for i, token := range tokens {
				switch {
				case token.Text == "CudaBuilder" && tokens.Is(i+2, "new"):
					if folder = joinLiterals(filepath.Dir(path), tokens.Inside(i+3)); folder != "" {
						built[folder] = 0
					}
				case token.Text == "NvvmArch" && folder != "":
					built[folder], _ = abi.ParseArch(strings.Replace(tokens.At(i+2).Text, "Compute", "compute_", 1))
				}
			}
		}
		return built
	})
}

// joinLiterals appends the strings among tokens to a folder. It gives "" if there are none.
func joinLiterals(folder string, tokens macro.Tokens) string {
	parts := []string{folder}
	for i := range tokens {
		if text, ok := tokens[i : i+1].Text(); ok && text != "CARGO_MANIFEST_DIR" {
			parts = append(parts, text)
		}
	}
	if len(parts) == 1 {
		return ""
	}
	return filepath.Join(parts...)
}
