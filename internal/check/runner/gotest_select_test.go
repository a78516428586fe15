//go:build unix

package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/test/testkit"
)

func goPackages() testkit.Files {
	return testkit.Files{
		"go.mod":        "module shop\n\ngo 1.22\n",
		"tools.go":      "//go:build tools\n\npackage shop\n",
		"lib/lib.go":    "package lib\n\nimport _ \"embed\"\n\n//go:embed page.txt\nvar Page string\n",
		"lib/page.txt":  "page",
		"tax/rate.json": "1",
		"tax/tax_test.go": `package tax

import ("os"; "os/exec"; "testing"; "shop/lib")

func TestRead(t *testing.T) { t.Run("sub", func(t *testing.T) { os.ReadFile("rate.json"); _ = lib.Page }) }
func TestChild(t *testing.T) { exec.Command("git", "version").Run() }
func TestTemp(t *testing.T) { os.WriteFile(t.TempDir()+"/a", nil, 0o600) }
`,
		"web/web_test.go": `package web

import "testing"

func TestBad(t *testing.T)   { t.Fail() }
func TestAfter(t *testing.T) {}
`,
	}
}

func runGoSelected(t *testing.T, repo *testkit.Repo, command string, selection *footprint.Selection) Result {
	t.Helper()
	res, err := Run(t.Context(), Check{Dir: ".", Command: command},
		Options{Root: repo.Dir, Temp: filepath.Join(t.TempDir(), "it's 임시"), Env: repo.Env, Select: selection})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestGoRecordsAndLeavesOut(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "go")
	repo := repoWith(t, goPackages())
	res := runClean(t, repo, "go test ./...")
	record := res.Footprints
	var units, files []string
	for _, u := range record.Units {
		units = append(units, strings.TrimSpace(u.ID+" "+u.Starts))
	}
	slices.Sort(units)
	if got := strings.Join(units, ", "); got != "go test in ., shop, shop/lib, shop/tax, shop/tax TestChild git, "+
		"shop/tax TestRead, shop/tax TestTemp, shop/web, shop/web TestAfter, shop/web TestBad" || record.Unfollowed != "" {
		t.Fatalf("units: %s\n%s", got, res.Output)
	}
	for _, key := range record.KeysOf(record.Unit("shop/tax").Uses) {
		if key.Kind != footprint.Code && filepath.Base(key.Path) != "git" {
			files = append(files, key.Path)
		}
	}
	if slices.Sort(files); !slices.Equal(files, []string{"lib/page.txt", "tax/rate.json"}) {
		t.Errorf("files: %q", files)
	}

	for _, c := range []struct{ skip, want []string }{
		{[]string{"shop", "shop/lib", "shop/tax TestChild", "shop/tax TestTemp", "shop/web"},
			[]string{"passed shop/tax TestRead", "passed shop/tax TestRead/sub"}},
		{[]string{"shop", "shop/lib", "shop/tax", "shop/web"}, nil},
	} {
		res := runGoSelected(t, repo, "go test ./...", &footprint.Selection{Skip: c.skip, Earlier: record})
		wantLines(t, res, c.want...)
		if slices.Sort(res.Left); !slices.Equal(res.Left, c.skip) || res.Exit != 0 || !res.Reported {
			t.Errorf("left %q, exit %d\n%s", res.Left, res.Exit, res.Output)
		}
	}

	// The root's only file is for another build, so go would refuse that folder by name.
	res = runGoSelected(t, repo, "go test -run Temp ./...", &footprint.Selection{Skip: []string{"shop/web"}})
	wantLines(t, res, "passed shop/tax TestTemp")

	res = runGoSelected(t, repo, "go test ./web", &footprint.Selection{FailFast: true})
	if wantLines(t, res, "failed shop/web TestBad"); !res.Stopped {
		t.Error("the run did not say that it stopped")
	}
	res = runGoSelected(t, repo, "go test ./web",
		&footprint.Selection{FailFast: true, Failing: []string{"shop/web TestBad"}})
	wantLines(t, res, "failed shop/web TestBad", "passed shop/web TestAfter")

	for _, command := range []string{"go test -exec env ./web", "go test -coverprofile=/dev/null ./web"} {
		if res := runClean(t, repo, command); len(res.Footprints.Units) > 0 || len(res.Tests) != 2 {
			t.Errorf("%s: %d units, %d tests", command, len(res.Footprints.Units), len(res.Tests))
		}
	}
}

func TestGoSeesProgramsThatLeaveLittleTrace(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "go")
	files := testkit.Files{"go.mod": "module shop\n\ngo 1.22\n", "bin/run": "#!/bin/sh\n", "calm/data": "text"}
	starts := map[string]bool{}
	for name, body := range map[string]string{
		"made":  `p := t.TempDir() + "/x"; os.WriteFile(p, []byte("#!/bin/sh\n"), 0o700); start(p, "")`,
		"moved": `start("./run", "../bin")`,
		"self":  `if os.Getenv("CHILD") == "" { t.Setenv("CHILD", "1"); start(os.Args[0], "") }`,
		"calm":  `os.ReadFile("data"); exec.LookPath("git"); os.WriteFile(t.TempDir()+"/x", nil, 0o600); _ = start`,
	} {
		starts[name], files[name+"/a_test.go"] = name != "calm", `package a

import ("os"; "os/exec"; "testing")

func start(program, dir string) {
	cmd := exec.Cmd{Path: program, Dir: dir, Stdin: os.Stdin, Stdout: os.Stderr, Stderr: os.Stderr}
	if err := cmd.Run(); err != nil {
		panic(err)
	}
}

func TestIt(t *testing.T) { `+body+" }\n"
	}
	repo := repoWith(t, files)
	repo.Sh("chmod +x bin/run calm/data")
	res := runClean(t, repo, "go test ./...")
	for name, want := range starts {
		if u := res.Footprints.Unit("shop/" + name + " TestIt"); u == nil || (u.Starts != "") != want {
			t.Errorf("%s: %+v\n%s", name, u, res.Output)
		}
	}
}

func FuzzGoLog(f *testing.F) {
	f.Add("# test log\ngetenv PATH\nchdir /a\nstat ../b\nopen ./c\n")
	f.Fuzz(func(t *testing.T, content string) {
		r := &run{dir: "/project", opts: Options{Root: "/project"}}
		log, _ := newGoFiles(r).readLog(content, r.dir)
		if slices.Contains(log.keys, footprint.Key{}) {
			t.Error("a key has no path")
		}
	})
}
