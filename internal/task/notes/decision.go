package notes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/task"
)

// A Decision is a choice and its reasons. None is ever deleted or renumbered.
type Decision struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	Author    string    `json:"author,omitempty"`
	Decided   time.Time `json:"decided,omitzero"`
	Retired   string    `json:"retired,omitempty"` // why it no longer holds
	Successor string    `json:"successor,omitempty"`
	File      string    `json:"file"`
}

// Active reports whether d still holds.
func (d Decision) Active() bool { return d.Retired == "" && d.Successor == "" }

// String is one line of a list.
func (d Decision) String() string {
	switch {
	case d.Successor != "":
		return d.ID + " " + d.Title + " (" + strings.TrimSuffix("retired for "+d.Successor+": "+d.Retired, ": ") + ")"
	case d.Retired != "":
		return d.ID + " " + d.Title + " (retired: " + d.Retired + ")"
	}
	return d.ID + " " + d.Title
}

// Detail is d in full.
func (d Decision) Detail() string {
	return strings.TrimSpace(d.String() + "\n" + d.File + "\n\n" + d.Body)
}

const idForm = `(\d{6}-\d{2}(?:\d{4})?[a-z]{0,2}|\d+)`

var (
	idInName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + idForm + `(?:[-_ ]|$)`) })
	idInProse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bby\W+(?:adr\W*)?` + idForm + `\b`) })
	fitID     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,59}$`) })
)

func parseDecision(file, content string) Decision {
	p := parsePage(content)
	d := Decision{File: file, ID: p.get("id"), Author: p.get("author"), Retired: p.get("retired"),
		Successor: p.get("successor")}
	if m := idInName().FindStringSubmatch(stem(file)); m != nil && d.ID == "" {
		d.ID = m[1]
	}
	if said := fold(d.Retired); said == "false" || said == "no" {
		d.Retired = ""
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.Parse(layout, p.get("decided")); err == nil {
			d.Decided = at
		}
	}
	body, status, inStatus := strings.Split(p.body, "\n"), fold(p.get("status")), false
	for i, line := range readLines(p.body) {
		plain := strings.Trim(fold(strings.ReplaceAll(line.Text, "*", "")), "_")
		switch {
		case line.Raw == "":
		case line.Level == 1 && d.Title == "":
			d.Title, body[i] = line.Text, ""
		case line.Level > 0:
			inStatus = strings.TrimSuffix(fold(line.Text), ":") == "status"
		case status == "" && (inStatus || strings.HasPrefix(plain, "status:")):
			status = strings.TrimSpace(strings.TrimPrefix(plain, "status:"))
		}
	}
	d.ID, d.Title = cmp.Or(d.ID, stem(file)), cmp.Or(d.Title, p.get("title"), stem(file))
	d.Body = strings.TrimSpace(strings.Join(body, "\n"))
	if d.Active() && slices.ContainsFunc([]string{"superseded", "deprecated", "retired", "rejected"},
		func(word string) bool { return strings.HasPrefix(status, word) }) {
		d.Retired = status
		if m := idInProse().FindStringSubmatch(status); m != nil {
			d.Successor = m[1]
		}
	}
	return d
}

// Decisions returns every decision, retired ones too, by file name. Files that
// cannot be read are in the error, and the others are still returned.
func (b *Book) Decisions() (all []Decision, err error) {
	files, err := b.list(DecisionFolder)
	for _, file := range files {
		if content, readErr := b.read(file); readErr != nil {
			err = errors.Join(err, readErr)
		} else {
			all = append(all, parseDecision(file, content))
		}
	}
	return all, err
}

func named(all []Decision, id string) (found []Decision) {
	id = strings.TrimSuffix(fold(id), ".md")
	for _, d := range all {
		if fold(d.ID) == id || fold(stem(d.File)) == id {
			found = append(found, d)
		}
	}
	return found
}

// Decision finds a decision by its id or its file's name.
func (b *Book) Decision(id string) (Decision, error) {
	all, err := b.Decisions()
	switch found := named(all, id); len(found) {
	case 0:
		return Decision{}, errors.Join(fmt.Errorf("there is no decision %q; see belay notes decision list --all", id), err)
	case 1:
		return found[0], nil
	default:
		return Decision{}, fmt.Errorf("more than one decision has the id %s; say %s or %s", id, stem(found[0].File),
			stem(found[1].File))
	}
}

