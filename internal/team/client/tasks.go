package client

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/team/wire"
)

// publish sends where the worktree's tasks stand. Plans and proof stay here.
func (x *exchange) publish(ctx context.Context, p *project.Project) error {
	d, err := lifecycle.Open(p)
	if err != nil {
		return err
	}
	b, err := d.Tasks.Board(d.Checker.Since(ctx))
	if err != nil {
		return err
	}
	for entries := range slices.Chunk(b.Entries, wire.MaxChanges) {
		standing := wire.Standing{Key: x.key, Name: x.name, Space: x.space}
		for _, e := range entries {
			standing.Tasks = append(standing.Tasks, standingOf(e))
		}
		if err := x.login.call(ctx, http.MethodPost, "tasks/standing", standing, nil); err != nil {
			return err
		}
		x.report.Tasks += len(entries)
	}
	for items := range slices.Chunk(followUps(d, b), wire.MaxChanges) {
		proposals := wire.Proposals{Project: x.space, Items: items}
		if err := x.login.call(ctx, http.MethodPost, "tasks/proposals", proposals, nil); err != nil {
			return err
		}
	}
	return nil
}

// followUps names the documents that the daily scan found changed since their
// tasks were made. The words are English in every clone, since the server knows
// a proposal by its title.
func followUps(d *lifecycle.Desk, b *task.Board) (items []wire.Proposal) {
	specs := d.Tasks.Specs()
	for _, e := range b.Entries {
		told := specs.Told[e.Source]
		if told == "" || told == specs.Taken[e.Source] || specs.Taken[e.Source] == "" || e.State == task.Dropped {
			continue
		}
		content, err := lifecycle.ReadPlan(os.DirFS(d.Project.Repo.Root), e.Source)
		if err == nil && task.SpecHash(content) == told {
			items = append(items, wire.Proposal{Title: "Follow up: " + standingOf(e).Title, SpecRef: e.Source, Version: told,
				Detail: "The document has changed since the task " + e.Slug + " was made from it."})
		}
	}
	return items
}

func standingOf(e *task.Entry) wire.Task {
	t := wire.Task{Slug: e.Slug, Title: text.Cut(secret.Mask(e.Title), 120), State: "queued", Parent: e.Parent,
		Priority: strconv.Itoa(e.Priority), Note: text.Cut(secret.Mask(e.Reason), 300), Cases: len(e.Cases)}
	switch {
	case e.State == task.Active, e.State == task.Verified, e.State == task.Claimed:
		t.State = "active"
	case e.State == task.Blocked, !e.Open():
		t.State = string(e.State)
	case e.DeferredFrom != "":
		t.State = "deferred"
	}
	for i := range e.Cases {
		if e.State == task.Done || lifecycle.Standing(e, i) == verdict.Verified {
			t.Proven++
		}
	}
	return t
}

// offerCommits sends the subjects of the user's own last commits, but only while
// the board has a task in progress that one could finish.
func (x *exchange) offerCommits(ctx context.Context, repo *git.Repo) error {
	var board struct{ Tasks []struct{ Slug string } }
	inProgress := "tasks?status=doing&project_id=" + url.QueryEscape(x.space)
	if err := x.login.call(ctx, http.MethodGet, inProgress, nil, &board); err != nil {
		return err
	}
	if !slices.ContainsFunc(board.Tasks, func(t struct{ Slug string }) bool { return t.Slug == "" }) {
		return nil
	}
	ident, identErr := repo.Ask(ctx, "var", "GIT_AUTHOR_IDENT")
	from, to := strings.IndexByte(ident, '<'), strings.IndexByte(ident, '>')
	hasEmail := identErr == nil && from >= 0 && to > from
	if head, err := repo.Head(ctx); err != nil || head == "" || !hasEmail {
		return err // without a commit or an identity, there is nothing to offer
	}
	log, err := repo.Ask(ctx, "log", "--no-show-signature", "--no-merges", "-50", "--since=30.days", "--fixed-strings",
		"--author="+ident[from:to+1], "--format=%H %at %s", "HEAD", "--")
	if err != nil {
		return err
	}
	own := wire.Commits{Project: x.space}
	for line := range strings.Lines(log) {
		if parts := strings.SplitN(strings.TrimSpace(line), " ", 3); len(parts) == 3 {
			at, _ := strconv.ParseInt(parts[1], 10, 64) // git's own number
			own.Commits = append(own.Commits,
				wire.Commit{SHA: parts[0], At: time.Unix(at, 0), Subject: text.Cut(secret.Mask(parts[2]), 200)})
		}
	}
	return x.login.call(ctx, http.MethodPost, "tasks/commits", own, nil)
}
