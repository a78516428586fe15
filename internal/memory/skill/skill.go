// Package skill turns a proven solution into a skill for the hosts.
package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
)

const (
	prefix = "learned-"
	file   = "SKILL.md"
	// mark begins the last line of a promoted skill, which names its memory.
	mark = "<!-- promoted from belay memory "
)

// A Skill is one promoted file.
type Skill struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

// Write makes a skill of a solution for each host that lacks it, and never
// replaces a file. It needs a person, since agents obey a skill.
func Write(who approval.Person, item memory.Item) (written []Skill, err error) {
	if err := who.Present(); err != nil {
		return nil, err
	}
	if item.Teammate != "" {
		return nil, fmt.Errorf("%s wrote %s, and a teammate's memory never becomes an order: "+
			"remember it in your own words first", item.Teammate, item.ID)
	}
	if proven := item.Stage == memory.Verified || item.Stage == memory.Proven || item.Strength > 1; !proven ||
		item.Kind != memory.Solution || item.Status != memory.Active {
		return nil, fmt.Errorf(
			"%s is not a proven solution: one becomes so by helping three times, or by belay memory confirm ID", item.ID)
	}
	name := nameOf(item)
	page := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name,
		strconv.Quote(text.Cut(text.Line(item.Text), 200)), text.Plain(item.Text))
	if item.How != "" {
		page += "\nVerified by: " + text.Line(item.How) + "\n"
	}
	page += "\nThis worked before. Check that it fits this project and its present code.\n\n" + mark +
		text.Line(item.ID) + " -->\n"
	var taken []string
	for _, h := range hosts.All() {
		dir, err := h.SkillDir()
		if err != nil {
			return written, err
		}
		path := filepath.Join(dir, name, file)
		if err := create(path, page); errors.Is(err, fs.ErrExist) {
			taken = append(taken, path)
		} else if err != nil {
			return written, err
		} else {
			written = append(written, Skill{item.ID, path})
		}
	}
	if len(written) == 0 {
		return nil, fmt.Errorf("already there, and left alone: %s; delete a file to have it written anew",
			strings.Join(taken, ", "))
	}
	return written, nil
}

// nameOf keeps to the lower-case letters, digits and hyphens that hosts accept.
func nameOf(item memory.Item) string {
	name := prefix
	for _, word := range strings.FieldsFunc(strings.ToLower(item.Text+" "+strings.Join(item.Keywords, " ")),
		func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if len(name)+len(word) > 40 {
			break
		}
		name += word + "-"
	}
	return name + project.Key(item.ID)[:4]
}

func create(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

// List finds the promoted skills in the hosts' folders.
func List() ([]Skill, error) {
	found := []Skill{}
	for _, h := range hosts.All() {
		dir, err := h.SkillDir()
		if err != nil {
			return nil, err
		}
		folders, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, folder := range folders {
			path := filepath.Join(dir, folder.Name(), file)
			page, _ := os.ReadFile(path) // a folder without one is no skill
			if _, rest, ok := strings.Cut(string(page), mark); ok {
				id, _, _ := strings.Cut(rest, " -->")
				found = append(found, Skill{id, path})
			}
		}
	}
	return found, nil
}
