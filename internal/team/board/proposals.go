package board

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/wire"
)

// A settled proposal stays, so that the next scan does not bring it back.
const proposalSchema = `CREATE TABLE board_proposals (
	id TEXT PRIMARY KEY, space TEXT NOT NULL REFERENCES spaces, digest TEXT NOT NULL, spec_ref TEXT NOT NULL,
	title TEXT NOT NULL, detail TEXT NOT NULL, status TEXT NOT NULL, task TEXT NOT NULL, UNIQUE (space, digest))`

// A Proposal is follow-up work that a scan found in a spec. It is no task until someone accepts it.
type Proposal struct {
	ID      string `json:"id"`
	Project string `json:"project_id"`
	SpecRef string `json:"spec_ref"`
	Title   string `json:"title"`
	Detail  string `json:"detail"`
	Status  string `json:"status"` // open, accepted or dismissed
	Task    string `json:"task_id,omitempty"`
}

func proposals(ctx context.Context, q db.Querier, where, arg string) ([]Proposal, error) {
	found := []Proposal{}
	err := store.EachContext(ctx, q, func(rows *sql.Rows) error {
		var p Proposal
		err := rows.Scan(&p.ID, &p.Project, &p.SpecRef, &p.Title, &p.Detail, &p.Status, &p.Task)
		found = append(found, p)
		return err
	}, `SELECT id, space, spec_ref, title, detail, status, task FROM board_proposals WHERE `+where+
		` ORDER BY spec_ref, title`, arg)
	return found, err
}

func (b *Board) openProposals(ctx context.Context, space string) ([]Proposal, error) {
	return proposals(ctx, b.db, `space = $1 AND status = 'open'`, space)
}

func (b *Board) getProposals(c *api.Call) (any, error) {
	space, err := b.readable(c.Context(), c.Account, c.Query("project_id"))
	if err != nil {
		return nil, err
	}
	found, err := b.openProposals(c.Context(), space.ID)
	return object{"proposals": found}, err
}

// propose stores what a scan found. Each title is proposed once for a document,
// whoever scans it. If the document has versions it is proposed once for each,
// and a new version replaces the open proposal.
func (b *Board) propose(c *api.Call) (any, error) {
	var in wire.Proposals
	if err := cmp.Or(c.Decode(&in), c.Batch(len(in.Items))); err != nil {
		return nil, err
	}
	space, err := b.writable(c, in.Project)
	if err != nil {
		return nil, err
	}
	for i := range in.Items {
		p := &in.Items[i]
		if err := cleanScanned(i, &p.Title, &p.SpecRef, field{"detail", &p.Detail, maxDetail}); err != nil {
			return nil, err
		}
	}
	var before, after int
	err = b.change(c, space, func(t *tree) error {
		const count = `SELECT count(*) FROM board_proposals WHERE space = $1`
		if err := t.tx.QueryRowContext(t.ctx, count, space.ID).Scan(&before); err != nil {
			return err
		}
		for _, p := range in.Items {
			if err := t.propose(p); err != nil {
				return err
			}
		}
		if err := t.tx.QueryRowContext(t.ctx, count, space.ID).Scan(&after); err != nil || after <= maxTasks {
			return err
		}
		return api.Error(http.StatusRequestEntityTooLarge, "too_many_proposals",
			fmt.Sprintf("a project holds at most %d proposals", maxTasks))
	})
	return object{"created": after - before, "known": len(in.Items) - after + before}, err
}

func (t *tree) propose(p wire.Proposal) error {
	id, digest := db.NewID(), hash(refOf(rank.Fold(p.Title), p.SpecRef))
	if p.Version != "" {
		digest = hash(digest + p.Version)
	}
	_, err := t.tx.ExecContext(t.ctx,
		`INSERT INTO board_proposals VALUES ($1, $2, $3, $4, $5, $6, 'open', '') ON CONFLICT (space, digest) DO NOTHING`,
		id, t.space, digest, p.SpecRef, p.Title, p.Detail)
	if err != nil || p.Version == "" {
		return err
	}
	_, err = t.tx.ExecContext(t.ctx,
		`UPDATE board_proposals SET status = 'dismissed' WHERE space = $1 AND spec_ref = $2 AND title = $3
		AND status = 'open' AND id != $4 AND EXISTS (SELECT 1 FROM board_proposals WHERE id = $4)`,
		t.space, p.SpecRef, p.Title, id)
	return err
}

