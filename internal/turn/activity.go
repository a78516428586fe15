// Package turn keeps, for each worktree, a journal of when agents ran tools
// that could write, and tells from it who changed a file. Its Watch tells cheaply
// whether any file has changed at all.
package turn

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
)

// An Entry is one line of a worktree's journal. It holds no command and no code.
type Entry struct {
	At      int64  `json:"at"`
	Session string `json:"session"`
	Step    string `json:"step"`
	Call    string `json:"call,omitempty"`
	// Anywhere is set for a call that may write files which it does not name.
	Anywhere bool `json:"anywhere,omitempty"`
	// Lingers is set on the end of a call that left a job running, and on the start
	// of one that may have, should its end never be seen.
	Lingers bool `json:"lingers,omitempty"`
	// Listed is set with Lingers where the host lists the job for as long as it runs,
	// and Idle on a stop at which it listed none.
	Listed bool `json:"listed,omitempty"`
	Idle   bool `json:"idle,omitempty"`
	// Refused is set on a stop or resume in a host that reports every edit which has run,
	// so that those still open wrote nothing.
	Refused bool `json:"refused,omitempty"`
	// Files are those that the call names, with the time of their last change.
	Files map[string]int64 `json:"files,omitempty"`
	Tree  git.Tree         `json:"tree,omitempty"`
}

// The steps.
const (
	StepTurn   = "turn"   // the session is about to write, and found Tree
	StepResume = "resume" // the same after a prompt that came before the turn's Stop
	StepFound  = "found"  // the Files of the turn with the same At; see NoteFound
	StepStart  = "start"  // of a tool call
	StepEnd    = "end"
	StepStop   = "stop" // ends every call of the session that is still open
)

const journalFile = "calls.jsonl"

// Append adds an entry, without a lock or a sync.
func Append(place project.Place, e Entry) error { return jsonl.Append(place.Path(journalFile), e) }

// A span is the time in which one tool call ran.
type span struct {
	session    string
	start, end int64
	returned   int64 // when the host said that it had run, or zero
	ended      bool  // its end was seen, not assumed
	closed     bool  // its end is the session's next Stop
	lingers    bool  // it may have left a job running beyond that
	jobEnd     int64 // by when that job had ended, or zero
	anywhere   bool
	named      map[string]bool // true for the files that changed during the call
}

// A History tells which session wrote a file. Hosts do not say what a shell
// command changed, so it matches the file's time of change with the calls' spans.
type History struct {
	place   project.Place
	root    string
	found   map[int64]map[string]int64 // by the time of the turn
	began   map[int64]time.Time        // of the turn that was resumed at a time
	spans   []*span
	turns   []check.Moment
	latest  map[string]check.Moment // each session's latest turn
	resumed map[string]check.Moment // and when it last began or resumed one
}

// Read returns what the journal still holds.
func Read(place project.Place) (*History, error) {
	entries, err := jsonl.Read[Entry](place.Path(journalFile))
	return historyOf(place, entries), err
}

func historyOf(place project.Place, entries []Entry) *History {
	h := &History{
		place: place, root: place.Repo.Root, found: map[int64]map[string]int64{},
		latest: map[string]check.Moment{}, resumed: map[string]check.Moment{}, began: map[int64]time.Time{},
	}
	type started struct {
		*span
		files map[string]int64
	}
	open := map[string]map[string]started{} // by session and call
	listed := map[string][]*span{}          // by session
	previous := map[string]int64{}
	var newest int64
	for _, e := range entries {
		if open[e.Session] == nil {
			open[e.Session] = map[string]started{}
		}
		begun, known := open[e.Session][e.Call]
		if e.Refused {
			for _, s := range open[e.Session] {
				if !s.anywhere {
					clear(s.named)
				}
			}
		}
		if e.Idle {
			for _, s := range listed[e.Session] {
				s.lingers, s.jobEnd = false, e.At
			}
			delete(listed, e.Session)
		}
		switch e.Step {
		case StepTurn, StepResume:
			m := check.Moment{Tree: e.Tree, At: time.Unix(0, e.At), Took: time.Duration(max(0, newest-e.At))}
			if h.turns, h.resumed[e.Session] = append(h.turns, m), m; e.Step == StepTurn {
				h.latest[e.Session] = m
			} else {
				h.began[e.At] = h.latest[e.Session].At
			}
		case StepFound:
			h.found[e.At] = e.Files
		case StepStop:
			for _, s := range open[e.Session] {
				s.end, s.closed = e.At, true
			}
			clear(open[e.Session])
		case StepStart, StepEnd:
			if known && e.Step == StepStart { // calls without an id share one, and Stop must find them all
				open[e.Session][strconv.Itoa(len(h.spans))] = begun
			}
			if !known || e.Step == StepStart {
				begun = started{&span{
					session: e.Session, start: e.At, end: math.MaxInt64, anywhere: e.Anywhere, named: map[string]bool{},
				}, e.Files}
				open[e.Session][e.Call] = begun
				h.spans = append(h.spans, begun.span)
			}
			if e.Step == StepEnd && !known { // its start was missed: it ran since the session's previous entry
				begun.start, begun.files = previous[e.Session], nil
			}
			for file, stamp := range e.Files {
				was, seen := begun.files[file]
				begun.named[file] = seen && stamp != was || !seen && stamp >= begun.start
			}
			if begun.lingers = e.Lingers; e.Step == StepEnd {
				begun.returned = e.At
			}
			if e.Listed {
				listed[e.Session] = append(listed[e.Session], begun.span)
			}
			if e.Step == StepEnd && !e.Lingers {
				begun.end, begun.ended = e.At, true
				delete(open[e.Session], e.Call)
			}
		}
		previous[e.Session], newest = e.At, max(newest, e.At)
	}
	return h
}

