package setup

import (
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
)

// holdsNothingOfBelay reports whether a host has no hook, server or skill of belay's.
// Settings that cannot be read may hold anything.
func holdsNothingOfBelay(h host.Host) bool {
	f, err := readHookFile(h)
	if err != nil {
		return false
	}
	if _, hooked := f.installedCommand(); hooked {
		return false
	}
	k, err := planKit(h, "", &hookReceipt{}, nil)
	return err == nil && (k.server.found == nil || k.server.foreign) && len(k.skills.remove) == 0
}

// Chosen splits the hosts on PATH into those that belay looks after and those
// that the user has left out by setting up only another. Before any is set up,
// all are chosen.
func Chosen() (chosen, leftOut []host.Host) {
	for _, h := range hosts.Installed() {
		if holdsNothingOfBelay(h) {
			leftOut = append(leftOut, h)
		} else {
			chosen = append(chosen, h)
		}
	}
	if len(chosen) == 0 {
		return leftOut, nil
	}
	return chosen, leftOut
}

// Unhooked gives, for each chosen host, the first reason why it does not call
// belay in the project at root. It is empty if any of them does.
func Unhooked(root string) (problems []Problem) {
	exe, err := executable()
	if err != nil {
		return nil
	}
	chosen, _ := Chosen()
	for _, h := range chosen {
		found := HookProblems(h, exe, root)
		i := slices.IndexFunc(found, func(p Problem) bool { return p.Severity == Error })
		if i < 0 {
			return nil
		}
		problems = append(problems, found[i])
	}
	return problems
}
