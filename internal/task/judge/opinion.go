// Package judge asks a second model what no test run shows: a case that a plan
// forgot, the same fault in another place, code that nobody asked for.
//
// An opinion is advice, never proof. Every question takes one path, which masks
// and bounds what is sent and validates what comes back; a failure anywhere on
// it is "not judged", which is shown and never counts in the work's favour.
package judge

import (
	"fmt"

	"github.com/belay/belay/internal/host"
)

// A Point is one thing that the model found.
type Point struct {
	Kind string `json:"kind"`
	// File and Line, where set, exist: belay has looked.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Case is the list item that would put a plan right.
	Case string `json:"case,omitempty"`
}

func (p Point) String() string {
	switch {
	case p.File != "":
		return fmt.Sprintf("%s:%d: %s: %s", p.File, p.Line, p.Kind, p.Text)
	case p.Case != "":
		return fmt.Sprintf("%s: %s (case: %s)", p.Kind, p.Text, p.Case)
	}
	return p.Kind + ": " + p.Text
}

// An Opinion is the outcome of one question.
type Opinion struct {
	// Judged is false when there is no usable answer; Why then gives the cause.
	Judged bool   `json:"judged"`
	Why    string `json:"why,omitempty"`
	// Note is what the user should know about how the question was put.
	Note   string  `json:"note,omitempty"`
	Points []Point `json:"points"`
	// Dropped counts the points that named a place which the model may not name.
	Dropped int    `json:"dropped,omitempty"`
	Model   string `json:"model,omitempty"`
	Cached  bool   `json:"cached,omitempty"`
	// Usage is zero for an answer from the cache.
	Usage host.Usage `json:"usage"`
}

// NotJudged is the Opinion for a question that could not be asked.
func NotJudged(why string) Opinion { return Opinion{Why: why, Points: []Point{}} }
