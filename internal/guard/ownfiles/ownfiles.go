// Package ownfiles tells the guard which files are a session's own, in any folder,
// so that an agent may clean up after itself.
package ownfiles

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// Of reads a session's own files from its journal of tool calls.
func Of(f session.Folder) guard.Session {
	return &ledger{journal: turn.CallsOf(f.Home, f.Key), prompted: f.PromptedAt}
}

// InDrive adds to s all that has changed under root since a drive began its task there.
func InDrive(s guard.Session, root string, began time.Time) guard.Session {
	return driven{s, root, began}
}

// A ledger is the guard's view of a journal. A file stops being the session's own
// when it changes outside the session's tool calls.
type ledger struct {
	journal turn.Calls
	calls   []turn.Call
	read    bool
	moved   []string // a cache for Moved
	// prompted tells when the current turn began; turn is the ledger from then on.
	prompted func() time.Time
	turn     *ledger
	// dirty is how the snapshot that was last asked about differs from the last commit.
	snapshot git.Tree
	dirty    []git.Change
}

// ended reads the journal on first use, since the guard needs it for few commands.
func (l *ledger) ended() []turn.Call {
	if !l.read {
		l.calls, _ = l.journal.Ended() // without it the guard only asks more
		l.read = true
	}
	return l.calls
}

// Turn implements guard.Session.
func (l *ledger) Turn() guard.Session {
	if l.turn == nil {
		began := l.prompted()
		l.turn = &ledger{read: true, calls: slices.DeleteFunc(slices.Clone(l.ended()), func(call turn.Call) bool {
			return time.Unix(0, call.Start).Before(began)
		})}
		l.turn.turn = l.turn
	}
	return l.turn
}

// changedInCall reports whether a file's last change came during one of the session's
// calls. It is true of any folder, whose time changes with every entry.
func (l *ledger) changedInCall(info os.FileInfo) bool {
	if info.IsDir() {
		return true
	}
	// Most files are older than the journal, which then need not be read.
	at := store.ChangedAt(info)
	return !at.Before(l.journal.Began().Add(-store.FileLag)) &&
		slices.ContainsFunc(l.ended(), func(call turn.Call) bool { return call.Spans(at) })
}

// outputExtensions are those of the files that programs commonly leave behind.
var outputExtensions = []string{
	"", ".png", ".jpg", ".svg", ".pdf", ".csv", ".json", ".out", ".txt", ".html", ".xml", ".db", ".sqlite3", ".bin",
	".zip", ".gz", ".npy", ".pkl", ".test",
}

// Created implements guard.Session.
func (l *ledger) Created(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !l.changedInCall(info) {
		return false
	}
	// No call names the files that a program writes, so they are matched by their time of creation.
	var born time.Time
	if slices.Contains(outputExtensions, filepath.Ext(path)) && !info.IsDir() {
		born = store.BornAt(path)
	}
	for _, call := range l.sinceMoveTo(path) {
		if covers(call.Creates, path) {
			return !l.cameFromElsewhere(path, info)
		}
		if slices.Contains(call.Writes, path) {
			return false // it was there before
		}
		if !call.Git && call.Spans(born) {
			return true
		}
	}
	return false
}

// covers reports whether path is one of places, or lies under one.
func covers(places []string, path string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		return path == place || strings.HasPrefix(path, place+string(filepath.Separator))
	})
}

// sinceMoveTo returns the calls after the last one that moved a person's work to path.
func (l *ledger) sinceMoveTo(path string) []turn.Call {
	calls := l.ended()
	for i, call := range slices.Backward(calls) {
		if covers(call.Moved, path) {
			return calls[i+1:]
		}
	}
	return calls
}

// cameFromElsewhere reports whether no call was running when a file was created. That
// shows a move by a program that the guard cannot read, since a move keeps the time of creation.
func (l *ledger) cameFromElsewhere(path string, info os.FileInfo) bool {
	born := store.BornAt(path)
	return !born.IsZero() && !slices.ContainsFunc(l.ended(), func(call turn.Call) bool {
		spare := slices.Contains(call.Spare, path) || covers(call.Spare, path) && call.Spans(store.ChangedAt(info))
		return spare || call.Spans(born)
	})
}

// Moved implements guard.Session.
func (l *ledger) Moved() []string {
	if l.moved == nil {
		l.moved = []string{}
		for _, call := range l.ended() {
			l.moved = append(l.moved, call.Moved...)
		}
		slices.Sort(l.moved)
		l.moved = slices.Compact(l.moved)
	}
	return l.moved
}

// Wrote implements guard.Session.
func (l *ledger) Wrote(path string) bool {
	info, err := os.Stat(path)
	return err == nil && l.changedInCall(info) &&
		slices.ContainsFunc(l.sinceMoveTo(path), func(call turn.Call) bool { return slices.Contains(call.Writes, path) })
}

// driven makes the work of a task's earlier tries an agent's own: a drive began
// the task on a clean tree, so all that has changed there since is theirs.
type driven struct {
	guard.Session
	root  string
	began time.Time
}

// holds reports whether path is in the drive's worktree and is no credential file.
func (d driven) holds(path string) bool {
	return strings.HasPrefix(path, d.root+string(filepath.Separator)) && !secret.IsSecretPath(path)
}

// Turn is the whole drive, since the user does not take the files over between its tries.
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
