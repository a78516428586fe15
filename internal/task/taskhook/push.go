package taskhook

import (
	"context"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/lifecycle"
)

// Verdict implements [checkhook.Tasks].
func (h Handler) Verdict(ctx context.Context, place project.Place) (result *verdict.Result, err error) {
	req, err := lifecycle.Hosted(place, h.Host, h.Event)
	if err != nil {
		return nil, err
	}
	req.Quick = true
	err = lifecycle.With(place, func(d *lifecycle.Desk) error {
		result, err = d.Check(ctx, req, h.Folder.Key)
		return err
	})
	return result, err
}
