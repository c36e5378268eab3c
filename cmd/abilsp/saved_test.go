package main

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/abilsp/abilsp/analysis/fact"
)

// savedForms is the ways in which editors save the same text.
var savedForms = map[string]func(name string, data []byte) []byte{
	"CRLF":             func(_ string, data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) },
	"UTF-8 mark":       func(_ string, data []byte) []byte { return append([]byte("\uFEFF"), data...) },
	"no final newline": func(_ string, data []byte) []byte { return bytes.TrimSuffix(data, []byte("\n")) },
	"UTF-16": func(_ string, data []byte) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		return encoded
	},
	"Latin-1 comment": func(name string, data []byte) []byte {
		mark := map[fact.Language]string{fact.CXX: "//", fact.Rust: "//", fact.PTX: "//", fact.Python: "#", fact.NVVM: ";"}[fact.LanguageOf(name)]
		if mark == "" {
			return data
		}
		return append(slices.Clip(data), mark+" caf\xe9\n"...)
	},
}

func TestSavedFormsGiveTheSameFindings(t *testing.T) {
	eachCase(t, func(t *testing.T, archive *txtar.Archive) {
		want := checkJSON(t, writeProject(t, archive.Files), flagsOf(archive)...)
		for form, save := range savedForms {
			files := slices.Clone(archive.Files)
			for i, file := range files {
				files[i] = txtar.File{Name: filepath.Join("mes données", file.Name), Data: save(file.Name, file.Data)}
			}
			if got := checkJSON(t, filepath.Join(writeProject(t, files), "mes données"), flagsOf(archive)...); !reflect.DeepEqual(got, want) {
				t.Errorf("%s:\n got %+v\nwant %+v", form, got, want)
			}
		}
	})
}

func TestUpperCaseSuffixesAndTabs(t *testing.T) {
	folder := writeProject(t, txtar.Parse([]byte(strings.NewReplacer(".cu", ".CU", ".py", ".PY", "    ", "\t").Replace(cliProject))).Files)
	if found := checkJSON(t, folder).Diagnostics; len(found) != 1 || found[0].Line != 7 || found[0].Column != 24 {
		t.Errorf("got %+v", found)
	}
}

func TestOneCoreGivesTheSameOutput(t *testing.T) {
	// All cases as one project give many units to schedule, and names that clash.
	cases, _ := filepath.Glob(filepath.Join(testdata, "check", "*", "*.txtar"))
	var files []txtar.File
	for _, path := range cases {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range txtar.Parse(data).Files {
			files = append(files, txtar.File{Name: filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path), file.Name), Data: file.Data})
		}
	}
	folder := writeProject(t, files)
	output := func(cores int) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		findings, _, _ := abilsp(folder, "check")
		boundaries, _, _ := abilsp(folder, "list")
		return findings + boundaries
	}
	if one, many := output(1), output(8); one != many || !strings.Contains(one, "error[") {
		t.Errorf("one core:\n%s\neight:\n%s", one, many)
	}
}
