package library

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// pinFiles may name a package's release. Lock files come first, since they are exact.
var pinFiles = []string{
	"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pixi.lock", "Pipfile.lock", "conda-lock.yml", "requirements.txt", "requirements-dev.txt",
	"requirements-gpu.txt", "requirements-cuda.txt", "constraints.txt", "pyproject.toml", "pixi.toml", "environment.yml", "environment.yaml",
	"Pipfile", "setup.cfg", "setup.py",
}

// All of those formats put the version right after the name, so one pattern reads them: `name = "x"\nversion = "1"`,
// `x-1-py_0.conda`, `"x": {... "version": "==1"`, `x[extra]>=1,<2`, `x = "1.*"`.
var (
	numbaPin = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^numba[-_]cuda(?:"\nversion = "|\n\s+version: |-|": \{[^}]*"version": "|(?:\[[^\]]*\])?[ "]*(?:= *(?:\{[^}]*version *= *)?")?)` +
			`((?:[=<>~^!]* *\d[\d.*]*[ ,]*)+)`)
	})
	pythonPin = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ -]*(?:requires-python|python_requires|python) *(?:= *["'])?((?:[=<>~^!]* *3\.[\d.*]+[ ,]*)+)`)
	})
	constraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([=<>~^!]*) *(\d+(?:\.\d+){0,2})(\.\*)?`) })
)

// nearestPin searches the project's files from a folder up to the root, and gives the first pin that read accepts.
func nearestPin(files fact.Files, folder string, names []string, read func(*source.File) bool) {
	for {
		for _, name := range names {
			if file := files.Open(filepath.Join(folder, name)); file != nil && read(file) {
				return
			}
		}
		parent := filepath.Dir(folder)
		if folder == files.Root() || parent == folder {
			return
		}
		folder = parent
	}
}

// newestAllowed is the newest release, up to newest, that some constraints admit.
func newestAllowed(constraints string, newest abi.Version) abi.Version {
	const last = 99 // stands for the last release of a series
	for _, match := range constraint().FindAllStringSubmatch(constraints, -1) {
		version, _ := abi.ParseVersion(match[2])
		parts := strings.Count(match[2], ".") + 1
		switch operator := match[1]; {
		case operator == "<" && version[2] > 0:
			version[2]--
		case operator == "<" && version[1] > 0:
			version[1], version[2] = version[1]-1, last
		case operator == "<" || strings.ContainsAny(operator, ">!") || operator == "~=" && parts < 3:
			continue
		case operator == "~=" || operator == "^" || operator == "~" || match[3] != "":
			version[2] = last
		case operator != "<=":
			return version
		}
		if version.Before(newest) {
			newest = version
		}
	}
	if newest[2] == last {
		newest[2] = 0
	}
	return newest
}

// findNumbaPin gives the first match of numbaPin that is not in a comment.
func findNumbaPin(text string) []string {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], "numba")
		if next < 0 {
			return nil
		}
		at += next
		before := text[max(0, at-200):at]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		if match := numbaPin().FindStringSubmatch(text[at:min(len(text), at+4096)]); match != nil && !strings.Contains(before, "#") {
			return match
		}
	}
}

type numbaPinKey string

// numbaRelease is the release of numba-cuda that compiles the main module.
func (r *reader) numbaRelease() abi.Toolchain {
	if named, ok := r.settings.Named(abi.NumbaCUDA); ok {
		return named
	}
	folder := filepath.Dir(r.in.Main.File.Path)
	return fact.Shared(r.files, numbaPinKey(folder), func(files fact.Files) abi.Toolchain {
		toolchain := abi.Newest(abi.NumbaCUDA)
		names := pinFiles
		for _, path := range files.Under(folder) {
			if name := filepath.Base(path); filepath.Dir(path) == folder && strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt") {
				names = append(names[:len(names):len(names)], name)
			}
		}
		nearestPin(files, folder, names, func(file *source.File) bool {
			match := findNumbaPin(file.Text)
			if match == nil {
				return false
			}
			toolchain.Version = newestAllowed(match[1], toolchain.Version)
			if toolchain.Why = "pinned by " + filepath.Base(file.Path); strings.ContainsAny(match[1], "<>~^*") {
				toolchain.Why = fmt.Sprintf("the newest series that %s allows", filepath.Base(file.Path))
			}
			return true
		})
		return toolchain
	})
}

// supportsOldPython reports whether a file's project runs on a Python before 3.13, which ignores `_align_`.
func (r *reader) supportsOldPython(in *source.File) bool {
	old := false
	names := []string{".python-version", "pyproject.toml", "setup.cfg", "environment.yml", "environment.yaml", "pixi.toml"}
	nearestPin(r.files, filepath.Dir(in.Path), names, func(file *source.File) bool {
		constraints := strings.TrimSpace(file.Text)
		if filepath.Base(file.Path) != names[0] {
			match := pythonPin().FindStringSubmatch(file.Text)
			if match == nil {
				return false
			}
			constraints = match[1]
		}
		for _, match := range constraint().FindAllStringSubmatch(constraints, -1) {
			version, _ := abi.ParseVersion(match[2])
			old = old || match[1] != "!=" && (version.Before(abi.Version{3, 13}) || match[1] == "<" && version == abi.Version{3, 13})
		}
		return true
	})
	return old
}
