package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
)

// A Report is how a drive ended.
type Report struct {
	*Run
	// Done means that every task of the drive is committed and every --until check passes.
	Done    bool `json:"done"`
	Stopped bool `json:"stopped,omitempty"`
	// Left lists the open tasks, each with why it was not done.
	Left []string `json:"left"`
	// Unapproved counts the other tasks, which no drive takes up.
	Unapproved int `json:"unapproved,omitempty"`
	// Last is the drive before, if this one found nothing to do.
	Last *Run `json:"last,omitempty"`

	stuck []string // the lines of Left that String leaves out, since it shows their job's wall
}

func (d *driver) report(ctx context.Context, stopped bool) (*Report, error) {
	r := &Report{Run: d.run, Stopped: stopped, Left: []string{}}
	b, err := d.main.Board(ctx)
	if err != nil {
		return nil, err
	}
	d.findCommits(ctx)
	for _, problem := range b.Problems {
		r.Left = append(r.Left, problem.Error())
	}
	for _, slug := range d.lost {
		r.Left = append(r.Left, i18n.F("%s is not finished", slug))
	}
	// Once the --until checks pass, a fix task that got stuck no longer matters.
	mended := len(d.run.Settings.Until) > 0 && d.run.Wall == nil
	for _, e := range b.Entries {
		own := slices.Index(d.run.Filed, e.Slug)
		job := d.run.job(e.Slug)
		finished := !e.Open() || e.SealedElsewhere && job == nil
		notRequested := d.run.Request != "" && own < 0
		needlessFix := mended && own >= len(d.run.Plans)
		switch {
		case finished || notRequested || needlessFix:
		case e.State == task.Claimed && job == nil: // such as one that a teammate finished
		case e.State == task.Planned && job == nil && own < 0: // never part of a drive
			r.Unapproved++
		case e.State == task.Planned:
			r.Left = append(r.Left, i18n.F("%s waits for approval: belay approve %s", e.Slug, e.Slug))
		case e.State == task.Blocked:
			r.Left = append(r.Left, i18n.F("%s is blocked: %s", e.Slug, text.Head(e.Reason, 1)))
			if job != nil && job.Wall != nil {
				r.stuck = append(r.stuck, r.Left[len(r.Left)-1])
			}
		case len(e.Waits) > 0:
			r.Left = append(r.Left, i18n.F("%s waits for %s", e.Slug, strings.Join(e.Waits, ", ")))
		default:
			r.Left = append(r.Left, i18n.F("%s is not finished", e.Slug))
		}
	}
	onlyUnapproved := r.Unapproved > 0 && d.run.commits() == 0
	r.Done = !stopped && d.run.Wall == nil && len(r.Left) == 0 && !onlyUnapproved
	r.Left = append(r.Left, d.approvedSince(ctx, b, r.Done)...)
	// A drive that found nothing to do must not replace the record of one that made commits.
	didNothing := d.run.Ended && d.run.Rounds == 0 && len(d.run.Jobs) == 0
	if last := d.earlier; didNothing && last != nil && last.Ended && last.commits() > 0 {
		r.Last = last
	}
	if d.run.Dir != d.origin.Repo.Root && r.Done && r.Unapproved == 0 {
		kept, releaseErr := d.release(ctx, d.run.Dir, true)
		err = errors.Join(releaseErr, d.update(func(run *Run) { run.Kept = kept }))
	} else {
		// Blocked tasks can be reopened, and the drive then goes on where it was.
		err = d.update(func(run *Run) { run.Ended = run.Ended && (r.Done || len(run.Jobs) == 0) })
	}
	if err == nil && r.Last != nil {
		err = r.Last.save(d.origin)
	}
	return r, err
}

// approvedSince tells of the ready tasks in the user's checkout that the drive's own worktree lacks.
func (d *driver) approvedSince(ctx context.Context, own *task.Board, done bool) (lines []string) {
	if done || d.run.Dir == d.origin.Repo.Root {
		return nil // nothing keeps them waiting
	}
	desk, err := lifecycle.Open(d.origin)
	if err != nil {
		return nil // the report of the drive itself stands without them
	}
	b, err := desk.Board(ctx)
	if err != nil {
		return nil
	}
	for _, e := range ready(b) {
		if !slices.ContainsFunc(own.Entries, func(other *task.Entry) bool { return other.Slug == e.Slug }) {
			lines = append(lines, i18n.F("%s is not in this drive's worktree, and waits for the next drive; "+
				"`belay drive drop` gives this one up", e.Slug))
		}
	}
	return lines
}

