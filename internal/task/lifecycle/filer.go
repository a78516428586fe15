package lifecycle

import (
	"context"

	"github.com/belay/belay/internal/project"
)

// Filer returns a function that files a plan as a task of p, for the packages
// that may not import this one.
func Filer(ctx context.Context, p *project.Project) func(plan []byte) (slug string, err error) {
	return func(plan []byte) (string, error) {
		d, err := Open(p)
		if err != nil {
			return "", err
		}
		t, err := d.Add(ctx, "plan", plan)
		if err != nil {
			return "", err
		}
		return t.Slug, nil
	}
}
