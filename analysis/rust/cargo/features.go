package cargo

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
)

// GPUFeatures are the usual names of the feature that builds a crate's CUDA side. Without it there is nothing to check.
var GPUFeatures = []string{"cuda", "gpu", "cudarc", "cust"}

// Features is what the project's manifests decide of one crate's features. It is immutable.
type Features struct {
	On       map[string]bool // in every build that is checked
	Possible map[string]bool // in some build; a feature in neither is off
}

type featuresKey struct{ root, crate string }

// FeaturesOf gives a crate's features when root is built, with its defaults and its CUDA side. The crate is a folder, or
// the name of a published one.
func FeaturesOf(files fact.Files, root *Crate, crate string) Features {
	return fact.Shared(files, featuresKey{root.Folder, crate}, func(files fact.Files) Features {
		root := root.Through(files)
		widest := newBuild(files, true)
		widest.addWhole(root)
		if filepath.IsAbs(crate) && widest.on[crate] == nil && At(files, crate) != nil {
			root, widest = At(files, crate), newBuild(files, true) // a crate that uses root, and is built for its own sake
			widest.addWhole(root)
		}
		on := plainBuild(files, root).on[crate]
		if on == nil { // it is optional, or for some targets, so it has what all the ways to it agree on
			for _, way := range widest.ways[crate] {
				b := plainBuild(files, root)
				b.use(way.user, way.dependency)
				on = common(on, b.on[crate])
			}
		}
		for _, other := range neighbours(files, root) {
			widest.addWhole(other)
		}
		return Features{On: on, Possible: widest.on[crate]}
	})
}

// common is the intersection of two sets, of which the first may be nil for everything.
func common(a, b map[string]bool) map[string]bool {
	if a == nil {
		return b
	}
	maps.DeleteFunc(a, func(name string, _ bool) bool { return !b[name] })
	return a
}

// plainBuild is `cargo build` with the crate's CUDA side. Its defaults are left out if the project builds it without them.
func plainBuild(files fact.Files, root *Crate) *build {
	b := newBuild(files, false)
	b.add(root)
	if !slices.ContainsFunc(usersOf(files)[root.Folder], func(w way) bool { return w.dependency.NoDefaults }) {
		b.enable(root, "default")
	}
	for _, name := range GPUFeatures {
		b.enable(root, name)
	}
	return b
}

// neighbours lists the crates that may be built together with one, in which case Cargo unifies their features.
func neighbours(files fact.Files, root *Crate) []*Crate {
	found, seen := []*Crate{root}, map[string]bool{root.Folder: true}
	users := usersOf(files)
	for i := 0; i < len(found); i++ {
		for _, w := range users[found[i].Folder] {
			if !seen[w.user.Folder] {
				seen[w.user.Folder], found = true, append(found, w.user)
			}
		}
	}
	for _, crate := range allCrates(files) {
		if crate.Workspace == root.Workspace && !seen[crate.Folder] {
			found = append(found, crate)
		}
	}
	return found
}

type (
	cratesKey struct{}
	usersKey  struct{}
)

func allCrates(files fact.Files) []*Crate {
	return fact.Shared(files, cratesKey{}, func(files fact.Files) (crates []*Crate) {
		for _, path := range files.Find("Cargo.toml") {
			if crate := At(files, filepath.Dir(path)); crate != nil {
				crates = append(crates, crate)
			}
		}
		return crates
	})
}

// usersOf lists the project's path dependencies by their folders.
func usersOf(files fact.Files) map[string][]way {
	return fact.Shared(files, usersKey{}, func(files fact.Files) map[string][]way {
		users := map[string][]way{}
		for _, crate := range allCrates(files) {
			for _, dependency := range crate.entries {
				if dependency.Folder != "" {
					users[dependency.Folder] = append(users[dependency.Folder], way{crate, dependency})
				}
			}
		}
		return users
	})
}

// A way is one line of a manifest by which a crate comes into a build.
type way struct {
	user       *Crate
	dependency *Dependency
}

