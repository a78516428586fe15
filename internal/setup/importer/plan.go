package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/task"
)

// importedFile lists what was brought into the project's files. It is in the
// project so that no rerun, in any clone, undoes an edit, a move or a deletion.
const importedFile = ".belay/imported.txt"

// A Plan is what an import would bring and what it would not.
type Plan struct {
	Items []*Item `json:"items"`
	Files []*File `json:"files"`

	project  *project.Project
	scope    string
	memories *memory.Store
	rules    *rule.Book
	imported map[string]string // an item's key -> the sum of its content
	seen     map[string]bool
	drafts   []*draft
	offered  []*offer
}

// An Item is one thing to bring in.
type Item struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	From string `json:"from"`
	// Here means that an earlier import brought it, or that belay has it anyway.
	Here bool `json:"here,omitempty"`
	// Forgotten marks a memory that the user deleted, which stays out.
	Forgotten bool `json:"forgotten,omitempty"`
	// Failed says why Apply could not store it.
	Failed string `json:"failed,omitempty"`

	key, sum string // set for what goes into the project's files
	obeyed   bool   // agents obey it, so only a person may bring it in
	store    func() error
	parts    []memory.Item // of a memory, which is stored together with all others
}

func newPlan(ctx context.Context, p *project.Project, dir string) (*Plan, error) {
	scope, err := p.Scope(ctx, dir)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Items: []*Item{}, Files: []*File{}, project: p, scope: scope.ID, seen: map[string]bool{}}
	if plan.memories, err = memory.Open(p.DB); err != nil {
		return nil, err
	}
	if plan.rules, err = rule.Open(p.DB); err != nil {
		return nil, err
	}
	return plan, plan.readImported()
}