// outdatedBy reports whether work was begun on a spec that now has other words.
func (t Task) outdatedBy(html string) bool {
	return t.Status != "todo" && t.Status != "dropped" && t.SpecHTML != "" &&
		!slices.Equal(strings.Fields(t.SpecHTML), strings.Fields(html))
}

// proposeRevisit keeps one proposal for a document, which each change opens again.
func (t *tree) proposeRevisit(task Task) error {
	_, err := t.tx.ExecContext(t.ctx, `INSERT INTO board_proposals VALUES ($1, $2, $3, $4, $5, $6, 'open', '')
		ON CONFLICT (space, digest) DO UPDATE SET title = $5, detail = $6, status = 'open', task = ''`,
		db.NewID(), t.space, task.ID, task.SpecRef,
		text.Cut("Follow up: "+task.Title, maxLabel/4), "The document changed while its task was "+task.Status+".")
	return err
}

func (b *Board) patchProposal(c *api.Call) (any, error) {
	var in Proposal
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	p, err := b.settle(c, in.ID, in.Status)
	return object{"proposal": p}, err
}

// settle sets a proposal's status. Accepting it adds a todo task, once, under the task of its spec.
func (b *Board) settle(c *api.Call, id, status string) (p Proposal, err error) {
	knownStatus := status == "accepted" || status == "dismissed" || status == "open"
	if id == "" || !storable(id) || !knownStatus {
		return p, api.Invalid("give the proposal's id, and a status: accepted, dismissed or open")
	}
	found, err := proposals(c.Context(), b.db, `id = $1`, id)
	if err != nil || len(found) == 0 {
		return p, cmp.Or[error](err, missing("proposal"))
	}
	space, err := b.writable(c, found[0].Project)
	if problem := api.Explain(err); problem != nil && problem.Status == http.StatusNotFound {
		return p, missing("proposal")
	} else if err != nil {
		return p, err
	}
	err = b.change(c, space, func(t *tree) error {
		found, err := proposals(t.ctx, t.tx, `id = $1`, id) // it may have changed before the lock
		if err != nil {
			return err
		}
		p = found[0]
		if p.Status == status {
			return nil
		} else if p.Task != "" {
			return api.Invalid("the proposal is a task now: drop that task instead")
		}
		p.Status = status
		if status == "accepted" {
			if p.Task, err = t.adopt(p); err != nil {
				return err
			}
		}
		_, err = t.tx.ExecContext(t.ctx, `UPDATE board_proposals SET status = $2, task = $3 WHERE id = $1`,
			id, p.Status, p.Task)
		return err
	})
	return p, err
}

func (t *tree) adopt(p Proposal) (id string, err error) {
	task, err := t.find("", "proposal")
	if err != nil {
		return "", err
	}
	task.Title, task.Detail, task.SpecRef = p.Title, p.Detail, p.SpecRef
	if err := t.move(task.ID, t.refs[refOf("spec", p.SpecRef)]); err != nil {
		return "", err
	}
	return task.ID, t.save(&task, "")
}

// decide settles a proposal from the page.
func (b *Board) decide(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	var p Proposal
	a, err := b.visitor(r)
	if err == nil {
		p, err = b.settle(&api.Call{Request: r, Account: a}, r.PathValue("proposal"), r.PostFormValue("status"))
	}
	if err != nil {
		fail(w, page{Account: a.Name}, err)
		return
	}
	http.Redirect(w, r, "/projects/"+p.Project, http.StatusSeeOther)
}
