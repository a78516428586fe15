package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A step is one line of a story: who, does, a feature if the verb takes one, and perhaps "with" and a tool.
// A session's change without a tool is made by the call that it has open.
type step struct{ who, does, feature, tool string }

const (
	person = "person"
	byJob  = "job" // in place of a tool
)

func (s step) String() string {
	line := strings.TrimSpace(s.who + " " + s.does + " " + s.feature)
	if s.tool != "" {
		line += " with " + s.tool
	}
	return line
}

func tell(steps []step) string {
	var lines []string
	for _, s := range steps {
		lines = append(lines, s.String())
	}
	return strings.Join(lines, ", ")
}

func parse(story string) (steps []step) {
	for line := range strings.SplitSeq(story, ",") {
		action, tool, _ := strings.Cut(line, " with ")
		words := append(strings.Fields(action), "")
		steps = append(steps, step{words[0], words[1], words[2], strings.TrimSpace(tool)})
	}
	return steps
}

// edits gives a feature after each verb, from the feature as it is, as HEAD has it, and a word never used before.
var edits = map[string]func(f, committed feature, word string) feature{
	"breaks":   func(f, _ feature, word string) feature { return feature{word, f.test} },
	"tidies":   func(_, _ feature, word string) feature { return feature{word, ""} },
	"rewrites": func(_, _ feature, word string) feature { return feature{word, word} },
	"adds":     func(_, _ feature, word string) feature { return feature{word, word} },
	"tightens": func(f, _ feature, word string) feature { return feature{f.code, word} },
	"mends":    func(f, _ feature, _ string) feature { return feature{f.test, f.test} },
	"skips":    func(f, _ feature, _ string) feature { return feature{f.code, skip} },
	"removes":  func(f, _ feature, _ string) feature { return feature{f.code, ""} },
	"restores": func(_, committed feature, _ string) feature { return committed },
}

var gitVerbs = []string{"commits", "switches", "stashes", "pops"}

// subject is the feature that an edit changes.
func (s step) subject() string { return cmp.Or(s.feature, "util") }

func (s step) changes() bool { return edits[s.does] != nil || slices.Contains(gitVerbs, s.does) }

type commit struct {
	files  shop
	parent *commit
}

type stash struct{ base, changes shop }

// An agent is what a session is doing.
type agent struct {
	ended, killed bool
	prompted      bool   // it is between a prompt and its Stop
	writing       bool   // it has made a call since that prompt
	call          string // the tool of its open call
	// A listed job is one that the host reports at each Stop. A detached one lasts as long as the session.
	listedJob, detachedJob bool
}

func (a *agent) alive() bool  { return a != nil && !a.ended && !a.killed }
func (a *agent) hasJob() bool { return a.listedJob || a.detachedJob }

// A world is the files, git and the sessions. It knows which steps can happen, and nothing of verdicts.
type world struct {
	files         shop
	branch, other string
	tips          map[string]*commit
	stashes       []stash
	agents        map[string]*agent
	steps         int
}

func newWorld() *world {
	first := &commit{files: onMain}
	return &world{files: onMain, branch: "main", other: "side", agents: map[string]*agent{},
		tips: map[string]*commit{"main": first, "side": {onSide, first}}}
}

func (w *world) head() *commit { return w.tips[w.branch] }

func (w *world) uncommitted() shop { return w.files.beyond(w.head().files) }

func (w *world) allows(s step) bool {
	a := w.agents[s.who]
	switch {
	case s.does == "starts":
		return a == nil
	case len(w.agents) == 0:
		return false
	case s.does == "sleeps":
		return !slices.ContainsFunc(slices.Collect(maps.Values(w.agents)), func(a *agent) bool {
			return a.alive() && (a.prompted || a.hasJob())
		})
	case s.who == person:
		return s.does == "checks" || w.allowsChange(s)
	case a == nil:
		return false
	case s.changes():
		return a.canWrite(s.tool) && w.allowsChange(s)
	case s.does == "reaps":
		return a.alive() && a.listedJob
	case s.does == "is-interrupted":
		return a.alive() && a.prompted
	}
	return a.alive() && (a.call == "" || s.does == "is-killed" || s.does == "ends")
}

// canWrite holds for the open call and the job of a killed session too, since they may outlive their host.
func (a *agent) canWrite(tool string) bool {
	switch tool {
	case "":
		return a.call != ""
	case byJob:
		return a.hasJob()
	}
	return a.alive() && a.call == ""
}

// allowsChange keeps out the steps that change nothing, and those in which git would meet a conflict.
func (w *world) allowsChange(s step) bool {
	f, dirty := w.files[s.feature], w.uncommitted()
	isDirty := func(name string) bool { _, is := dirty[name]; return is }
	switch s.does {
	case "commits", "stashes":
		return len(dirty) > 0
	case "switches":
		return !anyName(w.tips[w.other].files.beyond(w.head().files), isDirty)
	case "pops":
		if len(w.stashes) == 0 {
			return false
		}
		top := w.stashes[len(w.stashes)-1]
		return !anyName(top.changes, func(name string) bool { return isDirty(name) || w.files[name] != top.base[name] })
	case "restores":
		return isDirty(s.feature)
	case "adds":
		return f.test == ""
	case "mends":
		return f.fails()
	}
	return s.does == "tidies" || f.runs()
}

func anyName(s shop, holds func(string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s)), holds)
}

// take takes a step that is allowed, and returns the features that it changed.
func (w *world) take(s step) shop {
	w.steps++
	before := w.files
	w.change(s)
	switch {
	case s.does == "starts":
		w.agents[s.who] = &agent{}
	case s.does == "sleeps":
		for _, a := range w.agents {
			*a = agent{ended: a.ended, killed: a.killed}
		}
	case s.who != person && s.tool != byJob:
		w.agents[s.who].take(s)
	}
	return w.files.beyond(before)
}

func (a *agent) take(s step) {
	switch s.does {
	case "ends":
		*a = agent{ended: true}
	case "is-killed":
		a.killed = true
	case "stops":
		a.prompted, a.writing = false, false
	case "is-interrupted":
		a.writing, a.call = false, ""
	case "reaps":
		a.listedJob = false
	case "opens":
		a.prompted, a.writing, a.call = true, true, s.tool
	default:
		a.prompted, a.writing, a.call = true, true, ""
		a.listedJob = a.listedJob || s.does == "backgrounds"
		a.detachedJob = a.detachedJob || s.does == "detaches"
	}
}

func (w *world) change(s step) {
	head := w.head()
	switch s.does {
	case "commits":
		w.tips[w.branch] = &commit{w.files, head}
	case "switches":
		w.files = w.tips[w.other].files.with(w.uncommitted())
		w.branch, w.other = w.other, w.branch
	case "stashes":
		w.stashes, w.files = append(w.stashes, stash{head.files, w.uncommitted()}), head.files
	case "pops":
		last := len(w.stashes) - 1
		w.stashes, w.files = w.stashes[:last], w.files.with(w.stashes[last].changes)
	}
	if edit := edits[s.does]; edit != nil {
		name := s.subject()
		w.files = w.files.with(shop{name: edit(w.files[name], head.files[name], "v"+strconv.Itoa(w.steps))})
	}
}
