package project

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// A mark identifies a folder by something that it keeps when it is moved.
// project_moves holds the moves of clones until init settles them.
const movesSchema = `CREATE TABLE project_marks (
	mark TEXT NOT NULL, alias TEXT NOT NULL, root TEXT NOT NULL, project TEXT NOT NULL,
	PRIMARY KEY (mark, alias)) WITHOUT ROWID;
CREATE TABLE project_moves (
	clone TEXT NOT NULL, old_clone TEXT NOT NULL, old_root TEXT NOT NULL,
	vacated INTEGER NOT NULL, untold INTEGER NOT NULL, UNIQUE (clone, old_clone))`

// folderMark is a folder's inode and birth time. A move within one disk keeps it,
// and a copy does not. It is empty where the file system keeps no birth times, since
// inodes alone are reused.
func folderMark(dir string) string {
	info, err := os.Lstat(dir)
	if born := store.BornAt(dir); err == nil && !born.IsZero() {
		return fmt.Sprintf("folder:%d:%d", fileNumber(info), born.UnixNano())
	}
	return ""
}

// originMark is the mtime of .git/description, which git writes only once. It
// survives a move to another disk, but copies have it too. copied reports whether
// the file is a copy of the one that git wrote.
func originMark(gitDir string) (mark string, copied bool) {
	path := filepath.Join(gitDir, "description")
	info, err := os.Lstat(path)
	if err != nil || info.ModTime().Nanosecond() == 0 { // whole seconds cannot tell repositories apart
		return "", false
	}
	written := info.ModTime()
	copied = store.ChangedAt(info).After(written) || store.BornAt(path).After(written)
	return fmt.Sprintf("origin:%d", written.UnixNano()), copied
}

// A site is where a clone or a plain folder is, or was.
type site struct {
	alias, root, project string
	vacated              bool // nothing that belay knows has taken its place
}

// dir is the git directory, or the plain folder.
func (s site) dir() string {
	_, dir, _ := strings.Cut(s.alias, ":")
	return dir
}

func (s site) isClone() bool { return strings.HasPrefix(s.alias, "clone:") }

func (p Place) site(own string) site {
	here := site{alias: own}
	switch {
	case p.Repo == nil:
		here.root = here.dir()
	case p.Repo.GitDir == p.Repo.CommonDir:
		here.root = p.Repo.Root
	default:
		here.root = filepath.Dir(p.Repo.CommonDir)
	}
	return here
}

// cameFrom finds the site from which here was moved; its alias is empty if there is none.
func (here site) cameFrom(tx *sql.Tx) (from site, err error) {
	marks := []string{folderMark(here.dir())}
	var known bool
	if err := tx.QueryRow(`SELECT count(*) FROM project_aliases WHERE alias = ?`, here.alias).Scan(&known); err != nil {
		return from, err
	}
	origin, copied := originMark(here.dir())
	if here.isClone() && !known {
		marks = append(marks, folderMark(here.root))
		if copied {
			marks = append(marks, origin)
		}
	}
	for _, mark := range marks {
		err := tx.QueryRow(`SELECT alias, root, project FROM project_marks WHERE mark = ? AND alias != ? AND root != ?`,
			mark, here.alias, here.root).Scan(&from.alias, &from.root, &from.project)
		if errors.Is(err, sql.ErrNoRows) {
			continue
		} else if err != nil {
			return site{}, err
		}
		if _, err := os.Lstat(from.dir()); errors.Is(err, fs.ErrNotExist) {
			from.vacated = true
			return from, nil
		}
		if mark == origin || folderMark(from.dir()) == mark {
			continue // a copy beside its original, or one folder under two names
		}
		// Another folder is at the old path now. If belay has been used in it, the
		// state kept for that path stays with it.
		err = tx.QueryRow(`SELECT count(*) = 0 FROM project_roots WHERE root = ? AND seen > ?`,
			from.root, store.BornAt(from.dir()).Unix()).Scan(&from.vacated)
		return from, err
	}
	return site{}, nil
}

