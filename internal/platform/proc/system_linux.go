package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable names this program even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes us the parent of every descendant that loses its own, so
// that none can leave our tree.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // if refused, the process group still holds
}

func commandAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// signalAll signals each of our descendants once, and reports whether there
// were any.
func signalAll(group int, sig syscall.Signal) bool {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]int{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	// Signalling the group as one also reaches what forked during the listing.
	found := signalGroup(group, sig)
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		queue = append(queue, children[pid]...)
		delete(children, pid)
		if its, _ := syscall.Getpgid(pid); its != group && syscall.Kill(pid, sig) == nil {
			found = true
		}
	}
	return found
}

// parentOf returns 0 if pid is gone or hidden.
func parentOf(pid int) int {
	// The line is "pid (name) state parent ...", and a name may hold anything.
	stat := readProc(pid, "stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}

func describe(pid int) Ancestor {
	list := func(name string) []string {
		data := readProc(pid, name)
		if len(data) == 0 {
			return nil
		}
		return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
	}
	return Ancestor{Args: list("cmdline"), Env: list("environ")}
}

func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return data
}
