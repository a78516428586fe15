// Package warm makes belay's own start cheaper. A hook is a fresh process around
// every tool call, and nearly all of its cost is page faults before main.
package warm

// The initialisers of linked packages would make the runtime double the stack
// three times, and walk and copy it each time. This package imports next to
// nothing, so it is initialised before them, while the stack is still empty.
func init() { reserveStack(-1) }

//go:noinline
func reserveStack(i int) byte {
	if i < 0 {
		return 0 // the frame is reserved on entry, and its pages stay untouched
	}
	var frame [40 << 10]byte
	frame[i] = 1
	return frame[i+1]
}
