package project

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"

	"github.com/belay/belay/internal/store"
)

// A Project is a Place with the database open.
type Project struct {
	Place
	DB *store.DB
}

// Open opens the database for the place. The caller closes it.
func (p Place) Open() (*Project, error) {
	db, err := store.Open(p.Home)
	if err != nil {
		return nil, err
	}
	return &Project{Place: p, DB: db}, nil
}

// Close closes the database.
func (p *Project) Close() error { return p.DB.Close() }

const schema = `CREATE TABLE project_aliases (alias TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID`

// ID returns the project's id, and gives it one the first time. A clone keeps
// its id for good; a new clone takes the id of a known one with the same remote.
func (p *Project) ID(ctx context.Context) (string, error) {
	if err := p.DB.Migrate("project", schema, rootsSchema); err != nil {
		return "", err
	}
	remotes, err := p.Repo.Remotes(ctx)
	if err != nil {
		return "", err
	}
	aliases := []string{"clone:" + p.Repo.CommonDir}
	for _, remote := range remotes {
		aliases = append(aliases, "remote:"+remote)
	}
	id := strings.ToLower(rand.Text()[:16])
	err = p.DB.Tx(func(tx *sql.Tx) error {
		for _, alias := range aliases {
			err := tx.QueryRow(`SELECT project FROM project_aliases WHERE alias = ?`, alias).Scan(&id)
			if err == nil {
				break
			}
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		for _, alias := range aliases {
			if _, err := tx.Exec(`INSERT OR IGNORE INTO project_aliases VALUES (?, ?)`, alias, id); err != nil {
				return err
			}
		}
		return nil
	})
	return id, err
}

const rootsSchema = `CREATE TABLE project_roots (root TEXT PRIMARY KEY, seen INTEGER NOT NULL) WITHOUT ROWID`

// Remember adds this worktree to those that Known lists.
func (p *Project) Remember() error {
	if err := p.DB.Migrate("project", schema, rootsSchema); err != nil {
		return err
	}
	_, err := p.DB.Exec(`INSERT OR REPLACE INTO project_roots VALUES (?, unixepoch())`, p.Repo.Root)
	return err
}

// Known lists the remembered worktrees that still exist, the latest first. They
// share p's database.
func (p *Project) Known() (known []*Project, err error) {
	if err := p.DB.Migrate("project", schema, rootsSchema); err != nil {
		return nil, err
	}
	rows, err := p.DB.Query(`SELECT root FROM project_roots ORDER BY seen DESC, root`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var root string
		if err := rows.Scan(&root); err != nil {
			return nil, err
		}
		if place, err := Locate(p.Home, root); err == nil && place.Repo.Root == root {
			known = append(known, &Project{place, p.DB})
		}
	}
	return known, rows.Err()
}
