package session

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
)

// A Folder holds one session's short-lived state, as small files.
type Folder struct {
	Home store.Home
	// Key is the folder's name, by which belay's records know the session.
	Key string
}

// FolderOf is the folder of the session that its host calls id.
func FolderOf(home store.Home, id string) Folder { return Folder{home, project.Key(id)} }

// The files of a session's folder that several features use.
const (
	FilePrompted = "prompted" // the session has had a prompt
	FileWrote    = "wrote-"   // one for each worktree, with its root: a tool may have written there since the last check
	FileReminder = "reminder" // for the model, at the next prompt
)

// KeepSessions is how long the folder of an idle session stays.
const KeepSessions = 7 * 24 * time.Hour

// Path names a file in the folder.
func (f Folder) Path(name string) string { return f.Home.Path("sessions", f.Key, name) }

// Within is a subfolder. Files of which a long session has many go there, so that listing f stays quick.
func (f Folder) Within(name string) Folder { return Folder{f.Home, filepath.Join(f.Key, name)} }

// A Roll lists the sessions that are in some state, so that finding them does not take
// a look into every session's folder. It is a folder with an empty file for each.
type Roll string

// The rolls.
const (
	RollMidTurn Roll = "midturn" // from a prompt until its Stop or the session's end
	RollUnsaved Roll = "unsaved" // many prompts have passed since anything was saved
)

// Enrol puts the session on a roll.
func (f Folder) Enrol(r Roll) error {
	_, err := Folder{f.Home, string(r)}.Touch(f.Key, "")
	return err
}

// On reports whether the session is on a roll.
func (f Folder) On(r Roll) bool { return Folder{f.Home, string(r)}.Has(f.Key) }

// Leave takes the session off a roll.
func (f Folder) Leave(r Roll) error { return Folder{f.Home, string(r)}.Remove(f.Key) }

// Claim takes the session off a roll. Of several processes that try at once, only one gets true.
func (f Folder) Claim(r Roll) bool { return os.Remove(Folder{f.Home, string(r)}.Path(f.Key)) == nil }

// Has reports whether a file exists.
func (f Folder) Has(name string) bool {
	_, err := os.Stat(f.Path(name))
	return err == nil
}

// Touch sets a file's time to now. If there is no such file, it creates one with content.
func (f Folder) Touch(name, content string) (created bool, err error) {
	now := time.Now()
	if err := os.Chtimes(f.Path(name), now, now); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if _, err := f.Home.Dir("sessions", f.Key); err != nil {
		return false, err
	}
	if content == "" {
		return true, os.WriteFile(f.Path(name), nil, 0o600)
	}
	// Nothing writes the content again, so a kill or a full disk must not leave the file without it.
	partial := f.Path(store.PartialPrefix + strconv.Itoa(os.Getpid()))
	defer os.Remove(partial)
	if err := os.WriteFile(partial, []byte(content), 0o600); err != nil {
		return false, err
	}
	return true, os.Rename(partial, f.Path(name))
}

// Remove deletes a file, if it is there.
func (f Folder) Remove(name string) error { return os.RemoveAll(f.Path(name)) }

// Matching lists the files whose names are prefix and then a [project.Key].
func (f Folder) Matching(prefix string) (names []string) {
	entries, _ := os.ReadDir(f.Path("")) // a session that did nothing has no folder
	for _, entry := range entries {
		if ok, _ := filepath.Match(prefix+"????????????????", entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Load reads a JSON file; ok is false if there is none.
func (f Folder) Load(name string, value any) (ok bool, err error) {
	return LoadJSON(f.Path(name), value)
}

// Save replaces a JSON file in one step.
func (f Folder) Save(name string, value any) error {
	if _, err := f.Home.Dir("sessions", f.Key); err != nil {
		return err
	}
	return SaveJSON(f.Path(name), value)
}

// Take reads a file and removes it; of several takers at once, one gets it.
func (f Folder) Take(name string, value any) (ok bool, err error) {
	if ok, err = f.Load(name, value); !ok || err != nil {
		return false, errors.Join(err, f.Remove(name))
	}
	return os.Remove(f.Path(name)) == nil, nil
}

// SaveJSON is Save for a file anywhere.
func SaveJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.WriteFile(path, data, 0o600)
}

// LoadJSON is Load for a file anywhere.
func LoadJSON(path string, value any) (ok bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}
