// Package list has what the standard library's slices lacks. Nothing in it changes its arguments.
package list

// Filter returns the items that keep is true of, in their order.
func Filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

// Set returns a map that is true of the items.
func Set[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, one := range all {
		set[one] = true
	}
	return set
}

// Among returns the items that are in others too.
func Among[T comparable](all, others []T) []T {
	set := Set(others)
	return Filter(all, func(one T) bool { return set[one] })
}

// Without returns the items that are not in others.
func Without[T comparable](all, others []T) []T {
	set := Set(others)
	return Filter(all, func(one T) bool { return !set[one] })
}

// Last returns the last n items, or all if there are fewer.
func Last[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }
