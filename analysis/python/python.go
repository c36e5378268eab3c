// Package python reads Python into facts.
//
// Four packages do the work. Package outline divides a file into statements without parsing it, callgraph picks those
// that bear on a boundary, eval works out their values, and library says what those mean to each library.
package python

import (
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/python/library"
)

// Callers lists the files that have a statement which bears on a boundary.
func Callers(files fact.Files) []string { return library.Callers(files) }

// Read gives the facts of a unit.
func Read(unit fact.Unit, files fact.Files) *fact.Facts { return library.Read(unit, files) }
