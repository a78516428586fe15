package lifecycle

import (
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/turn"
)

// BringAlong gives a moved clone what belay kept by its old path. Only a person's
// init calls it. What the new place has of its own stays, and if it fails half
// way, the next call does the rest.
func BringAlong(p *project.Project) error {
	return p.Settle(func(from, to project.Keys) error {
		d, err := Open(p)
		if err != nil {
			return err
		}
		if err := turn.Adopt(p.Home, from, to); err != nil {
			return err
		}
		if err := d.Checker.Adopt(from, to); err != nil {
			return err
		}
		return d.Tasks.Adopt(from, to)
	})
}
