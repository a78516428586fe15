package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/handover"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/proc"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/text"
)

const (
	fileTrail   = "trail"   // see trail
	fileMidTurn = "midturn" // from a prompt until its Stop or the session's end
)

// A trail is what a session leaves for its own compaction, and for the next
// session if it crashes.
type trail struct {
	// Dir is the session's worktree, or outside git the folder where it began.
	Dir, Project string
	Host         int       // the host's process id, or 0
	Prompted     time.Time // the last prompt
	Requests     []string  // the last few, masked; none if history is off
}

func (f folder) trail() (t trail) {
	_, _ = loadJSON(f.path(fileTrail), &t) // the next prompt writes it anew
	return t
}

// FolderOf is the folder whose memories a session uses outside git: the one
// where it began, wherever its shell has gone since.
func FolderOf(home store.Home, session, cwd string) string {
	dir := folder{home, project.Key(session)}.trail().Dir
	if _, err := git.Find(dir); dir == "" || err == nil {
		return cwd
	}
	return dir
}

// memoryRoot is the folder that the event's memories belong to.
func (c *call) memoryRoot() string {
	if c.here.Repo != nil {
		return c.here.Repo.Root
	}
	return FolderOf(c.home, c.event.Session, c.event.Cwd)
}

// touched lists the files under dir that the session's tools set out to change
// since a time, the latest first.
func (f folder) touched(dir string, since time.Time) (files []string) {
	resolved, _ := filepath.EvalSymlinks(dir)
	calls, _ := journal.Tail[ledgerCall](f.path(fileLedger), 256<<10) // without it there is only less to tell
	seen := map[string]bool{}
	for _, call := range slices.Backward(calls) {
		for _, path := range slices.Concat(call.Writes, call.Creates) {
			rel, err := filepath.Rel(cmp.Or(resolved, dir), path)
			if err == nil && filepath.IsLocal(rel) && !seen[rel] && !time.Unix(0, call.Start).Before(since) {
				seen[rel], files = true, append(files, filepath.ToSlash(rel))
			}
		}
	}
	return files
}

// recoverCrashes builds a card for each session of the project that wrote in a
// turn which never ended, and whose host is gone.
func (c *call) recoverCrashes(ctx context.Context, cards *handover.Store, scope string) (err error) {
	entries, _ := os.ReadDir(c.home.Path("sessions")) // none before the first session
	for _, entry := range entries {
		f := folder{c.home, entry.Name()}
		if f.key == c.folder.key || !f.has(fileMidTurn) {
			continue
		}
		t := f.trail()
		// Of sessions that start at once, the one that removes the mark goes on.
		if t.Project != scope || t.Host == 0 || proc.Running(t.Host) || os.Remove(f.path(fileMidTurn)) != nil {
			continue
		}
		w := handover.Wreck{Project: scope, Session: f.key, Began: t.Prompted, Files: f.touched(t.Dir, t.Prompted)}
		if len(w.Files) == 0 && len(f.matching(fileWrote)) == 0 {
			continue
		}
		if n := len(t.Requests); n > 0 {
			w.Request = t.Requests[n-1]
			if n > 1 && len(w.Request) < 40 { // "yes, do that" says nothing alone
				w.Request += " (after: " + t.Requests[n-2] + ")"
			}
		}
		repo, _ := git.Find(t.Dir) // nil for a plain folder, or a worktree that is gone
		err = errors.Join(err, cards.Recover(ctx, repo, w))
	}
	return err
}

// offerCard tells a session that starts where the work stood.
func (c *call) offerCard(ctx context.Context, p *project.Project, cards *handover.Store, scope string) error {
	all, err := cards.List(scope)
	if err != nil {
		return err
	}
	if c.here.Repo != nil && slices.ContainsFunc(all, func(card handover.Card) bool { return card.Task != "" }) {
		tasks, err := task.Open(p)
		if err != nil {
			return err
		}
		b, err := tasks.Board(func(git.Tree) bool { return true })
		if err != nil {
			return err
		}
		for _, e := range b.With(task.Done, task.Dropped) {
			all = slices.DeleteFunc(all, func(card handover.Card) bool { return card.Task == e.Slug && cards.Retire(card.ID) == nil })
		}
	}
	said, err := handover.Opening(ctx, c.here.Repo, all, time.Now())
	if said != "" {
		c.inform(said)
	}
	return err
}

// retrace gives back what compaction may have dropped.
func (c *call) retrace() {
	t := c.folder.trail()
	var parts []string
	for _, request := range t.Requests {
		parts = append(parts, "The user asked: "+text.Cut(request, 400))
	}
	if files := c.folder.touched(c.memoryRoot(), time.Time{}); len(files) > 0 {
		parts = append(parts, "Files you wrote to: "+handover.Some(files))
	}
	if len(parts) > 0 {
		c.inform("a record of this session before compaction, oldest first; some of it may be done.\n" + strings.Join(parts, "\n"))
	}
}
