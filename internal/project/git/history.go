package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// commit is a commit of the history, or an entry of HEAD's reflog with the
// commit that it led to.
type commit struct {
	id, author, subject string
	parents             []string
	authored, committed int64
	logged              int64  // reflog only
	action              string // reflog only: "commit (amend): subject"
}

func (c commit) parent() string {
	if len(c.parents) == 0 {
		return ""
	}
	return c.parents[0]
}

// identity is what a rebase leaves unchanged.
func (c commit) identity() string {
	return strconv.FormatInt(c.authored, 10) + " " + c.author + " " + c.subject
}

// mark names a reflog entry. Equal entries within one second share it.
func (c commit) mark() string {
	return digest(c.id + strconv.FormatInt(c.logged, 10) + c.action)[:16]
}

// verb is the part of a reflog message that git wrote: "rebase (pick)".
func (c commit) verb() string {
	if strings.HasPrefix(c.action, "pull") { // its arguments may hold a colon
		if end := strings.Index(c.action, "): "); end >= 0 {
			return c.action[:end+1]
		}
	}
	verb, _, _ := strings.Cut(c.action, ":")
	return verb
}

// makesCommit reports whether a reflog entry is of a new commit, and not of a move to one.
func (c commit) makesCommit() bool {
	verb := c.verb()
	return strings.HasPrefix(verb, "commit") || verb == "cherry-pick" || verb == "revert" || verb == "am"
}

func (r *Repo) log(ctx context.Context, args ...string) ([]commit, error) {
	out, err := r.git().run(ctx, slices.Concat([]string{"log", "-z", "--date=unix",
		"--format=%H%x00%P%x00%ae%x00%at%x00%ct%x00%s%x00%gd%x00%gs"}, args, []string{"--"})...)
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(text, "HEAD@{"), "}"), 10, 64)
		return n
	}
	var commits []commit
	for f := records(out); len(f) >= 8; f = f[8:] {
		commits = append(commits, commit{id: f[0], parents: strings.Fields(f[1]), author: f[2],
			authored: number(f[3]), committed: number(f[4]), subject: f[5], logged: number(f[6]), action: f[7]})
	}
	return commits, err
}

// reflog returns HEAD's reflog, oldest first. HEAD must not be unborn.
func (r *Repo) reflog(ctx context.Context) ([]commit, error) {
	entries, err := r.log(ctx, "--walk-reflogs", "HEAD")
	slices.Reverse(entries)
	return entries, err
}

// since returns the reflog entries made after the pin.
func since(reflog []commit, p Pin) []commit {
	if p.Mark == "" && p.Head == "" {
		return reflog
	}
	seen := 0
	for i, entry := range reflog {
		if entry.mark() == p.Mark {
			if seen++; seen == p.Repeats {
				return reflog[i+1:]
			}
		}
	}
	return slices.DeleteFunc(reflog, func(entry commit) bool { return entry.logged < p.Time })
}

// work is a commit made in this worktree since the pin.
type work struct {
	commit
	absorbed []commit // other people's commits that were amended or squashed into it
}

// ownWork tells the commits made here from those that came in.
type ownWork struct {
	store *Store
	made  []work
}

// find returns the work that c is, or is a rebased copy of.
func (o *ownWork) find(ctx context.Context, c commit) (work, bool) {
	if i := slices.IndexFunc(o.made, func(w work) bool { return w.id == c.id }); i >= 0 {
		return o.made[i], true
	}
	for _, w := range slices.Backward(o.made) {
		original := slices.ContainsFunc(w.absorbed, func(a commit) bool { return a.id == c.id })
		if len(c.parents) < 2 && !original && w.identity() == c.identity() && o.overlap(ctx, w.commit, c) {
			return work{c, w.absorbed}, true
		}
	}
	return work{}, false
}

