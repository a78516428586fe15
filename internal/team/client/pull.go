package client

import (
	"context"
	"net/http"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/team/wire"
)

// emptyProfile is a profile in which nothing was chosen.
const emptyProfile = "{}"

var errShutOut error = i18n.Error{Text: "the server no longer gives you what this machine synced with"}

func (x *exchange) request(ctx context.Context, changes []wire.Change) (resp wire.SyncResponse, err error) {
	req := wire.SyncRequest{Key: x.key, Name: x.name, Space: x.space, Cursor: x.cursor, Changes: changes}
	err = x.login.call(ctx, http.MethodPost, "sync", req, &resp)
	switch {
	case answered(err, http.StatusNotFound) && x.space != "":
		err = i18n.Errorf("%w; ask its owner, or start again with belay team sync --join %s", errShutOut, x.account)
	case err == nil && !fitsRequest(resp, req):
		err = i18n.Errorf("the team server's answer does not fit the request; check that both run the same version of belay")
	case err == nil:
		x.role = resp.Role
	}
	return resp, err
}

func fitsRequest(resp wire.SyncResponse, req wire.SyncRequest) bool {
	stuck := resp.More && resp.Cursor <= req.Cursor
	return resp.Space != "" && len(resp.Results) == len(req.Changes) && !stuck
}

// pull takes everything after the cursor.
func (x *exchange) pull(ctx context.Context) error {
	for {
		resp, err := x.request(ctx, nil)
		if err != nil {
			return err
		}
		if x.marks == nil {
			x.space = resp.Space
			if err := x.load(); err != nil {
				return err
			}
		}
		if err := x.checkRemote(); err != nil {
			return err
		}
		if x.wentBack(resp) {
			err, resp.More = x.rewind(), true
		} else {
			err = x.take(resp)
		}
		if err != nil || !resp.More {
			return err
		}
	}
}

// take stores a page, and only then moves the cursor. Taking one twice changes nothing.
func (x *exchange) take(page wire.SyncResponse) error {
	var arrivals []memory.Arrival
	for _, r := range page.Records {
		n := recordKey{r.Type, r.ID}
		base := x.marks[n]
		own := r.Private && r.Author == x.account
		switch {
		case x.foreign(n) && r.Private:
		case r.Type == wire.Memory:
			if a, ok := x.arrival(r, base); ok {
				arrivals = append(arrivals, a)
			}
		case (r.Type == wire.Rule || r.Type == wire.Profile) && own && !r.Deleted:
			x.takeRule(r, base)
		case r.Type == wire.Card && own:
			if err := x.takeCard(r, base); err != nil {
				return err
			}
		}
	}
	deleted, err := x.memories.Receive(x.scope, arrivals)
	if err != nil {
		return err
	}
	x.report.Deleted += deleted
	x.cursor = page.Cursor
	x.set(linkedEra, mark{Version: page.Cursor, Text: page.Era})
	return x.save()
}

// arrival turns a memory from the server into a change to the local store, unless it must be left out.
func (x *exchange) arrival(r wire.Record, base mark) (a memory.Arrival, ok bool) {
	n := recordKey{r.Type, r.ID}
	if base.Private && !r.Private {
		return a, false // a teammate's record under the id of a private one
	}
	if r.Deleted {
		x.set(n, mark{Version: r.Version, Private: r.Private, Deleted: true})
		return memory.Arrival{ID: r.ID, Deleted: true}, true
	}
	theirs, err := itemOf(r, x.account)
	if err != nil {
		x.report.note("memory %s from the server was left out: %v", r.ID, err)
		return a, false
	}
	turn := theirs.Kind == memory.Turn
	if turn && (!x.history || theirs.Teammate != "") {
		return a, false
	}
	agreed := markOf(theirs, r.Version)
	agreed.Private = r.Private
	x.set(n, agreed)
	return memory.Arrival{ID: r.ID, Merge: func(ours *memory.Item) []memory.Item {
		if ours != nil && (ours.Kind == memory.Turn) != turn {
			return nil
		}
		items := merge(base, ours, theirs)
		x.report.Received += min(len(items), 1)
		x.report.Conflicts += len(items) / 2
		return items
	}}, true
}

func (x *exchange) takeRule(r wire.Record, base mark) {
	changed, err := x.rules.Receive(x.scope, r.ID, r.Body, func(here []byte) bool {
		return hash(here) != base.Body && (r.ID != rule.ProfileID || base.Body != "" || string(here) != emptyProfile)
	})
	if err != nil {
		x.report.Notes = append(x.report.Notes, err.Error())
		return
	}
	if changed {
		x.report.Received++
	}
	x.set(recordKey{r.Type, r.ID}, mark{Version: r.Version, Body: hash([]byte(r.Body)), Private: true})
}
