package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes an exclusive lock on path, making the file and its folder if need
// be. The system releases it if we die. If another holds it, Lock calls
// waiting once (it may be nil) and waits until ctx ends.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		if waiting != nil {
			waiting()
		}
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

type watchKey struct{}

// TakeOver waits until the previous holder of path and all its commands have ended;
// commands outlive a killed belay by a moment. The next caller in turn waits until
// release is called and all that Run started with the returned context has ended.
func TakeOver(ctx context.Context, path string) (_ context.Context, release func(), err error) {
	unlock, err := Lock(ctx, path, nil)
	if err != nil {
		return nil, nil, err
	}
	unlock()
	watch, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if err := share(watch); err != nil {
		watch.Close()
		return nil, nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return context.WithValue(ctx, watchKey{}, watch), func() { watch.Close() }, nil
}

func watchOf(ctx context.Context) *os.File {
	watch, _ := ctx.Value(watchKey{}).(*os.File)
	return watch
}