// overlap reports whether two commits may change a file of the same name.
// Scripts make unrelated commits with one author, second and subject.
func (o *ownWork) overlap(ctx context.Context, a, b commit) bool {
	seen := map[string]bool{}
	for i, c := range []commit{a, b} {
		out, err := o.store.repo.git().run(ctx, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", c.id)
		if err != nil {
			return true
		}
		for _, name := range records(out) {
			if name = name[strings.LastIndex(name, "/")+1:]; i == 0 {
				seen[name] = true
			} else if seen[name] {
				return true
			}
		}
	}
	return false
}

// recall starts from commits that are known to have been made here.
func (o *ownWork) recall(ctx context.Context, ids []string) error {
	if err := checkIDs(ids...); err != nil || len(ids) == 0 {
		return err
	}
	commits, err := o.store.repo.log(ctx, append([]string{"--no-walk", "--no-merges", "--ignore-missing"}, ids...)...)
	for _, c := range commits {
		o.made = append(o.made, work{commit: c})
	}
	return err
}

// replay learns from reflog entries, the first of which followed previous.
func (o *ownWork) replay(ctx context.Context, previous commit, entries []commit) {
	for _, entry := range entries {
		verb := entry.verb()
		before, continues := o.find(ctx, previous)
		squashed := strings.HasSuffix(verb, "(fixup)") || strings.HasSuffix(verb, "(squash)")
		switch {
		case len(entry.parents) > 1:
		case verb == "commit (amend)", squashed && len(o.made) > 0:
			if !continues && previous.id != "" {
				before.absorbed = []commit{previous}
			}
			o.made = append(o.made, work{entry, before.absorbed})
		case strings.HasSuffix(verb, "(reword)") && continues && previous.authored == entry.authored:
			o.made = append(o.made, work{entry, before.absorbed})
		case entry.makesCommit():
			o.made = append(o.made, work{commit: entry})
		default:
			if w, ok := o.find(ctx, entry); ok {
				o.made = append(o.made, w)
			}
		}
		previous = entry
	}
}

// guess stands in for a missing reflog: what the user committed after the pin
// counts as made here.
func (o *ownWork) guess(ctx context.Context, p Pin, commits []commit) {
	// Without an identity git refuses to commit, so an error means no commits.
	ident, _ := o.store.repo.git().line(ctx, "var", "GIT_AUTHOR_IDENT")
	for _, c := range commits {
		if len(c.parents) < 2 && max(c.authored, c.committed) >= p.Time && strings.Contains(ident, "<"+c.author+">") {
			o.made = append(o.made, work{commit: c})
		}
	}
}

// nextDoor finds the commits made since the pin in another worktree of this
// clone, which may be gone by now, and its reflog with it. They are the user's
// new commits that HEAD never stood on when they were made and that no fetch brought.
func (o *ownWork) nextDoor(ctx context.Context, p Pin, commits, reflog []commit) error {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c commit) bool {
		_, own := o.find(ctx, c)
		return own || c.authored < p.Time || slices.ContainsFunc(reflog, func(entry commit) bool {
			return entry.identity() == c.identity() && strings.HasPrefix(entry.verb(), "commit")
		})
	})
	if len(commits) == 0 {
		return nil
	}
	repo := o.store.repo
	fetched := []string{"--ignore-missing", "HEAD", "--not", "--remotes", "FETCH_HEAD"}
	for _, entry := range reflog {
		// A pull that merges or rebases ends on a commit of its own.
		if verb := entry.verb(); strings.HasPrefix(verb, "pull") && entry.logged >= p.Time &&
			!strings.HasSuffix(verb, "(pick)") && !strings.HasSuffix(verb, "(finish)") {
			if fetched = append(fetched, entry.id); len(entry.parents) > 1 {
				fetched[len(fetched)-1] = entry.parents[1]
			}
		}
	}
	local, err := repo.log(ctx, append(fetched, "--since=@"+strconv.FormatInt(p.Time, 10)+" +0000")...)
	if err != nil {
		return err
	}
	// A branch that was pushed still has its reflog.
	onBranches, err := repo.log(ctx, "--walk-reflogs", "--branches", "--grep-reflog=^commit", "--max-count=1000")
	local = append(local, onBranches...)
	o.guess(ctx, p, slices.DeleteFunc(commits, func(c commit) bool {
		return !slices.ContainsFunc(local, func(made commit) bool { return made.id == c.id })
	}))
	return err
}
