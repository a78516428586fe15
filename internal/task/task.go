// Package task reads the plans in .belay/, and derives where each one stands.
//
// A file says what is wanted, and nothing else: approval, proof and the seal live
// in belay's store, so no edit of a file can make a task approved or done.
package task

import (
	"fmt"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/project/approval"
)

// A Folder is where a task's file is kept, relative to the worktree's root.
type Folder string

// The folders.
const (
	OpenFolder    Folder = ".belay/tasks"
	DoneFolder    Folder = ".belay/done"
	DroppedFolder Folder = ".belay/dropped"
	quickFolder   Folder = ".belay/quick"
)

// A Task is one file.
type Task struct {
	Slug  string `json:"slug"`
	File  string `json:"file"`
	Title string `json:"title"`
	// Goal is the first section's text.
	Goal  string `json:"goal,omitempty"`
	Cases []Case `json:"cases"`

	Needs    []string `json:"needs,omitempty"`
	Parent   string   `json:"parent,omitempty"`
	Priority int      `json:"priority"` // 1 is first
	TDD      *bool    `json:"tdd,omitempty"`
	Scope    []string `json:"scope,omitempty"`
	// Source is the document that the task was made from, and DeferredFrom the task.
	Source       string `json:"source,omitempty"`
	DeferredFrom string `json:"deferred_from,omitempty"`

	// Warnings are what looks like a slip, though the file can be read.
	Warnings []string `json:"warnings,omitempty"`
	// Receipt is what `task done` wrote below the plan.
	Receipt string `json:"receipt,omitempty"`

	lines []string       // of the plan, as written
	plan  string         // see Plan
	keys  map[string]int // the line of each key of the front matter
}

// The priorities that have names.
const (
	high   = 1
	medium = 2
)

// A Binding says how a case is proved.
type Binding string

// The bindings; docs/tasks.md explains each.
const (
	Test    Binding = "test"
	Keeps   Binding = "keeps"
	Changes Binding = "changes"
	Check   Binding = "check"
	File    Binding = "file"
	Manual  Binding = "manual"
)

// A Case is one thing that must hold when the task is done.
type Case struct {
	Text    string  `json:"text"`
	Binding Binding `json:"binding"`
	// Target names the test, check or file. After ::test it may still be empty.
	Target string `json:"target,omitempty"`
	Line   int    `json:"line"`

	last int // its last line
}

func (c Case) String() string {
	target := c.Target
	if strings.ContainsAny(target, " \t") {
		target = `"` + target + `"`
	}
	return strings.TrimSpace(c.Text + " ::" + string(c.Binding) + " " + target)
}

// Plan is what an approval covers: the wording and the bindings, without layout,
// ticks in boxes, and the names after ::test, which may be filled in later.
func (t *Task) Plan() string { return t.plan }

// Hash identifies the Plan.
func (t *Task) Hash() string { return approval.Hash(t.Slug, t.plan) }

// Text is the file as written, without its receipt.
func (t *Task) Text() string { return strings.TrimRight(strings.Join(t.lines, "\n"), " \t\n") + "\n" }

func (t *Task) folder() Folder { return Folder(path.Dir(t.File)) }

// An Error is a fault in a task's file.
type Error struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Slugify makes a file's name from a title, in any script.
func Slugify(title string) string {
	const maxLength = 60
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(strings.ReplaceAll(title, "'", ""))), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	slug := ""
	for _, word := range words {
		if slug != "" && len(slug)+len(word) >= maxLength {
			break
		}
		slug = strings.TrimPrefix(slug+"-"+word, "-")
	}
	if slug = strings.ToValidUTF8(slug[:min(len(slug), maxLength)], ""); slug == "" {
		return "task"
	}
	return slug
}

// Name is the id of the task that a person means by a slug or a file's name.
func Name(given string) string {
	name := strings.ToLower(norm.NFC.String(strings.TrimSpace(given)))
	return strings.TrimSuffix(name[strings.LastIndexAny(name, `/\`)+1:], ".md")
}
