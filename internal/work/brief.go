package work

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/text"
	"github.com/belay/belay/internal/verdict"
)

// Standing is how a task's case stood at the last check, if that still holds.
func Standing(e *task.Entry, i int) verdict.Standing {
	if e.Proof == nil || e.Stale || i >= len(e.Proof.Standings) {
		return verdict.NotProved
	}
	return verdict.Standing(e.Proof.Standings[i])
}

// Brief tells an agent what a task is for, and which cases are still open.
func Brief(e *task.Entry) string {
	const budget = 2500
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", text.Cut(e.Title, 200), e.File)
	if e.Goal != "" {
		fmt.Fprintln(&out, lang.F("Goal: %s", text.Cut(e.Goal, 600)))
	}
	open := 0
	for i, c := range e.Cases {
		if standing := Standing(e, i); standing == verdict.Verified || standing == verdict.Reviewed {
			continue
		}
		if open++; open == 1 {
			out.WriteString(lang.T("Open cases:\n"))
		}
		if out.Len() > budget {
			out.WriteString(lang.T("More are in the file.\n"))
			break
		}
		fmt.Fprintf(&out, "%d. %s\n", i+1, text.Cut(c.String(), 300))
	}
	if open == 0 {
		out.WriteString(lang.T("Every case is proved; seal it with belay's task tool (done).\n"))
	}
	return text.Plain(strings.TrimSpace(out.String()))
}

// A Hint is a commit that seems to finish a task. It only raises the question.
type Hint struct {
	Slug    string `json:"slug"`
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
}

// Hints finds recent commits that name an open task and change more than its plan.
func (d *Desk) Hints(ctx context.Context, b *task.Board) (hints []Hint) {
	open := b.With(task.Planned, task.Approved, task.Blocked)
	if len(open) == 0 {
		return nil
	}
	// Before the first commit git has no log, and there is nothing to hint at.
	log, _ := d.Project.Repo.Ask(ctx, "log", "-30", "--no-merges", "--format=%h %s")
	var ids []string
	for line := range strings.Lines(log) {
		if id, subject, _ := strings.Cut(line, " "); slices.ContainsFunc(open, namedBy(subject)) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	// Listing a commit's files costs git a diff, so only these are asked for.
	log, _ = d.Project.Repo.Ask(ctx, slices.Concat([]string{"log", "--no-walk=unsorted", "--format=%x00%h %s", "--name-only"}, ids, []string{"--"})...)
	for commit := range strings.SplitSeq(log, "\x00") {
		lines := strings.FieldsFunc(commit, func(r rune) bool { return r == '\n' })
		if len(lines) < 2 || !slices.ContainsFunc(lines[1:], func(file string) bool { return !strings.HasPrefix(file, ".belay/") }) {
			continue
		}
		id, subject, _ := strings.Cut(lines[0], " ")
		named := namedBy(subject)
		for _, e := range open {
			if named(e) {
				hints = append(hints, Hint{e.Slug, id, text.Cut(text.Line(subject), 120)})
			}
		}
		open = slices.DeleteFunc(open, named)
	}
	return hints
}

// namedBy tells which tasks a commit's subject names.
func namedBy(subject string) func(*task.Entry) bool {
	words := "-" + strings.Join(strings.FieldsFunc(strings.ToLower(subject), func(r rune) bool { return r < 0x80 && !isAlphanumeric(r) }), "-") + "-"
	return func(e *task.Entry) bool {
		// One short word, such as "login", is in too many subjects to mean a task.
		at := strings.Index(words, e.Slug)
		return at > 0 && strings.HasPrefix(words[at-1:], "-"+e.Slug+"-") && (strings.Contains(e.Slug, "-") || len(words) <= len(e.Slug)+2)
	}
}

func isAlphanumeric(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' }

// Question puts a hint to a person.
func (h Hint) Question() string {
	return lang.F("commit %s %q looks like the task %s, which is still open. Is it done?", h.Commit, h.Subject, h.Slug)
}
