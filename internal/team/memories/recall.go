package memories

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
)

const maxRecalled = 100

// Why a request has no project.
const (
	noIdentifier = "missing_project_identifier"
	notLinked    = "project_not_linked"
)

type hit struct {
	ID          string      `json:"id"`
	Kind        memory.Kind `json:"kind"`
	Summary     string      `json:"summary"`
	Tags        []string    `json:"tags,omitempty"`
	VerifiedBy  string      `json:"verified_by,omitempty"`
	Doubted     bool        `json:"doubted,omitempty"`
	Score       float64     `json:"score"`
	At          time.Time   `json:"memory_at"`
	Author      string      `json:"author"`
	Teammate    bool        `json:"from_teammate"`
	ProjectID   *string     `json:"project_id"`
	ProjectName *string     `json:"project_name"`
}

type recalled struct {
	Results []hit `json:"results"`
	Meta    struct {
		Scope      string `json:"scope"`
		FailClosed bool   `json:"fail_closed"`
		Reason     string `json:"reason,omitempty"`
		search
	} `json:"meta"`
}

// current returns the project that a request's URL names, or why there is none.
func (s *Store) current(c *api.Call) (sp account.Space, missing string, err error) {
	id := searchable(c.Query("project_id"))
	key := account.KeyOf(searchable(c.Query("repo_url")), searchable(c.Query("repo_path")))
	switch {
	case id != "":
		sp, err = s.accounts.Space(c.Context(), c.Account, id)
	case key != "":
		sp, err = s.accounts.SpaceFor(c.Context(), c.Account, key, false)
	default:
		return sp, noIdentifier, nil
	}
	if errors.Is(err, account.ErrNotFound) {
		return sp, notLinked, nil
	}
	return sp, "", err
}

// recall searches one project and the global memories, or every project in
// reach. Without its project it finds nothing, rather than another's memories.
func (s *Store) recall(c *api.Call) (any, error) {
	ctx, out := c.Context(), recalled{Results: []hit{}}
	out.Meta.Scope, out.Meta.Mode = cmp.Or(c.Query("scope"), "project"), byWords
	kind := memory.Kind(c.Query("kind"))
	if kind == "all" {
		kind = ""
	}
	limit, err := strconv.Atoi(cmp.Or(c.Query("limit"), "10"))
	switch {
	case strings.TrimSpace(c.Query("q")) == "":
		return nil, api.Invalid("give the question as q")
	case err != nil || limit < 1 || limit > maxRecalled:
		return nil, api.Invalid("limit must be a number from 1 to %d", maxRecalled)
	case kind != "" && !knownKind(kind):
		return nil, api.Invalid("kind must be all, fact, solution, note, preference or turn")
	case out.Meta.Scope != "project" && out.Meta.Scope != "all":
		return nil, api.Invalid("scope must be project or all")
	}
	spaces, err := s.accounts.Spaces(ctx, c.Account)
	if err != nil {
		return nil, err
	}
	if out.Meta.Scope == "project" {
		here, missing, err := s.current(c)
		if err != nil || missing != "" {
			out.Meta.FailClosed, out.Meta.Reason = true, missing
			return out, err
		}
		spaces = slices.DeleteFunc(spaces, func(sp account.Space) bool { return sp.Key != "" && sp.ID != here.ID })
	}
	v, err := s.view(ctx, c.Account, spaces...)
	if err != nil {
		return nil, err
	}
	results, how, err := s.find(index{v, ctx, s.db, kind}, searchable(c.Query("q")), limit)
	out.Meta.search = how
	if err != nil || len(results) == 0 {
		return out, err
	}
	var keys []int64
	for _, r := range results[:min(len(results), limit)] {
		keys = append(keys, r.Key)
	}
	var p params
	where := `terms != '' AND key IN (` + bind(&p, keys...) + `)`
	found, err := records(ctx, s.db, where, p...)
	slices.SortFunc(found, func(a, b record) int { return slices.Index(keys, a.key) - slices.Index(keys, b.key) })
	for _, r := range found {
		it := r.item()
		h := hit{ID: r.id, Kind: it.Kind, Summary: it.Text, Tags: it.Keywords, VerifiedBy: it.How, Doubted: it.Doubted,
			Score: results[slices.Index(keys, r.key)].Score, At: it.At, Author: r.author, Teammate: r.author != c.Account.Name}
		if sp := v.shelves[r.shelf].space; sp.Key != "" {
			h.ProjectID, h.ProjectName = &sp.ID, &sp.Name
		}
		out.Results = append(out.Results, h)
	}
	return out, err
}
