package memories

import (
	"slices"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/wire"
)

// earlier returns the memories that it superseded, one after another, the newest first.
func (w *writer) earlier(space string, private bool, it memory.Item) (line []record, err error) {
	for id := it.Supersedes; id != "" && !includes(line, id); {
		r, err := w.get(space, private, wire.Memory, id)
		if err != nil || r.item().Status != memory.Superseded {
			return line, err
		}
		line, id = append(line, r), r.item().Supersedes
	}
	return line, nil
}

func includes(line []record, id string) bool {
	return slices.ContainsFunc(line, func(r record) bool { return r.id == id })
}

// adopt makes the memory with this id an earlier wording of it, which the caller then puts.
// A memory names only one that it supersedes, so any other goes behind the earliest.
func (w *writer) adopt(space string, private bool, it *memory.Item, id string) error {
	line, err := w.earlier(space, private, *it)
	if err != nil || includes(line, id) {
		return err
	}
	if len(line) == 0 {
		it.Supersedes = id
		return nil
	}
	earliest := line[len(line)-1]
	linked := earliest.item()
	linked.Supersedes, linked.Updated = id, now()
	return w.putItem(&earliest, linked)
}

// forget deletes a memory with its earlier wordings, which the client may have pruned.
func (w *writer) forget(r *record, private bool) error {
	line, err := w.earlier(r.space, private, r.item())
	for i := 0; err == nil && i < len(line); i++ {
		if line[i].id != r.id {
			err = w.put(&line[i], "")
		}
	}
	if err != nil {
		return err
	}
	return w.put(r, "")
}
