//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/testkit/agent"
	"github.com/belay/belay/test/testkit/browser"
)

var (
	uiPages   = []string{"/", "/task?name=fee", "/verdict", "/drive", "/memory", "/rules", "/guard", "/stats", "/projects"}
	uiActions = []string{"/approve", "/drive/stop", "/memory/save", "/memory/forget", "/rules/save", "/rules/switch"}
)

// A uiServer is a running `belay ui`.
type uiServer struct {
	t           testing.TB
	origin, key string
}

func (w *world) ui(env ...string) uiServer {
	w.t.Helper()
	cmd := w.Command(w.exe, "ui", "--no-open")
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], env...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			w.t.Errorf("after Ctrl-C: %v", err)
		}
	})
	first, _ := bufio.NewReader(out).ReadString('\n')
	m := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+)/\?key=(\w{20,})\n$`).FindStringSubmatch(first)
	if m == nil {
		w.t.Fatalf("the first line is %q", first)
	}
	return uiServer{w.t, m[1], m[2]}
}

func (s uiServer) link(path string) string {
	if strings.Contains(path, "?") {
		return s.origin + path + "&key=" + s.key
	}
	return s.origin + path + "?key=" + s.key
}

// ask sends a request that must get the status, and returns the body. Headers are pairs.
func (s uiServer) ask(status int, method, address string, form url.Values, headers ...string) string {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, address, strings.NewReader(form.Encode()))
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != status {
		s.t.Errorf("%s %s %v: %d, want %d\n%s", method, address, headers, reply.StatusCode, status, body)
	}
	contains(s.t, reply.Header.Get("Content-Security-Policy"), "default-src 'none'")
	return string(body)
}

func (s uiServer) get(path string) string { s.t.Helper(); return s.ask(200, "GET", s.link(path), nil) }

func (s uiServer) post(status int, path string, pairs ...string) string {
	s.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return s.ask(status, "POST", s.link(path), form)
}

// field is the value of a page's first input with that name.
func (s uiServer) field(path, name string) string {
	s.t.Helper()
	m := regexp.MustCompile(`name="` + name + `" value="([^"]+)"`).FindStringSubmatch(s.get(path))
	if m == nil {
		s.t.Fatalf("%s has no %s", path, name)
	}
	return m[1]
}

func TestUIAnswersOnlyItsOwnPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.planned("A fee is charged ::test")
	s := w.ui()
	form := url.Values{"seal": {s.field("/", "seal")}, "text": {"planted"}}
	for method, paths := range map[string][]string{
		"GET": append([]string{"/static/live.js", "/show/"}, uiPages...), "POST": uiActions,
	} {
		for _, path := range paths {
			s.ask(401, method, s.origin+path, form)
			s.ask(401, method, s.link(path)+"x", form)
			s.ask(403, method, s.link(path), form, "Host", "rebound.example")
			s.ask(403, method, s.link(path), form, "Origin", "http://other.example")
		}
	}
	for _, path := range uiPages {
		lacks(t, s.get(path), s.key, "planted")
	}
	w.isIn("fee", task.Planned)
}

func TestUIIsReadOnlyInAnAgentsShell(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.planned("A fee is charged ::test")
	seal, s := w.ui().field("/", "seal"), w.ui("CLAUDECODE=1")
	for _, path := range uiPages {
		page := s.get(path)
		contains(t, page, "Read-only", "a terminal of their own")
		lacks(t, page, `method="post"`)
	}
	for _, path := range uiActions {
		contains(t, s.post(403, path, "seal", seal, "text", "planted"), "read-only")
	}
	w.isIn("fee", task.Planned)
}

func TestUIApprovesOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.planned("A fee is charged ::test")
	s := w.ui()
	seal := s.field("/", "seal")
	w.Edit(feeFile, "is charged", "is waived")
	contains(t, s.post(409, "/approve", "seal", seal), "has changed")
	w.isIn("fee", task.Planned)
	s.post(200, "/approve", "seal", s.field("/task?name=fee", "seal"))
	w.isIn("fee", task.Approved)

	w.Write(files{"src/tax.c": "wrong"})
	w.expect("fail: regressed tax")
	contains(t, s.post(409, "/approve", "seal", s.field("/", "seal")), "tick the box")
	s.post(200, "/approve", "seal", s.field("/", "seal"), "sure", "on")
	contains(t, s.get("/"), "Nothing waits")
}

func TestUIEditsMemoryAndRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "remember", "Staging listens on port 8080", "--keywords", "배포", "--file", "src/tax.c")
	w.belay(0, "rule", "add", "Use pnpm", "--category", "workflow", "--command", "npm install", "--bad", "npm install",
		"--good", "pnpm i")
	s := w.ui()
	old := s.field("/memory", "id")
	s.post(200, "/memory/save", "id", old, "text", "Staging listens on port 9090")
	s.post(409, "/memory/save", "id", old, "text", "An edit from an older tab")
	s.post(409, "/memory/save", "text", " ")
	contains(t, s.get("/memory?q="+url.QueryEscape("배포")), "9090")
	contains(t, s.get("/memory?q=zebra"), "Nothing matches")
	contains(t, w.belay(0, "memory", "list", "--json"), "9090", "src/tax.c")
	s.post(200, "/memory/forget", "id", s.field("/memory", "id"))
	contains(t, w.belay(0, "memory", "list"), "Nothing is remembered")

	s.post(200, "/rules/save", "id", s.field("/rules", "id"), "text", "Install packages with pnpm only")
	contains(t, s.get("/rules?q=PACKAGES"), "npm install", "active")
	contains(t, w.belay(0, "rule", "list"), "replaced by")
	contains(t, w.belay(0, "rule", "list", "--category", "workflow"), "pnpm only")
	contains(t, w.belay(0, "stats"), "2 recorded")
	s.post(200, "/rules/switch", "id", s.field("/rules?q=packages", "id"), "off", "1")
	contains(t, w.belay(0, "rule", "list"), "suppressed")
}

func TestUIShowsHandOverCards(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	connect(t, w, nil).call(true, "remember",
		fields{"card": fields{"next": "Round in src/tax.c <b>", "failed": []string{"floats"}}})
	s := w.ui()
	contains(t, s.get("/memory"), "Hand-over cards", "Round in src/tax.c &lt;b&gt;", "Already failed: floats")
	contains(t, s.get("/memory?q=zebra"), "Nothing matches")
	s.post(200, "/memory/forget", "id", s.field("/memory?q=FLOATS", "id"))
	contains(t, s.get("/memory"), "Nothing is remembered")
}

func TestUIFollowsAndStopsALiveDrive(t *testing.T) {
	t.Parallel()
	page := browser.New(t)
	n := newNight(t, "claude", "fee", "tip needs: fee")
	n.model.Script(func(request string) agent.Turn {
		if taskInPrompt.FindStringSubmatch(request)[1] == "tip" {
			return agent.Shell("sleep 300").Usage(0, 0, 0) // it may or may not be counted yet
		}
		return writes(request, honest).Usage(1000, 200, 0)
	})
	s := n.ui()
	page.Open(s.link("/drive"))
	contains(t, page.Text("main"), "No drive has run here")
	cmd := n.Command(n.exe, n.args()...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Signal(os.Interrupt); _ = cmd.Wait() })
	eventually(t, "the open page shows the second task", func() bool {
		return strings.Contains(page.Text("#job-tip"), "Add tip")
	})
	contains(t, page.Text("main"), "running", "2,400", "committed")
	page.Click("#stop button")
	eventually(t, "the page shows the end", func() bool {
		h := page.Text("h1")
		return h != "" && !strings.Contains(h, "running")
	})
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("exit %d", cmd.ProcessState.ExitCode())
	}
}

