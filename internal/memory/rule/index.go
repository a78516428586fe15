package rule

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// An Index is what hooks need of the book without opening the database.
type Index struct {
	// Revision changes with the book, and is empty when the book is.
	Revision string `json:"revision"`
	// Rules are those that carry a check or replace another.
	Rules []Rule `json:"rules"`
}

func indexPath(home store.Home) string { return home.Path("rules", "index.json") }

// ReadIndex returns the zero Index where nothing is stored.
func ReadIndex(home store.Home) (x Index, err error) {
	data, err := os.ReadFile(indexPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return x, nil
	} else if err == nil {
		err = json.Unmarshal(data, &x)
	}
	if err != nil {
		return Index{}, i18n.Errorf("rules are not enforced until the next prompt rebuilds %s: %w", indexPath(home), err)
	}
	return x, nil
}

func (c contents) index() (x Index) {
	if len(c.rules) == 0 && c.profile.empty() {
		return x
	}
	all, _ := json.Marshal(c.rows()) // plain data
	x.Revision = approval.Hash(string(all))
	for _, r := range c.rules {
		if r.Check != nil {
			r.Check = &Check{Kind: r.Check.Kind, Pattern: r.Check.Pattern, In: r.Check.In}
		}
		r.Quote = ""
		if r.Check != nil || r.Replaces != "" {
			x.Rules = append(x.Rules, r)
		}
	}
	return x
}

func (x Index) write(home store.Home) error {
	if x.Revision == "" {
		return os.RemoveAll(indexPath(home))
	}
	if _, err := home.Dir("rules"); err != nil {
		return err
	}
	data, _ := json.Marshal(x) // plain data
	return store.WriteFile(indexPath(home), data, 0o600)
}

// An Edition is a snapshot of the book.
type Edition struct {
	contents
	Revision string // as in an Index
}

// Brief is [Book.Brief] for the edition.
func (e Edition) Brief(at Reach, mode string) Brief { return e.brief(at, mode) }

// Profile is [Book.Profile] for the edition.
func (e Edition) Profile() Profile { return e.profile }

// Refresh reads the book, and rewrites an index that was lost, damaged or left by another database.
func (b *Book) Refresh() (e Edition, err error) {
	if e.contents, err = read(b.db); err != nil {
		return e, err
	}
	e.Revision = e.index().Revision
	if x, err := ReadIndex(b.home); err == nil && x.Revision == e.Revision {
		return e, nil
	}
	return e, b.commit(func(*contents) error { return nil })
}

// An Act is what an agent is about to do, or has said.
type Act struct {
	// Dir is where a Command starts, and Root is where globs do.
	Dir, Root      string
	Command, Reply string
	Changes        []Change
}

// A Change is text that would be put into a file, in place of Removed or of all of it.
type Change struct {
	Path, Added, Removed string
	Whole                bool
}

// Broken returns the rules at a place that the act breaks.
func (x Index) Broken(at Reach, act Act) (broken []Rule) {
	rules := slices.DeleteFunc(holding(x.Rules, at), func(r Rule) bool {
		return r.Check == nil || (r.Check.Kind == OnReply) != (act.Reply != "")
	})
	t := &trace{}
	if len(rules) > 0 && act.Command != "" {
		t = follow(act.Command, act.Dir)
	}
	changes := slices.Concat(t.changes, act.Changes)
	for _, r := range rules {
		var hit bool
		if r.Check.Kind == OnCommand {
			hit = runs(r.Check.Pattern, t.calls)
		} else if r.Check.Kind == OnReply || len(changes) > 0 {
			hit = r.finds(act, changes)
		}
		if hit {
			broken = append(broken, r)
		}
	}
	return broken
}

func (r Rule) finds(act Act, changes []Change) bool {
	match, err := r.Check.matcher()
	if err != nil { // it was verified when recorded
		return false
	}
	if r.Check.Kind == OnReply {
		return match(act.Reply)
	}
	return slices.ContainsFunc(changes, func(c Change) bool {
		path, inside := within(act.Root, c.Path)
		switch {
		case !inside && r.width() < 2:
			return false
		case r.Check.Kind == OnPath:
			return match(path)
		}
		return (r.Check.In == "" || matchPath(r.Check.In, path)) && c.adds(match)
	})
}

// within returns path relative to root, if it is under root.
func within(root, path string) (string, bool) {
	for _, spelling := range []func(string) string{filepath.Clean, resolved} {
		if rel, err := filepath.Rel(spelling(root), spelling(path)); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), true
		}
	}
	return filepath.ToSlash(path), false
}

// resolved follows links in as much of path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// adds reports whether the change leaves more matching lines than it found, so
// that keeping, moving or mending an old one breaks no rule.
func (c Change) adds(match func(string) bool) bool {
	count := func(s string) (n int) {
		for line := range strings.Lines(s) {
			if match(strings.TrimRight(line, "\r\n")) {
				n++
			}
		}
		return n
	}
	added := count(c.Added)
	if added > 0 && c.Whole {
		if info, err := os.Stat(c.Path); err == nil && info.Mode().IsRegular() {
			old, _ := os.ReadFile(c.Path) // what cannot be read has no old lines
			c.Removed = text.Decode(old)
		}
	}
	return added > count(c.Removed)
}
