package shell

import (
	"strconv"
	"strings"
)

// deferListing returns one word that stands for a list of files. Most lists are
// only read, so the work of making one waits until Listed asks.
func (s *Shell) deferListing(list func() []string) string {
	s.listings = append(s.listings, list)
	return Unknown + listingStart + strconv.Itoa(len(s.listings)-1) + listingStart
}

// List is deferListing for an Observer that knows what a program lists.
func (c *Call) List(list func() []string) { c.Out = c.deferListing(list) + "\n" }

// HasListing reports whether s holds a list that Listed would fill in.
func HasListing(s string) bool { return strings.Contains(s, listingStart) }

// Listed returns the files that words stand for, with each list filled in.
func (s *Shell) Listed(words ...string) (paths []string) {
	for _, word := range words {
		if !s.spend(4) {
			break
		}
		before, rest, _ := strings.Cut(word, Unknown+listingStart)
		index, after, ok := strings.Cut(rest, listingStart)
		i, err := strconv.Atoi(index)
		isListing := ok && err == nil && i >= 0 && i < len(s.listings)
		if !isListing || !s.spend(500) {
			paths = append(paths, word)
			continue
		}
		for _, item := range s.listings[i]() {
			paths = append(paths, before+item+after)
		}
	}
	return paths
}