// LastWrite is when an agent last started a call that could write.
func (h *History) LastWrite() time.Time {
	var last int64
	for _, s := range h.spans {
		last = max(last, s.start)
		if s.ended {
			last = max(last, s.end)
		}
	}
	return time.Unix(0, last)
}

// Edits counts the tool calls from a time on that changed a file which they
// named, other than belay's plans and notes.
func (h *History) Edits(since time.Time) (edits int) {
	for _, s := range h.spans {
		for file, wrote := range s.named {
			if wrote && s.start >= since.UnixNano() && !unwatched(file) {
				edits++
				break
			}
		}
	}
	return edits
}

// TurnOf returns the working tree as a session found it when it last began to write.
func (h *History) TurnOf(session string) check.Moment { return h.latest[session] }

// Turns implements verdict.History.
func (h *History) Turns(since time.Time) []check.Moment {
	return slices.DeleteFunc(slices.Clone(h.turns), func(m check.Moment) bool { return m.At.Before(since) })
}

// Authors implements verdict.History.
func (h *History) Authors(path string, from, to time.Time) (authors []string) {
	changed, exact := h.changedAt(path)
	lag := lagOf(changed)
	var during, suspects []*span
	for _, s := range h.spans {
		if s.end < from.UnixNano() && !from.IsZero() || s.start > to.UnixNano() {
			continue
		}
		wrote, names := s.named[path]
		if wrote {
			authors = append(authors, s.session)
		}
		if s.anywhere || names {
			suspects = append(suspects, s)
			if s.start-lag <= changed && changed <= s.end {
				during = append(during, s)
			}
		}
	}
	if changed <= to.UnixNano() && (exact || len(during) > 0) {
		suspects = during
	} else if len(authors) > 0 {
		suspects = nil // a later change has hidden the time, and a call owns up
	}
	// A call that names the file is likelier than one that only ran then, and one
	// whose end was seen is likelier than one that may have been refused.
	suspects = prefer(suspects, func(s *span) bool { return s.named[path] })
	suspects = prefer(suspects, func(s *span) bool { _, names := s.named[path]; return names })
	suspects = prefer(suspects, func(s *span) bool { return s.ended })
	suspects = prefer(suspects, func(s *span) bool { return s.start <= changed })
	for _, s := range suspects {
		authors = append(authors, s.session)
	}
	if len(authors) == 0 {
		return []string{check.Nobody}
	}
	slices.Sort(authors)
	return slices.Compact(authors)
}

// lagOf is how far a file's time may be behind: its clock lags by a tick, or by
// seconds on some file systems.
func lagOf(changed int64) int64 {
	if changed%int64(time.Second) == 0 {
		return int64(2 * time.Second)
	}
	return int64(store.FileLag)
}

func prefer(spans []*span, better func(*span) bool) []*span {
	if !slices.ContainsFunc(spans, better) {
		return spans
	}
	return slices.DeleteFunc(slices.Clone(spans), func(s *span) bool { return !better(s) })
}

// changedAt is when path last changed. A deleted file has only the time of its
// folder, which later changes there move on, so that is not exact.
func (h *History) changedAt(path string) (at int64, exact bool) {
	exact = true
	for file := filepath.Join(h.root, path); len(file) >= len(h.root); file, exact = filepath.Dir(file), false {
		if info, err := os.Lstat(file); err == nil {
			return store.ChangedAt(info).UnixNano(), exact
		}
	}
	return 0, false
}

// Pin moves the baseline of a worktree to its present state, unless agents'
// earlier work there is unchecked or has open findings.
func Pin(ctx context.Context, place project.Place, checker *check.Checker) error {
	h, err := readUntil(place, func(tail []Entry) bool {
		return slices.ContainsFunc(tail, func(e Entry) bool { return e.Step == StepStart })
	})
	if err != nil {
		return err
	}
	return checker.Pin(ctx, h.LastWrite())
}
