package lifecycle

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task"
)

// A Hint is a commit that seems to finish a task. It proves nothing, and only prompts a question.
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
	var ids []string
	for line := range strings.Lines(d.subjects(ctx)) {
		if id, subject, _ := strings.Cut(line, " "); slices.ContainsFunc(open, namedBy(subject)) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	// Listing a commit's files costs git a diff, so only these are asked for.
	log, _ := d.Project.Repo.Ask(ctx,
		slices.Concat([]string{"log", "--no-walk=unsorted", "--format=%x00%h %s", "--name-only"}, ids, []string{"--"})...)
	for commit := range strings.SplitSeq(log, "\x00") {
		lines := strings.FieldsFunc(commit, func(r rune) bool { return r == '\n' })
		if len(lines) < 2 ||
			!slices.ContainsFunc(lines[1:], func(file string) bool { return !strings.HasPrefix(file, ".belay/") }) {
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

// subjects lists the last commits, a line each. They are cached until HEAD's
// reflog changes, so that starting a session need not run git.
func (d *Desk) subjects(ctx context.Context) string {
	var stamp string
	if info, err := os.Stat(filepath.Join(d.Project.Repo.GitDir, "logs", "HEAD")); err == nil {
		stamp = fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
	}
	path := d.Project.Path("subjects")
	kept, _ := os.ReadFile(path) // without it git is asked
	if log, ok := strings.CutPrefix(string(kept), stamp); ok && stamp != "" {
		return log
	}
	// Before the first commit git has no log, and there is nothing to hint at.
	log, err := d.Project.Repo.Ask(ctx, "log", "-30", "--no-merges", "--format=%h %s")
	if err == nil && stamp != "" {
		_ = store.WriteFile(path, []byte(stamp+log), 0o600)
	}
	return log
}

// namedBy tells which tasks a commit's subject names.
func namedBy(subject string) func(*task.Entry) bool {
	words := "-" + strings.Join(strings.FieldsFunc(strings.ToLower(subject), func(r rune) bool {
		return r < 0x80 && !isAlphanumeric(r)
	}), "-") + "-"
	return func(e *task.Entry) bool {
		// One short word, such as "login", is in too many subjects to mean a task.
		at := strings.Index(words, e.Slug)
		return at > 0 && strings.HasPrefix(words[at-1:], "-"+e.Slug+"-") &&
			(strings.Contains(e.Slug, "-") || len(words) <= len(e.Slug)+2)
	}
}

func isAlphanumeric(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' }

// Question puts a hint to a person.
func (h Hint) Question() string {
	return i18n.F("commit %s %q looks like the task %s, which is still open. Is it done?", h.Commit, h.Subject, h.Slug)
}
