package check

// among keeps the paths that are in others too.
func among(paths, others []string) []string { return sift(paths, others, true) }

// without keeps the paths that are not in others.
func without(paths, others []string) []string { return sift(paths, others, false) }

func sift(paths, others []string, in bool) []string {
	set := map[string]bool{}
	for _, path := range others {
		set[path] = true
	}
	return filter(paths, func(path string) bool { return set[path] == in })
}