// AddDecision files d, and returns it as it is kept. An empty ID is made from the
// time. A decision is not new if one has its ID and title, or, without an ID, its
// title and body.
func (b *Book) AddDecision(d Decision) (kept Decision, added bool, err error) {
	err = b.locked(func() (err error) {
		kept, added, err = b.addDecision(d)
		return err
	})
	return kept, added, err
}

func (b *Book) addDecision(d Decision) (Decision, bool, error) {
	d.Title, d.Body = oneLine(d.Title), clean(d.Body)
	if d.Title == "" {
		return d, false, errors.New("a decision needs a title")
	}
	if d.ID != "" && !fitID().MatchString(d.ID) {
		return d, false, fmt.Errorf("%q cannot be an id: use up to 60 letters, digits and dashes", d.ID)
	}
	all, _ := b.Decisions() // a file that cannot be read is for doctor to report, and is not written over
	for _, old := range all {
		if d.repeats(old) {
			return old, false, nil
		}
	}
	if d.ID == "" {
		d.Decided = cmp.Or(d.Decided, time.Now())
		for at := d.Decided; d.ID == "" || named(all, d.ID) != nil; at = at.Add(time.Second) {
			d.ID = at.UTC().Format("060102-150405")
		}
	}
	p := page{body: strings.TrimSpace("# "+d.Title+"\n\n"+d.Body) + "\n"}
	p.set("id", d.ID)
	p.set("author", oneLine(d.Author))
	if !d.Decided.IsZero() {
		p.set("decided", d.Decided.Format(time.RFC3339))
	}
	p.set("retired", oneLine(d.Retired))
	p.set("successor", oneLine(d.Successor))
	name := DecisionFolder + "/" + d.ID + "-" + cmp.Or(task.Slugify(d.Title), "decision")
	file := name + ".md"
	for n := 2; ; n++ {
		if old, err := b.raw(file); err != nil {
			return d, false, err
		} else if old == nil {
			break
		}
		file = fmt.Sprintf("%s-%d.md", name, n)
	}
	err := b.write(file, p.String())
	return parseDecision(file, p.String()), err == nil, err
}

// repeats reports whether d is old over again. A decision that holds is new beside
// a retired one in the same words, unless both were made at the same time.
func (d Decision) repeats(old Decision) bool {
	sameTime := !d.Decided.IsZero() && old.Decided.Equal(d.Decided)
	revives := d.Active() && !old.Active() && !sameTime
	sameBody := d.ID == "" && !revives && fold(old.Body) == fold(d.Body)
	return fold(old.Title) == fold(d.Title) && (sameBody || fold(old.ID) == fold(d.ID))
}

// Retire marks a decision as no longer holding. It needs a reason, or a successor
// that holds, so successors cannot form a cycle.
func (b *Book) Retire(id, reason, successor string) (d Decision, err error) {
	if reason, successor = oneLine(reason), oneLine(successor); reason+successor == "" {
		return d, errors.New("give a reason or a successor")
	}
	err = b.locked(func() error {
		if d, err = b.Decision(id); err != nil {
			return err
		}
		if successor != "" {
			next, err := b.Decision(successor)
			if err != nil {
				return err
			}
			if !next.Active() || next.File == d.File {
				return fmt.Errorf("%s cannot be the successor: name another decision that still holds", next)
			}
			if _, err := b.Decision(next.ID); err == nil {
				successor = next.ID
			}
		}
		content, err := b.read(d.File)
		if err = cmp.Or(err, unmerged(d.File, content)); err != nil {
			return err
		}
		if !strings.Contains(d.Retired, reason) {
			reason = strings.TrimPrefix(d.Retired+"; "+reason, "; ")
		} else {
			reason = d.Retired
		}
		p := parsePage(content)
		p.set("retired", reason)
		p.set("successor", cmp.Or(successor, d.Successor))
		d = parseDecision(d.File, p.String())
		if d.Active() {
			return errors.New("give the reason in a few more words")
		}
		return b.write(d.File, p.String())
	})
	return d, err
}
