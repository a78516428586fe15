package verdict

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/git"
)

// moves are the times at which git itself may have written files. They are read
// when first needed, and serve one check only.
type moves struct {
	repo   *git.Repo
	readAt time.Time
	times  []time.Time
	err    error
}

func (m *moves) read(ctx context.Context) error {
	if m.readAt.IsZero() {
		m.readAt = time.Now()
		m.times, m.err = m.repo.Moves(ctx)
	}
	return m.err
}

// since reports whether HEAD is known to have moved from a time on.
func (m *moves) since(ctx context.Context, from time.Time) (bool, error) {
	err := m.read(ctx)
	return slices.ContainsFunc(m.times, func(at time.Time) bool { return at.Unix() >= from.Unix() }), err
}

// noneBetween reports whether HEAD is known to have stood still between two times.
// Of a time that has come since the reading, nothing is known.
func (m *moves) noneBetween(ctx context.Context, from, to time.Time) (bool, error) {
	if err := m.read(ctx); err != nil || to.After(m.readAt) && !to.After(time.Now()) {
		return false, err
	}
	return !slices.ContainsFunc(m.times, func(at time.Time) bool { return at.Unix() >= from.Unix() && !at.After(to) }), nil
}
