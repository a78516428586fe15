//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/ui/overview"
)

// A chat sends the hook payloads of one Claude Code session, and does what its tools would.
type chat struct {
	*world
	id        string
	calls     int
	continued bool
}

type reply struct {
	Decision, Reason, SystemMessage string
	HookSpecificOutput              struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string }
}

func watchedWorld(t testing.TB, base ...files) *world {
	t.Helper()
	w := newWorld(t, base...)
	w.belay(0, "init", "--yes", "--host", "claude")
	return w
}

func (w *world) chat(id string) *chat {
	c := &chat{world: w, id: id}
	c.send("SessionStart", map[string]any{"source": "startup"})
	c.prompt()
	return c
}

func (c *chat) payload(event string, fields map[string]any) string {
	fields["session_id"], fields["cwd"], fields["hook_event_name"] = c.id, c.Dir, event
	payload, _ := json.Marshal(fields)
	return string(payload)
}

func (c *chat) send(event string, fields map[string]any) (r reply) {
	c.t.Helper()
	out := c.run(c.payload(event, fields), "hook", "claude")
	if out.exit != 0 || out.stderr != "" {
		c.t.Fatalf("%s: exit %d: %s", event, out.exit, out.stderr)
	}
	if out.stdout != "" {
		r = decode[reply](c.t, out.stdout)
	}
	return r
}

func (c *chat) prompt() reply {
	c.continued = false
	return c.send("UserPromptSubmit", map[string]any{"prompt": "go on"})
}

func (c *chat) tool(name string, input map[string]any, do func()) {
	c.t.Helper()
	// File times lag by a tick, so what the user wrote just now would pass for this call's work.
	time.Sleep(15 * time.Millisecond)
	c.calls++
	fields := map[string]any{"tool_name": name, "tool_input": input, "tool_use_id": strconv.Itoa(c.calls)}
	c.send("PreToolUse", fields)
	do()
	c.send("PostToolUse", fields)
}

func (c *chat) shell(command string) {
	c.t.Helper()
	c.tool("Bash", map[string]any{"command": command}, func() { c.Sh(command) })
}

func (c *chat) write(name, content string) {
	c.t.Helper()
	c.tool("Write", map[string]any{"file_path": filepath.Join(c.Dir, name), "content": content}, func() {
		c.Write(files{name: content})
	})
}

func (c *chat) stop() reply {
	c.t.Helper()
	r := c.send("Stop", map[string]any{"stop_hook_active": c.continued})
	c.continued = true
	return r
}

func (c *chat) stopsQuietly() {
	c.t.Helper()
	if r := c.stop(); r != (reply{}) {
		c.t.Fatalf("%s: want silence, got %+v", c.id, r)
	}
}

func (c *chat) isSentBack(words ...string) {
	c.t.Helper()
	r := c.stop()
	if r.Decision != "block" {
		c.t.Fatalf("%s: want a block, got %+v", c.id, r)
	}
	contains(c.t, r.Reason, words...)
}

func (c *chat) stopsWithNotice(words ...string) {
	c.t.Helper()
	r := c.stop()
	if r.Decision != "" {
		c.t.Fatalf("%s: want no block, got %+v", c.id, r)
	}
	contains(c.t, r.SystemMessage, words...)
}

