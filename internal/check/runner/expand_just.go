package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A justfile is the recipes, aliases and plain variables of a file of just.
type justfile struct {
	recipes map[string]*justRecipe
	vars    []string // pairs of a use and its value
	first   string
}

type justRecipe struct {
	before, after []string // the recipes that it needs, and those behind its &&
	takesWords    bool
	lines         []string
}

// just expands a call of just, and reports whether its file was found.
func (x *expansion) just(args []string, s scope) bool {
	named := cmp.Or(after(args, "-f"), after(args, "--justfile"))
	code := x.taskFile(s.dir, named, "justfile", "Justfile", ".justfile")
	if code == "" {
		return false
	}
	j, done := parseJustfile(code), map[string]bool{}
	s.script = ""
	var run func(names ...string)
	run = func(names ...string) {
		for _, name := range names {
			recipe := j.recipes[name]
			if done[name] {
				continue
			}
			if done[name] = true; recipe == nil { // of an import or a module
				x.steps = append(x.steps, step{s, []string{"just", name}})
				continue
			}
			run(recipe.before...)
			x.justLines(j, recipe.lines, s)
			run(recipe.after...)
		}
	}
	goals := slices.DeleteFunc(operands(args), func(word string) bool {
		return word == named || strings.Contains(word, "=")
	})
	if len(goals) == 0 {
		goals = []string{j.first}
	}
	for _, goal := range goals {
		if run(goal); j.recipes[goal] != nil && j.recipes[goal].takesWords {
			break
		}
	}
	return true
}

func (x *expansion) justLines(j justfile, lines []string, s scope) {
	unknown := regexp.MustCompile(`{{.*?}}`)
	fill := func(code string) string {
		return unknown.ReplaceAllLiteralString(strings.NewReplacer(j.vars...).Replace(code), "${1}")
	}
	if len(lines) > 0 && strings.HasPrefix(lines[0], "#!") {
		x.shell(fill(strings.Join(lines, "\n")), s)
		return
	}
	for _, line := range lines {
		code, inner := strings.TrimLeft(line, "@-"), s
		inner.optional = s.optional || strings.Contains(line[:len(line)-len(code)], "-")
		x.shell(fill(code), inner)
	}
}

func parseJustfile(code string) justfile {
	j := justfile{recipes: map[string]*justRecipe{}}
	assignment := regexp.MustCompile(`^(export |alias )?([\w-]+)\s*:=\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*(?:#.*)?$`)
	heading := regexp.MustCompile(`^@?([\w-]+)((?:"[^"]*"|'[^']*'|[^:"'])*):($|[^=][^#]*)`)
	withWords := regexp.MustCompile(`\(\s*([\w-]+)[^)]*\)`)
	recipe := &justRecipe{}
	for line := range strings.SplitSeq(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(code), "\n") {
		set, head := assignment.FindStringSubmatch(line), heading.FindStringSubmatch(line)
		switch {
		case hasAnyPrefix(line, " ", "\t"):
			recipe.lines = append(recipe.lines, strings.TrimSpace(line))
		case set != nil && set[1] == "alias ":
			j.recipes[set[2]] = &justRecipe{before: []string{set[5]}}
		case set != nil && set[5] == "":
			j.vars = append(j.vars, "{{"+set[2]+"}}", set[3]+set[4], "{{ "+set[2]+" }}", set[3]+set[4])
		case head != nil:
			needs, later, _ := strings.Cut(withWords.ReplaceAllString(head[3], " $1 "), "&&")
			recipe = &justRecipe{before: strings.Fields(needs), after: strings.Fields(later),
				takesWords: strings.TrimSpace(head[2]) != ""}
			j.recipes[head[1]], j.first = recipe, cmp.Or(j.first, head[1])
		}
	}
	return j
}
