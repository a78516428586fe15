package memories

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/wire"
)

// A record is a stored row, or with no key one that is yet to be stored. With a
// key and no body it is a tombstone.
type record struct {
	key, shelf, version         int64
	space                       string // set by a writer
	typ, id, author, task, body string
	terms                       string // as indexed, so that they can be taken out again
}

func (r record) gone() bool { return r.key != 0 && r.body == "" }

// item is the memory in the record: the zero one for a tombstone or another type.
func (r record) item() (it memory.Item) {
	if r.typ == wire.Memory && r.body != "" {
		_ = json.Unmarshal([]byte(r.body), &it) // it was checked on the way in
		it.Kind, it.Status = cmp.Or(it.Kind, memory.Fact), cmp.Or(it.Status, memory.Active)
	}
	return it
}

const selectRecords = `SELECT key, shelf, version, type, id, author, task, body, terms FROM memory_records WHERE `

func (r *record) scan(rows *sql.Rows) error {
	return rows.Scan(&r.key, &r.shelf, &r.version, &r.typ, &r.id, &r.author, &r.task, &r.body, &r.terms)
}

func records(ctx context.Context, q db.Querier, where string, args ...any) (found []record, err error) {
	err = store.EachContext(ctx, q, func(rows *sql.Rows) error {
		found = append(found, record{})
		return found[len(found)-1].scan(rows)
	}, selectRecords+where, args...)
	return found, err
}

// personal reports whether a memory is for its author alone, even in a shared project.
func personal(kind memory.Kind) bool { return kind == memory.Turn || kind == memory.Preference }

func knownKind(kind memory.Kind) bool {
	return personal(kind) || kind == memory.Fact || kind == memory.Solution || kind == memory.Note
}

// digest is the same for texts that differ only in case, spacing or punctuation.
func digest(text string) int64 {
	sum := sha256.Sum256([]byte(rank.Fold(text)))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
}

// The topics: the memories that a session is given without searching.
const (
	entryTopic      = "entry"
	preferenceTopic = "preference"
	evidenceTopic   = "evidence"
)

func topicOf(it memory.Item) string {
	switch {
	case it.Kind == memory.Preference:
		return preferenceTopic
	case it.Kind != memory.Turn && isEntry(it.Text):
		return entryTopic
	case it.Kind == memory.Note && artifacts(it.Text) != nil:
		return evidenceTopic
	}
	return ""
}

// isEntry reports whether a text says where the next session starts.
func isEntry(text string) bool {
	label, _, ok := strings.Cut(text, ":")
	label = rank.Fold(label)
	return ok && (label == "다음" || label == "next")
}

// admit masks a memory's secrets, and refuses one that a client's own store would refuse.
func admit(it *memory.Item) (masked bool, err error) {
	if it.Kind != "" && !knownKind(it.Kind) {
		return false, errors.New("the kind must be fact, solution, note, preference or turn")
	}
	fields := []*string{&it.Text, &it.How, &it.Role}
	for i := range it.Keywords {
		fields = append(fields, &it.Keywords[i])
	}
	for _, field := range fields {
		if len(*field) > memory.MaxText {
			return false, fmt.Errorf("it is longer than %d bytes: split it", memory.MaxText)
		}
		hidden := secret.Mask(*field)
		masked, *field = masked || hidden != *field, hidden
	}
	_, err = it.Cleaned()
	return masked, err
}