// follow gives here the project of the site that it was moved from, if any.
func (p *Project) follow(tx *sql.Tx, here site, name string) error {
	// A folder that seemed to have moved, as on an unplugged disk, may be back. It gets its alias again.
	_, err := tx.Exec(`INSERT OR IGNORE INTO project_aliases
		SELECT alias, project FROM project_marks WHERE mark = ? AND alias = ?`, folderMark(here.dir()), here.alias)
	if err != nil {
		return err
	}
	from, err := here.cameFrom(tx)
	if err != nil || from.alias == "" {
		return err
	}
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.Exec(query, args...)
		}
	}
	if from.vacated {
		exec(`DELETE FROM project_aliases WHERE alias IN (?, ?) AND project = ?`,
			from.alias, "folder:"+from.root, from.project)
		exec(`UPDATE project_names SET name = ? WHERE project = ? AND name = ?`, name, from.project, filepath.Base(from.root))
	}
	exec(`INSERT OR REPLACE INTO project_aliases VALUES (?, ?)`, here.alias, from.project)
	origin, _ := originMark(here.dir())
	exec(`UPDATE OR REPLACE project_marks SET alias = ?, root = ? WHERE alias = ? AND mark IN (?, ?, ?)`,
		here.alias, here.root, from.alias, folderMark(here.dir()), folderMark(here.root), origin)
	if !from.isClone() || !here.isClone() {
		return err
	}
	oldKey, oldErr := p.keyAt(tx, from.dir(), from.project, "")
	newKey, newErr := p.keyAt(tx, here.dir(), from.project, "")
	err = errors.Join(err, oldErr, newErr)
	_, statErr := os.Stat(p.Home.Path("clones", oldKey, string(Trusted)))
	wasTrusted := statErr == nil
	exec(`UPDATE OR REPLACE project_moves SET clone = ?, untold = 1 WHERE clone = ?`, here.dir(), from.dir())
	exec(`INSERT OR REPLACE INTO project_moves VALUES (?, ?, ?, ?, ?)`,
		here.dir(), from.dir(), from.root, from.vacated, wasTrusted)
	exec(`DELETE FROM project_moves WHERE clone = old_clone`)
	if err != nil || !from.vacated {
		return err
	}
	// This cannot wait for init: without its own login, the clone would sync with the user's global one.
	login := func(key string) string { return p.Home.Path("team", "login-"+key+".json") }
	if err := os.Rename(login(oldKey), login(newKey)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// mark records the marks by which this site is recognised after a move. The origin
// mark counts only for a repository that git made here, since all the copies of a
// template share theirs.
func (here site) mark(tx *sql.Tx, id string) error {
	marks := []string{folderMark(here.dir())}
	if origin, copied := originMark(here.dir()); here.isClone() && !copied {
		marks = append(marks, origin)
	}
	for _, mark := range marks {
		if mark == "" {
			continue
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO project_marks VALUES (?, ?, ?, ?)`, mark, here.alias, here.root, id)
		if err != nil {
			return err
		}
	}
	return nil
}

// TakeMove returns, once, the folder from which a trusted clone came here, or "".
func (p *Project) TakeMove() (root string, err error) {
	err = p.DB.QueryRow(`SELECT old_root FROM project_moves WHERE clone = ? AND untold ORDER BY rowid DESC`,
		p.Repo.CommonDir).Scan(&root)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	_, err = p.DB.Exec(`UPDATE project_moves SET untold = 0 WHERE clone = ?`, p.Repo.CommonDir)
	return root, err
}

// Keys are the names under which belay keeps the state of a clone and of its main worktree.
type Keys struct{ Clone, Worktree string }

// Settle ends the clone's moves. It calls bring for each place that the clone has
// left, the latest first, and then withdraws belay's trust in that place. What
// another clone of the project has taken over there is left alone.
func (p *Project) Settle(bring func(from, to Keys) error) error {
	var left []site
	err := store.Each(p.DB, func(rows *sql.Rows) error {
		var s site
		err := rows.Scan(&s.alias, &s.root, &s.project)
		left = append(left, s)
		return err
	}, `SELECT 'clone:' || old_clone, old_root, project FROM project_moves m
		JOIN project_aliases ON alias = 'clone:' || clone WHERE clone = ? ORDER BY m.rowid DESC`, p.Repo.CommonDir)
	if err != nil {
		return err
	}
	for _, s := range left {
		// First, since this may list the tenants there.
		there, gone := Locate(p.Home, s.root)
		from, err := p.keysAt(s.dir(), s.root, s.project)
		if err != nil {
			return err
		}
		if gone == nil && there.Clone() == from.Clone {
			continue
		}
		worktree, err := p.keyAt(p.DB, p.site("").root, s.project, p.clone.suffix)
		if err == nil {
			err = bring(from, Keys{p.Clone(), worktree})
		}
		if err != nil {
			return err
		}
		if err := os.RemoveAll(p.Home.Path("clones", from.Clone)); err != nil {
			return err
		}
	}
	_, err = p.DB.Exec(`DELETE FROM project_moves WHERE clone = ?`, p.Repo.CommonDir)
	return err
}
