package lifecycle

import (
	"context"
	"errors"
	"io/fs"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/task"
)

// An Absence says why the active task has no usable file.
type Absence struct {
	Slug string
	// Branch names another branch that has the file, if the current one never had it.
	Branch string
	// Fault is what is wrong with a file that is there.
	Fault error
}

// Absent returns nil unless a task is active and the board lacks it.
func (d *Desk) Absent(ctx context.Context, b *task.Board) (*Absence, error) {
	_, err := b.Find(b.Active)
	if b.Active == "" || err == nil {
		return nil, nil
	}
	a := &Absence{Slug: b.Active}
	if _, readErr := d.Tasks.Read(a.Slug); !errors.Is(readErr, fs.ErrNotExist) {
		a.Fault = err
		return a, nil
	}
	_, p, err := d.Tasks.Current()
	if err == nil && p.Base != nil {
		a.Branch, err = d.Project.Repo.BranchWith(ctx, task.OpenFolder.File(a.Slug), p.Base.Branch)
	}
	return a, err
}

// String says what is wrong and how to go on.
func (a *Absence) String() string {
	switch {
	case a.Branch != "":
		return i18n.F("The active task %[1]s is on the branch %[2]s, so it is not checked here and is not done. "+
			"Switch back to go on with it, or set it aside: belay task block %[1]s REASON", a.Slug, a.Branch)
	case a.Fault != nil:
		return i18n.F("The active task %s cannot be read: %s. Put its file right, or drop it.", a.Slug, a.Fault.Error())
	}
	return i18n.F("The file of the active task %[1]s is gone. Put %[2]s back (git stash pop, if it was stashed), or "+
		"set the task aside: belay task block %[1]s REASON", a.Slug, task.OpenFolder.File(a.Slug))
}

// checkWithout checks while the active task has no usable file. If the file is on another
// branch, the task is left out of the check. Otherwise its cases count as missing evidence.
func (d *Desk) checkWithout(
	ctx context.Context, a *Absence, p task.Progress, req check.Request,
) (*verdict.Result, error) {
	if a.Branch == "" {
		req.Goal = &check.Goal{Name: a.Slug, File: task.OpenFolder.File(a.Slug), Base: *p.Base, Unreadable: a.String()}
	}
	result, err := d.Checker.Check(ctx, req)
	if err == nil && a.Branch != "" {
		result.Note = a.String()
	}
	return result, err
}
