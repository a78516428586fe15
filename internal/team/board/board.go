// Package board is the team's projects and their tasks: the routes that change
// them, and the pages on which a signed-in person reads them.
package board

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
)

// Limits of what is stored; texts are in bytes.
const (
	maxDepth  = 32
	maxTasks  = 10_000 // of a project
	maxPaths  = 100
	maxLabel  = 1024
	maxDetail = 32 << 10
	maxSpec   = 1 << 20
)

// A task's ref is the key by which tasks/sync or tasks/standing finds it again.
const schema = `
CREATE TABLE board_tasks (
	id TEXT PRIMARY KEY, space TEXT NOT NULL REFERENCES spaces, place BIGINT NOT NULL, ref TEXT NOT NULL,
	parent TEXT NOT NULL, body TEXT NOT NULL, spec_html TEXT NOT NULL, UNIQUE (space, place));
CREATE TABLE board_specs (
	space TEXT PRIMARY KEY REFERENCES spaces, paths TEXT NOT NULL DEFAULT '[]',
	dismissed BOOLEAN NOT NULL DEFAULT FALSE);
CREATE TABLE board_sessions (hash TEXT PRIMARY KEY, token TEXT NOT NULL, expires BIGINT NOT NULL)`

// A Board keeps nothing outside the database, so any replica can answer.
type Board struct {
	db       *db.DB
	accounts *account.Store
}

// Open migrates the tables.
func Open(ctx context.Context, d *db.DB, accounts *account.Store) (*Board, error) {
	return &Board{d, accounts}, d.Migrate(ctx, "board", schema, proposalSchema, candidateSchema)
}

// Routes returns the board's part of the API.
func (b *Board) Routes() []api.Route {
	return []api.Route{
		{Method: http.MethodGet, Path: "tasks", Handle: b.getTasks},
		{Method: http.MethodPost, Path: "tasks", Handle: b.addTask},
		{Method: http.MethodPatch, Path: "tasks", Handle: b.patchTask},
		{Method: http.MethodPost, Path: "tasks/sync", Handle: b.syncSpecs},
		{Method: http.MethodPost, Path: "tasks/standing", Handle: b.publish},
		{Method: http.MethodPost, Path: "tasks/commits", Handle: b.takeCommits},
		{Method: http.MethodGet, Path: "tasks/proposals", Handle: b.getProposals},
		{Method: http.MethodPost, Path: "tasks/proposals", Handle: b.propose},
		{Method: http.MethodPatch, Path: "tasks/proposals", Handle: b.patchProposal},
		{Method: http.MethodGet, Path: "projects", Handle: b.getProjects},
		{Method: http.MethodPost, Path: "projects", Handle: b.link},
		{Method: http.MethodPatch, Path: "projects", Handle: b.patchProject},
		{Method: http.MethodPut, Path: "projects/spec-source", Handle: b.setSpecSource},
		{Method: http.MethodPost, Path: "projects/spec-dismiss", Handle: b.dismissSpec},
	}
}

type object = map[string]any

// storable is false for what PostgreSQL would refuse as a parameter.
func storable(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// missing is the error for what does not exist, and equally for what is another account's.
type missing string

func (m missing) Error() string { return string(m) + " not found" }
func (missing) Unwrap() error   { return account.ErrNotFound }

// readable returns a project that a may read. The private global space does not count as one.
func (b *Board) readable(ctx context.Context, a account.Account, id string) (account.Space, error) {
	if id == "" || !storable(id) {
		return account.Space{}, api.Invalid("give the project's id, from GET projects")
	}
	space, err := b.accounts.Space(ctx, a, id)
	if err == nil && space.Key == "" {
		err = missing("project")
	}
	return space, err
}

func (b *Board) writable(c *api.Call, id string) (account.Space, error) {
	space, err := b.readable(c.Context(), c.Account, id)
	if err != nil {
		return space, err
	}
	return space, space.Writable()
}

// A field is a text of a request, which is nil if it was left out.
type field struct {
	name  string
	value *string
	limit int
}

// clean refuses texts that are too long, and masks the secrets in the others.
func clean(fields ...field) error {
	for _, f := range fields {
		if f.value == nil {
			continue
		}
		if len(*f.value) > f.limit {
			return api.Error(http.StatusRequestEntityTooLarge, "text_too_long",
				fmt.Sprintf("%s is too long: keep it within %d bytes", f.name, f.limit))
		}
		*f.value = secret.Mask(*f.value)
	}
	return nil
}