func (plan *Plan) readImported() error {
	plan.imported = map[string]string{}
	if plan.project.Repo == nil {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(plan.project.Repo.Root, importedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for entry := range strings.Lines(text.Decode(data)) {
		if words := strings.Fields(entry); len(words) > 1 {
			plan.imported[words[0]] = words[1]
		}
	}
	return err
}

// write opens a file inside the project, which no link can lead out of.
func (plan *Plan) write(name string, flag int, content string) error {
	root, err := os.OpenRoot(plan.project.Repo.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

// first reports whether a key is new in this import, and remembers it.
func (plan *Plan) first(key ...string) bool {
	id := strings.Join(key, "\x00")
	defer func() { plan.seen[id] = true }()
	return !plan.seen[id]
}

func (plan *Plan) add(f *File, kind, name string, store func() error) *Item {
	item := &Item{Kind: kind, Name: text.Cut(oneLine(name), 600), From: f.Path, store: store}
	plan.Items = append(plan.Items, item)
	return item
}

// addToProject plans something that goes into the project's files once.
func (plan *Plan) addToProject(f *File, kind, name, key, content string, store func() error) *Item {
	item := plan.add(f, kind, name, store)
	item.key, item.sum = project.Key(key), project.Key(content)
	if sum, here := plan.imported[item.key]; here && sum != item.sum {
		f.drop("what changed in %q since it was imported", text.Cut(item.Name, 60))
	}
	item.Here = plan.imported[item.key] != ""
	return item
}

func (plan *Plan) settle() error {
	if plan.project.Repo == nil &&
		(len(plan.drafts) > 0 || slices.ContainsFunc(plan.Items, func(it *Item) bool { return it.key != "" })) {
		return errors.New("tasks, notes and commands belong to a project: run belay import inside its git repository")
	}
	return errors.Join(plan.settleTasks(), plan.settleRules())
}

// set plans a setting of the project, unless it has a value. More are further keys and values that go with it.
func (plan *Plan) set(f *File, key, value string, more ...string) {
	p := plan.project
	current := func() (content []byte, now config.Setting, err error) {
		if content, err = p.ConfigText(); err == nil {
			now, _ = config.Get(p.Home, content, key) // the key of a check that does not exist yet is unknown
		}
		return content, now, err
	}
	item := plan.addToProject(f, "setting", key+" = "+value, "setting "+key, value, func() error {
		content, now, err := current()
		if err != nil || now.Source == "project" {
			return err
		}
		for pair := range slices.Chunk(append([]string{key, value}, more...), 2) {
			if content, err = config.Set(content, pair[0], pair[1], false); err != nil {
				return err
			}
		}
		if err := os.MkdirAll(filepath.Dir(p.ConfigPath()), 0o755); err != nil {
			return err
		}
		return store.WriteFile(p.ConfigPath(), content, 0o644)
	})
	if p.Repo == nil || item.Here {
		return
	}
	if _, now, err := current(); err == nil && now.Source != "" && now.Source != "default" {
		item.Here = true
		if now.Value != value {
			plan.Items = plan.Items[:len(plan.Items)-1]
			f.drop("%s = %s, since %s is set already", key, value, key)
		}
	}
}

// remember plans a memory, in several parts if it is long.
func (plan *Plan) remember(f *File, name string, m memory.Item) {
	m.How = joined("Imported from "+path.Base(f.Path)+"; belay has not checked it.", text.Cut(m.How, 1000))
	if !plan.first("memory", m.Project, m.Text) {
		f.drop("%s, a copy of one that comes in", name)
		return
	}
	var parts []memory.Item
	for rest, heading := m.Text, ""; rest != ""; heading = text.Cut(name, 200) + " (continued)\n" {
		part := strings.ToValidUTF8(rest[:min(len(rest), memory.MaxText-1024)], "")
		if end := strings.LastIndex(part, "\n"); end > 0 && len(part) < len(rest) {
			part = part[:end]
		}
		m.Text, rest = heading+part, strings.TrimSpace(rest[len(part):])
		m.ID = "m" + project.Key(m.Text)
		parts = append(parts, m)
	}
	item := plan.add(f, "memory", name, func() error {
		for _, part := range parts {
			if _, err := part.Cleaned(); err != nil {
				return err
			}
		}
		return nil
	})
	item.parts = parts
	item.Here = !slices.ContainsFunc(parts, func(part memory.Item) bool {
		if _, err := plan.memories.Within(plan.scope).Get(part.ID); err == nil {
			return false
		}
		forgot, _ := plan.memories.Forgot(part) // storing it reports a fault
		item.Forgotten = item.Forgotten || forgot
		return !forgot
	})
}

// note keeps prose that has no better place where recall finds it.
func (plan *Plan) note(f *File, content string) {
	if content = strings.TrimSpace(content); content != "" {
		plan.remember(f, path.Base(f.Path), memory.Item{Project: plan.scope, Kind: memory.Note, Text: content})
	}
}

// noteFile is note for a whole file, which may be nil.
func (plan *Plan) noteFile(f *File) {
	if content, ok := f.text(); ok {
		plan.note(f, content)
	}
}

func (plan *Plan) importRow(row any) error {
	data, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return plan.rules.Import(data)
}

// New lists the items that are not here yet.
func (plan *Plan) New() []*Item {
	return slices.DeleteFunc(slices.Clone(plan.Items), func(it *Item) bool { return it.Here })
}

// NeedsPerson reports whether the plan brings rules or a profile, which agents obey.
func (plan *Plan) NeedsPerson() bool {
	return slices.ContainsFunc(plan.New(), func(it *Item) bool { return it.obeyed })
}

// Apply stores the new items. One that fails gets its Failed set, stops no
// other, and is tried again by the next import. The memories come last, all or none.
func (plan *Plan) Apply(ctx context.Context, who approval.Person) error {
	if plan.NeedsPerson() {
		if err := who.Present(); err != nil {
			return err
		}
	}
	if plan.project.Repo != nil {
		tasks, err := task.Open(plan.project)
		if err != nil {
			return err
		}
		unlock, err := tasks.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := plan.readImported(); err != nil { // another import may have run since Read
		return err
	}
	return errors.Join(plan.storeNew(ctx), plan.project.DB.Flush())
}

func (plan *Plan) storeNew(ctx context.Context) error {
	var memories []memory.Item
	for _, item := range plan.New() {
		if err := ctx.Err(); err != nil {
			return err
		}
		item.Here = plan.imported[item.key] != ""
		if item.Here {
			continue
		}
		if err := item.store(); err != nil {
			item.Failed = err.Error()
			continue
		}
		memories = append(memories, item.parts...)
		if item.key != "" {
			if err := plan.write(importedFile, os.O_APPEND,
				fmt.Sprintf("%s %s %s: %s\n", item.key, item.sum, item.Kind, text.Cut(item.Name, 80))); err != nil {
				return err
			}
		}
	}
	_, err := plan.memories.Import(ctx, memories)
	return err
}
