package memoryhook

import (
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/usagelog"
)

// CheckCall denies a tool call that breaks a rule. It follows the guard, which
// finds the files that a command would change.
func (h Handler) CheckCall() error {
	tool := h.Event.Tool
	if h.Reply.Deny != "" || tool.Command == "" && tool.Kind != host.Edit {
		return nil
	}
	act := rule.Act{Command: tool.Command}
	if tool.Kind == host.Edit {
		act.Command = ""
	}
	for _, path := range h.Writes {
		act.Changes = append(act.Changes, rule.Change{Path: path})
	}
	for _, file := range tool.Files {
		act.Changes = append(act.Changes,
			rule.Change{Path: file.Path, Added: file.Added, Removed: file.Removed, Whole: file.Whole})
	}
	broken, err := h.brokenRules(act)
	if broken != "" {
		h.Reply.Deny = i18n.F("belay: this breaks the user's rule.%s\nKeep to the rule, and do not do the same in another "+
			"way. If it is wrong here, ask the user, who can run `belay rule suppress ID`.", broken)
	}
	return err
}

// checkReply sends the agent back, once a turn, for a reply that breaks a rule.
func (h Handler) checkReply() error {
	if h.Event.LastMessage == "" || h.Folder.Has(fileReplied) {
		return nil
	}
	broken, err := h.brokenRules(rule.Act{Reply: h.Event.LastMessage})
	if broken == "" {
		return err
	}
	if _, markErr := h.Folder.Touch(fileReplied, ""); markErr != nil {
		return errors.Join(err, markErr) // without the mark there would be no end
	}
	h.Block(i18n.F("belay: your reply breaks the user's rule.%s\nAnswer again, keeping to it.", broken))
	return err
}

// brokenRules lists the rules that act breaks, a line each, and counts them.
func (h Handler) brokenRules(act rule.Act) (said string, err error) {
	x, err := rule.ReadIndex(h.Home)
	if !slices.ContainsFunc(x.Rules, func(r rule.Rule) bool { return r.Check != nil && !r.Suppressed }) {
		return "", err
	}
	act.Dir, act.Root = h.Event.Cwd, ruleRoot(h.Folder, h.Here, h.Event.Cwd)
	use := rule.Use{At: time.Now(), Session: h.Folder.Key}
	for _, r := range x.Broken(rule.Reach{Project: ruleScope(h.Folder, h.Here), Session: h.Folder.Key}, act) {
		said += "\n[" + r.ID + "] " + r.Text
		use.Broke = append(use.Broke, r.ID)
		h.Record(usagelog.Event{Kind: usagelog.RuleEnforced})
	}
	return said, use.Note(h.Home)
}
