package session

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/verdict"
)

// An entry is one line of a worktree's journal. It holds no command and no code.
type entry struct {
	At      int64  `json:"at"`
	Session string `json:"session"`
	Step    string `json:"step"`
	Call    string `json:"call,omitempty"`
	// Anywhere is set for a call that may write files which it does not name.
	Anywhere bool `json:"anywhere,omitempty"`
	// Files are those that the call names, with the time of their last change.
	Files map[string]int64 `json:"files,omitempty"`
	Tree  git.Tree         `json:"tree,omitempty"`
}

const (
	stepTurn  = "turn"  // the session is about to write, and found Tree
	stepStart = "start" // of a tool call
	stepEnd   = "end"
	stepStop  = "stop" // ends every call of the session that is still open
)

const journalFile = "calls.jsonl"

func appendEntry(place project.Place, e entry) error {
	return journal.Append(place.Path(journalFile), e)
}

// A span is the time in which one tool call ran.
type span struct {
	session    string
	start, end int64
	ended      bool // its end was seen, not assumed
	anywhere   bool
	named      map[string]bool // true for the files that changed during the call
}

// history tells which session wrote a file. Hosts do not say what a shell
// command changed, so it matches the file's time of change with the calls' spans.
type history struct {
	root  string
	spans []*span
	turns []verdict.Moment
}

func readHistory(place project.Place) (*history, error) {
	entries, err := journal.Read[entry](place.Path(journalFile))
	h := &history{root: place.Repo.Root}
	type started struct {
		*span
		files map[string]int64
	}
	open := map[string]map[string]started{} // by session and call
	previous := map[string]int64{}
	for _, e := range entries {
		if open[e.Session] == nil {
			open[e.Session] = map[string]started{}
		}
		begun, known := open[e.Session][e.Call]
		switch e.Step {
		case stepTurn:
			h.turns = append(h.turns, verdict.Moment{Tree: e.Tree, At: time.Unix(0, e.At)})
		case stepStop:
			for _, s := range open[e.Session] {
				s.end = e.At
			}
			clear(open[e.Session])
		case stepStart, stepEnd:
			if !known || e.Step == stepStart {
				begun = started{&span{session: e.Session, start: e.At, end: math.MaxInt64, anywhere: e.Anywhere, named: map[string]bool{}}, e.Files}
				open[e.Session][e.Call] = begun
				h.spans = append(h.spans, begun.span)
			}
			if e.Step == stepEnd && !known { // its start was missed: it ran since the session's previous entry
				begun.start, begun.files = previous[e.Session], nil
			}
			for file, stamp := range e.Files {
				was, seen := begun.files[file]
				begun.named[file] = seen && stamp != was || !seen && stamp >= begun.start
			}
			if e.Step == stepEnd {
				begun.end, begun.ended = e.At, true
				delete(open[e.Session], e.Call)
			}
		}
		previous[e.Session] = e.At
	}
	return h, err
}

// lastWrite is when an agent last started a call that could write.
func (h *history) lastWrite() time.Time {
	var last int64
	for _, s := range h.spans {
		last = max(last, s.start)
		if s.ended {
			last = max(last, s.end)
		}
	}
	return time.Unix(0, last)
}

func (h *history) Turns(since time.Time) []verdict.Moment {
	return slices.DeleteFunc(slices.Clone(h.turns), func(m verdict.Moment) bool { return m.At.Before(since) })
}

func (h *history) Authors(path string, from, to time.Time) (authors []string) {
	changed, exact := h.changedAt(path)
	// File times come from a clock that lags by a tick, or by seconds on some file systems.
	lag := int64(12 * time.Millisecond)
	if changed%int64(time.Second) == 0 {
		lag = int64(2 * time.Second)
	}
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
		return []string{verdict.Nobody}
	}
	slices.Sort(authors)
	return slices.Compact(authors)
}

func prefer(spans []*span, better func(*span) bool) []*span {
	if !slices.ContainsFunc(spans, better) {
		return spans
	}
	return slices.DeleteFunc(slices.Clone(spans), func(s *span) bool { return !better(s) })
}

// changedAt is when path last changed. A deleted file has only the time of its
// folder, which later changes there move on, so that is not exact.
func (h *history) changedAt(path string) (at int64, exact bool) {
	exact = true
	for file := filepath.Join(h.root, path); len(file) >= len(h.root); file, exact = filepath.Dir(file), false {
		if info, err := os.Lstat(file); err == nil {
			return store.ChangedAt(info).UnixNano(), exact
		}
	}
	return 0, false
}
