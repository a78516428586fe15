package rule

import (
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
)

const day = 24 * time.Hour

// A Use is a line of the journal: a session was told some rules, or broke some.
type Use struct {
	At      time.Time `json:"at"`
	Session string    `json:"session"`
	Told    []string  `json:"told,omitempty"`
	Broke   []string  `json:"broke,omitempty"`
}

func usesPath(home store.Home) string { return home.Path("rules", "uses.jsonl") }

// Note adds u to the journal, which needs no database.
func (u Use) Note(home store.Home) error {
	if len(u.Told)+len(u.Broke) == 0 {
		return nil
	}
	if _, err := home.Dir("rules"); err != nil {
		return err
	}
	return jsonl.Append(usesPath(home), u)
}

// An Entry is a rule with its state and the counts of its use.
type Entry struct {
	Rule
	// State is active, suppressed or replaced.
	State      string `json:"state"`
	ReplacedBy string `json:"replaced_by,omitempty"`
	// Uses counts sessions that were told the rule, and Violations its check's stops.
	Uses       int `json:"uses"`
	Violations int `json:"violations"`
	// Left means that the rule does not fit into what the model is told.
	Left       bool   `json:"left,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
}

// Active reports whether the rule is neither suppressed nor replaced.
func (e Entry) Active() bool { return e.State == "active" }

// List returns the rules that apply at a place, or all rules. A place without a
// session includes every session of its project.
func (b *Book) List(at Reach, all bool) ([]Entry, error) {
	c, err := read(b.db)
	if err != nil {
		return nil, err
	}
	uses, err := jsonl.Read[Use](usesPath(b.home))
	left := c.brief(at, "").Left
	entries := []Entry{}
	for _, r := range c.rules {
		from := at
		if !r.Covers(at) {
			from = r.Reach
			if !all && (at.Session != "" || r.Project != at.Project) {
				continue
			}
		}
		e := Entry{Rule: r, State: "active", ReplacedBy: replaced(c.rules, from)[r.ID], Left: slices.Contains(left, r.ID)}
		e.Confidence = r.Sureness()
		e.count(uses, time.Now())
		if r.Suppressed {
			e.State, e.Suggestion = "suppressed", ""
		} else if e.ReplacedBy != "" {
			e.State, e.Suggestion = "replaced", ""
		}
		entries = append(entries, e)
	}
	return entries, err
}

func (e *Entry) count(uses []Use, now time.Time) {
	told, lately := map[string]bool{}, map[string]bool{}
	lastUse, lastBreak, breaks := e.At, e.At, 0
	for _, u := range uses {
		broke, recent := slices.Contains(u.Broke, e.ID), now.Sub(u.At) < 30*day
		if !broke && !slices.Contains(u.Told, e.ID) {
			continue
		}
		told[u.Session], lastUse = true, u.At
		if recent {
			lately[u.Session] = true
		}
		if broke {
			e.Violations++
			lastBreak = u.At
			if recent {
				breaks++
			}
		}
	}
	e.Uses = len(told)
	switch {
	case breaks >= 3 && breaks*10 > len(lately)*3:
		e.Suggestion = i18n.F(
			"tighten: broken %d times in 30 days; say what to do instead, or narrow the check if it stops good work", breaks)
	case e.Check == nil && e.Repeats >= 2:
		e.Suggestion = i18n.F("tighten: you have said this %d times; a check would enforce it", e.Repeats+1)
	case now.Sub(lastUse) > 90*day:
		e.Suggestion = i18n.T("retire: no session has used it for 90 days")
	case e.Check != nil && e.Uses >= 20 && now.Sub(lastBreak) > 90*day:
		e.Suggestion = i18n.T("retire: no agent has broken it for 90 days")
	}
}
