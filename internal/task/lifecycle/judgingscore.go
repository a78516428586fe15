package lifecycle

import (
	"context"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/judge"
)

// A Score is a model's grade for a finished task.
type Score struct {
	Slug  string `json:"slug"`
	Grade string `json:"grade"` // compliant, violated or unscored
	judge.Opinion
}

// Score grades the named finished tasks, or all of them, with one call each.
func (d *Desk) Score(ctx context.Context, names []string, j Judging) ([]Score, error) {
	b, err := d.Board(ctx)
	if err != nil {
		return nil, err
	}
	var done []*task.Entry
	for _, name := range names {
		e, err := b.Find(name)
		if err != nil {
			return nil, err
		} else if e.State != task.Done {
			return nil, refuse("%s is not done; `belay judge check` reads work that is under way", e.Slug)
		}
		done = append(done, e)
	}
	if len(names) == 0 {
		done = b.With(task.Done)
	}
	asked, err := d.judge(j)
	if err != nil {
		return nil, err
	}
	scores := []Score{}
	for _, e := range done {
		s := Score{Slug: e.Slug, Grade: "unscored"}
		if s.Opinion, err = d.score(ctx, asked, e.Task); err != nil {
			s.Opinion = judge.NotJudged(err.Error())
		} else if len(s.Points) > 0 {
			s.Grade = "violated"
		} else if s.Judged {
			s.Grade = "compliant"
		}
		scores = append(scores, s)
	}
	return scores, ctx.Err()
}

// score grades the change from the receipt's base to the commit that filed the task as done, or else to the
// working tree. It reads from git, because snapshots expire and other clones lack them.
func (d *Desk) score(ctx context.Context, asked *judge.Judge, t *task.Task) (o judge.Opinion, err error) {
	repo, trees := d.Project.Repo, d.Checker.Trees()
	var end git.Tree
	// An error means that there is no commit yet.
	filed, _ := repo.Ask(ctx, "log", "-1", "--format=%H", "--no-renames", "--diff-filter=A", "--", ":(literal)"+t.File)
	if filed = strings.TrimSpace(filed); filed == "" {
		end, err = trees.Snapshot(ctx)
	} else if then, readErr := repo.Ask(ctx, "cat-file", "blob", filed+":"+t.File); readErr != nil {
		return o, readErr
	} else if t, err = task.Parse(t.File, []byte(then)); err == nil {
		end, err = trees.TreeOf(ctx, filed)
	}
	if err != nil {
		return o, err
	}
	_, rest, ok := strings.Cut(t.Receipt, "- Base: ")
	if !ok {
		return judge.NotJudged(i18n.T("its receipt names no base")), nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	commit := ""
	if ref, ok := strings.CutPrefix(line, "commit "); ok {
		if commit, err = repo.Resolve(ctx, ref); err != nil {
			return o, err
		}
	}
	base, err := trees.TreeOf(ctx, commit)
	if err != nil {
		return o, err
	}
	source, err := judge.OpenSource(ctx, repo, trees, end)
	if err != nil {
		return o, err
	}
	defer source.Close()
	return asked.Score(ctx, source, base, planOf(t))
}
