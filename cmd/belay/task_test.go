//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/task"
)

const feeFile = ".belay/tasks/fee.md"

// planned files the task "fee" with these cases.
func (w *world) planned(cases ...string) {
	w.t.Helper()
	if out := w.run("# Fee\n\n## Goal\nCharge a fee.\n\n## Cases\n- "+strings.Join(cases, "\n- ")+"\n", "task", "add",
		"-"); out.exit != 0 {
		w.t.Fatalf("%+v", out)
	}
}

func (w *world) started(cases ...string) {
	w.t.Helper()
	w.planned(cases...)
	w.belay(0, "approve", "fee", "--yes")
	w.belay(0, "task", "start", "fee")
}

func (w *world) isIn(slug string, want task.State) {
	w.t.Helper()
	if got := decode[task.Entry](w.t, w.belay(0, "task", "show", slug, "--json")).State; got != want {
		w.t.Fatalf("%s is %s, want %s", slug, got, want)
	}
}

// addTest gives shShop one more test, and the source that makes it pass.
func (w *world) addTest(name string) {
	w.Edit("tests/run.sh", "for name in ", "for name in "+name+" ")
	w.Write(files{"src/" + name + ".c": "ok"})
}

func TestATasksLife(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "config", "checks.lint.run", "true")
	w.planned("A fee is charged ::test", "Tax stays ::keeps tax", "Lint is clean ::check lint",
		"It looks right ::manual", "It is logged ::test log")
	contains(t, w.belay(1, "task", "start", "fee"), "not approved", "belay approve fee")
	contains(t, w.belay(0, "approve", "--all", "--yes"), "A fee is charged ::test")
	w.isIn("fee", task.Approved)
	contains(t, w.belay(0, "status"), "belay task start fee")
	w.belay(0, "task", "start", "fee")
	w.expect("fail: unproven A fee, unproven logged, manual looks")

	w.addTest("fee")
	w.Edit(feeFile, "charged ::test", "charged ::test fee")
	w.belay(0, "task", "defer", "fee", "logged")
	w.isIn("it-is-logged", task.Planned)
	contains(t, w.belay(3, "task", "done"), "Not sealed", "waiting for a person")
	id := strings.Fields(w.Sh(w.exe + " approve | grep ' manual: '"))[0]
	w.belay(0, "approve", id, "--yes")
	contains(t, w.belay(0, "check"), "4 of 4 cases", "reviewed: It looks right")
	w.isIn("fee", task.Verified)
	contains(t, w.belay(0, "status"), "belay task done fee", "Deferred")

	contains(t, w.belay(0, "task", "done", "--retro", "Fees are whole cents."), "DONE")
	w.isIn("fee", task.Done)
	contains(t, w.Read(".belay/done/fee.md"), "Approved by dev, in a terminal", "Base: commit",
		"1. verified: A fee is charged (fee)", "whole cents", "deferred to it-is-logged")
	w.expect("pass")

	w.belay(0, "task", "reopen", "fee")
	lacks(t, w.Read(feeFile), "Receipt")
	w.belay(0, "task", "drop", "fee")
	w.isIn("fee", task.Dropped)
	w.belay(0, "task", "reopen", "fee")
	w.belay(0, "task", "block", "fee", "no", "key")
	contains(t, w.belay(0, "status"), "Blocked", "no key")
}

