package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages behind the next so many bytes of heap. With small ones, a scan spends
// a fifth of its time on page faults. The advice outlasts the slice, whose memory is not touched until it is reused.
func useHugePages(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // It is only advice.
	runtime.GC()
}
