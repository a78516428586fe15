// Package statusline draws belay's line for Claude Code's status bar. It says
// what `belay status` would, and keeps that answer for as long as nothing
// behind it has changed, so that most redraws open no database. Change times,
// not a snapshot, tell it that a verdict is stale.
package statusline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

const (
	maxInput   = 1 << 20
	ownTimeout = 5 * time.Second
)

// Options say what goes above belay's line.
type Options struct {
	Full  bool   // belay's account of the session
	Under string // the output of the user's own command
}

// Parse recognises the command lines that `belay statusline install` writes.
func Parse(args []string) (o Options, ok bool) {
	if len(args) == 0 || args[0] != "statusline" {
		return o, false
	}
	if args = args[1:]; len(args) > 0 && args[0] == "--full" {
		o.Full, args = true, args[1:]
	}
	if len(args) == 2 && args[0] == "--under" {
		o.Under = args[1]
		return o, true
	}
	return o, len(args) == 0 || len(args) == 2 && args[0] == "--replaces"
}

// An input is what Claude Code says of its session. Any part may be missing.
type input struct {
	Cwd   string `json:"cwd"`
	Model struct {
		Name string `json:"display_name"`
	} `json:"model"`
	Cost struct {
		USD *float64 `json:"total_cost_usd"`
	} `json:"cost"`
	Context share `json:"context_window"`
	Limits  struct {
		Hours share `json:"five_hour"`
		Week  share `json:"seven_day"`
	} `json:"rate_limits"`
}

type share struct {
	Used *float64 `json:"used_percentage"`
}

// Print writes the status line. A fault is shown in the line, since Claude Code
// shows nothing of a command that fails.
func Print(ctx context.Context, o Options, stdin *os.File, out io.Writer) {
	var payload []byte
	if info, err := stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 { // at a terminal nothing would come
		payload, _ = io.ReadAll(io.LimitReader(stdin, maxInput))
	}
	own := make(chan string, 1)
	go func() { own <- runOwn(ctx, o.Under, payload) }()
	lines := draw(ctx, o.Full, payload)
	_, _ = io.WriteString(out, <-own+strings.Join(lines, "\n")+"\n")
}

// runOwn passes the user's own line on as it is, colours and all.
func runOwn(ctx context.Context, command string, payload []byte) string {
	if strings.TrimSpace(command) == "" {
		return ""
	}
	var out bytes.Buffer
	_, _ = proc.Run(ctx,
		proc.Cmd{Argv: proc.Shell(command), Stdin: bytes.NewReader(payload), Stdout: &out, Timeout: ownTimeout})
	if line := strings.TrimRight(out.String(), "\r\n"); line != "" {
		return line + "\n"
	}
	return ""
}

func draw(ctx context.Context, full bool, payload []byte) (lines []string) {
	defer func() {
		if r := recover(); r != nil { // the user's own line must still show
			lines = append(lines, join("belay", clip(fmt.Sprint("internal error: ", r), 80)))
		}
	}()
	var in input
	// A field of an unexpected type is left empty, and the others are still read.
	payload = []byte(strings.TrimSpace(text.Decode(payload)))
	if len(payload) > 0 && json.Unmarshal(payload, &in) != nil && !json.Valid(payload) {
		return []string{join("belay", i18n.T("the input is not Claude Code's JSON"))}
	}
	home, homeErr := store.FindHome()
	homeErr = cmp.Or(homeErr, store.CheckFormat(home.Path()))
	place, err := project.Locate(home, cmp.Or(in.Cwd, "."))
	if full {
		lines = append(lines, in.line(place.Repo))
	}
	switch {
	case homeErr != nil:
		return append(lines, join("belay", clip(homeErr.Error(), 80)))
	case err != nil:
		return append(lines, join("belay", i18n.T("no repository")))
	case place.Is(project.Paused):
		return append(lines, join("belay", paint(yellow, i18n.T("paused"))))
	case !place.Is(project.Trusted):
		return append(lines, join("belay", i18n.T("not set up here")))
	}
	s, err := current(ctx, place)
	if err != nil {
		return append(lines, join("belay", paint(yellow, i18n.T("unknown")), clip(err.Error(), 80)))
	}
	return append(lines, s.line())
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
