package scenario

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/test/testkit"
)

// A Pane is belay tui in a tmux server of its own, under a shell that reports
// how it ended and whether the terminal is as it was.
type Pane struct {
	*World
	Dir string
}

// OpenPane starts the cockpit and waits for its prompt.
func OpenPane(t *testing.T, w *World, args string) *Pane {
	t.Helper()
	dir := t.TempDir()
	script := `before=$(stty -g); sh -c 'echo $$ > "$0"; exec "$@"' ` + text.ShellQuote(dir+"/pid") + " " +
		text.ShellQuote(w.Exe) + " tui " + args +
		`; code=$?; [ "$before" = "$(stty -g)" ] && echo "restored after $code"; read line`
	p := RunInPane(t, w, dir, script)
	p.See("›")
	return p
}

// RunInPane runs a script in the project, in a terminal whose server keeps its files in dir.
func RunInPane(t *testing.T, w *World, dir, script string) *Pane {
	t.Helper()
	testkit.Need(t, "tmux")
	p := &Pane{w, dir}
	p.Tmux("-f", os.DevNull, "new-session", "-d", "-x", "80", "-y", "24", "-c", w.Dir, "sh", "-c", script)
	t.Cleanup(func() { p.Tmux("kill-server") })
	return p
}

// Tmux runs a tmux command that must succeed.
func (p *Pane) Tmux(args ...string) string {
	p.T.Helper()
	cmd := p.Command("tmux", append([]string{"-u", "-S", "./socket"}, args...)...)
	cmd.Dir = p.Dir // a socket's path must be short
	cmd.Env = append(cmd.Env, "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.T.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// Press sends keys by their names in tmux.
func (p *Pane) Press(keys ...string) { p.Tmux(append([]string{"send-keys"}, keys...)...) }

// Enter types a line.
func (p *Pane) Enter(line string) { p.Press("-l", line+"\r") }

// Until waits for the screen to satisfy ok, and logs it.
func (p *Pane) Until(what string, ok func(screen string) bool) string {
	p.T.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if screen := p.Tmux("capture-pane", "-p"); ok(screen) {
			p.T.Log("\n" + screen)
			return screen
		} else if time.Now().After(deadline) {
			p.T.Fatalf("the screen never showed %s:\n%s", what, screen)
		}
	}
}

// See waits for a screen that shows all the texts, and returns it.
func (p *Pane) See(wants ...string) string {
	p.T.Helper()
	return p.Until(strings.Join(wants, " and "), func(screen string) bool {
		for _, want := range wants {
			if !strings.Contains(screen, want) {
				return false
			}
		}
		return true
	})
}