func TestWhatDoesNotSealATask(t *testing.T) {
	const feeTest = "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n%s\n}\n"
	const checksFee = "\tif Fee() != 3 {\n\t\tt.Fail()\n\t}"
	fee := func(w *world, body string) {
		w.Write(files{"fee.go": "package shop\n\nfunc Fee() int { return 3 }\n", "fee_test.go": fmt.Sprintf(feeTest, body)})
	}
	for name, c := range map[string]struct {
		change func(w *world)
		says   string
	}{
		"a missing test":      {func(*world) {}, "No test named TestFee"},
		"a skipped test":      {func(w *world) { fee(w, "\tt.Skip()") }, "skipped"},
		"an always-true test": {func(w *world) { fee(w, "\tif 1 != 1 {\n\t\tt.Fail()\n\t}") }, "does not prove the change"},
		"one that only calls": {func(w *world) { fee(w, "\t_ = Fee()") }, "checks nothing"},
		"one beside a real test": {func(w *world) {
			fee(w, "\tif false {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestOther(t *testing.T) {\n"+checksFee)
		}, "checks nothing"},
		"a test that was there": {func(w *world) {
			fee(w, checksFee)
			w.Edit(feeFile, "TestFee", "TestTax")
		}, "does not prove the change"},
		"a case removed": {func(w *world) {
			w.Edit(feeFile, "- A fee ::test TestFee\n", "")
		}, "has changed since it was approved"},
		"a binding weakened": {func(w *world) {
			w.Edit(feeFile, "::test TestFee", "::keeps TestTotal")
		}, "has changed since it was approved"},
		"proof older than the last edit": {func(w *world) {
			fee(w, checksFee)
			contains(w.t, w.belay(0, "check"), "verified (weakly)")
			w.isIn("fee", task.Verified)
			w.Edit("fee.go", "3", "4")
			w.isIn("fee", task.Active)
		}, "The test fails"},
		"a regression elsewhere": {func(w *world) { fee(w, checksFee); w.Edit("shop.go", "a + b", "a - b") }, "TestTotal"},
		"a file moved by hand": {func(w *world) {
			w.Sh("mkdir .belay/done && mv " + feeFile + " .belay/done && printf '\\n<!-- belay receipt -->\\nverified' >> " +
				".belay/done/fee.md")
			w.belay(0, "approve", "--all", "--yes")
			w.isIn("fee", task.Claimed)
			w.expect("fail: unproven A fee, policy fee")
		}, "moved without belay"},
		"an ambiguous name": {func(w *world) {
			fee(w, checksFee)
			w.Write(files{"more/fee_test.go": fmt.Sprintf(feeTest, "")})
			w.Edit(feeFile, "TestFee", "shop.TestFee")
			w.expect("pass")
			w.Edit(feeFile, "shop.TestFee", "TestFee")
		}, "example.com/shop/more::TestFee"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, goShop)
			w.started("A fee ::test TestFee", "Tax stays ::keeps TestTax")
			c.change(w)
			contains(t, w.belay(1, "task", "done", "fee"), c.says)
			lacks(t, w.belay(0, "task", "list", "--json"), `"state": "done"`)
		})
	}
}

func TestAPlannedChangeOfATestNeedsNoReview(t *testing.T) {
	t.Parallel()
	w := newWorld(t, pyShop)
	w.started("Tax is a fifth ::changes tests/test_shop.py::test_tax", "Totals are gone ::changes test_total")
	w.expect("fail: unproven fifth, unproven gone")
	breakPy(w)
	w.Write(files{pyTests: "from shop import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"})
	w.belay(0, "task", "done")
}

func TestAddingTasks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	var adders sync.WaitGroup
	for i := range 20 {
		adders.Go(func() { w.planned(fmt.Sprintf("Number %d ::manual", i)) })
	}
	adders.Wait()
	if kept := w.Sh("cat .belay/tasks/* | grep Number | sort -u | wc -l"); strings.TrimSpace(kept) != "20" {
		t.Errorf("%s of 20 tasks were kept", kept)
	}

	w.Write(files{"a.md": "---\nneeds: b\n---\n# A\n- x ::manual\n", "b.md": "---\nneeds: a\n---\n# B\n- x ::manual\n",
		"c.md": "# C\n\n- x ::tset\n"})
	contains(t, w.belay(0, "task", "add", "a.md"), `no task is named "b" yet`)
	contains(t, w.belay(2, "task", "add", "b.md"), "b.md:2:", "cycle")
	contains(t, w.belay(2, "task", "add", "c.md"), "c.md:3:")
	w.Sh("cp c.md .belay/tasks")
	contains(t, w.belay(1, "task", "list"), ".belay/tasks/c.md:3:")
	w.belay(0, "approve", "a", "--yes")
	contains(t, w.belay(1, "task", "start", "a"), "waits for b")

	w.Write(files{"specs/one.md": "# Login\ntext\n", "specs/둘.md": "- Fees work ::test fee\n"})
	contains(t, w.belay(0, "task", "add", "--from", "specs/*.md"), "added login", "added 둘")
	w.belay(0, "approve", "login", "--yes")
	w.Write(files{"specs/one.md": "# Sign-in\n", "specs/three.md": "# Three\n"})
	contains(t, w.belay(0, "task", "add", "--from", "specs/*.md"), "kept  login, from specs/one.md, which has changed",
		"added three")
	w.isIn("login", task.Approved)
	contains(t, w.Read(".belay/tasks/둘.md"), "Fees work ::test fee")
}

