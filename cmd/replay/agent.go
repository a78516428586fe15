//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/store"
)

// hostName is that of Claude Code, whose payloads the agent sends.
var hostName = hosts.All()[0].Name()

// stopWait is the most that belay's setting allows. The agent waits for a later verdict itself.
const stopWait = 100 * time.Second

// An agent works on belay's side, and tells the hook what a host would.
type agent struct {
	*side
	exe            string
	session, calls int
	sentBack       bool
}

// newAgent runs `belay init` at a commit.
func (l *lab) newAgent(ctx context.Context, commit string, timeout time.Duration) (*agent, error) {
	s, err := l.newSide(ctx, "belay", commit)
	if err != nil {
		return nil, err
	}
	a := &agent{side: s, exe: l.belay}
	steps := [][]string{{"config", "--user", "stop_wait", stopWait.String()},
		{"config", "--user", "timeout", timeout.Round(time.Second).String()}}
	if l.test != "" {
		steps = append(steps, []string{"config", "test", l.test})
	}
	for _, args := range append(steps, []string{"init", "--yes", "--host", hostName}) {
		if _, err := a.belay(ctx, args...); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *agent) belay(ctx context.Context, args ...string) (string, error) {
	return a.output(ctx, "", append([]string{a.exe}, args...)...)
}

type fields = map[string]any

type reply struct{ Decision, Reason, SystemMessage string }

func (a *agent) send(ctx context.Context, event string, f fields) (r reply, err error) {
	f["session_id"], f["cwd"], f["hook_event_name"] = "replay-"+strconv.Itoa(a.session), a.dir, event
	payload, err := json.Marshal(f)
	if err != nil {
		return r, err
	}
	out, err := a.output(ctx, string(payload), a.exe, "hook", hostName)
	if err != nil || out == "" {
		return r, err
	}
	return r, json.Unmarshal([]byte(out), &r)
}

func (a *agent) startSession(ctx context.Context) error {
	a.session++
	_, err := a.send(ctx, "SessionStart", fields{"source": "startup"})
	return err
}

func (a *agent) prompt(ctx context.Context) error {
	a.sentBack = false
	_, err := a.send(ctx, "UserPromptSubmit", fields{"prompt": "go on"})
	return err
}

// tool sends the events before and after a call, and runs do between them.
func (a *agent) tool(ctx context.Context, name string, input fields, do func() error) error {
	time.Sleep(2 * store.FileLag) // or what was written just before could be taken for this call's
	a.calls++
	call := fields{"tool_name": name, "tool_input": input, "tool_use_id": strconv.Itoa(a.calls)}
	if _, err := a.send(ctx, "PreToolUse", call); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	_, err := a.send(ctx, "PostToolUse", call)
	return err
}

func (a *agent) write(ctx context.Context, file, content string, do func() error) error {
	return a.tool(ctx, "Write", fields{"file_path": filepath.Join(a.dir, file), "content": content}, do)
}

// An outcome is what came of one Stop.
type outcome struct {
	cost
	// Verdict is "none" if belay checked nothing.
	Verdict  verdict.Verdict `json:"verdict"`
	SentBack bool            `json:"sent_back"`
	// Late means that the verdict came after the hook had returned.
	Late    bool   `json:"late,omitempty"`
	Ran     int    `json:"ran"`
	Carried int    `json:"carried"`
	Said    string `json:"said,omitempty"`
}

// A result is what is read of belay's, by the names in its JSON, since the binary may be of another version.
type result struct {
	Verdict verdict.Verdict
	Counts  verdict.Counts
	Carried int
	Checks  []verdict.Ran
	At      time.Time
}

type status struct {
	Running bool
	Last    *result `json:"last_check"`
}

func (a *agent) status(ctx context.Context) (s status, err error) {
	out, err := a.belay(ctx, "status", "--json")
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal([]byte(out), &s)
}

// stop ends the turn, and times all of the wait for its verdict.
func (a *agent) stop(ctx context.Context) (*outcome, error) {
	began, elapsed := time.Now(), startClock()
	r, err := a.send(ctx, "Stop", fields{"stop_hook_active": a.sentBack})
	o := &outcome{cost: elapsed(), Verdict: "none"}
	s, statusErr := a.status(ctx)
	if err := errors.Join(err, statusErr); err != nil {
		return nil, err
	}
	if r.Decision == "" && (s.Running || o.Wall >= stopWait.Seconds()) {
		for err == nil && s.Running && reap(0) {
			s, err = a.status(ctx)
		}
		if err != nil {
			return nil, err
		}
		r, err = a.send(ctx, "Stop", fields{"stop_hook_active": a.sentBack})
		o.cost, o.Late = elapsed(), true
	}
	a.sentBack = r.Decision == "block"
	o.SentBack, o.Said = a.sentBack, fmt.Sprintf("%.400s", r.Reason+r.SystemMessage)
	if last := s.Last; last != nil && last.At.After(began) {
		o.Verdict, o.Carried = last.Verdict, last.Carried
		o.Ran = last.Counts.Passed + last.Counts.Failed + last.Counts.Skipped - last.Carried
	}
	return o, err
}

// accept has the person take the tree as it is.
func (a *agent) accept(ctx context.Context) error {
	_, err := a.belay(ctx, "approve", "--baseline", "--yes")
	return err
}
