//go:build linux

package soak_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
)

// A disk holds belay's folder. It is a tmpfs, or else each process gets a limit
// on the size of its files, under which writes fail as on a full disk.
type disk struct {
	t       testing.TB
	dir     string
	mounted bool
}

func newDisk(t testing.TB, dir string, mount bool) *disk {
	d := &disk{t, dir, mount}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if mount {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1g,mode=0700"); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	}
	return d
}

func (d *disk) change(from, to string) {
	if !d.mounted {
		return
	}
	if from != calm && from != killing {
		d.remount(0, 1<<30)
	}
	switch to {
	case readOnly:
		d.remount(syscall.MS_RDONLY, 1<<30)
	case full:
		d.remount(0, 0)
	case tight: // enough for some writes to get half way
		d.remount(0, (32+rand.Uint64N(200))<<10)
	}
}

// remount leaves so many bytes free. It waits for workers whose hooks were killed.
func (d *disk) remount(flags uintptr, free uint64) {
	var err error
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		var stat syscall.Statfs_t
		if err = syscall.Statfs(d.dir, &stat); err == nil {
			err = syscall.Mount("", d.dir, "", syscall.MS_REMOUNT|flags,
				fmt.Sprint("size=", (stat.Blocks-stat.Bfree)*uint64(stat.Bsize)+free))
		}
		if !errors.Is(err, syscall.EBUSY) && !errors.Is(err, syscall.EINVAL) {
			break
		}
	}
	if err != nil {
		d.t.Errorf("remounting: %v", err)
	}
}

func (d *disk) command(w *scenario.World, weather string, args ...string) *exec.Cmd {
	if d.mounted || weather == calm || weather == killing {
		return w.Command(w.Exe, args...)
	}
	blocks := "0"
	if weather == tight {
		blocks = "80"
	}
	return w.Command("sh",
		append([]string{"-c", `trap '' XFSZ; ulimit -f ` + blocks + `; exec "$0" "$@"`, w.Exe}, args...)...)
}

// killSoon kills a started process, or one of its descendants, or all of them, at
// some time within its usual life. The function returned reports whether it did.
func killSoon(p *os.Process, life time.Duration) (callOff func() bool) {
	var mu sync.Mutex
	var over, killed bool
	time.AfterFunc(rand.N(life), func() {
		mu.Lock()
		defer mu.Unlock()
		if over {
			return
		}
		family := descendants(p.Pid)
		if len(family) > 0 && rand.N(3) == 0 {
			killed = syscall.Kill(family[0], syscall.SIGKILL) == nil
			return
		}
		killed = p.Kill() == nil
		if rand.N(2) == 0 {
			for _, pid := range family {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	})
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		over = true
		return killed
	}
}

func descendants(pid int) (all []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				all = append(append(all, id), descendants(id)...)
			}
		}
	}
	return all
}
