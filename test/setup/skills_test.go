//go:build unix

package setup_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/skills"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// named returns the first group of each match of a pattern in a skill.
func named(skill skills.Skill, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(skill.Text, -1) {
		found = append(found, match[1])
	}
	return found
}

func title(skill skills.Skill) string { return named(skill, `\n---\n(# [A-Za-z ,]+)`)[0] }

func TestSkillsAreSmallAndWellFormed(t *testing.T) {
	all := skills.All()
	for _, skill := range all {
		// A colon or a hash would end the description as YAML.
		head := named(skill, `\A---\nname: `+skill.Name+`\ndescription: ([^:#\n]+)\n---\n`)
		if len(head) != 1 || len(head[0]) > 135 || !regexp.MustCompile(`\p{Hangul}`).MatchString(head[0]) {
			t.Errorf("%s needs its name, and a description of at most 135 bytes with a Korean trigger: %q", skill.Name, head)
		}
		if len(skill.Text) >= 5000 {
			t.Errorf("%s has %d bytes", skill.Name, len(skill.Text))
		}
		scenario.Contains(t, strings.Join(strings.Fields(skill.Text), " "), "user's language", "- Done:", "- Next:",
			"- How:", "- Or:")
		for _, name := range named(skill, `\b(belay-[a-z-]+)`) {
			if !slices.ContainsFunc(all, func(s skills.Skill) bool { return s.Name == name }) &&
				!slices.ContainsFunc(skills.Cards(), func(c host.Card) bool { return c.Name == name }) {
				t.Errorf("%s names the skill %s", skill.Name, name)
			}
		}
	}
}

func TestSkillsNameRealCommands(t *testing.T) {
	t.Parallel()
	w, seen := scenario.NewWorld(t), 0
	for _, skill := range skills.All() {
		for _, line := range named(skill, "`belay ([^`]+)`") {
			seen++
			command := strings.Fields(regexp.MustCompile(`^([a-z]+( |$))*`).FindString(line))
			help := w.Belay(0, append(command, "--help")...)
			usage := "  belay " + strings.Join(command, ` ([a-z]+\|)*`) + "[ |]" // the last word may be one of several arguments
			if !regexp.MustCompile(usage).MatchString(help) {
				t.Errorf("%s names `belay %s`:\n%s", skill.Name, line, help)
			}
			for _, flag := range regexp.MustCompile(` --?[a-zA-Z][a-z-]*`).FindAllString(line, -1) {
				if !regexp.MustCompile(flag + `[ ,]`).MatchString(help) {
					t.Errorf("%s: `belay %s` has no%s", skill.Name, line, flag)
				}
			}
		}
	}
	if seen == 0 {
		t.Error("found no command in any skill")
	}
}

func TestSkillExamplesAreValidTasks(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	for _, skill := range skills.All() {
		for _, plan := range named(skill, "(?s)```markdown\n(.*?::.*?)```") {
			if out := w.Run(plan, "task", "add", "-"); out.Exit != 0 {
				t.Errorf("%s: %s", skill.Name, out.Stderr)
			}
		}
	}
	scenario.Contains(t, w.Belay(0, "task", "list"), "refuse-empty-credentials")
}

func TestHostListsAndLoadsSkills(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, _ *scenario.World, a *agent.Agent) {
		r := a.Run("Hello")
		for _, skill := range skills.All() {
			if r.FirstHeard(skill.Name) != 0 {
				t.Errorf("%s is not listed", skill.Name)
			}
		}
		for _, skill := range skills.All() {
			if r.Heard(title(skill)) {
				t.Errorf("%s was loaded unasked", skill.Name)
			}
		}
		// One session loads them all: by the Skill tool, or by mentions in Codex.
		prompt, turns := "Use", []agent.Turn(nil)
		for _, skill := range skills.All() {
			if a.Host == "codex" {
				prompt += " $" + skill.Name
			} else if skill.Name == "belay-plan" {
				prompt = "/belay-plan a fee"
			} else {
				turns = append(turns, agent.Tool("Skill", map[string]any{"skill": skill.Name}))
			}
		}
		r = a.Run(prompt, turns...)
		for _, skill := range skills.All() {
			if !r.Heard(title(skill)) {
				t.Errorf("%s was not loaded\n%s", skill.Name, r.Stderr)
			}
		}
	})
}

func TestHostRunsTheReviewer(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		const prompt = "You look for faults in a change"
		turns := map[string][]agent.Turn{
			"claude": {
				agent.Tool("Agent", map[string]any{
					"description": "Look", "prompt": "Look", "subagent_type": "belay-reviewer", "run_in_background": false,
				}),
				agent.Write("by-write", "x"), agent.Shell("touch by-shell"),
			},
			"codex": {
				agent.Tool("spawn_agent",
					map[string]any{"task_name": "a", "message": "Look", "fork_turns": "none", "agent_type": "belay-reviewer"}),
				agent.Tool("wait_agent", map[string]any{}),
			},
		}[a.Host]
		before := w.State()
		r := a.Run("Review it", turns...)
		if r.FirstHeard("belay-planner") != 0 || r.FirstHeard(prompt) < 1 {
			t.Errorf("the planner was not listed, or the reviewer did not start\n%s%s", r.Stdout, r.Stderr)
		}
		if r.Unused != 0 || w.State() != before {
			t.Errorf("the reviewer wrote, or did not try to\n%s", r.Stdout)
		}
	})
}

