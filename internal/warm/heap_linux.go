package warm

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// spacer keeps an allocation from being optimised away. It is never touched.
var spacer []byte

// skip moves the heap on by size bytes, and returns where it now stands.
func skip(size uintptr) uintptr {
	spacer = make([]byte, size)
	return uintptr(unsafe.Pointer(&spacer[0])) + size //nolint:gosec // the address is only advice
}

// The initialisers of linked packages scatter their objects over a hundred pages
// of heap. One huge page is cheaper, but Linux gives it only to a range that
// nothing has touched, so the heap is first moved on to the next such range.
func useHugePage() {
	// The allocator hands out this size untouched, from a few pages that it holds
	// ready. Those must be used up too.
	const step = 40 << 10
	at := skip(step)
	edge := (at + hugePage) &^ (hugePage - 1)
	skip(max(step, edge-at))
	for range hugePage / step {
		if skip(step) > edge {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, edge, hugePage, syscall.MADV_HUGEPAGE)
			return
		}
	}
}
