package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/text"
)

// A terminal is where commands talk. Answers go to standard output, and
// questions and progress to standard error. Text from a project or an agent is
// made plain on its way out; only a painted value carries escape codes.
type terminal struct {
	out     io.Writer
	in      *bufio.Reader
	colour  bool
	pending chan string // the read that is under way
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func newTerminal() *terminal {
	return &terminal{out: os.Stdout, in: bufio.NewReader(os.Stdin),
		colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && proc.AllowEscapes(os.Stdout) == nil}
}

// A painted value is text with a style.
type painted struct{ style, text string }

// The styles, as SGR parameters.
const (
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	bold   = "1"
	dim    = "2"
)

// say prints one line or paragraph.
func (t *terminal) say(format string, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = text.Plain(arg)
		case painted:
			args[i] = text.Plain(arg.text)
			if t.colour {
				args[i] = "\x1b[" + arg.style + "m" + text.Plain(arg.text) + "\x1b[0m"
			}
		}
	}
	fmt.Fprintf(t.out, format+"\n", args...)
}

// speak is say in the user's language.
func (t *terminal) speak(format i18n.Text, args ...any) { t.say(format.String(), args...) }

// aside returns the terminal with its answers sent to standard error, for what
// a person must see while standard output is kept for JSON.
func (a *app) aside() *terminal {
	if !a.json {
		return a.terminal
	}
	return &terminal{out: os.Stderr, in: a.in}
}

// ask reads one line.
func (t *terminal) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(os.Stderr, text.Plain(question), " ")
	// A line typed for a question that was given up on must not answer this one.
	select {
	case <-t.pending:
		t.pending = nil
	default:
	}
	if t.pending == nil {
		answer := make(chan string, 1)
		t.pending = answer
		go func() {
			line, _ := t.in.ReadString('\n')
			answer <- line
		}()
	}
	select {
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return "", ctx.Err()
	case line := <-t.pending:
		t.pending = nil
		if line == "" {
			fmt.Fprintln(os.Stderr)
			return "", i18n.Errorf("no answer, so nothing was changed; in a script, add --yes")
		}
		return strings.ToLower(strings.TrimSpace(line)), nil
	}
}

// confirm asks a question whose default is no.
func (t *terminal) confirm(ctx context.Context, yes bool, question string) (bool, error) {
	if yes {
		return true, nil
	}
	answer, err := t.ask(ctx, question+" [y/N]")
	return slices.Contains([]string{"y", "yes", "예", "네"}, answer), err
}

var errDeclined error = i18n.Error{Text: "nothing was changed"}

// agree is confirm for a question whose no ends the command.
func (t *terminal) agree(ctx context.Context, yes bool, question string) error {
	ok, err := t.confirm(ctx, yes, question)
	if err == nil && !ok {
		return errDeclined
	}
	return err
}

func width() int {
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && columns >= 20 {
		return columns
	}
	return 80
}

// progress keeps one line on a terminal up to date once work has taken a
// second, until stop is called. Elsewhere it prints nothing.
func progress() (update func(doing string, tests int), stop func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	var (
		mu         sync.Mutex
		step, line string
		started    = time.Now()
		done       = make(chan struct{})
		wait       sync.WaitGroup
	)
	wait.Go(func() {
		for pause := time.Second; ; pause = 200 * time.Millisecond {
			select {
			case <-done:
				fmt.Fprint(os.Stderr, "\r\x1b[K")
				return
			case <-time.After(pause):
			}
			mu.Lock()
			shown := i18n.F("%ds%s  %s", int(time.Since(started).Seconds()), line, step)
			mu.Unlock()
			fmt.Fprint(os.Stderr, "\r\x1b[K", text.Cut(shown, width()-2))
		}
	})
	update = func(doing string, tests int) {
		mu.Lock()
		defer mu.Unlock()
		step, line = text.Line(doing), ""
		if tests > 0 {
			line = ", " + i18n.Count(tests, "%d test")
		}
	}
	return update, func() { close(done); wait.Wait() }
}

func (t *terminal) sayAll(lines []string) {
	for _, line := range lines {
		t.say("%s", line)
	}
}