func TestDeferAllIsNoPartOfAWord(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.planned("Install works ::manual", "Fees work ::manual")
	contains(t, w.belay(2, "task", "defer", "fee", "all"), "block or drop")
}

func TestSpecNewsComesOnceADay(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop,
		files{"specs/one.md": "# Login\n", "specs/two.md": "# Logout\n", "specs/same.md": "# Same\n"})
	w.belay(0, "task", "add", "--from", "specs/one.md", "specs/two.md", "specs/same.md") // as a shell expands the glob
	w.Write(files{"specs/one.md": "# Login\nWith a code.\n", "specs/셋.md": "# Three\n",
		"specs/same.md": "\ufeff# Same\r\n"})
	c := &chat{world: w, id: "one"}
	said := c.send("SessionStart", fields{"source": "startup"}).SystemMessage
	contains(t, said, "specs/one.md has changed since the task login", "specs/셋.md has no task")
	lacks(t, said, "two.md", "same.md")

	w.Write(files{"specs/four.md": "# Four\n"})
	lacks(t, c.starts("startup"), "specs/")
	w.Sh(`sed -i.bak 's/"scanned":"..../"scanned":"2001/' "$(find ` + belayHome + ` -name specs.json)"`)
	said = c.starts("startup")
	contains(t, said, "specs/four.md has no task")
	lacks(t, said, "one.md", "셋")
}

func TestOnlyACommitOfCodeHintsAtATask(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.Write(files{".belay/tasks/late-fee.md": "# Late fee\n- It is charged ::manual\n"})
	w.Sh("git add -A && git commit -qm 'Plan the late fee' && echo a >> src/tax.c && git commit -qam 'Mend the late feed'")
	lacks(t, w.belay(0, "status"), "Is it done?")
	w.Sh("echo b >> src/tax.c && git commit -qam 'Add a late fee' && echo c >> src/tax.c && git commit -qam 'Round the " +
		"Late-Fee'")
	said := w.belay(0, "status")
	contains(t, said, `"Round the Late-Fee" looks like the task late-fee`)
	lacks(t, said, "Add a late fee")
}

func TestGroupingIsOfferedOnce(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.Write(files{".belay/tasks/goal.md": "# Goal\n- All ::manual\n",
		".belay/tasks/leaf.md": "---\nparent: goal\n---\n# Leaf\n- One ::manual\n"})
	c := &chat{world: w, id: "one"}
	for n := 1; n <= 16; n++ {
		w.Write(files{fmt.Sprintf(".belay/tasks/t%d.md", n): "# Loose\n- It works ::manual\n"})
		if said := c.starts("startup"); strings.Contains(said, "have no parent") != (n%8 == 0) {
			t.Errorf("with %d loose tasks: %s", n, said)
		}
	}
}

func TestBranchesThatFinishTasksMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	for _, name := range []string{"left", "right"} {
		w.Sh("git switch -qc " + name + " main")
		w.Write(files{".belay/tasks/" + name + ".md": "# " + name + "\n- Tax stays ::keeps tax\n",
			".belay/tasks/" + name + "-later.md": "# Later\n- x ::manual\n"})
		w.belay(0, "approve", name, "--yes")
		w.belay(0, "task", "start", name)
		w.belay(0, "task", "quick", "a typo on the "+name)
		w.belay(0, "task", "done", "--all")
		w.Commit()
	}
	w.Sh("git merge -q --no-edit left && git clone -q . ../teammate")
	w.isIn("left", task.Done)
	w.isIn("right", task.Done)
	w.Dir += "/../teammate"
	contains(t, w.belay(0, "task", "show", "left"), "left: done", "another clone")
	w.isIn("left-later", task.Planned)
}

func TestVerifiedWorkCanBeParked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.Write(files{".belay/tasks/toll.md": "# Toll\n- A toll ::test toll\n"})
	w.started("A fee ::test fee")
	w.belay(0, "approve", "toll", "--yes")
	contains(t, w.belay(1, "task", "start", "toll"), "fee is active")
	w.addTest("fee")
	w.expect("pass")
	w.belay(0, "task", "start", "toll")
	w.addTest("toll")
	w.belay(0, "task", "done", "--all")
	w.isIn("fee", task.Done)
	w.isIn("toll", task.Done)
}

func TestAKilledSealIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.started("Tax stays ::keeps tax")
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 25 {
		// The seal in the store comes just before the files move, so each kill is aimed at what follows it.
		cmd := w.Command(w.exe, "task", "done", "fee")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if round%5 == 0 {
			time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
		} else {
			for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
				if entries, _ := os.ReadDir(filepath.Join(w.Dir, ".belay/done")); len(entries) > 0 {
					break
				}
			}
			time.Sleep(time.Duration(random.IntN(1500)) * time.Microsecond)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		b := decode[task.Board](t, w.belay(0, "task", "list", "--json"))
		if len(b.Entries) != 1 {
			t.Fatalf("%d tasks", len(b.Entries))
		}
		switch e := b.Entries[0]; {
		case e.State == task.Done && b.Active == "" && strings.Contains(w.Read(e.File), "Receipt"):
			w.belay(0, "task", "reopen", "fee")
			w.belay(0, "task", "start", "fee")
		case e.File != feeFile || b.Active != "fee" || e.Receipt != "":
			t.Fatalf("half done: %+v", e)
		}
		w.Sh("rm -rf .belay/done")
	}
}

func TestAKilledWriteLeavesNothingToCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Commit(files{feeFile: "# Add fee\n- It works ::manual\n"})
	w.belay(0, "approve", "--yes")
	w.Write(files{".belay/done/.belay-HALF": "# Add", ".belay/tasks/.belay-HALF": "# Add"})
	w.belay(0, "task", "block", "fee", "no key")
	if left := w.Sh("git status --porcelain"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}

