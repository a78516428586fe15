package project

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// State is kept by path, and unrelated repositories may use one path after another. So each
// path has a file that lists its tenants, and a later project's keys end in a suffix of its own.

// A tenant is a git directory, known by its mark, that has used a path.
type tenant struct{ mark, suffix string }

func tenantsFile(home store.Home, path string) string { return home.Path("tenants", Key(path)) }

func tenantsOf(home store.Home, path string) (tenants []tenant) {
	data, _ := os.ReadFile(tenantsFile(home, path)) // none if belay has not been used there
	for line := range strings.Lines(string(data)) {
		if mark, suffix, whole := strings.Cut(line, " "); whole && strings.HasSuffix(suffix, "\n") {
			tenants = append(tenants, tenant{mark, strings.TrimSpace(suffix)})
		}
	}
	return tenants
}

func addTenant(home store.Home, path string, t tenant) error {
	if _, err := home.Dir("tenants"); err != nil {
		return err
	}
	file, err := os.OpenFile(tenantsFile(home, path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(t.mark + " " + t.suffix + "\n")
	return errors.Join(err, file.Close())
}

// tenantMark is empty where nothing tells one repository from the next.
func tenantMark(gitDir string) string {
	if mark := folderMark(gitDir); mark != "" {
		return mark
	}
	origin, _ := originMark(gitDir)
	return origin
}

// A tenancy is a repository's standing at one path.
type tenancy struct {
	tenant
	listed bool
}

// findTenancies sets the suffixes of p's keys. It reads two small files, and asks the
// database only the first time that it meets a repository where another one has been.
func (p *Place) findTenancies() {
	mark := tenantMark(p.Repo.CommonDir)
	if mark == "" {
		return
	}
	p.clone = p.tenancyAt(p.Repo.CommonDir, tenant{mark: mark})
	p.worktree = p.tenancyAt(p.Repo.Root, p.clone.tenant)
}

// tenancyAt gives the repository's standing at path, which is first if nobody has been there.
func (p Place) tenancyAt(path string, first tenant) tenancy {
	tenants := tenantsOf(p.Home, path)
	if i := slices.IndexFunc(tenants, func(t tenant) bool { return t.mark == first.mark }); i >= 0 {
		return tenancy{tenants[i], true}
	}
	if len(tenants) == 0 {
		if _, err := os.Stat(p.Home.Path("clones", Key(path))); err != nil {
			return tenancy{tenant: first}
		}
	}
	suffix, err := p.suffixAfterOthers(path, len(tenants) == 0)
	if err != nil && len(tenants) > 0 {
		suffix = Key(first.mark) // a stranger, until the database can tell
	}
	t := tenant{first.mark, suffix}
	if err == nil {
		_ = addTenant(p.Home, path, t) // or else the next call asks again
	}
	return tenancy{t, true}
}

// suffixAfterOthers asks which project the repository belongs to. unlisted says that
// the state at path is from a release that kept no list, whose tenant is looked up first.
func (p Place) suffixAfterOthers(path string, unlisted bool) (string, error) {
	db, err := store.Open(p.Home)
	if err != nil {
		return "", err
	}
	defer db.Close()
	here := &Project{p, db}
	if unlisted {
		if err := here.listFormerTenant(); err != nil {
			return "", err
		}
	}
	id, err := here.ID(context.Background())
	if err != nil {
		return "", err
	}
	key, err := here.keyAt(db, path, id, "")
	return strings.TrimPrefix(key, Key(path)), err
}

// listFormerTenant lists the clone that was linked at this path, which may have been moved since.
func (p *Project) listFormerTenant() error {
	if err := p.migrate(); err != nil {
		return err
	}
	var former tenant
	err := p.DB.QueryRow(`SELECT mark FROM project_marks WHERE (mark LIKE 'folder:%' OR mark LIKE 'origin:%')
		AND (alias = 'clone:' || ?1 OR alias IN (SELECT 'clone:' || clone FROM project_moves WHERE old_clone = ?1))
		ORDER BY mark`, p.Repo.CommonDir).Scan(&former.mark)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(addTenant(p.Home, p.Repo.CommonDir, former), addTenant(p.Home, p.site("").root, former))
}

// keyAt is the key of a project's state at a path. If nobody is listed there, it ends in suffix.
func (p *Project) keyAt(q store.Querier, path, id, suffix string) (string, error) {
	for _, t := range tenantsOf(p.Home, path) {
		var same bool
		err := store.Each(q, func(rows *sql.Rows) error { return rows.Scan(&same) },
			`SELECT count(*) > 0 FROM project_marks WHERE mark = ? AND project = ?`, t.mark, id)
		if same || err != nil {
			return Key(path) + t.suffix, err
		}
		suffix = id
	}
	return Key(path) + suffix, nil
}

// keysAt is keyAt for a clone and its main worktree.
func (p *Project) keysAt(gitDir, root, id string) (keys Keys, err error) {
	if keys.Clone, err = p.keyAt(p.DB, gitDir, id, ""); err == nil {
		keys.Worktree, err = p.keyAt(p.DB, root, id, strings.TrimPrefix(keys.Clone, Key(gitDir)))
	}
	return keys, err
}

// claimPaths lists the repository as the tenant of its paths, before anything is stored for them.
func (p Place) claimPaths() {
	if p.clone.mark == "" {
		return
	}
	for path, t := range map[string]tenancy{p.Repo.CommonDir: p.clone, p.Repo.Root: p.worktree} {
		if !t.listed && len(tenantsOf(p.Home, path)) == 0 {
			_ = addTenant(p.Home, path, t.tenant) // on a disk that takes no write, nothing else is stored either
		}
	}
}
