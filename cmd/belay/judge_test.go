//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/ui/stats"
	"github.com/belay/belay/test/testkit"
)

// A secondModel gives its answer to every request, and keeps the last one.
type secondModel struct {
	answer, request atomic.Value
	calls           atomic.Int32
}

func (w *world) secondModel() *secondModel {
	m := &secondModel{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.request.Store(string(body))
		m.calls.Add(1)
		fmt.Fprintf(out, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":100}}`,
			m.answer.Load())
	}))
	w.t.Cleanup(server.Close)
	w.belay(0, "config", "--user", "judge.endpoint", server.URL)
	m.answer.Store(`{"outcome":"clear","points":[]}`)
	return m
}

func (m *secondModel) flags(points ...string) {
	m.answer.Store(`{"outcome":"flagged","points":[{` + strings.Join(points, "},{") + `}]}`)
}

func TestJudgeDiffSendsAndBelievesOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop,
		files{"a.py": "def tax(n):\n    return n\n", "b.py": "tax(3)\n", "local.py": "tax(1) # private\n"})
	m, token := w.secondModel(), "ghp_"+"k3Jd8sLq0PzX7vBn2MwR5tYc9HgF4aEu6iOx"
	w.belay(0, "config", "--user", "judge.on_stop", "true")
	w.Write(files{".gitignore": "local.py\nnew.py\n", "new.py": "tax(2) # private\n", ".env": "private=1\n"})
	w.Sh("ln -s new.py link.py")
	c := w.chat("one")
	c.write("a.py", "def tax(n):\n    return n / 2 # "+token+"\n")
	m.flags(`"kind":"ripple","file":"b.py","line":1,"text":"Real."`,
		`"kind":"ripple","file":"made-up.py","line":1,"text":"Invented."`)
	c.stopsWithNotice("b.py:1")
	c.shell("touch a.py")
	c.stopsQuietly()
	out := w.belay(0, "judge", "diff", "--base", "HEAD")
	contains(t, out, "b.py:1", "Dropped 1", "200 of")
	lacks(t, out, "Invented")
	if got := w.summary().Scope; got != (stats.Scope{Diffs: 2, Ripple: 2}) {
		t.Errorf("%+v", got)
	}
	lacks(t, m.request.Load().(string), token, "private")
	w.belay(0, "config", "--user", "judge.daily_tokens", "201")
	w.Write(files{"c.py": "x\n"})
	contains(t, w.belay(4, "judge", "diff"), "daily cap")
}

func TestJudgeThroughATasksLife(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	m := w.secondModel()
	w.belay(0, "config", "--user", "judge.record", "true")
	w.planned("The fee is named ::file fee.c")
	m.flags(`"kind":"missing","text":"A.","case":"Zero is free ::changes tax"`,
		`"kind":"missing","text":"B.","case":"Refunds work"`)
	w.belay(0, "judge", "plan", "fee")
	contains(t, w.belay(0, "judge", "plan", "fee"), "nothing was spent")
	w.belay(2, "approve", "fee", "--yes", "--take", "3")
	w.belay(0, "approve", "fee", "--yes", "--take", "1", "--defer", "2")
	contains(t, w.Read(feeFile), "- Zero is free ::test")
	w.isIn("refunds-work", task.Planned)
	w.belay(0, "task", "start", "fee")
	w.belay(0, "task", "defer", "fee", "Zero")

	w.Sh("ln -s src/tax.c fee.c")
	contains(t, w.belay(1, "check"), "is a link")
	w.Sh("rm fee.c; echo one > fee.c")
	m.answer.Store("Looks good!")
	contains(t, w.belay(3, "check"), "Not judged")
	m.flags(`"kind":"unmet","text":"No fee."`)
	w.expect("fail: unproven fee")

	m.flags(`"kind":"refuted","file":"fee.c","line":1,"text":"Wrong."`)
	w.belay(1, "judge", "check")
	contains(t, m.request.Load().(string), "test run", "0 failed", "(file fee.c): unproven")
	w.Write(files{"fee.c": "two\n"})
	m.flags(`"kind":"refuted","file":"fee.c","line":9,"text":"Wrong."`)
	contains(t, w.belay(0, "judge", "check"), "Dropped 1", "no test run")
	lacks(t, m.request.Load().(string), "0 failed")
	w.Write(files{"fee.c": "fee\n"})
	contains(t, w.belay(4, "judge", "check"), "2 rounds")

	m.answer.Store(`{"outcome":"clear","points":[]}`)
	contains(t, w.belay(0, "check"), "reviewed")
	calls := m.calls.Load()
	if w.belay(0, "task", "done"); m.calls.Load() != calls {
		t.Error("the same file was judged twice")
	}
	w.Commit(files{"other": "x"})
	contains(t, w.belay(0, "judge", "score"), "fee: compliant")
	contains(t, w.belay(1, "judge", "replay", "--samples", "3"), "3 the same, 3 flipped")
	contains(t, w.belay(1, "judge", "replay", "--examples"), "20 the same, 20 flipped")
}

func TestATerminalAsksAboutSuggestions(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "tmux")
	w := newWorld(t, shShop)
	m := w.secondModel()
	w.planned("Tax stays ::keeps tax")
	m.flags(`"kind":"missing","text":"A.","case":"Zero is free"`, `"kind":"missing","text":"B.","case":"Refunds work"`,
		`"kind":"missing","text":"C.","case":"Gold plating"`)
	w.belay(0, "judge", "plan", "fee")
	for _, try := range []struct {
		take, later, want string
		state             task.State
	}{{"1", "1", "named twice", task.Planned}, {"4", "", "no suggestion 4", task.Planned},
		{"1,", " 2", "Approved 1 item", task.Approved}} {
		p := &pane{w, t.TempDir()}
		p.tmux("-f", os.DevNull, "new-session", "-d", "-x", "160", "-y", "50", "-c", w.Dir, "sh", "-c",
			`"$0" approve fee; read line`, w.exe)
		t.Cleanup(func() { p.tmux("kill-server") })
		p.see("3. missing: C.", "[y/N]")
		p.enter("y")
		p.see("Take which")
		p.enter(try.take)
		p.see("Defer which")
		p.enter(try.later)
		p.see(try.want)
		w.isIn("fee", try.state)
	}
	contains(t, w.Read(feeFile), "- Zero is free ::test")
	w.isIn("refunds-work", task.Planned)
	lacks(t, w.Sh("cat .belay/tasks/*"), "Gold plating")
}
