package project

import (
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// An Identity is how a project is known on one machine. Ids differ between
// machines, so an export carries these to find each project again.
type Identity struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
}

// HasRemote reports whether any clone of the project can be told by its remote.
func (i Identity) HasRemote() bool {
	return slices.ContainsFunc(i.Aliases, func(alias string) bool { return strings.HasPrefix(alias, "remote:") })
}

// IsClone reports whether the project is a git repository, and not only a folder.
func (i Identity) IsClone() bool {
	return slices.ContainsFunc(i.Aliases, func(alias string) bool { return strings.HasPrefix(alias, "clone:") })
}

// Identities lists every project that has an id.
func (p *Project) Identities() (all []Identity, err error) {
	if err := p.migrate(); err != nil {
		return nil, err
	}
	const query = `SELECT project, coalesce(name, ''), alias
		FROM project_aliases LEFT JOIN project_names USING (project) ORDER BY project, alias`
	err = store.Each(p.DB, func(rows *sql.Rows) error {
		var one Identity
		var alias string
		if err := rows.Scan(&one.ID, &one.Name, &alias); err != nil {
			return err
		}
		if len(all) == 0 || all[len(all)-1].ID != one.ID {
			all = append(all, one)
		}
		all[len(all)-1].Aliases = append(all[len(all)-1].Aliases, alias)
		return nil
	}, query)
	return all, err
}

// Adopt records a project from another machine, so that a later clone takes its
// id. Aliases that are in use stay as they are.
func (i Identity) Adopt(tx *sql.Tx) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO project_names VALUES (?, ?)`, i.ID, i.Name)
	for _, alias := range i.Aliases {
		_, aliasErr := tx.Exec(`INSERT OR IGNORE INTO project_aliases VALUES (?, ?)`, alias, i.ID)
		err = errors.Join(err, aliasErr)
	}
	return err
}
