package outline

import (
	"testing"

	"github.com/abilsp/abilsp/analysis/source"
)

func TestFault(t *testing.T) {
	for text, want := range map[string]string{
		"#![no_std]\nfn a() { '{'; \"(\"; } // [\n;": "",
		"#!/usr/bin/env run\nfn a() {}":              "",
		"pub macro twice($x:expr) { $x }":            "",
		"fn a() { b(1; }\nfn c() {}":                 "`(` is not closed",
		"fn a() {\nfn c() {}":                        "`{` is not closed",
		"fn a() {} }":                                "`}` closes nothing",
		"fn a() { \"b; }":                            "a string is not closed",
		"impl A { func a() {} }":                     "this is not the start of an item",
	} {
		if _, got := Fault(source.NewFile("/a.rs", text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
