package memories

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

const (
	maxCards, cardWidth = 3, 1500
	warnAge, oldAge     = 3 * 24 * time.Hour, 14 * 24 * time.Hour
	staleSessions       = 3 // a card counts as old after this many later sessions
)

type entryCard struct {
	ID             string    `json:"id"`
	Body           string    `json:"body"`
	At             time.Time `json:"memory_at"`
	TaskID         string    `json:"task_id,omitempty"`
	Grade          string    `json:"grade"`
	EffectiveGrade string    `json:"effective_grade"`
	Stale          bool      `json:"activity_stale"`
	NewerSessions  int       `json:"newer_activity_count"`
	Contradicted   bool      `json:"has_contradiction"`
	Vague          bool      `json:"is_vague"`
	Meta           bool      `json:"is_meta_card"` // it holds several jobs, or more than Body shows
	Reasoning      string    `json:"reasoning"`    // how it was verified
	Recovery       *recovery `json:"ephemeral_recovery,omitempty"`
}

// A recovery is what is known of the work after a card. It is made for one
// answer and never stored, so it has no id.
type recovery struct {
	Headline string   `json:"headline"`
	Tier     string   `json:"synthesis_tier"` // bare or evidence
	Paths    []string `json:"artifact_paths"`
}

// entry returns the memory in a record. For a synced hand-over card it makes one with the same text.
func (r record) entry() memory.Item {
	if r.typ != wire.Card {
		return r.item()
	}
	c, err := handover.Parse([]byte(r.body))
	if err != nil {
		return memory.Item{}
	}
	return memory.Item{Text: c.String(), At: c.At, Expires: c.Expires, Session: c.Session}
}

func severalCards(body string) bool {
	return len(slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return !isEntry(line) })) > 1
}

// entryCards returns the newest cards that say where to go on, except those whose task is done.
func (s *Store) entryCards(c *api.Call, v view) ([]entryCard, error) {
	found, err := s.newest(c, v, entryTopic, 10*maxCards)
	if err != nil {
		return nil, err
	}
	cards := []entryCard{}
	for _, r := range found {
		if r.task != "" {
			if task, _, err := s.board.Task(c.Context(), c.Account, r.task); task.Status == "done" {
				continue
			} else if err != nil && !errors.Is(err, account.ErrNotFound) {
				return nil, err
			}
		}
		card, err := s.entryCard(c, v, r)
		if err != nil {
			return nil, err
		}
		cards = append(cards, card)
		if len(cards) == maxCards {
			break
		}
	}
	return cards, nil
}

func (s *Store) entryCard(c *api.Call, v view, r record) (card entryCard, err error) {
	it := r.entry()
	_, next, _ := strings.Cut(it.Text, ":")
	next, _, _ = strings.Cut(strings.TrimSpace(next), "\n")
	card = entryCard{
		ID: r.id, Body: text.Cut(it.Text, cardWidth), At: it.At, TaskID: r.task, Grade: "fresh",
		Contradicted: it.Doubted, Reasoning: it.How, Meta: severalCards(it.Text) || len(it.Text) > cardWidth,
	}
	written := handover.Card{Next: next}
	if r.typ == wire.Card {
		written, _ = handover.Parse([]byte(r.body)) // it parsed when it was given its topic
	}
	for _, flag := range written.Flags() {
		switch name, _, _ := strings.Cut(flag, ":"); name {
		case "vague":
			card.Vague = true
		case "bundled":
			card.Meta = true
		case "contradicted":
			card.Contradicted = true
		}
	}
	if age := time.Since(it.At); age > oldAge {
		card.Grade = "old"
	} else if age > warnAge {
		card.Grade = "warn"
	}
	card.EffectiveGrade = card.Grade
	card.NewerSessions, err = s.sessionsSince(c, v.shelves[r.shelf].space.ID, it.At)
	if err != nil || card.NewerSessions == 0 {
		return card, err
	}
	card.Stale, card.EffectiveGrade = true, "warn"
	if card.Grade == "old" || card.NewerSessions >= staleSessions {
		card.EffectiveGrade = "old"
	}
	card.Recovery, err = s.recovery(c, v.shelves[r.shelf].space.ID, card)
	return card, err
}

// sessionsSince counts the caller's conversations that began in a space after a
// time: those that were synced, and those that saved something under their id.
func (s *Store) sessionsSince(c *api.Call, space string, at time.Time) (n int, err error) {
	err = s.db.QueryRowContext(c.Context(), `SELECT count(*) FROM (SELECT session FROM memory_records
		WHERE shelf IN (SELECT id FROM memory_shelves WHERE space = $1 AND owner IN ('', $2))
		AND author = $3 AND session != '' AND body != ''
		GROUP BY session HAVING min(at) > $4) later`, space, c.Account.ID, c.Account.Name, at.UnixMilli()).Scan(&n)
	return n, err
}

// recovery draws on the newest evidence that the caller saved after a card.
func (s *Store) recovery(c *api.Call, space string, card entryCard) (*recovery, error) {
	r := record{typ: wire.Memory}
	err := s.db.QueryRowContext(c.Context(),
		`SELECT body FROM memory_records WHERE topic = $1 AND topic != '' AND author = $2 AND at > $3
		AND shelf IN (SELECT id FROM memory_shelves WHERE space = $4 AND owner = '') ORDER BY at DESC, key DESC LIMIT 1`,
		evidenceTopic, c.Account.Name, card.At.UnixMilli(), space).Scan(&r.body)
	if errors.Is(err, sql.ErrNoRows) {
		headline := text.Count(card.NewerSessions, "later session") + ", with no record of the work"
		return &recovery{headline, "bare", []string{}}, nil
	}
	headline, _, _ := strings.Cut(r.item().Text, "\n")
	return &recovery{text.Cut(headline, preferenceWidth), "evidence", append([]string{}, artifacts(r.item().Text)...)}, err
}

// artifacts returns the files that a note of evidence lists on its last line.
func artifacts(note string) []string {
	_, last, ok := strings.Cut(note[max(0, strings.LastIndexByte(note, '\n')):], "\n"+filesLabel+": ")
	if !ok {
		return nil
	}
	return strings.Split(last, ", ")
}

// String is a card in the prompt, with the marks that rookie's skill looks for.
func (card entryCard) String() string {
	said := fmt.Sprintf("- (%s, %s) %s\n", card.At.Format(time.DateOnly), card.EffectiveGrade, text.Line(card.Body))
	if card.Recovery != nil {
		said += fmt.Sprintf("  🔀 이 카드 이후 세션 %d건\n  🛟 임시 복구(저장 아님): %s\n", card.NewerSessions,
			text.Line(card.Recovery.Headline))
	}
	return said
}
