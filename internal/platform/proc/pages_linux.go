package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// HugePages asks Linux to cache this program's file in 2 MB pages, which later
// starts map with a dozen faults in place of hundreds. The first call copies the
// file, so it belongs where a session begins. A kernel or a file system that
// cannot do it refuses, and nothing changes.
func HugePages() {
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return
	}
	defer program.Close()
	info, err := program.Stat()
	if err != nil {
		return
	}
	// Older kernels do it only for code.
	if pages, err := unix.Mmap(int(program.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_EXEC,
		unix.MAP_PRIVATE); err == nil {
		_ = unix.Madvise(pages, unix.MADV_COLLAPSE)
		_ = unix.Munmap(pages)
	}
}
