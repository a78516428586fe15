package footprint_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/belay/belay/internal/check/footprint"
)

func TestASetHoldsItsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 200 {
		numbers := make([]int, size)
		for i := range numbers {
			numbers[i] = random.IntN(1 << (1 + size%30))
		}
		want := slices.Compact(slices.Sorted(slices.Values(numbers)))
		if got := slices.Collect(footprint.NewSet(numbers).All); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// record makes units from rows of an ID, the unit around it, and the files that it uses.
func record(rows ...[]string) *footprint.Record {
	r := &footprint.Record{}
	for _, row := range rows {
		var keys []footprint.Key
		for _, path := range row[2:] {
			keys = append(keys, footprint.Key{Path: path})
		}
		r.Add(footprint.Unit{ID: row[0], Within: row[1], Uses: r.Set(keys...)})
	}
	return r
}

func shop() *footprint.Record {
	return record([]string{"top", "", "ini"},
		[]string{"a", "top", "a.py"}, []string{"a1", "a", "x"}, []string{"a2", "a", "y"},
		[]string{"b", "top", "b.py"}, []string{"b1", "b", "z"})
}

func TestALaterRunKeepsTheFootprintsThatItLeftOut(t *testing.T) {
	later := record([]string{"a2", "a", "new"}, []string{"a", "top", "helper"}, []string{"top", "", "ini"})
	merged := shop().CarriedInto(later, map[string]bool{"a1": true})
	want := map[string][]string{"top": {"ini"}, "a": {"a.py", "helper"}, "a1": {"x"}, "a2": {"new"}}
	if len(merged.Units) != len(want) {
		t.Fatalf("the units are %+v; one that was neither run nor left out must go", merged.Units)
	}
	for id, paths := range want {
		var got []string
		for _, key := range merged.KeysOf(merged.Unit(id).Uses) {
			got = append(got, key.Path)
		}
		if !slices.Equal(got, paths) {
			t.Errorf("%s uses %q, want %q", id, got, paths)
		}
	}
}

func TestOnlyLeavesOutAllElse(t *testing.T) {
	for only, want := range map[string][]string{"a1": {"a2", "b"}, "a": {"b"}, "gone": {"a", "b"}} {
		if got := shop().Only(map[string]bool{only: true}).Skip; !slices.Equal(got, want) {
			t.Errorf("only %s skips %q, want %q", only, got, want)
		}
	}
}
