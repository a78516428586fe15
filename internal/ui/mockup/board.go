package mockup

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/ui/localserver"
)

// ErrNothing means that a board has no question.
var ErrNothing = errors.New("nothing is on show: it was never put, was closed, or ended after 4 idle hours")

// A Board shows one session's questions, one at a time. It holds no port and no
// row until the first Put, and none after Close. It is safe for concurrent use.
type Board struct {
	Home store.Home

	mu   sync.Mutex
	page *page
}

// A page is a board from its first question to its end.
type page struct {
	db          rows
	id, address string
	serial      int
	stop        func()
}

// Put replaces the question, and returns the address of the board's page. The
// key in it opens this board only. Root is the agent's folder.
func (b *Board) Put(root string, q Question) (address string, err error) {
	if err := q.validate(); err != nil {
		return "", err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.Is(b.renew(), ErrNothing) {
		if err := b.start(); err != nil {
			return "", err
		}
	}
	b.page.serial++
	return b.page.address, b.page.db.put(b.page.id, root, b.page.serial, q)
}

func (b *Board) start() error {
	db, err := open(b.Home)
	if err != nil {
		return err
	}
	g, err := localserver.Listen(0)
	if err != nil {
		db.Close()
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	id := rand.Text()[:10]
	b.page = &page{db: db, id: id, address: g.Link(Prefix + id), stop: func() { cancel(); g.Close() }}
	go g.Serve(ctx, pages{home: b.Home, only: id}.handler()) //nolint:errcheck // it ends when the port is closed
	go b.keepAlive(ctx)
	return nil
}

// keepAlive renews the row until the page ends.
func (b *Board) keepAlive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewal):
			b.mu.Lock()
			_ = b.renew() // a busy store is tried again next time
			b.mu.Unlock()
		}
	}
}

// renew keeps the page alive, or ends it if it has been idle too long.
func (b *Board) renew() error {
	if b.page == nil {
		return ErrNothing
	}
	live, err := b.page.db.renew(b.page.id)
	if err == nil && !live {
		return errors.Join(ErrNothing, b.end())
	}
	return err
}

// Wait returns the answer to the present question, or nil if none comes in time.
func (b *Board) Wait(ctx context.Context, patience time.Duration) (*Answer, error) {
	for end := time.Now().Add(patience); ; {
		if a, err := b.read(); a != nil || err != nil || !time.Now().Before(end) {
			return a, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(400 * time.Millisecond):
		}
	}
}

func (b *Board) read() (*Answer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.page == nil {
		return nil, ErrNothing
	}
	r, err := b.page.db.get(b.page.id)
	if err == nil && r.Serial == 0 { // lapsed while the machine slept
		err = b.renew()
	}
	return r.Answer, err
}

// Close frees the port and deletes the row. A later Put starts afresh.
func (b *Board) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.end()
}

func (b *Board) end() error {
	p := b.page
	if p == nil {
		return nil
	}
	b.page = nil
	p.stop()
	return errors.Join(p.db.remove(p.id), p.db.Close())
}
