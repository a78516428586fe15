//go:build unix

package drive_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// hits wants the drive, or its first stuck task, stopped by a wall. Driving again
// with nothing changed must not call the model.
func hits(n *scenario.Night, kind drive.WallKind, args ...string) drive.Report {
	n.T.Helper()
	r := n.Drive(1, args...)
	w := r.Wall
	for _, job := range r.Jobs {
		if w == nil {
			w = job.Wall
		}
	}
	if w == nil || w.Kind != kind || w.Cause == "" || w.Lift == "" {
		n.T.Fatalf("want the wall %q, got:\n%s", kind, r.String())
	}
	asked := len(n.Model.Requests())
	if n.Drive(1); len(n.Model.Requests()) != asked {
		n.T.Errorf("the wall %q did not hold", kind)
	}
	return r
}

func TestDriveFromARequestToCommits(t *testing.T) {
	for _, hostName := range []string{"claude", "codex"} {
		t.Run(hostName, func(t *testing.T) {
			t.Parallel()
			n := scenario.NewNight(t, hostName)
			n.Belay(0, "rule", "add", "Name every file after its feature")
			n.Belay(0, "remember", "A toll is charged per axle, never per vehicle")
			n.Model.Script(func(request string) agent.Turn {
				if strings.Contains(request, "Cut the request below") {
					var plans []drive.Plan
					for i, name := range []string{"fee", "toll", "tip"} {
						plans = append(plans, drive.Plan{Title: name, Goal: "Charge a " + name + " per axle.",
							Cases: []string{"It works ::test " + name}, Needs: []int{i}[:min(i, 1)], Scope: []string{},
							Files: []string{"src/" + name + ".c"}, Risks: "Totals may change."})
					}
					return agent.Answer(map[string]any{"tasks": plans})
				}
				return scenario.Writes(request, func(slug string, try int) testkit.Files {
					work := scenario.Honest(slug, try)
					if slug == "toll" {
						work["src/tax.c"] = map[int]string{1: "bad", 2: "ok"}[try]
					}
					return work
				})
			})
			n.Sh("printf '#!/bin/sh\\necho hooked >> ~/hooks' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit")
			r := n.Drive(0, "--auto", "Charge for things")
			n.HasCommits("fee", "tip", "toll")
			if r.Rounds != 5 || r.Spent.Tokens == 0 || !strings.HasPrefix(r.Branch, "belay/") ||
				n.Sh("git status --porcelain") != "" {
				t.Errorf("got %s", r.String())
			}
			scenario.Contains(t, strings.Join(n.Model.Requests(), ""), "regressed: tax", "never per vehicle",
				"Name every file after its feature")
			scenario.Contains(t, n.Sh("git show HEAD~:.belay/done/toll.md"), "with --auto, unread", "Automatic",
				"Try 1 fell short",
				"## Files\n`src/toll.c`", "## Risks\nTotals may change.")
			scenario.Contains(t, n.Sh("wc -l < ~/hooks"), "3")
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
			return scenario.Writes(request, func(_ string, try int) testkit.Files {
				return testkit.Files{"tests/fee.t": fmt.Sprint("true ", try)}
			})
		}, drive.Tries},
	} {
		for _, hostName := range []string{"claude", "codex"} {
			t.Run(name+" in "+hostName, func(t *testing.T) {
				t.Parallel()
				n := scenario.NewNight(t, hostName, "fee")
				n.Model.Script(c.turn)
				if r := hits(n, c.wall); r.Rounds > 3 {
					t.Errorf("%d rounds", r.Rounds)
				}
				n.HasCommits()
				scenario.Lacks(t, n.Belay(0, "task", "list", "--json"), `"state": "done"`)
			})
		}
	}
}

