package footprint

import (
	"encoding/binary"
	"slices"
)

// A Set holds the numbers that a Record gives to keys. It stores the steps between them, in order, as varints.
type Set []byte

// NewSet makes a set of numbers, which it sorts.
func NewSet(numbers []int) (s Set) {
	slices.Sort(numbers)
	last := 0
	for _, n := range slices.Compact(numbers) {
		s, last = binary.AppendUvarint(s, uint64(n-last)), n
	}
	return s
}

// All yields the numbers in order.
func (s Set) All(yield func(int) bool) {
	for n := 0; len(s) > 0; {
		step, size := binary.Uvarint(s)
		if size <= 0 {
			return
		}
		if n, s = n+int(step), s[size:]; !yield(n) {
			return
		}
	}
}

func (s Set) union(other Set) Set {
	return NewSet(slices.AppendSeq(slices.Collect(s.All), other.All))
}
