package account

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/team/db"
)

// A Role is what an account may do in a space.
type Role string

// The roles. Only the owner shares.
const (
	Owner  Role = "owner"
	Writer Role = "writer"
	Reader Role = "reader"
)

// maxKey keeps a key within what PostgreSQL can index.
const maxKey = 1024

// A Space is one project of an account or, with no Key, the account's private
// global space. Role is that of the account which asked for it.
type Space struct {
	ID          string `json:"id"`
	Key         string `json:"key"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Owner       string `json:"-"`
	OwnerName   string `json:"owner"`
	Role        Role   `json:"role"`
	Seq         int64  `json:"-"`
}

// Writable returns ErrForbidden to a reader.
func (s Space) Writable() error {
	if s.Role != Owner && s.Role != Writer {
		return fmt.Errorf("%w: you can only read this project; ask %s to make you a writer", ErrForbidden, s.OwnerName)
	}
	return nil
}

// KeyOf names a project the same on every machine: "remote:HOST/PATH", or for
// want of a remote "folder:PATH", as a clone's aliases in package project do.
// It is "" if neither is given.
func KeyOf(repoURL, repoPath string) string {
	if name := git.RemoteName(strings.TrimSpace(repoURL)); name != "" {
		return "remote:" + name
	}
	if folder := strings.TrimRight(strings.TrimSpace(repoPath), `/\`); folder != "" {
		return "folder:" + folder
	}
	return ""
}

func addSpace(ctx context.Context, q db.Querier, owner, key string) error {
	name := "global"
	if key != "" {
		name = path.Base(strings.ReplaceAll(key, `\`, "/"))
	}
	_, err := q.ExecContext(ctx,
		`INSERT INTO spaces (id, owner, key, name) VALUES ($1, $2, $3, $4) ON CONFLICT (owner, key) DO NOTHING`,
		db.NewID(), owner, key, name)
	return err
}

// visible returns a's own spaces and then those shared with it, oldest first.
// and is a further SQL condition, whose args start at $2.
func (s *Store) visible(ctx context.Context, a Account, and string, args ...any) ([]Space, error) {
	const columns = `SELECT s.id, s.key, s.name, s.description, s.owner, a.name, s.seq, `
	owned := columns + `'owner', 0 FROM spaces s JOIN accounts a ON a.id = s.owner WHERE s.owner = $1 ` + and
	shared := columns + `m.role, m.since FROM members m JOIN spaces s ON s.id = m.space
		JOIN accounts a ON a.id = s.owner WHERE m.account = $1 ` + and
	var spaces []Space
	err := store.EachContext(ctx, s.db, func(rows *sql.Rows) error {
		var sp Space
		var since int64 // selected only to sort by
		err := rows.Scan(&sp.ID, &sp.Key, &sp.Name, &sp.Description, &sp.Owner, &sp.OwnerName, &sp.Seq, &sp.Role, &since)
		if err != nil {
			return err
		}
		spaces = append(spaces, sp)
		return nil
	}, owned+` UNION ALL `+shared+` ORDER BY 9, 2, 1`, append([]any{a.ID}, args...)...)
	return spaces, err
}

func first(spaces []Space, err error) (Space, error) {
	if err != nil {
		return Space{}, err
	}
	if len(spaces) == 0 {
		return Space{}, fmt.Errorf("project %w", ErrNotFound)
	}
	return spaces[0], nil
}

// Spaces returns every space that a can read, its global one first.
func (s *Store) Spaces(ctx context.Context, a Account) ([]Space, error) { return s.visible(ctx, a, "") }

// Space returns the space with this id, or ErrNotFound if a cannot read it.
func (s *Store) Space(ctx context.Context, a Account, id string) (Space, error) {
	return first(s.visible(ctx, a, `AND s.id = $2`, id))
}

// SpaceFor returns a's own space for a key. Call it outside a Tx.
//
// For reading, it falls back on a space that was shared with a, and then gives
// ErrNotFound. For writing, it makes a's own if need be: anyone can share a project
// under any key, so a write reaches another's space only by its id.
func (s *Store) SpaceFor(ctx context.Context, a Account, key string, write bool) (Space, error) {
	if len(key) > maxKey {
		return Space{}, fmt.Errorf("the project's address is %w: it is over %d bytes", ErrInvalid, maxKey)
	}
	spaces, err := s.visible(ctx, a, `AND s.key = $2`, key)
	if err != nil || !write || len(spaces) > 0 && spaces[0].Role == Owner {
		return first(spaces, err)
	}
	if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return addSpace(ctx, tx, a.ID, key) }); err != nil {
		return Space{}, err
	}
	return s.SpaceFor(ctx, a, key, false)
}

// Next returns the next sequence number of the space with this id, and keeps its
// row locked until tx ends. So numbers are committed in order, and a reader who
// has seen one has missed none below it.
func Next(ctx context.Context, tx *sql.Tx, space string) (seq int64, err error) {
	err = tx.QueryRowContext(ctx, `UPDATE spaces SET seq = seq + 1 WHERE id = $1 RETURNING seq`, space).Scan(&seq)
	if err != nil {
		return 0, err
	}
	return seq, noteEra(ctx, tx, space, seq)
}

// Share makes the named account a reader or writer of a project that a owns.
func (s *Store) Share(ctx context.Context, a Account, space, name string, role Role) error {
	if role != Reader && role != Writer {
		return fmt.Errorf("the role is %w: use reader or writer", ErrInvalid)
	}
	member, err := s.member(ctx, a, space, name)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx,
		`INSERT INTO members VALUES ($1, $2, $3, $4) ON CONFLICT (account, space) DO UPDATE SET role = excluded.role`,
		space, member, string(role), time.Now().UnixMicro())
	return err
}

// Unshare undoes Share. What the member wrote stays in the project.
func (s *Store) Unshare(ctx context.Context, a Account, space, name string) error {
	member, err := s.member(ctx, a, space, name)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, `DELETE FROM members WHERE space = $1 AND account = $2`, space, member)
	return err
}

// member returns the id of the named account, if a may share the space with it.
func (s *Store) member(ctx context.Context, a Account, space, name string) (id string, err error) {
	sp, err := s.Space(ctx, a, space)
	name = canonical(name)
	switch {
	case err != nil:
		return "", err
	case sp.Role != Owner:
		return "", fmt.Errorf("%w: only %s can share this project", ErrForbidden, sp.OwnerName)
	case sp.Key == "":
		return "", fmt.Errorf("%w: global memory is private", ErrForbidden)
	case name == a.Name:
		return "", fmt.Errorf("the member is %w: you own this project", ErrInvalid)
	}
	err = s.db.QueryRowContext(ctx, `SELECT coalesce(max(id), '') FROM accounts WHERE name = $1`, name).Scan(&id)
	if err == nil && id == "" {
		err = fmt.Errorf("account %q %w: make it with `belay team token create` on the server", name, ErrNotFound)
	}
	return id, err
}
