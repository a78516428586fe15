package hook

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

// A folder holds one session's short-lived state, as small files.
type folder struct {
	home store.Home
	key  string
}

// The files of a session's folder. Those that end in a dash are per worktree.
const (
	filePrompted = "prompted"     // the session has had a prompt
	fileBegun    = "begun-"       // the session has had its chance to pin the baseline
	fileWrote    = "wrote-"       // holds the root; a tool may have written there since the last check
	fileJob      = "job-"         // holds the root; a job that the host lists was started there
	fileRounds   = "rounds-"      // see rounds
	fileResults  = "results"      // from the worker
	fileLate     = "late"         // Stop gave up waiting for results
	fileLedger   = "ledger.jsonl" // see ledger
	fileReminder = "reminder"     // for the model, at the next prompt
)

// keepSessions is how long the folder of an idle session stays.
const keepSessions = 7 * 24 * time.Hour

func (f folder) path(name string) string { return f.home.Path("sessions", f.key, name) }

// within is a folder in f for files of which a long session has many, so that listing f stays quick.
func (f folder) within(name string) folder { return folder{f.home, filepath.Join(f.key, name)} }

// A roll is a folder beside the sessions' that has an empty file for each session
// in some state, so that a new session need not look into every other to find them.
type roll string

const (
	rollMidTurn roll = "midturn" // from a prompt until its Stop or the session's end
	rollUnsaved roll = "unsaved" // worthExtracting prompts have passed since anything was saved
)

func (f folder) enrol(r roll) error {
	_, err := folder{f.home, string(r)}.touch(f.key, "")
	return err
}

func (f folder) on(r roll) bool { return folder{f.home, string(r)}.has(f.key) }

func (f folder) leave(r roll) error { return folder{f.home, string(r)}.remove(f.key) }

// claim is leave for sessions that start at once: it is true for one of them.
func (f folder) claim(r roll) bool { return os.Remove(folder{f.home, string(r)}.path(f.key)) == nil }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// touch sets a file's time to now, and reports whether it had to create the file.
func (f folder) touch(name, content string) (created bool, err error) {
	now := time.Now()
	if err := os.Chtimes(f.path(name), now, now); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if _, err := f.home.Dir("sessions", f.key); err != nil {
		return false, err
	}
	if content == "" {
		return true, os.WriteFile(f.path(name), nil, 0o600)
	}
	// Nothing writes the content again, so a kill or a full disk must not leave the file without it.
	partial := f.path(store.PartialPrefix + strconv.Itoa(os.Getpid()))
	defer os.Remove(partial)
	if err := os.WriteFile(partial, []byte(content), 0o600); err != nil {
		return false, err
	}
	return true, os.Rename(partial, f.path(name))
}

func (f folder) remove(name string) error { return os.RemoveAll(f.path(name)) }

// matching lists the files whose names begin with prefix.
func (f folder) matching(prefix string) (names []string) {
	entries, _ := os.ReadDir(f.path("")) // a session that did nothing has no folder
	for _, entry := range entries {
		if ok, _ := filepath.Match(prefix+"????????????????", entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (f folder) save(name string, value any) error {
	if _, err := f.home.Dir("sessions", f.key); err != nil {
		return err
	}
	return saveJSON(f.path(name), value)
}

// take reads a file and removes it; of several takers at once, one gets it.
func (f folder) take(name string, value any) (ok bool, err error) {
	if ok, err = loadJSON(f.path(name), value); !ok || err != nil {
		return false, errors.Join(err, f.remove(name))
	}
	return os.Remove(f.path(name)) == nil, nil
}

func saveJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.WriteFile(path, data, 0o600)
}

func loadJSON(path string, value any) (ok bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}
