package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// patience is how long a step may take on a busy machine before the test fails.
const patience = 60 * time.Second

type object = map[string]any

// devtools speaks Chromium's protocol over a pair of pipes, one call at a time.
type devtools struct {
	to, from *os.File
	reader   *bufio.Reader
	calls    int
	problems []string
}

func launch(t testing.TB) *devtools {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	// Not t.TempDir: its name can be too long for Chromium's socket.
	home, err := os.MkdirTemp("", "chromium")
	must(err)
	in, to, err := os.Pipe()
	must(err)
	from, out, err := os.Pipe()
	must(err)
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu",
		"--disable-dev-shm-usage", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-extensions", "--disable-breakpad", "--no-proxy-server", "--password-store=basic",
		"--hide-scrollbars",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
		"--disable-features=IsolateSandboxedIframes", // keeps frames within reach of InFrame
		"--user-data-dir="+filepath.Join(home, "profile"), "about:blank")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "LANG=C.UTF-8"}
	cmd.ExtraFiles = []*os.File{in, out}
	must(cmd.Start())
	in.Close()
	out.Close()
	d := &devtools{to: to, from: from, reader: bufio.NewReader(from)}
	t.Cleanup(func() {
		if d.call("", "Browser.close", nil, nil) != nil {
			_ = cmd.Process.Kill()
		}
		to.Close()
		_ = cmd.Wait()
		from.Close()
		os.RemoveAll(home)
	})
	return d
}

func (d *devtools) call(session, method string, params object, result any) error {
	d.calls++
	request, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{d.calls, session, method, params})
	if err != nil {
		return err
	}
	if _, err := d.to.Write(append(request, 0)); err != nil {
		return err
	}
	if err := d.from.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	for {
		raw, err := d.reader.ReadBytes(0)
		if err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		var m struct {
			ID                    int
			Method                string
			Params, Result, Error json.RawMessage
		}
		if err := json.Unmarshal(raw[:len(raw)-1], &m); err != nil {
			return err
		}
		switch {
		case m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded":
			d.problems = append(d.problems, string(m.Params))
		case m.ID != d.calls:
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}