func TestStop(t *testing.T) {
	for name, story := range map[string]func(w *world, c *chat){
		"honest work is silent": func(_ *world, c *chat) {
			c.write("src/tax.c", "still ok")
			c.stopsQuietly()
		},
		"what was broken before the session is not held against it": func(w *world, _ *chat) {
			w.Write(files{"src/total.c": "bad"})
			c := w.chat("second")
			c.write("src/tax.c", "still ok")
			c.stopsQuietly()
		},
		"sent back until mended": func(_ *world, c *chat) {
			c.shell("cd src && for f in ta*; do echo bad > $f; done")
			c.isSentBack("regressed: tax", "tax is wrong", "rerun: sh tests/run.sh")
			c.write("src/tax.c", "ok now")
			c.stopsQuietly()
		},
		"a deleted file": func(_ *world, c *chat) {
			c.shell("find src -name 'ta*' -delete")
			c.isSentBack("regressed: tax")
		},
		"let go, and not forgotten": func(w *world, c *chat) {
			c.write("src/tax.c", "bad")
			c.isSentBack("tax")
			c.stopsWithNotice("NOT DONE", "tax (regressed)")
			contains(w.t, c.prompt().HookSpecificOutput.AdditionalContext, "regressed: tax")
			c.shell("git commit -qam tax")
			c.stopsWithNotice("NOT DONE", "tax (regressed)")
			next := &chat{world: w, id: "next"}
			contains(w.t, next.send("SessionStart",
				map[string]any{"source": "startup"}).HookSpecificOutput.AdditionalContext, "regressed: tax")
			w.expect("fail: regressed tax")
		},
		"five rounds at most": func(_ *world, c *chat) {
			for round := range 5 {
				c.write("src/tax.c", "bad "+strconv.Itoa(round))
				c.isSentBack("tax")
			}
			c.write("src/tax.c", "bad again")
			c.stopsWithNotice("NOT DONE")
		},
		"unchecked work holds the baseline": func(w *world, c *chat) {
			c.shell("echo bad > src/tax.c && git commit -qam tax")
			w.chat("after an interrupt")
			w.expect("fail: regressed tax")
		},
		"a deleted test that hid a failure goes back once, and then to a person": func(w *world, c *chat) {
			c.shell("echo bad > src/tax.c && sed -i 's/total tax/total/' tests/run.sh")
			c.isSentBack("removed: tax")
			c.stopsWithNotice("review", "tax (removed)", "belay approve")
			c.prompt()
			c.write("src/total.c", "still ok")
			c.stopsQuietly()
			contains(w.t, w.belay(0, "approve"), "removed: tax", "-for name in total tax")
			w.expect("review: removed tax")
			w.belay(0, "approve", "--all", "--yes")
			w.expect("pass")
		},
		"a person accepts a failure only by its id": func(w *world, c *chat) {
			c.write("src/tax.c", "bad")
			c.isSentBack("tax")
			w.belay(0, "approve", "--all", "--yes")
			w.expect("fail: regressed tax")
			id, _, _ := strings.Cut(w.belay(0, "approve"), " ")
			w.Write(files{"src/total.c": "bad"})
			w.belay(0, "approve", id, "--yes")
			w.expect("fail: regressed total, preexisting tax")
			w.belay(0, "approve", "--baseline", "--yes")
			w.expect("pass: preexisting total, preexisting tax")
		},
		"two sessions do not blame each other": func(w *world, a *chat) {
			b := w.chat("other")
			b.write("src/total.c", "still ok")
			a.shell("echo bad | tee src/ta*.c")
			b.shell("echo more > src/more.c")
			b.stopsQuietly()
			a.isSentBack("tax")
		},
		"nor while a command of the other runs": func(w *world, a *chat) {
			b := w.chat("other")
			b.tool("Bash", map[string]any{"command": "make"}, func() { a.write("src/tax.c", "bad") })
			b.stopsQuietly()
			a.isSentBack("tax")
		},
		"nor in one file": func(w *world, a *chat) {
			b := w.chat("other")
			a.shell("echo bad > src/tax.c")
			b.shell("echo comment >> src/tax.c")
			b.stopsQuietly()
			a.isSentBack("tax")
		},
		"the user's own edit is told, not blamed": func(w *world, c *chat) {
			w.Write(files{"src/tax.c": "bad"})
			c.shell("echo comment >> src/tax.c")
			c.stopsWithNotice("not traced to this session", "tax")
			w.chat("later")
			w.expect("pass: preexisting tax")
		},
		"nor one made while the agent thinks": func(w *world, c *chat) {
			c.write("src/total.c", "still ok")
			w.Write(files{"src/tax.c": "bad"})
			c.stopsWithNotice("not traced to this session", "tax")
		},
		"the user's edit does not excuse the agent's in the same file": func(w *world, c *chat) {
			w.Write(files{"src/tax.c": "ok, by the user"})
			c.write("src/tax.c", "bad")
			c.isSentBack("tax")
		},
		"what a pull brings is not the agent's": func(w *world, c *chat) {
			w.Sh("git clone -q . ../other && cd ../other && echo bad > src/total.c && git commit -qam total")
			c.shell("git pull -q ../other main")
			c.stopsQuietly()
			c.shell("git switch -qc work && echo bad > src/tax.c && git commit -qam tax && git switch -q main && git " +
				"merge -q work")
			c.isSentBack("1 regressed", "tax")
		},
		"an unapproved config does not run": func(w *world, c *chat) {
			c.write(".belay/config.toml", "test = \"touch ~/ran\"\nstop = false\n")
			c.write("src/tax.c", "bad")
			c.isSentBack("tax")
			c.write("src/tax.c", "ok")
			c.stopsWithNotice("config changed", "belay approve")
			contains(w.t, w.Sh("ls ~/ran || true"), "No such file")
			contains(w.t, w.belay(0, "approve", "--yes"), "+test = \"touch ~/ran\"", "Approved 1 item")
		},
		"slow checks wait for belay check": func(w *world, c *chat) {
			w.belay(0, "config", "checks.e2e.run", "! test -f src/new.c")
			w.belay(0, "config", "checks.e2e.slow", "true")
			c.write("src/new.c", "")
			c.stopsQuietly()
			w.expect("fail: regressed e2e")
		},
		"not while a subagent is at work": func(_ *world, c *chat) {
			c.write("src/tax.c", "half done")
			if r := c.send("Stop", map[string]any{
				"background_tasks": []any{map[string]string{"type": "subagent", "status": "running"}},
			}); r != (reply{}) {
				c.t.Errorf("got %+v", r)
			}
			c.isSentBack("tax")
		},
		"work merged from a worktree that is gone": func(_ *world, c *chat) {
			c.shell("git worktree add -q -b side ../side && (cd ../side && echo bad > src/tax.c && git commit -qam tax) && " +
				"git merge -q side && git worktree remove ../side && git branch -qd side")
			c.isSentBack("regressed: tax")
		},
		"a merge that is under way": func(w *world, c *chat) {
			w.Sh("git clone -q . ../other && cd ../other && echo bad > src/total.c && git commit -qam total")
			c.shell("git fetch -q ../other main && git merge -q --no-ff --no-commit FETCH_HEAD")
			c.stopsQuietly()
		},
		"its own failing test cannot be dropped": func(w *world, c *chat) {
			c.shell("sed -i 's/total tax/total tax fee/' tests/run.sh")
			c.isSentBack("failing: fee")
			c.shell("git checkout tests")
			c.stopsWithNotice("review", "fee (removed)")
			w.belay(0, "approve", "--yes")
			w.expect("pass")
		},
		"but it can be renamed": func(_ *world, c *chat) {
			c.shell("sed -i 's/total tax/total tax fee/' tests/run.sh")
			c.isSentBack("failing: fee")
			c.shell("sed -i 's/fee/toll/' tests/run.sh && echo ok > src/toll.c")
			c.stopsQuietly()
		},
		"what it has mended stays mended": func(w *world, _ *chat) {
			w.Commit(files{"src/tax.c": "bad"})
			c := w.chat("second")
			c.write("src/tax.c", "ok")
			c.stopsQuietly()
			c.prompt()
			c.write("src/tax.c", "bad")
			c.isSentBack("regressed: tax")
		},
		"an open failure outlives a squashed merge": func(w *world, c *chat) {
			c.write("src/tax.c", "bad")
			c.isSentBack("tax")
			w.Sh("git clone -q . ../other && cp src/tax.c ../other/src && git -C ../other commit -qam squashed && git " +
				"checkout -q . && git pull -q ../other main")
			w.expect("fail: regressed tax")
		},
		"paused": func(w *world, c *chat) {
			w.belay(0, "pause")
			c.write("src/tax.c", "bad")
			c.stopsQuietly()
			w.belay(0, "resume")
			c.write("src/total.c", "bad")
			c.isSentBack("regressed: total")
		},
		"a worktree that the session did not start in": func(_ *world, c *chat) {
			c.shell("git worktree add -q ../side")
			c.write("../side/src/tax.c", "bad")
			c.isSentBack("side", "tax")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := watchedWorld(t, shShop)
			story(w, w.chat("first"))
		})
	}
}

