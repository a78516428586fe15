package session

import (
	"slices"
	"testing"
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

func FuzzReach(f *testing.F) {
	f.Add("cd a && sed -n 1p b > c &")
	f.Fuzz(func(t *testing.T, command string) {
		if r := reachOfCommand(command, "/p"); len(r.paths) > mostPaths {
			t.Errorf("%d paths", len(r.paths))
		}
	})
}

func TestAnMCPToolOnlyReadsIfNoWordOfItsNameWrites(t *testing.T) {
	for name, want := range map[string]bool{
		"get_issue": true, "resolve-library-id": true, "findSymbol": true,
		"find_and_replace": false, "resolve_conflicts": false, "search_and_fix": false, "run": false,
	} {
		if onlyReads("mcp__server__"+name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
