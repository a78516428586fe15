package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/skills"
)

type skill struct{ name, about string }

// skillsOf lists the skills that are installed for a client: belay's and the person's own.
func skillsOf(h host.Host) (found []skill) {
	dir, err := h.SkillDir()
	if err != nil {
		return nil
	}
	folders, _ := os.ReadDir(dir) // the client offers none that it cannot read
	for _, folder := range folders {
		if page, err := os.ReadFile(filepath.Join(dir, folder.Name(), skills.File)); err == nil {
			_, about, _ := strings.Cut(text.Decode(page), "\ndescription:")
			found = append(found, skill{folder.Name(), strings.Trim(text.Head(strings.TrimLeft(about, " >|-"), 1), ` "'`)})
		}
	}
	return found
}

// invocation spells a prompt that starts with /SKILL as the client wants it.
func (t *tab) invocation(words string) string {
	first := strings.Fields(words)[0]
	mark := t.chat.host.Traits().SkillMark
	if mark != "" && slices.ContainsFunc(t.skills, func(s skill) bool { return "/"+s.name == first }) {
		return mark + words[1:]
	}
	return words
}

// completions lists the commands and skills that a line of one /word may mean.
// A skill of belay's also answers to its name without "belay-".
func completions(typed string, installed []skill) (names []string) {
	word, ok := strings.CutPrefix(strings.ToLower(typed), "/")
	if !ok {
		return nil
	}
	var all []string
	for _, cmd := range commands() {
		all = append(all, cmd.name)
	}
	for _, s := range installed {
		all = append(all, s.name)
	}
	for _, name := range all {
		if lower := strings.ToLower(name); strings.HasPrefix(lower, word) || strings.HasPrefix(lower, "belay-"+word) {
			names = append(names, "/"+name)
		}
	}
	return names
}

// complete extends the line as far as its completions agree.
func (t *tab) complete() {
	names := completions(t.line.String(), t.skills)
	if len(names) == 0 {
		return
	}
	shared := []rune(names[0] + " ")
	for _, name := range names[1:] {
		for !strings.HasPrefix(name, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(shared) >= len(t.line.runes) {
		t.line.set(string(shared))
	}
}
