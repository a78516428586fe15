// Package browser drives a real headless Chromium for tests. It has a profile
// of its own and resolves no name but the loopback's. A step that fails ends
// the test.
package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

// A Page is one tab. Use it from the test's goroutine only.
type Page struct {
	t       testing.TB
	tools   *devtools
	session string
}

// New starts Chromium with one empty tab of 1280 by 800, until the test ends.
func New(t testing.TB) *Page {
	t.Helper()
	testkit.Need(t, "chromium")
	p := &Page{t: t, tools: launch(t)}
	var made struct{ TargetID, SessionID string }
	p.call("Target.createTarget", object{"url": "about:blank"}, &made)
	p.call("Target.attachToTarget", object{"targetId": made.TargetID, "flatten": true}, &made)
	p.session = made.SessionID
	p.call("Runtime.enable", nil, nil)
	p.call("Log.enable", nil, nil)
	p.call("Emulation.setFocusEmulationEnabled", object{"enabled": true}, nil)
	p.Viewport(1280, 800)
	return p
}

func (p *Page) call(method string, params object, result any) {
	p.t.Helper()
	if err := p.tools.call(p.session, method, params, result); err != nil {
		p.t.Fatal(err)
	}
}

// Open goes to an address and waits until it has loaded.
func (p *Page) Open(address string) {
	p.t.Helper()
	var went struct{ ErrorText string }
	if p.call("Page.navigate", object{"url": address}, &went); went.ErrorText != "" {
		p.t.Fatalf("open %s: %s", address, went.ErrorText)
	}
	p.Wait(`document.readyState === "complete"`)
}

func (p *Page) eval(params object) (any, error) {
	params["returnByValue"], params["awaitPromise"] = true, true
	var got struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	err := p.tools.call(p.session, "Runtime.evaluate", params, &got)
	if got.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", params["expression"], got.ExceptionDetails)
	}
	return got.Result.Value, err
}

// Eval returns the value of a JavaScript expression or promise, as JSON decodes it.
func (p *Page) Eval(expression string) any {
	p.t.Helper()
	value, err := p.eval(object{"expression": expression})
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

type frame struct {
	Frame       struct{ ID, URL string }
	ChildFrames []frame
}

func (p *Page) frames() []frame {
	p.t.Helper()
	var got struct{ FrameTree frame }
	p.call("Page.getFrameTree", nil, &got)
	return got.FrameTree.ChildFrames
}

// InFrame is Eval in the nth frame, from 0, even one that may run no scripts.
func (p *Page) InFrame(n int, expression string) any {
	p.t.Helper()
	frames := p.frames()
	if n >= len(frames) {
		p.t.Fatalf("the page has %d frames", len(frames))
	}
	var world struct{ ExecutionContextID int }
	p.call("Page.createIsolatedWorld", object{"frameId": frames[n].Frame.ID}, &world)
	value, err := p.eval(object{"expression": expression, "contextId": world.ExecutionContextID})
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// Wait returns once an expression is truthy, across page loads.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		value, err := p.eval(object{"expression": "!!(" + expression + ")"})
		if value == true {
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
	p.Wait(query(selector) + "?.getClientRects().length")
	at, _ := p.Eval(`(async e => { e.scrollIntoView({block: "center", behavior: "instant"});
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const r = e.getClientRects()[0]; return {x: r.x + r.width/2, y: r.y + r.height/2} })(` + query(selector) +
		")").(object)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		p.call("Input.dispatchMouseEvent",
			object{"type": kind, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1}, nil)
	}
}

// Type clicks a field and enters text.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	p.Click(selector)
	p.call("Input.insertText", object{"text": text}, nil)
}

// Press presses Tab, Enter, Escape, ArrowDown, ArrowUp or one character.
func (p *Page) Press(key string) {
	p.t.Helper()
	code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowUp": 38, "ArrowDown": 40}[key]
	text := map[string]string{"Enter": "\r"}[key]
	if len(key) == 1 {
		text = key
	}
	p.call("Input.dispatchKeyEvent",
		object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text}, nil)
	p.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code}, nil)
}

// Scheme sets the preferred colour scheme: "light" or "dark".
func (p *Page) Scheme(scheme string) {
	p.t.Helper()
	p.call("Emulation.setEmulatedMedia",
		object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// Viewport sets the size of the window.
func (p *Page) Viewport(width, height int) {
	p.t.Helper()
	p.call("Emulation.setDeviceMetricsOverride",
		object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// Screenshot writes the whole page to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	clip := p.Eval(`({x: 0, y: 0, scale: 1, width: document.documentElement.scrollWidth, height: document.documentElement.scrollHeight})`)
	var shot struct{ Data []byte }
	p.call("Page.captureScreenshot", object{"captureBeyondViewport": true, "clip": clip}, &shot)
	if err := os.WriteFile(path, shot.Data, 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// Problems returns the uncaught exceptions, policy violations and failed loads so far.
func (p *Page) Problems() []string {
	p.t.Helper()
	p.Eval("0") // events are read while a call waits
	return p.tools.problems
}
