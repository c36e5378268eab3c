package rust

import (
	"fmt"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/rust/eval"
	"github.com/abilsp/abilsp/analysis/rust/outline"
	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

type retyper = func(want *abi.Type) *fact.Fix

// retype changes a declared scalar, or the scalar behind a pointer.
func retype(file *source.File, written grammars.Node) retyper {
	return func(want *abi.Type) *fact.Fix {
		node := written
		for want.Kind == abi.Pointer && (node.Kind() == "pointer_type" || node.Kind() == "reference_type") {
			node, want = node.Field("type"), want.Elem
		}
		spelled := typeName(want, node.Text(), file)
		if spelled == "" || spelled == node.Text() {
			return nil
		}
		whole := file.Text[written.Start():node.Start()] + spelled
		return fact.NewFix(fmt.Sprintf("Declare it as `%s`", whole), file.Span(node.Start(), node.End()), spelled)
	}
}

// retypeResult also adds and removes the arrow, after the list of parameters.
func retypeResult(list, result source.Span, written grammars.Node, change retyper) retyper {
	return func(want *abi.Type) *fact.Fix {
		after := source.Span{File: list.File, Start: list.End, End: list.End}
		switch {
		case !list.Exists() || list.Start == list.End:
			return nil
		case written.Exists() && want.Kind == abi.Void:
			after.End = result.End
			return fact.NewFix("Remove the result", after, "")
		case written.Exists():
			return change(want)
		}
		if spelled := typeName(want, "", list.File); spelled != "" {
			return fact.NewFix(fmt.Sprintf("Declare the result as `%s`", spelled), after, " -> "+spelled)
		}
		return nil
	}
}

// typeName names a scalar in Rust, or gives "". It keeps the old type's style: `libc::c_int` becomes `libc::c_longlong`
// and not `i64`. A bare `c_int` does so only if the file imports the new name too.
func typeName(want *abi.Type, old string, file *source.File) string {
	plain, c := eval.NumberName(want), ""
	switch {
	case want.Kind == abi.Bool:
		return "bool"
	case plain == "" || plain == "usize":
		return plain
	case want.Kind == abi.Float:
		c = map[int64]string{4: "c_float", 8: "c_double"}[want.Size]
	case want.Signed:
		c = map[int64]string{2: "c_short", 4: "c_int", 8: "c_longlong"}[want.Size]
	default:
		c = map[int64]string{1: "c_uchar", 2: "c_ushort", 4: "c_uint", 8: "c_ulonglong"}[want.Size]
	}
	name := old[strings.LastIndexByte(old, ':')+1:]
	path := strings.TrimSuffix(old, name)
	reachable := strings.HasSuffix(path, "libc::") || strings.HasSuffix(path, "raw::") || strings.HasSuffix(path, "::ffi::") ||
		path == "" && imports(file, c)
	if c != "" && strings.HasPrefix(name, "c_") && reachable {
		return path + c
	}
	return plain
}

// imports reports whether the top of a file brings in a name.
func imports(file *source.File, name string) bool {
	return len(outline.Of(file).Index().Named[name]) > 0
}
