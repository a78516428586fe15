package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

const (
	maxFileBytes = 512 << 20
	maxErrors    = 10
)

// rows are the lines of a file, by type.
type rows struct {
	projects []project.Identity
	memories []memoryRow
	cards    []handover.Card
	rules    []numbered
}

func readLines(path string) (*rows, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a file of JSON lines, such as belay export writes", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is over the limit of %d MB: split it", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported from %s:\n%w", path, err)
	}
	return r, nil
}

func parse(data []byte) (*rows, error) {
	r := &rows{}
	var faults []error
	n := 0
	content := text.Decode(data)
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		return r, errors.New("line 1: this is a JSON array; write one object on each line, as jq -c '.[]' does")
	}
	// JSON allows no carriage return within a string, so each one ends a line.
	for line := range strings.Lines(strings.ReplaceAll(content, "\r", "\n")) {
		n++
		// Files that were joined have a byte order mark at each seam.
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" {
			continue
		}
		if len(faults) == maxErrors {
			faults = append(faults, errors.New("the lines after that were not read"))
			break
		}
		err := r.add(n, []byte(line))
		if strings.ContainsRune(line, utf8.RuneError) && !utf8.Valid(data) && data[0] < 0xfe { // UTF-16 begins with FE or FF
			err = errors.New("is not UTF-8: save the file as UTF-8")
		}
		if errors.Is(err, store.ErrNewer) { // its other lines are not at fault
			return r, fmt.Errorf("line %d: %w", n, err)
		} else if err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", n, err))
		}
	}
	return r, errors.Join(faults...)
}

func (r *rows) add(n int, line []byte) error {
	var h head
	if err := json.Unmarshal(line, &h); err != nil || line[0] != '{' {
		return fmt.Errorf(`must be one whole JSON object, such as {"text": "..."}: %w`,
			cmp.Or(err, errors.New("it is another value")))
	}
	switch h.Type {
	case "format":
		var f formatRow
		if err := json.Unmarshal(line, &f); err != nil || f.Version <= format {
			return err
		}
		return fmt.Errorf("this file %w (it has format %d, and this build knows %d)", store.ErrNewer, f.Version, format)
	case "project":
		var p project.Identity
		if err := json.Unmarshal(line, &p); err != nil || p.ID == "" {
			return cmp.Or(err, errors.New("a project needs its id"))
		}
		r.projects = append(r.projects, p)
	case handover.Type:
		c, err := handover.Parse(line)
		r.cards = append(r.cards, c)
		return err
	case "rule", "profile":
		r.rules = append(r.rules, numbered{n, line})
	default:
		m, err := parseMemory(line)
		if h.Type == "memory" { // a row without a project is global only if belay exported it
			m.Type = h.Type
		}
		r.memories = append(r.memories, m)
		return err
	}
	return nil
}

// loose is a string that may be written as a number.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseFloat(string(data), 64); err == nil {
		*l = loose(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

func parseMemory(line []byte) (m memoryRow, err error) {
	var row struct {
		memory.Item
		ID      loose `json:"id"`
		Session loose `json:"session"`
		At      loose `json:"at"`
		Expires loose `json:"expires"`
	}
	if err := json.Unmarshal(line, &row); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return m, fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Item."), wrong.Value)
		}
		return m, err
	}
	m.Item = row.Item
	m.ID, m.Session, m.Kind = string(row.ID), string(row.Session),
		memory.Kind(strings.ToLower(strings.TrimSpace(string(m.Kind))))
	isTurn := m.Kind == memory.Turn || m.Kind == "" && m.Session != ""
	switch {
	case strings.TrimSpace(m.Text) == "":
		return m, errors.New(`needs "text"`)
	case len(m.Text) > memory.MaxText && !isTurn:
		return m, fmt.Errorf(`"text" is over the limit of %d KB: split it`, memory.MaxText>>10)
	case !slices.Contains([]memory.Kind{"", memory.Fact, memory.Solution, memory.Note, memory.Preference, memory.Turn},
		m.Kind):
		return m, fmt.Errorf(`"kind" is %.40q: use fact, solution, note, preference or turn`, m.Kind)
	}
	if m.At, err = parseTime("at", row.At); err != nil {
		return m, err
	}
	m.Expires, err = parseTime("expires", row.Expires)
	return m, err
}

// parseTime reads the forms that have one meaning; without a zone it is UTC.
func parseTime(field string, value loose) (time.Time, error) {
	s := strings.ToUpper(strings.TrimSpace(string(value)))
	if s == "" {
		return time.Time{}, nil
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil && len(s) == 10 {
		return time.Unix(n, 0).UTC(), nil
	} else if err == nil && len(s) == 13 {
		return time.UnixMilli(n).UTC(), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(s, " ", "T", 1)); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is %.40q: write it like 2026-11-02 or 2026-11-02T09:30:00Z", field, value)
}
