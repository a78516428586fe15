// Package tui is the terminal cockpit: a tab for each project, in which a person
// talks to an agent under belay and answers what waits.
//
// The cockpit is a Bubble Tea model, which only the program's goroutine may touch. Keys change it (update.go),
// slow work runs beside it and posts its result back, and view.go makes a frame of it. Foreign
// text reaches the screen only through wrap, clip or the line's layout.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/term"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
)

// Options say where the cockpit starts.
type Options struct {
	Place project.Place
	// Host names the client; empty lets belay choose. An empty Model is the client's own.
	Host, Model string
}

const (
	tickEvery    = 250 * time.Millisecond // for the clock of a running job
	refreshEvery = 15 * time.Second
)

type cockpit struct {
	ctx     context.Context
	quit    context.CancelFunc
	program *tea.Program
	work    sync.WaitGroup

	host  host.Runner // for new tabs, as is model
	model string

	tabs          []*tab
	tab           *tab
	width, height int
	hint          string // shown until the next key
	leaving       bool   // the last key asked to leave
	inConsoleKey  bool   // the last input was consolePrefix
}

// Run holds the terminal until the person leaves or ctx ends. It restores the
// terminal, after a panic too, and no agent or command outlives it.
func Run(ctx context.Context, o Options) error {
	h, err := hosts.Choose(o.Host)
	if err != nil {
		return err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" {
		return i18n.Errorf(
			"belay tui needs a terminal for its input and output; in a script, use belay status or belay drive")
	}
	c := &cockpit{host: h, model: o.Model}
	c.ctx, c.quit = context.WithCancel(ctx)
	defer c.work.Wait()
	defer c.quit()
	colours := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		colours = colorprofile.ASCII
	}
	c.program = tea.NewProgram(c, tea.WithContext(c.ctx), tea.WithInput(keyboard{os.Stdin, c.quit}),
		tea.WithColorProfile(colours), tea.WithoutSignalHandler()) // a signal ends ctx
	c.open(o.Place)
	_, err = c.program.Run()
	if errors.Is(err, context.Canceled) {
		return ctx.Err() // nil if the person left
	}
	return err
}

// A keyboard is the terminal's input. It calls gone at the end of the input, which Bubble Tea ignores.
type keyboard struct {
	*os.File
	gone func()
}

func (k keyboard) Read(buf []byte) (int, error) {
	n, err := k.File.Read(buf)
	if err != nil {
		k.gone()
	}
	return n, err
}

type (
	tickMsg   struct{}
	postedMsg func()
)

func tick() tea.Cmd { return tea.Tick(tickEvery, func(time.Time) tea.Msg { return tickMsg{} }) }

// Init starts the clock.
func (c *cockpit) Init() tea.Cmd { return tick() }

// Update applies one event.
func (c *cockpit) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case uv.UnknownCsiEvent:
		c.inConsoleKey = msg == consolePrefix
	case tea.KeyPressMsg:
		if c.inConsoleKey {
			c.inConsoleKey = false
			return c, c.press(consoleKey(msg))
		}
		return c, c.press(keyOf(msg))
	case tea.PasteMsg:
		return c, c.press(pasted(msg.Content))
	case postedMsg:
		msg()
	case tickMsg:
		if t := c.tab; t.reading == 0 && time.Since(t.readAt) > refreshEvery {
			c.refresh(t)
		}
		return c, tick()
	}
	return c, nil
}

// spawn runs slow work beside the cockpit, which it may touch only through post.
func (c *cockpit) spawn(do func()) {
	c.work.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				c.post(func() { panic(report) }) // Bubble Tea then restores the terminal
			}
		}()
		do()
	})
}

// post has the program's goroutine run apply. That goroutine must not call it.
func (c *cockpit) post(apply func()) { c.program.Send(postedMsg(apply)) }
