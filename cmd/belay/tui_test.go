//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// A pane is belay tui in a tmux server of its own, under a shell that reports
// how it ended and whether the terminal is as it was.
type pane struct {
	*world
	dir string
}

func openPane(t *testing.T, w *world, args string) *pane {
	t.Helper()
	testkit.Need(t, "tmux")
	p := &pane{w, t.TempDir()}
	script := `before=$(stty -g); sh -c 'echo $$ > "$0"; exec "$@"' ` + text.ShellQuote(p.dir+"/pid") + " " +
		text.ShellQuote(w.exe) + " tui " + args +
		`; code=$?; [ "$before" = "$(stty -g)" ] && echo "restored after $code"; read line`
	p.tmux("-f", os.DevNull, "new-session", "-d", "-x", "80", "-y", "24", "-c", w.Dir, "sh", "-c", script)
	t.Cleanup(func() { p.tmux("kill-server") })
	p.see("›")
	return p
}

func (p *pane) tmux(args ...string) string {
	p.t.Helper()
	cmd := p.Command("tmux", append([]string{"-u", "-S", "./socket"}, args...)...)
	cmd.Dir = p.dir // a socket's path must be short
	cmd.Env = append(cmd.Env, "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (p *pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }

func (p *pane) enter(line string) { p.press("-l", line+"\r") }

// until waits for the screen to satisfy ok, and logs it.
func (p *pane) until(what string, ok func(screen string) bool) string {
	p.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if screen := p.tmux("capture-pane", "-p"); ok(screen) {
			p.t.Log("\n" + screen)
			return screen
		} else if time.Now().After(deadline) {
			p.t.Fatalf("the screen never showed %s:\n%s", what, screen)
		}
	}
}

func (p *pane) see(wants ...string) string {
	p.t.Helper()
	return p.until(strings.Join(wants, " and "), func(screen string) bool {
		for _, want := range wants {
			if !strings.Contains(screen, want) {
				return false
			}
		}
		return true
	})
}

// idle waits for an answer and for the end of its turn.
func (p *pane) idle(want string) {
	p.t.Helper()
	p.until(want+" at rest", func(screen string) bool {
		return strings.Contains(screen, want) && strings.Contains(screen, "\n"+strings.Repeat("─", 30))
	})
}

func TestTUITalksToAnAgent(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		w.Env = append(a.Environ(), "EDITOR=sed -i.bak s/second/edited/")
		a.Play(agent.Write(w.Dir+"/src/tax.c", "bad\n"), agent.Say("Done."),
			agent.Write(w.Dir+"/src/tax.c", "ok again\n"), agent.Say("고쳤습니다 \x1b]2;owned\a\x1b[2J end"))
		p := openPane(t, w, "--host "+a.Host)
		p.enter("세금을 정리해 줘")
		p.idle("■ PASS")
		lacks(t, p.see("› 세금을 정리해 줘", "고쳤습니다 ␛]2;owned␇␛[2J end", "context 100")+p.tmux("display", "-p", "#{pane_title}"),
			"\nowned")
		contains(t, strings.Join(a.Requests(), ""), "regressed: tax")

		outside := func(name string) (string, agent.Turn) {
			path := filepath.Join(w.Home, name)
			if a.Host == "codex" {
				return path, agent.Tool("exec_command", map[string]any{
					"cmd": "touch " + path, "sandbox_permissions": "require_escalated", "justification": "It is outside.",
				})
			}
			return path, agent.Shell("touch " + path)
		}
		first, ask := outside("first")
		second, askAgain := outside("second")
		a.Play(ask, askAgain, agent.Say("One of two."))
		p.enter("Go on")
		p.see("asks to go ahead", "first")
		p.enter("d")
		p.see("The agent waits for your answer")
		p.press("F7")
		p.enter("y")
		p.see("asks to go ahead", "second")
		p.enter("n")
		p.idle("One of two.")
		contains(t, a.Requests()[0], "Go on", "Done.")

		a.Play(askAgain, agent.Say("As edited."))
		p.enter("Again")
		p.see("asks to go ahead", "second")
		p.enter("e")
		p.until("the edit on its way", func(string) bool {
			return strings.Contains(strings.Join(a.Requests(), ""), w.Home+"/edited")
		})
		p.idle("Do this instead")
		if _, err := os.Stat(first); err != nil {
			t.Errorf("the approved command did not run: %v", err)
		}
		if _, err := os.Stat(second); err == nil {
			t.Error("the refused command ran")
		}

		a.Play(agent.Hang())
		p.enter("Think")
		p.see("Esc stops")
		p.press("Escape")
		p.idle("Think\n  Stopped.")
		p.press("C-d")
		lacks(t, p.see("restored after 0"), "Stopped.")
	})
}

