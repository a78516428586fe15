// Package approval records what a person has agreed to. Each approval is bound
// to a hash of what the person was shown, so a later change needs a new one.
package approval

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
)

// A Person is evidence that a person, not an agent, is acting. Everything that
// loosens belay takes one, so no caller can forget to ask.
type Person struct{ via string }

// AtTerminal vouches for whoever typed command, unless this process runs in an
// agent's shell.
func AtTerminal(home store.Home, command string) (Person, error) {
	if name, yes := hosts.InAgent(home); yes {
		return Person{}, i18n.Errorf("only a person may run `%s`, and this shell belongs to %s; ask the user to run it in "+
			"a terminal of their own", command, name)
	}
	return Person{via: "terminal"}, nil
}

// InDialog vouches for whoever answers a dialog of this MCP server, unless that
// could be an agent. Witness is the host whose hook saw the call, if any did. Any
// program can claim a host's name, but only the real host fires its hooks.
func InDialog(home store.Home, witness string) (Person, error) {
	client, agent := hosts.AboveServer(home)
	if agent != "" {
		return Person{}, i18n.Errorf("only a person may approve, and this server's client runs under %s", agent)
	}
	if client != "" && client != witness {
		return Person{}, i18n.Errorf(
			"belay's hook in %s did not see this call, so a dialog would prove nothing (belay doctor may say why)", client)
	}
	return Person{via: "dialog"}, nil
}

// Ahead returns the same person, approving in advance what they will not be shown.
// [Book.How] then says "in a " + how.
func (p Person) Ahead(how string) Person {
	if p.via != "" {
		p.via = how
	}
	return p
}

// Present returns an error for a Person that nobody vouched for.
func (p Person) Present() error {
	if p.via == "" {
		return i18n.Errorf("this needs a person's consent")
	}
	return nil
}

// An Item waits for a person's decision.
type Item struct {
	ID string `json:"id"`
	// Alias is another name by which a person may choose the item.
	Alias  string `json:"alias,omitempty"`
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	// Deliberate items are approved only by their id, never with the rest.
	Deliberate bool `json:"deliberate,omitempty"`
	// Grant carries the approval out.
	Grant func(Person) error `json:"-"`
	// Amend is set for a plan with suggestions. It is Grant with some of them, by
	// their numbers in Detail, taken into the plan or kept for later.
	Amend func(who Person, take, later []int) error `json:"-"`
}

// Word is the item's kind in the user's language.
func (i Item) Word() string { return i18n.T(i18n.Text(i.Kind)) }

// Seal identifies all that a person is shown of the item. Its ID would not do:
// that is short, and leaves out the suggestions and the diff.
func (i Item) Seal() string { return Hash(i.ID, i.Alias, i.Kind, i.Title, i.Detail) }

// This lists the kinds of item for the translator's catalogue. The kinds of findings
// and the states of tasks are listed elsewhere.
var _ = [...]i18n.Text{"plan", "changed plan", "stopped", "config", "command"}

// Hash binds an approval to the parts that a person is shown.
func Hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// ID shortens a Hash to what a person types.
func ID(hash string) string { return hash[:8] }

const schema = `CREATE TABLE approvals (
	scope TEXT NOT NULL, kind TEXT NOT NULL, hash TEXT NOT NULL,
	content TEXT NOT NULL, via TEXT NOT NULL, at INTEGER NOT NULL,
	PRIMARY KEY (scope, kind, hash)) WITHOUT ROWID`

// A Book holds the approvals of one scope, such as a clone.
type Book struct {
	db    *store.DB
	scope string
}

// Open returns the book for scope.
func Open(db *store.DB, scope string) (Book, error) {
	return Book{db, scope}, db.Migrate("approval", schema)
}

// Record notes that who approved the thing with this hash. Content is what
// Latest gives back, and may be empty.
func (b Book) Record(who Person, kind, hash, content string) error {
	if err := who.Present(); err != nil {
		return err
	}
	_, err := b.db.Exec(`INSERT OR REPLACE INTO approvals VALUES (?, ?, ?, ?, ?, ?)`,
		b.scope, kind, hash, content, who.via, time.Now().UnixNano())
	if err != nil {
		return err
	}
	return b.db.Flush()
}

// Has reports whether a person approved the thing with this hash.
func (b Book) Has(kind, hash string) (yes bool, err error) {
	err = b.db.QueryRow(`SELECT count(*) FROM approvals WHERE scope = ? AND kind = ? AND hash = ?`,
		b.scope, kind, hash).Scan(&yes)
	return yes, err
}

// Latest returns the newest approval of a kind; hash is empty if there is none.
func (b Book) Latest(kind string) (hash, content string, err error) {
	err = b.db.QueryRow(`SELECT hash, content FROM approvals WHERE scope = ? AND kind = ? ORDER BY at DESC LIMIT 1`,
		b.scope, kind).Scan(&hash, &content)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return hash, content, err
}

// LatestOfEach returns the newest hash of every kind that begins with prefix, by the rest of the kind.
func (b Book) LatestOfEach(prefix string) (map[string]string, error) {
	// char(1114111) is the last code point, so the range holds all that begins with prefix.
	const query = `SELECT kind, hash, max(at) FROM approvals
		WHERE scope = ?1 AND kind > ?2 AND kind < ?2 || char(1114111) GROUP BY kind`
	latest := map[string]string{}
	err := store.Each(b.db, func(rows *sql.Rows) error {
		var kind, hash string
		if err := rows.Scan(&kind, &hash, new(int64)); err != nil {
			return err
		}
		latest[kind[len(prefix):]] = hash
		return nil
	}, query, b.scope, prefix)
	return latest, err
}

// How says where and when an approval was given: "in a terminal, on 2026-12-31".
func (b Book) How(kind, hash string) (string, error) {
	var via string
	var at int64
	err := b.db.QueryRow(`SELECT via, at FROM approvals WHERE scope = ? AND kind = ? AND hash = ?`,
		b.scope, kind, hash).Scan(&via, &at)
	return "in a " + via + ", on " + time.Unix(0, at).Format(time.DateOnly), err
}

// Adopt takes over the approvals of another scope, where the book has none like them.
func (b Book) Adopt(scope string) error {
	_, err := b.db.Exec(`UPDATE OR IGNORE approvals SET scope = ? WHERE scope = ?`, b.scope, scope)
	return err
}
