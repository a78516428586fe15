package hook

import (
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/usagelog"
)

// checkCall denies a tool call that breaks a rule. It follows the guard, which
// finds the files that a command would change.
func (c *call) checkCall() error {
	tool := c.event.Tool
	if c.reply.Deny != "" || tool.Command == "" && tool.Kind != host.Edit {
		return nil
	}
	act := rule.Act{Command: tool.Command}
	if tool.Kind == host.Edit {
		act.Command = ""
	}
	for _, path := range c.writes {
		act.Changes = append(act.Changes, rule.Change{Path: path})
	}
	for _, file := range tool.Files {
		act.Changes = append(act.Changes,
			rule.Change{Path: file.Path, Added: file.Added, Removed: file.Removed, Whole: file.Whole})
	}
	broken, err := c.brokenRules(act)
	if broken != "" {
		c.reply.Deny = i18n.F("belay: this breaks the user's rule.%s\nKeep to the rule, and do not do the same in another "+
			"way. If it is wrong here, ask the user, who can run `belay rule suppress ID`.", broken)
	}
	return err
}

// checkReply sends the agent back, once a turn, for a reply that breaks a rule.
func (c *call) checkReply() error {
	if c.event.LastMessage == "" || c.folder.has(fileReplied) {
		return nil
	}
	broken, err := c.brokenRules(rule.Act{Reply: c.event.LastMessage})
	if broken == "" {
		return err
	}
	if _, markErr := c.folder.touch(fileReplied, ""); markErr != nil {
		return errors.Join(err, markErr) // without the mark there would be no end
	}
	c.reply.Block = joinLines(c.reply.Block,
		i18n.F("belay: your reply breaks the user's rule.%s\nAnswer again, keeping to it.", broken))
	return err
}

// brokenRules lists the rules that act breaks, a line each, and counts them.
func (c *call) brokenRules(act rule.Act) (said string, err error) {
	x, err := rule.ReadIndex(c.home)
	if !slices.ContainsFunc(x.Rules, func(r rule.Rule) bool { return r.Check != nil && !r.Suppressed }) {
		return "", err
	}
	act.Dir, act.Root = c.event.Cwd, c.folder.ruleRoot(c.here, c.event.Cwd)
	use := rule.Use{At: time.Now(), Session: c.folder.key}
	for _, r := range x.Broken(rule.Reach{Project: c.folder.ruleScope(c.here), Session: c.folder.key}, act) {
		said += "\n[" + r.ID + "] " + r.Text
		use.Broke = append(use.Broke, r.ID)
		c.here.Record(usagelog.Event{Kind: usagelog.RuleEnforced})
	}
	return said, use.Note(c.home)
}
