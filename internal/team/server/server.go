// Package server is the team server's HTTP face: it mounts the routes of the
// memories and the board behind tokens and limits, and reports on itself.
package server

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/board"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/memories"
)

//go:embed openapi.json
var openAPI string

// Options are a server's limits and its log. The zero value works.
type Options struct {
	Log     *slog.Logger    // nil is none
	MaxBody int64           // bytes; 0 is api.MaxBody
	Rate    float64         // requests a second for each account; 0 is no limit, on bad tokens either
	Burst   int             // requests at once, if there is a Rate
	Meaning *memory.Meaning // for recall; nil leaves it to words
}

// A Server is one replica. All that it must not lose is in the database.
type Server struct {
	Options
	db       *db.DB
	accounts *account.Store
	routes   []api.Route
	mux      *http.ServeMux
	limiters sync.Map // account id to *rate.Limiter
	failures failures
	metrics  metrics
}

// New migrates the database and returns the handler of every route.
func New(ctx context.Context, d *db.DB, o Options) (*Server, error) {
	accounts, err := account.Open(ctx, d)
	if err != nil {
		return nil, err
	}
	tasks, err := board.Open(ctx, d, accounts)
	if err != nil {
		return nil, err
	}
	recall, err := memories.Open(ctx, d, accounts)
	if err != nil {
		return nil, err
	}
	recall.Meaning = o.Meaning
	o.Log, o.MaxBody = cmp.Or(o.Log, slog.New(slog.DiscardHandler)), cmp.Or(o.MaxBody, api.MaxBody)
	s := &Server{Options: o, db: d, accounts: accounts, mux: http.NewServeMux(),
		metrics: metrics{routes: map[string]*routeMetrics{}}}
	s.routes = slices.Concat(recall.Routes(), tasks.Routes(), []api.Route{
		{Method: http.MethodGet, Path: "me", Handle: s.me},
		{Method: http.MethodPut, Path: "projects/members", Handle: s.share},
		{Method: http.MethodDelete, Path: "projects/members", Handle: s.unshare},
	})
	for _, route := range s.routes {
		s.mux.Handle(route.Method+" /api/v1/"+route.Path, s.guarded(route.Handle))
		s.mux.Handle(route.Method+" /api/rookie/"+route.Path, s.guarded(route.Handle))
	}
	pages := tasks.Pages(s.authenticate)
	s.mux.Handle("/projects", pages)
	s.mux.Handle("/projects/", pages)
	s.mux.Handle("GET /{$}", http.RedirectHandler("/projects", http.StatusFound))
	s.mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, openAPI)
	})
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", s.ready)
	s.mux.HandleFunc("GET /metrics", s.serveMetrics)
	return s, nil
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if err := s.db.PingContext(ctx); err != nil {
		w.(*exchange).fault = err
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
