package session

import (
	"os"
	"time"

	"github.com/belay/belay/internal/platform/proc"
)

const fileTrail = "trail"

// A Trail is a summary of a session, updated at each prompt. The session gets it back
// after compaction, and the next session reads it if this one crashes.
type Trail struct {
	// Dir is the session's worktree, or outside git the folder where it began.
	Dir, Project string
	Host         int       // the host's process id, or 0
	Prompted     time.Time // the last prompt
	Requests     []string  // the last few, masked; none if history is off
	Prompts      int       // since the last compaction
	Unsaved      int       // prompts since the agent last saved a memory or a card
}

// Trail is empty before the first prompt.
func (f Folder) Trail() (t Trail) {
	_, _ = f.Load(fileTrail, &t) // the next prompt writes it anew
	return t
}

// SaveTrail replaces the trail.
func (f Folder) SaveTrail(t Trail) error { return f.Save(fileTrail, t) }

// RemoveTrail deletes the trail, with the requests that it quotes.
func (f Folder) RemoveTrail() error { return f.Remove(fileTrail) }

// HostPID is the id of the host's process at the session's last prompt, or 0 if that is not known.
func (f Folder) HostPID() int { return f.Trail().Host }

// HostGone reports whether the host's process is known to have ended.
func (f Folder) HostGone() bool {
	pid := f.HostPID()
	return pid != 0 && !proc.Running(pid)
}

// PromptedAt is the time of the user's latest prompt, or zero. Where no worktree
// is watched, only the trail has it.
func (f Folder) PromptedAt() time.Time {
	at := f.Trail().Prompted
	if info, err := os.Stat(f.Path(FilePrompted)); err == nil && info.ModTime().After(at) {
		return info.ModTime()
	}
	return at
}
