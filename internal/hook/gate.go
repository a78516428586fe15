package hook

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/turn"
)

const (
	howToPlan i18n.Text = "Use the belay-plan skill: file the plan with belay's task tool (add), have the user approve " +
		"it, and start it. " +
		"For a trivial change, log it with the task tool (quick) instead."
	nudge = "no task is active. Small changes need none; if this is more than that, plan it first with the belay-plan " +
		"skill, so that each case gets proved."
)

// gate looks at an edit of source before it is made. No model is asked.
func (c *call) gate() error {
	if len(c.writes) == 0 || !watched(c.here) {
		return nil
	}
	var code []string
	for _, path := range c.writes {
		if rel, err := filepath.Rel(c.here.Repo.Root, path); err == nil && filepath.IsLocal(rel) &&
			check.IsCode(filepath.ToSlash(rel)) {
			code = append(code, filepath.ToSlash(rel))
		}
	}
	if len(code) == 0 {
		return nil
	}
	cfg := c.settings()
	return lifecycle.With(c.here, func(d *lifecycle.Desk) error {
		slug, progress, err := d.Tasks.Current()
		switch {
		case err != nil:
			return err
		case slug != "" && (progress.Session == "" || progress.Session == c.folder.key):
			if t, err := d.Tasks.Read(slug); err == nil { // the check on Stop reports a file that cannot be read
				c.coach(t, progress, code)
			}
		case slug != "" || cfg.Plan == "off" || lifecycle.InQuick(c.here):
		case cfg.Plan == "require" && c.event.Tool.Kind == host.Edit:
			c.reply.Deny, c.reply.Ask = i18n.F("belay: this project requires an approved task before source is edited. %s",
				howToPlan), ""
		case cfg.Plan == "nudge" && c.firstTime("plan"):
			c.inform(nudgeFor(d))
		}
		return nil
	})
}

// nudgeFor points to a plan that is already filed, if there is one: a change
// that comes before the start of its task cannot be proved.
func nudgeFor(d *lifecycle.Desk) string {
	b, err := d.Tasks.Board(func(git.Tree) bool { return true })
	if err != nil {
		return nudge // status names what is wrong with the tasks
	}
	const why = " What is changed before a task starts cannot prove its cases."
	for _, e := range b.With(task.Approved) {
		if len(e.Waits) == 0 {
			return "no task is active. If this edit is for " + e.Slug +
				" or another approved task, start it now with belay's task tool (start)." + why
		}
	}
	if planned := b.With(task.Planned); len(planned) > 0 {
		return "no task is active. If this edit is for " + planned[0].Slug +
			" or another plan that waits, have the user approve it and start it before you go on." + why
	}
	return nudge
}

// coach speaks up when an edit for a task leaves its scope, or comes before its test.
func (c *call) coach(t *task.Task, progress task.Progress, code []string) {
	if i := slices.IndexFunc(code, func(file string) bool { return !t.InScope(file) }); i >= 0 &&
		c.firstTime("scope", t.Slug) {
		c.inform(code[i] + " is outside the scope of " + t.Slug + " (" + strings.Join(t.Scope, ", ") +
			"). Keep to it, or ask the user to widen the plan.")
	}
	tdd := c.settings().TDD
	if t.TDD != nil {
		tdd = *t.TDD
	}
	if !tdd || progress.Proof != nil || !slices.ContainsFunc(t.Cases, func(one task.Case) bool {
		return one.Binding == task.Test
	}) || !c.firstTime("tdd", t.Slug) {
		return
	}
	isTest := func(path string) bool {
		return runner.IsTestSide(filepath.ToSlash(strings.TrimPrefix(path, c.here.Repo.Root+string(filepath.Separator))),
			nil, c.settings().TestFiles)
	}
	if !slices.ContainsFunc((&ledger{path: c.folder.path(fileLedger)}).ended(), func(call ledgerCall) bool {
		return call.Start > progress.Started.UnixNano() && slices.ContainsFunc(call.Writes, isTest)
	}) {
		c.inform(t.Slug + " is test-first, and this edit comes before any test. Write the test for the case, see it fail, " +
			"and then change the code.")
	}
}

// unplanned finds, for the worker, the source that this turn changed with no
// task, through any tool.
func (c *call) unplanned(ctx context.Context, d *lifecycle.Desk, result *check.Result) (files []string, err error) {
	place := d.Project.Place
	quick := lifecycle.InQuick(place)
	slug, _, err := d.Tasks.Current()
	if err = errors.Join(err, lifecycle.EndQuick(place)); err != nil || slug != "" || len(result.Edited) == 0 {
		return nil, err
	}
	h, err := turn.OfTurn(place, c.folder.key)
	if err != nil {
		return nil, err
	}
	// What earlier turns left, quick changes among it, has had its answer.
	since := h.TurnOf(c.folder.key)
	edited, err := d.Checker.Edited(ctx, cmp.Or(since.Tree, result.Base.Tree), result.Tree)
	maps.DeleteFunc(edited, func(file string, _ int) bool {
		_, unsealed := result.Edited[file]
		return !unsealed || !slices.Contains(h.Authors(file, since.At, time.Now()), c.folder.key)
	})
	if quick && lifecycle.IsQuick(edited) {
		return nil, err
	}
	b, boardErr := d.Tasks.Board(func(git.Tree) bool { return true })
	if err = errors.Join(err, boardErr); err != nil || slices.ContainsFunc(b.With(task.Blocked),
		func(e *task.Entry) bool { return e.Session == c.folder.key && e.Base != nil }) {
		return nil, err // work on a task that the agent then gave up on honestly
	}
	return slices.Sorted(maps.Keys(edited)), nil
}

// gateAtStop catches what the gate could not see coming: edits through the
// shell, and a quick change that grew.
func (c *call) gateAtStop(result checked) error {
	if len(result.Unplanned) == 0 {
		return nil
	}
	files := strings.Join(result.Unplanned[:min(5, len(result.Unplanned))], ", ")
	switch {
	case result.Plan == "require" && !c.event.Continued:
		c.reply.Block = joinLines(c.reply.Block,
			i18n.F("belay: you changed %s with no task, and this project requires one for more than a quick change (%d "+
				"files, %d lines). %s "+
				"If you cannot, tell the user and stop.", files, lifecycle.QuickFiles, lifecycle.QuickLines, howToPlan))
	case result.Plan == "require":
		c.tell(i18n.F("source changed with no approved task: %s.", files))
	case result.Plan == "nudge" && !c.folder.has(fileReminder) && c.firstTime("plan"):
		return c.folder.save(fileReminder, nudge)
	}
	return nil
}