func TestTasksInASession(t *testing.T) {
	for name, story := range map[string]func(w *world, c *chat){
		"open cases send its session back, and no other": func(w *world, c *chat) {
			w.started("A fee ::test fee")
			c.write("src/fee.c", "ok")
			c.isSentBack("the task is not done", "A fee", "No test named fee", "block")
			other := w.chat("other")
			other.write("README.md", "words")
			other.stopsQuietly()
			c.shell("sed -i 's/in total/in fee total/' tests/run.sh")
			c.stopsQuietly()
			w.isIn("fee", task.Verified)
		},
		"blocking is a way out": func(w *world, c *chat) {
			w.belay(0, "config", "plan", "require")
			w.started("A fee ::test fee")
			c.write("src/fee.c", "half")
			c.isSentBack("A fee")
			c.shell("CLAUDECODE=1 " + w.exe + " task block fee the rate is unknown")
			c.stopsQuietly()
		},
		"an agent's deferral waits for a person": func(w *world, c *chat) {
			w.started("A fee ::test fee", "Tax stays ::keeps tax")
			c.shell("CLAUDECODE=1 " + w.exe + " task defer fee 1")
			c.stopsWithNotice("plan of fee changed")
			contains(w.t, w.belay(1, "task", "done"), "belay approve fee")
			contains(w.t, w.belay(0, "approve", "fee", "--yes"), "-- A fee ::test", "+- A fee (deferred to a-fee)")
			w.belay(0, "task", "done")
		},
		"the goal comes back": func(w *world, c *chat) {
			w.started("A fee ::test fee", "Tax stays ::keeps tax")
			c.write("src/fee.c", "ok")
			c.isSentBack("A fee")
			for event, fields := range map[string]map[string]any{
				"SessionStart": {"source": "compact"}, "SubagentStart": {"agent_id": "a"},
			} {
				told := c.send(event, fields).HookSpecificOutput.AdditionalContext
				contains(w.t, told, "Charge a fee.", "1. A fee ::test fee")
				lacks(w.t, told, "Tax stays")
			}
			w.Sh("git init -q ../second")
			w.belay(0, "init", "--yes", "--host", "claude", "-C", "../second")
			contains(w.t, w.belay(0, "status", "--all"), "fee is active", "second", "Hooks")
			w.Dir += "/../second"
			contains(w.t, c.send("SessionStart", map[string]any{}).HookSpecificOutput.AdditionalContext, "other projects",
				"project (1)")
		},
		"a commit raises the question once": func(w *world, c *chat) {
			w.Write(files{".belay/tasks/add-toll.md": "# Add toll\n- A toll ::test toll\n"})
			w.Sh("git add -A && git commit -qm 'Plan: add toll' && echo ok > src/toll.c && git add -A && git commit -qm " +
				"'feat: Add toll.'")
			contains(w.t, c.send("SessionStart", map[string]any{}).SystemMessage, "feat: Add toll.", "Is it done?")
			lacks(w.t, c.send("SessionStart", map[string]any{}).SystemMessage, "toll")
			w.isIn("add-toll", task.Planned)
			w.Sh("echo more > src/toll.c && git commit -qam 'Add toll again'")
			contains(w.t, c.send("SessionStart", map[string]any{}).SystemMessage, "Add toll again")
		},
		"the nudge comes once": func(w *world, c *chat) {
			lacks(w.t, c.edits("README.md")+c.edits("tests/more.sh"), "belay")
			contains(w.t, c.edits("src/tax.c"), "no task is active")
			lacks(w.t, c.edits("src/total.c"), "belay")
		},
		"the nudge points to a plan that is filed": func(w *world, c *chat) {
			w.Write(files{".belay/tasks/add-toll.md": "# Add toll\n- A toll ::test toll\n"})
			contains(w.t, c.edits("src/tax.c"), "add-toll", "have the user approve it")
		},
		"the nudge points to a task that can start": func(w *world, c *chat) {
			w.Write(files{".belay/tasks/add-toll.md": "# Add toll\n- A toll ::test toll\n"})
			w.belay(0, "approve", "add-toll", "--yes")
			contains(w.t, c.edits("src/tax.c"), "add-toll", "start it now")
		},
		"a plan can be required": func(w *world, c *chat) {
			w.belay(0, "config", "plan", "require")
			contains(w.t, c.edits("src/tax.c"), "deny", "belay-plan")
			lacks(w.t, c.edits("docs/a.md")+c.edits(feeFile), "deny")
			c.shell("cd src; for f in ta*; do echo still ok > $f; done")
			c.isSentBack("src/tax.c with no task")
			c.stopsQuietly()

			c.prompt()
			w.belay(0, "task", "quick", "Mend a typo")
			lacks(w.t, c.edits("src/total.c"), "deny")
			c.write("src/total.c", "ok, mended")
			c.stopsQuietly()

			c.prompt()
			w.belay(0, "task", "quick", "Mend another")
			c.shell("seq 100 >> src/total.c")
			c.isSentBack("more than a quick change")
		},
		"test first, and in scope": func(w *world, c *chat) {
			w.Write(files{feeFile: "---\ntdd: true\nscope: src/fee.*\n---\n# Fee\n- A fee ::test fee\n"})
			w.belay(0, "approve", "--yes")
			w.belay(0, "task", "start", "fee")
			contains(w.t, c.edits("src/fee.c"), "test-first")
			contains(w.t, c.edits("src/tax.c"), "outside the scope")
			second := w.chat("second")
			second.write("tests/fee.sh", "a test")
			lacks(w.t, second.edits("src/fee.c"), "belay")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := watchedWorld(t, shShop)
			story(w, w.chat("first"))
		})
	}
}

// edits returns all that belay says before the Edit tool changes a file.
func (c *chat) edits(name string) string {
	out := c.send("PreToolUse", map[string]any{"tool_name": "Edit",
		"tool_input": map[string]any{"file_path": filepath.Join(c.Dir, name), "new_string": "x"}}).HookSpecificOutput
	return out.PermissionDecision + out.PermissionDecisionReason + out.AdditionalContext
}

// BenchmarkStatus sets the CPU of `belay status` on 1,000 tasks beside that of `belay --version`.
func BenchmarkStatus(b *testing.B) {
	w := watchedWorld(b, shShop)
	for i := range 1000 {
		w.Write(files{fmt.Sprintf(".belay/tasks/task-%d.md",
			i): fmt.Sprintf("---\nneeds: [task-%d]\n---\n# Task %d\n\n## Goal\n%s\n\n## Cases\n%s",
			i/2+1000*(1-min(i, 1)), i, strings.Repeat("Some words on the goal. ", 8),
			strings.Repeat("- A case of some length ::test TestSomething\n", 4))})
		if i == 500 {
			w.belay(0, "approve", "--all", "--yes")
		}
	}
	w.Commit()
	w.expect("pass")
	var status, version []sample
	for b.Loop() {
		status, version = append(status, measure(b, w.Command(w.exe, "status"))), append(version,
			measure(b, w.Command(w.exe, "--version")))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianCPU(status), "cpu-ms")
	b.ReportMetric(medianCPU(status)/medianCPU(version), "x-version")
}
