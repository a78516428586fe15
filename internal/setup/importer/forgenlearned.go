package importer

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
)

// facetNames gives forgen's name for an axis, then pairs of its facet and belay's.
func facetNames(axis string) (theirs string, pairs []string) {
	switch axis {
	case "quality":
		return "quality_safety",
			strings.Fields("verification_depth verification stop_threshold stopping change_conservatism caution")
	case "autonomy":
		return "autonomy", strings.Fields("confirmation_independence independence assumption_tolerance assumptions " +
			"scope_expansion_tolerance scope approval_threshold initiative")
	case "judgement":
		return "judgment_philosophy",
			strings.Fields("minimal_change_bias minimalism abstraction_bias abstraction evidence_first_bias evidence")
	default:
		return "communication_style", strings.Fields("verbosity verbosity structure structure teaching_bias teaching")
	}
}

// forgenFacets brings in how far each facet has moved from its pack, in belay's
// steps of a tenth. packs holds the axes on which both profiles will agree.
func (plan *Plan) forgenFacets(f *File, axes object, packs map[string]string, mine rule.Profile) {
	start := rule.Profile{Packs: packs}.View().Facets
	var moves []rule.Move
	var moved []string
	for _, axis := range rule.Axes() {
		name, pairs := facetNames(axis.Name)
		if packs[axis.Name] == "" {
			continue // it stays in axes, and is reported
		}
		theirs := object(take[map[string]any](axes, name))
		facets := object(take[map[string]any](theirs, "facets"))
		for pair := range slices.Chunk(pairs, 2) {
			value, ok := facets[pair[0]].(float64)
			if !ok || value < 0 || value > 1 {
				continue
			}
			delete(facets, pair[0])
			steps := int(math.Round((math.Round(value*100) - float64(start[pair[1]])) / 10))
			// All count as one session, so that they suggest no other pack.
			moves = append(moves,
				slices.Repeat([]rule.Move{{Facet: pair[1], Up: steps > 0, Session: "forgen"}}, max(steps, -steps))...)
			if steps != 0 {
				moved = append(moved, pair[1])
			}
		}
		f.dropRest("axes.facets.", facets)
		f.dropRest("axes.", theirs)
	}
	f.dropRest("axes.", axes)
	here := slices.ContainsFunc(mine.Moves, func(m rule.Move) bool { return m.Session == "forgen" })
	if len(moves) == 0 {
		return
	} else if len(mine.Moves) > 0 && !here {
		f.drop("the facets %s, since your corrections have moved belay's own", strings.Join(moved, ", "))
		return
	}
	item := plan.add(f, "profile lean", strings.Join(moved, ", "), func() error {
		return plan.importRow(map[string]any{"type": "profile", "moves": moves})
	})
	item.obeyed, item.Here = true, here
}

// forgenEvidence reads one record, after the rules. A correction that led to a
// rule counts as a time that the rule was stated; the rest become memories.
func (plan *Plan) forgenEvidence(f *File, scope string) {
	var o object
	if !f.decode(&o) {
		return
	}
	kind, summary := f.word(o, "type"), f.word(o, "summary")
	if summary == "" {
		f.fail(errors.New("is damaged: the evidence has no summary"))
		return
	}
	defer f.dropRest("", o)
	id, refs := f.word(o, "evidence_id"), f.words(o, "candidate_rule_refs")
	at := slices.IndexFunc(plan.offered, func(r *offer) bool {
		namesRule := r.id != "" && slices.Contains(refs, r.id)
		namedByRule := id != "" && slices.Contains(r.evidence, id)
		return namesRule || namedByRule || strings.EqualFold(r.Text, oneLine(summary))
	})
	if at >= 0 && kind == "explicit_correction" {
		if !strings.EqualFold(plan.offered[at].Text, oneLine(summary)) {
			f.drop("its wording of a rule that comes in: %s", summary)
		}
		if id != "" && !plan.first("evidence", id) {
			return
		}
		for _, r := range plan.offered {
			if r.key == plan.offered[at].key {
				r.Repeats, r.stated = max(r.Repeats, r.stated), r.stated+1
			}
		}
		return
	}
	m := memory.Item{Project: scope, Kind: memory.Note, Text: summary, At: date(o, "timestamp")}
	switch {
	case kind == "explicit_correction" && o.child("raw_payload")["kind"] != "fix-now":
		m.Kind = memory.Preference
	case kind == "behavior_observation" && at < 0:
		m.Text = "forgen observed: " + summary
	default: // it was about one session, in a project that forgen did not record, or a rule stands for it
		m.Status = memory.Retired
	}
	plan.remember(f, summary, m)
}
