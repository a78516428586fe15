// Package teamtest gives tests of the team server a fresh database on each
// engine. PostgreSQL is a real one, started once for a test binary.
package teamtest

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/db"
)

// Each runs test once on SQLite and once on PostgreSQL.
func Each(t *testing.T, test func(t *testing.T, databaseURL string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the URL of a database that does not exist yet.
func SQLite(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "team.db") }

// Open opens a database and its accounts until the test ends.
func Open(t testing.TB, databaseURL string) (*db.DB, *account.Store) {
	t.Helper()
	d, err := db.Open(t.Context(), "", databaseURL)
	check(t, err)
	t.Cleanup(func() { d.Close() })
	accounts, err := account.Open(t.Context(), d)
	check(t, err)
	return d, accounts
}

// Account makes an account and returns it with a token.
func Account(t testing.TB, accounts *account.Store, name string) (account.Account, string) {
	t.Helper()
	token, err := accounts.CreateToken(t.Context(), name)
	check(t, err)
	a, err := accounts.Authenticate(t.Context(), token.Secret)
	check(t, err)
	return a, token.Secret
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