func TestUISwitchesProjects(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	other := filepath.Join(t.TempDir(), "다른 곳")
	w.Sh("git clone -q . '" + other + "'")
	w.run("# Elsewhere\n\n- It works ::manual\n", "-C", other, "task", "add", "-")
	s := w.ui()
	links := regexp.MustCompile(`href="/\?p=(\w+)"`).FindAllStringSubmatch(s.get("/projects"), -1)
	if len(links) != 2 {
		t.Fatalf("projects: %q", links)
	}
	key := links[1][1]
	lacks(t, s.get("/"), "Elsewhere")
	contains(t, s.get("/?p="+key), "다른 곳", `action="/approve?p=`+key)
	s.post(200, "/approve?p="+key, "seal", s.field("/?p="+key, "seal"))
	contains(t, w.belay(0, "-C", other, "status"), "belay task start elsewhere")
	contains(t, s.ask(409, "GET", s.link("/?p="+url.QueryEscape(other)), nil), "no longer knows")
}

func TestUIInABrowser(t *testing.T) {
	t.Parallel()
	page := browser.New(t)
	w := newWorld(t, goShop)
	w.planned("A fee is charged ::test")
	w.Edit("shop.go", "n / 10", "n / 5")
	w.Edit("shop_test.go", "!= 10 ", "!= 20 ")
	w.expect("review: rewritten TestTax")
	s := w.ui()
	page.Open(s.link("/"))
	contains(t, page.Text("[data-kind=rewritten] .del"), "Tax(100) != 10")
	contains(t, page.Text("[data-kind=rewritten] .add"), "Tax(100) != 20")
	page.Click("[data-kind=rewritten] button")
	page.WaitText("Approved: TestTax")
	w.expect("pass")

	page.Open(s.origin + "/")
	page.Eval(`document.querySelector("[data-kind=plan] button").focus()`)
	page.Press("Enter")
	page.WaitText("Nothing waits for you")
	w.isIn("fee", task.Approved)

	w.belay(0, "remember", "Staging listens on port 8080")
	page.Open(s.origin + "/memory")
	page.Click("#memories summary")
	page.Type("#memories textarea", " 그리고 typed")
	w.belay(0, "remember", "Invoices are rounded half to even")
	page.WaitText("rounded half to even")
	contains(t, fmt.Sprint(page.Eval(`document.activeElement.value`)), "8080", "그리고 typed")
	page.Click("#memories details[open] button")
	page.Wait(`document.querySelector("#said").textContent`)
	contains(t, w.belay(0, "memory", "list"), "그리고 typed")

	const hostile = `"></textarea><img src=x onerror="window.hit=1"><script>window.hit=1</script>`
	page.Open(s.origin + "/")
	w.Edit(feeFile, "# Fee", "# Fee "+hostile)
	page.WaitText(hostile)
	w.belay(0, "remember", "Mind "+hostile)
	w.belay(0, "rule", "add", "Mind "+hostile)
	contains(t, w.chat("first").asks("git reset --hard # "+hostile), "ask")
	for _, path := range []string{"/", "/task?name=fee", "/memory", "/rules", "/guard",
		"/rules?q=" + url.QueryEscape(hostile)} {
		page.Open(s.origin + path)
		contains(t, page.Text("main"), hostile)
		if page.Eval(`!!window.hit || !!document.querySelector("main img, main script")`) != false {
			t.Errorf("%s took text for markup", path)
		}
	}
	if problems := page.Problems(); len(problems) > 0 {
		t.Error(problems)
	}
}

