package client

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/wire"
)

// bodyOf is a memory without what differs between machines.
func bodyOf(it memory.Item) []byte {
	it.ID, it.Project, it.Revision, it.Author, it.Teammate = "", "", 0, "", ""
	if it.Kind != memory.Turn {
		it.Session, it.Role = "", ""
	}
	body, _ := json.Marshal(it) // it was stored as JSON
	return body
}

func markOf(it memory.Item, version int64) mark {
	return mark{Version: version, Body: hash(bodyOf(it)), Text: hash(it.Text), Status: it.Status,
		Private: it.Kind == memory.Turn || it.Kind == memory.Preference}
}

// itemOf reads a record as account sees it. The author comes from the server, never from the body.
func itemOf(r wire.Record, account string) (it memory.Item, err error) {
	if err := json.Unmarshal(r.Body, &it); err != nil {
		return it, err
	}
	it.ID, it.Author, it.Teammate = r.ID, r.Author, ""
	if r.Author != account {
		it.Teammate = r.Author
	}
	maps.DeleteFunc(it.Files, func(path, _ string) bool { return !filepath.IsLocal(path) })
	it, err = it.Cleaned()
	if it.Kind != memory.Turn {
		it.Session, it.Role = "", ""
	}
	return it, err
}

// merge returns what to store when theirs arrives and base was last agreed on.
// Only two different rewordings conflict: then ours becomes a memory of its own.
func merge(base mark, ours *memory.Item, theirs memory.Item) []memory.Item {
	if ours == nil {
		return []memory.Item{theirs}
	}
	ourBody, theirBody := hash(bodyOf(*ours)), hash(bodyOf(theirs))
	if ourBody == theirBody || theirBody == base.Body || theirBody == base.Sent {
		return nil
	}
	if ours.Text == theirs.Text {
		theirs.Author, theirs.Teammate = ours.Author, cmp.Or(ours.Teammate, theirs.Teammate)
	}
	switch {
	case ourBody == base.Body:
		return []memory.Item{theirs}
	case ours.Text == theirs.Text, hash(ours.Text) == base.Text:
	case hash(theirs.Text) == base.Text:
		theirs.Text, theirs.Author, theirs.Teammate = ours.Text, ours.Author, ours.Teammate
	default:
		kept := *ours
		kept.ID = wire.ConflictID(ours.ID, bodyOf(kept))
		return []memory.Item{theirs, kept}
	}
	both := theirs
	if ours.Status != cmp.Or(base.Status, memory.Active) && theirs.Status != memory.Superseded {
		both.Status = ours.Status
	}
	if ours.Updated.After(theirs.Updated) {
		both.Updated, both.Doubted, both.Expires = ours.Updated, ours.Doubted, ours.Expires
	}
	both.Strength = max(ours.Strength, theirs.Strength)
	both.Uses = max(ours.Uses, theirs.Uses)
	both.Misses = max(ours.Misses, theirs.Misses)
	both.How, both.Supersedes = cmp.Or(theirs.How, ours.How), cmp.Or(theirs.Supersedes, ours.Supersedes)
	for _, word := range ours.Keywords {
		if len(both.Keywords) < memory.MaxKeywords && !slices.Contains(both.Keywords, word) {
			both.Keywords = append(both.Keywords, word)
		}
	}
	if cleaned, err := both.Cleaned(); err == nil { // recomputes the stage from the merged counts
		both = cleaned
	}
	return []memory.Item{both}
}
