package client

import (
	"context"
	"maps"
	"slices"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/team/wire"
)

// An outgoing change carries the mark that holds once the server has it.
type outgoing struct {
	wire.Change
	after mark
}

// pending lists what differs from the marks. A memory that is merely absent,
// because it was pruned, is no deletion.
func (x *exchange) pending(ctx context.Context) (out []outgoing, err error) {
	add := func(n recordKey, body []byte, after mark) {
		base := x.marks[n]
		switch {
		case after.Body == base.Body && after.Deleted == base.Deleted:
		case x.foreign(n):
			x.report.OtherAccount++
		case x.role == roleReader && !after.Private:
			x.report.ReadOnly++
		case len(body) > wire.MaxBody:
			x.report.note("%s %s is too large to sync; shorten it", n.kind, n.id)
		default:
			out = append(out, outgoing{wire.Change{
				Type: n.kind, ID: n.id, Private: after.Private, Base: base.Version, Deleted: after.Deleted, Body: body,
			}, after})
		}
	}
	forgotten, err := x.memories.Forgotten(x.scope)
	if err != nil {
		return nil, err
	}
	for _, id := range forgotten {
		if base, known := x.marks[recordKey{wire.Memory, id}]; known {
			add(recordKey{wire.Memory, id}, nil, mark{Private: base.Private, Deleted: true})
		}
	}
	kinds := []memory.Kind{memory.Fact, memory.Solution, memory.Note, memory.Preference}
	if x.history {
		kinds = append(kinds, memory.Turn)
	}
	filter := memory.Filter{Scope: x.scope, Kinds: kinds, Inactive: true, Oldest: true}
	if err := x.memories.Each(ctx, filter, func(it memory.Item) error {
		if it.Project == x.scope {
			n, after := recordKey{wire.Memory, it.ID}, markOf(it, 0)
			after.Private = after.Private || x.marks[n].Private
			add(n, bodyOf(it), after)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if err := x.pendingCards(add); err != nil {
		return nil, err
	}
	rules, err := x.rules.Portable(x.scope)
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		n := recordKey{wire.Rule, id}
		if id == rule.ProfileID {
			n.kind = wire.Profile
			if string(rules[id]) == emptyProfile && x.marks[n].Body == "" {
				continue
			}
		}
		add(n, rules[id], mark{Body: hash(rules[id]), Private: true})
	}
	return out, err
}

func (x *exchange) push(ctx context.Context) error {
	out, err := x.pending(ctx)
	for err == nil && len(out) > 0 {
		n, size := 1, len(out[0].Body)
		for ; n < min(len(out), wire.MaxChanges) && size+len(out[n].Body) <= wire.MaxBatch; n++ {
			size += len(out[n].Body)
		}
		err = x.send(ctx, out[:n])
		out = out[n:]
	}
	return err
}

// send sends a batch. It first saves what it sends, since the server may take the
// batch and its answer be lost.
func (x *exchange) send(ctx context.Context, batch []outgoing) error {
	var changes []wire.Change
	for _, o := range batch {
		m := x.marks[recordKey{o.Type, o.ID}]
		m.Sent, m.Private = o.after.Body, o.Private
		x.set(recordKey{o.Type, o.ID}, m)
		changes = append(changes, o.Change)
	}
	if err := x.save(); err != nil {
		return err
	}
	resp, err := x.request(ctx, changes)
	if err != nil {
		return err
	}
	var gone []memory.Arrival
	for i, result := range resp.Results {
		o := batch[i]
		o.after.Version = result.Version
		switch result.Outcome {
		case wire.Applied:
			x.report.Sent++
		case wire.Conflict: // the server kept ours as a new memory, so its version may replace this one
			o.after.Version = o.Base
			x.report.Conflicts++
		case wire.Gone:
			if o.Type == wire.Memory {
				gone = append(gone, memory.Arrival{ID: o.ID, Deleted: true})
				o.after = mark{Version: result.Version, Private: o.Private, Deleted: true}
			} else if o.Type == wire.Card && !o.Deleted {
				tombstone := wire.Record{Type: o.Type, ID: o.ID, Version: result.Version, Deleted: true}
				if err := x.takeCard(tombstone, mark{}); err != nil {
					return err
				}
				continue
			}
		default:
			x.report.note("the server refused %s %s: %s", o.Type, o.ID, result.Why)
			continue
		}
		x.set(recordKey{o.Type, o.ID}, o.after)
	}
	deleted, err := x.memories.Receive(x.scope, gone)
	if err != nil {
		return err
	}
	x.report.Deleted += deleted
	if err := x.take(resp); err != nil || !resp.More {
		return err
	}
	return x.pull(ctx)
}
