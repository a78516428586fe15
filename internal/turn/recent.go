package turn

import (
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/project"
)

// Since is Read for questions about the time from since on. Its cost follows
// that time, and not the journal's length.
func Since(place project.Place, since time.Time) (*History, error) {
	return readUntil(place, func(tail []Entry) bool { return !since.IsZero() && covers(tail, since.UnixNano()) })
}

// OfTurn is Since for the time from a session's latest turn on.
func OfTurn(place project.Place, session string) (*History, error) {
	return readUntil(place, func(tail []Entry) bool {
		for _, e := range slices.Backward(tail) {
			if e.Step == StepTurn && e.Session == session {
				return covers(tail, e.At)
			}
		}
		return false
	})
}

// readUntil reads ever more of the journal's end until it has enough, or all.
func readUntil(place project.Place, enough func(tail []Entry) bool) (*History, error) {
	for size := int64(4 << 10); size <= 256<<10; size *= 4 {
		if tail, err := jsonl.Tail[Entry](place.Path(journalFile), size); err != nil || enough(tail) {
			return historyOf(place, tail), err
		}
	}
	return Read(place)
}

// covers reports whether tail begins before since, and holds the start of every
// call that a session which was heard of after since may still have had running.
func covers(tail []Entry, since int64) bool {
	if len(tail) == 0 || tail[0].At >= since {
		return false
	}
	settled := map[string]bool{} // the session was seen with no call running
	for _, e := range tail {
		if e.Step == StepTurn || e.Step == StepStop && e.At < since {
			settled[e.Session] = true
		} else if e.At >= since && !settled[e.Session] {
			return false
		}
	}
	return true
}
