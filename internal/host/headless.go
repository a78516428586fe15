package host

import (
	"context"
	"encoding/json"
	"time"
)

// A Runner is a Host that can work without a person at its keyboard. What it
// reports is never evidence: a client can report success having done nothing.
type Runner interface {
	// Run has an agent work until it stops. No process outlives ctx or belay.
	// The error is ctx's or belay's own; what the client did is in the Outcome.
	Run(ctx context.Context, job Job) (Outcome, error)
}

// A Job is one stretch of an agent's work.
type Job struct {
	Dir, Prompt, Model string
	// Resume names an earlier session to go on with; without it the agent is fresh.
	Resume string
	Env    []string
	// Belay is the binary whose hooks must fire, installed and trusted or not.
	Belay string

	// A ReadOnly agent can change nothing. Any other may edit Dir and run Checks,
	// and use the tools in Allow, which are spelled as for Claude Code.
	ReadOnly      bool
	Checks, Allow []string
	// Ask puts any other request to a person. Without it the answer is no.
	Ask func(ctx context.Context, request string) bool

	// Schema, if set, is the JSON schema of the Answer that is wanted.
	Schema json.RawMessage
	// Idle ends a client that says nothing for this long.
	Idle time.Duration
	// Watch, if set, is told what the agent does, and what it has spent so far.
	Watch func(Step)
}

// A Step is one thing that an agent did.
type Step struct {
	// Said is text for the user; Tool names a call, such as "Bash: go test ./...".
	Said, Tool string
	Usage      Usage
}

// Usage is what an agent has spent, its subagents and cache reads included.
type Usage struct {
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost_usd,omitempty"` // zero where the client does not say
	// Context is the size of the latest request, in tokens.
	Context int64 `json:"-"`
}

// A Trouble is why a client did not finish its turn.
type Trouble string

// The troubles.
const (
	Missing     Trouble = "missing" // the program is not installed
	NoLogin     Trouble = "login"
	RateLimited Trouble = "rate limit"
	WentIdle    Trouble = "idle"
	Erred       Trouble = "error"
)

// An Outcome is how a Job ended.
type Outcome struct {
	Session, Model string
	Text           string          // the last message
	Answer         json.RawMessage // by the Schema, if the agent gave one; not validated
	Usage          Usage           // of this Job alone
	// Refused lists the requests that were answered with no.
	Refused []string

	Trouble Trouble // empty if there was none
	Detail  string
	// RetryAt is when a rate limit ends, if the client says.
	RetryAt time.Time
}
