//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/testkit/agent"
	"github.com/belay/belay/skills"
)

// named returns the first group of each match of a pattern in a skill.
func named(skill skills.Skill, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(skill.Text, -1) {
		found = append(found, match[1])
	}
	return found
}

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
		contains(t, strings.Join(strings.Fields(skill.Text), " "), "user's language", "- Done:", "- Next:", "- How:", "- Or:")
		for _, name := range named(skill, `\b(belay-[a-z-]+)`) {
			if !slices.ContainsFunc(all, func(s skills.Skill) bool { return s.Name == name }) {
				t.Errorf("%s names the skill %s", skill.Name, name)
			}
		}
	}
}

func TestSkillsNameRealCommands(t *testing.T) {
	t.Parallel()
	w, seen := newWorld(t), 0
	for _, skill := range skills.All() {
		for _, line := range named(skill, "`belay ([^`]+)`") {
			seen++
			command := strings.Fields(regexp.MustCompile(`^([a-z]+( |$))*`).FindString(line))
			help := w.belay(0, append(command, "--help")...)
			contains(t, help, "  belay "+strings.Join(command, " ")+" ")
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
	w := newWorld(t, shShop)
	for _, skill := range skills.All() {
		for _, plan := range named(skill, "(?s)```markdown\n(.*?::.*?)```") {
			if out := w.run(plan, "task", "add", "-"); out.exit != 0 {
				t.Errorf("%s: %s", skill.Name, out.stderr)
			}
		}
	}
	contains(t, w.belay(0, "task", "list"), "refuse-empty-credentials")
}

func TestHostListsAndLoadsSkills(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, _ *world, a *agent.Agent) {
		r := a.Run("Hello")
		for _, skill := range skills.All() {
			if r.FirstHeard(skill.Name) != 0 {
				t.Errorf("%s is not listed", skill.Name)
			}
		}
		const body = "Question the request"
		if r.Heard(body) {
			t.Error("a skill was loaded unasked")
		}
		if r = a.Run(map[string]string{"claude": "/", "codex": "$"}[a.Host] + "belay-plan a fee"); !r.Heard(body) {
			t.Errorf("belay-plan was not loaded\n%s%s", r.Stdout, r.Stderr)
		}
	})
}

// toolSchemas asks `belay mcp` for the fields of each tool.
func toolSchemas(t *testing.T, w *world) map[string]map[string]json.RawMessage {
	t.Helper()
	cmd := w.Command(w.exe, "mcp")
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
				InputSchema struct{ Properties map[string]json.RawMessage }
			}
		}
	}
	replies := json.NewDecoder(out)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`,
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
	}
	return schemas
}

// Skills write "the `NAME` tool", or `NAME(ACTION, FIELD, ...)`.
func TestSkillsNameRealTools(t *testing.T) {
	t.Parallel()
	schemas, seen := toolSchemas(t, newWorld(t, shShop)), 0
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
		w := inRepo(t, a.Repo, shShop)
		w.Sh("mkdir '../my tools' '../my config' && cp " + w.exe + " '../my tools/belay'")
		w.exe = filepath.Join(w.Dir, "../my tools/belay")
		config := filepath.Join(w.Dir, "../my config")
		w.Env = append(w.Env, "BELAY_HOME="+filepath.Join(w.Dir, "../my belay"), "CLAUDE_CONFIG_DIR="+config, "CODEX_HOME="+config)
		w.belay(0, "init", "--yes", "--host", a.Host)
		r := a.Run("Check it", agent.Shell("echo bad > src/tax.c"), agent.Tool("mcp__belay__check", map[string]any{}))
		if r.FirstHeard("tax is wrong") != 2 || r.FirstHeard("belay-next-step") != 0 {
			t.Errorf("the check did not run, or no skill was listed\n%s%s", r.Stdout, r.Stderr)
		}
	})
}
