package project

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/git"
)

// mainRemote returns the remote that says which project the clone at gitDir is: origin,
// or else the first by name, with upstream last. The others may be a starter's, which
// unrelated projects have too. It is empty if there is none on a network.
func (p *Project) mainRemote(ctx context.Context, gitDir string) (string, error) {
	out, err := p.Repo.Ask(ctx, "config", "--file", filepath.Join(gitDir, "config"), "--includes", "--list", "-z")
	remotes, settings := map[string]string{}, map[string]string{}
	var added []string // the names of the remotes, the oldest first
	for record := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(record, "\n")
		settings[key] = cmp.Or(settings[key], value)
		name, isRemote := strings.CutPrefix(key, "remote.")
		if name, isURL := strings.CutSuffix(name, ".url"); isRemote && isURL {
			remotes[name], added = cmp.Or(remotes[name], git.RemoteName(value)), append(added, name)
		}
	}
	main := remotes["origin"]
	if own := pushedTo(settings, added); main != "" && isOtherProject(own, main) {
		return own, err // origin is still the starter
	}
	for _, name := range slices.Sorted(maps.Keys(remotes)) {
		if name != "upstream" {
			main = cmp.Or(main, remotes[name])
		}
	}
	return cmp.Or(main, remotes["upstream"]), err
}

// pushedTo is where git's settings send the main branch. A remote that is older
// than origin does not count: it is a starter's that was renamed.
func pushedTo(settings map[string]string, added []string) string {
	name := cmp.Or(settings["branch.main.pushremote"], settings["branch.master.pushremote"],
		settings["remote.pushdefault"], settings["branch.main.remote"], settings["branch.master.remote"])
	if name == "upstream" || slices.Index(added, name) < slices.Index(added, "origin") {
		name = "origin"
	}
	return git.RemoteName(cmp.Or(settings["remote."+name+".pushurl"], settings["remote."+name+".url"]))
}

// isOtherProject reports whether a remote is more than a fork or a mirror of origin, which keep
// its name, or a place to deploy to, which has no owner.
func isOtherProject(remote, origin string) bool {
	return strings.Count(remote, "/") > 1 && !strings.EqualFold(path.Base(remote), path.Base(origin))
}

// MainRemote is mainRemote for this clone.
func (p *Project) MainRemote(ctx context.Context) (string, error) {
	return p.mainRemote(ctx, p.Repo.CommonDir)
}

// sameRepository reports whether two remotes have one name and owner. Over SSH, the
// host may go by another name, and some servers put further parts into the path.
func sameRepository(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	x, y := strings.Split(strings.ToLower(a), "/")[1:], strings.Split(strings.ToLower(b), "/")[1:]
	isFiller := func(part string) bool { return slices.Contains([]string{"scm", "_git", "v3"}, part) }
	return slices.Equal(slices.DeleteFunc(x, isFiller), slices.DeleteFunc(y, isFiller))
}

// A relative is a clone on this machine that has a project's id, or had it.
type relative struct {
	site
	remote string
	born   time.Time
}

// relatives lists the clones of a project that are still in their place, the oldest first.
func (p *Project) relatives(ctx context.Context, id string) (found []relative, err error) {
	var sites []site
	err = store.Each(p.DB, func(rows *sql.Rows) error {
		var s site
		err := rows.Scan(&s.alias, &s.root, &s.project)
		sites = append(sites, s)
		return err
	}, `SELECT alias, max(root), a.project FROM project_aliases a JOIN project_marks USING (alias)
		WHERE alias LIKE 'clone:%' AND (a.project = ? OR mark = ?) GROUP BY alias`, id, leftNote+id)
	if err != nil {
		return nil, err
	}
	for _, s := range sites {
		replaced, err := p.isReplaced(p.DB, s)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(filepath.Join(s.dir(), "config"))
		if replaced || err != nil {
			continue
		}
		if remote, err := p.mainRemote(ctx, s.dir()); err == nil {
			found = append(found, relative{s, remote, cmp.Or(store.BornAt(s.dir()), info.ModTime())})
		}
	}
	slices.SortStableFunc(found, func(a, b relative) int { return a.born.Compare(b.born) })
	return found, ctx.Err()
}

