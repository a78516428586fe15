package model

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// client is a Transport through an installed program, signed in as the user left it.
type client struct {
	name  string
	limit time.Duration
	// A guest stands in for a cross-check, so the user's models may be another vendor's.
	guest bool
}

func (c client) Name() string { return c.name }

func (c client) Ask(ctx context.Context, ask Ask) (Answer, error) {
	if c.guest && !c.knows(ask.Model) {
		ask.Model = ""
	}
	return within(ctx, c.name, c.limit, func(ctx context.Context) (Answer, error) {
		// Started in an empty folder, a client finds no project's settings.
		empty, err := os.MkdirTemp("", "belay-judge-")
		if err != nil {
			return Answer{}, err
		}
		defer os.RemoveAll(empty)
		if ask.Dir != "" {
			if ask.Dir, err = view(ctx, ask.Dir, filepath.Join(empty, "project")); err != nil {
				return Answer{}, err
			}
		}
		if c.name == "codex" {
			return askCodex(ctx, ask, empty)
		}
		return askClaude(ctx, ask, empty)
	})
}

func (c client) knows(model string) bool {
	if c.name == "codex" {
		return strings.HasPrefix(model, "gpt-")
	}
	return mentions(model, "claude", "haiku", "sonnet", "opus", "fable")
}

// run starts a client and hands each line of its output to read. If it fails,
// failure is the end of what it said on standard error.
func run(ctx context.Context, cmd proc.Cmd, read func(line []byte)) (failure string, err error) {
	// Hooks that an administrator manages fire in spite of a client's options.
	cmd.Env = append(os.Environ(), append(cmd.Env, "BELAY_OFF=1")...)
	var last string
	stdout := &lines{each: read}
	stderr := &lines{each: func(line []byte) { last = text.Tail(last+"\n"+text.Cut(string(line), 2000), 3) }}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	exit, err := proc.Run(ctx, cmd)
	stdout.flush()
	stderr.flush()
	if exit.Code != 0 {
		failure = cmp.Or(strings.TrimSpace(last), fmt.Sprint("exit code ", exit.Code))
	}
	return failure, err
}

// lines is a writer that passes on whole lines, and skips those over maxAnswer.
type lines struct {
	each func([]byte)
	line []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(l.line) <= maxAnswer {
			l.line = append(l.line, part...)
		}
		if part[len(part)-1] == '\n' {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if line := bytes.TrimSpace(l.line); len(line) > 0 && len(l.line) <= maxAnswer {
		l.each(line)
	}
	l.line = l.line[:0]
}

// clientError adds the fix to what a client said.
func clientError(said, login string) error {
	fix := "check that the client works by itself and is up to date, and check judge.model"
	switch lower := strings.ToLower(said); {
	case mentions(lower, "401", "403", "login", "log in", "logged in", "api key", "api_key", "authenticat"):
		fix = "sign in with " + login
	case mentions(lower, "429", "529", "503", "rate limit", "usage limit", "overloaded", "high demand"):
		fix = "try again later"
	case mentions(lower, "output token maximum", "max_output_tokens", "disconnected before completion",
		"empty or malformed response"):
		return fmt.Errorf("%w (%s)", errCutOff, quote(secret.MaskValues(said, os.Environ())))
	}
	return fmt.Errorf("%s: %s", quote(secret.MaskValues(said, os.Environ())), fix)
}
