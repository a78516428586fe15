//go:build unix

package main

import (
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
