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
func (x *exchange) pending() (out []outgoing, err error) {
	add := func(n name, body []byte, after mark) {
		base := x.marks[n]
		switch {
		case after.Body == base.Body && after.Deleted == base.Deleted:
		case x.foreign(n):
			x.report.OtherAccount++
		case x.role == reader && !after.Private:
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
		if base, known := x.marks[name{wire.Memory, id}]; known {
			add(name{wire.Memory, id}, nil, mark{Private: base.Private, Deleted: true})
		}
	}
	kinds := []memory.Kind{memory.Fact, memory.Solution, memory.Note, memory.Preference}
	if x.history {
		kinds = append(kinds, memory.Turn)
	}
	items, err := x.memories.List(memory.Filter{Scope: x.scope, Kinds: kinds, Inactive: true})
	if err != nil {
		return nil, err
	}
	for _, it := range slices.Backward(items) {
		if it.Project == x.scope {
			n, after := name{wire.Memory, it.ID}, markOf(it, 0)
			after.Private = after.Private || x.marks[n].Private
			add(n, bodyOf(it), after)
		}
	}
	if err := x.pendingCards(add); err != nil {
		return nil, err
	}
	rules, err := x.rules.Portable(x.scope)
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		n := name{wire.Rule, id}
		if id == rule.ProfileID {
			if n.kind = wire.Profile; string(rules[id]) == emptyProfile && x.marks[n].Body == "" {
				continue
			}
		}
		add(n, rules[id], mark{Body: hash(rules[id]), Private: true})
	}
	return out, err
}

func (x *exchange) push(ctx context.Context) error {
	out, err := x.pending()
	for err == nil && len(out) > 0 {
		n, size := 1, len(out[0].Body)
		for ; n < min(len(out), wire.MaxChanges) && size+len(out[n].Body) <= wire.MaxBatch; n++ {
			size += len(out[n].Body)
		}
		err, out = x.send(ctx, out[:n]), out[n:]
	}
	return err
}

// send notes a batch before it leaves, since the server may take it and the answer be lost.
func (x *exchange) send(ctx context.Context, batch []outgoing) error {
	var changes []wire.Change
	for _, o := range batch {
		m := x.marks[name{o.Type, o.ID}]
		m.Sent, m.Private = o.after.Body, o.Private
		x.set(name{o.Type, o.ID}, m)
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
		switch o.after.Version = result.Version; result.Outcome {
		case wire.Applied:
			x.report.Sent++
		case wire.Conflict: // ours is safe in its copy, so the winner may replace it
			o.after.Version = o.Base
			x.report.Conflicts++
		case wire.Gone:
			if o.Type == wire.Memory {
				gone, o.after = append(gone, memory.Arrival{ID: o.ID, Deleted: true}), mark{
					Version: result.Version, Private: o.Private, Deleted: true,
				}
			} else if o.Type == wire.Card && !o.Deleted {
				if err := x.takeCard(wire.Record{Type: o.Type, ID: o.ID, Version: result.Version, Deleted: true},
					mark{}); err != nil {
					return err
				}
				continue
			}
		default:
			x.report.note("the server refused %s %s: %s", o.Type, o.ID, result.Why)
			continue
		}
		x.set(name{o.Type, o.ID}, o.after)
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
