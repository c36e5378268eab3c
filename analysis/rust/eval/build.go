package eval

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/flow"
	"github.com/abilsp/abilsp/analysis/index"
	"github.com/abilsp/abilsp/analysis/rust/cargo"
	"github.com/abilsp/abilsp/analysis/rust/items"
	"github.com/abilsp/abilsp/analysis/rust/outline"
)

// buildLibrary is the crates that run a compiler for a build script, and the standard library's Command.
var buildLibrary = &library{
	crates: []string{"cuda_builder", "bindgen_cuda", "cudaforge"},
	members: map[string]index.Action{
		"Build::new": index.Builds, "Builder::default": index.Builds, "KernelBuilder::new": index.Builds,
		"KernelBuilder::default": index.Builds, "CudaBuilder::new": index.Builds, "Command::new": index.Builds,
		".arg(": index.Declares, ".args(": index.Declares, ".file(": index.Declares, ".files(": index.Declares,
		".flag(": index.Declares, ".flags(": index.Declares, ".flag_if_supported(": index.Declares, ".define(": index.Declares,
		".std(": index.Declares, ".include(": index.Declares, ".includes(": index.Declares, ".include_path(": index.Declares,
		".include_paths(": index.Declares, ".include_paths_glob(": index.Declares, `"` + exportDirective: index.Declares,
	},
	function: (*evaluator).buildFunction,
	method:   (*evaluator).buildMethod,
}

// exportDirective is how a build script sets a variable for `env!`.
const exportDirective = "rustc-env="

// A buildScript is what a crate's build.rs would compile. It is read, never run.
type buildScript struct {
	folder   string
	builds   []fact.Build
	options  map[string][]string     // by source: the key of each set of options that it is built with
	matches  map[[2]string][]string  // memoises matchingSources, by folder and pattern
	outputs  map[string]*fact.Module // by the path that each is written to
	exported map[string]string       // for `env!`
	compiles bool                    // it names a compiler for CUDA, even if nothing else could be worked out
}

// A command is a run of a compiler that a script puts together: by cc, bindgen_cuda, cudaforge or cuda_builder, or
// as a process. Like a builder, it changes in place.
type command struct {
	since    *flow.Route
	sources  []string // paths or globs, which may have holes
	excluded []string
	flags    []string
	unsure   bool   // a define depends on a branch
	crate    string // for cuda_builder
	output   string
	folder   string // where a process runs
	process  bool
	byCrate  bool // the library takes the crate's sources unless it is given some
}

type buildKey string

func buildOf(files fact.Files, settings *fact.Settings, crate *cargo.Crate) *buildScript {
	return fact.Shared(files, buildKey(crate.Folder), func(files fact.Files) *buildScript {
		crate := crate.Through(files)
		script := &buildScript{
			folder: crate.Folder, options: map[string][]string{}, matches: map[[2]string][]string{}, outputs: map[string]*fact.Module{},
		}
		if crate.BuildScript == "" {
			return script
		}
		file := files.Open(crate.BuildScript)
		if file == nil {
			return script
		}
		script.compiles = outline.CodeOf(file).Spells("nvcc", "NVCC", "cuda", "Cuda")
		module := items.NewProgram(files, settings, cargo.CompilationOf(files, settings, file)).Module(file)
		e := newEvaluator(context.Background(), module) // other units share the result, so it is never cut short
		e.inBuildScript, e.exported = true, map[string]string{}
		script.exported = e.exported
		for item := range module.All("main") {
			if item.Kind == items.Function && item.Name == "main" && item.Enabled != items.No {
				e.run(item, func(*event) bool { return false })
			}
		}
		for _, c := range e.commands {
			script.add(c, files)
		}
		return script
	})
}

// export reads a line that a build script prints for Cargo. A variable that is given two values has none.
func (e *evaluator) export(line *value) {
	_, setting, _ := strings.Cut(e.plainText(line), exportDirective)
	name, given, _ := strings.Cut(setting, "=")
	if before, set := e.exported[name]; set && before != given {
		given = ""
	}
	e.exported[name] = given
}

func (e *evaluator) newCommand(c *command) *value {
	c.since, e.commands = e.Here, append(e.commands, c)
	return &value{typ: unknownType, shape: c}
}

func (e *evaluator) buildFunction(c *call) *value {
	if !e.inBuildScript {
		return nil
	}
	switch {
	case c.name == "glob":
		return &value{typ: resultOf(sliceOf(strType)), shape: &list{elements: []*value{c.argument(0)}}}
	case c.name != "new" && c.name != "default":
		return nil
	case c.owner == "Build":
		return e.newCommand(&command{})
	case c.owner == "Builder" && c.name == "default" && c.ownerType.In("bindgen_cuda"), c.owner == "KernelBuilder":
		return e.newCommand(&command{byCrate: true})
	case c.owner == "Command":
		return e.newCommand(&command{process: true})
	case c.owner == "CudaBuilder":
		return e.newCommand(&command{crate: e.plainText(c.argument(0))})
	}
	return nil
}

func (e *evaluator) buildMethod(c *call) *value {
	t := e.pointee(c.receiver.typ)
	if !e.inBuildScript || isOwn(t.Def) || t.Kind == items.Primitive || e.isText(t) || e.elementType(t) != nil {
		return nil
	}
	isCommand := false
	result := e.each(c.receiver, func(v *value) *value {
		run, ok := v.shape.(*command)
		if !ok {
			return v
		}
		if isCommand = true; c.name == "clone" {
			copied := *run
			copied.sources, copied.flags = slices.Clone(run.sources), slices.Clone(run.flags)
			return e.newCommand(&copied)
		}
		if c.name == "build" && run.crate != "" { // cuda_builder gives the path of the PTX
			run.output = cmp.Or(run.output, filepath.Join(outFolder, filepath.Base(run.crate)+".ptx"))
			return e.retyped(e.newText(unplaced(run.output)), resultOf(strType))
		}
		e.configure(run, c)
		return v
	})
	if !isCommand {
		return nil
	}
	return result
}

