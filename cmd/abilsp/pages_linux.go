package main

import (
	"runtime"
	"syscall"
)

// preferHugePages asks that the next bytes of heap come in huge pages. Faulting in small ones is a tenth of a short run.
// Go has no setting for it, but reuses a block that was advised and then freed.
func preferHugePages(bytes int) {
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // only advice, which a kernel may refuse
	runtime.GC()
}