func TestTUIInbox(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "init", "--yes", "--host", "claude")
	for _, name := range []string{"a", "b", "c", "d"} {
		w.Write(files{".belay/tasks/" + name + ".md": "# Plan " + name + "\n- 빈 암호 is refused ::test " + name + "\n"})
	}
	w.Env = append(w.Env, "EDITOR=sed -i.bak s/refused/turned-away/")
	p := openPane(t, w, "")
	p.see("4 waiting")
	p.press("F7")
	p.see("plan: Plan a", "빈 암호 is refused")
	p.enter("e")
	p.see("plan: Plan a", "turned-away")
	p.enter("y")
	p.see("plan: Plan b")
	p.enter("n")
	p.see("plan: Plan c")
	p.enter("d")
	p.see("plan: Plan d")
	w.Edit(".belay/tasks/d.md", "refused", "let in")
	p.enter("y")
	p.see("Approved: Plan a", "Dropped: Plan b", "Deferred: Plan c", "changed since it was shown")
	waiting := w.belay(0, "approve")
	contains(t, waiting, "Plan c", "Plan d")
	lacks(t, waiting, "Plan a", "Plan b")
	p.press("F2")
	p.see("Queue", "a: Plan a")

	w.Write(files{"src/tax.c": "bad\n"})
	p.enter("/check")
	p.see("■ FAIL")
	p.press("F3")
	p.see("─ Verdict", "tax is wrong")
	p.press("F4")
	p.see("─ Statistics", "Guard")
	p.press("F6")
	p.see("/belay-debug")
	p.press("?")
	p.see("─ Help", "/quit")
}

func TestTUITerminal(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t, shShop), newWorld(t, shShop)
	contains(t, w.belay(2, "tui"), "needs a terminal")
	p := openPane(t, w, "")
	p.press("-l", "한글a")
	p.see("› 한글a")
	if at := p.tmux("display", "-p", "#{cursor_x}"); at != "7\n" {
		t.Errorf("the cursor is in column %s", at)
	}
	p.press("C-u")
	p.tmux("set-buffer", "!echo one\necho two")
	p.tmux("paste-buffer", "-p")
	p.see("› !echo one\n  echo two\nClaude Code")
	p.press("Enter")
	p.idle("  one\n  two")
	p.enter(`!printf '\033[2J\033]2;owned\007%s' ` + strings.Repeat("가나다라", 8))
	p.idle("\n  " + strings.Repeat("가나다라", 8) + "\n")
	lacks(t, p.tmux("display", "-p", "#{pane_title}"), "owned")
	p.tmux("resize-window", "-x", "35", "-y", "20")
	p.see(strings.Repeat("\n  "+strings.Repeat("가나다라", 4), 2), "\n"+strings.Repeat("─", 35)+"\n›")
	p.tmux("resize-window", "-x", "80", "-y", "24")

	p.enter("/open " + other.Dir)
	lacks(t, p.see(" 2 "+filepath.Base(other.Dir)), "echo one")
	p.press("M-1")
	p.see("echo one")
	p.press("F5")
	p.see("─ Projects", "Next:", other.Dir)
	p.enter("1")

	p.enter("!sleep 600 & echo $! > ../child; echo y > ../ready; wait")
	p.until("a running child", func(string) bool { _, err := os.Stat(w.Dir + "/../ready"); return err == nil })
	signal := func(file string, s syscall.Signal) error {
		data, _ := os.ReadFile(file)
		pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
		if err != nil {
			t.Fatal(err)
		}
		return syscall.Kill(pid, s)
	}
	if err := signal(p.dir+"/pid", syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.see("restored after 130")
	if signal(w.Dir+"/../child", 0) == nil {
		t.Error("the command's child outlived the cockpit")
	}

	p = openPane(t, w, "")
	p.press("Up")
	p.see("› !sleep 600")
}
