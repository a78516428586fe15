package task

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// The methods here change files. The caller holds Lock, and b is a Board read under it.

func (s *Store) path(file string) string { return filepath.Join(s.project.Repo.Root, file) }

func (s *Store) write(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(s.path(file)), 0o755); err != nil {
		return err
	}
	return store.WriteFile(s.path(file), []byte(content), 0o644)
}

// removePartials deletes the temporary files of interrupted writes, which git would offer to commit.
func (s *Store) removePartials() {
	for _, folder := range []Folder{OpenFolder, DoneFolder, DroppedFolder, quickFolder} {
		files, _ := os.ReadDir(s.path(string(folder))) // there may be none
		for _, file := range files {
			if strings.HasPrefix(file.Name(), store.PartialPrefix) {
				_ = os.Remove(s.path(path.Join(string(folder), file.Name()))) // the next change tries again
			}
		}
	}
}

// Add files a new task, named after its title. name is what errors call the text.
// It never overwrites: a taken name gets a random ending, as a counter would
// clash between branches.
func (s *Store) Add(b *Board, name string, content []byte) (*Task, error) {
	t, err := Parse(name, content)
	if err != nil {
		return nil, err
	}
	if len(t.Cases) == 0 {
		return nil, t.errorAt(len(t.lines),
			"has no cases; add a list item such as: - An empty password is refused ::test TestLoginEmpty")
	}
	t.Slug = Slugify(t.Title)
	for b.taken(t.Slug) || t.Slug == "readme" {
		t.Slug = Slugify(t.Title) + "-" + strings.ToLower(rand.Text()[:4])
	}
	b.add(t)
	for _, problem := range b.cycles() {
		if problem.File == name {
			delete(b.bySlug, t.Slug)
			b.Entries = b.Entries[:len(b.Entries)-1]
			return nil, problem
		}
	}
	for _, other := range append(slices.Clone(t.Needs), t.Parent) {
		if other != "" && !b.taken(other) {
			t.Warnings = append(t.Warnings, i18n.F("%s: no task is named %q yet", name, other))
		}
	}
	t.File = OpenFolder.File(t.Slug)
	return t, s.write(t.File, t.Text())
}

func (b *Board) taken(slug string) bool {
	return b.bySlug[slug] != nil || slices.ContainsFunc(b.Problems, func(p *Error) bool { return Name(p.File) == slug })
}

// AddFrom files a task for a document of the project, unless one was made from
// it before. The document's own cases are taken over; without any, a person
// says when it is done.
func (s *Store) AddFrom(b *Board, source string, content []byte) (t *Task, isNew bool, err error) {
	if i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.Source == source }); i >= 0 {
		return b.Entries[i].Task, false, nil
	}
	title := strings.TrimSuffix(path.Base(source), path.Ext(source))
	cases := "- What " + source + " asks for is done ::manual\n"
	_, body, _ := frontmatter.Split(strings.TrimLeft(text.Decode(content), "\n")) // another tool's keys are not ours
	for _, line := range markdown.Read(body) {
		if line.Level == 1 && line.Text != "" && !line.Indented() {
			title = tidy(line.Text)
			break
		}
	}
	if spec, err := Parse(source, []byte("# "+title+"\n"+body)); err == nil && len(spec.Cases) > 0 {
		cases = ""
		for _, c := range spec.Cases {
			cases += "- " + c.String() + "\n"
		}
	}
	t, err = s.Add(b, source, fmt.Appendf(nil,
		"---\nsource: \"%s\"\n---\n# %s\n\n## Goal\nDo what `%s` describes.\n\n## Cases\n%s", source, title, source, cases))
	return t, true, err
}

// deferredTo marks the line that a deferred case leaves behind.
const deferredTo = "(deferred to "

// Choose finds cases by number, counting from 1, or by a part of their text; "all" is every one.
func (t *Task) Choose(selectors []string) (chosen []Case, err error) {
	for _, selector := range selectors {
		if strings.EqualFold(selector, "all") {
			return t.Cases, nil
		}
		var matches []Case
		for i, c := range t.Cases {
			if selector == fmt.Sprint(i+1) || selector == c.Target || strings.EqualFold(selector, c.Text) {
				matches = []Case{c}
				break
			}
			if strings.Trim(selector, "0123456789") != "" &&
				strings.Contains(strings.ToLower(c.Text), strings.ToLower(selector)) {
				matches = append(matches, c)
			}
		}
		if len(matches) != 1 {
			return nil, i18n.Errorf("%q matches %s of %s; give its number, as `belay task show %s` lists them", selector,
				i18n.Count(len(matches), "%d case"), t.Slug, t.Slug)
		}
		if !slices.Contains(chosen, matches[0]) {
			chosen = append(chosen, matches[0])
		}
	}
	return chosen, nil
}

// Defer makes a planned task of each case, and returns them with what is left of t.
func (s *Store) Defer(b *Board, t *Task, cases []Case) (rest *Task, deferred []*Task, err error) {
	if len(cases) == len(t.Cases) {
		return nil, nil, i18n.Errorf("that would leave %s with no case; block or drop the task instead", t.Slug)
	}
	lines := slices.Clone(t.lines)
	cases = slices.SortedFunc(slices.Values(cases), func(x, y Case) int { return y.Line - x.Line })
	for _, c := range cases {
		own, err := s.Add(b, t.File+" (deferred)",
			fmt.Appendf(nil, "---\ndeferred_from: %s\n---\n# %s\n\n## Goal\nLeft over from \"%s\".\n\n## Cases\n- %s\n",
				t.Slug, c.Text, t.Title, c))
		if err != nil {
			return nil, nil, err
		}
		deferred = append(deferred, own)
		lines = slices.Replace(lines, c.Line-1, c.last, "- "+c.Text+" "+deferredTo+own.Slug+")")
	}
	if rest, err = Parse(t.File, []byte(strings.Join(lines, "\n"))); err != nil {
		return nil, nil, err
	}
	return rest, deferred, s.write(t.File, rest.Text())
}

