package statusline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/ui/overview"
)

const yellow = "33"

func paint(colour, s string) string {
	if os.Getenv("NO_COLOR") != "" {
		return s
	}
	return "\x1b[" + colour + "m" + s + "\x1b[0m"
}

// clip makes foreign text one plain line of at most n characters.
func clip(s string, n int) string {
	s = strings.Join(strings.Fields(text.Plain(s)), " ")
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

func (s standing) line() string {
	parts := []string{"belay", clip(s.Task, 40)}
	add := func(when bool, format i18n.Text, args ...any) {
		if when {
			parts = append(parts, i18n.F(format, args...))
		}
	}
	add(s.Cases > 0, "%d/%d proved", s.Proved, s.Cases)
	parts = append(parts, s.verdict())
	add(s.Driving, "drive round %d/%d", s.Round, s.Rounds)
	add(s.Queued > 0, "%d queued", s.Queued)
	add(s.Blocked > 0, "%d blocked", s.Blocked)
	if s.Waiting > 0 {
		parts = append(parts, paint(yellow, i18n.F("%d to approve", s.Waiting)))
	}
	return join(parts...)
}

func (s standing) verdict() string {
	word := clip(s.Verdict.Word(), 10)
	switch {
	case word == "":
		return i18n.T("not checked")
	case s.Stale:
		return i18n.F("%s (was %s)", paint(yellow, i18n.T("stale")), word)
	case s.Unwatched:
		return i18n.F("%s (was %s)", i18n.T("may be stale"), word)
	}
	return paint(overview.Colour(s.Verdict), word)
}

func (in input) line(repo *git.Repo) string {
	cost := ""
	if in.Cost.USD != nil {
		cost = fmt.Sprintf("$%.2f", *in.Cost.USD)
	}
	return join(clip(in.Model.Name, 30), checkout(repo), in.Context.words("context"), cost,
		in.Limits.Hours.words("5h quota"), in.Limits.Week.words("7d quota"))
}

func (s share) words(label i18n.Text) string {
	if s.Used == nil {
		return ""
	}
	words := fmt.Sprintf("%s %.0f%%", label, *s.Used)
	if *s.Used >= 80 {
		return paint(yellow, words)
	}
	return words
}

// checkout names the folder and its branch or commit. It reads HEAD itself, as
// starting git would cost more than all the rest.
func checkout(repo *git.Repo) string {
	if repo == nil {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(repo.GitDir, "HEAD"))
	head, onBranch := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/heads/")
	if !onBranch {
		head = head[:min(len(head), 7)]
	}
	name := clip(filepath.Base(repo.Root), 30)
	if head == "" || head == ".invalid" { // with reftables, the file does not say
		return name
	}
	return name + " (" + clip(head, 40) + ")"
}
