package contextcost

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

const (
	day             = 24 * time.Hour
	maxInstructions = 10_000  // bytes of one instruction file
	maxTranscripts  = 2 << 30 // bytes of transcripts; with more, use is unknown
)

// A Trim is a proposal that makes sessions smaller. Its ID stays the same from run to run.
type Trim struct {
	ID      string `json:"id"`
	What    string `json:"what"`
	Saves   int    `json:"saves_bytes"`
	Snoozed bool   `json:"snoozed,omitempty"`

	step step
}

// Propose lists the trims for what Measure found, at most one for a file.
func Propose(home store.Home, costs []Cost, now time.Time) ([]Trim, error) {
	log, err := readUndoLog(home)
	trims := []Trim{}
	add := func(p Part, saves int, s step, what string) {
		sum := sha256.Sum256([]byte(disk.Resolved(p.File)))
		id := fmt.Sprintf("%x", sum[:3])
		s.What = what
		if !slices.ContainsFunc(trims, func(t Trim) bool { return t.ID == id }) {
			trims = append(trims, Trim{id, what, saves, now.Before(log.Snoozed[id]) || now.Before(log.Snoozed[""]), s})
		}
	}
	for _, cost := range costs {
		var idle []Part
		for i, p := range cost.Parts {
			if p.Bytes == 0 || p.Plugin != "" || p.Kind == survey.Skill && strings.HasPrefix(p.Name, "belay-") {
				continue
			}
			skillFolder := p.Kind == survey.Skill && filepath.Base(p.File) == "SKILL.md"
			skill := skillFolder && p.Personal && !linkedFrom(costs, cost.Host, p)
			twin := slices.IndexFunc(cost.Parts[:i], func(o Part) bool {
				return o.Kind == p.Kind && o.Bytes > 0 && disk.Normalized(o.Body) == disk.Normalized(p.Body)
			})
			if twin >= 0 && (skill || p.Rule && cost.Parts[twin].Personal == p.Personal) {
				s := aside(p)
				add(p, p.Bytes, s, i18n.F("%s repeats %s: move it to %s", p.File, cost.Parts[twin].File, s.To))
			} else if skill && !touchedSince(p.File, now.Add(-30*day)) {
				idle = append(idle, p)
			} else if p.Kind == survey.Instructions && p.Bytes > maxInstructions {
				if s, titles, saves := split(p); saves > 0 {
					add(p, saves, s, i18n.F("%s is long: move %s to %s, with a pointer under each heading", p.Name,
						strings.Join(titles, ", "), filepath.Base(s.To)))
				}
			}
		}
		for _, p := range unused(cost, idle, now) {
			s := aside(p)
			add(p, p.Bytes, s, i18n.F("no %s transcript of the last 30 days uses the skill %s: move it to %s", cost.Host,
				p.Name, s.To))
		}
	}
	return trims, err
}

// linkedFrom reports whether another host reaches a skill through a link, which a move would break.
func linkedFrom(costs []Cost, hostName string, p Part) bool {
	return slices.ContainsFunc(costs, func(c Cost) bool {
		return c.Host != hostName &&
			slices.ContainsFunc(c.Parts, func(o Part) bool { return o.Name == p.Name && disk.Same(o.File, p.File) })
	})
}

func touchedSince(path string, when time.Time) bool {
	info, err := os.Stat(path)
	return err != nil || info.ModTime().After(when)
}

// aside plans to move a part where the host does not look. The new place is next
// to the old, so that a rename is enough.
func aside(p Part) step {
	if p.Rule {
		return step{Kind: stepMove, File: p.File, To: p.File + ".off"}
	}
	folder := filepath.Dir(p.File)
	return step{Kind: stepMove, File: folder, To: filepath.Join(filepath.Dir(folder)+"-off", filepath.Base(folder))}
}

