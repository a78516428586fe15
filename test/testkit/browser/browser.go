// Package browser drives a real headless Chromium for tests, through chromedp. It has a profile
// of its own and resolves no name but the loopback's. A step that fails ends the test.
package browser

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belay/belay/test/testkit"
)

// maxWait is how long a step may take on a busy machine before the test fails.
const maxWait = 60 * time.Second

// A Page is one tab. Use it from the test's goroutine only.
type Page struct {
	t   testing.TB
	tab context.Context

	mu       sync.Mutex // guards problems, which events add to
	problems []string
}

// New starts Chromium with one empty tab of 1280 by 800, until the test ends.
func New(t testing.TB) *Page {
	t.Helper()
	testkit.Need(t, "chromium")
	p := &Page{t: t}
	p.tab = launch(t, p.noteProblem)
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	p.Viewport(1280, 800)
	return p
}

func try[T any](p *Page, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.tab, maxWait)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// run is try for a step that must succeed.
func run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := try(p, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// call runs a DevTools command for which chromedp has no action.
func call[P, R any](p *Page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	return run(p, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}

// Open goes to an address and waits until it has loaded.
func (p *Page) Open(address string) {
	p.t.Helper()
	run(p, chromedp.Navigate(address))
}

// Eval returns the value of a JavaScript expression or promise, as JSON decodes it.
func (p *Page) Eval(expression string) any {
	p.t.Helper()
	return run(p, chromedp.Evaluate[any](expression, chromedp.EvalAwaitPromise))
}

// InFrame is Eval in the nth frame, from 0, even one that may run no scripts.
func (p *Page) InFrame(n int, expression string) any {
	p.t.Helper()
	frames := call(p, page.GetFrameTree, cdp.Empty{}).FrameTree.ChildFrames
	if n >= len(frames) {
		p.t.Fatalf("the page has %d frames", len(frames))
	}
	world := call(p, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frames[n].Frame.ID})
	inWorld := func(params *runtime.EvaluateParams) { params.ContextID = world.ExecutionContextID }
	return run(p, chromedp.Evaluate[any](expression, chromedp.EvalAwaitPromise, inWorld))
}

// Wait returns once an expression is truthy. Unlike chromedp.Poll, it goes on across page loads.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for end := time.Now().Add(maxWait); ; time.Sleep(25 * time.Millisecond) {
		holds, err := try(p, chromedp.Evaluate[bool]("!!("+expression+")"))
		if holds {
			return
		}
		if time.Now().After(end) {
			p.t.Fatalf("never true: %s (%v)\nThe page says:\n%s\n%q", expression, err, p.Text("body"), p.Problems())
		}
	}
}

// WaitText returns once the page shows a text.
func (p *Page) WaitText(text string) {
	p.t.Helper()
	p.Wait(`document.readyState === "complete" && document.body.innerText.includes(` + strconv.Quote(text) + ")")
}

func query(selector string) string { return "document.querySelector(" + strconv.Quote(selector) + ")" }

// Text returns what the first match of a selector shows, or "".
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return fmt.Sprint(p.Eval(query(selector) + `?.innerText ?? ""`))
}

// Click waits for an element, scrolls to it and clicks its middle with the mouse.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, chromedp.Click(chromedp.CSS(selector)))
}

// Type clicks a field and enters text.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	p.Click(selector)
	call(p, input.InsertText, input.InsertTextParams{Text: text})
}

// Press presses Tab, Enter, Escape, ArrowDown, ArrowUp or one character.
func (p *Page) Press(key string) {
	p.t.Helper()
	named := map[string]string{
		"Tab": kb.Tab, "Enter": kb.Enter, "Escape": kb.Escape, "ArrowUp": kb.ArrowUp, "ArrowDown": kb.ArrowDown,
	}
	if code, ok := named[key]; ok {
		key = code
	}
	run(p, chromedp.KeyEvent(key))
}

// Scheme sets the preferred colour scheme: "light" or "dark".
func (p *Page) Scheme(scheme string) {
	p.t.Helper()
	preference := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: scheme}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{preference}})
}

// Viewport sets the size of the window.
func (p *Page) Viewport(width, height int) {
	p.t.Helper()
	run(p, chromedp.EmulateViewport(int64(width), int64(height)))
}

// Screenshot writes the whole page to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	const asPNG = 100 // any lower quality gives a JPEG
	if err := os.WriteFile(path, run(p, chromedp.FullScreenshot(asPNG)), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p *Page) noteProblem(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
	case *log.EventEntryAdded:
		p.problems = append(p.problems, event.Entry.Text+" "+event.Entry.URL)
	}
}

// Problems returns the uncaught exceptions, policy violations and failed loads so far.
func (p *Page) Problems() []string {
	p.t.Helper()
	p.Eval("0") // its answer comes after all earlier events
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.problems)
}
