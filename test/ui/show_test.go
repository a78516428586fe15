//go:build unix

package ui_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit/browser"
)

func TestShowAChoiceIsAnsweredInABrowser(t *testing.T) {
	t.Parallel()
	w, p := scenario.NewWorld(t, scenario.ShShop), browser.New(t)
	opener := t.TempDir()
	for _, name := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(opener, name), []byte("#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n"),
			0o700); err != nil {
			t.Fatal(err)
		}
	}
	w.Env = append(w.Env, "PATH="+opener+":"+os.Getenv("PATH"))
	before, c, read := w.State(), scenario.Connect(t, w, nil), scenario.Fields{"action": "read"}
	look := func(name string) { // BELAY_SCREENSHOTS names a folder for a person to look through
		for _, scheme := range []string{"light", "dark"} {
			for _, width := range []int{360, 1280} {
				p.Scheme(scheme)
				p.Viewport(width, 700)
				if p.Eval("document.documentElement.scrollWidth > innerWidth") == true {
					t.Errorf("%s is wider than %d", name, width)
				}
				if dir := os.Getenv("BELAY_SCREENSHOTS"); dir != "" {
					p.Screenshot(filepath.Join(dir, fmt.Sprintf("show-%s-%s-%d.png", name, scheme, width)))
				}
			}
		}
	}
	scenario.Contains(t, c.Call(false, "show", read), "nothing is on show")
	question := scenario.SignInChoice()
	question["open"] = true
	address := scenario.PutOnShow(c, question)
	p.Open(address)
	scenario.Contains(t, fmt.Sprint(p.InFrame(1, "document.body.innerText")), "로그인")
	p.Click(".card:nth-child(2) iframe")
	p.Type("textarea", "버튼은 더 크게")
	look("choice")
	scenario.Contains(t, c.Call(true, "show", read), "No answer yet")
	p.Click("#confirm")
	scenario.Contains(t, c.Call(true, "show", scenario.Fields{"action": "wait"}), "option 2: Link by email", "버튼은 더 크게")
	p.WaitText("Sent: Link by email")
	look("sent")
	scenario.Contains(t, w.Sh("cat ~/opened"), address)

	// The same tab follows, and the keyboard is enough.
	scenario.PutOnShow(c, scenario.Fields{"title": "Is this the flow?", "height": 140,
		"options": []scenario.Fields{{"label": "Yes"}, {"label": "No"}},
		"html": `<svg viewBox="0 0 300 50" height="110">` +
			`<path d="M5 10h90v30H5zM95 25h110M205 10h90v30h-90z" fill="none" stroke="#333"/>` +
			`<text x="30" y="30">Cart</text><text x="235" y="30">Pay</text></svg>`})
	p.WaitText("Is this the flow?")
	look("diagram")
	scenario.Contains(t, c.Call(true, "show", read), "No answer yet")
	for i := 0; i < 5 && p.Eval(`document.activeElement.id`) != "option-1"; i++ {
		p.Press("Tab")
	}
	p.Press("ArrowDown")
	p.Press("Enter")
	p.WaitText("Sent: No")
	scenario.Contains(t, c.Call(true, "show", read), "option 2: No")
	if problems := p.Problems(); len(problems) > 0 {
		t.Error(problems)
	}

	// A new question does not wipe what is being typed.
	scenario.PutOnShow(c, scenario.SignInChoice())
	p.WaitText("Which sign-in form?")
	p.Type("textarea", "half a thought")
	scenario.PutOnShow(c, scenario.Fields{"title": "Next", "html": "x"})
	p.WaitText("was replaced")
	scenario.Contains(t, fmt.Sprint(p.Eval(`document.querySelector("textarea").value`)), "half a thought")

	c.Close()
	p.WaitText("This page has ended")
	if w.State() != before {
		t.Error("the project changed")
	}
	scenario.Lacks(t, w.Sh("cd ~/.belay && ls -R"), "show")
}

func TestShowIsInTheInboxUnderAnotherKey(t *testing.T) {
	t.Parallel()
	w, p := scenario.NewWorld(t, scenario.ShShop), browser.New(t)
	ui, c := w.UI(), scenario.Connect(t, w, nil)
	_, agentKey, _ := strings.Cut(scenario.PutOnShow(c, scenario.SignInChoice()), "?")
	inbox, _, _ := strings.Cut(ui.Link("/"), "?")
	ui.Ask(http.StatusUnauthorized, "GET", inbox+"?"+agentKey, nil)
	p.Open(ui.Link("/"))
	p.Click(`a[href^="/show/"]`)
	p.WaitText("Confirm and send")
	scenario.Contains(t, fmt.Sprint(p.InFrame(0, "document.body.innerText")), "Sign in")
	p.Click("#option-1")
	p.Click("#confirm")
	scenario.Contains(t, c.Call(true, "show", scenario.Fields{"action": "wait"}), "option 1: One column")
	scenario.PutOnShow(c, scenario.SignInChoice())
	c.Close()
	scenario.Lacks(t, ui.Get("/"), "Which sign-in form?")
}

