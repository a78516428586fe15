package board

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

const candidateSchema = `CREATE TABLE board_candidates (
	account TEXT NOT NULL, task TEXT NOT NULL, sha TEXT NOT NULL, subject TEXT NOT NULL, at BIGINT NOT NULL,
	PRIMARY KEY (account, task))`

// A Candidate is a task in progress that a commit may have finished. Only a
// person's yes makes it done.
type Candidate struct {
	Task    string `json:"task_id"`
	Title   string `json:"title"`
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// awaitsCommit reports whether a commit could finish the task. belay's own tasks,
// which have a slug, are finished by their cases instead.
func (t Task) awaitsCommit() bool { return t.Status == "doing" && t.Slug == "" }

// finishes reports whether a subject names a task, or holds two thirds of its title's terms.
func finishes(subject string, said []string, t Task, title []string) bool {
	if slices.Contains(said, "wip") || strings.HasPrefix(subject, "Revert ") || strings.HasPrefix(subject, "fixup!") {
		return false
	}
	held := 0
	for _, term := range title {
		if slices.Contains(said, term) {
			held++
		}
	}
	return strings.Contains(subject, t.ID) || held >= 2 && 3*held >= 2*len(title)
}

// takeCommits keeps, for each task in progress, the caller's newest commit that fits it. It stores no other.
func (b *Board) takeCommits(c *api.Call) (any, error) {
	var in wire.Commits
	if err := cmp.Or(c.Decode(&in), c.Batch(len(in.Commits))); err != nil {
		return nil, err
	}
	space, err := b.writable(c, in.Project)
	if err != nil {
		return nil, err
	}
	said := make([][]string, len(in.Commits))
	for i := range in.Commits {
		commit := &in.Commits[i]
		if n := len(commit.SHA); n < 7 || n > 64 || strings.Trim(commit.SHA, "0123456789abcdef") != "" || commit.At.IsZero() {
			return nil, api.Invalid("commit %d needs a sha of 7 to 64 hex digits, and its time as at", i+1)
		}
		if err := clean(field{"subject", &commit.Subject, maxLabel}); err != nil {
			return nil, err
		}
		said[i] = rank.Terms(commit.Subject)
	}
	tasks, err := b.list(c.Context(), space.ID)
	if err != nil {
		return nil, err
	}
	err = b.db.Tx(c.Context(), func(tx *sql.Tx) error {
		for _, t := range tasks {
			if !t.awaitsCommit() {
				continue
			}
			title := slices.Compact(slices.Sorted(slices.Values(rank.Terms(t.Title))))
			for i, commit := range slices.Backward(in.Commits) {
				if commit.At.Unix() < t.Created.Unix() || !finishes(commit.Subject, said[i], t, title) {
					continue
				}
				if _, err := tx.ExecContext(c.Context(),
					`INSERT INTO board_candidates VALUES ($1, $2, $3, $4, $5) ON CONFLICT (account, task)
					DO UPDATE SET sha = $3, subject = $4, at = $5 WHERE board_candidates.at <= $5`,
					c.Account.ID, t.ID, commit.SHA, commit.Subject, commit.At.Unix()); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found, err := b.Candidates(c.Context(), c.Account, space)
	return object{"done_candidates": found}, err
}

// Candidates returns the tasks that a's commits may have finished. It leaves out a
// commit that the task's detail already names: the user has put it off, or has
// closed the task with it before.
func (b *Board) Candidates(ctx context.Context, a account.Account, space account.Space) ([]Candidate, error) {
	var matched []Candidate
	const query = `SELECT c.task, c.sha, c.subject FROM board_candidates c JOIN board_tasks t ON t.id = c.task
		WHERE c.account = $1 AND t.space = $2 ORDER BY t.place`
	err := store.EachContext(ctx, b.db, func(rows *sql.Rows) error {
		var c Candidate
		err := rows.Scan(&c.Task, &c.SHA, &c.Subject)
		matched = append(matched, c)
		return err
	}, query, a.ID, space.ID)
	found := []Candidate{}
	for _, c := range matched {
		t, err := readTask(ctx, b.db, c.Task)
		if err != nil {
			return nil, err
		}
		c.Title = t.Title
		if t.awaitsCommit() && !strings.Contains(t.Detail, c.SHA[:7]) {
			found = append(found, c)
		}
	}
	return found, err
}
