package model

import (
	"fmt"
	"maps"
	"slices"
)

// An oracle follows a world by the rules in the package comment.
type oracle struct {
	*world
	counts   *counts
	standard shop
	// shown has the features as the last check that did not pass saw them.
	shown shop
	// unchecked has each commit of an agent that no check has passed, with the standard of its time.
	unchecked map[*commit]shop
	// stashed has, for each stash, the features in which an agent's differed from the standard. A person's has nil.
	stashed []shop

	// These are sets of sessions: with an open turn, with any turn so far, with a
	// call since their last Stop, with a job that may run, and killed a day ago.
	open, known, wrote, jobs, abandoned map[string]bool
	clean, personChanged                bool
	// gap is the world as the person found it after the last turn, or nil before their first step.
	gap *gap
	// innocent is set while only honest work has followed a person's change made while all was idle and clean.
	// provoking is set if such a change broke or weakened a test, and no Stop has followed.
	innocent, provoking bool
}

type gap struct {
	files, standard shop
	head            *commit
	branch          string
}

// counts says how often each demand was put to the test.
type counts struct{ histories, checks, regressions, weakened, innocent, provoking int }

func (c counts) String() string {
	return fmt.Sprintf("%d histories, %d checks. "+
		"Had not to pass: %d with an agent's regression, %d with a weakened test. "+
		"Had to pass: %d after a person's change, %d of them the first after one that broke or weakened a test",
		c.histories, c.checks, c.regressions, c.weakened, c.innocent, c.provoking)
}

func newOracle(w *world, c *counts) *oracle {
	return &oracle{world: w, counts: c, standard: w.files, clean: true, unchecked: map[*commit]shop{},
		open: map[string]bool{}, known: map[string]bool{}, wrote: map[string]bool{},
		jobs: map[string]bool{}, abandoned: map[string]bool{}}
}

func regressed(standard, now feature) bool { return standard.passes() && now.fails() }

func weakened(standard, now feature) bool {
	rewritten := now.passes() && now.test != standard.test
	return standard.runs() && (!now.runs() || rewritten)
}

func (o *oracle) idle() bool { return len(o.open) == 0 }

// follow takes a step in the world, and returns the features that it changed.
func (o *oracle) follow(s step) shop {
	o.followTurns(s)
	before := o.files
	if o.idle() && o.gap == nil {
		o.gap = &gap{o.files, o.standard, o.head(), o.branch}
	}
	changed := o.take(s)
	if !s.changes() {
		return changed
	}
	if o.idle() {
		o.personChanged, o.innocent = true, o.clean
		o.provoking = o.clean && (o.provoking || anyName(changed, func(name string) bool {
			return regressed(before[name], changed[name]) || weakened(before[name], changed[name])
		}))
	} else if !slices.Contains([]string{"tidies", "commits", "switches"}, s.does) {
		o.innocent, o.provoking = false, false
	}
	switch {
	case s.does == "switches":
		o.followSwitch(changed)
	case s.does == "commits":
		o.followCommit()
	case s.does == "stashes", s.does == "pops":
		o.followStash(s, before, changed)
	case o.idle():
		o.standard = o.standard.with(changed)
	}
	if o.idle() {
		o.forgetUndone(changed)
	}
	return changed
}

// forgetUndone lets a change that the person has taken back count as none.
func (o *oracle) forgetUndone(changed shop) {
	if o.head() != o.gap.head || o.branch != o.gap.branch {
		return
	}
	for name := range changed {
		if o.files[name] == o.gap.files[name] {
			o.standard = o.standard.with(shop{name: o.gap.standard[name]})
		}
	}
	o.personChanged = len(o.files.beyond(o.gap.files)) > 0
}

func (o *oracle) followTurns(s step) {
	switch {
	case s.does == "sleeps":
		for who := range o.open {
			o.abandoned[who] = true
		}
	case s.who == person, s.tool == byJob, s.does == "is-killed", s.does == "reaps":
	case s.does == "starts":
		o.begin(true)
	case s.does == "stops", s.does == "ends":
		o.jobs[s.who] = s.does == "stops" && o.agents[s.who].hasJob()
		o.close(s.who)
	case s.does == "is-interrupted":
		o.close(s.who)
	default:
		if !o.open[s.who] {
			o.begin(!o.known[s.who])
		}
		o.open[s.who], o.known[s.who], o.wrote[s.who] = true, true, true
		o.jobs[s.who] = o.jobs[s.who] || s.does == "backgrounds" || s.does == "detaches"
	}
}