const hostileMockUp = `<meta http-equiv="refresh" content="0;url=TRAP/refresh"><base href="TRAP/" target="_top">
<link rel="preconnect" href="TRAP"><LINK/rel=dns-prefetch href="TRAP">
<link rel="prefetch" href="TRAP/prefetch"><link rel="stylesheet" href="TRAP/css">
<style>@import "TRAP/import"; @font-face{font-family:f;src:url(TRAP/font)}
body{font-family:f;background:url(TRAP/background)}
.all{position:fixed;inset:0;width:100%;height:100%}</style>
<script>document.title = "ran"; fetch("TRAP/fetch"); top.location = "TRAP/top";
parent.document.forms[0].submit()</script>
<script src="TRAP/script"></script><script type="speculationrules">{"prefetch":[{"urls":["TRAP/rules"]}]}</script>
<img src="TRAP/img" onerror="document.title = 'ran'"><video src="TRAP/video" poster="TRAP/poster"></video>
<iframe src="TRAP/frame"></iframe><iframe srcdoc="&lt;link rel=preconnect href=TRAP>"></iframe>
<object data="TRAP/object"></object><embed src="TRAP/embed">
<svg><image href="TRAP/svg"/><use href="TRAP/use#x"/></svg><p>drawn</p>`

func TestShowAHostileMockUpReachesNothing(t *testing.T) {
	t.Parallel()
	w, p := scenario.NewWorld(t, scenario.ShShop), browser.New(t)
	var connections atomic.Int32
	trap := httptest.NewUnstartedServer(http.NotFoundHandler())
	trap.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	trap.Start()
	defer trap.Close()
	c := scenario.Connect(t, w, nil)
	address := scenario.PutOnShow(c, scenario.SignInChoice())
	p.Open(address)
	page, _, _ := strings.Cut(address, "?")
	fill := strings.NewReplacer("TRAP", trap.URL, "OWN", address).Replace
	for i, bait := range []string{
		`<a class=all href="TRAP/self" ping="TRAP/ping"></a>`,
		`<a class=all href="TRAP/top" target=_top></a>`,
		`<a class=all href="TRAP/tab" target=_blank></a>`,
		`<a class=all href="OWN"></a>`,
		`<svg class=all><a xlink:href="TRAP/xlink"><set attributeName="href" to="TRAP/set"/>` +
			`<rect width="100%" height="100%"/></a></svg>`,
		`<img class=all usemap="#m" src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E">` +
			`<map name=m><area shape=default href="TRAP/area"></map>`,
		`<form action="TRAP/form"><button class=all></button></form>`,
		`<form method=post action="OWN"><input name=serial value=9><input name=choice value=1>` +
			`<button class=all></button></form>`,
	} {
		title := fmt.Sprintf(`%d </title><img src="%s/title">`, i, trap.URL)
		scenario.PutOnShow(c,
			scenario.Fields{"title": title, "html": fill(hostileMockUp + bait), "options": []scenario.Fields{{"label": title}}})
		p.WaitText(title)
		p.Click("iframe")
		// Whatever the click started is ahead of a request that the page sends two frames later.
		p.Eval(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))
			.then(() => fetch(location.href)).then(reply => reply.status)`)
		got := p.InFrame(0, `[origin, document.title, document.body.innerText.includes("drawn")].join()`)
		if got != "null,,true" || p.Eval("location.href") != page || connections.Load() != 0 {
			t.Fatalf("%s: the frame has %q, the page is at %s, %d connections", bait, got, p.Eval("location.href"),
				connections.Load())
		}
		scenario.Contains(t, c.Call(true, "show", scenario.Fields{"action": "read"}), "No answer yet")
	}
	scenario.Contains(t, c.Call(true, "show", scenario.Fields{"action": "put", "title": "Q", "html": fill(hostileMockUp)}),
		"Scripts do not run")

	if connections.Load() != 0 {
		t.Fatal("a mock-up connected late")
	}

	// Outside belay even a preconnect reaches the trap, so the trap works.
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, fill(`<!doctype html><link rel="preconnect" href="TRAP">`))
	}))
	defer bare.Close()
	p.Open(bare.URL)
	scenario.Eventually(t, "the trap notices a connection", func() bool { return connections.Load() > 0 })
}
