package memories

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/wire"
)

// A miss is an entry of a batch that was not stored.
type miss struct {
	Section string `json:"section"`
	Index   int    `json:"index"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// A tally reports on what one section stored.
type tally struct {
	IDs          []string `json:"ids"`
	Masked       int      `json:"masked"`
	Attributed   bool     `json:"project_attributed"` // something was stored, and none of it globally
	Unattributed int      `json:"unattributed"`
	Skipped      []string `json:"supersedes_skipped,omitempty"`
}

type receipt struct {
	AllCommitted  bool   `json:"all_committed"`
	Rejected      []miss `json:"rejected"`
	Failed        []miss `json:"failed"`
	Cards         tally  `json:"working_cards"`
	Rules         tally  `json:"self_rules"`
	Evidence      tally  `json:"evidence"`
	Verifications tally  `json:"verifications"`
}

// An outcome is what a transaction made of a draft.
type outcome struct {
	id      string
	skipped []string
	err     error
}

// mutate stores a batch in one transaction. A rejected entry does not hold up
// the others; if the transaction fails, all the others are reported as failed.
func (s *Store) mutate(c *api.Call) (any, error) {
	var b batch
	if err := c.Decode(&b); err != nil {
		return nil, err
	}
	n := len(b.Cards.Items) + len(b.Rules) + len(b.Evidence) + len(b.Verifications)
	if n == 0 {
		return nil, api.Invalid("nothing to save: give working_cards.items, self_rules, evidence or verifications")
	}
	if err := c.Batch(n); err != nil {
		return nil, err
	}
	drafts := b.drafts()
	if err := s.attribute(c, b, drafts); err != nil {
		return nil, err
	}
	var spaces []string
	for _, d := range drafts {
		if d.refusal == nil {
			spaces = append(spaces, d.space)
		}
	}
	outcomes := make([]outcome, n)
	err := s.write(c.Context(), c.Account, spaces, func(w *writer) error {
		for i, d := range drafts {
			switch {
			case d.refusal != nil:
				continue
			case d.section == verificationSection:
				outcomes[i] = outcome{id: d.item.ID, err: w.judge(d)}
			default:
				outcomes[i] = w.keep(d)
			}
			if err := outcomes[i].err; err != nil && !refused(err) {
				return err
			}
		}
		return nil
	})
	if err != nil {
		slog.ErrorContext(c.Context(), "a batch was not stored", "error", err)
	}
	return report(drafts, outcomes, err == nil), nil
}

func report(drafts []draft, outcomes []outcome, committed bool) receipt {
	none := tally{IDs: []string{}}
	out := receipt{false, []miss{}, []miss{}, none, none, none, none}
	tallies := map[string]*tally{cardSection: &out.Cards, ruleSection: &out.Rules, evidenceSection: &out.Evidence,
		verificationSection: &out.Verifications}
	for i, d := range drafts {
		if r, ok := errors.AsType[*refusal](cmp.Or(d.refusal, outcomes[i].err)); ok {
			out.Rejected = append(out.Rejected, miss{d.section, d.index, r.reason, r.text})
			continue
		}
		if !committed {
			out.Failed = append(out.Failed,
				miss{d.section, d.index, "insert_failed", "the database did not take it: send it again"})
			continue
		}
		t := tallies[d.section]
		t.IDs, t.Skipped = append(t.IDs, outcomes[i].id), append(t.Skipped, outcomes[i].skipped...)
		if d.masked {
			t.Masked++
		}
		if d.global {
			t.Unattributed++
		}
		t.Attributed = t.Unattributed == 0
	}
	out.AllCommitted = len(out.Rejected)+len(out.Failed) == 0
	return out
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// keep stores a draft, or strengthens the memory that says the same, so that a
// retry adds no copy. It supersedes only memories of the same shelf.
func (w *writer) keep(d draft) (f outcome) {
	private := personal(d.item.Kind)
	shelf, err := w.shelf(d.space, private)
	if err != nil {
		return outcome{err: err}
	}
	same, err := records(w.ctx, w.tx, `shelf = $1 AND digest = $2 AND digest != 0 AND kind != 'turn'`, shelf,
		digest(d.item.Text))
	if err != nil {
		return outcome{err: err}
	}
	same = slices.DeleteFunc(same, func(r record) bool {
		said := r.item().Text
		return !rank.SameCode(said, d.item.Text) || len(d.supersedes) > 0 && said != d.item.Text
	})
	r, it := record{shelf: shelf, typ: wire.Memory, id: db.NewID()}, d.item
	if len(same) > 0 {
		r, it = same[0], same[0].item()
		if it.Expired(now()) || !d.item.Expires.IsZero() {
			it.Expires = d.item.Expires
		}
		it.Doubted, it.How = false, cmp.Or(d.item.How, it.How)
		for _, word := range d.item.Keywords {
			if len(it.Keywords) < memory.MaxKeywords && !slices.Contains(it.Keywords, word) {
				it.Keywords = append(it.Keywords, word)
			}
		}
	}
	r.space, r.task = d.space, cmp.Or(d.task, r.task)
	it.Status, it.Strength, it.At, it.Updated = memory.Active, it.Strength+1, cmp.Or(it.At, now()), now()
	for _, id := range d.supersedes {
		parent, err := w.get(d.space, private, wire.Memory, id)
		if err != nil {
			return outcome{err: err}
		}
		if parent.body == "" || id == r.id {
			if retired, err := w.retireCard(d.space, id); err != nil {
				return outcome{err: err}
			} else if !retired {
				f.skipped = append(f.skipped, id)
			}
			continue
		}
		old := parent.item()
		old.Status, old.Updated = memory.Superseded, now()
		if err := cmp.Or(w.putItem(&parent, old), w.adopt(d.space, private, &it, id)); err != nil {
			return outcome{err: err}
		}
	}
	f.id, f.err = r.id, w.putItem(&r, it)
	return f
}

// retireCard deletes a synced hand-over card of the account, if id names one.
func (w *writer) retireCard(space, id string) (bool, error) {
	r, err := w.get(space, true, wire.Card, id)
	if err != nil || r.body == "" {
		return false, err
	}
	return true, w.put(&r, "")
}

// judge records a verification as the local store's Judge does.
func (w *writer) judge(d draft) error {
	r, err := w.get(d.space, d.private, wire.Memory, d.item.ID)
	it := r.item()
	switch {
	case err != nil:
		return err
	case r.body == "":
		return refuse("not_found", "the memory was deleted")
	case it.Status == memory.Superseded:
		return refuse("superseded", "verify the memory that replaced it")
	case d.judgement == memory.Wrong:
		it.Status = memory.Refuted
	case d.judgement == memory.Ambiguous:
		it.Doubted = true
	default:
		if it.Expired(now()) {
			it.Expires = time.Time{}
		}
		it.Status, it.Doubted, it.Strength, it.How = memory.Active, false, it.Strength+1, cmp.Or(d.item.How, it.How)
	}
	it.Updated = now()
	return w.putItem(&r, it)
}
