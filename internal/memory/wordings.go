package memory

import (
	"slices"

	"github.com/belay/belay/internal/platform/store"
)

// wordings returns a memory and those that it superseded, one after another, the newest first.
func wordings(db store.Querier, it Item) ([]Item, error) {
	line := []Item{it}
	for it.Supersedes != "" {
		// A correction can move a memory between a project and the global scope.
		found, err := items(db, `id = ?1 AND status = 'superseded' AND (?2 = '' OR project IN (?2, ''))
			ORDER BY project = ?2 DESC LIMIT 1`, it.Supersedes, it.Project)
		if err != nil || len(found) == 0 || includes(line, found[0]) {
			return line, err
		}
		it = found[0]
		line = append(line, it)
	}
	return line, nil
}

// allWordings adds to a memory's wordings its twins that no longer hold, such as a refuted one, with theirs.
func (w *writer) allWordings(it Item) ([]Item, error) {
	twins, err := w.alike(it)
	if err != nil {
		return nil, err
	}
	var all []Item
	for _, twin := range append(slices.DeleteFunc(twins, func(t Item) bool { return t.Status == Active }), it) {
		line, err := wordings(w, twin)
		if err != nil {
			return nil, err
		}
		all = append(all, line...)
	}
	return all, nil
}

func includes(line []Item, it Item) bool {
	return slices.ContainsFunc(line, func(other Item) bool { return other.key == it.key })
}

// adopt makes old an earlier wording of a stored memory, which the caller then puts.
// A memory names only one that it supersedes, so old goes behind the earliest.
func (w *writer) adopt(it *Item, old Item) error {
	line, err := wordings(w, *it)
	if err != nil || includes(line, old) {
		return err
	}
	if len(line) == 1 {
		it.Supersedes = old.ID
		return nil
	}
	earliest := line[len(line)-1]
	earliest.Supersedes, earliest.Updated = old.ID, now()
	return w.put(&earliest)
}

// forgetAll deletes memories, and cuts their words out of the turns.
func (w *writer) forgetAll(doomed []Item, quoted quotes) error {
	for _, it := range doomed {
		if err := w.forget(it); err != nil {
			return err
		}
	}
	for _, it := range doomed {
		if err := w.unquote(it, quoted); err != nil {
			return err
		}
		if it.Supersedes == "" {
			continue
		}
		// An earlier wording that was pruned here may still be on the team's server.
		err := w.run(`INSERT OR IGNORE INTO memory_forgotten SELECT ?1, ?2, 0
			WHERE NOT EXISTS (SELECT 1 FROM memories WHERE id = ?2 AND project = ?1)`, it.Project, it.Supersedes)
		if err != nil {
			return err
		}
	}
	return nil
}
