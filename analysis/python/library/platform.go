package library

import (
	"slices"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/python/eval"
)

var platformLibrary = &library{imports: []string{"sys", "os", "platform", "mpi4py"}, readable: true, others: (*reader).system}

// broadcast gives every rank the text that one of them has read, where the others hold None.
func broadcast(call *eval.Call) eval.Value {
	held := slices.DeleteFunc(eval.Alternatives(call.Arg(0, "obj").Value), func(v eval.Value) bool { return v == eval.None })
	if len(held) != 1 {
		return nil
	}
	if text, ok := held[0].(*eval.Str); ok {
		return text
	}
	return nil
}

// system answers a program's questions about its operating system with the host that is being checked for.
func (r *reader) system(module, name string) eval.Value {
	if module != "" && name != "bcast" {
		return nil
	}
	choose := func(linux, windows string) eval.Value {
		if r.askedSystem = true; r.settings.Host == abi.Windows {
			return eval.Text(windows)
		}
		return eval.Text(linux)
	}
	switch name {
	case "bcast":
		return &eval.Builtin{Raw: true, Run: broadcast}
	case "platform":
		return choose("linux", "win32")
	case "name":
		return choose("posix", "nt")
	case "system":
		return eval.Returning(choose("Linux", "Windows"))
	}
	return nil
}