func (s *Store) move(t *Task, to Folder) error {
	file := string(to) + "/" + path.Base(t.File)
	if _, err := os.Lstat(s.path(file)); err == nil {
		return i18n.Errorf("%s is in the way; rename it", file)
	}
	if err := os.MkdirAll(s.path(string(to)), 0o755); err != nil {
		return err
	}
	if err := os.Rename(s.path(t.File), s.path(file)); err != nil {
		return err
	}
	t.File = file
	return nil
}

// Drop sets a task aside. Its file is kept, and no code is changed.
func (s *Store) Drop(who approval.Person, t *Task) error {
	if err := who.Present(); err != nil {
		return err
	}
	if _, err := os.Lstat(s.path(t.File)); err == nil && t.folder() != DroppedFolder {
		if err := s.move(t, DroppedFolder); err != nil {
			return err
		}
	}
	return s.forget(t.Slug)
}

// Reopen brings a task back from any folder, and lifts a block.
func (s *Store) Reopen(t *Task) error {
	if t.folder() != OpenFolder {
		if err := s.move(t, OpenFolder); err != nil {
			return err
		}
	}
	if _, err := s.project.DB.Exec(`DELETE FROM task_seals WHERE clone = ? AND slug = ?`, s.project.Clone(),
		t.Slug); err != nil {
		return err
	}
	if t.Receipt != "" {
		if err := s.write(t.File, t.Text()); err != nil {
			return err
		}
	}
	return s.Update(t.Slug, func(p *Progress) { p.Reason = "" })
}

// Seal finishes a task. The rename into done/ is the deciding step: if belay is killed
// before it, the stored seal is ignored, and if after it, Board adds the missing receipt.
func (s *Store) Seal(t *Task, receipt string) error {
	if err := s.recordSeal(t, receipt); err != nil {
		return err
	}
	// Written first, so that the receipt follows the move at once.
	ready := string(DoneFolder) + "/." + t.Slug + ".sealing"
	if err := s.write(ready, withReceipt(t, receipt)); err != nil {
		return err
	}
	if err := s.move(t, DoneFolder); err != nil {
		return errors.Join(err, os.Remove(s.path(ready)))
	}
	if err := os.Rename(s.path(ready), s.path(t.File)); err != nil {
		return err
	}
	t.Receipt = receipt
	return errors.Join(store.FlushDir(s.path(string(DoneFolder))), s.forget(t.Slug))
}

// withReceipt keeps the plan's lines exactly: below an unclosed comment, even blank ones count in its hash.
func withReceipt(t *Task, receipt string) string {
	return strings.Join(t.lines, "\n") + "\n" + receiptMark + "\n" + strings.TrimSpace(secret.Mask(receipt)) + "\n"
}

func (s *Store) recordSeal(t *Task, receipt string) error {
	_, err := s.project.DB.Exec(`INSERT OR REPLACE INTO task_seals VALUES (?, ?, ?, ?, ?)`, s.project.Clone(), t.Slug,
		t.Hash(), secret.Mask(receipt), time.Now().Unix())
	return errors.Join(err, s.project.DB.Flush())
}

func (s *Store) mendReceipt(t *Task) error {
	err := s.project.DB.QueryRow(`SELECT receipt FROM task_seals WHERE clone = ? AND slug = ? AND plan = ?`,
		s.project.Clone(), t.Slug, t.Hash()).Scan(&t.Receipt)
	if err != nil {
		return err
	}
	return errors.Join(s.write(t.File, withReceipt(t, t.Receipt)),
		os.RemoveAll(s.path(string(DoneFolder)+"/."+t.Slug+".sealing")))
}

// AddRetro adds what was learned to a finished task's receipt.
func (s *Store) AddRetro(t *Task, retro string) error {
	if !strings.Contains(t.Receipt, "\n## Retro\n") {
		t.Receipt += "\n\n## Retro"
	}
	t.Receipt += "\n" + strings.TrimSpace(retro)
	return s.write(t.File, withReceipt(t, t.Receipt))
}

// LogQuick records a trivial change in one line, in a file of its own so that branches merge.
func (s *Store) LogQuick(what string) (file string, err error) {
	now, what := time.Now(), secret.Mask(tidy(text.Line(what)))
	file = fmt.Sprintf("%s/%s-%s.md", quickFolder, now.Format("060102-150405"), Slugify(what))
	return file, s.write(file, now.Format(time.DateOnly)+": "+what+"\n")
}

// Quick returns the latest lines of the quick log, newest first.
func (s *Store) Quick(limit int) (lines []string) {
	files, _ := os.ReadDir(s.path(string(quickFolder))) // there may be none
	for _, file := range slices.Backward(files[max(0, len(files)-limit):]) {
		if data, err := os.ReadFile(s.path(string(quickFolder) + "/" + file.Name())); err == nil && file.Type().IsRegular() {
			lines = append(lines, text.Head(text.Decode(data), 1))
		}
	}
	return lines
}

// File is the path, from the project's root, that belay gives a task in this folder.
func (f Folder) File(slug string) string { return string(f) + "/" + slug + ".md" }
