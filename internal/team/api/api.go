// Package api is what the team server's handlers are written against: a route, a
// call by a known account, and errors that carry an HTTP status.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/belay/belay/internal/team/account"
)

// Limits of one request, unless the server is given others.
const (
	MaxBody  = 8 << 20
	MaxBatch = 500
)

// A Route answers under both /api/v1/ and /api/rookie/. Path is what follows,
// such as "tasks/sync". What Handle returns is sent as JSON with status 200.
type Route struct {
	Method, Path string
	Handle       func(*Call) (any, error)
}

// A Call is a request whose token was accepted.
type Call struct {
	Request *http.Request
	Account account.Account
}

// Context ends when the caller hangs up or the request's time is over.
func (c *Call) Context() context.Context { return c.Request.Context() }

// Query returns a parameter of the URL, or "".
func (c *Call) Query(name string) string { return c.Request.URL.Query().Get(name) }

// Decode reads the JSON body into v, whatever its Content-Type. It refuses NUL,
// which PostgreSQL cannot store, so that both engines take the same input.
func (c *Call) Decode(v any) error {
	body, err := io.ReadAll(c.Request.Body)
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(large.Limit)
	}
	if err != nil {
		return Invalid("the body was cut short")
	}
	if !utf8.Valid(body) {
		return Invalid("the body is not UTF-8")
	}
	if bytes.Contains(body, []byte(`\u0000`)) &&
		bytes.Contains(bytes.ReplaceAll(body, []byte(`\\`), []byte("_")), []byte(`\u0000`)) {
		return Invalid("the body holds a NUL character: remove it")
	}
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\xef\xbb\xbf")), v); err != nil {
		return Invalid("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

// Batch refuses a request with more than MaxBatch items.
func (c *Call) Batch(items int) error {
	if items > MaxBatch {
		return Error(http.StatusRequestEntityTooLarge, "batch_too_large",
			fmt.Sprintf("%d items: send at most %d at a time", items, MaxBatch))
	}
	return nil
}

// A Problem is an error that the caller is told, and the body of that answer.
type Problem struct {
	Status int    `json:"-"`
	Code   string `json:"error"`
	Text   string `json:"message"`
}

func (p *Problem) Error() string { return p.Text }

// Error returns a Problem.
func Error(status int, code, text string) error { return &Problem{status, code, text} }

// Invalid returns a Problem with status 400.
func Invalid(format string, args ...any) error {
	return Error(http.StatusBadRequest, "invalid", fmt.Sprintf(format, args...))
}

// TooLarge is the Problem of a body over limit bytes.
func TooLarge(limit int64) error {
	return Error(http.StatusRequestEntityTooLarge, "body_too_large", fmt.Sprintf("send at most %d bytes at a time", limit))
}

// Explain returns what the caller is told of err, or nil for a fault of the
// server, whose text is only for the log. It knows the errors of package account.
func Explain(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, account.ErrToken):
		return &Problem{http.StatusUnauthorized, "unauthorized", err.Error()}
	case errors.Is(err, account.ErrNotFound):
		return &Problem{http.StatusNotFound, "not_found", err.Error()}
	case errors.Is(err, account.ErrForbidden):
		return &Problem{http.StatusForbidden, "forbidden", err.Error()}
	case errors.Is(err, account.ErrInvalid):
		return &Problem{http.StatusBadRequest, "invalid", err.Error()}
	}
	return nil
}
