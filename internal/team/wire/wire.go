// Package wire is the JSON that belay and its team server exchange, and the
// rules by which a server takes a change.
package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// Limits of one request, and of one page of an answer.
const (
	MaxChanges = 200       // also records in a page
	MaxBody    = 128 << 10 // bytes of one body
	MaxBatch   = 512 << 10 // bytes of bodies, after which a client starts another request
	MaxID      = 512       // bytes
)

// The types of record. The body of a Memory is a memory.Item, whose id, project,
// revision and author the receiver ignores. That of a Card is a handover.Card.
// The other bodies are opaque to the server.
const (
	Memory  = "memory"
	Rule    = "rule"
	Profile = "profile"
	Card    = "card"
)

// A Change is a write to the record that its space, Type and ID name. A private
// record belongs to the account that wrote it: no other can read, change or
// collide with it. Every type but Memory is private whatever the flag says, and
// so is a memory of kind turn or preference.
type Change struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Private bool            `json:"private,omitempty"`
	Base    int64           `json:"base,omitempty"` // the version that was edited; 0 for a new record
	Deleted bool            `json:"deleted,omitempty"`
	Body    json.RawMessage `json:"body,omitempty"`
}

// A Record is what the server holds. A deleted one has no body.
type Record struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Private bool            `json:"private,omitempty"`
	Version int64           `json:"version"` // the space's sequence number at its last write; no two records share one
	Deleted bool            `json:"deleted,omitempty"`
	Author  string          `json:"author,omitempty"` // the account that wrote its present text; set by the server
	Body    json.RawMessage `json:"body,omitempty"`
}

// SyncRequest is the body of POST sync, for one space. The server takes the
// changes in order, commits, and then answers with what follows Cursor.
type SyncRequest struct {
	Key     string   `json:"key"`             // as account.KeyOf gives it; "" is the account's global space
	Name    string   `json:"name,omitempty"`  // of the project, if the space has to be made
	Space   string   `json:"space,omitempty"` // from an earlier answer. If given it decides, not Key; 404 if out of reach
	Cursor  int64    `json:"cursor,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// SyncResponse answers a SyncRequest.
type SyncResponse struct {
	Space   string   `json:"space"`
	Role    string   `json:"role"`    // owner, writer or reader
	Results []Result `json:"results"` // one for each change, in order
	// Records are those after the cursor that the account may see, in order of
	// version. They include its own writes, and tombstones.
	Records []Record `json:"records"`
	// Cursor is the one to send next. On the last page it is the space's sequence
	// number, even if that is lower than the cursor sent.
	Cursor int64 `json:"cursor"`
	More   bool  `json:"more,omitempty"`
	// Era goes with Cursor, and FromEra with the cursor sent. If FromEra is not the Era
	// that came with that cursor, the server was restored from an older backup.
	Era     string `json:"era,omitempty"`
	FromEra string `json:"from_era"`
}

// The outcomes of a change. The first rule that fits decides:
//
//  1. Refused: it is malformed, or a reader's change to what is not private.
//  2. Gone: the record is a tombstone. A tombstone is never undone.
//  3. Applied: it deletes, whatever its base, even a record that was never stored.
//  4. Applied: there is no such record, whatever its base.
//  5. Applied, with no write: the body is the one stored, so a repeat changes nothing.
//  6. Applied: Base is the record's version, or the type is not Memory.
//  7. Conflict: the record stays, and the body is stored as a memory of its own
//     under ConflictID, unless a record or a tombstone has that id.
const (
	Applied  = "applied"
	Conflict = "conflict"
	Gone     = "gone"
	Refused  = "refused"
)

// A Result is the outcome of one Change.
type Result struct {
	Outcome string `json:"outcome"`
	Version int64  `json:"version,omitempty"` // of the record, afterwards
	Kept    string `json:"kept,omitempty"`    // with Conflict, the id of the copy
	Why     string `json:"why,omitempty"`     // with Refused
}

// ConflictID names the copy of an edit to id that lost a conflict.
func ConflictID(id string, body []byte) string {
	sum := sha256.Sum256(append([]byte(id+"\x00"), body...))
	return "m" + hex.EncodeToString(sum[:8])
}

// Me answers GET me.
type Me struct {
	Name     string    `json:"name"`
	Projects []Project `json:"projects"`
	Empty    bool      `json:"empty"` // nothing was ever written in its reach
}

// A Project is a space that the account owns or is a member of.
type Project struct {
	ID    string `json:"id"`
	Key   string `json:"key"`
	Name  string `json:"name"`
	Owner string `json:"owner"`
	Role  string `json:"role"`
}

// Standing is the body of POST tasks/standing: the tasks of one project as a
// machine sees them. The server adds or updates each by its slug, and leaves the
// others alone. A reader gets 403.
type Standing struct {
	Key   string `json:"key"`
	Name  string `json:"name,omitempty"`
	Space string `json:"space,omitempty"` // as in SyncRequest
	Tasks []Task `json:"tasks"`           // at most MaxChanges
}

// A Task is where one task stands.
type Task struct {
	Slug     string    `json:"slug"`
	Title    string    `json:"title"`
	State    string    `json:"state"` // queued, active, blocked, deferred, done or dropped
	Parent   string    `json:"parent,omitempty"`
	Priority string    `json:"priority,omitempty"`
	Note     string    `json:"note,omitempty"` // why it is blocked or deferred
	Cases    int       `json:"cases,omitempty"`
	Proven   int       `json:"proven,omitempty"`
	Updated  time.Time `json:"updated,omitzero"`
}

// Proposals is the body of POST tasks/proposals.
type Proposals struct {
	Project string     `json:"project_id"`
	Items   []Proposal `json:"items"`
}

// A Proposal is follow-up work that a scan found in a document.
type Proposal struct {
	Title   string `json:"title"`
	SpecRef string `json:"spec_ref"`
	Detail  string `json:"detail"`
	Version string `json:"version,omitempty"` // tells the document's texts apart
}

// Commits is the body of POST tasks/commits: the caller's own, the newest first.
type Commits struct {
	Project string   `json:"project_id"`
	Commits []Commit `json:"commits"`
}

// A Commit may be the one that finishes a task on the board.
type Commit struct {
	SHA     string    `json:"sha"`
	Subject string    `json:"subject"`
	At      time.Time `json:"at"`
}
