package project

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// Besides the marks of a folder, project_marks holds these notes on a site.
const (
	seenNote  = "seen:"  // its state when it was last linked
	storeNote = "store:" // the mark of belay's home at that time
	leftNote  = "left:"  // the project that it was parted from
)

// state changes when another folder takes the site's place, and when its remotes may have changed.
func (s site) state() string {
	origin, _ := originMark(s.dir())
	state := seenNote + folderMark(s.dir()) + " " + origin
	if info, err := os.Stat(filepath.Join(s.dir(), "config")); err == nil && s.isClone() {
		state += fmt.Sprintf(" %d %d", info.Size(), info.ModTime().UnixNano())
	}
	return state
}

// noteSeen records that the site was linked in the given state.
func (p *Project) noteSeen(tx *sql.Tx, here site, state string) error {
	_, err := tx.Exec(`DELETE FROM project_marks WHERE alias = ? AND mark LIKE ?`, here.alias, seenNote+"%")
	for _, note := range []string{state, storeNote + folderMark(p.Home.Path())} {
		if err == nil {
			err = here.note(tx, note)
		}
	}
	return err
}

func (s site) note(tx *sql.Tx, note string) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO project_marks VALUES (?, ?, ?, ?)`, note, s.alias, s.root, s.project)
	return err
}

// isReplaced reports whether the folder at s is none of those that its project has been seen in.
func (p *Project) isReplaced(q store.Querier, s site) (bool, error) {
	origin, copied := originMark(s.dir())
	present := []string{folderMark(s.dir()), folderMark(s.root), origin}
	if present[0] == "" && (origin == "" || copied) {
		return false, nil // nothing here could be recognised
	}
	var marks, stores []string
	err := store.Each(q, func(rows *sql.Rows) error {
		var mark string
		err := rows.Scan(&mark)
		if home, ok := strings.CutPrefix(mark, storeNote); ok {
			stores = append(stores, home)
		} else if strings.HasPrefix(mark, "folder:") || strings.HasPrefix(mark, "origin:") {
			marks = append(marks, mark)
		}
		return err
	}, `SELECT mark FROM project_marks WHERE project = ?`, s.project)
	recognised := slices.ContainsFunc(marks, func(mark string) bool { return slices.Contains(present, mark) })
	if err != nil || len(marks) == 0 || recognised {
		return false, err
	}
	restored, err := p.homeIsRestored(q, stores)
	return !restored, err
}

// homeIsRestored reports whether belay's home is none of those with the given marks. Then
// it came from a backup, as the project's folder probably did, and only the path can tell.
func (p *Project) homeIsRestored(q store.Querier, marks []string) (restored bool, err error) {
	if len(marks) > 0 {
		return !slices.Contains(marks, folderMark(p.Home.Path())), nil
	}
	// The first release noted no marks of the home. A restored one is younger than what it holds.
	err = store.Each(q, func(rows *sql.Rows) error { return rows.Scan(&restored) },
		`SELECT coalesce(min(seen), 0) < ? FROM project_roots`, store.BornAt(p.Home.Path()).Unix())
	return restored, err
}

// releasePaths takes the paths of here from the projects that an earlier folder
// there belonged to. Their marks stay, so that folder is still known if it was moved.
func (p *Project) releasePaths(tx *sql.Tx, here site) error {
	for _, alias := range []string{here.alias, "folder:" + p.Root()} {
		err := tx.QueryRow(`SELECT coalesce(max(project), '') FROM project_aliases WHERE alias = ?`, alias).
			Scan(&here.project)
		if err != nil {
			return err
		}
		replaced, err := p.isReplaced(tx, here)
		if err == nil && replaced {
			_, err = tx.Exec(`DELETE FROM project_aliases WHERE alias = ?`, alias)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
