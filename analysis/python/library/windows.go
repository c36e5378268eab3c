package library

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/index"
	"github.com/abilsp/abilsp/analysis/python/eval"
	"github.com/abilsp/abilsp/analysis/python/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// This file tells the code that can only run on Windows, whatever host the settings name.

// hostClues is what a reader has seen of the system that its file runs on.
type hostClues struct {
	loadsDLL, loadsOther bool // of the project's own libraries
	askedSystem          bool // through `sys.platform` or its kin
	movedToWindows       bool // the file is being read for Windows, and the other side for another host
}

var (
	windowsLoaders = []string{"windll", "oledll", "WinDLL", "OleDLL"}
	windowsNames   = slices.Concat(windowsLoaders, []string{"add_dll_directory", "WINFUNCTYPE"})
	windowsModules = []string{"msvcrt", "winreg", "_winreg", "winsound", "_winapi", "win32api", "win32con", "win32gui", "pythoncom"}
)

// needsWindows reports whether the main module loads nothing but DLLs, or cannot even be imported elsewhere.
func (r *reader) needsWindows() bool {
	file := r.in.Main.File
	return r.loadsDLL && !r.loadsOther || slices.ContainsFunc(outline.Of(file).Imports, func(one outline.Import) bool {
		if !slices.Contains(windowsModules, one.Module) && (one.Module != "ctypes" || !slices.Contains(windowsNames, one.Member)) {
			return false
		}
		s := outline.Of(file).StatementAt(one.Span.Start)
		return s != nil && s.Kind == outline.Imports
	}) || slices.ContainsFunc(windowsNames, func(name string) bool { return alwaysReads(file, name) })
}

// alwaysReads reports whether a file's top level reads an attribute of `os` or `ctypes` under no condition.
func alwaysReads(file *source.File, attribute string) (reads bool) {
	for s := range statementsWith(file, attribute) {
		if s.Kind != outline.Effect && s.Kind != outline.Assignment {
			continue
		}
		s.Tree().Walk(func(n grammars.Node) bool {
			if n.Kind() == "attribute" && n.Field("attribute").Text() == attribute {
				reads = reads || slices.ContainsFunc(outline.Of(file).ImportsOf(n.Field("object").Text()), func(one outline.Import) bool {
					return one.Path() == "os" || one.Path() == "ctypes"
				})
			}
			return !slices.Contains([]string{"conditional_expression", "boolean_operator", "lambda"}, n.Kind())
		})
	}
	return reads
}

// mayGuardSystem reports whether a top-level statement may stop the program on the wrong system.
func mayGuardSystem(s *outline.Statement) bool {
	return (s.Kind == outline.Compound || s.Kind == outline.Effect) && !s.IsMain() && s.Effects().Any(func(use *index.Use) bool {
		return strings.HasPrefix(use.Name, "sys.platform") || use.Name == "os.name" || use.Name == "platform.system"
	})
}

func (h *hostClues) noteLoad(path string, byWindowsLoader bool) {
	if byWindowsLoader || strings.HasSuffix(strings.ToLower(path), ".dll") {
		h.loadsDLL = true
	} else {
		h.loadsOther = true
	}
}

// isWindowsLoader reports whether a dotted name goes through a loader that only Windows has.
func isWindowsLoader(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "."), func(part string) bool { return slices.Contains(windowsLoaders, part) })
}

func (r *reader) openDLL(call *eval.Call) eval.Value { return r.open(call, true) }

// markHost tells the comparison where the function that a call reaches was laid out for the wrong host.
func (h *hostClues) markHost(call *fact.Call) {
	if !h.movedToWindows {
		return
	}
	for i := range call.Args {
		call.Args[i].OnWindows = true
	}
	if call.Result != nil {
		call.Result.OnWindows = true
	}
}
