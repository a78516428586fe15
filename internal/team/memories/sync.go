package memories

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

// sync takes a client's changes by the rules of package wire, and answers with the next page.
func (s *Store) sync(c *api.Call) (any, error) {
	var req wire.SyncRequest
	if err := c.Decode(&req); err != nil {
		return nil, err
	}
	if n := len(req.Changes); n > wire.MaxChanges {
		return nil, api.Error(http.StatusRequestEntityTooLarge, "batch_too_large",
			fmt.Sprintf("%d changes: send at most %d at a time", n, wire.MaxChanges))
	}
	ctx := c.Context()
	sp, err := s.syncSpace(ctx, c.Account, req)
	if err != nil {
		return nil, err
	}
	resp := wire.SyncResponse{
		Space: sp.ID, Role: string(sp.Role), Results: make([]wire.Result, len(req.Changes)), Records: []wire.Record{},
	}
	var taken []int
	for i := range req.Changes {
		if err := vet(&req.Changes[i], sp); err != nil {
			resp.Results[i] = wire.Result{Outcome: wire.Refused, Why: err.Error()}
		} else {
			taken = append(taken, i)
		}
	}
	if len(taken) > 0 {
		err := s.write(ctx, c.Account, []string{sp.ID}, func(w *writer) (err error) {
			for _, i := range taken {
				if resp.Results[i], err = w.apply(sp.ID, req.Changes[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := s.pull(ctx, c.Account, req.Cursor, &resp); err != nil {
		return nil, err
	}
	if resp.FromEra, err = s.accounts.Era(ctx, sp.ID, req.Cursor); err != nil {
		return nil, err
	}
	resp.Era, err = s.accounts.Era(ctx, sp.ID, resp.Cursor)
	return resp, err
}

func (s *Store) syncSpace(ctx context.Context, a account.Account, req wire.SyncRequest) (account.Space, error) {
	if req.Space != "" {
		return s.accounts.Space(ctx, a, req.Space)
	}
	sp, err := s.accounts.SpaceFor(ctx, a, req.Key, false)
	if sp.Role == account.Owner || err != nil && !errors.Is(err, account.ErrNotFound) {
		return sp, err
	}
	if sp, err = s.accounts.SpaceFor(ctx, a, req.Key, true); err != nil || req.Name == "" {
		return sp, err
	}
	return sp, s.write(ctx, a, nil, func(w *writer) error {
		return w.run(`UPDATE spaces SET name = $1 WHERE id = $2 AND owner = $3`,
			text.Cut(text.Line(req.Name), 200), sp.ID, a.ID)
	})
}

// vet returns why a change is refused, if it is. It also sets Private, and masks the secrets in the body.
func vet(ch *wire.Change, sp account.Space) error {
	switch {
	case !slices.Contains([]string{wire.Memory, wire.Rule, wire.Profile, wire.Card}, ch.Type):
		return errors.New("the type must be memory, rule, profile or card")
	case ch.ID == "" || len(ch.ID) > wire.MaxID:
		return fmt.Errorf("the id must have 1 to %d bytes", wire.MaxID)
	case ch.Deleted:
		ch.Body = nil
	case len(ch.Body) == 0 || len(ch.Body) > wire.MaxBody:
		return fmt.Errorf("the body must have 1 to %d bytes", wire.MaxBody)
	case ch.Type == wire.Memory:
		var it memory.Item
		if err := json.Unmarshal(ch.Body, &it); err != nil {
			return fmt.Errorf("the body is not a memory: %w", err)
		}
		masked, err := admit(&it)
		if err == nil && masked {
			ch.Body, err = json.Marshal(it)
		}
		if err != nil {
			return err
		}
		ch.Private = ch.Private || personal(it.Kind)
	}
	ch.Private = ch.Private || ch.Type != wire.Memory
	if ch.Private {
		return nil
	}
	return sp.Writable()
}

func (w *writer) apply(space string, ch wire.Change) (wire.Result, error) {
	r, err := w.get(space, ch.Private, ch.Type, ch.ID)
	switch body := string(ch.Body); {
	case err != nil:
	case r.gone():
		return wire.Result{Outcome: wire.Gone, Version: r.version}, nil
	case r.key != 0 && r.body == body:
	case ch.Deleted && ch.Type == wire.Memory:
		err = w.forget(&r, ch.Private)
	case ch.Deleted || r.key == 0 || ch.Base == r.version || ch.Type != wire.Memory:
		err = w.put(&r, body)
	default:
		kept, err := w.get(space, ch.Private, ch.Type, wire.ConflictID(ch.ID, ch.Body))
		if err == nil && kept.key == 0 {
			err = w.put(&kept, body)
		}
		return wire.Result{Outcome: wire.Conflict, Version: r.version, Kept: kept.id}, err
	}
	return wire.Result{Outcome: wire.Applied, Version: r.version}, err
}

// pull adds the page after cursor. It reads the space's sequence number first
// and nothing above it: every write up to that number is committed.
func (s *Store) pull(ctx context.Context, a account.Account, cursor int64, resp *wire.SyncResponse) error {
	sp, err := s.accounts.Space(ctx, a, resp.Space)
	resp.Cursor = sp.Seq
	if err != nil || cursor >= sp.Seq {
		return err
	}
	v, err := s.view(ctx, a, sp)
	if err != nil || len(v.ids) == 0 {
		return err
	}
	// One SELECT for each shelf lets the engine merge them in index order, with no sort.
	p := params{cursor, sp.Seq, wire.MaxChanges + 1}
	var parts []string
	for _, id := range v.ids {
		parts = append(parts, selectRecords+`version > $1 AND version <= $2 AND shelf = `+bind(&p, id))
	}
	size := 0
	return store.EachContext(ctx, s.db, func(rows *sql.Rows) error {
		if n := len(resp.Records); n == wire.MaxChanges || size >= wire.MaxBatch {
			resp.More, resp.Cursor = true, resp.Records[n-1].Version
			return nil
		}
		var r record
		err := r.scan(rows)
		size += len(r.body)
		resp.Records = append(resp.Records, wire.Record{Type: r.typ, ID: r.id, Private: v.shelves[r.shelf].private,
			Version: r.version, Deleted: r.gone(), Author: r.author, Body: json.RawMessage(r.body)})
		return err
	}, strings.Join(parts, " UNION ALL ")+` ORDER BY version LIMIT $3`, p...)
}