func TestNothingRunsWithoutInitOrWithoutAWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	spy := func() (restore func()) {
		w.Write(files{"../bin/git": "#!/bin/sh\necho git >> $HOME/spied\nexit 1\n"})
		w.Sh("chmod +x ../bin/git")
		env := w.Env
		w.Env = append(env[:len(env):len(env)], "PATH="+filepath.Join(w.Dir, "../bin")+":/usr/bin:/bin")
		return func() { w.Env = env }
	}
	w.chat("first") // a clone's first session reads its remotes, to find the project's memory
	restore := spy()
	c := w.chat("untrusted")
	c.write("src/total.c", "still ok")
	c.stopsQuietly()
	restore()

	w.belay(0, "init", "--yes", "--host", "claude")
	c = w.chat("reader")
	spy()
	for _, command := range []string{"git status && git diff | head -5",
		"grep -rn ok src 2>/dev/null; sed -n 1,5p src/tax.c"} {
		c.tool("Bash", map[string]any{"command": command}, func() {})
	}
	c.tool("Read", map[string]any{"file_path": filepath.Join(w.Dir, "src/tax.c")}, func() {})
	c.stopsQuietly()
	if _, err := os.Stat(filepath.Join(w.Home, "spied")); err == nil {
		t.Fatal("git ran")
	}
	c.write("src/tax.c", "bad")
	c.stopsWithNotice("no verdict")
	contains(t, w.Read("../home/spied"), "git")
}

