package turn

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/project/git"
)

// A Work is what some turns changed, told apart from what the person changed before, between and after them.
// It leaves out belay's own folder.
type Work struct {
	// Now is the snapshot of the working tree, and Files has its entries.
	Now   git.Tree
	Files map[string]git.Entry

	trees  *git.Store
	edits  map[string][]git.Edit // oldest first
	hidden map[string]bool
	// first has the files of the commit that the first turn began on.
	first map[string]git.Entry
	// surfaced are the person's files that a turn only brought into view, as by a change to .gitignore.
	surfaced map[string]bool
}

// WorkOf gathers the changes of turns, given in order, that did not overlap. An open one lasts until now.
func (l *List) WorkOf(ctx context.Context, turns []Turn) (w *Work, err error) {
	w = &Work{trees: l.Trees, edits: map[string][]git.Edit{}, hidden: map[string]bool{}, surfaced: map[string]bool{}}
	if w.Now, err = l.Trees.Snapshot(ctx); err != nil {
		return nil, err
	}
	if w.Files, err = l.Trees.Entries(ctx, w.Now); err != nil || len(turns) == 0 {
		return w, err
	}
	for _, t := range turns {
		if err := w.add(ctx, t); err != nil {
			return nil, err
		}
	}
	w.first, err = w.filesOf(ctx, turns[0].Start.Head)
	return w, err
}

func (w *Work) filesOf(ctx context.Context, commit string) (map[string]git.Entry, error) {
	tree, err := w.trees.TreeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	return w.trees.Entries(ctx, tree)
}

func (w *Work) add(ctx context.Context, t Turn) error {
	for _, name := range t.Hidden {
		w.hidden[name] = true
	}
	end := cmp.Or(t.End.Tree, w.Now)
	edits, err := w.trees.Edits(ctx, t.Start.Tree, end)
	if err != nil && (!w.trees.Has(ctx, t.Start.Tree) || !w.trees.Has(ctx, end)) {
		return ctx.Err() // its snapshots have expired, so its changes pass to the person
	}
	for name, e := range edits {
		switch {
		case strings.HasPrefix(name, ".belay/"):
		case w.surfaced[name] || e.Old.ID == "" && w.wasHidden(name):
			w.surfaced[name] = true
		default:
			w.edits[name] = append(w.edits[name], e)
		}
	}
	return err
}

func (w *Work) wasHidden(name string) bool {
	return name != "." && (w.hidden[name] || w.wasHidden(path.Dir(name)))
}

// Changed lists the files that the turns changed.
func (w *Work) Changed() []string { return slices.Sorted(maps.Keys(w.edits)) }

// Surfaced lists the person's files that were hidden from snapshots until one of the turns.
func (w *Work) Surfaced() []string { return slices.Sorted(maps.Keys(w.surfaced)) }

// alone reports whether nothing but the turns has changed a file since the first commit.
func (w *Work) alone(name string) bool {
	at := w.first[name]
	for _, e := range w.edits[name] {
		if e.Old != at {
			return false
		}
		at = e.New
	}
	return at == w.Files[name]
}

// after drops the edits that a version of their file holds already.
func after(edits []git.Edit, version git.Entry) []git.Edit {
	for i, e := range slices.Backward(edits) {
		if e.New == version {
			return edits[i+1:]
		} else if e.Old == version {
			return edits[i:]
		}
	}
	return edits
}

func (w *Work) apply(ctx context.Context, edits []git.Edit, to git.Entry) (_ git.Entry, clean bool, err error) {
	for _, e := range edits {
		if to, clean, err = w.trees.Apply(ctx, e, to); !clean {
			return to, false, err
		}
	}
	return to, true, nil
}

// Onto returns the files that change when the work, and nothing of the person's, is put onto a
// commit. tangled lists the files in which the two cannot be told apart.
func (w *Work) Onto(ctx context.Context, commit string) (files map[string]git.Entry, tangled []string, err error) {
	base, err := w.filesOf(ctx, commit)
	if err != nil {
		return nil, nil, err
	}
	files = map[string]git.Entry{}
	for _, name := range w.Changed() {
		was, now := base[name], w.Files[name]
		result, clean := now, true
		if now != was && !w.alone(name) {
			result, clean, err = w.share(ctx, name, was)
		}
		switch {
		case err != nil:
			return nil, nil, err
		case !clean:
			tangled = append(tangled, name)
		case result != was:
			files[name] = result
		}
	}
	return files, tangled, nil
}

// share makes the turns' edits to a version of a file. They must all still be in the working tree.
func (w *Work) share(ctx context.Context, name string, was git.Entry) (result git.Entry, clean bool, err error) {
	if result, clean, err = w.apply(ctx, after(w.edits[name], was), was); !clean || result == was {
		return result, clean, err
	}
	again, clean, err := w.trees.Apply(ctx, git.Edit{Old: was, New: result}, w.Files[name])
	return result, clean && again == w.Files[name], err
}

// A TakeBack removes a Work from the working tree, and keeps the person's changes around it.
type TakeBack struct {
	// Conflicts lists the files in which the person has changed the same lines since.
	Conflicts []string

	work  *Work
	files map[string]git.Entry
}

// TakeBack plans to take the work out of the working tree, but for the part that a commit holds. It writes nothing.
func (w *Work) TakeBack(ctx context.Context, commit string) (*TakeBack, error) {
	kept, err := w.filesOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	back := &TakeBack{work: w, files: map[string]git.Entry{}}
	for _, name := range w.Changed() {
		result, clean, err := w.without(ctx, name, kept[name])
		switch {
		case err != nil:
			return nil, err
		case !clean:
			back.Conflicts = append(back.Conflicts, name)
		case result != w.Files[name]:
			back.files[name] = result
		}
	}
	return back, nil
}

func (w *Work) without(ctx context.Context, name string, kept git.Entry) (_ git.Entry, clean bool, err error) {
	edits, now := w.edits[name], w.Files[name]
	committed := kept != w.first[name]
	switch {
	case w.alone(name) || committed && now == kept:
		return kept, true, nil
	case now == edits[0].Old:
		return now, true, nil
	case committed:
		edits = after(edits, kept)
	}
	var reversed []git.Edit
	for _, e := range slices.Backward(edits) {
		reversed = append(reversed, git.Edit{Old: e.New, New: e.Old})
	}
	return w.apply(ctx, reversed, now)
}

// Do changes the files, or none if there are Conflicts. It returns the files that it had to leave as
// they are. Among those is each that no snapshot holds, such as a large or secret one that git does not track.
func (b *TakeBack) Do(ctx context.Context) (left []string, err error) {
	if len(b.Conflicts) > 0 {
		return b.Conflicts, nil
	}
	return b.work.trees.Rewrite(ctx, b.work.Now, b.files)
}
