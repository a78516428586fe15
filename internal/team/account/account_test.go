package account_test

import (
	"database/sql"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/teamtest"
)

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestTokens(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		d, s := teamtest.Open(t, url)
		one, first := teamtest.Account(t, s, "Owner한")
		same, second := teamtest.Account(t, s, " owner\u1112\u1161\u11ab")
		if one != same {
			t.Errorf("%v and %v are two accounts", one, same)
		}
		for _, name := range []string{"", "a b", "\x1b[0m", strings.Repeat("a", 65)} {
			_, err := s.CreateToken(t.Context(), name)
			is(t, err, account.ErrInvalid)
		}
		var stored string
		is(t, d.QueryRow(`SELECT id || hash FROM tokens LIMIT 1`).Scan(&stored), nil)
		if strings.Contains(stored, first) || strings.Contains(stored, second) {
			t.Error("a secret is stored")
		}
		third, err := s.CreateToken(t.Context(), one.Name)
		is(t, err, nil)
		_, err = s.Revoke(t.Context(), third.ID)
		is(t, err, nil)
		_, err = s.Authenticate(t.Context(), third.Secret)
		is(t, err, account.ErrToken)
		if left, err := s.Tokens(t.Context()); err != nil || len(left) != 2 || left[0].Secret != "" {
			t.Errorf("%v, %v", left, err)
		}
		if n, err := s.Revoke(t.Context(), "OWNER한"); n != 2 {
			t.Errorf("revoked %d, %v", n, err)
		}
		_, err = s.Revoke(t.Context(), one.Name)
		is(t, err, account.ErrNotFound)
	})
}

func TestSharing(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		_, s := teamtest.Open(t, url)
		ctx := t.Context()
		owner, _ := teamtest.Account(t, s, "owner")
		member, _ := teamtest.Account(t, s, "member")
		space := func(a account.Account, key string) account.Space {
			sp, err := s.SpaceFor(ctx, a, key, true)
			is(t, err, nil)
			return sp
		}
		read := func() account.Space {
			sp, err := s.SpaceFor(ctx, member, "shop", false)
			is(t, err, nil)
			return sp
		}
		shop := space(owner, "shop")
		_, err := s.SpaceFor(ctx, member, "shop", false)
		is(t, err, account.ErrNotFound)
		is(t, s.Share(ctx, owner, space(owner, "").ID, "member", account.Reader), account.ErrForbidden)
		is(t, s.Share(ctx, owner, shop.ID, "nobody", account.Reader), account.ErrNotFound)
		is(t, s.Share(ctx, owner, shop.ID, "member", account.Owner), account.ErrInvalid)
		is(t, s.Share(ctx, owner, shop.ID, "Member", account.Reader), nil)
		is(t, read().Writable(), account.ErrForbidden)
		is(t, s.Share(ctx, owner, shop.ID, "member", account.Writer), nil)
		is(t, read().Writable(), nil)
		is(t, s.Unshare(ctx, member, shop.ID, "owner"), account.ErrForbidden)
		is(t, s.Unshare(ctx, owner, shop.ID, "member"), nil)
		_, err = s.Space(ctx, member, shop.ID)
		is(t, err, account.ErrNotFound)

		is(t, s.Share(ctx, owner, shop.ID, "member", account.Writer), nil)
		if own := space(member, "shop"); own.ID == shop.ID || read().ID != own.ID {
			t.Error("sharing drew a member's writes to the one who shared")
		}
	})
}

func TestSequenceOrderIsCommitOrder(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		d, s := teamtest.Open(t, url)
		a, _ := teamtest.Account(t, s, "owner")
		is(t, d.Migrate(t.Context(), "test", `CREATE TABLE writes (seq BIGINT PRIMARY KEY)`), nil)
		write := func() error {
			sp, err := s.SpaceFor(t.Context(), a, "shop", true)
			if err != nil {
				return err
			}
			return d.Tx(t.Context(), func(tx *sql.Tx) error {
				seq, err := account.Next(t.Context(), tx, sp.ID)
				if err == nil {
					_, err = tx.Exec(`INSERT INTO writes VALUES ($1)`, seq)
				}
				return err
			})
		}
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				for range 10 {
					var gaps int
					if err := errors.Join(write(), d.QueryRow(`SELECT max(seq) - count(*) FROM writes`).Scan(&gaps)); err != nil ||
						gaps != 0 {
						t.Errorf("%d gaps, %v", gaps, err)
					}
				}
			})
		}
		writers.Wait()
	})
}

func TestKeyOf(t *testing.T) {
	for _, c := range [][3]string{
		{"git@Example.com:team/shop.git", "/a", "remote:example.com/team/shop"},
		{"https://user:pass@example.com/team/shop/\n", "", "remote:example.com/team/shop"},
		{"../origin", "/my shop/", "folder:/my shop"},
		{"", "", ""},
	} {
		if got := account.KeyOf(c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}
