package warm

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// A spacer is large enough that the allocator hands it out untouched.
type spacer [40 << 10]byte

var last *spacer

// The initialisers of linked packages scatter their objects over two hundred
// pages of heap. One huge page is cheaper, but Linux gives it only to a range
// that nothing has touched, so the heap is first moved on to the next such range.
func init() {
	end := func() uintptr {
		last = new(spacer)
		return uintptr(unsafe.Pointer(last)) + unsafe.Sizeof(*last) //nolint:gosec // the address is only advice
	}
	edge := (end() + hugePage) &^ (hugePage - 1)
	for range 2 * hugePage / len(last) {
		if end() > edge {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, edge, hugePage, syscall.MADV_HUGEPAGE)
			return
		}
	}
}
