// Package warm makes belay's own start cheaper. A hook is a fresh process around
// every tool call, and most of its cost is page faults before main. The package
// imports next to nothing, so it is initialised before those that cause them.
package warm

func init() {
	useHugePage()
	reserveStack(-1)
}

// reserveStack grows the stack once, while it is empty. The runtime would
// otherwise double it three times, and walk and copy it each time.
//
//go:noinline
func reserveStack(i int) byte {
	if i < 0 {
		return 0 // the frame is reserved on entry, and its pages stay untouched
	}
	var frame [40 << 10]byte
	frame[i] = 1
	return frame[i+1]
}
