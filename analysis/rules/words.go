package rules

import (
	"fmt"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/pair"
)

// quote sets the user's own text apart, on one line.
func quote(text string) string {
	const longest = 80
	runes := []rune(strings.Join(strings.Fields(pair.Display(text)), " "))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return "`" + string(runes) + "`"
}

func plural[N int | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// prose joins the sentences that are not empty.
func prose(sentences ...string) string {
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

// shape tells a type's class and size: "8-byte float".
func shape(t *abi.Type) string {
	if t.Means != nil {
		t = t.Means
	}
	switch t.Kind {
	case abi.Unknown:
		return "unknown"
	case abi.Void:
		return "nothing"
	case abi.Pointer:
		return "pointer"
	}
	class := [...]string{abi.Bool: "bool", abi.Int: "integer", abi.Float: "float", abi.Array: "array", abi.Struct: "struct", abi.Union: "union"}[t.Kind]
	return fmt.Sprintf("%d-byte %s", t.Size, class)
}

// describe gives a type's name and its shape: "`f64` (8-byte float)".
func describe(t *abi.Type) string {
	if t.Name == "" {
		return "a value (" + shape(t) + ")"
	}
	return quote(t.Name) + " (" + shape(t) + ")"
}

// parameterName names the parameter at index i of a list.
func parameterName(params []fact.Value, i int) string {
	if i == abi.ResultParam {
		return "the result"
	}
	if i < 0 || i >= len(params) || params[i].Name == "" {
		return fmt.Sprintf("parameter %d", i+1)
	}
	return quote(params[i].Name)
}

// compilerName is how a message calls the compiler of a function.
func compilerName(f *fact.Symbol) string {
	if f.Language == fact.PTX {
		return "PTX"
	}
	return f.Target.Toolchain.String()
}

// slotsOf spells the slots that carry a source parameter, or the result.
func slotsOf(prototype *abi.Prototype, param int) string {
	var slots []string
	if prototype.Result != nil && prototype.Result.Param == param {
		slots = append(slots, prototype.DeclareResult())
	}
	for i, slot := range prototype.Params {
		if slot.Param == param {
			slots = append(slots, prototype.DeclareParam(i))
		}
	}
	return shortList(slots)
}

// headerLine spells a whole header on one line, by its slots' types alone.
func headerLine(prototype *abi.Prototype) string {
	bare := func(slot abi.Slot) string {
		slot.Name = ""
		return strings.Replace(strings.TrimSpace(strings.TrimPrefix(slot.Declare(""), ".param")), " [", "[", 1)
	}
	params := make([]string, len(prototype.Params))
	for i, slot := range prototype.Params {
		params[i] = bare(slot)
	}
	line := pair.Display(prototype.Symbol) + "(" + shortList(params) + ")"
	if prototype.Result != nil {
		line = "(" + bare(*prototype.Result) + ") " + line
	}
	return line
}

func shortList(items []string) string {
	const most = 24
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(items, ", ")
}
