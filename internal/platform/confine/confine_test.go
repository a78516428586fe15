//go:build unix

package confine

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func TestProfile(t *testing.T) {
	const head = "(version 1)\n(allow default)"
	for want, rules := range map[string]Rules{
		"": {},
		`
(deny file-write* (subpath "/my 가게"))
(allow file-write* (subpath "/my 가게/.belay"))`: {[]string{"/my 가게"}, []string{"/my 가게/.belay"}},
		`
(deny file-write* (subpath "/a\")) (allow default) ;"))
(deny file-write* (subpath "/b\\"))`: {Protected: []string{`/a")) (allow default) ;`, `/b\`}},
	} {
		if got := rules.Profile(); got != head+want {
			t.Errorf("got\n%s\nwant\n%s", got, head+want)
		}
	}
}

func TestOnlyRulesThatSaySomethingAreKept(t *testing.T) {
	r := testkit.NewRepo(t)
	r.Sh("mkdir -p a/in/most a-b c; ln -s a-b link; ln -s /dev/null null")
	paths := func(names ...string) (all []string) {
		for _, name := range names {
			all = append(all, filepath.Join(r.Dir, name))
		}
		return all
	}
	got := Rules{paths("a/in", "link", "a", "a", "gone", "null"), paths("a/in/most", "a/in", "c", ".")}.settled()
	if want := (Rules{paths("a-b", "a"), paths("a/in")}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASnapRunsWithoutAFence(t *testing.T) {
	dir := t.TempDir()
	testkit.NoError(t, os.WriteFile(filepath.Join(dir, "snap"), nil, 0o755))
	testkit.NoError(t, os.Symlink("snap", filepath.Join(dir, "go")))
	env := []string{"PATH=" + dir}
	if !CanHold("make test", env) || runtime.GOOS == "linux" && CanHold("CI=1 go test ./...", env) {
		t.Error("only the snap should go without")
	}
}
