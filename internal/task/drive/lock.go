package drive

import (
	"context"
	"os"
	"time"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project"
)

const lockFile, commandsFile, stopFile = "drive.lock", "drive.commands.lock", "drive.stop"

// Running reports whether a drive is under way in a worktree.
func Running(place project.Place) bool {
	unlock, ok := tryLock(place)
	if ok {
		unlock()
	}
	return !ok
}

func tryLock(place project.Place) (unlock func(), ok bool) {
	// Wait a moment, since another process may hold the lock briefly in Running.
	ctx, cancel := context.WithTimeout(context.Background(), 60*time.Millisecond)
	defer cancel()
	unlock, err := proc.Lock(ctx, place.Path(lockFile), nil)
	return unlock, err == nil
}

// occupy takes the worktree's drive lock, and waits for any git or agent that a killed drive left running.
func occupy(ctx context.Context, place project.Place) (_ context.Context, leave func(), err error) {
	unlock, ok := tryLock(place)
	if !ok {
		return nil, nil, errRunning
	}
	ctx, release, err := proc.TakeOver(ctx, place.Path(commandsFile))
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return ctx, func() { release(); unlock() }, nil
}

// Stop ends the worktree's drive and waits until it has, or reports that there is none.
func Stop(ctx context.Context, place project.Place) (was bool, err error) {
	if !Running(place) {
		return false, nil
	}
	if err := os.WriteFile(place.Path(stopFile), nil, 0o600); err != nil {
		return true, err
	}
	unlock, err := proc.Lock(ctx, place.Path(lockFile), nil)
	if err == nil {
		unlock()
	}
	return true, err
}