// split picks the longest sections until the rest is small enough. It leaves
// local files alone, since git would not ignore the new file.
func split(p Part) (s step, titles []string, saves int) {
	data, err := os.ReadFile(p.File)
	if err != nil || !utf8.Valid(data) || filepath.Ext(p.File) != ".md" || strings.HasSuffix(p.File, ".local.md") {
		return s, nil, 0
	}
	suffix := ".details.md"
	if p.Rule {
		suffix = ".details.txt" // every .md in a rules folder loads
	}
	s = step{Kind: stepSplit, File: p.File, To: strings.TrimSuffix(p.File, ".md") + suffix}
	if _, err := os.Lstat(s.To); err == nil {
		return s, nil, 0
	}
	body, eol := string(data), "\n"
	if strings.Contains(body, "\r\n") {
		eol = "\r\n"
	}
	var starts []int
	survey.Prose(body, func(line string, offset int) {
		if offset > 0 && (strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "# ")) {
			starts = append(starts, offset)
		}
	})
	var sections []string
	for i, start := range starts {
		sections = append(sections, body[start:append(starts, len(body))[i+1]])
	}
	slices.SortStableFunc(sections, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, section := range sections {
		heading, _, _ := strings.Cut(section, "\n")
		pointer := heading + "\nBefore work on this topic, read this section in `" + strings.TrimSuffix(p.Name, ".md") +
			suffix + "`." + eol + eol
		if p.Bytes+p.Cut-saves <= maxInstructions || len(section) < 4*len(pointer) || mustStay(section) ||
			strings.Count(body, heading+"\n") > 1 {
			continue
		}
		s.Splices = append(s.Splices, splice{section, pointer})
		titles = append(titles, fmt.Sprintf("%q", strings.Trim(heading, "# \r")))
		saves += len(text.Decode([]byte(section))) - len(text.Decode([]byte(pointer)))
	}
	return s, titles, max(0, saves-p.Cut)
}

// mustStay reports whether a section has a prohibition, which must be known before
// the work starts, or an import or a mark that a tool looks for.
func mustStay(section string) bool {
	lower := strings.ToLower(section)
	return len(survey.Imports(section)) > 0 || slices.ContainsFunc(
		[]string{"belay", "<!--", "never", "must not", "do not", "don't", "don’t", "forbidden", "security", "safety",
			"금지", "절대", "하지 마", "보안"},
		func(word string) bool { return strings.Contains(lower, word) })
}

// unused gives the skills that no transcript of the last 30 days uses, and none
// if the transcripts cannot tell. Claude Code deletes those older than 30 days,
// so four weeks of history count as enough.
func unused(cost Cost, skills []Part, now time.Time) []Part {
	if len(skills) == 0 {
		return nil
	}
	var recent []string
	var size int64
	longEnough := false
	for _, dir := range cost.surveyor.TranscriptFolders() {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // the folder may be missing
			if entry == nil || !strings.HasSuffix(name, ".jsonl") {
				return nil
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				age := now.Sub(info.ModTime())
				longEnough = longEnough || age >= 28*day
				if age <= 30*day {
					recent, size = append(recent, filepath.Join(dir, name)), size+info.Size()
				}
			}
			return nil
		})
	}
	if !longEnough || len(recent) == 0 || size > maxTranscripts {
		return nil
	}
	for _, path := range recent {
		if skills = unusedIn(cost.surveyor, path, skills); len(skills) == 0 {
			break
		}
	}
	return skills
}

// unusedIn drops the skills that a transcript uses. It looks for calls only, since
// every session lists every skill.
func unusedIn(surveyor survey.Surveyor, transcript string, skills []Part) []Part {
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	rows.Buffer(nil, 256<<20)
	has := func(s string) bool { return bytes.Contains(rows.Bytes(), []byte(s)) }
	for rows.Scan() {
		if surveyor.MayUseSkill(rows.Bytes()) {
			skills = slices.DeleteFunc(skills, func(p Part) bool {
				return has(`"`+p.Name+`"`) || has(p.Name+"</") || has("/"+p.Name+"/") || has(`\`+p.Name+`\`)
			})
		}
	}
	if rows.Err() != nil {
		return nil
	}
	return skills
}

// Apply makes the trim and records how to undo it.
func (t Trim) Apply(home store.Home, who approval.Person) error { return perform(home, who, t.step) }

// Snooze silences the trims for 30 days, or without any, all trims for 90.
func Snooze(home store.Home, trims []Trim, now time.Time) (until time.Time, err error) {
	until = now.Add(30 * day)
	if len(trims) == 0 {
		until, trims = now.Add(90*day), []Trim{{}}
	}
	return until, withUndoLog(home, func(log *undoLog) error {
		for _, t := range trims {
			log.Snoozed[t.ID] = until
		}
		return log.save()
	})
}
