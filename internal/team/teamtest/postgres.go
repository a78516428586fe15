package teamtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/test/testkit"
)

// A cluster is a running PostgreSQL in a temporary folder.
type cluster struct {
	dir, password string
	port          int
	// lifeline closes when the test binary ends, however it ends. A shell that
	// waits for that then stops the server and removes the folder.
	lifeline io.WriteCloser
}

var shared = sync.OnceValues(func() (*cluster, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	c := &cluster{dir: os.TempDir(), password: rand.Text(), port: listener.Addr().(*net.TCPAddr).Port}
	dir, err := c.shell(`mktemp -d`).Output()
	if err != nil {
		return nil, fmt.Errorf("making PostgreSQL's folder: %w", err)
	}
	c.dir = strings.TrimSpace(string(dir))
	reaper := c.shell(`trap '' INT; read -r _; pg_ctl stop -D data -m immediate; rm -rf "$PWD"`)
	if c.lifeline, err = reaper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := reaper.Start(); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(c.dir, "password"), []byte(c.password), 0o644); err != nil {
		return nil, err
	}
	if err := c.run(
		`initdb -D data -U belay -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync`); err != nil {
		return nil, err
	}
	listener.Close()
	return c, c.start()
})

// shell prepares a script. PostgreSQL refuses to run as root, so root runs it as nobody.
func (c *cluster) shell(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	if os.Geteuid() == 0 {
		cmd = exec.Command("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh", "-c", script)
	}
	cmd.Dir, cmd.Env = c.dir, []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

func (c *cluster) run(script string) error {
	if out, err := c.shell(script).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return nil
}

func (c *cluster) start() error {
	return c.run(fmt.Sprintf(
		`pg_ctl start -D data -l log -o "-h 127.0.0.1 -p %d -k '' -c max_connections=200" || { cat log; false; }`, c.port))
}

func (c *cluster) url(database string) string {
	return fmt.Sprintf("postgres://belay:%s@127.0.0.1:%d/%s?sslmode=disable", c.password, c.port, database)
}

func running(t testing.TB) *cluster {
	t.Helper()
	testkit.Need(t, "initdb", "pg_ctl", "sh")
	c, err := shared()
	check(t, err)
	return c
}

// Postgres returns the URL of an empty database.
func Postgres(t testing.TB) string {
	t.Helper()
	c, name := running(t), "t"+strings.ToLower(rand.Text())
	admin, err := db.Open(context.Background(), "", c.url("postgres"))
	check(t, err)
	defer admin.Close()
	_, err = admin.Exec("CREATE DATABASE " + name)
	check(t, err)
	return c.url(name)
}

// Restart stops PostgreSQL as a crash would, calls each of meanwhile, and starts
// it again. Tests share the server, so one that restarts it is not parallel.
func Restart(t testing.TB, meanwhile ...func()) {
	t.Helper()
	c := running(t)
	check(t, c.run(`pg_ctl stop -D data -m immediate`))
	defer func() { check(t, c.start()) }()
	for _, do := range meanwhile {
		do()
	}
}
