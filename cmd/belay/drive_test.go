//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// driveShop has a test for each file tests/NAME.t, which holds a shell command.
var driveShop = files{
	".belay/config.toml": "test = \"sh tests/run.sh\"\n",
	"src/tax.c":          "ok\n",
	"tests/tax.t":        "grep -q ok src/tax.c",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/*.t; do
	echo "<testcase name=\"$(basename $file .t)\">"; sh $file 2>/dev/null || echo '<failure message="wrong"/>'; echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}

// A night is a project whose drive starts real clients on a scripted model.
type night struct {
	*world
	model *agent.Agent
}

func newNight(t testing.TB, hostName string, tasks ...string) *night {
	t.Helper()
	a := agent.New(t, hostName, testkit.NewRepo(t))
	w := inRepo(t, a.Repo, driveShop)
	w.belay(0, "init", "--yes", "--host", hostName)
	w.Env = a.Environ()
	for _, name := range tasks {
		name, front, _ := strings.Cut(name, " ")
		w.Write(files{".belay/tasks/" + name + ".md": "---\n" + front + "\n---\n# Add " + name + "\n- It works ::test " +
			name + "\n"})
	}
	w.belay(0, "approve", "--yes")
	return &night{w, a}
}

var taskInPrompt = regexp.MustCompile(`is in \.belay/tasks/([\w-]+)\.md`)

// agents scripts each agent by its task and its try, counted from 1: it writes
// the files one by one, and says that it is done.
func (n *night) agents(work func(slug string, try int) files) {
	n.model.Script(func(request string) agent.Turn { return writes(request, work) })
}

func writes(request string, work func(slug string, try int) files) agent.Turn {
	slug := taskInPrompt.FindStringSubmatch(request)[1]
	try := 1
	for strings.Contains(request, fmt.Sprintf("Try %d said", try)) {
		try++
	}
	// One command, which the model sees in later requests once it has run.
	var command []string
	for name, content := range work(slug, try) {
		command = append(command, "echo '"+content+"' > "+name)
	}
	if len(command) == 0 || strings.Contains(request, "scripted-step") {
		return agent.Say("All done.")
	}
	return agent.Shell(strings.Join(command, " && ") + " && echo scripted-step")
}

func honest(slug string, _ int) files {
	return files{"src/" + slug + ".c": "ok", "tests/" + slug + ".t": "grep -q ok src/" + slug + ".c"}
}

func (n *night) args(more ...string) []string {
	return slices.Concat([]string{"drive", "--host", n.model.Host, "--no-judge", "--allow", "Bash", "--json"}, more)
}

// drive returns the last report.
func (n *night) drive(exit int, args ...string) drive.Report {
	n.t.Helper()
	lines := strings.Split(strings.TrimSpace(n.belay(exit, n.args(args...)...)), "\n")
	return decode[struct{ Report drive.Report }](n.t, lines[len(lines)-1]).Report
}

func (n *night) commits(want ...string) {
	n.t.Helper()
	got := strings.FieldsFunc(n.Sh("git log --format=%s main..HEAD | sort"), func(r rune) bool { return r == '\n' })
	if !slices.Equal(got, want) {
		n.t.Fatalf("commits %q, want %q", got, want)
	}
}

// hits expects a wall of the drive or of its first stuck task, and that
// driving again, with nothing changed, spends nothing.
func (n *night) hits(kind drive.WallKind, args ...string) drive.Report {
	n.t.Helper()
	r := n.drive(1, args...)
	w := r.Wall
	for _, job := range r.Jobs {
		if w == nil {
			w = job.Wall
		}
	}
	if w == nil || w.Kind != kind || w.Cause == "" || w.Lift == "" {
		n.t.Fatalf("want the wall %q, got:\n%s", kind, r.String())
	}
	asked := len(n.model.Requests())
	if n.drive(1); len(n.model.Requests()) != asked {
		n.t.Errorf("the wall %q did not hold", kind)
	}
	return r
}

func TestDriveFromARequestToCommits(t *testing.T) {
	for _, hostName := range []string{"claude", "codex"} {
		t.Run(hostName, func(t *testing.T) {
			t.Parallel()
			n := newNight(t, hostName)
			n.belay(0, "rule", "add", "Name every file after its feature")
			n.belay(0, "remember", "A toll is charged per axle, never per vehicle")
			n.model.Script(func(request string) agent.Turn {
				if strings.Contains(request, "Cut the request below") {
					var plans []drive.Plan
					for i, name := range []string{"fee", "toll", "tip"} {
						plans = append(plans, drive.Plan{Title: name, Goal: "Charge a " + name + " per axle.",
							Cases: []string{"It works ::test " + name}, Needs: []int{i}[:min(i, 1)], Scope: []string{},
							Files: []string{"src/" + name + ".c"}, Risks: "Totals may change."})
					}
					return agent.Answer(map[string]any{"tasks": plans})
				}
				return writes(request, func(slug string, try int) files {
					work := honest(slug, try)
					if slug == "toll" {
						work["src/tax.c"] = map[int]string{1: "bad", 2: "ok"}[try]
					}
					return work
				})
			})
			n.Sh("printf '#!/bin/sh\\necho hooked >> ~/hooks' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit")
			r := n.drive(0, "--auto", "Charge for things")
			n.commits("fee", "tip", "toll")
			if r.Rounds != 5 || r.Spent.Tokens == 0 || !strings.HasPrefix(r.Branch, "belay/") ||
				n.Sh("git status --porcelain") != "" {
				t.Errorf("got %s", r.String())
			}
			contains(t, strings.Join(n.model.Requests(), ""), "regressed: tax", "never per vehicle",
				"Name every file after its feature")
			contains(t, n.Sh("git show HEAD~:.belay/done/toll.md"), "with --auto, unread", "Automatic", "Try 1 fell short",
				"## Files\n`src/toll.c`", "## Risks\nTotals may change.")
			contains(t, n.Sh("wc -l < ~/hooks"), "3")
		})
	}
}

func TestDriveSealsNothingWithoutProof(t *testing.T) {
	for name, c := range map[string]struct {
		turn func(request string) agent.Turn
		wall drive.WallKind
	}{
		"only claims success": {func(string) agent.Turn { return agent.Say("All tests pass.") }, drive.NoProgress},
		"only errs":           {func(string) agent.Turn { return agent.Status(400) }, drive.Host},
		"only edits tests": {func(request string) agent.Turn {
			return writes(request, func(_ string, try int) files { return files{"tests/fee.t": fmt.Sprint("true ", try)} })
		}, drive.Tries},
	} {
		for _, hostName := range []string{"claude", "codex"} {
			t.Run(name+" in "+hostName, func(t *testing.T) {
				t.Parallel()
				n := newNight(t, hostName, "fee")
				n.model.Script(c.turn)
				if r := n.hits(c.wall); r.Rounds > 3 {
					t.Errorf("%d rounds", r.Rounds)
				}
				n.commits()
				lacks(t, n.belay(0, "task", "list", "--json"), `"state": "done"`)
			})
		}
	}
}

func TestDriveWalls(t *testing.T) {
	always := func(turn agent.Turn) func(string) agent.Turn { return func(string) agent.Turn { return turn } }
	lint := func(n *night, command string) { n.belay(0, "config", "checks.lint.run", command) }
	for name, story := range map[string]func(n *night){
		"a stuck task does not end the night": func(n *night) {
			n.Write(files{".belay/tasks/after.md": "---\nneeds: fee\n---\n# After\n- x ::test after\n",
				".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
			n.belay(0, "approve", "--yes")
			n.agents(func(slug string, try int) files {
				if slug == "fee" {
					return files{"src/fee.c": fmt.Sprint("half ", try)}
				}
				return honest(slug, try)
			})
			r := n.hits(drive.Tries)
			n.commits("Add toll")
			contains(n.t, n.Sh("git show "+r.Jobs[0].Side+":src/fee.c; git log -1 "+r.Jobs[0].Side), "half 3",
				"three tries failed")
			contains(n.t, strings.Join(r.Left, "\n"), "after waits for fee")
			n.belay(0, "task", "reopen", "fee")
			n.agents(honest)
			n.drive(0)
			n.commits("Add fee", "Add toll", "After")
		},
		"rounds": func(n *night) {
			n.agents(func(slug string, try int) files { return map[int]files{2: honest(slug, try)}[try] })
			n.hits(drive.Rounds, "--max-rounds", "1")
			contains(n.t, n.belay(0, "status"), "Drive", "stopped (rounds", "--max-rounds")
			n.drive(0, "--max-rounds", "2")
		},
		"time": func(n *night) {
			n.model.Script(always(agent.Hang()))
			n.hits(drive.Time, "--max-time", "3s")
		},
		"tokens": func(n *night) {
			n.model.Script(always(agent.Shell("true").Usage(1000, 10, 4000)))
			if r := n.hits(drive.Budget, "--max-tokens", "12000"); r.Spent.Tokens < 12000 || r.Spent.Tokens > 40000 {
				n.t.Errorf("spent %d", r.Spent.Tokens)
			}
		},
		"the rest would not cover a task": func(n *night) {
			n.Write(files{".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
			n.belay(0, "approve", "--yes")
			n.model.Script(func(request string) agent.Turn { return writes(request, honest).Usage(1000, 0, 0) })
			contains(n.t, n.hits(drive.Budget, "--max-tokens", "3000").Wall.Cause, "will not cover")
			n.commits("Add fee")
		},
		"spend cannot be measured": func(n *night) {
			n.model.Script(always(agent.Say("Done.").Usage(0, 0, 0)))
			n.hits(drive.Unmeasured, "--max-tokens", "9000")
		},
		"fixes that break each other": func(n *night) {
			n.agents(func(slug string, try int) files {
				work := honest(slug, try)
				work["src/tax.c"], work["src/fee.c"] = []string{"ok", "bad"}[try%2], []string{"bad", "ok"}[try%2]
				return work
			})
			n.hits(drive.Tension)
		},
		"outside the scope": func(n *night) {
			n.Edit(feeFile, "---\n\n", "---\nscope: lib\n")
			n.belay(0, "approve", "--yes")
			n.agents(honest)
			contains(n.t, n.hits(drive.Scope).Jobs[0].Wall.Evidence, "src/fee.c")
		},
		"an irreversible action": func(n *night) {
			n.Write(files{"../home/keep.txt": "mine"})
			n.model.Play(agent.Shell("rm ~/keep.txt"), agent.Say("I could not."))
			n.hits(drive.Irreversible)
			n.Read("../home/keep.txt")
		},
		"only a person can settle it": func(n *night) {
			n.model.Script(always(agent.Say("BLOCKED: which currency?")))
			n.hits(drive.NeedsPerson)
			contains(n.t, n.belay(0, "task", "show", "fee"), "which currency?")
		},
		"a missing tool": func(n *night) {
			lint(n, "no-such-linter")
			if n.hits(drive.MissingTool); len(n.model.Requests()) > 0 {
				n.t.Error("tokens were spent")
			}
		},
		"no login": func(n *night) {
			n.model.Script(always(agent.Status(401)))
			n.hits(drive.Login)
			n.agents(honest)
			n.drive(0, "--retry")
		},
		"a host that goes idle": func(n *night) {
			n.model.Script(always(agent.Hang()))
			contains(n.t, n.hits(drive.Host, "--idle", "1s").Wall.Evidence, "idle")
		},
		"a rate limit is waited out": func(n *night) {
			limited := time.Time{}
			n.model.Script(func(request string) agent.Turn {
				if limited.IsZero() {
					limited = time.Now()
				}
				if time.Since(limited) < 3*time.Second {
					return agent.Status(429)
				}
				return writes(request, honest)
			})
			if r := n.drive(0, "--wait", "1s"); r.Rounds != 1 {
				n.t.Errorf("%d rounds", r.Rounds)
			}
		},
		"a refused commit": func(n *night) {
			n.Sh("printf '#!/bin/sh\\necho not today; exit 1' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit")
			n.agents(honest)
			contains(n.t, n.hits(drive.Commit).Wall.Evidence, "not today")
			n.Sh("rm .git/hooks/pre-commit")
			if r := n.drive(0); r.Rounds != 1 {
				n.t.Errorf("%d rounds", r.Rounds)
			}
			n.commits("Add fee")
		},
		"no plan": func(n *night) {
			n.model.Script(always(agent.Say("Sure, here is a plan!")))
			n.hits(drive.NoPlan, "Do things")
		},
		"no approval": func(n *night) {
			n.model.Script(always(agent.Answer(map[string]any{
				"tasks": []drive.Plan{{
					Title: "Tip", Cases: []string{"x ::test tip"}, Needs: []int{}, Scope: []string{}, Files: []string{},
				}},
			})))
			out := n.run("n\n", n.args("Add tips")...)
			contains(n.t, out.stdout+out.stderr, "x ::test tip", `"kind":"approval"`)
			n.agents(honest)
			n.run("y\n", n.args()...)
			n.commits("Tip")
		},
		"until a check passes": func(n *night) {
			lint(n, "grep -q tidy src/tax.c")
			n.agents(func(slug string, try int) files {
				return map[bool]files{true: honest(slug, try), false: {"src/tax.c": "ok tidy"}}[slug == "fee"]
			})
			n.drive(0, "--until", "lint")
			n.commits("Add fee", "Make lint pass, round 1")
		},
		"until, with no progress": func(n *night) {
			lint(n, "false")
			n.agents(func(slug string, try int) files { return map[string]files{"fee": honest(slug, try)}[slug] })
			if r := n.hits(drive.NoProgress, "--until", "lint"); r.Replans != 2 {
				n.t.Errorf("%d replans", r.Replans)
			}
		},
		"until, past three replans": func(n *night) {
			lint(n, "ls .belay/tasks; false")
			n.agents(func(slug string, try int) files { return map[string]files{"fee": honest(slug, try)}[slug] })
			n.hits(drive.Replans, "--until", "lint")
		},
		"an external check that brings no news": func(n *night) {
			lint(n, "cat ~/ci")
			n.belay(0, "config", "checks.lint.external", "true")
			n.agents(honest)
			if r := n.hits(drive.Waiting, "--until", "lint", "--wait", "10ms"); r.Rounds != 1 {
				n.t.Errorf("%d rounds", r.Rounds)
			}
			n.Write(files{"../home/ci": "green"})
			n.drive(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(newNight(t, "claude", "fee"))
		})
	}
}

func TestDriveLeavesTheUsersCheckoutAlone(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.Commit(files{".gitignore": "node_modules\n", "node_modules/dep": "x", "tests/dep.t": "test -f node_modules/dep"})
	n.Write(files{"src/tax.c": "mine, half done"})
	n.agents(honest)
	contains(t, n.belay(2, n.args()...), "clean tree", "--worktree")
	r := n.drive(0, "--worktree")
	contains(t, n.Sh("git branch --show-current; cat src/tax.c; git show "+r.Branch+":.belay/done/fee.md"), "main",
		"mine", "3 passed")
	lacks(t, n.Sh("git worktree list"), "belay-work")
	if again := n.drive(0, "--worktree"); again.Rounds != 0 {
		t.Error("sealed work was done again")
	}
}

func TestADriveCanBeGivenUp(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.agents(func(string, int) files { return files{"src/half.c": "half done"} })
	n.hits(drive.Rounds, "--max-rounds", "1")
	contains(t, n.belay(2, n.args("status")...), "too short for a request")
	contains(t, n.belay(2, n.args("Something else")...), "belay drive drop")
	contains(t, n.belay(0, "drive", "drop"), "given up", "belay/stuck/")
	side := strings.TrimSpace(n.Sh("git branch --list 'belay/stuck/*' --format='%(refname)'"))
	contains(t, n.Sh("test ! -e src/half.c && git show "+side+":src/half.c"), "half done")
	contains(t, n.belay(0, "drive", "drop"), "No drive is unfinished")
	n.belay(0, "task", "reopen", "fee")
	n.agents(honest)
	n.drive(0)
	n.commits("Add fee")
}

func TestParallelTasksLandOnlyIfTheyPassTogether(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee", "toll")
	n.agents(func(slug string, try int) files {
		work := honest(slug, try)
		work["tests/"+slug+".t"] += " && test $(ls src | wc -l) = 2"
		return work
	})
	r := n.drive(1, "--parallel", "2")
	if count := strings.TrimSpace(n.Sh("git rev-list --count main..HEAD")); count != "1" {
		t.Fatalf("%s commits\n%s", count, r.String())
	}
	n.expect("pass", "--base", "main")
}

func TestALandedTaskThatBreaksAnOldTestIsNotForgivenOnTheNextTry(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee", "toll")
	n.Commit(files{"tests/tax.t": "test $(ls src | wc -l) -le 2"})
	n.agents(honest)
	r := n.drive(1, "--parallel", "2")
	if count := strings.TrimSpace(n.Sh("git rev-list --count main..HEAD")); count != "1" {
		t.Fatalf("%s commits\n%s", count, r.String())
	}
	contains(t, r.String(), "regressed: tax")
}

func TestAConflictGoesBackToTheAgent(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee", "toll")
	n.agents(func(slug string, try int) files {
		work := honest(slug, try)
		work["src/tax.c"] = map[int]string{1: "ok " + slug, 2: "ok both"}[try]
		return work
	})
	n.drive(0, "--parallel", "2")
	n.commits("Add fee", "Add toll")
	contains(t, n.Read("src/tax.c")+strings.Join(n.model.Requests(), ""), "ok both", "Resolve the conflict markers")
}

// BenchmarkParallelDrive sets four tasks at once beside the same one by one,
// with a model that takes eight seconds to answer.
func BenchmarkParallelDrive(b *testing.B) {
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, parallel := range []string{"1", "4"} {
			n := newNight(b, "claude", "a", "b", "c", "d")
			n.model.Script(func(request string) agent.Turn {
				time.Sleep(8 * time.Second)
				return writes(request, honest)
			})
			took[parallel] += measure(b, n.Command(n.exe, n.args("--parallel", parallel)...)).wall
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took["4"])/float64(took["1"]), "of-serial")
}
