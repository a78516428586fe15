package scenario

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/testkit"
)

// PutOnShow asks a question through the show tool, and returns the address that the agent is given.
func PutOnShow(c MCPClient, question Fields) string {
	c.t.Helper()
	question["action"] = "put"
	return regexp.MustCompile(`http://\S+`).FindString(c.Call(true, "show", question))
}

// SignInChoice is a question with two mock-ups to choose from.
func SignInChoice() Fields {
	const style = `<style>body{margin:24px}input,button{padding:10px;margin:4px 0;font:inherit}` +
		`button{background:#146c43;color:#fff;border:0}</style>`
	return Fields{"title": "Which sign-in form? 어느 쪽이 좋나요?", "height": 260, "options": []Fields{
		{"label": "One column", "html": style +
			`<h2>Sign in</h2><div style="display:grid"><input placeholder="Email">` +
			`<input placeholder="Password"><button>Sign in</button></div>`},
		{"label": "Link by email",
			"html": style + `<h2>로그인</h2><p>We send you a link.</p><input placeholder="Email"> <button>Send</button>`},
	}}
}

// A UIServer is a running `belay ui`.
type UIServer struct {
	t           testing.TB
	Origin, Key string
}

// UI starts `belay ui` until the test ends.
func (w *World) UI(env ...string) UIServer {
	w.T.Helper()
	cmd := w.Command(w.Exe, "ui", "--no-open")
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], env...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			w.T.Errorf("after Ctrl-C: %v", err)
		}
	})
	first, _ := bufio.NewReader(out).ReadString('\n')
	m := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+)/\?key=(\w{20,})\n$`).FindStringSubmatch(first)
	if m == nil {
		w.T.Fatalf("the first line is %q", first)
	}
	return UIServer{w.T, m[1], m[2]}
}

// Link is the address of a page, with the key.
func (s UIServer) Link(path string) string {
	if strings.Contains(path, "?") {
		return s.Origin + path + "&key=" + s.Key
	}
	return s.Origin + path + "?key=" + s.Key
}

// Ask sends a request that must get the status, and returns the body. Headers are pairs.
func (s UIServer) Ask(status int, method, address string, form url.Values, headers ...string) string {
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
	Contains(s.t, reply.Header.Get("Content-Security-Policy"), "default-src 'none'")
	return string(body)
}

// Get returns a page that must be there.
func (s UIServer) Get(path string) string { s.t.Helper(); return s.Ask(200, "GET", s.Link(path), nil) }

// Post sends a form, given as names and values in turn.
func (s UIServer) Post(status int, path string, pairs ...string) string {
	s.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return s.Ask(status, "POST", s.Link(path), form)
}

// Field is the value of a page's first input with that name.
func (s UIServer) Field(path, name string) string {
	s.t.Helper()
	m := regexp.MustCompile(`name="` + name + `" value="([^"]+)"`).FindStringSubmatch(s.Get(path))
	if m == nil {
		s.t.Fatalf("%s has no %s", path, name)
	}
	return m[1]
}

// HadDrive stores a run as the worktree's latest.
func (w *World) HadDrive(run drive.Run) {
	w.T.Helper()
	place, err := project.Locate(store.Home(filepath.Join(w.Home, ".belay")), w.Dir)
	testkit.NoError(w.T, err)
	p, err := place.Open()
	testkit.NoError(w.T, err)
	defer p.Close()
	_, err = drive.Latest(p)
	testkit.NoError(w.T, err)
	data, err := json.Marshal(run)
	testkit.NoError(w.T, err)
	_, err = p.DB.Exec(`INSERT INTO drive_runs VALUES (?, ?)`, p.Worktree(), data)
	testkit.NoError(w.T, err)
}
