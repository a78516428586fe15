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

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/setup/contextcost"
	"github.com/belay/belay/skills"
)

// stampStart begins the comment that ends an installed page, which holds a hash
// of the rest. So the file itself shows whose it is and whether it was edited.
const stampStart = "<!-- belay "

func stamp(body string) string {
	sum := sha256.Sum256([]byte(disk.Normalized(body)))
	return fmt.Sprintf("%s%x -->", stampStart, sum[:6])
}

func unedited(text string) bool {
	text = disk.Normalized(text)
	at := strings.LastIndex(text, stampStart)
	return at >= 0 && text[at:] == stamp(text[:at])
}

// A page is a skill or a subagent's card, up to where its stamp goes.
type page struct{ path, body string }

// A pagePlan brings a host's folder of skills or cards in line with those shipped.
type pagePlan struct {
	what, dir string
	write     []fileEdit
	remove    []string
	kept      []string // edited by the user, or their own under a name of belay's
	behind    []string // those of kept that are based on another version than the shipped one
}

// planSkills plans to install the skills, but for those to skip, or to remove them.
func planSkills(h host.Host, install bool, skip []contextcost.Twin) (pagePlan, error) {
	dir, err := h.SkillDir()
	if err != nil {
		return pagePlan{}, err
	}
	var shipped []page
	if install {
		for _, skill := range skills.All() {
			if !slices.ContainsFunc(skip, func(t contextcost.Twin) bool { return t.Ours == skill.Name }) {
				shipped = append(shipped, page{filepath.Join(dir, skill.Name, skills.File), skill.Text + "\n"})
			}
		}
	}
	return planPages("skills", dir, skills.File, shipped)
}

// planCards plans to install the subagents, or to remove them.
func planCards(h host.Host, install bool) (pagePlan, error) {
	delegator, ok := h.(host.Delegator)
	if !ok {
		return pagePlan{}, nil
	}
	dir, err := delegator.CardDir()
	if err != nil {
		return pagePlan{}, err
	}
	var shipped []page
	if install {
		for _, card := range skills.Cards() {
			name, text := delegator.CardFile(card)
			shipped = append(shipped, page{filepath.Join(dir, name), text})
		}
	}
	return planPages("subagents", dir, "", shipped)
}

// planPages touches only files that belay wrote and nobody edited. Each entry
// of dir is a folder with the file inner, or with an empty inner a page itself.
func planPages(what, dir, inner string, shipped []page) (pagePlan, error) {
	plan := pagePlan{what: what, dir: dir}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return plan, err
	}
	for _, p := range shipped {
		old, err := disk.ReadOptional(p.path)
		if err != nil {
			return plan, err
		}
		switch next := p.body + stamp(p.body) + "\n"; {
		case disk.Normalized(string(old)) == disk.Normalized(next):
		case old == nil || unedited(string(old)):
			plan.write = append(plan.write, fileEdit{p.path, old, []byte(next)})
		default:
			plan.kept = append(plan.kept, p.path)
			if !strings.Contains(string(old), stamp(p.body)) {
				plan.behind = append(plan.behind, p.path)
			}
		}
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name(), inner)
		if !strings.HasPrefix(entry.Name(), "belay-") ||
			slices.ContainsFunc(shipped, func(p page) bool { return p.path == path }) {
			continue
		}
		old, _ := os.ReadFile(path) // what cannot be read is not known to be belay's
		if unedited(string(old)) {
			plan.remove = append(plan.remove, path)
		} else if strings.Contains(string(old), stampStart) {
			plan.kept = append(plan.kept, path)
		}
	}
	return plan, nil
}

func (p pagePlan) changes() bool { return len(p.write)+len(p.remove) > 0 }

// prune removes pages, and the folders that they leave empty inside p.dir.
func (p pagePlan) prune() error {
	for _, path := range p.remove {
		if err := os.Remove(path); err != nil {
			return err
		}
		folder := filepath.Dir(path)
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && folder != p.dir {
			_ = os.Remove(folder) // fails if the user keeps files there
		}
	}
	return nil
}

func (p pagePlan) problems() (problems []Problem) {
	if p.changes() {
		problems = append(problems, Problem{Warning, i18n.F("belay's %s in %s are missing or outdated",
			i18n.Among(p.what, "pages|skills", "pages|subagents"), p.dir), mend.String()})
	}
	for _, path := range p.behind {
		problems = append(problems, Problem{Warning, i18n.F("%s holds your own text, and belay has another version",
			path), i18n.T("move that file away, then run `belay doctor --fix`")})
	}
	return problems
}