func (e *evaluator) configure(run *command, c *call) {
	given, _ := e.strings(c.argument(0))
	prefixed := func(prefix, suffix string) (flags []string) {
		for _, text := range given {
			flags = append(flags, prefix+text+suffix)
		}
		return flags
	}
	var flags []string
	switch c.name {
	case "file", "files", "source_files", "source_glob", "kernel_paths", "kernel_paths_glob":
		run.sources = append(run.sources, given...)
	case "source_dir":
		run.sources = append(run.sources, prefixed("", "/**/*.cu")...)
	case "exclude":
		run.excluded = append(run.excluded, given...)
	case "include", "includes", "include_path":
		flags = prefixed("-I", "")
	case "include_paths", "include_paths_glob": // bindgen_cuda takes the headers themselves
		for _, header := range given {
			folder, _ := doublestar.SplitPattern(header)
			flags = append(flags, "-I"+folder)
		}
	case "std":
		flags = prefixed("-std=", "")
	case "define":
		setting, _ := e.strings(c.argument(1))
		if flags = prefixed("-D", ""); len(setting) == 1 {
			flags = prefixed("-D", "="+setting[0])
		}
	case "flag", "flags", "flag_if_supported", "arg", "args":
		flags = given
		// An unknown list, as in `.args(extra)`, may hold a define. One unknown `.arg(x)` is nearly always a path.
		run.unsure = run.unsure || strings.HasSuffix(c.name, "s") && slices.Equal(given, []string{fact.Hole})
	case "to_command":
		run.process = true
	case "current_dir":
		run.folder = e.plainText(c.argument(0))
	case "copy_to":
		run.output = e.plainText(c.argument(0))
	}
	if slices.ContainsFunc(flags, setsMacros) && e.IsConditional(run.since) {
		run.unsure = true
		return
	}
	run.flags = append(run.flags, flags...)
}

func setsMacros(flag string) bool {
	return slices.ContainsFunc([]string{"-D", "-U", "-std", "--std", "-Xcompiler"}, func(prefix string) bool {
		return strings.HasPrefix(flag, prefix)
	})
}

func (s *buildScript) add(c *command, files fact.Files) {
	folder := s.folder
	if c.crate != "" && c.output != "" {
		s.outputs[resolvePath(folder, c.output)] = &fact.Module{Folders: []string{resolvePath(folder, c.crate)}}
	}
	if c.process {
		c.readCommandLine()
		folder = resolvePath(folder, c.folder)
	}
	if c.byCrate && len(c.sources) == 0 {
		c.sources = []string{"src/**/*.cu"}
	}
	options := fact.Options{Unsure: c.unsure}
	options.AddFlags(c.flags, folder)
	var paths []string
	for _, pattern := range c.sources {
		key := [2]string{folder, pattern}
		if s.matches[key] == nil {
			s.matches[key] = matchingSources(files, folder, pattern)
		}
		paths = append(paths, s.matches[key]...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(c.excluded, func(pattern string) bool {
			return doublestar.MatchUnvalidated("**/"+pattern, strings.TrimPrefix(filepath.ToSlash(path), "/"))
		})
	})
	key := options.Key()
	for _, path := range paths {
		if !slices.Contains(s.options[path], key) {
			s.options[path] = append(s.options[path], key)
			s.builds = append(s.builds, fact.Build{Path: path, Crate: s.folder, Options: options})
		}
	}
	if len(paths) == 1 && c.output != "" && !strings.Contains(c.output, fact.Hole) {
		s.outputs[resolvePath(folder, c.output)] = &fact.Module{Files: paths}
	}
}

// readCommandLine finds the sources and the output among a process's arguments.
func (c *command) readCommandLine() {
	for i, flag := range c.flags {
		switch {
		case i > 0 && (c.flags[i-1] == "-o" || c.flags[i-1] == "--output-file"):
			c.output = flag
		case fact.Suffix(flag) == ".cu":
			c.sources = append(c.sources, flag)
		}
	}
	// Where the source is unknown, only the flags show that the program is nvcc:
	//
	//	for entry in read_dir("gpu")? { Command::new(nvcc).arg("--ptx").arg(entry?.path()).status(); }
	isOutputKind := func(flag string) bool { return words("ptx cubin fatbin").has(strings.TrimLeft(flag, "-")) }
	if len(c.sources) == 0 && slices.Contains(c.flags, fact.Hole) && slices.ContainsFunc(c.flags, isOutputKind) {
		c.sources = []string{fact.Hole}
	}
}

// matchingSources lists the files that a path or a glob can mean. A wholly unknown one means every .cu under the folder.
func matchingSources(files fact.Files, folder, pattern string) []string {
	if pattern == fact.Hole {
		pattern = "**/*.cu"
	}
	pattern = strings.ReplaceAll(pattern, fact.Hole, "*")
	if !strings.ContainsAny(pattern, "*?[") {
		if path := resolvePath(folder, pattern); filepath.IsAbs(path) && files.Open(path) != nil {
			return []string{path}
		}
		return nil
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(pattern))
	base = resolvePath(folder, base)
	return slices.DeleteFunc(slices.Clone(files.Under(base)), func(path string) bool {
		relative, err := filepath.Rel(base, path)
		return err != nil || fact.LanguageOf(path) != fact.CXX || !doublestar.MatchUnvalidated(glob, filepath.ToSlash(relative))
	})
}