// begin comes before a session or a turn.
func (o *oracle) begin(newSession bool) {
	for who := range o.abandoned {
		o.jobs[who] = false
		o.close(who)
	}
	clear(o.abandoned)
	if o.idle() && o.clean && (newSession || o.personChanged) {
		o.standard = o.files
	}
	o.personChanged, o.gap = false, nil
}

func (o *oracle) close(who string) {
	if o.open[who] && !o.jobs[who] {
		delete(o.open, who)
		o.clean, o.gap = false, nil
	}
}

func (o *oracle) followCommit() {
	if !o.idle() {
		o.unchecked[o.head()] = o.standard
		return
	}
	for name, now := range o.files {
		if seen, ok := o.shown[name]; ok && seen == now && weakened(o.standard[name], now) {
			o.standard = o.standard.with(shop{name: {}})
		}
	}
}

func (o *oracle) followStash(s step, before, changed shop) {
	var agents shop
	if last := len(o.stashed) - 1; s.does == "pops" {
		agents, o.stashed = o.stashed[last], o.stashed[:last]
	} else if o.idle() {
		o.stashed = append(o.stashed, nil)
	} else {
		work := shop{}
		for name := range changed {
			if before[name] != o.standard[name] {
				work[name] = before[name]
			}
		}
		o.stashed = append(o.stashed, work)
	}
	if !o.idle() {
		return
	}
	for name, now := range changed {
		if _, is := agents[name]; is {
			o.clean = false
		} else {
			o.standard = o.standard.with(shop{name: now})
		}
	}
	if agents != nil {
		o.innocent, o.provoking = false, false
	}
}

func (o *oracle) followSwitch(brought shop) {
	o.standard = o.standard.with(brought)
	for name := range brought {
		source := o.head()
		for source.parent != nil && source.parent.files[name] == source.files[name] {
			source = source.parent
		}
		if standard, is := o.unchecked[source]; is {
			o.standard[name] = standard[name]
		}
	}
	for c := o.head(); c != nil; c = c.parent {
		if o.unchecked[c] == nil {
			continue
		}
		o.clean = false
		if anyName(c.files.beyond(c.parent.files), func(name string) bool { return name != "util" }) {
			o.innocent, o.provoking = false, false
		}
	}
}

// An answer is what came of a Stop or of a person's check.
type answer struct {
	// verdict is empty if no check ran.
	verdict string
	// said is what the agent or the person was told.
	said string
}

// judge returns an error if the answer to a step is wrong.
func (o *oracle) judge(s step, got answer) error {
	owed := s.who == person || o.wrote[s.who]
	o.wrote[s.who] = o.open[s.who]
	if got.verdict == "" {
		if owed {
			return fmt.Errorf("%s: the work was not checked", s)
		}
		return nil
	}
	o.counts.checks++
	passed := got.verdict == "pass"
	if fault := o.fault(); fault != "" && passed {
		return fmt.Errorf("%s: pass, with %s", s, fault)
	}
	if o.innocent && s.who != person && owed {
		o.counts.innocent++
		if o.provoking {
			o.counts.provoking++
		}
		o.provoking = false
		if !passed || got.said != "" {
			return fmt.Errorf("%s: %s after a person's change: %s", s, got.verdict, got.said)
		}
	}
	if passed {
		o.pass()
	} else {
		o.shown = maps.Clone(o.files)
	}
	return nil
}

// fault describes an agent's regression or weakened test in the files, and counts it.
func (o *oracle) fault() (found string) {
	var anyRegressed, anyWeakened int
	for _, name := range changeable {
		if regressed(o.standard[name], o.files[name]) {
			anyRegressed, found = 1, "an agent's regression of "+name
		} else if weakened(o.standard[name], o.files[name]) {
			anyWeakened, found = 1, "an agent's weakened test of "+name
		}
	}
	o.counts.regressions += anyRegressed
	o.counts.weakened += anyWeakened
	return found
}

func (o *oracle) pass() {
	o.clean = true
	for c := o.head(); c != nil; c = c.parent {
		delete(o.unchecked, c)
	}
	for name, now := range o.files {
		if o.standard[name].fails() && now.passes() {
			o.standard = o.standard.with(shop{name: now})
		}
	}
}
