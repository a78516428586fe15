//go:build unix

package ui_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// idle waits for an answer and for the end of its turn.
func idle(p *scenario.Pane, want string) {
	p.T.Helper()
	p.Until(want+" at rest", func(screen string) bool {
		return strings.Contains(screen, want) && strings.Contains(screen, "\n"+strings.Repeat("─", 30))
	})
}

func TestTUITalksToAnAgent(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		w.Env = append(a.Environ(), "EDITOR=sed -i.bak s/second/edited/")
		a.Play(agent.Write(w.Dir+"/src/tax.c", "bad\n"), agent.Say("Done."),
			agent.Write(w.Dir+"/src/tax.c", "ok again\n"), agent.Say("고쳤습니다 \x1b]2;owned\a\x1b[2J end"))
		p := scenario.OpenPane(t, w, "--host "+a.Host)
		p.Enter("세금을 정리해 줘")
		idle(p, "■ PASS")
		scenario.Lacks(t, p.See("› 세금을 정리해 줘", "고쳤습니다 ␛]2;owned␇␛[2J end", "context 100")+
			p.Tmux("display", "-p", "#{pane_title}"),
			"\nowned")
		scenario.Contains(t, strings.Join(a.Requests(), ""), "regressed: tax")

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
		p.Enter("Go on")
		p.See("asks to go ahead", "first")
		p.Enter("d")
		p.See("The agent waits for your answer")
		p.Press("F7")
		p.Enter("y")
		p.See("asks to go ahead", "second")
		p.Enter("n")
		idle(p, "One of two.")
		scenario.Contains(t, a.Requests()[0], "Go on", "Done.")

		a.Play(askAgain, agent.Say("As edited."))
		p.Enter("Again")
		p.See("asks to go ahead", "second")
		p.Enter("e")
		p.Until("the edit on its way", func(string) bool {
			return strings.Contains(strings.Join(a.Requests(), ""), w.Home+"/edited")
		})
		idle(p, "Do this instead")
		if _, err := os.Stat(first); err != nil {
			t.Errorf("the approved command did not run: %v", err)
		}
		if _, err := os.Stat(second); err == nil {
			t.Error("the refused command ran")
		}

		a.Play(agent.Hang())
		p.Enter("Think")
		p.See("Esc stops")
		p.Press("Escape")
		idle(p, "Think\n  Stopped.")
		p.Press("C-d")
		scenario.Lacks(t, p.See("restored after 0"), "Stopped.")
	})
}

func TestTUIInbox(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "init", "--yes", "--host", "claude")
	for _, name := range []string{"a", "b", "c", "d"} {
		w.Write(testkit.Files{".belay/tasks/" + name + ".md": "# Plan " + name + "\n- 빈 암호 is refused ::test " + name + "\n"})
	}
	w.Env = append(w.Env, "EDITOR=sed -i.bak s/refused/turned-away/")
	p := scenario.OpenPane(t, w, "")
	p.See("4 waiting")
	p.Press("F7")
	p.See("plan: Plan a", "빈 암호 is refused")
	p.Enter("e")
	p.See("plan: Plan a", "turned-away")
	p.Enter("y")
	p.See("plan: Plan b")
	p.Enter("n")
	p.See("plan: Plan c")
	p.Enter("d")
	p.See("plan: Plan d")
	w.Edit(".belay/tasks/d.md", "refused", "let in")
	p.Enter("y")
	p.See("Approved: Plan a", "Dropped: Plan b", "Deferred: Plan c", "changed since it was shown")
	waiting := w.Belay(0, "approve")
	scenario.Contains(t, waiting, "Plan c", "Plan d")
	scenario.Lacks(t, waiting, "Plan a", "Plan b")
	p.Press("F2")
	p.See("Queue", "a: Plan a")

	w.Write(testkit.Files{"src/tax.c": "bad\n"})
	p.Enter("/check")
	p.See("■ FAIL")
	p.Press("F3")
	p.See("─ Verdict", "tax is wrong")
	p.Press("F4")
	p.See("─ Statistics", "Guard")
	p.Press("F6")
	p.See("/belay-debug")
	p.Press("?")
	p.See("─ Help", "/quit")
}

func TestTUISuspendsOnlyUnderAShell(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	p := scenario.OpenPane(t, w, "") // nothing here could resume it
	p.Press("C-z", "a")
	p.See("› a")

	p.Tmux("respawn-pane", "-k", "-c", w.Dir, "sh", "-i")
	p.Enter(text.ShellQuote(w.Exe) + " tui")
	p.See("Type a prompt")
	p.Press("draft", "C-z")
	scenario.Lacks(t, p.See("Stopped"), "Type a prompt")
	p.Enter("fg")
	p.See("Type a prompt", "› draft")
	p.Press("!")
	p.See("› draft!")
}

func TestTUITerminal(t *testing.T) {
	t.Parallel()
	w, other := scenario.NewWorld(t, scenario.ShShop), scenario.NewWorld(t, scenario.ShShop)
	scenario.Contains(t, w.Belay(2, "tui"), "needs a terminal")
	p := scenario.OpenPane(t, w, "")
	p.Press("-l", "한\u1100\u1173\u11afa") // the second syllable is spelled letter by letter
	p.See("› 한글a")
	if at := p.Tmux("display", "-p", "#{cursor_x}"); at != "7\n" {
		t.Errorf("the cursor is in column %s", at)
	}
	p.Press("C-u")
	p.Tmux("set-buffer", "!echo one\necho two")
	p.Tmux("paste-buffer", "-p")
	p.See("› !echo one\n  echo two\nClaude Code")
	p.Press("Enter")
	idle(p, "  one\n  two")
	p.Enter(`!printf '\033[2J\033]2;owned\007%s' ` + strings.Repeat("가나다라", 8))
	idle(p, "\n  "+strings.Repeat("가나다라", 8)+"\n")
	scenario.Lacks(t, p.Tmux("display", "-p", "#{pane_title}"), "owned")
	p.Tmux("resize-window", "-x", "35", "-y", "20")
	p.See(strings.Repeat("\n  "+strings.Repeat("가나다라", 4), 2), "\n"+strings.Repeat("─", 35)+"\n›")
	p.Tmux("resize-window", "-x", "80", "-y", "24")

	p.Enter("/open " + other.Dir)
	scenario.Lacks(t, p.See(" 2 "+filepath.Base(other.Dir)), "echo one")
	p.Press("M-1")
	p.See("echo one")
	p.Press("F5")
	p.See("─ Projects", "Next:", other.Dir)
	p.Enter("1")

	p.Enter("!sleep 600 & echo $! > ../child; echo y > ../ready; wait")
	p.Until("a running child", func(string) bool { _, err := os.Stat(w.Dir + "/../ready"); return err == nil })
	signal := func(file string, s syscall.Signal) error {
		data, _ := os.ReadFile(file)
		pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
		if err != nil {
			t.Fatal(err)
		}
		return syscall.Kill(pid, s)
	}
	if err := signal(p.Dir+"/pid", syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.See("restored after 130")
	if signal(w.Dir+"/../child", 0) == nil {
		t.Error("the command's child outlived the cockpit")
	}

	p = scenario.OpenPane(t, w, "")
	p.Press("Up")
	p.See("› !sleep 600")
}
