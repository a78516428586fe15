// Package model puts one question to a model: through an installed client in
// its isolated mode, or over the Anthropic or an OpenAI-compatible API. It
// neither masks what is sent nor validates what comes back.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// An Ask is one question, with no conversation before it.
type Ask struct {
	System, Prompt string
	// Schema is the JSON schema of the answer. The strict modes want every
	// property required, and "additionalProperties": false on every object.
	Schema json.RawMessage
	// Model is empty for the transport's cheap one.
	Model string
	// Dir, if set, is a folder that a client may read and never edit; the APIs
	// ignore it. Of a worktree's root the client sees a masked copy without the
	// ignored files, so name files by relative paths. Any other folder is read as it is.
	Dir string
}

// An Answer is what a model said.
type Answer = host.Answer

// A Transport reaches a model.
type Transport interface {
	// Name is a host's Name, "anthropic" or "openai".
	Name() string
	// Ask's error is ctx's, or one line with the cause and the fix that holds no
	// key. Usage is then filled as far as known. A cut-off answer is an error.
	Ask(ctx context.Context, ask Ask) (Answer, error)
}

// maxAnswer bounds an API's reply.
const maxAnswer = 4 << 20

// within runs one question under the time limit, and makes its error fit to show.
func within(
	ctx context.Context, name string, limit time.Duration, run func(context.Context) (Answer, error),
) (Answer, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	answer, err := run(limited)
	if err == nil && strings.TrimSpace(answer.Text) == "" {
		err = errors.New("the answer was empty: try again, or choose another judge.model")
	}
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("%s: no answer within %s: try again, or raise judge.timeout", name, limit)
	default:
		err = fmt.Errorf("%s: %s", name, text.Line(err.Error()))
	}
	answer.Text = ""
	return answer, err
}

// quote makes another program's words fit for an error.
func quote(said string) string { return text.Cut(text.Line(secret.Mask(said)), 240) }
