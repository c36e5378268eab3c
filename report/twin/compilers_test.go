package twin_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/report/twin"
)

// samples is seeded random structs and unions, which nest, pack, align, inherit and hold bit-fields. The fields whose
// names start with "f" keep them in every language; the others are reserved somewhere, or clash.
func samples() (types []*abi.Type) {
	random := rand.New(rand.NewPCG(1, 2))
	ints := []*abi.Type{char, integer, abi.NewInt("short", 2, true), abi.NewInt("size_t", 8, false)}
	scalars := append([]*abi.Type{float, double, abi.NewBool("bool"), abi.NewInt("__int128", 16, true),
		abi.NewPointer("float*", float), abi.NewFloat("e8m0", 1, abi.OtherFormat)}, ints...)
	awkward := []string{"lambda", "self", "type", "class", "_pad0", "_fields_", "np", "T0", "u8"}
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	for len(types) < 150 {
		class := abi.Class{Name: fmt.Sprint("T", len(types)%40), Union: oneIn(8)}
		if oneIn(5) {
			class.Pack = 1 << random.IntN(3)
		}
		if oneIn(6) {
			class.Attrs.Aligned = 8 << random.IntN(3)
		}
		if base := random.IntN(8 * (len(types) + 1)); base < len(types) && types[base].Kind == abi.Struct && !class.Union {
			class.Bases = []abi.BaseClass{{Type: types[base]}}
		}
		for i, bitFields := random.IntN(6), oneIn(6); i >= 0; i-- {
			member := abi.Member{Name: fmt.Sprint("f", len(types), "_", i), Type: scalars[random.IntN(len(scalars))]}
			switch {
			case bitFields && !oneIn(4):
				member.Type = ints[random.IntN(len(ints))]
				member.BitField, member.Bits = true, 1+random.Int64N(7)
			case oneIn(6) && len(types) > 0:
				member.Type = types[random.IntN(len(types))]
			case oneIn(8):
				member.Name = awkward[random.IntN(len(awkward))]
			}
			for !member.BitField && oneIn(5) {
				member.Type = abi.NewArray("array", member.Type, 1+random.Int64N(3))
			}
			class.Members = append(class.Members, member)
		}
		if t := classOf(class); t.Known() && t.Size < 4096 {
			types = append(types, t)
		}
	}
	return types
}

// A prober writes a program that prints one number a line for each twin: its size, its alignment where the language
// has one, and the first bit of each field.
type prober struct {
	head, foot string
	twin       string // given an index, the twin's source, and statements
	size       string // given the type's name
	align      string
	offset     string // given the type's and the field's names
	bitField   string
}

const (
	pythonHead = "def first_bit(value, name):\n    setattr(value, name, 1)\n    return int.from_bytes(bytes(value), 'little').bit_length() - 1\n"
	cxxHead    = `#include <cstddef>
#include <cstdio>
void print(size_t n) { printf("%zu\n", n); }
void first_bit(const void* value) { auto* p = (const unsigned char*)value; size_t n = 0; while (!(p[n / 8] >> n % 8 & 1)) n++; print(n); }
int main() {
`
)

var probers = map[twin.Language]prober{
	twin.NumPy: {twin: "# %d\n%s%s", size: "print(%s.itemsize)\n", offset: "print(8 * %s.fields[%q][1])\n"},
	twin.Ctypes: {head: pythonHead, twin: "# %d\n%s%s", size: "print(ctypes.sizeof(%s))\n",
		offset: "print(8 * %s.%s.offset)\n", bitField: "print(first_bit(%s(), %q))\n"},
	twin.Rust: {head: "#![allow(warnings)]\nfn print(n: usize) { println!(\"{n}\"); }\nfn main() {\n", foot: "}\n", twin: "{ // %d\n%s%s}\n",
		size: "print(size_of::<%s>());\n", align: "print(align_of::<%s>());\n", offset: "print(8 * std::mem::offset_of!(%s, %s));\n"},
	twin.CUDA: {head: cxxHead, foot: "}\n", twin: "{ // %d\n%s%s}\n", size: "print(sizeof(%s));\n", align: "print(alignof(%s));\n",
		offset: "print(8 * offsetof(%s, %s));\n", bitField: "{ static %s value; value.%s = 1; first_bit(&value); }\n"},
}

// program gives the probe of every sample that has a twin, and each line that it should print with that twin.
func (p prober) program(t *testing.T, language twin.Language) (source string, want [][2]string) {
	twins := 0
	for i, sample := range samples() {
		text, err := twin.Write(sample, language)
		if err != nil {
			continue
		}
		twins++
		name, statements := twin.Name(sample), ""
		expect := func(value int64, format string, args ...any) {
			if format != "" {
				statement := fmt.Sprintf(format, args...)
				statements, want = statements+statement, append(want, [2]string{fmt.Sprint(value), text + statement})
			}
		}
		expect(sample.Size, p.size, name)
		expect(sample.Align, p.align, name)
		for _, field := range sample.Fields {
			switch {
			case !strings.HasPrefix(field.Name, "f"):
			case field.Bits > 0:
				expect(8*field.Offset+field.BitOffset, p.bitField, name, field.Name)
			default:
				expect(8*field.Offset, p.offset, name, field.Name)
			}
		}
		source += fmt.Sprintf(p.twin, i, text, statements)
	}
	if twins < 75 {
		t.Fatalf("only %d samples have a twin", twins)
	}
	return p.head + source + p.foot, want
}

func TestAgainstRealTools(t *testing.T) {
	for _, test := range []struct {
		language  twin.Language
		file      string
		available []string
		build     []string
	}{
		{twin.NumPy, "probe.py", []string{"python3", "-c", "import numpy"}, nil},
		{twin.Ctypes, "probe.py", []string{"python3", "-c", "import ctypes"}, nil},
		{twin.Rust, "probe.rs", []string{"rustc", "--version"}, []string{"rustc", "probe.rs", "-o", "probe.exe"}},
		{twin.CUDA, "probe.cpp", []string{"g++", "--version"}, []string{"g++", "-w", "probe.cpp", "-o", "probe.exe"}},
	} {
		t.Run(string(test.language), func(t *testing.T) {
			t.Parallel()
			if err := exec.Command(test.available[0], test.available[1:]...).Run(); err != nil {
				t.Skipf("%v: %v", test.available, err)
			}
			folder := t.TempDir()
			run := func(command ...string) string {
				cmd := exec.Command(command[0], command[1:]...)
				cmd.Dir, cmd.Stderr = folder, t.Output()
				output, err := cmd.Output()
				if err != nil {
					t.Fatalf("%v: %v", command, err)
				}
				return string(output)
			}
			source, want := probers[test.language].program(t, test.language)
			if err := os.WriteFile(filepath.Join(folder, test.file), []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			probe := []string{"python3", test.file}
			if test.build != nil {
				run(test.build...)
				probe = []string{filepath.Join(folder, "probe.exe")}
			}
			got := strings.Fields(run(probe...))
			if len(got) != len(want) {
				t.Fatalf("the probe printed %d lines, want %d", len(got), len(want))
			}
			for i, line := range got {
				if line != want[i][0] {
					t.Fatalf("%s\nprinted %s, want %s", want[i][1], line, want[i][0])
				}
			}
		})
	}
}
