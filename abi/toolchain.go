package abi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Family is a compiler, in any release.
type Family string

// The compilers that abilsp knows.
const (
	NVCC       Family = "nvcc"
	NVRTC      Family = "nvrtc"
	Clang      Family = "clang"
	ClangSPIRV Family = "clang-spirv"
	Rustc      Family = "rustc"
	RustCUDA   Family = "rust-cuda"
	CudaOxide  Family = "cuda-oxide"
	NumbaCUDA  Family = "numba-cuda"
)

// newestKnown lists the last release of each family whose behaviour was recorded.
var newestKnown = []Toolchain{
	{Family: NVCC, Version: Version{13, 2}},
	{Family: NVRTC, Version: Version{13, 2}},
	{Family: Clang, Version: Version{22}},
	{Family: ClangSPIRV, Version: Version{22}},
	{Family: Rustc, Version: Version{1, 96}},
	{Family: RustCUDA, Version: Version{2026, 4, 19}},
	{Family: CudaOxide, Version: Version{0, 2, 1}},
	{Family: NumbaCUDA, Version: Version{0, 30, 4}},
}

// A Version is a release number or a date. Dates sort after every release number.
type Version [3]int

// ParseVersion reads "13.2", "0.30.4" or "2026-02-26".
func ParseVersion(text string) (Version, error) {
	var version Version
	parts := strings.Split(strings.ReplaceAll(text, "-", "."), ".")
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil || i >= len(version) {
			return Version{}, fmt.Errorf("%q is neither a release such as 13.2 nor a date such as 2026-02-26", text)
		}
		version[i] = int(number)
	}
	return version, nil
}

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

// IsDate reports whether v names a day and not a release.
func (v Version) IsDate() bool { return v[0] >= 1000 }

func (v Version) String() string {
	switch {
	case v.IsDate():
		return fmt.Sprintf("%d-%02d-%02d", v[0], v[1], v[2])
	case v[0] == 0 || v[2] != 0:
		return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
	}
	return fmt.Sprintf("%d.%d", v[0], v[1])
}

// Releases is the versions of a family from From up to, but not including, Until. A zero bound is open.
type Releases struct {
	Family      Family
	From, Until Version
}

// Has reports whether toolchain is one of the releases.
func (r Releases) Has(toolchain Toolchain) bool {
	return toolchain.Family == r.Family && !toolchain.Version.Before(r.From) &&
		(r.Until == Version{} || toolchain.Version.Before(r.Until))
}

// A Toolchain is one release of a compiler.
type Toolchain struct {
	Family  Family
	Version Version
	Why     string // how it was chosen: "pinned by rust-toolchain.toml"
}

// Newest is the newest known release of a family.
func Newest(family Family) Toolchain {
	toolchain := Toolchain{Family: family, Why: "the newest known release, as the project pins none"}
	for _, known := range newestKnown {
		if known.Family == family {
			toolchain.Version = known.Version
		}
	}
	return toolchain
}

// FamilyNames lists the families as the user names them.
func FamilyNames() []string {
	names := make([]string, len(newestKnown))
	for i, known := range newestKnown {
		names[i] = string(known.Family)
	}
	return names
}

// ParseToolchain reads NAME@VERSION, or NAME alone for the newest known release.
func ParseToolchain(text string) (Toolchain, error) {
	name, version, versioned := strings.Cut(text, "@")
	if !slices.Contains(FamilyNames(), name) {
		return Toolchain{}, fmt.Errorf("unknown toolchain %q: choose from %s", name, strings.Join(FamilyNames(), ", "))
	}
	toolchain := Newest(Family(name))
	if versioned {
		var err error
		if toolchain.Version, err = ParseVersion(version); err != nil {
			return Toolchain{}, fmt.Errorf("toolchain %s: %w", name, err)
		}
	}
	return toolchain, nil
}

func (t Toolchain) String() string { return string(t.Family) + " " + t.Version.String() }
