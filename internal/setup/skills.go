package setup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/skills"
)

// stampStart begins the last line of an installed skill, which holds a hash of
// the rest. So the file itself shows whose it is and whether it was edited.
const stampStart = "\n<!-- belay "

func stamp(body string) string {
	sum := sha256.Sum256([]byte(plain(body)))
	return fmt.Sprintf("%s%x -->", stampStart, sum[:6])
}

// plain drops what an editor changes without being asked.
func plain(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
}

func unedited(text string) bool {
	text = plain(text)
	at := strings.LastIndex(text, stampStart)
	return at >= 0 && text[at:] == stamp(text[:at])
}

// A skillPlan brings a host's folder of skills in line with those shipped.
type skillPlan struct {
	dir    string
	write  []fileEdit
	remove []string
	kept   []string // edited by the user, or their own under a name of belay's
	behind []string // those of kept that do not stem from the shipped text
}

// planSkills touches only files that belay wrote and nobody edited. With
// nothing shipped it plans their removal.
func planSkills(dir string, shipped []skills.Skill) (skillPlan, error) {
	plan := skillPlan{dir: dir}
	folders, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return plan, err
	}
	for _, skill := range shipped {
		path := filepath.Join(dir, skill.Name, skills.File)
		old, err := readOptional(path)
		if err != nil {
			return plan, err
		}
		switch next := skill.Text + stamp(skill.Text) + "\n"; {
		case plain(string(old)) == plain(next):
		case old == nil || unedited(string(old)):
			plan.write = append(plan.write, fileEdit{path, old, []byte(next)})
		default:
			if plan.kept = append(plan.kept, path); !strings.Contains(string(old), stamp(skill.Text)) {
				plan.behind = append(plan.behind, path)
			}
		}
	}
	for _, folder := range folders {
		name := folder.Name()
		if !strings.HasPrefix(name, "belay-") || slices.ContainsFunc(shipped, func(s skills.Skill) bool { return s.Name == name }) {
			continue
		}
		path := filepath.Join(dir, name, skills.File)
		old, _ := os.ReadFile(path) // what cannot be read is not known to be belay's
		if unedited(string(old)) {
			plan.remove = append(plan.remove, path)
		} else if strings.Contains(string(old), stampStart) {
			plan.kept = append(plan.kept, path)
		}
	}
	return plan, nil
}

func (p skillPlan) changes() bool { return len(p.write)+len(p.remove) > 0 }

func (p skillPlan) prune() error {
	for _, path := range p.remove {
		if err := os.Remove(path); err != nil {
			return err
		}
		if info, err := os.Lstat(filepath.Dir(path)); err == nil && info.IsDir() {
			_ = os.Remove(filepath.Dir(path)) // fails if the user keeps files there
		}
	}
	return nil
}
