package board

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
)

// A Project is a space with what the board knows of its specs.
type Project struct {
	account.Space
	SpecPaths     []string `json:"spec_doc_paths"`
	SpecDismissed bool     `json:"spec_dismissed"` // the user does not want to be asked for specs
}

// Project completes a space that the caller can read.
func (b *Board) Project(ctx context.Context, space account.Space) (Project, error) {
	p, paths := Project{Space: space}, "[]"
	err := b.db.QueryRowContext(ctx, `SELECT paths, dismissed FROM board_specs WHERE space = $1`,
		space.ID).Scan(&paths, &p.SpecDismissed)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return p, err
	}
	err = json.Unmarshal([]byte(paths), &p.SpecPaths)
	return p, err
}

func (b *Board) projects(ctx context.Context, a account.Account) ([]Project, error) {
	spaces, err := b.accounts.Spaces(ctx, a)
	if err != nil {
		return nil, err
	}
	projects := []Project{}
	for _, space := range spaces {
		if space.Key == "" {
			continue
		}
		p, err := b.Project(ctx, space)
		if err != nil {
			return nil, err
		}
		projects = append(projects, p)
	}
	return projects, nil
}

func (b *Board) getProjects(c *api.Call) (any, error) {
	projects, err := b.projects(c.Context(), c.Account)
	return object{"projects": projects}, err
}

// answer is the reply of every route that changes a project.
func (b *Board) answer(c *api.Call, id string) (any, error) {
	space, err := b.readable(c.Context(), c.Account, id)
	if err != nil {
		return nil, err
	}
	p, err := b.Project(c.Context(), space)
	return object{"project": p}, err
}

// update runs a statement whose $1 is a project that the caller can write.
func (b *Board) update(c *api.Call, id, statement string, args ...any) (any, error) {
	if _, err := b.writable(c, id); err != nil {
		return nil, err
	}
	if _, err := b.db.ExecContext(c.Context(), statement, append([]any{id}, args...)...); err != nil {
		return nil, err
	}
	return b.answer(c, id)
}

type labels struct {
	Name        *string `json:"name"`
	Description *string `json:"description"`
}

func (l labels) check() error {
	if l.Name != nil && strings.TrimSpace(*l.Name) == "" {
		return api.Invalid("give the project a name, or leave name out")
	}
	return clean(field{"name", l.Name, maxLabel}, field{"description", l.Description, maxDetail})
}

func (b *Board) label(c *api.Call, id string, l labels) (any, error) {
	return b.update(c, id,
		`UPDATE spaces SET name = coalesce($2, name), description = coalesce($3, description) WHERE id = $1`,
		l.Name, l.Description)
}

// link makes a repository a project. Linking it again changes nothing.
func (b *Board) link(c *api.Call) (any, error) {
	var in struct {
		labels
		URL  string `json:"repo_url"`
		Path string `json:"repo_path"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	key := account.KeyOf(in.URL, in.Path)
	if key == "" || !storable(key) {
		return nil, api.Invalid("give repo_url, or repo_path for a folder without a remote")
	}
	space, err := b.accounts.SpaceFor(c.Context(), c.Account, key, false)
	if space.Role == account.Owner {
		return b.answer(c, space.ID)
	} else if err != nil && !errors.Is(err, account.ErrNotFound) {
		return nil, err
	}
	if space, err = b.accounts.SpaceFor(c.Context(), c.Account, key, true); err != nil {
		return nil, err
	}
	return b.label(c, space.ID, in.labels)
}

func (b *Board) patchProject(c *api.Call) (any, error) {
	var in struct {
		labels
		ID string `json:"id"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	return b.label(c, in.ID, in.labels)
}

func (b *Board) setSpecSource(c *api.Call) (any, error) {
	var in struct {
		Project string   `json:"project_id"`
		Paths   []string `json:"spec_doc_paths"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if in.Paths == nil || len(in.Paths) > maxPaths {
		return nil, api.Invalid("give spec_doc_paths, a list of at most %d globs", maxPaths)
	}
	for i := range in.Paths {
		if err := clean(field{"a path", &in.Paths[i], maxLabel}); err != nil {
			return nil, err
		}
	}
	paths, err := json.Marshal(in.Paths)
	if err != nil {
		return nil, err
	}
	return b.update(c, in.Project,
		`INSERT INTO board_specs (space, paths) VALUES ($1, $2) ON CONFLICT (space) DO UPDATE SET paths = excluded.paths`,
		string(paths))
}

func (b *Board) dismissSpec(c *api.Call) (any, error) {
	in := struct {
		Project   string `json:"project_id"`
		Dismissed bool   `json:"dismissed"`
	}{Dismissed: true}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	return b.update(c, in.Project,
		`INSERT INTO board_specs (space, dismissed) VALUES ($1, $2)
		ON CONFLICT (space) DO UPDATE SET dismissed = excluded.dismissed`,
		in.Dismissed)
}

// HasSpecTasks reports whether tasks/sync has made any task in a project.
func (b *Board) HasSpecTasks(ctx context.Context, space account.Space) (has bool, err error) {
	err = b.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM board_tasks WHERE space = $1 AND ref LIKE 'spec:%')`,
		space.ID).Scan(&has)
	return has, err
}
