package setup

import "slices"

// Unhooked gives, for each host on PATH, the first reason why it does not call
// belay in the project at root. It is empty if any of them does, since a user may
// have set up only one. Unlike HostProblems, it reads only the hosts' settings.
func Unhooked(root string) (problems []Problem) {
	exe, err := executable()
	if err != nil {
		return nil
	}
	for _, h := range Present() {
		found := HookProblems(h, exe, root)
		i := slices.IndexFunc(found, func(p Problem) bool { return p.Severity == Error })
		if i < 0 {
			return nil
		}
		problems = append(problems, found[i])
	}
	return problems
}
