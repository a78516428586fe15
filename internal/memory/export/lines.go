package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
)

const (
	maxLineBytes = 512 << 20
	maxErrors    = 10
)

// rows are the lines of a file, by type. Memories can be millions, so they are passed on and not kept.
type rows struct {
	projects []project.Identity
	cards    []handover.Card
	rules    []json.RawMessage
}

// parse names up to maxErrors wrong lines. An error from visit ends it at once.
func parse(in io.Reader, visit func(memoryRow) error) (*rows, error) {
	r := &rows{}
	var faults []error
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	lines.Split(splitLines)
	for n, first := 1, true; lines.Scan(); n++ {
		// Files that were joined have a byte order mark at each seam.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		switch {
		case len(line) == 0:
			continue
		case first && line[0] == '[':
			return r, errors.New("line 1: this is a JSON array; write one object on each line, as jq -c '.[]' does")
		case len(faults) == maxErrors:
			return r, errors.Join(append(faults, errors.New("the lines after that were not read"))...)
		}
		first = false
		m, err := r.add(line)
		switch {
		case errors.Is(err, store.ErrNewer): // its other lines are not at fault
			return r, fmt.Errorf("line %d: %w", n, err)
		case err != nil:
			faults = append(faults, fmt.Errorf("line %d: %w", n, err))
		case m != nil:
			if err := visit(*m); err != nil {
				return r, err
			}
		}
	}
	return r, cmp.Or(lines.Err(), errors.Join(faults...))
}

// splitLines also ends a line at a lone carriage return, since JSON allows none within a string.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0:
		return bufio.ScanLines(data, atEOF)
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil // a line feed may follow
	}
	return end + 1, data[:end], nil
}

// add returns a line's memory, and keeps any other row.
func (r *rows) add(line []byte) (*memoryRow, error) {
	if !utf8.Valid(line) {
		return nil, errors.New("is not UTF-8: save the file as UTF-8")
	}
	var h head
	if err := json.Unmarshal(line, &h); err != nil || line[0] != '{' {
		return nil, fmt.Errorf(`must be one whole JSON object, such as {"text": "..."}: %w`,
			cmp.Or(err, errors.New("it is another value")))
	}
	switch h.Type {
	case "format":
		var f formatRow
		if err := json.Unmarshal(line, &f); err != nil || f.Version <= format {
			return nil, err
		}
		return nil, fmt.Errorf("this file %w (it has format %d, and this build knows %d)", store.ErrNewer, f.Version, format)
	case "project":
		var p project.Identity
		if err := json.Unmarshal(line, &p); err != nil || p.ID == "" {
			return nil, cmp.Or(err, errors.New("a project needs its id"))
		}
		r.projects = append(r.projects, p)
	case handover.Type:
		c, err := handover.Parse(line)
		r.cards = append(r.cards, c)
		return nil, err
	case "rule", "profile":
		r.rules = append(r.rules, bytes.Clone(line))
		return nil, rule.CheckRow(line)
	default:
		m, err := parseMemory(line)
		if h.Type == "memory" { // a row without a project is global only if belay exported it
			m.Type = h.Type
		}
		return &m, err
	}
	return nil, nil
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
