package proc

import "os"

// Ancestor is a process above ours, as it was started. What the system hides
// is nil: another user's environment, and on Windows all but the program's name.
type Ancestor struct{ Args, Env []string }

// Ancestors lists our parent, its parent and so on, up to init.
func Ancestors() []Ancestor {
	const limit = 128 // a reused process id can close the chain into a loop
	var chain []Ancestor
	for pid := os.Getppid(); pid > 0 && len(chain) < limit; pid = parentOf(pid) {
		chain = append(chain, describe(pid))
	}
	return chain
}
