package cargo

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "of the crates that are compared with Cargo")
	rounds = flag.Int("rounds", 40, "how many projects are compared with Cargo")
)

const crateCount = 4

// randomProject makes crates c0 to c3, each of which may use the later ones. c0 may be the root of a workspace.
func randomProject(r *rand.Rand) project {
	files, inherits, shared := project{}, r.IntN(2) == 0, ""
	chance := func(one int, text string) string {
		if r.IntN(one) == 0 {
			return text
		}
		return ""
	}
	feature := func() string { return fmt.Sprintf("f%d", r.IntN(3)) }
	options := func() string {
		return chance(2, fmt.Sprintf(", default-features = %t", r.IntN(4) == 0)) + chance(3, ", features = ['"+feature()+"']")
	}
	for i := crateCount - 1; i >= 0; i-- {
		dependencies, values := "", []string{"f0", "f1", "f2"}
		var named []string // a `dep:` must be written somewhere for its feature not to exist
		for j := i + 1; j < crateCount; j++ {
			if r.IntN(4) == 0 {
				continue
			}
			name, source := fmt.Sprintf("c%d", j), fmt.Sprintf("path = '../c%d'", j)
			if inherits && r.IntN(2) == 0 {
				source = "workspace = true"
			} else if r.IntN(3) == 0 {
				name, source = "other-"+name, source+", package = '"+name+"'"
			}
			optional := chance(2, ", optional = true")
			dependencies += fmt.Sprintf("%s = { %s%s%s }\n", name, source, options(), optional)
			values = append(values, name+"/"+feature())
			if optional != "" && r.IntN(2) == 0 {
				values, named = append(values, name+"?/"+feature(), "dep:"+name), append(named, "'dep:"+name+"'")
			} else if optional != "" {
				values = append(values, name+"?/"+feature(), name)
			}
		}
		text := fmt.Sprintf("[package]\nname = 'c%d'\nedition = '2021'\n", i)
		if inherits && i > 0 {
			shared += fmt.Sprintf("c%d = { path = 'c%d'%s }\n", i, i, options())
		}
		text += "[dependencies]\n" + dependencies + "[features]\nall = [" + strings.Join(named, ", ") + "]\n"
		for _, name := range []string{"default", "f0", "f1", "f2"} {
			var list []string
			for _, value := range values {
				if value != name && r.IntN(4) == 0 {
					list = append(list, "'"+value+"'")
				}
			}
			text += name + " = [" + strings.Join(list, ", ") + "]\n"
		}
		files[fmt.Sprintf("c%d/Cargo.toml", i)], files[fmt.Sprintf("c%d/src/lib.rs", i)] = text, ""
	}
	if inherits {
		files["Cargo.toml"] = "[workspace]\nresolver = '2'\nmembers = ['c*']\n[workspace.dependencies]\n" + shared
	}
	return files
}

// cargoTree gives the features of each crate in a build of c0.
func cargoTree(t *testing.T, folder string, flags ...string) map[string][]string {
	arguments := append([]string{"tree", "--offline", "--prefix=none", "--format={p}|{f}"}, flags...)
	command := exec.CommandContext(t.Context(), "cargo", arguments...)
	var complaint strings.Builder
	command.Dir, command.Stderr = filepath.Join(folder, "c0"), &complaint
	output, err := command.Output()
	if err != nil {
		t.Fatalf("cargo tree: %v\n%s", err, &complaint)
	}
	features := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		_, list, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(line), " (*)"), "|")
		features[strings.Fields(line)[0]] = strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
	}
	return features
}

func TestFeaturesAgainstCargo(t *testing.T) {
	if _, err := exec.LookPath("cargo"); err != nil {
		t.Skip("cargo is not on PATH")
	}
	for round := range *rounds {
		files, folder := randomProject(rand.New(rand.NewPCG(*seed, uint64(round)))), t.TempDir()
		for name, text := range files {
			path := filepath.Join(folder, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		plain := cargoTree(t, folder)
		for name, widest := range cargoTree(t, folder, "--all-features") {
			got := FeaturesOf(files, At(files, filepath.FromSlash("/p/c0")), filepath.Join("/p", name))
			on, possible := slices.Sorted(maps.Keys(got.On)), slices.Sorted(maps.Keys(got.Possible))
			if want, built := plain[name]; built && !slices.Equal(on, want) {
				t.Fatalf("seed %d, round %d: %s has %v, and Cargo says %v\n%v", *seed, round, name, on, want, files)
			}
			// The other members of a workspace may ask for more.
			lacks := slices.ContainsFunc(widest, func(feature string) bool { return !got.Possible[feature] })
			if lacks || files["Cargo.toml"] == "" && len(possible) != len(widest) {
				t.Fatalf("seed %d, round %d: %s may have %v, and Cargo says %v\n%v", *seed, round, name, possible, widest, files)
			}
		}
	}
}
