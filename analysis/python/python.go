// Package python reads Python into facts.
package python

import (
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// Relevant tells by a byte search whether a file can hold anything to check.
func Relevant(_ *source.File) bool { return false }

// Read gives the facts of a unit.
func Read(_ fact.Unit, _ fact.Files) *fact.Facts { return &fact.Facts{} }
