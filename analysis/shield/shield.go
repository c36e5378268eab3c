// Package shield keeps a bug in abilsp from costing more than the piece of work that met it.
package shield

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/source"
)

// Reason is what the user is told of a piece of work that failed.
const Reason = "abilsp failed on it, which is a bug in abilsp"

// A Shield gathers the panics of one goroutine's work. The zero Shield is ready for use.
type Shield struct {
	Failures []error        // for the log, each with its stack
	Refusals []fact.Refusal // for the user
}

// Run does the work on a place, and notes a panic in place of passing it on.
func (s *Shield) Run(place source.Span, work func()) {
	defer func() {
		// Each rule may meet the same fault.
		if cause := recover(); cause != nil && !slices.Contains(s.Refusals, fact.Refusal{Span: place, Reason: Reason}) {
			s.Failures = append(s.Failures, fmt.Errorf("reading %s: %v\n%s", place.Path(), cause, debug.Stack()))
			s.Refusals = append(s.Refusals, fact.Refusal{Span: place, Reason: Reason})
		}
	}()
	work()
}