func TestBelayAddsLittleToTheFirstRequest(t *testing.T) {
	t.Parallel()
	const budget = 5000
	a := agent.New(t, "claude", testkit.NewRepo(t))
	w := scenario.InRepo(t, a.Repo, scenario.ShShop)
	without := a.Run("Hello")
	scenario.Requests(t, without, 1)
	w.Belay(0, "init", "--yes", "--host", a.Host)
	with := a.Run("Hello")
	scenario.Requests(t, with, 1)
	scenario.Contains(t, with.Requests[0], "mcp__belay__status", "belay-reviewer")
	for _, skill := range skills.All() { // a client drops descriptions when its list grows too long
		scenario.Contains(t, with.Requests[0], named(skill, `(?m)^description: ([^"\n]+)`)...)
	}
	added := len(with.Requests[0]) - len(without.Requests[0])
	if t.Attr("bytes", strconv.Itoa(added)); added > budget {
		t.Errorf("belay adds %d bytes, more than %d", added, budget)
	}
}

// toolSchemas asks `belay mcp` for the fields of each tool.
func toolSchemas(t *testing.T, w *scenario.World) map[string]map[string]json.RawMessage {
	t.Helper()
	cmd := w.Command(w.Exe, "mcp")
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(in.Close(), cmd.Wait()) }()
	var reply struct {
		Result struct {
			Tools []struct {
				Name        string
				Description string
				InputSchema struct{ Properties map[string]json.RawMessage }
			}
		}
	}
	replies := json.NewDecoder(out)
	for _, request := range []string{
		scenario.MCPInitialize("{}"),
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
	} {
		_, err := fmt.Fprintln(in, request)
		if err = errors.Join(err, replies.Decode(&reply)); err != nil {
			t.Fatal(err)
		}
	}
	schemas := map[string]map[string]json.RawMessage{}
	for _, tool := range reply.Result.Tools {
		schemas[tool.Name] = tool.InputSchema.Properties
		if _, actions, ok := strings.Cut(tool.Description, "action: "); ok { // listed there, not in the field
			schemas[tool.Name]["action"] = []byte(strings.Fields(actions)[0])
		}
	}
	return schemas
}

// Skills write "the `NAME` tool", or `NAME(ACTION, FIELD, ...)`.
func TestSkillsNameRealTools(t *testing.T) {
	t.Parallel()
	schemas, seen := toolSchemas(t, scenario.NewWorld(t, scenario.ShShop)), 0
	for _, skill := range skills.All() {
		for _, call := range slices.Concat(named(skill, "`([a-z_]+)`\\s+tool"), named(skill, "`([a-z_]+\\([^`]*)\\)`")) {
			seen++
			words := strings.FieldsFunc(call, func(r rune) bool { return strings.ContainsRune("(, \n", r) })
			schema, ok := schemas[words[0]]
			if !ok {
				t.Errorf("%s names the tool %s", skill.Name, words[0])
			}
			for i, word := range words[1:] {
				known := schema[word] != nil
				if i == 0 && schema["action"] != nil {
					known = regexp.MustCompile(`\b` + word + `\b`).Match(schema["action"])
				}
				if !known {
					t.Errorf("%s: %s has no %s", skill.Name, words[0], word)
				}
			}
		}
	}
	if seen == 0 {
		t.Error("found no tool in any skill")
	}
}

func TestHostStartsTheServerAfterInit(t *testing.T) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := scenario.InRepo(t, a.Repo, scenario.ShShop)
		w.Sh("mkdir '../my tools' '../my config' && cp " + w.Exe + " '../my tools/belay'")
		w.Exe = filepath.Join(w.Dir, "../my tools/belay")
		config := filepath.Join(w.Dir, "../my config")
		w.Env = append(w.Env, "BELAY_HOME="+filepath.Join(w.Dir, "../my belay"), "CLAUDE_CONFIG_DIR="+config,
			"CODEX_HOME="+config)
		w.Belay(0, "init", "--yes", "--host", a.Host)
		r := a.Run("Check it", agent.Shell("echo bad > src/tax.c"), agent.Tool("mcp__belay__check", map[string]any{}))
		if r.FirstHeard("tax is wrong") != 2 || r.FirstHeard("belay-next-step") != 0 {
			t.Errorf("the check did not run, or no skill was listed\n%s%s", r.Stdout, r.Stderr)
		}
	})
}
