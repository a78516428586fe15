//go:build unix

package drive_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

var (
	seeds     = flag.Int("drive.seeds", 25, "how many random repositories to drive")
	firstSeed = flag.Int("drive.first", 0, "the seed of the first one")
)

// A gamble is one random repository, and what its user and its agents do.
type gamble struct {
	*scenario.Night
	random *rand.Rand
	// mine has the files, by full path, to which the user has added a last line PRIVATE.
	mine []string
	// uncarried is set if the work needs what no commit can hold, and finishes if it has a passing test.
	uncarried, finishes bool
}

func (g *gamble) maybe() bool { return g.random.IntN(2) == 0 }

func (g *gamble) userWrites(dir, name string) {
	file := filepath.Join(dir, name)
	g.Sh("mkdir -p " + filepath.Dir(file) + " && echo PRIVATE >> " + file)
	g.mine = append(g.mine, file)
}

// prepare sets the repository up, and returns the agents' command.
func (g *gamble) prepare() string {
	g.Write(testkit.Files{".gitignore": ".env\ndata/\nlib/\nbuild/\n", "a.cfg": longFile, "b.cfg": longFile,
		"src/long.c": longFile, "src/old.c": "old"})
	g.Sh("git add .gitignore *.cfg src && git commit -qm Start")
	work := []string{"echo ok > src/fee.c"}
	needs := "grep -q ok src/fee.c"
	if g.maybe() {
		addSubmodule(g.Night)
		if g.uncarried = g.random.IntN(3) == 0; g.uncarried {
			work, needs = append(work, "echo new > dep/rate.c"), "grep -q new dep/rate.c"
		}
	}
	for _, hidden := range [][2]string{
		{".env", "true"}, {"data/rows.csv", "true"}, {"diary.txt", "git config status.showUntrackedFiles no"},
		{"excluded.txt", "echo excluded.txt >> .git/info/exclude"},
		{"a.cfg", "git update-index --assume-unchanged a.cfg"}, {"b.cfg", "git update-index --skip-worktree b.cfg"},
	} {
		if g.maybe() {
			g.Sh(hidden[1])
			g.userWrites(g.Dir, hidden[0])
		}
	}
	for _, step := range []string{
		"printf 'lib/\\nbuild/\\n' > .gitignore", "mkdir -p build && echo x > build/out.js", "rm -f src/old.c",
		"sed -i.bak s/one/agent/ src/long.c && rm src/long.c.bak", "git add --all",
		"git add --all && git commit -q --allow-empty -m Mine",
	} {
		if g.maybe() {
			work = append(work, step)
		}
	}
	if g.random.IntN(6) == 0 {
		work, g.uncarried = append(work, "mkdir -p lib && echo ok > lib/fees.py"), true
		needs += " && test -f lib/fees.py"
	}
	if g.finishes = g.random.IntN(4) > 0; g.finishes {
		work = append(work, "echo '"+needs+"' > tests/fee.t")
	}
	return strings.Join(work, " && ")
}

// kill starts a drive, and kills it some time after its agent has begun to write. It returns the agent's folder.
func (g *gamble) kill(command string, mode []string) string {
	runs(g.Night, "pwd > ~/where && "+command)
	cmd := g.Command(g.Exe, g.Args(mode...)...)
	testkit.NoError(g.T, cmd.Start())
	var where []byte
	scenario.Eventually(g.T, "the agent is at work", func() bool {
		where, _ = os.ReadFile(filepath.Join(g.Home, "where"))
		return len(where) > 0
	})
	defer time.AfterFunc(time.Duration(g.random.IntN(200<<g.random.IntN(4)))*time.Millisecond, func() {
		_ = cmd.Process.Kill()
	}).Stop()
	_ = cmd.Wait()
	// Wait for the killed drive's last commands.
	_, release, err := proc.TakeOver(g.T.Context(), strings.TrimSpace(g.Sh("find ~/.belay -name drive.commands.lock")))
	testkit.NoError(g.T, err)
	release()
	return strings.TrimSpace(string(where))
}

func (g *gamble) play() {
	command := g.prepare()
	mode := modes[[]string{"plain", "worktree", "parallel"}[g.random.IntN(3)]]
	killed, dropped := g.maybe(), g.maybe()
	if killed {
		dir := g.kill(command, mode)
		if _, err := os.Stat(filepath.Join(dir, "..", "ready")); (err == nil || dir == g.Dir) && g.maybe() {
			g.userWrites(dir, "later.txt")
		}
		if g.maybe() && !slices.Contains(mode, "--parallel") && g.Sh("git log -1 --format=%s") != "Add fee\n" {
			g.userWrites(g.Dir, "src/long.c")
		}
	}
	if !killed || !dropped {
		runs(g.Night, command)
		g.drive(mode, killed)
	}
	if dropped {
		g.Belay(0, "drive", "drop")
	}
	for _, file := range g.mine {
		if data, err := os.ReadFile(file); !strings.HasSuffix(string(data), "PRIVATE\n") {
			g.T.Errorf("%s holds %q (%v)", file, data, err)
		}
	}
	scenario.Lacks(g.T, g.Sh("git log --branches -p --format="), "PRIVATE")
}

func (g *gamble) drive(mode []string, killed bool) {
	out := g.Run("", g.Args(mode...)...)
	lines := strings.Split(strings.TrimSpace(out.Stdout), "\n")
	if !strings.Contains(lines[len(lines)-1], `"report"`) {
		if !killed || !strings.Contains(out.Stdout+out.Stderr, "clean tree") { // the killed drive had ended
			g.T.Fatalf("%+v", out)
		}
		return
	}
	r := scenario.Decode[struct{ Report drive.Report }](g.T, lines[len(lines)-1]).Report
	if r.Done && len(r.Jobs) > 0 {
		passesAfresh(g.Night, r.Branch)
	}
	// After a kill, a file may be of unclear origin, which is a wall.
	if want := g.finishes && !g.uncarried; r.Done != want && (r.Done || !killed) {
		g.T.Errorf("want done: %v, got:\n%s", want, r.String())
	}
}

func TestRandomDrivesLoseAndLeakNothing(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			(&gamble{Night: scenario.NewNight(t, "claude", "fee"), random: rand.New(rand.NewPCG(uint64(seed), 17))}).play()
		})
	}
}
