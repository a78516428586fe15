package board

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

// refOf is the same for a file name however a machine composes its letters.
func refOf(kind, name string) string { return kind + ":" + norm.NFC.String(name) }

// cleanScanned checks item i of what a scan found in the specs.
func cleanScanned(i int, title, specRef *string, body field) error {
	*title = strings.TrimSpace(*title)
	if *title == "" || strings.TrimSpace(*specRef) == "" {
		return api.Invalid("item %d needs a title and a spec_ref", i+1)
	}
	return clean(field{"title", title, maxLabel}, field{"spec_ref", specRef, maxLabel}, body)
}

// syncSpecs keeps one task for each document. A spec says nothing of progress,
// so a new task is todo and a known one keeps its status.
func (b *Board) syncSpecs(c *api.Call) (any, error) {
	var in struct {
		Project string `json:"project_id"`
		Items   []struct {
			Title    string  `json:"title"`
			SpecRef  string  `json:"spec_ref"`
			SpecHTML *string `json:"spec_html"`
		} `json:"items"`
	}
	if err := cmp.Or(c.Decode(&in), c.Batch(len(in.Items))); err != nil {
		return nil, err
	}
	space, err := b.writable(c, in.Project)
	if err != nil {
		return nil, err
	}
	for i := range in.Items {
		item := &in.Items[i]
		if err := cleanScanned(i, &item.Title, &item.SpecRef, field{"spec_html", item.SpecHTML, maxSpec}); err != nil {
			return nil, err
		}
	}
	var created int
	err = b.change(c, space, func(t *tree) error {
		before := len(t.parents)
		for _, item := range in.Items {
			ref := refOf("spec", item.SpecRef)
			task, err := t.find(ref, "spec")
			if err != nil {
				return err
			}
			if item.SpecHTML != nil && task.outdatedBy(*item.SpecHTML) {
				if err := t.proposeRevisit(task); err != nil {
					return err
				}
			}
			task.Title, task.SpecRef, task.SpecHTML = item.Title, item.SpecRef, *cmp.Or(item.SpecHTML, &task.SpecHTML)
			if err := t.save(&task, ref); err != nil {
				return err
			}
		}
		created = len(t.parents) - before
		return nil
	})
	return object{"created": created, "updated": len(in.Items) - created}, err
}

// statusOf gives the column for the state of a local task, or "".
func statusOf(state string) string {
	switch state {
	case "queued", "planned", "approved", "deferred":
		return "todo"
	case "active", "verified":
		return "doing"
	case "blocked", "done", "dropped":
		return state
	}
	return ""
}

// publish stores the state of a machine's tasks.
func (b *Board) publish(c *api.Call) (any, error) {
	var in wire.Standing
	if err := cmp.Or(c.Decode(&in), c.Batch(len(in.Tasks))); err != nil {
		return nil, err
	}
	for i := range in.Tasks {
		s := &in.Tasks[i]
		if s.Slug == "" || statusOf(s.State) == "" {
			return nil, api.Invalid("task %d needs a slug, and a state: queued, active, blocked, deferred, done or dropped", i+1)
		}
		err := clean(
			field{"slug", &s.Slug, maxLabel}, field{"parent", &s.Parent, maxLabel}, field{"title", &s.Title, maxLabel},
			field{"priority", &s.Priority, maxLabel}, field{"note", &s.Note, maxDetail})
		if err != nil {
			return nil, err
		}
	}
	space, err := b.publishedTo(c, in)
	if err != nil {
		return nil, err
	}
	var done published
	err = b.change(c, space, func(t *tree) (err error) {
		done, err = t.publish(in.Tasks)
		return err
	})
	return done, err
}

func (b *Board) publishedTo(c *api.Call, in wire.Standing) (account.Space, error) {
	if in.Space != "" {
		return b.writable(c, in.Space)
	}
	if in.Key == "" {
		return account.Space{}, api.Invalid("give the project's key or space")
	}
	space, err := b.accounts.SpaceFor(c.Context(), c.Account, in.Key, true)
	if err != nil {
		return space, err
	}
	return space, space.Writable()
}

type published struct {
	Project string   `json:"project_id"`
	Changed int      `json:"changed"`
	Orphans []string `json:"orphans"` // slugs whose parent is unknown, or would close a cycle or nest too deep
}

// behind reports whether s is older than what the board has. If s has no time, it
// is older when it says that the task waits but someone else has started it: every
// clone has the task's file, and only one does the work.
func (t *tree) behind(s wire.Task, known Task) bool {
	if s.Updated.IsZero() {
		return statusOf(s.State) == "todo" && known.Status != "todo" && known.UpdatedBy != t.author
	}
	return s.Updated.Before(known.Standing)
}

// publish applies the states that are not behind. A bad parent does not hold up the other tasks.
func (t *tree) publish(standings []wire.Task) (published, error) {
	done := published{Project: t.space, Orphans: []string{}}
	type update struct {
		was, task Task
		parent    string
	}
	var updates []update
	seen := map[string]bool{}
	for _, s := range standings {
		ref := refOf("slug", s.Slug)
		if seen[ref] {
			return done, api.Invalid("the slug %q is given twice", s.Slug)
		}
		seen[ref] = true
		was, err := t.find(ref, "belay")
		if err != nil {
			return done, err
		}
		if t.behind(s, was) {
			continue
		}
		task := was
		// A clock that runs ahead must not outrank what others publish later.
		if s.Updated.After(time.Now()) {
			task.Standing = time.Now().UTC()
		} else if s.Updated.After(was.Standing) {
			task.Standing = s.Updated.UTC()
		}
		task.Slug, task.Title, task.Status = s.Slug, cmp.Or(strings.TrimSpace(s.Title), s.Slug), statusOf(s.State)
		task.Priority, task.Cases, task.Proven, task.BlockedReason = s.Priority, s.Cases, s.Proven, s.Note
		// All are detached first, so that a parent and its child can swap places.
		t.parents[task.ID] = ""
		updates = append(updates, update{was, task, s.Parent})
	}
	for _, u := range updates {
		if u.parent != "" {
			if parent, ok := t.refs[refOf("slug", u.parent)]; !ok || t.move(u.task.ID, parent) != nil {
				done.Orphans = append(done.Orphans, u.task.Slug)
			}
		}
		if u.task == u.was && t.parents[u.task.ID] == *cmp.Or(u.was.Parent, new(string)) {
			continue
		}
		done.Changed++
		if err := t.save(&u.task, refOf("slug", u.task.Slug)); err != nil {
			return done, err
		}
	}
	return done, nil
}
