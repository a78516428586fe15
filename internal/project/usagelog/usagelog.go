// Package usagelog is the log behind belay's statistics. An event holds a time,
// counts and short hashes, and never code, a command, a prompt or a name.
package usagelog

import (
	"time"

	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
)

// A Kind says what happened.
type Kind string

// The kinds, each with what its ID and N mean.
const (
	Checked  Kind = "check"    // ID is the worktree; see Check
	SentBack Kind = "back"     // ID is the worktree
	Accepted Kind = "accepted" // a person took failures as they are; ID is the worktree
	Paused   Kind = "paused"
	Guarded  Kind = "guard"  // ID is the call
	Lifted   Kind = "lifted" // ID is the call

	TaskStarted  Kind = "started"  // ID is the task, N its cases
	TaskDeferred Kind = "deferred" // ID is the task, N the cases moved out
	TaskDone     Kind = "done"     // ID is the task, N its cases; see Seal
	TaskLeft     Kind = "left"     // blocked or dropped; ID is the worktree

	RuleRecorded Kind = "rule"
	RuleEnforced Kind = "enforced"
	Remembered   Kind = "saved"
	Offered      Kind = "offered" // N memories went with a prompt
	Judged       Kind = "judge"   // N is tokens
	Advised      Kind = "advised" // the judge read a diff; see Scope

	Hook Kind = "hook" // N is microseconds
)

// An Event is one line of the log.
type Event struct {
	At      int64   `json:"t"` // Unix seconds
	Kind    Kind    `json:"k"`
	Project string  `json:"p,omitempty"` // the clone's key; empty outside a repository
	ID      string  `json:"id,omitempty"`
	N       int64   `json:"n,omitempty"`
	Cost    float64 `json:"usd,omitempty"`
	Check   *Check  `json:"c,omitempty"`
	Seal    *Seal   `json:"seal,omitempty"`
	Scope   *Scope  `json:"scope,omitempty"`
}

// A Seal is what a finished task took, and what its cases rest on.
type Seal struct {
	// Edits counts the agents' tool calls that changed a file.
	Edits int `json:"edits,omitempty"`
	// Weak cases are among the Verified.
	Verified int `json:"verified,omitempty"`
	Weak     int `json:"weak,omitempty"`
	Reviewed int `json:"reviewed,omitempty"`
	Manual   int `json:"manual,omitempty"`
}

// A Scope counts the judge's points on one diff.
type Scope struct {
	Ripple  int `json:"ripple,omitempty"`
	Excess  int `json:"excess,omitempty"`
	Special int `json:"special,omitempty"`
	// Unassessed means that the search found no other code that the diff could affect.
	Unassessed bool `json:"unassessed,omitempty"`
}

// A Check is what one verdict came to.
type Check struct {
	Verdict string `json:"v"`
	Passed  int    `json:"p,omitempty"`
	Failed  int    `json:"f,omitempty"`
	Skipped int    `json:"s,omitempty"`
	// Caught counts the regressions that the previous check did not have.
	Caught int `json:"new,omitempty"`
	// Carried counts the results that were carried over, and Missed the failures that would have been.
	Carried int `json:"carried,omitempty"`
	Missed  int `json:"missed,omitempty"`
	// Clear means that the usual checks ran, and left nothing to send an agent back for.
	Clear bool `json:"clear,omitempty"`
	// Edited means that the files differ from those of the previous check.
	Edited bool   `json:"edited,omitempty"`
	Task   string `json:"task,omitempty"`
}

// A Log is one file. Each rotates by itself, so that frequent events never push out rare ones.
type Log string

// The logs.
const (
	Work  Log = "work.jsonl"
	Use   Log = "use.jsonl"
	Hooks Log = "hooks.jsonl"
)

// Path is where the log's newer file is.
func (l Log) Path(home store.Home) string { return home.Path("stats", string(l)) }

func (k Kind) log() Log {
	switch k {
	case RuleRecorded, RuleEnforced, Remembered, Offered, Judged, Advised:
		return Use
	case Hook:
		return Hooks
	default:
		return Work
	}
}

// Record adds an event with one unsynced append. A failure is dropped, since
// statistics must never stand in the way of the work that they count.
func Record(home store.Home, e Event) {
	if home == "" {
		return
	}
	if e.At == 0 {
		e.At = time.Now().Unix()
	}
	_ = jsonl.Append(e.Kind.log().Path(home), e)
}
