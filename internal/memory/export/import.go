package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
)

// A Plan is what an import would bring. Reading one stores nothing, so it can be shown first.
type Plan struct {
	Memories []memory.Item
	Cards    []handover.Card
	rules    []numbered
	// Notes say where each of the file's projects goes.
	Notes   []string
	adopted []project.Identity
}

// A numbered row has its line number, for errors that appear only when it is stored.
type numbered struct {
	line int
	row  json.RawMessage
}

// Result counts what an import did.
type Result struct {
	memory.Imported
	Cards int `json:"cards"`
	Rules int `json:"rules"`
}

// Read makes the plan for a file, with dir as the current project.
func Read(ctx context.Context, p *project.Project, dir, path string) (*Plan, error) {
	rows, err := readLines(path)
	if err != nil {
		return nil, err
	}
	here, err := p.Scope(ctx, dir)
	if err != nil {
		return nil, err
	}
	known, err := p.Identities()
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	ids := map[string]string{}
	for _, theirs := range rows.projects {
		ours, ok := match(theirs, known)
		switch {
		case ok:
		case !theirs.HasRemote() && (len(rows.projects) == 1 || theirs.Name == here.Name):
			if p.Repo == nil && theirs.IsClone() { // in this folder, no session of the clone would find them
				return nil, i18n.Errorf("%s is a repository with no remote to know it by; run the import inside its clone",
					text.Line(theirs.Name))
			}
			ours = project.Identity{ID: here.ID, Name: here.Name}
		default:
			ours, plan.adopted = theirs, append(plan.adopted, theirs)
		}
		ids[theirs.ID] = ours.ID
		if ours.ID == here.ID {
			plan.Notes = append(plan.Notes, i18n.F("%s goes to this project, %s.", theirs.Name, here.Name))
		} else {
			plan.Notes = append(plan.Notes, i18n.F("%s stays a project of its own.", theirs.Name))
		}
	}
	for _, identity := range known {
		ids[identity.ID] = cmp.Or(ids[identity.ID], identity.ID)
	}
	// A row of an unknown project goes to this one, since no project would see it otherwise.
	local := func(id string) string { return cmp.Or(ids[id], here.ID) }
	for _, m := range rows.memories {
		if m.Type == "" || m.Project != "" {
			m.Project = local(m.Project)
		}
		plan.Memories = append(plan.Memories, m.Item)
	}
	for _, c := range rows.cards {
		c.Project = local(c.Project)
		plan.Cards = append(plan.Cards, c)
	}
	for _, r := range rows.rules {
		if r.row, err = moved(r.row, local); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		plan.rules = append(plan.rules, r)
	}
	return plan, nil
}

// match finds a project here by its id, its remote, or else its path.
func match(theirs project.Identity, known []project.Identity) (project.Identity, bool) {
	for _, prefix := range []string{"remote:", ""} {
		for _, ours := range known {
			shared := slices.ContainsFunc(theirs.Aliases, func(alias string) bool {
				return strings.HasPrefix(alias, prefix) && slices.Contains(ours.Aliases, alias)
			})
			aliasDecides := prefix != "" || !theirs.HasRemote() || !ours.HasRemote() // two remotes outweigh a path
			if ours.ID == theirs.ID || shared && aliasDecides {
				return ours, true
			}
		}
	}
	return project.Identity{}, false
}

// moved gives a row the local id of its project, if it names one.
func moved(row json.RawMessage, local func(string) string) (json.RawMessage, error) {
	var fields map[string]any
	if err := json.Unmarshal(row, &fields); err != nil {
		return nil, err
	}
	if id, _ := fields["project"].(string); id != "" {
		fields["project"] = local(id)
	}
	return json.Marshal(fields)
}

// NeedsPerson reports whether the plan holds rules or a profile, which agents obey.
func (plan *Plan) NeedsPerson() bool { return len(plan.rules) > 0 }

// Preview describes the plan to a user who keeps history for the given time.
func (plan *Plan) Preview(history time.Duration) []string {
	turns, old := 0, 0
	var samples []string
	for _, m := range plan.Memories {
		if m.Kind == memory.Turn || m.Kind == "" && m.Session != "" {
			turns++
			if m.Role != "" && (history == 0 || !m.At.IsZero() && time.Since(m.At) > history) {
				old++
			}
		} else if len(samples) < 3 {
			samples = append(samples, "  "+text.Cut(text.Line(secret.Mask(m.Text)), 100))
		}
	}
	lines := slices.Concat([]string{i18n.F("Found %s, %s, %s and %s.",
		i18n.Count(len(plan.Memories)-turns, "%d memory item"),
		i18n.Count(turns, "%d conversation turn"), i18n.Count(len(plan.Cards), "%d card"),
		i18n.Count(len(plan.rules), "%d rule or profile row"))}, samples, plan.Notes)
	for _, r := range plan.rules {
		var said struct{ Text string }
		if json.Unmarshal(r.row, &said) == nil && said.Text != "" {
			lines = append(lines, i18n.F("  rule: %s", text.Line(said.Text)))
		}
	}
	if old > 0 {
		lines = append(lines, i18n.F("The next session deletes %s as older than the history setting; "+
			"to keep them, first run: belay config history 10y", i18n.Count(old, "%d turn")))
	}
	return lines
}

// Apply stores the plan: the memories all or none, and then the rest. An error
// says what had been stored before it.
func (plan *Plan) Apply(p *project.Project, who approval.Person) (done Result, err error) {
	if plan.NeedsPerson() {
		if err := who.Present(); err != nil {
			return done, err
		}
	}
	s, err := open(p)
	if err != nil {
		return done, err
	}
	if done.Imported, err = s.memories.Import(plan.Memories); err != nil {
		return done, i18n.Errorf("nothing was imported: %w", err)
	}
	for _, identity := range plan.adopted {
		err = errors.Join(err, p.Adopt(identity))
	}
	for _, c := range plan.Cards {
		if cardErr := s.cards.Import(c); errors.Is(cardErr, handover.ErrRetired) {
			done.Forgotten++
		} else {
			err = errors.Join(err, cardErr)
			done.Cards++
		}
	}
	for _, r := range plan.rules {
		if ruleErr := s.rules.Import(r.row); ruleErr != nil {
			err = errors.Join(err, fmt.Errorf("line %d: %w", r.line, ruleErr))
		}
		done.Rules++
	}
	if err = errors.Join(err, p.DB.Flush()); err != nil {
		err = i18n.Errorf("everything was imported but this; mend it and import again, which repeats nothing:\n%w", err)
	}
	return done, err
}
