package hook

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
)

// A ledger tells the guard which files are a session's own, in any folder, so
// that an agent may clean up after itself. A file stops being its own when it
// changes outside the session's tool calls.
type ledger struct {
	path  string
	calls []ledgerCall
	read  bool
	// prompted tells when the current turn began; turn is the ledger from then on.
	prompted func() time.Time
	turn     *ledger
	// dirty is how the snapshot that was last asked about differs from the last commit.
	snapshot git.Tree
	dirty    []git.Change
}

// ledgerTail is how many bytes of a ledger count, which is some thousand calls.
const ledgerTail = 256 << 10

// A ledgerCall is one tool call. Its end is a second line, with End alone.
type ledgerCall struct {
	ID      string   `json:"id"`
	Start   int64    `json:"start,omitempty"`
	End     int64    `json:"end,omitempty"`
	Creates []string `json:"creates,omitempty"`
	Writes  []string `json:"writes,omitempty"`
	// Stamps holds guard.Decision's, joined by colons.
	Stamps string `json:"stamps,omitempty"`
	// Unstashed is guard.Decision's.
	Unstashed []string `json:"unstashed,omitempty"`
	// Refused is set for an edit that failed, as when the user changed the file meanwhile.
	Refused bool `json:"refused,omitempty"`
	// Git is set for a command that may have git write old files anew.
	Git bool `json:"git,omitempty"`
}

func (c *call) startInLedger(d guard.Decision, runsGit bool) error {
	var stamps []byte
	for _, stamp := range d.Stamps {
		stamps = append(strconv.AppendInt(stamps, stamp, 10), ':')
	}
	return jsonl.AppendFields(c.folder.path(fileLedger),
		"id", project.Key(c.event.Tool.ID), "start", time.Now().UnixNano(), "creates", d.Creates, "writes", d.Writes,
		"stamps", string(stamps), "unstashed", d.Unstashed, "git", runsGit)
}

func (c *call) endInLedger() error {
	if kind := c.event.Tool.Kind; kind != host.Shell && kind != host.PowerShell && kind != host.Edit {
		return nil
	}
	return jsonl.AppendFields(c.folder.path(fileLedger), "id", project.Key(c.event.Tool.ID), "end", time.Now().UnixNano(),
		"refused", c.event.Tool.Failed && c.event.Tool.Kind == host.Edit)
}

// ended returns the recent calls that ran to their end. One that did not may
// have been refused, and its files be someone else's.
func (l *ledger) ended() []ledgerCall {
	if l.read {
		return l.calls
	}
	l.read = true
	lines, _ := jsonl.Tail[ledgerCall](l.path, ledgerTail) // without it the guard only asks more
	started := map[string]ledgerCall{}
	for _, line := range lines {
		if call, ok := started[line.ID]; ok && line.End != 0 {
			call.End, call.Refused = line.End, line.Refused
			l.calls = append(l.calls, call)
		} else if line.Start != 0 {
			started[line.ID] = line
		}
	}
	return l.calls
}

// Turn implements guard.Session.
func (l *ledger) Turn() guard.Session {
	if l.turn == nil {
		began := l.prompted()
		l.turn = &ledger{read: true, calls: slices.DeleteFunc(slices.Clone(l.ended()), func(call ledgerCall) bool {
			return time.Unix(0, call.Start).Before(began)
		})}
		l.turn.turn = l.turn
	}
	return l.turn
}

// promptedAt is the time of the user's latest prompt, or zero. Where no worktree
// is watched, only the trail has it.
func (f folder) promptedAt() time.Time {
	at := f.trail().Prompted
	if info, err := os.Stat(f.path(filePrompted)); err == nil && info.ModTime().After(at) {
		return info.ModTime()
	}
	return at
}

func (call ledgerCall) spans(at time.Time) bool {
	return call.Start-int64(store.FileLag) <= at.UnixNano() && at.UnixNano() <= call.End
}

func (l *ledger) changedLast(info os.FileInfo) bool {
	if info.IsDir() {
		return true
	}
	// A call runs after its line is written, and most files are older than the whole ledger.
	at := store.ChangedAt(info)
	return !at.Before(store.BornAt(l.path).Add(-store.FileLag)) &&
		slices.ContainsFunc(l.ended(), func(call ledgerCall) bool { return call.spans(at) })
}

// Created implements guard.Session.
func (l *ledger) Created(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !l.changedLast(info) {
		return false
	}
	// What a program leaves behind is known only by when it came to be.
	born, isOutput := time.Time{}, slices.Contains([]string{
		"", ".png", ".jpg", ".svg", ".pdf", ".csv", ".json", ".out", ".txt", ".html", ".xml", ".db", ".sqlite3", ".bin",
		".zip", ".gz", ".npy", ".pkl", ".test",
	}, filepath.Ext(path))
	if isOutput && !info.IsDir() {
		born = store.BornAt(path)
	}
	for _, call := range l.ended() {
		if slices.ContainsFunc(call.Creates, func(made string) bool {
			return path == made || strings.HasPrefix(path, made+string(filepath.Separator))
		}) {
			return true
		}
		if slices.Contains(call.Writes, path) {
			return false // it was there before
		}
		if !call.Git && call.spans(born) {
			return true
		}
	}
	return false
}

// Wrote implements guard.Session.
func (l *ledger) Wrote(path string) bool {
	info, err := os.Stat(path)
	return err == nil && l.changedLast(info) &&
		slices.ContainsFunc(l.ended(), func(call ledgerCall) bool { return slices.Contains(call.Writes, path) })
}

// driven makes the work of a task's earlier tries an agent's own: a drive began
// the task on a clean tree, so all that has changed there since is theirs.
type driven struct {
	guard.Session
	root  string
	began time.Time
}

func (d driven) holds(path string) bool {
	return strings.HasPrefix(path, d.root+string(filepath.Separator)) && !secret.IsSecretPath(path)
}

// Turn is the whole drive, in which the user is handed nothing.
func (d driven) Turn() guard.Session { return d }

func (d driven) Created(path string) bool {
	return d.holds(path) && store.BornAt(path).After(d.began) || d.Session.Created(path)
}

func (d driven) Past(ctx context.Context, path string) guard.Past {
	past := d.Session.Past(ctx, path)
	past.Committed = past.Committed || d.holds(path) && d.Wrote(path)
	return past
}

func (d driven) Wrote(path string) bool {
	info, err := os.Stat(path)
	return err == nil && d.holds(path) && store.ChangedAt(info).After(d.began) || d.Session.Wrote(path)
}
