package git

import (
	"slices"
	"testing"
)

func TestAStashIsReadWithItsUntrackedFiles(t *testing.T) {
	f := newFixture(t, "w a 1; c", "project")
	if stashes := must(f.store.repo.Stashes(t.Context())); len(stashes) > 0 {
		t.Fatalf("got %v before any stash", stashes)
	}
	f.do("w a 2; git stash -q; w a 3; w '새 파일' new; git stash -qu")
	stashes := must(f.store.repo.Stashes(t.Context()))
	if len(stashes) != 2 {
		t.Fatalf("got %v", stashes)
	}
	on, kept, err := f.store.Stashed(t.Context(), stashes[0])
	if err != nil {
		t.Fatal(err)
	}
	f.expect(on, files{"a": "1"})
	f.expect(kept, files{"a": "3", "새 파일": "new"})
}

func TestHolding(t *testing.T) {
	f := newFixture(t, `w a '1\n2\n'; w gone x; c`, "project")
	from := f.snapshot()
	f.do(`w a '1\n3\n'; w new 'n\n'; rm gone`)
	to := f.snapshot()
	for _, tc := range []struct {
		then string
		want []string
	}{
		{`w a '0\r\n1\r\n3\r\n4\r\n'; w new 'n\nmore\n'`, []string{"a", "gone", "new"}},
		{`w a '1\n2\n3\n'; w new 'other\n'`, []string{"gone"}},
		{`w a '1\n'; rm new; w gone y`, nil},
	} {
		f.do(tc.then)
		if got := must(f.store.Holding(t.Context(), f.snapshot(), from, to)); !slices.Equal(got, tc.want) {
			t.Errorf("after %s: got %v, want %v", tc.then, got, tc.want)
		}
	}
}
