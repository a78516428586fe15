// Package tui is the terminal cockpit: a tab for each project, in which a person
// talks to an agent under belay and answers what waits.
//
// One goroutine owns the cockpit. Keys change it (update.go), slow work runs
// beside it and posts its result back, and view.go makes a frame of it. Foreign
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
	tickEvery    = 200 * time.Millisecond // for the clock and the size, which Windows does not signal
	refreshEvery = 15 * time.Second
	escapeWait   = 50 * time.Millisecond
)

type cockpit struct {
	ctx    context.Context
	quit   context.CancelFunc
	screen screen
	posted chan func()
	work   sync.WaitGroup

	host   host.Runner // for new tabs, as is model
	model  string
	colour bool

	tabs          []*tab
	tab           *tab
	width, height int
	hint          string // shown until the next key
	leaving       bool   // the last key asked to leave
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
	c := &cockpit{screen: screen{in: os.Stdin, out: os.Stdout}, posted: make(chan func(), 64), host: h, model: o.Model,
		colour: os.Getenv("NO_COLOR") == ""}
	c.ctx, c.quit = context.WithCancel(ctx)
	defer c.work.Wait()
	defer c.quit()
	defer c.screen.leave()
	if err := c.screen.enter(); err != nil {
		return err
	}
	c.open(o.Place)
	return errors.Join(c.loop(), ctx.Err())
}

func (c *cockpit) loop() error {
	typed, again := make(chan []byte, 1), make(chan struct{}, 1)
	defer close(again)
	go c.screen.read(typed, again)
	tick := time.NewTicker(tickEvery)
	defer tick.Stop()
	var keys decoder
	var escape <-chan time.Time
	for {
		if w, h := c.screen.size(); w != c.width || h != c.height {
			c.width, c.height, c.screen.shown = w, h, frame{}
		}
		if err := c.screen.draw(c.view()); err != nil {
			return err
		}
		select {
		case <-c.ctx.Done():
			return nil
		case data, open := <-typed:
			if !open {
				return nil
			}
			for _, k := range keys.feed(data) {
				c.press(k)
			}
			if escape = nil; keys.atEscape() {
				escape = time.After(escapeWait)
			}
			if c.ctx.Err() == nil {
				again <- struct{}{}
			}
		case <-escape:
			keys = decoder{}
			c.press(key{name: "esc"})
		case apply := <-c.posted:
			apply()
		case <-tick.C:
			if t := c.tab; t.reading == 0 && time.Since(t.readAt) > refreshEvery {
				c.refresh(t)
			}
		}
	}
}

// spawn runs slow work beside the cockpit, which it may touch only through post.
func (c *cockpit) spawn(do func()) {
	c.work.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				c.post(func() { panic(report) }) // there, the terminal is restored first
			}
		}()
		do()
	})
}

// post has the cockpit's goroutine run apply.
func (c *cockpit) post(apply func()) {
	select {
	case c.posted <- apply:
	case <-c.ctx.Done():
	}
}