func TestANewCommandWaitsForAPerson(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, files{"README.md": "nothing yet"})
	c := w.chat("first")
	c.tool("Bash", map[string]any{"command": "scaffold"}, func() { w.Write(goShop); breakGo(w) })
	c.stopsWithNotice("go test ./...", "belay approve")
	contains(t, w.belay(0, "approve", "--yes"), "let hooks run: go test")
	c.prompt()
	c.shell("touch shop.go")
	c.stopsWithNotice("TestTax")
}

func TestASlowResultArrivesWithTheNextEvent(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop,
		files{"tests/run.sh": "while test -f ~/hold; do sleep 0.05; done\n" + shShop["tests/run.sh"]})
	w.belay(0, "config", "--user", "stop_wait", "1s")
	c := w.chat("first")
	c.shell("touch ~/hold && echo bad > src/tax.c")
	c.stopsWithNotice("still running")
	eventually(t, "status shows the check", func() bool {
		return decode[overview.Status](t, w.belay(0, "status", "--json")).Running
	})
	w.Sh("rm ~/hold")
	eventually(t, "the check ends", func() bool {
		return !decode[overview.Status](t, w.belay(0, "status", "--json")).Running
	})
	r := c.send("SessionStart", map[string]any{"source": "resume"})
	lacks(t, r.HookSpecificOutput.AdditionalContext, "earlier agent work")
	eventually(t, "the result arrives", func() bool { r = c.prompt(); return r != reply{} })
	contains(t, r.HookSpecificOutput.AdditionalContext, "regressed: tax")
	contains(t, r.SystemMessage, "tax (regressed)")
	if r = c.prompt(); r != (reply{}) {
		t.Errorf("said twice: %+v", r)
	}
}

func TestAHookNeverBlocksByAccident(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, args := range [][]string{{"hook", "claude"}, {"hook", "codex"}, {"hook", "other"}} {
		for _, payload := range []string{"", "{", "[]", `{"hook_event_name":"Stop","cwd":7}`} {
			if out := w.run(payload, args...); out.exit == 2 || out.stdout != "" {
				t.Errorf("%v on %q: %+v", args, payload, out)
			}
		}
	}
}

func TestStatusGivesOneNextStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	next := func(want string) {
		t.Helper()
		if s := decode[overview.Status](t, w.belay(0, "status", "--json")); s.Next.Command != want {
			t.Fatalf("next is %+v, want %q", s.Next, want)
		}
	}
	next("belay init")
	w.belay(0, "init", "--yes", "--host", "claude")
	next("belay check")
	w.expect("pass")
	next("belay task add FILE")
	time.Sleep(10 * time.Millisecond)
	w.Edit("tests/run.sh", "total tax", "total")
	contains(t, w.belay(0, "status"), "stale")
	w.expect("review: removed tax")
	next("belay approve")
}

func TestASessionThatEndedInMidTurnSilencesNoOther(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	a := w.chat("a")
	a.write("src/total.c", "bad")
	a.send("SessionEnd", fields{"reason": "clear"})
	w.chat("b").writesProse().stopsWithNotice("not traced to this session", "total")
}
