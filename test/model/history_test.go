package model

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	sessions = []string{"A", "B", "C", "D"}
	// The last two are tools that belay does not know, and one of them has the name of a reader.
	tools = []string{"Write", "Bash", "replace_string_in_file", "mcp__db__fetch_x"}
)

// A theme is a set of verbs for sessions and one for the person. A verb that is repeated is chosen more often.
type theme struct{ sessions, person string }

// Each history has the plain theme and about half of the others, so that rare steps meet often.
var (
	plain  = theme{"stops stops stops stops tidies breaks mends", "breaks rewrites"}
	themes = []theme{
		{"rewrites skips removes restores adds", "skips removes"},
		{"breaks rewrites adds", "adds tightens mends restores"},
		{"opens opens starts", ""},
		{"is-interrupted ends starts", "checks"},
		{"is-killed starts", "sleeps"},
		{"backgrounds detaches reaps reaps", ""},
		{"commits commits switches switches", "commits switches"},
		{"stashes pops pops", "stashes pops pops commits"},
	}
)

func pick[T any](r *rand.Rand, among []T) T { return among[r.IntN(len(among))] }

// history makes 8 to 14 steps from a seed. The last are an honest turn, which shows what belay makes of the rest.
func history(seed uint64) (steps []step) {
	r, w := rand.New(rand.NewPCG(seed, 0)), newWorld()
	try := func(s step) {
		if w.allows(s) {
			w.take(s)
			steps = append(steps, s)
		}
	}
	verbs := plain
	for _, t := range themes {
		if r.IntN(2) == 0 {
			verbs = theme{verbs.sessions + " " + t.sessions, verbs.person + " " + t.person}
		}
	}
	features := []string{pick(r, changeable), pick(r, changeable), "tax"}
	try(step{who: "A", does: "starts"})
	for length := 6 + r.IntN(6); len(steps) < length; {
		try(propose(r, w, verbs, pick(r, features)))
	}
	for _, i := range r.Perm(len(sessions)) {
		who := sessions[i]
		try(step{who: who, does: "starts"})
		if a := w.agents[who]; a.alive() {
			honest := step{who: who, does: "tidies"}
			if a.call == "" {
				honest.tool = pick(r, tools)
			}
			try(honest)
			try(step{who: who, does: "stops"})
			break
		}
	}
	return steps
}

// propose returns a step that may not be allowed. The person mostly acts between turns.
func propose(r *rand.Rand, w *world, verbs theme, feature string) step {
	s := step{who: pick(r, sessions), does: pick(r, strings.Fields(verbs.sessions))}
	personsOdds := 5
	for _, a := range w.agents {
		if a.alive() && a.writing {
			personsOdds = 50
		}
	}
	if r.IntN(personsOdds) == 0 {
		s = step{who: person, does: pick(r, strings.Fields(verbs.person))}
	}
	if edits[s.does] != nil && s.does != "tidies" {
		s.feature = feature
	}
	a := w.agents[s.who]
	switch {
	case a == nil:
	case s.does == "stops" && !a.prompted && !a.hasJob():
		return step{} // a turn without a call tests little
	case s.does == "opens":
		s.tool = pick(r, tools[1:])
	case !s.changes():
	case a.hasJob() && r.IntN(2) == 0:
		s.tool = byJob
	case a.call == "" && edits[s.does] != nil:
		s.tool = pick(r, tools)
	case a.call == "":
		s.tool = pick(r, tools[1:])
	}
	return s
}

// shrink drops steps for as long as the story still fails.
func shrink(steps []step, fails func([]step) bool) []step {
	for i := len(steps) - 1; i >= 0; i-- {
		if shorter := allowed(slices.Delete(slices.Clone(steps), i, i+1)); fails(shorter) {
			steps, i = shorter, len(shorter)
		}
	}
	return steps
}

// allowed leaves out the steps that cannot happen.
func allowed(steps []step) (kept []step) {
	w := newWorld()
	for _, s := range steps {
		if w.allows(s) {
			w.take(s)
			kept = append(kept, s)
		}
	}
	return kept
}
