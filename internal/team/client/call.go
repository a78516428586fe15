package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/team/wire"
)

const (
	maxAnswerBytes = 2 * wire.MaxChanges * wire.MaxBody
	maxWaits       = 5 // retries when the server asks us to slow down
)

// A refusal is an answer other than success.
type refusal struct {
	status int
	why    string
}

func (r *refusal) Error() string {
	switch {
	case r.status == http.StatusUnauthorized:
		return i18n.T("the team server does not know this token; get a new one and run belay team login")
	case r.status < http.StatusBadRequest:
		return i18n.T("the team server redirects, and a token follows no redirect; log in at its final address")
	}
	return i18n.F("the team server answered %d: %s", r.status, text.Cut(text.Line(r.why), 300))
}

// answered reports whether err is a refusal with this status.
func answered(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

func (l Login) call(ctx context.Context, method, path string, in, out any) (err error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	client := http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	for waits := 0; ; waits++ {
		req, err := http.NewRequestWithContext(ctx, method, l.URL+"/api/v1/"+path, bytes.NewReader(body.Bytes()))
		if err != nil {
			return err
		}
		req.Header.Set("Authorization", "Bearer "+l.Token)
		req.Header.Set("Content-Type", "application/json")
		resp, err := client.Do(req)
		if err != nil { // unwrapped, since the URL in a *url.Error would not help the reader
			return i18n.Errorf("cannot reach the team server; nothing is lost, try again later: %w", errors.Unwrap(err))
		}
		err = errors.Join(decode(resp, out), resp.Body.Close())
		if !answered(err, http.StatusTooManyRequests) || waits == maxWaits {
			return err
		}
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(min(max(seconds, 1), 30)) * time.Second):
		}
	}
}

func decode(resp *http.Response, out any) error {
	decoder := json.NewDecoder(io.LimitReader(resp.Body, maxAnswerBytes))
	if resp.StatusCode >= http.StatusMultipleChoices {
		var said struct{ Error, Message string }
		_ = decoder.Decode(&said) // a proxy's error page is not JSON
		return &refusal{resp.StatusCode, cmp.Or(said.Message, said.Error, http.StatusText(resp.StatusCode))}
	}
	if out == nil {
		return nil
	}
	if err := decoder.Decode(out); err != nil {
		return i18n.Errorf("the answer is cut short, or not a belay team server's: %w", err)
	}
	return nil
}

// Me asks the server whose token this is, and which projects it reaches.
func (l Login) Me(ctx context.Context) (me wire.Me, err error) {
	if err = l.call(ctx, http.MethodGet, "me", nil, &me); err == nil && me.Name == "" {
		err = i18n.Errorf("the answer names no account; check that the address is a belay team server's")
	}
	return me, err
}
