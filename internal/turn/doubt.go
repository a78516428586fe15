package turn

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
)

// This file tells a person's edits from an agent's. A call whose end was not seen leaves
// that in doubt, which counts against the agent: Untouched lets such a call have
// written anything, and Unclaimed nothing.

// Untouched implements verdict.History.
func (h *History) Untouched(paths []string, since time.Time, from, to check.Moment) []string {
	if began, ok := h.began[from.At.UnixNano()]; ok { // no check has seen what that turn put in a stash
		from.At = began
	}
	paths = h.beyond(paths, func(s *span) bool {
		end := max(s.end, s.jobEnd)
		if !s.ended && !s.closed { // its session was interrupted or killed, and never went on
			end = s.start + int64(check.LongestCall)
		}
		return s.start <= to.End().UnixNano() && (end >= from.At.UnixNano() || s.lingers && s.start >= since.UnixNano())
	})
	if len(paths) == 0 {
		return nil
	}
	strays := h.strays(from, to)
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(strays, func(s *span) bool {
			at, known := h.changedBy(path, to)
			return !known || s.start-lagOf(at) <= at && at <= s.end
		})
	})
}

// Unclaimed implements verdict.History.
func (h *History) Unclaimed(paths []string, from, to check.Moment) []string {
	begin, end := from.At.UnixNano(), to.End().UnixNano()
	ran := func(s *span) bool { return s.start <= end && s.returned >= begin }
	free := h.beyond(paths, ran)
	if !slices.ContainsFunc(h.spans, func(s *span) bool { return s.returned == 0 && begin <= s.start && s.start <= end }) {
		return free
	}
	// A turn was cut short, so the stretch holds both its calls and what the person did next.
	spans := slices.DeleteFunc(slices.Clone(h.spans), func(s *span) bool { return s.start > end || s.end < begin })
	isFree := map[string]bool{}
	for _, path := range free {
		isFree[path] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		at, known := h.changedBy(path, to)
		return !known && !isFree[path] || slices.ContainsFunc(spans, func(s *span) bool {
			_, names := s.named[path]
			running := !s.closed && s.returned == 0 && h.resumed[s.session].At.UnixNano() <= s.start
			return names && running || known && (names || s.anywhere) && s.start-lagOf(at) <= at && at <= s.returned
		})
	})
}

// beyond keeps the paths that none of the chosen calls can write.
func (h *History) beyond(paths []string, chosen func(*span) bool) []string {
	named := map[string]bool{}
	for _, s := range h.spans {
		if !chosen(s) {
			continue
		} else if s.anywhere {
			return nil
		}
		for file := range s.named {
			if info, err := os.Lstat(filepath.Join(h.root, file)); err == nil && info.Mode()&os.ModeSymlink != 0 {
				return nil
			}
			named[strings.ToLower(file)] = true // some file systems ignore case
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return named[strings.ToLower(path)] })
}

// changedBy is when a file last changed before a moment, unless a later change has hidden that.
func (h *History) changedBy(path string, m check.Moment) (at int64, known bool) {
	if at, known = h.found[m.At.UnixNano()][path]; known {
		return at, true
	}
	at, exact := h.changedAt(path)
	return at, exact && at <= m.End().UnixNano()
}

// mostFound bounds the files that one entry of StepFound lists.
const mostFound = 200

// NoteFound follows a session's StepTurn or StepResume. If a turn was cut short, it keeps the
// times of the files that changed since, which the coming edits would hide.
func NoteFound(ctx context.Context, place project.Place, session string) error {
	tail, err := jsonl.Tail[Entry](place.Path(journalFile), 2<<10)
	if err != nil || !slices.ContainsFunc(historyOf(place, tail).spans, func(s *span) bool {
		return s.returned == 0 && !s.closed
	}) {
		return err
	}
	h, err := Read(place)
	turn := h.resumed[session]
	i := slices.Index(h.turns, turn)
	if err != nil || i < 1 || !slices.ContainsFunc(h.spans, func(s *span) bool {
		return s.returned == 0 && s.start >= h.turns[i-1].At.UnixNano()
	}) {
		return err
	}
	trees, err := git.OpenStore(place.Repo, place.Path("snapshots"))
	if err != nil {
		return err
	}
	changed, _ := trees.Differing(ctx, h.turns[i-1].Tree, turn.Tree) // a snapshot that has expired proves nothing
	files := map[string]int64{}
	for _, path := range changed[:min(len(changed), mostFound)] {
		if at, known := h.changedBy(path, turn); known {
			files[path] = at
		}
	}
	return Append(place, Entry{At: turn.At.UnixNano(), Session: session, Step: StepFound, Files: files})
}

const straysFile = "strays.jsonl"

// longestStray is how long a stray call whose end was not seen is taken to have run.
// It is short, since the call may have been refused, and bears on every worktree.
const longestStray = 2 * time.Minute

// AppendStray journals a call that may write to any worktree, for all that belay can tell.
func AppendStray(home store.Home, e Entry) error { return jsonl.Append(home.Path(straysFile), e) }

// strays lists such calls between two moments.
func (h *History) strays(from, to check.Moment) []*span {
	entries, _ := jsonl.Tail[Entry](h.place.Home.Path(straysFile), 256<<10) // most homes have none
	return slices.DeleteFunc(historyOf(h.place, entries).spans, func(s *span) bool {
		if !s.ended {
			s.end = s.start + int64(longestStray)
		}
		return s.start > to.End().UnixNano() || s.end < from.At.UnixNano()
	})
}
