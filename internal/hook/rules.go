package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// The files of a session's folder that concern rules.
const (
	fileRules     = "rules"         // see toldRules
	fileRuleScope = "rule-scope-"   // the project id of one clone, or of the session's plain folder
	fileRuleDir   = "rule-dir"      // the first folder outside git in which the session was prompted
	fileRuleNews  = "rule-news-"    // for the user, from the MCP server or a worker
	fileReplied   = "rule-replied"  // a reply check has sent the agent back in this turn
	filePrompts   = "prompts.jsonl" // see keptPrompt
)

// toldRules is what the session's main thread has been told.
type toldRules struct {
	Revision, Project string
	Mode              string // the host's permission mode
	Lines             []rule.Line
}

// rules does what an event asks of rules, apart from judging a tool call.
func (c *call) rules(ctx context.Context) error {
	switch c.event.Kind {
	case host.SessionStart, host.SubagentStart:
		return c.tellRules(ctx)
	case host.Prompt:
		return errors.Join(c.keepPrompt(), c.folder.remove(fileReplied), c.deliverRuleNews(), c.tellRules(ctx))
	case host.AfterTool:
		if c.event.Tool.Name == "mcp__belay__rule" {
			return c.deliverRuleNews()
		}
	case host.Stop:
		return errors.Join(c.deliverRuleNews(), c.checkReply())
	}
	return nil
}

// tellRules gives a fresh context all the rules, and a running one what changed.
func (c *call) tellRules(ctx context.Context) error {
	var told toldRules
	known, _ := loadJSON(c.folder.path(fileRules), &told) // if it is damaged, all is told again
	fresh := c.event.Kind != host.Prompt && (c.event.Source != "resume" || !known)
	mode := cmp.Or(c.permissionMode(), told.Mode)
	if c.event.Kind == host.Prompt {
		x, err := rule.ReadIndex(c.home)
		if err == nil && x.Revision == told.Revision &&
			(x.Revision == "" || told.Mode == mode && told.Project == c.folder.ruleScope(c.here)) {
			return nil
		}
	}
	now, brief, profile, err := c.readRules(ctx, mode)
	if err != nil {
		return i18n.Errorf("your rules did not reach the agent: %w", err)
	}
	said := brief.Since(told.Lines)
	if fresh && (c.event.Kind == host.SessionStart || len(brief.Lines) > 0) {
		said = brief.String()
	} else if fresh {
		return nil
	}
	if said != "" {
		c.inform(said)
	}
	if c.event.Kind == host.SubagentStart || now.Revision == "" && !known {
		return nil
	}
	if len(brief.Left) > 0 && c.event.Source != "compact" && (said != "" || now.Revision != told.Revision) {
		c.tell(i18n.F("%s did not fit into the 4,000 characters that the agent is told (%s). Make room with belay rule "+
			"list and belay rule suppress.", i18n.Count(len(brief.Left), "%d rule"),
			text.Cut(strings.Join(slices.Compact(brief.Left), ", "), 200)))
	}
	if c.event.Source == "startup" {
		for _, suggestion := range profile.Suggestions() {
			c.tell(suggestion)
		}
	}
	use := rule.Use{At: time.Now(), Session: c.folder.key}
	for _, line := range brief.Lines {
		if line.ID != "" && !slices.Contains(told.Lines, line) {
			use.Told = append(use.Told, line.ID)
		}
	}
	return errors.Join(use.Note(c.home), c.folder.save(fileRules, now))
}

// permissionMode is empty for an event that does not give it.
func (c *call) permissionMode() (mode string) {
	_ = host.Members(c.payload, func(key string, value []byte) { // the payload has been decoded once
		if key == "permission_mode" {
			mode = host.String(value)
		}
	})
	return mode
}

// readRules creates nothing where nothing is stored.
func (c *call) readRules(
	ctx context.Context, mode string,
) (now toldRules, brief rule.Brief, profile rule.Profile, err error) {
	_, noStore := os.Stat(c.home.Path("belay.db"))
	if _, noIndex := os.Stat(c.home.Path("rules")); noStore != nil && noIndex != nil {
		return now, brief, profile, nil
	}
	p, err := project.Place{Home: c.home, Repo: c.here.Repo}.Open()
	if err != nil {
		return now, brief, profile, err
	}
	defer p.Close()
	book, err := rule.Open(p.DB)
	if err != nil {
		return now, brief, profile, err
	}
	edition, err := book.Refresh()
	if now.Revision = edition.Revision; err != nil || now.Revision == "" {
		return now, brief, profile, err
	}
	at, err := c.folder.reach(ctx, p, c.event.Cwd)
	if err != nil {
		return now, brief, profile, err
	}
	brief = edition.Brief(at, mode)
	now.Project, now.Mode, now.Lines = at.Project, mode, brief.Lines
	return now, brief, edition.Profile(), nil
}

// reach finds the session's project, and notes it for hooks on the tool path.
func (f folder) reach(ctx context.Context, p *project.Project, cwd string) (rule.Reach, error) {
	scope, err := p.Scope(ctx, f.ruleRoot(p.Place, cwd))
	if err == nil && scope.ID != f.ruleScope(p.Place) {
		err = f.save(ruleScopeFile(p.Place), scope.ID)
	}
	return rule.Reach{Project: scope.ID, Session: f.key}, err
}

func ruleScopeFile(place project.Place) string {
	if place.Repo == nil {
		return fileRuleScope
	}
	return fileRuleScope + place.Clone()
}

// ruleScope is what reach noted, or empty.
func (f folder) ruleScope(place project.Place) (id string) {
	_, _ = loadJSON(f.path(ruleScopeFile(place)), &id) // the next prompt notes it again
	return id
}

// ruleRoot is the project's folder. Outside git it stays the same when the agent
// changes into a subfolder.
func (f folder) ruleRoot(place project.Place, cwd string) string {
	if place.Repo != nil {
		return place.Repo.Root
	}
	if dir, _ := os.ReadFile(f.path(fileRuleDir)); len(dir) > 0 {
		return string(dir)
	}
	return cwd
}

func (c *call) deliverRuleNews() (err error) {
	for _, name := range c.folder.matching(fileRuleNews) {
		var news string
		ok, takeErr := c.folder.take(name, &news)
		if err = errors.Join(err, takeErr); ok {
			c.tell(news)
		}
	}
	return err
}