// A reportText builds a report, line by line.
type reportText struct{ strings.Builder }

func (out *reportText) line(format i18n.Text, args ...any) {
	fmt.Fprintln(out, i18n.F(format, args...))
}

func (out *reportText) wall(w *Wall) {
	if !strings.Contains(w.Cause, w.Evidence) {
		fmt.Fprintln(out, text.Indent(text.Head(w.Evidence, 10), "      "))
	}
	out.line("    To lift it: %s", w.Lift)
}

func (out *reportText) risks(j *Job) {
	for _, risk := range j.Risks {
		out.line("    risk: %s", risk)
	}
}

func (out *reportText) kept(dir string, files []string) {
	if len(files) > 0 {
		out.line("  The worktree %s is kept, since no commit holds: %s", dir, strings.Join(files, ", "))
	}
}

func (out *reportText) commit(j *Job) {
	if j.Gone {
		out.line("  no longer on the branch: %s %s", j.Commit[:10], j.Title)
		return
	}
	fmt.Fprintf(out, "  %s %s (%s)\n", j.Commit[:10], j.Title, i18n.F(tries(len(j.Tries)), len(j.Tries)))
	out.risks(j)
}

func (out *reportText) job(j *Job) {
	switch {
	case j.Commit != "":
		out.commit(j)
		if j.Side != "" {
			out.line("    What got stuck before is still on %s, with any edits of yours that were not committed then", j.Side)
		}
	case j.Wall != nil:
		out.line("  stuck: %s (%s)", j.Title, j.Wall.Error())
		out.wall(j.Wall)
		if j.Side != "" {
			out.line("    Its work is on %s", j.Side)
		}
		out.risks(j)
	}
}

// String words the report for a person.
func (r *Report) String() string {
	var out reportText
	switch commits := i18n.Count(r.commits(), "%d commit"); {
	case r.Done && len(r.Jobs) == 0:
		out.line("DONE: there was nothing to do")
	case r.Done:
		out.line("DONE: %s on %s, not pushed", commits, r.Branch)
	case r.Stopped:
		out.line("STOPPED after %s; `belay drive` goes on", commits)
	case r.commits() > 0:
		out.line("NOT DONE: %s on %s", commits, r.Branch)
	default:
		out.line("NOT DONE: nothing was committed")
	}
	for _, j := range r.Jobs {
		out.job(j)
		out.kept(j.Dir, j.Kept)
	}
	out.kept(r.Dir, r.Kept)
	if r.Wall != nil {
		out.line("  wall: %s", r.Wall.Error())
		out.wall(r.Wall)
	}
	for _, left := range r.Left {
		if !slices.Contains(r.stuck, left) {
			out.line("  left: %s", left)
		}
	}
	if r.Unapproved > 0 {
		out.line("  %s not approved, and so not driven: belay approve", i18n.Count(r.Unapproved, "%d task"))
	}
	spent := i18n.F("%d tokens", r.Spent.Tokens)
	if r.Spent.Cost > 0 {
		spent += fmt.Sprintf(" ($%.2f)", r.Spent.Cost)
	}
	if r.Rounds > 0 {
		out.line("Spent %s, %s and %s.", i18n.Count(r.Rounds, "%d round"), r.Elapsed.Round(time.Second), spent)
	} else if r.Done && r.commits() == 0 && len(r.Settings.Until) == 0 {
		out.line("No approved task is open. To plan some: belay drive 'REQUEST'")
	}
	if r.Done && r.commits() > 0 {
		out.line("Before a release, ask your agent to review the branch and to ship it: belay-review, belay-ship.")
	}
	if r.Last != nil {
		out.line("The last drive, begun %s, made %s on %s:", i18n.When(r.Last.Started),
			i18n.Count(r.Last.commits(), "%d commit"), r.Last.Branch)
		for _, j := range r.Last.Jobs {
			if j.Commit != "" {
				out.commit(j)
			}
		}
	}
	return strings.TrimSpace(out.String())
}

// tries is the format that counts n tries.
func tries(n int) i18n.Text {
	if n == 1 {
		return "%d try"
	}
	return "%d tries"
}

// StepWord is the step of an Event or a Job in the user's language.
func StepWord(step string) string { return i18n.T(i18n.Text(step)) }

// These are the words that the catalogue must hold for StepWord.
var _ = [...]i18n.Text{"plan", "judge", "agent", "check", "verdict", "checker", "refuted", "conflict", "committed",
	"stuck", "until", "wait", "branch"}
