//go:build unix

package proc

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A killed process cannot clean up, but the system closes its pipes. So the
// command's parent is a keeper, which reads a pipe from belay and ends all
// below it when that pipe closes, for whatever reason.
const (
	keeperName       = "belay-keeper"        // argv[0]; then the patience, the program's path and its argv
	strictKeeperName = "belay-keeper-strict" // the same, for Cmd.EndDaemons
	lifelineFD       = 3
	statusFD         = 4 // takes the command's pid and the errno of starting it
	watchFD          = 5 // only held open; see TakeOver

	grace    = time.Second     // between TERM and KILL
	killWait = 5 * time.Second // then give up on what is stuck in the kernel or not ours to kill
)

// Dispatching here lets every program that links proc be its own keeper, test
// binaries included.
func init() {
	if len(os.Args) > 3 && (os.Args[0] == keeperName || os.Args[0] == strictKeeperName) {
		patience, _ := time.ParseDuration(os.Args[1]) // start wrote it
		syscall.Exit(keep(patience, os.Args[2], os.Args[3:]))
	}
}

// keep runs the program and returns its exit code.
func keep(patience time.Duration, program string, argv []string) int {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(statusFD)
	syscall.CloseOnExec(watchFD)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	adoptOrphans()

	pid, err := syscall.ForkExec(program, argv,
		&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: commandAttr()})
	errno, _ := errors.AsType[syscall.Errno](err)
	status := os.NewFile(statusFD, "status")
	fmt.Fprintln(status, pid, int(errno))
	status.Close()
	if err != nil {
		return 127
	}

	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1)) // nothing is ever written
		stop <- syscall.SIGHUP
	}()
	exited := make(chan int, 1)
	go reap(pid, exited)

	code := 128 + int(syscall.SIGTERM)
	select {
	case code = <-exited:
		end(grace, func(sig syscall.Signal) bool { return signalGroup(pid, sig) })
		if len(stop) == 0 && os.Args[0] == keeperName {
			return code
		}
	case <-stop:
		select {
		case code = <-exited:
		case <-time.After(patience):
		}
	}
	end(max(grace, patience), func(sig syscall.Signal) bool { return signalAll(pid, sig) })
	return code
}

// reap collects every child, adopted ones too, and reports the exit of pid.
func reap(pid int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		child, err := syscall.Wait4(-1, &status, 0, nil)
		if child == pid {
			exited <- exitCode(status)
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// end sends TERM, and KILL if processes are left after grace. send reports whether
// any were left to take the signal.
func end(grace time.Duration, send func(syscall.Signal) bool) {
	if !send(syscall.SIGTERM) {
		return
	}
	send(syscall.SIGCONT) // a stopped process cannot act on TERM
	repeat := func(sig syscall.Signal, limit time.Duration) (gone bool) {
		for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if !send(sig) {
				return true
			}
		}
		return false
	}
	if !repeat(0, grace) {
		repeat(syscall.SIGKILL, killWait)
	}
}

func signalGroup(group int, sig syscall.Signal) bool {
	return syscall.Kill(-group, sig) == nil
}
