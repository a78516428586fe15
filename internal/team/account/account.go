// Package account knows who is calling the team server and what they may reach:
// accounts, their tokens, and the spaces that they own or are members of.
package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/db"
)

// Errors that a caller may be told. What belongs to others is ErrNotFound, the
// same as what does not exist.
var (
	ErrToken = errors.New(
		"the token is missing, wrong or revoked: get one with `belay team token create NAME` on the server")
	ErrNotFound  = errors.New("not found")
	ErrForbidden = errors.New("not allowed")
	ErrInvalid   = errors.New("not valid")
)

const schema = `
CREATE TABLE accounts (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE tokens (
	id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, account TEXT NOT NULL REFERENCES accounts, created BIGINT NOT NULL);
CREATE TABLE spaces (
	id TEXT PRIMARY KEY, owner TEXT NOT NULL REFERENCES accounts, key TEXT NOT NULL, name TEXT NOT NULL,
	description TEXT NOT NULL DEFAULT '', seq BIGINT NOT NULL DEFAULT 0, UNIQUE (owner, key));
CREATE TABLE members (
	space TEXT NOT NULL REFERENCES spaces, account TEXT NOT NULL REFERENCES accounts, role TEXT NOT NULL,
	since BIGINT NOT NULL, PRIMARY KEY (account, space))`

// A Store holds the accounts. It caches nothing, so that a revocation counts on
// every replica at once.
type Store struct{ db *db.DB }

// Open migrates the tables.
func Open(ctx context.Context, d *db.DB) (*Store, error) {
	return &Store{d}, d.Migrate(ctx, "account", schema, erasSchema)
}

// An Account is one person.
type Account struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Token lets its holder act as an account. Only CreateToken knows the Secret.
type Token struct {
	Secret  string    `json:"token,omitempty"`
	ID      string    `json:"id"`
	Account string    `json:"account"`
	Created time.Time `json:"created"`
}

// canonical gives one spelling to names that differ only in case or Unicode composition.
func canonical(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }

// hash is how a secret is stored. It has 130 random bits, so a slow hash would add nothing.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CreateToken makes a token, and the named account if that is new.
func (s *Store) CreateToken(ctx context.Context, name string) (Token, error) {
	name = canonical(name)
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-@+", r)
	}
	if name == "" || utf8.RuneCountInString(name) > 64 || strings.ContainsFunc(name, odd) {
		return Token{}, fmt.Errorf("the name is %w: use 1 to 64 letters, digits or . _ - @ +", ErrInvalid)
	}
	t := Token{Secret: "belay_" + rand.Text(), ID: strings.ToLower(rand.Text()[:12]), Account: name,
		Created: time.Now().UTC().Truncate(time.Second)}
	return t, s.db.Tx(ctx, func(tx *sql.Tx) error {
		var id string
		err := tx.QueryRowContext(ctx,
			`INSERT INTO accounts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id`,
			db.NewID(), name).Scan(&id)
		if err != nil {
			return err
		}
		if err := addSpace(ctx, tx, id, ""); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO tokens VALUES ($1, $2, $3, $4)`, t.ID, hash(t.Secret), id, t.Created.Unix())
		return err
	})
}

// Tokens lists the tokens that work, by account.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	tokens := []Token{}
	err := store.EachContext(ctx, s.db, func(rows *sql.Rows) error {
		var t Token
		var created int64
		if err := rows.Scan(&t.ID, &t.Account, &created); err != nil {
			return err
		}
		t.Created = time.Unix(created, 0).UTC()
		tokens = append(tokens, t)
		return nil
	}, `SELECT t.id, a.name, t.created FROM tokens t JOIN accounts a ON a.id = t.account ORDER BY a.name, t.created, t.id`)
	return tokens, err
}

// Revoke ends the token with this id, or all tokens of the account with this
// name, and counts them. The account keeps its data.
func (s *Store) Revoke(ctx context.Context, idOrName string) (int64, error) {
	result, err := s.db.ExecContext(ctx,
		`DELETE FROM tokens WHERE id = $1 OR account IN (SELECT id FROM accounts WHERE name = $1)`, canonical(idOrName))
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	if err == nil && n == 0 {
		err = fmt.Errorf("token %w: give an id or a name from `belay team token list`", ErrNotFound)
	}
	return n, err
}

// Authenticate returns the account of a token's secret, or ErrToken.
func (s *Store) Authenticate(ctx context.Context, secret string) (a Account, err error) {
	if secret == "" {
		return a, ErrToken
	}
	err = s.db.QueryRowContext(ctx,
		`SELECT a.id, a.name FROM tokens t JOIN accounts a ON a.id = t.account WHERE t.hash = $1`,
		hash(secret)).Scan(&a.ID, &a.Name)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrToken
	}
	return a, err
}
