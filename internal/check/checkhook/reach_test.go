package checkhook

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host"
)

func TestWhichCommandsCouldWrite(t *testing.T) {
	for command, want := range map[string]bool{
		"ls -la && git status | head -5":       false,
		"cd src; grep -rn x . 2>/dev/null":     false,
		"cat a 2>&1 | sed -n '1,20p'":          false,
		"git --no-pager log --oneline":         false,
		"echo $(rm a)":                         true,
		"cat a > b":                            true,
		"cat a &> b":                           true,
		"cat <<EOF >> b\nx\nEOF":               true,
		"sed -n 1p -i a":                       true,
		"sed -n 'w out' a":                     true,
		"find . -name '*.go' -exec gofmt {} +": true,
		"sort -o a a":                          true,
		"git checkout a":                       true,
		"git diff --output=a":                  true,
		"$EDITOR a":                            true,
		"npm test":                             true,
		"ls 'unclosed":                         true,
	} {
		if got := reachOfCommand(command, "/p").writes; got != want {
			t.Errorf("%q: writes is %v", command, got)
		}
	}
}

func TestPathsThatACommandNames(t *testing.T) {
	r := reachOfCommand(`cd web && sed -i 's|a|b|' "src/a.js" > ../log &`, "/p")
	slices.Sort(r.paths)
	if want := []string{"/p/log", "/p/web", "/p/web/src/a.js"}; !slices.Equal(r.paths, want) || !r.background {
		t.Errorf("got %+v", r)
	}
}

func TestACommandReachesAnotherFolderHoweverItIsSpelled(t *testing.T) {
	home := t.TempDir()
	project, plain := filepath.Join(home, "p"), filepath.Join(home, "plain")
	if err := errors.Join(os.Mkdir(project, 0o700), os.MkdirAll(filepath.Join(plain, "sub"), 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("WORK", project)
	for _, command := range []string{
		`cd ~/p && make`, `cd "$HOME/p"; make`, `cd ${WORK}; make`, `d=~/p; cd $d; make`, `cd; cd p; make`,
		`cd -- ../p; make`,
		`(cd sub); cd ../p; make`, `pushd ~/p; make`, `git -C ~/p stash`, `cd ..; make -C p`, `make --directory=$WORK`,
		`sed -i x ~/p/a`, `sed -i x ../p/*.py`, `echo > $WORK/a`, `cp a "$HOME/p/$(date)"`, `bash -c 'cd ~/p && make'`,
		`rm ../p/a\ b`,
	} {
		r := reachOfCommand(command, plain)
		if r.astray || !slices.ContainsFunc(r.paths, func(path string) bool {
			return strings.HasPrefix(path+"/", project+"/")
		}) {
			t.Errorf("%s: got %+v", command, r)
		}
	}
}

func TestWhichCommandsWorkInAnUnknownFolder(t *testing.T) {
	for command, want := range map[string]bool{
		`cd "$(cat where)" && make`:                true,
		`cd $NOT_SET_HERE; make`:                   true,
		`sed -i x $NOT_SET_HERE/a`:                 true,
		`git -C "$(cat where)" stash`:              true,
		`echo > "$(cat where)"`:                    true,
		`cd "$(cat where)" && ls`:                  false,
		`git commit -m "$(date)"`:                  false,
		`git commit -m "$(cat <<E` + "\nx\nE\n)\"": false,
		`for f in a b; do gofmt -w $f; done`:       false,
		`make 2>&1 >/dev/null`:                     false,
	} {
		if r := reachOfCommand(command, "/p"); r.astray != want {
			t.Errorf("%s: got %+v", command, r)
		}
	}
}

func FuzzReach(f *testing.F) {
	f.Add("cd a && sed -n 1p b > c &")
	f.Add(`d=~/$x; git -C "$(pwd)/.." add $d/*`)
	f.Fuzz(func(t *testing.T, command string) {
		if r := reachOfCommand(command, "/p"); len(r.paths) > maxPaths {
			t.Errorf("%d paths", len(r.paths))
		}
	})
}

func TestAToolMayWriteWhateverItsName(t *testing.T) {
	for _, c := range []struct {
		tool host.Tool
		want bool
	}{
		{host.Tool{Name: "replace_string_in_file"}, true},
		{host.Tool{Name: "mcp__db__fetch_x", Kind: host.MCP}, true},
		{host.Tool{Name: "Read", Kind: host.Read, ReadsOnly: true}, false},
		{host.Tool{Kind: host.MCP, Own: true}, false},
	} {
		if r := reachOf(c.tool, "/p"); r.writes != c.want || r.anywhere != c.want {
			t.Errorf("%+v: got %+v", c.tool, r)
		}
	}
}