func TestDriveWalls(t *testing.T) {
	always := func(turn agent.Turn) func(string) agent.Turn { return func(string) agent.Turn { return turn } }
	lint := func(n *scenario.Night, command string) { n.Belay(0, "config", "checks.lint.run", command) }
	for name, story := range map[string]func(n *scenario.Night){
		"a stuck task does not end the night": func(n *scenario.Night) {
			n.Write(testkit.Files{".belay/tasks/after.md": "---\nneeds: fee\n---\n# After\n- x ::test after\n",
				".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
			n.Belay(0, "approve", "--yes")
			n.Agents(func(slug string, try int) testkit.Files {
				if slug == "fee" {
					return testkit.Files{"src/fee.c": fmt.Sprint("half ", try)}
				}
				return scenario.Honest(slug, try)
			})
			r := hits(n, drive.Tries)
			n.HasCommits("Add toll")
			scenario.Contains(n.T, n.Sh("git show "+r.Jobs[0].Side+":src/fee.c; git log -1 "+r.Jobs[0].Side), "half 3",
				"three tries failed")
			scenario.Contains(n.T, strings.Join(r.Left, "\n"), "after waits for fee")
			n.Belay(0, "task", "reopen", "fee")
			n.Agents(scenario.Honest)
			n.Drive(0)
			n.HasCommits("Add fee", "Add toll", "After")
		},
		"rounds": func(n *scenario.Night) {
			n.Agents(func(slug string, try int) testkit.Files {
				return map[int]testkit.Files{2: scenario.Honest(slug, try)}[try]
			})
			hits(n, drive.Rounds, "--max-rounds", "1")
			scenario.Contains(n.T, n.Belay(0, "status"), "Drive", "stopped (rounds", "--max-rounds")
			n.Drive(0, "--max-rounds", "2")
		},
		"time": func(n *scenario.Night) {
			n.Model.Script(always(agent.Hang()))
			hits(n, drive.Time, "--max-time", "3s")
		},
		"tokens": func(n *scenario.Night) {
			n.Model.Script(always(agent.Shell("true").Usage(1000, 10, 4000)))
			if r := hits(n, drive.Budget, "--max-tokens", "12000"); r.Spent.Tokens < 12000 || r.Spent.Tokens > 40000 {
				n.T.Errorf("spent %d", r.Spent.Tokens)
			}
		},
		"the rest would not cover a task": func(n *scenario.Night) {
			n.Write(testkit.Files{".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
			n.Belay(0, "approve", "--yes")
			n.Model.Script(func(request string) agent.Turn {
				return scenario.Writes(request, scenario.Honest).Usage(1000, 0, 0)
			})
			scenario.Contains(n.T, hits(n, drive.Budget, "--max-tokens", "3000").Wall.Cause, "will not cover")
			n.HasCommits("Add fee")
		},
		"spend cannot be measured": func(n *scenario.Night) {
			n.Model.Script(always(agent.Say("Done.").Usage(0, 0, 0)))
			hits(n, drive.Unmeasured, "--max-tokens", "9000")
		},
		"fixes that break each other": func(n *scenario.Night) {
			n.Agents(func(slug string, try int) testkit.Files {
				work := scenario.Honest(slug, try)
				work["src/tax.c"], work["src/fee.c"] = []string{"ok", "bad"}[try%2], []string{"bad", "ok"}[try%2]
				return work
			})
			hits(n, drive.Tension)
		},
		"outside the scope": func(n *scenario.Night) {
			n.Edit(scenario.FeeFile, "---\n\n", "---\nscope: lib\n")
			n.Belay(0, "approve", "--yes")
			n.Agents(scenario.Honest)
			scenario.Contains(n.T, hits(n, drive.Scope).Jobs[0].Wall.Evidence, "src/fee.c")
		},
		"an irreversible action": func(n *scenario.Night) {
			n.Write(testkit.Files{"../home/keep.txt": "mine"})
			n.Model.Play(agent.Shell("rm ~/keep.txt"), agent.Say("I could not."))
			hits(n, drive.Irreversible)
			n.Read("../home/keep.txt")
		},
		"only a person can settle it": func(n *scenario.Night) {
			n.Model.Script(always(agent.Say("BLOCKED: which currency?")))
			hits(n, drive.NeedsPerson)
			scenario.Contains(n.T, n.Belay(0, "task", "show", "fee"), "which currency?")
		},
		"a missing tool": func(n *scenario.Night) {
			lint(n, "no-such-linter")
			if hits(n, drive.MissingTool); len(n.Model.Requests()) > 0 {
				n.T.Error("tokens were spent")
			}
		},
		"no login": func(n *scenario.Night) {
			n.Model.Script(always(agent.Status(401)))
			hits(n, drive.Login)
			n.Agents(scenario.Honest)
			n.Drive(0, "--retry")
		},
		"a host that goes idle": func(n *scenario.Night) {
			n.Model.Script(always(agent.Hang()))
			scenario.Contains(n.T, hits(n, drive.Host, "--idle", "1s").Wall.Evidence, "idle")
		},
		"a rate limit is waited out": func(n *scenario.Night) {
			limited := time.Time{}
			n.Model.Script(func(request string) agent.Turn {
				if limited.IsZero() {
					limited = time.Now()
				}
				if time.Since(limited) < 3*time.Second {
					return agent.Status(429)
				}
				return scenario.Writes(request, scenario.Honest)
			})
			if r := n.Drive(0, "--wait", "1s"); r.Rounds != 1 {
				n.T.Errorf("%d rounds", r.Rounds)
			}
		},
		"a refused commit": func(n *scenario.Night) {
			n.Sh("printf '#!/bin/sh\\necho not today; exit 1' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit")
			n.Agents(scenario.Honest)
			scenario.Contains(n.T, hits(n, drive.Commit).Wall.Evidence, "not today")
			n.Sh("rm .git/hooks/pre-commit")
			if r := n.Drive(0); r.Rounds != 1 {
				n.T.Errorf("%d rounds", r.Rounds)
			}
			n.HasCommits("Add fee")
		},
		"no plan": func(n *scenario.Night) {
			n.Model.Script(always(agent.Say("Sure, here is a plan!")))
			hits(n, drive.NoPlan, "Do things")
		},
		"no approval": func(n *scenario.Night) {
			n.Model.Script(always(agent.Answer(map[string]any{
				"tasks": []drive.Plan{{
					Title: "Tip", Cases: []string{"x ::test tip"}, Needs: []int{}, Scope: []string{}, Files: []string{},
				}},
			})))
			out := n.Run("n\n", n.Args("Add tips")...)
			scenario.Contains(n.T, out.Stdout+out.Stderr, "x ::test tip", `"kind":"approval"`)
			n.Agents(scenario.Honest)
			n.Run("y\n", n.Args()...)
			n.HasCommits("Tip")
		},
		"until a check passes": func(n *scenario.Night) {
			lint(n, "grep -q tidy src/tax.c")
			n.Agents(func(slug string, try int) testkit.Files {
				return map[bool]testkit.Files{true: scenario.Honest(slug, try), false: {"src/tax.c": "ok tidy"}}[slug == "fee"]
			})
			n.Drive(0, "--until", "lint")
			n.HasCommits("Add fee", "Make lint pass, round 1")
		},
		"until, with no progress": func(n *scenario.Night) {
			lint(n, "false")
			n.Agents(func(slug string, try int) testkit.Files {
				return map[string]testkit.Files{"fee": scenario.Honest(slug, try)}[slug]
			})
			if r := hits(n, drive.NoProgress, "--until", "lint"); r.Replans != 2 {
				n.T.Errorf("%d replans", r.Replans)
			}
		},
		"until, past three replans": func(n *scenario.Night) {
			lint(n, "ls .belay/tasks; false")
			n.Agents(func(slug string, try int) testkit.Files {
				return map[string]testkit.Files{"fee": scenario.Honest(slug, try)}[slug]
			})
			hits(n, drive.Replans, "--until", "lint")
		},
		"an external check that brings no news": func(n *scenario.Night) {
			lint(n, "cat ~/ci")
			n.Belay(0, "config", "checks.lint.external", "true")
			n.Agents(scenario.Honest)
			if r := hits(n, drive.Waiting, "--until", "lint", "--wait", "10ms"); r.Rounds != 1 {
				n.T.Errorf("%d rounds", r.Rounds)
			}
			n.Write(testkit.Files{"../home/ci": "green"})
			n.Drive(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(scenario.NewNight(t, "claude", "fee"))
		})
	}
}

func TestDriveLeavesTheUsersCheckoutAlone(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Commit(testkit.Files{
		".gitignore": "node_modules\n", "node_modules/dep": "x", "tests/dep.t": "test -f node_modules/dep",
	})
	n.Write(testkit.Files{"src/tax.c": "mine, half done"})
	n.Agents(scenario.Honest)
	scenario.Contains(t, n.Belay(2, n.Args()...), "clean tree", "--worktree")
	r := n.Drive(0, "--worktree")
	scenario.Contains(t, n.Sh("git branch --show-current; cat src/tax.c; git show "+r.Branch+":.belay/done/fee.md"),
		"main",
		"mine", "3 passed")
	scenario.Lacks(t, n.Sh("git worktree list"), "belay-work")
	if again := n.Drive(0, "--worktree"); again.Rounds != 0 {
		t.Error("sealed work was done again")
	}
}

func TestADriveCanBeGivenUp(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Agents(func(string, int) testkit.Files { return testkit.Files{"src/half.c": "half done"} })
	hits(n, drive.Rounds, "--max-rounds", "1")
	scenario.Contains(t, n.Belay(2, n.Args("status")...), "too short for a request")
	scenario.Contains(t, n.Belay(2, n.Args("Something else")...), "belay drive drop")
	scenario.Contains(t, n.Belay(0, "drive", "drop"), "given up", "belay/stuck/")
	side := strings.TrimSpace(n.Sh("git branch --list 'belay/stuck/*' --format='%(refname)'"))
	scenario.Contains(t, n.Sh("test ! -e src/half.c && git show "+side+":src/half.c"), "half done")
	scenario.Contains(t, n.Belay(0, "drive", "drop"), "No drive is unfinished")
	n.Belay(0, "task", "reopen", "fee")
	n.Agents(scenario.Honest)
	n.Drive(0)
	n.HasCommits("Add fee")
}

func TestParallelTasksLandOnlyIfTheyPassTogether(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee", "toll")
	n.Agents(func(slug string, try int) testkit.Files {
		work := scenario.Honest(slug, try)
		work["tests/"+slug+".t"] += " && test $(ls src | wc -l) = 2"
		return work
	})
	r := n.Drive(1, "--parallel", "2")
	if count := strings.TrimSpace(n.Sh("git rev-list --count main..HEAD")); count != "1" {
		t.Fatalf("%s commits\n%s", count, r.String())
	}
	n.Expect("pass", "--base", "main")
}

func TestALandedTaskThatBreaksAnOldTestIsNotForgivenOnTheNextTry(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee", "toll")
	n.Commit(testkit.Files{"tests/tax.t": "test $(ls src | wc -l) -le 2"})
	n.Agents(scenario.Honest)
	r := n.Drive(1, "--parallel", "2")
	if count := strings.TrimSpace(n.Sh("git rev-list --count main..HEAD")); count != "1" {
		t.Fatalf("%s commits\n%s", count, r.String())
	}
	scenario.Contains(t, r.String(), "regressed: tax")
}

func TestAConflictGoesBackToTheAgent(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee", "toll")
	n.Agents(func(slug string, try int) testkit.Files {
		work := scenario.Honest(slug, try)
		work["src/tax.c"] = map[int]string{1: "ok " + slug, 2: "ok both"}[try]
		return work
	})
	n.Drive(0, "--parallel", "2")
	n.HasCommits("Add fee", "Add toll")
	scenario.Contains(t, n.Read("src/tax.c")+strings.Join(n.Model.Requests(), ""), "ok both",
		"Resolve the conflict markers")
}

// BenchmarkParallelDrive compares four tasks at once to the same four in turn,
// with a model that takes eight seconds to answer.
func BenchmarkParallelDrive(b *testing.B) {
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, parallel := range []string{"1", "4"} {
			n := scenario.NewNight(b, "claude", "a", "b", "c", "d")
			n.Model.Script(func(request string) agent.Turn {
				time.Sleep(8 * time.Second)
				return scenario.Writes(request, scenario.Honest)
			})
			took[parallel] += scenario.Measure(b, n.Command(n.Exe, n.Args("--parallel", parallel)...)).Wall
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took["4"])/float64(took["1"]), "of-serial")
}

func TestAnAgentsCardRetiresWithTheDrivesTask(t *testing.T) {
	for _, hostName := range []string{"claude", "codex"} {
		t.Run(hostName, func(t *testing.T) {
			t.Parallel()
			n := scenario.NewNight(t, hostName, "fee")
			n.Model.Script(func(request string) agent.Turn {
				if !strings.Contains(request, "Round in src/fee.c") {
					return scenario.BelayTool("remember", scenario.Fields{"card": scenario.Fields{"next": "Round in src/fee.c"}})
				}
				return scenario.Writes(request, scenario.Honest)
			})
			n.Drive(0)
			scenario.Contains(t, n.Belay(0, "memory", "list"), "Round in src/fee.c")
			scenario.Lacks(t, (&scenario.Chat{World: n.World, ID: "next"}).ToldAtStart("startup"), "Round in src/fee.c")
		})
	}
}
