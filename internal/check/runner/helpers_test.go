package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/test/testkit"
)

// treeOf is a Source in memory.
type treeOf map[string]string

func (s treeOf) Files() (files []string) {
	for name := range s {
		files = append(files, name)
	}
	return files
}

func (s treeOf) ReadFile(name string) ([]byte, error) {
	content, ok := s[name]
	if !ok {
		return nil, os.ErrNotExist
	}
	return []byte(content), nil
}

func repoWith(t *testing.T, sets ...testkit.Files) *testkit.Repo {
	t.Helper()
	repo := testkit.NewRepo(t)
	repo.Commit(sets...)
	return repo
}

// runIn runs a check in root, with awkward characters in its private folder.
func runIn(t *testing.T, repo *testkit.Repo, root string, c Check) Result {
	t.Helper()
	c.Dir, c.Timeout = cmp.Or(c.Dir, "."), cmp.Or(c.Timeout, 2*time.Minute)
	res, err := Run(t.Context(), c,
		Options{Root: root, Origin: repo.Dir, Temp: filepath.Join(t.TempDir(), "it's 임시"), Env: repo.Env})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// runClean runs a command that must leave the project as it was.
func runClean(t *testing.T, repo *testkit.Repo, command string) Result {
	t.Helper()
	before := repo.State()
	res := runIn(t, repo, repo.Dir, Check{Command: command})
	if after := repo.State(); after != before {
		t.Errorf("%s changed the project:\n%s\nwas:\n%s", command, after, before)
	}
	return res
}

// wantLines compares a result with lines of "STATUS SUITE NAME", "broken FILE" and "cut SUITE".
func wantLines(t *testing.T, res Result, want ...string) {
	t.Helper()
	var got []string
	for _, test := range res.Tests {
		status := test.Status.String()
		if test.Unfinished {
			status = "unfinished"
		}
		got = append(got, status+" "+test.Suite+" "+test.Name)
	}
	for _, b := range res.Broken {
		got = append(got, "broken "+b.File)
	}
	for _, suite := range res.Cut {
		got = append(got, strings.TrimSpace("cut "+suite))
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) || res.Unreadable != "" {
		t.Errorf("got:\n%s\nwant:\n%s\nexit %d %s %s\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), res.Exit,
			res.Unrunnable, res.Unreadable, res.Output)
	}
}

// wantFailure checks the place and message of the first failure, and that its rerun line runs it alone.
func wantFailure(t *testing.T, repo *testkit.Repo, c Check, res Result, file string, line int, message string) {
	t.Helper()
	i := slices.IndexFunc(res.Tests, func(test report.Test) bool { return test.Status == report.Failed })
	if i < 0 {
		t.Fatal("no test failed")
	}
	test := res.Tests[i]
	if test.File != file || test.Line != line || !strings.Contains(test.Message, message) ||
		strings.Contains(test.Message, repo.Dir) {
		t.Errorf("failure = %+v, want %s:%d with %q", test, file, line, message)
	}
	again := runIn(t, repo, repo.Dir, Check{Command: Rerun(c, test)})
	if passed, failed, _ := (&report.Report{Tests: again.Tests}).Counts(); passed != 0 || failed == 0 {
		t.Errorf("%s: %d passed, %d failed\n%s", Rerun(c, test), passed, failed, again.Output)
	}
}

func wantUnrunnable(t *testing.T, res Result, fix string) {
	t.Helper()
	if !strings.Contains(res.Unrunnable, fix) {
		t.Errorf("Unrunnable = %q, want %q; exit %d\n%s", res.Unrunnable, fix, res.Exit, res.Output)
	}
}
