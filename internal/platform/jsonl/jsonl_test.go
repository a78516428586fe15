package jsonl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

type record struct {
	Writer, N int    `json:",omitempty"`
	Text      string `json:",omitempty"`
}

func TestConcurrentWritersLoseNothingAcrossARotation(t *testing.T) {
	const writers, each = 8, 400 // 3.3 MB
	path := filepath.Join(t.TempDir(), "new", "log")
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			for n := range each {
				if err := Append(path, record{w, n, strings.Repeat("a", 1000)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	records, err := Read[record](path)
	if _, rotated := os.Stat(path + olderSuffix); err != nil || rotated != nil || len(records) != writers*each {
		t.Fatalf("read %d records: %v, %v", len(records), err, rotated)
	}
	var next [writers]int
	for _, r := range records {
		if r.N != next[r.Writer] {
			t.Fatalf("writer %d: record %d in place of %d", r.Writer, r.N, next[r.Writer])
		}
		next[r.Writer]++
	}
}

func TestOnlyTheOldestRecordsGo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for n := range 7 {
		if err := Append(path, record{N: n, Text: strings.Repeat("a", maxSize/2)}); err != nil {
			t.Fatal(err)
		}
	}
	records, err := Read[record](path)
	if err != nil || len(records) != 3 || records[0].N != 4 || records[2].N != 6 {
		t.Errorf("read %d records, %v", len(records), err)
	}
}

func TestMissingJournalIsEmpty(t *testing.T) {
	if records, err := Read[record](filepath.Join(t.TempDir(), "no", "log")); err != nil || len(records) > 0 {
		t.Errorf("got %v, %v", records, err)
	}
}

func FuzzTornLineNeverDamagesTheNext(f *testing.F) {
	for _, torn := range []string{`{"N":1,"Text":"cut`, `{"N":`, "\x00\x00\x00", "\xff\r"} {
		f.Add([]byte(torn))
	}
	f.Fuzz(func(t *testing.T, torn []byte) {
		path, want := filepath.Join(t.TempDir(), "log"), record{N: 2, Text: "두\n줄"}
		if err := os.WriteFile(path, torn, 0o600); err != nil {
			t.Fatal(err)
		}
		before, _ := Read[record](path)
		if err := Append(path, want); err != nil {
			t.Fatal(err)
		}
		if after, err := Read[record](path); err != nil || !slices.Equal(after, append(before, want)) {
			t.Errorf("got %v, %v", after, err)
		}
	})
}

func TestATailCanBeOfTheRecordsWithAKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for n, text := range []string{"first", "", "Text", "", "last"} {
		if err := Append(path, record{N: n, Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	records, err := Tail[record](path, 80, "Writer", "Text")
	if want := []record{{N: 2, Text: "Text"}, {N: 4, Text: "last"}}; err != nil || !slices.Equal(records, want) {
		t.Errorf("got %v, %v", records, err)
	}
}
