package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/proc"
)

// An Answerer is a Host that can put one question to its model in isolation:
// without hooks, MCP servers, skills or instruction files, and changing nothing.
// It is signed in as the user left it.
type Answerer interface {
	Host
	// Answer's error may be ErrCutOff, ErrDeclined or a Complaint. The Usage is
	// then filled as far as known.
	Answer(ctx context.Context, q Question) (Answer, error)
	// Vendor names the maker of the client's own models, such as "anthropic".
	Vendor() string
	// KnowsModel reports whether a name looks like one of those models.
	KnowsModel(name string) bool
}

// A Question is asked with no conversation before it.
type Question struct {
	System, Prompt string
	Schema         json.RawMessage // of the answer, if it is to be JSON
	Model          string          // empty for the client's cheap one
	Dir            string          // a folder that the model may read, if any
	// Scratch is an empty folder for the client's own files. Without a Dir the
	// client starts there, so that it finds no project's settings.
	Scratch string
}

// An Answer is what a model said.
type Answer struct {
	Text  string // the JSON, or whatever came
	Usage Usage
	Model string
}

// The ways in which a model fails to answer.
var (
	ErrCutOff   = errors.New("the answer was cut off: try again, or choose another judge.model")
	ErrDeclined = errors.New("the model declined to answer: choose another judge.model")
)

// A Complaint is a client's own account of a failure. It may hold secrets.
type Complaint struct {
	Said  string
	Login string // the command that signs the user in
}

func (c Complaint) Error() string { return c.Said }

// maxAnswerLine bounds each line that a client prints for a Question.
const maxAnswerLine = 4 << 20

// Put starts a client with the prompt as its input and with env added to ours,
// and hands each line of its output to read. If the client fails, failure is
// the end of what it said on standard error.
func (q Question) Put(ctx context.Context, argv, env []string, read func(line []byte)) (failure string, err error) {
	cmd := proc.Cmd{
		Argv: argv, Dir: cmp.Or(q.Dir, q.Scratch), Stdin: strings.NewReader(q.Prompt),
		// Hooks that an administrator manages fire in spite of a client's options.
		Env: append(append(os.Environ(), env...), "BELAY_OFF=1"),
	}
	exit, stderr, err := launch(ctx, cmd, maxAnswerLine, read)
	if exit.Code != 0 {
		failure = cmp.Or(stderr, fmt.Sprint("exit code ", exit.Code))
	}
	return failure, err
}

// SystemFile writes the system prompt into Scratch. It is never empty, since a
// client would then use its own.
func (q Question) SystemFile() (path string, err error) {
	path = filepath.Join(q.Scratch, "system.txt")
	return path, os.WriteFile(path, []byte(cmp.Or(q.System, "Answer the question.")), 0o600)
}