// regroup parts the clones of a project whose remotes no longer agree. Memories do not
// say which clone they came from, so the oldest clone keeps the id. One that was parted
// from it comes back when they agree again. A newcomer has nothing there to keep or return to.
func (p *Project) regroup(ctx context.Context, id, newcomer string) error {
	clones, err := p.relatives(ctx, id)
	first := slices.IndexFunc(clones, func(c relative) bool { return c.project == id && c.alias != newcomer })
	if first < 0 {
		first = slices.IndexFunc(clones, func(c relative) bool { return c.project == id })
	}
	if err != nil || first < 0 {
		return err
	}
	oldest := clones[first]
	return p.DB.Tx(func(tx *sql.Tx) error {
		var hadRemote bool
		err := tx.QueryRow(`SELECT count(*) > 0 FROM project_aliases WHERE project = ? AND alias LIKE 'remote:%'`, id).
			Scan(&hadRemote)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`DELETE FROM project_aliases WHERE project = ? AND alias LIKE 'remote:%'`, id)
		if err != nil {
			return err
		}
		for _, c := range clones {
			agrees, member := sameRepository(c.remote, oldest.remote), c.project == id
			switch {
			case member && (agrees || c == oldest || !hadRemote):
				err = errors.Join(err, c.claimRemote(tx, id))
			case member:
				err = errors.Join(err, c.part(tx, c.alias != newcomer))
			case agrees:
				err = errors.Join(err, c.assign(tx, id))
			}
		}
		return err
	})
}

// claimRemote makes the clone's remote lead to a project, unless it leads to another.
func (c relative) claimRemote(tx *sql.Tx, id string) error {
	if c.remote == "" {
		return nil
	}
	_, err := tx.Exec(`INSERT OR IGNORE INTO project_aliases VALUES (?, ?)`, "remote:"+c.remote, id)
	return err
}

// part gives the clone the project of its remote, or a new one.
func (c relative) part(tx *sql.Tx, mayReturn bool) error {
	var id string
	err := tx.QueryRow(`SELECT coalesce(max(project), ?) FROM project_aliases WHERE alias = ?`,
		newID(), "remote:"+c.remote).Scan(&id)
	if err == nil && mayReturn {
		err = c.note(tx, leftNote+c.project)
	}
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR IGNORE INTO project_names VALUES (?, ?)`, id, filepath.Base(c.root))
	return errors.Join(err, c.assign(tx, id))
}

// assign moves the clone and its remote to a project.
func (c relative) assign(tx *sql.Tx, id string) error {
	_, err := tx.Exec(`UPDATE project_aliases SET project = ? WHERE project = ? AND alias IN (?, ?, ?)`,
		id, c.project, c.alias, "folder:"+c.root, "remote:"+c.remote)
	if err == nil {
		_, err = tx.Exec(`UPDATE project_marks SET project = ? WHERE project = ? AND alias IN (?, ?)`,
			id, c.project, c.alias, "folder:"+c.root)
	}
	return errors.Join(err, c.claimRemote(tx, id))
}

// regroupAround regroups the projects that a clone was parted from, and then its own.
func (p *Project) regroupAround(ctx context.Context, here site, newcomer string) error {
	var ids []string
	err := store.Each(p.DB, func(rows *sql.Rows) error {
		var note string
		err := rows.Scan(&note)
		ids = append(ids, strings.TrimPrefix(note, leftNote))
		return err
	}, `SELECT mark FROM project_marks WHERE alias = ? AND project = ? AND mark LIKE ?`,
		here.alias, here.project, leftNote+"%")
	for _, id := range append(ids, here.project) {
		err = errors.Join(err, p.regroup(ctx, id, newcomer))
	}
	return err
}
