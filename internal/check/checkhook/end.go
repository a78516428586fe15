package checkhook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
)

// sayLastWord has a headless run end with what its agent leaves open, since such a run prints no notices.
func (h Handler) sayLastWord() {
	if !h.headless() || session.InDrive() {
		return
	}
	var lines []string
	for _, name := range h.Folder.Matching(fileRounds) {
		var r rounds
		_, _ = h.Folder.Load(name, &r) // a Stop reports a damaged one
		// A run that reaches one of its limits ends while the agent is sent back.
		if result := cmp.Or(r.SentBack, r.Left); result != nil {
			own, _ := h.split(result.Open)
			if failing := h.stillOpen(result.Root, ofVerdict(own, verdict.Fail)); len(failing) > 0 {
				lines = append(lines, h.notDone(*result, failing))
			}
		}
	}
	if h.Folder.Has(fileLate) {
		lines = append(lines, i18n.T("NOT DONE: the work has no verdict yet. Wait for it with belay status --wait."))
	}
	h.Reply.LastWord = strings.Join(lines, "\n")
}

// stillOpen drops the findings that a later check has cleared, or a person has accepted.
func (h Handler) stillOpen(root string, findings []verdict.Finding) []verdict.Finding {
	place, err := project.Locate(h.Home, root)
	if err != nil || len(findings) == 0 {
		return findings
	}
	_ = check.With(place, func(k *check.Checker) error { // what cannot be read clears nothing
		s, err := k.Keeper.State()
		if err == nil && s.Standing != nil && s.Standing.Verdict != verdict.Unknown {
			findings = list.Filter(findings, func(f verdict.Finding) bool {
				return slices.ContainsFunc(s.Standing.Findings, func(now verdict.Finding) bool { return now.Key() == f.Key() })
			})
		}
		return err
	})
	return findings
}
