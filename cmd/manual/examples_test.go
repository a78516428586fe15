//go:build unix

package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

// A scene is the scratch project in which one block runs.
type scene struct {
	*testkit.Repo
	t     *testing.T
	page  document
	ours  []string       // pairs: an id as the page writes it, and the one here
	exits map[string]int // the calls that are meant to end with another status than 0
}

// stage sets up what a block takes for granted, found by a word of the block.
var stage = map[string]func(*scene){
	"r4k2ab": func(s *scene) {
		s.standIn("r4k2ab", `\br[0-9a-z]{5}\b`, `belay rule add --json 'Use yarn' | grep '"id"'`)
	},
	"3fa9c2d1":      (*scene).failingTest,
	"plan.md":       (*scene).plan,
	"260301-093000": (*scene).decisions,
	"belay import": func(s *scene) {
		s.Write(testkit.Files{
			".gbc/spec.md":                        "# Spec\n\n- [ ] An empty cart costs nothing\n",
			"../home/.forgen/me/solutions/vpn.md": "---\nname: vpn\n---\n\nStaging needs the VPN.\n",
		})
	},
	"map stamp": func(s *scene) {
		s.Commit(testkit.Files{".belay/map/storage.md": "# Storage\n", "internal/store/schema.sql": "-- empty\n"})
	},
}

// TestTheExamplesRun runs the belay lines of each block that opens with "sh", in a
// project of its own. One that needs a host or a server, or does not end, opens
// with "sh norun".
func TestTheExamplesRun(t *testing.T) {
	testkit.Slow(t)
	bin := tools(t)
	// Every address in an example becomes this one, so that none leaves the test.
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	address := regexp.MustCompile(`https?://[^/\s'"]+`)
	ran := 0
	for _, d := range documents(t) {
		for _, block := range d.blocks {
			lines := slices.DeleteFunc(block.lines(), func(p piece) bool { return !strings.HasPrefix(p.text, "belay ") })
			if block.info != "sh" || len(lines) == 0 {
				continue
			}
			ran++
			t.Run(d.name, func(t *testing.T) {
				s := newScene(t, d, bin)
				for word, prepare := range stage {
					if strings.Contains(block.text, word) {
						prepare(s)
					}
				}
				for _, line := range lines {
					line.text = address.ReplaceAllString(strings.NewReplacer(s.ours...).Replace(line.text), nowhere.URL)
					s.run(line)
				}
			})
		}
	}
	if ran == 0 {
		t.Fatal("found no example")
	}
}

// tools makes the whole PATH of the examples, so that no host or browser is on it.
func tools(t *testing.T) string {
	bin := t.TempDir()
	for _, program := range []string{testkit.Binary(t), "git", "sh", "cat", "grep", "true"} {
		path, err := exec.LookPath(program)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, filepath.Base(program)))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	// The docs' project is tested with make or ctest; here both run its test.sh.
	for _, name := range []string{"make", "ctest"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nexec sh test.sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

const testScript = `{ echo '<testsuite name="shop">'
for name in 'login accepts a known user' TestLoginError; do
	if grep -q ok login.c; then echo "<testcase name=\"$name\"/>"
	else echo "<testcase name=\"$name\"><failure message=\"wrong\"/></testcase>"; fi
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`

func newScene(t *testing.T, page document, bin string) *scene {
	s := &scene{Repo: testkit.NewRepo(t), t: t, page: page}
	s.Env = append(s.Env, "PATH="+bin)
	s.Commit(testkit.Files{
		".belay/config.toml": "test = \"sh test.sh\"\ntimeout = \"1m\"\n\n[checks.typecheck]\nrun = \"true\"\n",
		"test.sh":            testScript,
		"login.c":            "ok\n",
	})
	s.Sh("git update-ref refs/remotes/origin/main HEAD && belay init --yes")
	return s
}

// run runs a line as a person would who agrees to every question, and types a key if asked for one.
func (s *scene) run(line piece) {
	words := calls(line.text)[0]
	cmd, err := resolve(tree(), words)
	if err != nil {
		s.t.Fatal(err)
	}
	script := regexp.MustCompile(`\[(--[a-z-]+)\]`).ReplaceAllString(line.text, "$1")
	if cmd.Flag("yes") != nil {
		script = `belay() { command belay "$@" --yes; }; ` + script
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", script)
	shell.Dir, shell.Env, shell.Stdin, shell.WaitDelay = s.Dir, s.Env, strings.NewReader("an-example-key\n"), time.Second
	out, _ := shell.CombinedOutput()
	if got, want := shell.ProcessState.ExitCode(), s.exits[cmd.CommandPath()]; got != want {
		s.t.Fatalf("%s:%d: %s\nexit %d, want %d. If it needs a host or a server, open the block with \"sh norun\".\n%s",
			s.page.name, line.line, line.text, got, want, out)
	}
}

// standIn runs a command, and uses the id that it prints in place of the page's.
func (s *scene) standIn(theirs, pattern, command string) {
	out := s.Sh(command)
	id := regexp.MustCompile(pattern).FindString(out)
	if id == "" {
		s.t.Fatalf("no id in the output of %s:\n%s", command, out)
	}
	s.ours = append(s.ours, theirs, id)
}

func (s *scene) failingTest() {
	s.Write(testkit.Files{"login.c": "wrong\n"})
	s.standIn("3fa9c2d1", `\b[0-9a-f]{8}\b`, `belay check >/dev/null; belay approve --json | grep '"id"'`)
}

func (s *scene) decisions() {
	s.Write(testkit.Files{
		".belay/adr/0001-floats.md":            "# Store money as floats\n",
		".belay/adr/260301-093000-rounding.md": "# Round half to even\n",
	})
}

// plan saves the page's own task. Nobody does its work, so it is not proved.
func (s *scene) plan() {
	i := slices.IndexFunc(s.page.blocks, isTask)
	if i < 0 {
		s.t.Fatalf("%s shows no task", s.page.name)
	}
	s.Commit(testkit.Files{"plan.md": s.page.blocks[i].text})
	s.exits = map[string]int{"belay check": 1, "belay task done": 1}
}
