package check

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// A History knows what agent sessions did in the worktree.
type History interface {
	// Authors names the sessions that wrote a path within a time, and Nobody
	// if someone else did.
	Authors(path string, from, to time.Time) []string
	// Turns lists the working tree as each session found it when it began to
	// write, oldest first.
	Turns(since time.Time) []Moment
	// Untouched keeps the paths that no tool call can have written between two
	// moments. A job that a call left running after since may still run.
	Untouched(paths []string, since time.Time, from, to Moment) []string
	// Unclaimed keeps the paths that no call which is known to have run can have
	// been the last to write between two moments.
	Unclaimed(paths []string, from, to Moment) []string
}

// A Moment is the working tree at a time.
type Moment struct {
	Tree git.Tree
	At   time.Time
	// Took is how long after At a change can still have got into Tree.
	Took time.Duration
}

// End is the latest time that the moment can show.
func (m Moment) End() time.Time { return m.At.Add(m.Took) }

// blame gives each open finding an owner. A finding keeps the owner that it got
// when first seen. A new one belongs to whoever wrote the files that changed in
// the stretch where it appeared; if that is several, their files are tried apart.
func (t *trial) blame(ctx context.Context, was state, findings []Finding) (_ map[string]string, err error) {
	if !slices.ContainsFunc(findings, Finding.Open) {
		return nil, nil
	}
	if t.history, err = t.req.History(was.SeenAt); err != nil {
		return nil, err
	}
	moments := []Moment{was.seen()}
	if was.SeenTree == "" || !t.trees.Has(ctx, was.SeenTree) {
		moments[0].Tree = t.base
	}
	turns := t.history.Turns(was.SeenAt)
	for _, turn := range turns[max(0, len(turns)-3):] {
		if last := moments[len(moments)-1]; turn.Tree != last.Tree && turn.Tree != t.current && t.trees.Has(ctx, turn.Tree) {
			moments = append(moments, turn)
		}
	}
	moments = append(moments, Moment{Tree: t.current, At: time.Now()})

	owners := map[string]string{}
	for _, f := range filter(findings, Finding.Open) {
		owner, known := was.Owners[f.Key()]
		if f.OfGoal() {
			owner = f.Owner
		} else if !known && f.Blocks() {
			if owner, err = t.ownerOf(ctx, f, moments); err != nil {
				return nil, err
			}
		}
		owners[f.Key()] = owner
	}
	return owners, nil
}

func (t *trial) ownerOf(ctx context.Context, f Finding, moments []Moment) (string, error) {
	last := len(moments) - 1
	for ; last > 1; last-- {
		earlier, err := t.try(ctx, moments[last-1].Tree, f)
		if err != nil {
			return "", err
		}
		if !earlier.brings(f) {
			break
		}
	}
	from, to := moments[last-1], moments[last]
	files, err := t.byAuthor(ctx, from, to)
	if err != nil {
		return "", err
	}
	switch authors := slices.Sorted(maps.Keys(files)); {
	case len(authors) == 1:
		return authors[0], nil
	case len(authors) == 0 || len(authors) > 6:
		return "", nil
	default:
		return t.culprit(ctx, f, from.Tree, to.Tree, authors, files)
	}
}

// byAuthor groups the files that changed between two moments. Those that
// several wrote are under the empty name.
func (t *trial) byAuthor(ctx context.Context, from, to Moment) (map[string][]string, error) {
	if files, ok := t.authored[from]; ok {
		return files, nil
	}
	changes, err := t.trees.Diff(ctx, from.Tree, to.Tree)
	if err != nil {
		return nil, err
	}
	files := map[string][]string{}
	for _, c := range changes {
		author := ""
		if authors := t.history.Authors(c.Path, from.At, to.At); len(authors) == 1 {
			author = authors[0]
		}
		files[author] = append(files[author], c.Path)
		if c.From != "" {
			files[author] = append(files[author], c.From)
		}
	}
	// Prose is the cause only where nothing else changed.
	withCode := maps.Clone(files)
	maps.DeleteFunc(withCode, func(_ string, paths []string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			return !runner.IsInert(path) || runner.IsTestSide(path, t.now, t.cfg.TestFiles)
		})
	})
	if len(withCode) > 0 {
		files = withCode
	}
	t.authored[from] = files
	return files, nil
}

// try runs f's check on a tree, once for all findings.
func (t *trial) try(ctx context.Context, tree git.Tree, f Finding) (_ *run, err error) {
	key := [2]string{string(tree), f.Check}
	if t.tried[key] == nil {
		t.tried[key], err = t.on(ctx, tree, t.pairOf(f.Check).after.check, i18n.T("finding whose edit it was"))
	}
	return t.tried[key], err
}

// brings is shows for a tree that may be half done, where a test can be absent
// only because nothing builds.
func (r *run) brings(f Finding) bool {
	return r.shows(f) && (f.Kind != Removed || len(r.Broken) == 0)
}

// culprit finds the one author whose files alone bring f about, or failing
// that, the one without whose files it is gone.
func (t *trial) culprit(
	ctx context.Context, f Finding, before, after git.Tree, authors []string, files map[string][]string,
) (string, error) {
	for _, test := range []struct {
		onto, from git.Tree
		guilty     func(*run) bool
	}{
		{before, after, func(r *run) bool { return r.brings(f) }},
		{after, before, func(r *run) bool { return r.sign(f) == "passed" }},
	} {
		var guilty []string
		for _, author := range authors {
			tree, err := t.trees.Overlay(ctx, test.onto, test.from, files[author], nil)
			if err != nil {
				return "", err
			}
			ran, err := t.try(ctx, tree, f)
			if err != nil {
				return "", err
			}
			if test.guilty(ran) {
				guilty = append(guilty, author)
			}
		}
		if len(guilty) == 1 {
			return guilty[0], nil
		}
	}
	return "", nil
}
