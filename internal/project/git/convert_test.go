package git

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestIndexedFilesHaveTheirSizeOnDisk(t *testing.T) {
	f := newFixture(t, `git config core.autocrlf true; w dos 'a\r\n'; w '  size: 9' 'a\n'; w empty ''; c`, "project")
	id := strings.TrimSpace(f.Sh("git rev-parse :dos"))
	want := map[string]Indexed{"dos": {id, 3}, "  size: 9": {id, 2}}
	if got := must(f.store.repo.IndexedFiles(t.Context())); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParseIndexed(f *testing.F) {
	f.Add("a\t  size: 1\n")
	f.Fuzz(func(t *testing.T, name string) {
		parseIndexed(name)
		name = strings.ReplaceAll(name, "\x00", "")
		const record = "100644 id 0\t%s\x00  ctime: 1:2\n  uid: 0\tgid: 0\n  size: %d\tflags: 0\n"
		got := parseIndexed(fmt.Sprintf(record+record, name, 7, name+"2", 8))
		if !maps.Equal(got, map[string]Indexed{name: {"id", 7}, name + "2": {"id", 8}}) {
			t.Errorf("got %v", got)
		}
	})
}
