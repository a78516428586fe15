package server

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"net/netip"
	"sync"

	"golang.org/x/time/rate"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
)

const (
	failureBurst = 60      // bad tokens from one address, and then one a second
	maxTracked   = 100_000 // addresses, and as many tokens
)

// failures slows down an address that sends bad tokens. Many people can share
// an address, as behind a proxy, so a token that has worked is never held up.
type failures struct {
	sync.Mutex
	left map[netip.Prefix]*rate.Limiter
	good map[[sha256.Size]byte]bool
}

// networkOf identifies a caller by its address, or for IPv6 by its /64.
func networkOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // callers without an address count as one
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

func (f *failures) allow(from netip.Prefix, token [sha256.Size]byte) bool {
	f.Lock()
	defer f.Unlock()
	return f.good[token] || f.left[from] == nil || f.left[from].Tokens() >= 1
}

func (f *failures) note(from netip.Prefix, token [sha256.Size]byte, good bool) {
	f.Lock()
	defer f.Unlock()
	if f.left == nil || len(f.left) >= maxTracked {
		f.left = map[netip.Prefix]*rate.Limiter{}
	}
	if f.good == nil || len(f.good) >= maxTracked {
		f.good = map[[sha256.Size]byte]bool{}
	}
	if good {
		f.good[token] = true
		return
	}
	delete(f.good, token)
	if f.left[from] == nil {
		f.left[from] = rate.NewLimiter(1, failureBurst)
	}
	f.left[from].Allow()
}

// authenticate checks a token, for the API and the board's sign-in alike.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request, token string) (account.Account, error) {
	from, sum := networkOf(r), sha256.Sum256([]byte(token))
	if s.Rate > 0 && !s.failures.allow(from, sum) {
		w.Header().Set("Retry-After", "1")
		return account.Account{}, api.Error(http.StatusTooManyRequests, "too_many_failures",
			"too many bad tokens came from this address: check yours, wait, then try again")
	}
	who, err := s.accounts.Authenticate(r.Context(), token)
	if err == nil || errors.Is(err, account.ErrToken) {
		s.failures.note(from, sum, err == nil)
	}
	return who, err
}
