package contextcost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/approval"
)

// The kinds of a step.
const (
	stepMove   = "move"
	stepSplit  = "split"
	stepPlugin = "plugin"
	stepHooks  = "hooks"
)

// A step is one change to a user's files. It holds only the text that changes,
// so undoing it keeps whatever else was edited in between.
type step struct {
	Kind, What, File string
	To               string   // of a move or a split
	Splices          []splice // of a split, or the one list of handlers
	Key, Matcher     string   // the plugin, or the hooks' event and matcher
	Group            int
	Handler          string // the one taken out
	Twins            int    // how many like it stayed

	truster string // the Title of the host, if it ties its trust in a hook to the hook's place
}

type splice struct{ Before, After string }

// An undoLog holds the steps in force, oldest first, and until when each trim is
// snoozed; the empty ID stands for all.
type undoLog struct {
	Steps   []step
	Snoozed map[string]time.Time
	path    string
}

func readUndoLog(home store.Home) (*undoLog, error) {
	log := &undoLog{path: home.Path("undo.json")}
	data, err := disk.ReadOptional(log.path)
	if err == nil && data != nil {
		if err = json.Unmarshal(data, log); err != nil {
			err = i18n.Errorf("%s, which records how to undo trims, is damaged (%w); correct it or move it away", log.path, err)
		}
	}
	if log.Snoozed == nil {
		log.Snoozed = map[string]time.Time{}
	}
	return log, err
}

func (l *undoLog) save() error {
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return store.WriteFile(l.path, data, 0o600)
}

func withUndoLog(home store.Home, do func(*undoLog) error) error {
	if _, err := home.Dir(); err != nil {
		return err
	}
	lock := flock.New(home.Path("undo.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	log, err := readUndoLog(home)
	if err != nil {
		return err
	}
	return errors.Join(do(log), os.RemoveAll(home.Path(offersFolder)))
}

// perform records a step before it takes it, so that a crash loses nothing.
func perform(home store.Home, who approval.Person, s step) error {
	if err := who.Present(); err != nil {
		return err
	}
	return withUndoLog(home, func(log *undoLog) error {
		log.Steps = append(log.Steps, s)
		if err := log.save(); err != nil {
			return err
		}
		if err := s.do(); err != nil {
			log.Steps = log.Steps[:len(log.Steps)-1]
			return errors.Join(fmt.Errorf("%s: %w", s.File, err), log.save())
		}
		return nil
	})
}

// Restore undoes the switching off of other tools and, with trims, every trim.
// It returns what it undid. What it cannot undo stays on record, and is in err.
func Restore(home store.Home, who approval.Person, trims bool) (undone []string, err error) {
	if err := who.Present(); err != nil {
		return nil, err
	}
	if log, err := readUndoLog(home); err != nil || len(log.Steps) == 0 {
		return nil, err
	}
	err = withUndoLog(home, func(log *undoLog) (failed error) {
		for i, s := range slices.Backward(slices.Clone(log.Steps)) {
			if !trims && (s.Kind == stepMove || s.Kind == stepSplit) {
				continue
			}
			if err := s.undo(); err != nil {
				failed = errors.Join(failed,
					i18n.Errorf("%s was not restored: %w; see to that, then run belay doctor --restore", s.File, err))
				continue
			}
			undone, log.Steps = append(undone, s.What), slices.Delete(log.Steps, i, i+1)
			if err := log.save(); err != nil {
				return errors.Join(failed, err)
			}
		}
		return failed
	})
	return undone, err
}

var errChanged error = i18n.Error{Text: "it has changed since belay looked; run the command again"}

func (s step) do() error {
	switch s.Kind {
	case stepMove:
		return move(s.File, s.To)
	case stepPlugin:
		return rewrite(s.File, func(body string) (string, error) { return s.setPlugin(body, false) })
	case stepHooks:
		return rewrite(s.File, s.hooksOff)
	}
	return rewrite(s.File, func(body string) (string, error) {
		for _, part := range s.Splices {
			if !strings.Contains(body, part.Before) {
				return "", errChanged
			}
			body = strings.Replace(body, part.Before, part.After, 1)
		}
		info, err := os.Stat(s.File)
		if err != nil {
			return "", err
		}
		return body, store.WriteFile(s.To, []byte(s.details()), info.Mode().Perm())
	})
}

func (s step) details() (all string) {
	for _, part := range s.Splices {
		if all != "" && !strings.HasSuffix(all, "\n") {
			all += "\n"
		}
		all += part.Before
	}
	return all
}

func (s step) undo() error {
	if _, err := os.Lstat(s.File); s.Kind != stepMove && errors.Is(err, fs.ErrNotExist) {
		return nil // the project is gone
	}
	switch s.Kind {
	case stepMove:
		if _, err := os.Lstat(s.To); errors.Is(err, fs.ErrNotExist) {
			return nil // moved back or deleted by hand
		}
		err := move(s.To, s.File)
		_ = os.Remove(filepath.Dir(s.To)) // fails unless it is empty
		return err
	case stepPlugin:
		return rewrite(s.File, func(body string) (string, error) { return s.setPlugin(body, true) })
	case stepHooks:
		return rewrite(s.File, s.hooksOn)
	}
	details, err := disk.ReadOptional(s.To)
	if err != nil {
		return err
	}
	if details != nil && disk.Normalized(string(details)) != disk.Normalized(s.details()) {
		return i18n.Errorf("%s was edited, and those edits would be lost unless you move it away", s.To)
	}
	err = rewrite(s.File, func(body string) (string, error) {
		for _, part := range s.Splices {
			if strings.Contains(body, part.After) {
				body = strings.Replace(body, part.After, part.Before, 1)
			} else if !strings.Contains(body, part.Before) {
				return "", i18n.Errorf("it no longer has the lines %q", part.After)
			}
		}
		return body, nil
	})
	if err != nil || details == nil {
		return err
	}
	return os.Remove(s.To)
}

func move(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return i18n.Errorf("%s is in the way", to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// rewrite edits a file's text, and keeps its byte order mark.
func rewrite(path string, edit func(string) (string, error)) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	old := strings.TrimPrefix(string(data), "\ufeff")
	next, err := edit(old)
	if err != nil || next == old {
		return err
	}
	return store.WriteFile(path, append(data[:len(data)-len(old)], next...), 0o600)
}
