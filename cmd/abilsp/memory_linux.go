package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages asks that the next bytes of the heap be mapped 2 MiB at a time. A command touches most of its memory
// only once, and so spends a tenth of its time on page faults otherwise. Go has no setting for it, but the advice
// outlives a block that is freed.
func preferHugePages(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // a kernel without them is only slower
	runtime.GC()
}
