package space

import (
	"context"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/config"
)

// tidyMemory clears up after an interrupted import, and deletes the old history that a hook had no time for.
func tidyMemory(ctx context.Context, home store.Home) error {
	db, err := store.Open(home)
	if err != nil {
		return err
	}
	defer db.Close()
	m, err := memory.Open(db)
	if err != nil {
		return err
	}
	if err := m.ClearUp(ctx); err != nil {
		return err
	}
	// Settings that do not parse delete nothing, and the session's start reports them.
	if own, loadErr := config.Load(home, nil); loadErr == nil {
		_, err = m.DropTurns(ctx, own.History.Duration())
	}
	return err
}
