// Package taskhook is the tasks' part in a host's events. It briefs a session that
// starts, holds edits to the plan, and adds the active task to the check at Stop.
package taskhook

import (
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/drive"
)

// A Handler handles one event.
type Handler struct{ *session.Call }

// isHeldTo reports whether a task that the given session started is this agent's.
func (h Handler) isHeldTo(startedBy string) bool { return holds(h.Folder.Key, startedBy) }

func holds(key, startedBy string) bool {
	return startedBy == "" || startedBy == key || session.InDrive() && drive.Owns(startedBy)
}

// Closed lists the slugs of a project's tasks that are done or dropped.
func Closed(p *project.Project) (slugs []string, err error) {
	tasks, err := task.Open(p)
	if err != nil {
		return nil, err
	}
	b, err := tasks.Board(func(git.Tree) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, e := range b.With(task.Done, task.Dropped) {
		slugs = append(slugs, e.Slug)
	}
	return slugs, nil
}

// ActiveFor is the slug of the task that a session works on. It is empty outside a
// repository, with no active task, and if that task is another session's.
func ActiveFor(p *project.Project, key string) (string, error) {
	if p.Repo == nil {
		return "", nil
	}
	tasks, err := task.Open(p)
	if err != nil {
		return "", err
	}
	slug, progress, err := tasks.Current()
	if err != nil || !holds(key, progress.Session) {
		return "", err
	}
	return slug, nil
}
