package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
)

const fileTrail = "trail" // see trail

// A trail is what a session leaves for its own compaction, and for the next
// session if it crashes.
type trail struct {
	// Dir is the session's worktree, or outside git the folder where it began.
	Dir, Project string
	Host         int       // the host's process id, or 0
	Prompted     time.Time // the last prompt
	Requests     []string  // the last few, masked; none if history is off
	Prompts      int       // since the last compaction
	Unsaved      int       // prompts since the agent last saved a memory or a card
}

// A past is a session that has been prompted, and may still be running.
type past struct {
	folder
	trail
}

// pastSessions lists a project's sessions on a roll, or with "" all of them, by
// the time of their last prompts.
func pastSessions(home store.Home, scope string, on roll) (found []past) {
	entries, _ := os.ReadDir(home.Path("sessions", string(on))) // none before the first session
	for _, entry := range entries {
		f := folder{home, entry.Name()}
		if t := f.trail(); t.Project == scope && time.Since(t.Prompted) < keepSessions {
			found = append(found, past{f, t})
		}
	}
	slices.SortFunc(found, func(a, b past) int { return a.Prompted.Compare(b.Prompted) })
	return found
}

// visits describes a project's last few sessions.
func visits(home store.Home, scope string) (found []handover.Visit) {
	all := pastSessions(home, scope, "")
	for _, s := range all[max(0, len(all)-4):] {
		v := handover.Visit{Session: s.key, At: s.Prompted, Files: s.touched(s.Dir, time.Time{})}
		if n := len(s.Requests); n > 0 {
			v.Request = s.Requests[n-1]
		}
		found = append(found, v)
	}
	return found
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
	// without it there is only less to tell
	calls, _ := jsonl.Tail[ledgerCall](f.path(fileLedger), ledgerTail, "writes", "creates")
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
// turn which never ended, and whose host is gone. The latest comes last, so
// that its card is the newest.
func (c *call) recoverCrashes(ctx context.Context, cards *handover.Store, scope string) (err error) {
	for _, s := range pastSessions(c.home, scope, rollMidTurn) {
		f, t := s.folder, s.trail
		if f.key == c.folder.key || t.Host == 0 || proc.Running(t.Host) || !f.claim(rollMidTurn) {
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
			all = slices.DeleteFunc(all, func(card handover.Card) bool {
				return card.Task == e.Slug && cards.Retire(card.ID) == nil
			})
		}
	}
	said, err := handover.Opening(ctx, c.here.Repo, all, time.Now(), func() []handover.Visit {
		return visits(c.home, scope)
	})
	if said != "" {
		c.inform(said)
	}
	return err
}

// retrace gives back what compaction may have dropped.
func (c *call) retrace() error {
	s := past{c.folder, c.folder.trail()}
	if record := s.record(c.memoryRoot()); record != "" {
		c.inform("a record of this session before compaction, oldest first; some of it may be done.\n" + record)
	}
	if s.Prompts == 0 {
		return nil
	}
	s.Prompts = 0
	return s.save(fileTrail, s.trail)
}

func (s past) record(root string) string {
	var parts []string
	for _, request := range s.Requests {
		parts = append(parts, i18n.F("The user asked: %s", text.Cut(request, 400)))
	}
	if files := s.touched(root, time.Time{}); len(files) > 0 {
		parts = append(parts, i18n.F("Files written to: %s", handover.Some(files)))
	}
	return strings.Join(parts, "\n")
}

// A Notepad is what belay would give a session back after compaction, apart from the card.
type Notepad struct {
	// ID gives the whole conversation to recall and to memory show.
	ID       string    `json:"id"`
	Prompted time.Time `json:"prompted"`
	Record   string    `json:"record"`
}

// Notepads returns those of a project's last n sessions, the latest first.
func Notepads(home store.Home, scope string, n int) []Notepad {
	pads, all := []Notepad{}, pastSessions(home, scope, "")
	for _, s := range slices.Backward(all[max(0, len(all)-n):]) {
		pads = append(pads, Notepad{memory.SessionPrefix + s.key, s.Prompted, s.record(s.Dir)})
	}
	return pads
}
