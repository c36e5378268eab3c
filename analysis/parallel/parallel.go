// Package parallel spreads independent work over every core, with results in the order of the inputs.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Map applies work to every item. A panic in it is passed on to the caller, whichever goroutine met it.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i] = work(items[i])
		}
	}
	var helpers sync.WaitGroup
	var failure atomic.Value
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			drain()
		})
	}
	drain()
	if helpers.Wait(); failure.Load() != nil {
		panic(failure.Load())
	}
	return results
}

// Filter keeps the items for which keep is true.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for i, ok := range Map(items, keep) {
		if ok {
			kept = append(kept, items[i])
		}
	}
	return kept
}
