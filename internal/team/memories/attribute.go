package memories

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

// attribute finds the space of each draft that is not yet refused.
func (s *Store) attribute(c *api.Call, b batch, drafts []draft) error {
	spaces, err := s.accounts.Spaces(c.Context(), c.Account)
	if err != nil {
		return err
	}
	key := cmp.Or(account.KeyOf(b.Cards.RepoURL, b.Cards.RepoPath), account.KeyOf(b.RepoURL, b.RepoPath))
	for i := range drafts {
		d := &drafts[i]
		if d.refusal != nil {
			continue
		}
		var sp account.Space
		if d.section == verificationSection {
			sp, err = s.holder(c, spaces, key, d)
		} else {
			sp, err = s.destination(c, spaces, key, cmp.Or(b.Cards.Project, b.Project), d)
		}
		switch {
		case errors.Is(err, account.ErrNotFound):
			d.refusal = refuse("not_found", "the project, task or memory that it names was not found")
		case refused(err):
			d.refusal = err
		case err != nil:
			return err
		case !d.private && sp.Writable() != nil:
			d.refusal = refuse("read_only", "%v", sp.Writable())
		}
		d.space, d.global = sp.ID, sp.Key == ""
	}
	return nil
}

// destination goes by the first that is given of: the draft's task, its project,
// the batch's project, the workspace, and its files. Global is never a default.
func (s *Store) destination(
	c *api.Call, spaces []account.Space, key string, batchProject choice, d *draft,
) (account.Space, error) {
	project := cmp.Or(d.project, batchProject)
	if d.task != "" {
		_, space, err := s.board.Task(c.Context(), c.Account, d.task)
		if err != nil {
			return account.Space{}, err
		}
		if d.project.given && d.project.id != space.ID {
			return account.Space{}, api.Invalid("working card %d names a task of another project: leave out its project_id",
				d.index)
		}
		return space, nil
	}
	switch {
	case project.id != "":
		return s.accounts.Space(c.Context(), c.Account, project.id)
	case project.given:
		return s.accounts.SpaceFor(c.Context(), c.Account, "", false)
	case key != "":
		return s.accounts.SpaceFor(c.Context(), c.Account, key, true)
	}
	var deepest account.Space
	for _, sp := range spaces {
		under := func(path string) bool {
			rest, ok := strings.CutPrefix(account.KeyOf("", path), sp.Key)
			return ok && strings.IndexAny(rest, `/\`) == 0
		}
		if sp.Role == account.Owner && len(sp.Key) > len(deepest.Key) && slices.ContainsFunc(d.paths, under) {
			deepest = sp
		}
	}
	if deepest.ID == "" {
		return deepest, refuse("missing_workspace_context",
			`give repo_url or repo_path, or "project_id": null for a global memory`)
	}
	return deepest, nil
}

// holder finds the memory that a verification names. Ids can repeat between
// projects, and then the workspace decides.
func (s *Store) holder(c *api.Call, spaces []account.Space, key string, d *draft) (account.Space, error) {
	v, err := s.view(c.Context(), c.Account, spaces...)
	if err != nil {
		return account.Space{}, err
	}
	p := params{wire.Memory, d.item.ID}
	where := `type = $1 AND id = $2 AND body != '' AND shelf IN (` + bind(&p, v.ids...) + `)`
	found, err := records(c.Context(), s.db, where, p...)
	if err != nil || len(found) == 0 {
		return account.Space{}, cmp.Or(err, account.ErrNotFound)
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(r record) bool { return key == "" || v.shelves[r.shelf].space.Key != key })
	}
	if len(found) != 1 {
		return account.Space{}, refuse("missing_workspace_context",
			"several memories have this id: give repo_url or repo_path")
	}
	d.private = v.shelves[found[0].shelf].private
	return v.shelves[found[0].shelf].space, nil
}
