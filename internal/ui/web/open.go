package web

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/ui/localserver"
)

// Ticket returns an address that leads to target once, within a minute. A
// browser is started with a ticket, since any program can read another's
// arguments, and an agent must not find the key there.
func Ticket(ctx context.Context, target string) (string, error) {
	g, err := localserver.Listen(0)
	if err != nil {
		return "", err
	}
	var used atomic.Bool
	go func() {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		_ = g.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if used.Swap(true) {
				http.Error(w, i18n.T("This address has been used. Open the one that belay ui printed."), http.StatusGone)
				return
			}
			http.Redirect(w, r, target, http.StatusSeeOther)
		}))
	}()
	return g.URL(), nil
}