// A build resolves features as Cargo does. Its maps are by folder, or by name for a crate whose source is not at hand.
type build struct {
	files fact.Files
	wide  bool // it also has the dependencies of tests, of build scripts and of every target
	on    map[string]map[string]bool
	ways  map[string][]way
	used  map[listing]bool
	weak  map[listing][]string // what `name?/feature` asks of a dependency that is not in use yet
}

func newBuild(files fact.Files, wide bool) *build {
	return &build{
		files: files, wide: wide, on: map[string]map[string]bool{}, ways: map[string][]way{},
		used: map[listing]bool{}, weak: map[listing][]string{},
	}
}

func (b *build) has(d *Dependency) bool { return b.wide || !d.ForBuild && !d.ForTarget }

// add brings in a crate with no features.
func (b *build) add(c *Crate) {
	if b.on[c.Folder] != nil {
		return
	}
	b.on[c.Folder] = map[string]bool{}
	for _, d := range c.entries {
		if !d.Optional && b.has(d) {
			b.use(c, d)
		}
	}
	if b.wide {
		for _, name := range GPUFeatures {
			b.enable(c, name)
		}
	}
}

func (b *build) addWhole(c *Crate) {
	b.add(c)
	for name := range c.features {
		b.enable(c, name)
	}
}

func (b *build) use(user *Crate, d *Dependency) {
	if b.used[d.listing] {
		return
	}
	b.used[d.listing] = true
	key := b.ask(d, slices.Concat(d.Features, b.weak[d.listing])...)
	if b.ways[key] = append(b.ways[key], way{user, d}); !d.NoDefaults {
		b.ask(d, "default")
	}
}

// ask turns on features of a dependency, and gives its key.
func (b *build) ask(d *Dependency, features ...string) string {
	if d.Folder != "" {
		if c := At(b.files, d.Folder); c != nil {
			b.add(c)
			for _, name := range features {
				b.enable(c, name)
			}
			return c.Folder
		}
	}
	if b.on[d.Package] == nil {
		b.on[d.Package] = map[string]bool{}
	}
	for _, name := range features {
		b.on[d.Package][name] = true
	}
	return d.Package
}

// enable follows one value of a feature's list: `feature`, `dep:name`, `name/feature` or `name?/feature`.
func (b *build) enable(c *Crate, value string) {
	name, forwarded, forwards := strings.Cut(value, "/")
	name, isDependency := strings.CutPrefix(name, "dep:")
	if !forwards && !isDependency {
		if implied, declared := c.features[name]; declared && !b.on[c.Folder][name] {
			b.on[c.Folder][name] = true
			for _, next := range implied {
				b.enable(c, next)
			}
		}
		return
	}
	name, isWeak := strings.CutSuffix(name, "?")
	for _, d := range c.entries {
		switch {
		case d.name != name:
		case !forwards:
			if b.has(d) {
				b.use(c, d)
			}
		case !b.has(d) || isWeak && d.Optional && !b.used[d.listing]:
			b.weak[d.listing] = append(b.weak[d.listing], forwarded)
		default:
			if d.Optional && !isWeak {
				b.enable(c, name)
			}
			b.use(c, d)
			b.ask(d, forwarded)
		}
	}
}

// readFeatures adds a feature for each optional dependency that no `dep:` names.
func (c *Crate) readFeatures(written table) {
	c.features = map[string][]string{}
	var values []string
	for name := range written {
		c.features[name] = written.texts(name)
		values = append(values, c.features[name]...)
	}
	for _, d := range c.entries {
		if d.Optional && written[d.name] == nil && !slices.Contains(values, "dep:"+d.name) {
			c.features[d.name] = []string{"dep:" + d.name}
		}
	}
}

// Declares reports whether the crate has a feature, if only that of an optional dependency.
func (c *Crate) Declares(feature string) bool {
	_, declared := c.features[feature]
	return declared
}
