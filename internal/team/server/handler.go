package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
)

const requestTime = time.Minute

// An exchange is a response, and what the log says of it.
type exchange struct {
	http.ResponseWriter
	status  int
	account string
	fault   error
}

func (e *exchange) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

// ServeHTTP bounds, answers, counts and logs one request. The log names the
// route and not the URL, whose query holds what people search for.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, e := time.Now(), &exchange{ResponseWriter: w, status: http.StatusOK}
	ctx, cancel := context.WithTimeout(r.Context(), requestTime)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, s.MaxBody)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	defer func() {
		if cause := recover(); cause != nil {
			fail(e, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
		took, route := time.Since(start), cmp.Or(r.Pattern, "none")
		if e.status == http.StatusTemporaryRedirect {
			route = "redirect" // the mux's own, whose pattern can be the caller's path
		}
		s.metrics.observe(route, e.status, took)
		level, attrs := slog.LevelInfo, []any{"route", route, "status", e.status, "ms", took.Milliseconds(), "account",
			e.account}
		if e.fault != nil {
			level, attrs = slog.LevelError, append(attrs, "error", e.fault.Error())
		} else if route == "GET /healthz" || route == "GET /readyz" || route == "GET /metrics" {
			level = slog.LevelDebug
		}
		s.Log.Log(ctx, level, "request", attrs...)
	}()
	s.mux.ServeHTTP(e, r)
}

// guarded answers with handle once the caller is known and within the limits.
func (s *Server) guarded(handle func(*api.Call) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		e := w.(*exchange)
		var answer any
		who, err := s.admit(e, r)
		if err == nil {
			answer, err = handle(&api.Call{Request: r, Account: who})
		}
		if err == nil {
			err = send(e, http.StatusOK, answer)
		}
		if err != nil {
			fail(e, err)
		}
	}
}

func (s *Server) admit(e *exchange, r *http.Request) (account.Account, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return account.Account{}, account.ErrToken
	}
	who, err := s.authenticate(e, r, strings.TrimSpace(token))
	if err != nil {
		return who, err
	}
	e.account = who.Name
	if s.Rate > 0 {
		limiter, _ := s.limiters.LoadOrStore(who.ID, rate.NewLimiter(rate.Limit(s.Rate), s.Burst))
		if !limiter.(*rate.Limiter).Allow() {
			e.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(1/s.Rate))))
			return who, api.Error(http.StatusTooManyRequests, "rate_limited",
				fmt.Sprintf("over %g requests a second: wait, then try again", s.Rate))
		}
	}
	if r.ContentLength > s.MaxBody {
		return who, api.TooLarge(s.MaxBody)
	}
	for name, values := range r.URL.Query() {
		if all := strings.Join(values, " "); !utf8.ValidString(all) || strings.ContainsRune(all, 0) {
			return who, api.Invalid("the parameter %q must be UTF-8 text without NUL", name)
		}
	}
	return who, nil
}

// fail tells the caller what it may know of err, and leaves the rest to the log.
func fail(e *exchange, err error) {
	problem := api.Explain(err)
	if problem == nil {
		e.fault = err
		problem = &api.Problem{Status: http.StatusInternalServerError, Code: "internal",
			Text: "the server failed, and its log says why: try again"}
	}
	if problem.Status == http.StatusUnauthorized {
		e.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = send(e, problem.Status, problem) // a Problem always encodes
}

// send fails, with nothing written, only if value is not JSON.
func send(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
	return nil
}
