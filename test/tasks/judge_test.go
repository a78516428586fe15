//go:build unix

package tasks_test

import (
	"os"
	"testing"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/ui/stats"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestJudgeDiffSendsAndBelievesOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop,
		testkit.Files{"a.py": "def tax(n):\n    return n\n", "b.py": "tax(3)\n", "local.py": "tax(1) # private\n"})
	m, token := w.SecondModel(), "ghp_"+"k3Jd8sLq0PzX7vBn2MwR5tYc9HgF4aEu6iOx"
	w.Belay(0, "config", "--user", "judge.on_stop", "true")
	w.Write(testkit.Files{".gitignore": "local.py\nnew.py\n", "new.py": "tax(2) # private\n", ".env": "private=1\n"})
	w.Sh("ln -s new.py link.py")
	c := w.Chat("one")
	c.Writes("a.py", "def tax(n):\n    return n / 2 # "+token+"\n")
	m.Flags(`"kind":"ripple","file":"b.py","line":1,"text":"Real."`,
		`"kind":"ripple","file":"made-up.py","line":1,"text":"Invented."`)
	c.StopsWithNotice("b.py:1")
	c.Shell("touch a.py")
	c.StopsQuietly()
	out := w.Belay(0, "judge", "diff", "--base", "HEAD")
	scenario.Contains(t, out, "b.py:1", "Dropped 1", "200 of")
	scenario.Lacks(t, out, "Invented")
	if got := w.Summary().Scope; got != (stats.Scope{Diffs: 2, Ripple: 2}) {
		t.Errorf("%+v", got)
	}
	scenario.Lacks(t, m.Request.Load().(string), token, "private")
	w.Belay(0, "config", "--user", "judge.daily_tokens", "201")
	w.Write(testkit.Files{"c.py": "x\n"})
	scenario.Contains(t, w.Belay(4, "judge", "diff"), "daily cap")
}

func TestJudgeThroughATasksLife(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	m := w.SecondModel()
	w.Belay(0, "config", "--user", "judge.record", "true")
	w.Planned("The fee is named ::file fee.c")
	m.Flags(`"kind":"missing","text":"A.","case":"Zero is free ::changes tax"`,
		`"kind":"missing","text":"B.","case":"Refunds work"`)
	w.Belay(0, "judge", "plan", "fee")
	scenario.Contains(t, w.Belay(0, "judge", "plan", "fee"), "nothing was spent")
	w.Belay(2, "approve", "fee", "--yes", "--take", "3")
	w.Belay(0, "approve", "fee", "--yes", "--take", "1", "--defer", "2")
	scenario.Contains(t, w.Read(scenario.FeeFile), "- Zero is free ::test")
	w.IsIn("refunds-work", task.Planned)
	w.Belay(0, "task", "start", "fee")
	w.Belay(0, "task", "defer", "fee", "Zero")

	w.Sh("ln -s src/tax.c fee.c")
	scenario.Contains(t, w.Belay(1, "check"), "is a link")
	w.Sh("rm fee.c; echo one > fee.c")
	m.Answer.Store("Looks good!")
	scenario.Contains(t, w.Belay(3, "check"), "Not judged")
	m.Flags(`"kind":"unmet","text":"No fee."`)
	w.Expect("fail: unproven fee")

	m.Flags(`"kind":"refuted","file":"fee.c","line":1,"text":"Wrong."`)
	w.Belay(1, "judge", "check")
	scenario.Contains(t, m.Request.Load().(string), "test run", "0 failed", "(file fee.c): unproven")
	w.Write(testkit.Files{"fee.c": "two\n"})
	m.Flags(`"kind":"refuted","file":"fee.c","line":9,"text":"Wrong."`)
	scenario.Contains(t, w.Belay(0, "judge", "check"), "Dropped 1", "no test run")
	scenario.Lacks(t, m.Request.Load().(string), "0 failed")
	w.Write(testkit.Files{"fee.c": "fee\n"})
	scenario.Contains(t, w.Belay(4, "judge", "check"), "2 rounds")

	m.Answer.Store(`{"outcome":"clear","points":[]}`)
	scenario.Contains(t, w.Belay(0, "check"), "reviewed")
	calls := m.Calls.Load()
	if w.Belay(0, "task", "done"); m.Calls.Load() != calls {
		t.Error("the same file was judged twice")
	}
	w.Commit(testkit.Files{"other": "x"})
	scenario.Contains(t, w.Belay(0, "judge", "score"), "fee: compliant")
	scenario.Contains(t, w.Belay(1, "judge", "replay", "--samples", "3"), "3 the same, 3 flipped")
	scenario.Contains(t, w.Belay(1, "judge", "replay", "--examples"), "20 the same, 20 flipped")
}

func TestATerminalAsksAboutSuggestions(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "tmux")
	w := scenario.NewWorld(t, scenario.ShShop)
	m := w.SecondModel()
	w.Planned("Tax stays ::keeps tax")
	m.Flags(`"kind":"missing","text":"A.","case":"Zero is free"`, `"kind":"missing","text":"B.","case":"Refunds work"`,
		`"kind":"missing","text":"C.","case":"Gold plating"`)
	w.Belay(0, "judge", "plan", "fee")
	for _, try := range []struct {
		take, later, want string
		state             task.State
	}{{"1", "1", "named twice", task.Planned}, {"4", "", "no suggestion 4", task.Planned},
		{"1,", " 2", "Approved 1 item", task.Approved}} {
		p := &scenario.Pane{World: w, Dir: t.TempDir()}
		p.Tmux("-f", os.DevNull, "new-session", "-d", "-x", "160", "-y", "50", "-c", w.Dir, "sh", "-c",
			`"$0" approve fee; read line`, w.Exe)
		t.Cleanup(func() { p.Tmux("kill-server") })
		p.See("3. missing: C.", "[y/N]")
		p.Enter("y")
		p.See("Take which")
		p.Enter(try.take)
		p.See("Defer which")
		p.Enter(try.later)
		p.See(try.want)
		w.IsIn("fee", try.state)
	}
	scenario.Contains(t, w.Read(scenario.FeeFile), "- Zero is free ::test")
	w.IsIn("refunds-work", task.Planned)
	scenario.Lacks(t, w.Sh("cat .belay/tasks/*"), "Gold plating")
}

func TestAKeyGoesOnlyToTheServerThatItWasSavedFor(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	sentTo := func(m *scenario.SecondModel, want string) {
		t.Helper()
		w.Sh("echo ok >> src/new.c")
		w.Belay(0, "judge", "diff", "--base", "HEAD")
		if got := m.Authorization.Swap("unasked"); got != want {
			t.Errorf("the server got %q, want %q", got, want)
		}
	}
	scenario.Contains(t, w.Run("vendors\n", "judge", "key", "openai").Stdout, "only at api.openai.com")
	first := w.SecondModel()
	sentTo(first, "")
	w.Run("firsts\n", "judge", "key", "openai")
	sentTo(first, "Bearer firsts")
	second := w.SecondModel()
	sentTo(second, "")

	// The first release stored a key without its server.
	w.Sh("echo seconds > ~/.belay/judge-openai.key")
	sentTo(second, "Bearer seconds")
	w.Sh("echo seconds > ~/.belay/judge-openai.key")
	sentTo(w.SecondModel(), "")
}
