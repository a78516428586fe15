package project

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// A Project is a Place with the database open.
type Project struct {
	Place
	DB *store.DB
}

// Open opens the database for the place. The caller closes it.
func (p Place) Open() (*Project, error) {
	if err := p.CheckFormat(); err != nil {
		return nil, err
	}
	db, err := store.Open(p.Home)
	if err != nil {
		return nil, err
	}
	return &Project{Place: p, DB: db}, nil
}

// Close closes the database.
func (p *Project) Close() error { return p.DB.Close() }

const schema = `CREATE TABLE project_aliases (alias TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID`

// A Scope is the project that a folder's memories belong to.
type Scope struct{ ID, Name string }

// Scope returns the project of dir, which lies in p's worktree or in none, and
// gives it an id the first time. A clone keeps its id for good, wherever it is
// moved. A new clone takes the id of a known one with the same remote, or of the
// plain folder that it was. Only that first time does it run git or write.
func (p *Project) Scope(ctx context.Context, dir string) (Scope, error) {
	if err := p.migrate(); err != nil {
		return Scope{}, err
	}
	s, own := p.ownAlias(dir)
	err := p.DB.QueryRow(`SELECT project FROM project_aliases WHERE alias = ?`, own).Scan(&s.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return p.Link(ctx, dir)
	}
	return s, err
}

func (p *Project) ownAlias(dir string) (Scope, string) {
	if p.Repo != nil {
		return Scope{Name: filepath.Base(p.Repo.Root)}, "clone:" + p.Repo.CommonDir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return Scope{Name: filepath.Base(dir)}, "folder:" + dir
}

// Link is Scope, and also makes the clone's present remotes its aliases.
func (p *Project) Link(ctx context.Context, dir string) (Scope, error) {
	if err := p.migrate(); err != nil {
		return Scope{}, err
	}
	s, own := p.ownAlias(dir)
	aliases := []string{own}
	if p.Repo != nil {
		remotes, err := p.Repo.Remotes(ctx)
		if err != nil {
			return s, err
		}
		for _, remote := range remotes {
			aliases = append(aliases, "remote:"+remote)
		}
		aliases = append(aliases, "folder:"+p.Repo.Root)
	}
	s.ID = strings.ToLower(rand.Text()[:16])
	err := p.DB.Tx(func(tx *sql.Tx) error {
		here := p.site(own)
		if err := p.follow(tx, here, s.Name); err != nil {
			return err
		}
		for _, alias := range aliases {
			err := tx.QueryRow(`SELECT project FROM project_aliases WHERE alias = ?`, alias).Scan(&s.ID)
			if err == nil {
				break
			}
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		for _, alias := range aliases {
			if _, err := tx.Exec(`INSERT OR IGNORE INTO project_aliases VALUES (?, ?)`, alias, s.ID); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT OR IGNORE INTO project_names VALUES (?, ?)`, s.ID, s.Name)
		return errors.Join(err, here.mark(tx, s.ID))
	})
	return s, err
}

const (
	namesSchema = `CREATE TABLE project_names (project TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID`
	rootsSchema = `CREATE TABLE project_roots (root TEXT PRIMARY KEY, seen INTEGER NOT NULL) WITHOUT ROWID`
)

func (p *Project) migrate() error {
	return p.DB.Migrate("project", schema, rootsSchema, namesSchema, movesSchema)
}

// Remember adds this worktree to those that Known lists.
func (p *Project) Remember() error {
	if err := p.migrate(); err != nil {
		return err
	}
	_, err := p.DB.Exec(`INSERT OR REPLACE INTO project_roots VALUES (?, unixepoch())`, p.Repo.Root)
	return err
}

// Known lists the remembered worktrees that still exist, the latest first. They
// share p's database.
func (p *Project) Known() (known []*Project, err error) {
	if err := p.migrate(); err != nil {
		return nil, err
	}
	err = store.Each(p.DB, func(rows *sql.Rows) error {
		var root string
		if err := rows.Scan(&root); err != nil {
			return err
		}
		if place, err := Locate(p.Home, root); err == nil && place.Repo.Root == root {
			known = append(known, &Project{place, p.DB})
		}
		return nil
	}, `SELECT root FROM project_roots ORDER BY seen DESC, root`)
	return known, err
}

// ID links the clone, and returns its project's id.
func (p *Project) ID(ctx context.Context) (string, error) {
	s, err := p.Link(ctx, p.Repo.Root)
	return s.ID, err
}