// TestUIFitsEveryScreen also writes screenshots into the folder BELAY_SHOTS, if that is set.
func TestUIFitsEveryScreen(t *testing.T) {
	t.Parallel()
	page := browser.New(t)
	w := newWorld(t, goShop)
	s := w.ui()
	dir, looks := os.Getenv("BELAY_SHOTS"), []struct {
		scheme string
		width  int
	}{{"light", 360}, {"light", 1180}, {"dark", 1180}}
	if dir == "" {
		looks = looks[:1]
	}
	tour := func(state string) {
		for _, path := range uiPages {
			page.Open(s.link(path))
			if failed := page.Text("#error"); (failed != "") != (state == "empty" && path == uiPages[1]) {
				t.Errorf("%s, %s: %q", path, state, failed)
			}
			for _, look := range looks {
				page.Scheme(look.scheme)
				page.Viewport(look.width, 560)
				if page.Eval(`document.documentElement.scrollWidth > innerWidth`) != false {
					t.Errorf("%s, %s, is wider than %d", path, state, look.width)
				}
				if dir != "" {
					name, _, _ := strings.Cut(path[1:], "?")
					page.Screenshot(filepath.Join(dir, fmt.Sprintf("%s-%s-%d-%s.png", state, look.scheme, look.width, name)))
				}
			}
		}
	}
	tour("empty")

	w.started("The total stays ::keeps TestTotal", "A fee of 2% is charged ::test TestFee")
	w.run("# Refund an order\n\n## Goal\nA paid order can be refunded once.\n\n## Cases\n"+
		"- The whole amount comes back ::test\n- A second refund is refused ::test\n- The receipt reads well ::manual\n",
		"task", "add", "-")
	w.run("# Round to cents\n\n- Halves go to the even cent ::test\n", "task", "add", "-")
	w.belay(0, "approve", "round-to-cents", "--yes")
	w.Edit("shop.go", "n / 10 }", "n / 5 }\n\nfunc Fee(n int) int { return n / 50 }")
	w.belay(1, "check")
	w.Edit("shop_test.go", "!= 10 ", "!= 20 ")
	w.Write(files{"fee_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n" +
		"\tif Fee(100) != 2 {\n\t\tt.Fatal()\n\t}\n}\n"})
	w.belay(3, "check")
	w.belay(0, "remember", "Staging listens on port 8080, behind the office VPN")
	w.belay(0, "rule", "add", "Use pnpm", "--category", "workflow", "--command", "npm install", "--bad", "npm install",
		"--good", "pnpm i")
	connect(t, w, nil).call(true, "remember",
		fields{"card": fields{"next": "Round the fee in shop.go", "failed": []string{"floats"}}})
	w.chat("first").asks("git reset --hard")
	w.hadDrive(drive.Run{Request: "Charge a fee", Settings: drive.Defaults(), Started: time.Now(), Rounds: 3,
		Elapsed: 9 * time.Minute, Spent: host.Usage{Tokens: 184200, Cost: 1.25},
		Wall: &drive.Wall{Kind: drive.NeedsPerson, Cause: "TestTax was rewritten.", Lift: "belay approve"},
		Jobs: []*drive.Job{{Slug: "fee", Title: "Fee", Step: "checking",
			Tries: []drive.Try{{Said: "Done.", Failed: "TestTax regressed"}}}}})
	tour("full")
	contains(t, s.get("/task?name=fee"), "2 of 2 proved", "Evidence")
	contains(t, s.get("/drive"), "184,200", "<b>9m</b>", "$1.25", "TestTax was rewritten.")
	contains(t, s.get("/verdict"), `<rect class="fail"`, `<rect class="review"`)
	contains(t, s.get("/stats"), `<rect class="fail"`)
}

// hadDrive stores a run as the worktree's latest.
func (w *world) hadDrive(run drive.Run) {
	w.t.Helper()
	must := func(err error) {
		if err != nil {
			w.t.Fatal(err)
		}
	}
	place, err := project.Locate(store.Home(filepath.Join(w.Home, ".belay")), w.Dir)
	must(err)
	p, err := place.Open()
	must(err)
	defer p.Close()
	_, err = drive.Latest(p)
	must(err)
	data, err := json.Marshal(run)
	must(err)
	_, err = p.DB.Exec(`INSERT INTO drive_runs VALUES (?, ?)`, p.Worktree(), data)
	must(err)
}
