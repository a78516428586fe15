package main

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/testkit"
)

func TestTheDocsAreTrueToTheCode(t *testing.T) {
	for _, d := range documents(t) {
		for _, fault := range faults(t, d) {
			t.Error(fault)
		}
	}
}

func TestFaultsInAPageAreFound(t *testing.T) {
	for content, want := range map[string]string{
		"`belay chek`":                                 "no command chek",
		"`belay task\nfinish SLUG`":                    "no command finish",
		"`belay task list\\|shove`":                    "no command shove",
		"`belay check now`":                            "takes no argument",
		"`belay stats [--all] [--after 7d]`":           "no flag --after",
		"`belay judge key google`":                     "takes anthropic|",
		"`belay config --user colour red`":             "colour",
		"```yaml\n- run: belay check --bass=x\n```":    "no flag --bass",
		"```sh\ncd x && A=1 belay -C y \\\n  nop\n```": "no command nop",
		"```toml\ntimeout = 5\n```":                    "timeout",
		"```markdown\n# T\n- A ::tset X\n```":          "tset",
		"[a](nowhere.md)":                              "nowhere.md",
		"[a](Guard.md)":                                "Guard.md",
		"[a](guard.md#nowhere)":                        "no heading",
		"# One\n```\n# Two\n```\n[a](#two)":            "no heading",

		"`belay task done [SLUG] [--retro TEXT]`, `belay COMMAND --help`, `belay: hello`, `[a](b)`":      "",
		"`belay check --test 'make --bass' | tee --append log`, `belay recall -- --odd`, `belay task …`": "",
		"# 한 `b`, c\n# 한 b c\n[a](#한-b-c-1), [b](../README.md), [c](https://example.com/x)":              "",
		"```toml\n[judge]\nmodel = 'opus'\n```":                                                          "",
	} {
		got := faults(t, parseDocument("docs/new.md", content))
		if want == "" && got != nil || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

// faults lists what a page says that the code or the other pages do not bear out.
func faults(t *testing.T, d document) (all []string) {
	note := func(p piece, err error) {
		if err != nil {
			all = append(all, fmt.Sprintf("%s:%d: %v", d.name, p.line, err))
		}
	}
	code := slices.Clone(d.spans)
	for _, block := range d.blocks {
		switch {
		case block.info == "toml":
			note(block, checkConfig(t, block.text))
		case isTask(block):
			_, err := task.Parse("example.md", []byte(block.text))
			note(block, err)
		default:
			code = append(code, block.lines()...)
		}
	}
	root := tree()
	for _, p := range code {
		for _, words := range calls(p.text) {
			_, err := resolve(root, words)
			note(p, err)
		}
	}
	for _, link := range d.links {
		note(link, checkLink(t, d, link.text))
	}
	return all
}

func isTask(block piece) bool { return block.info == "markdown" && strings.Contains(block.text, " ::") }

// checkConfig accepts what is valid in a project's file or in the user's.
func checkConfig(t *testing.T, content string) error {
	if _, err := config.Alone([]byte(content)); err == nil {
		return nil
	}
	home := store.Home(t.TempDir())
	if err := os.WriteFile(config.UserFile(home), []byte(content), 0o600); err != nil {
		return err
	}
	_, err := config.Load(home, nil)
	return err
}

func checkLink(t *testing.T, from document, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "" {
		return err
	}
	target := from
	if u.Path != "" {
		name := path.Join(path.Dir(from.name), u.Path)
		file := filepath.Join(testkit.ModuleRoot(), name)
		// Listing the folder catches a wrong letter case on every file system.
		entries, _ := os.ReadDir(filepath.Dir(file))
		if !filepath.IsLocal(name) ||
			!slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == path.Base(name) }) {
			return fmt.Errorf("%s is not in the project", link)
		}
		if u.Fragment != "" {
			target = parseDocument(name, readText(t, file))
		}
	}
	if u.Fragment != "" && !slices.Contains(target.anchors, u.Fragment) {
		return fmt.Errorf("%s has no heading for #%s", target.name, u.Fragment)
	}
	return nil
}

var (
	shellWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	// After these a command starts: an operator, a prompt, a label or an assignment.
	opener      = regexp.MustCompile(`^(\$|&&|\|\|?|sudo|[A-Z_]+=.*|.*[:;])$`)
	closer      = regexp.MustCompile(`^(#.*|&&?|\|\|?|;|\d?[<>].*)$`)
	plainWord   = regexp.MustCompile(`^[-a-zA-Z]`)
	placeholder = regexp.MustCompile(`^(…|\.\.\.|.*[A-Z]{2}.*|[A-Z])$`)
)

// calls returns the arguments of each call of belay in a line of code.
func calls(line string) (all [][]string) {
	words := shellWord.FindAllString(strings.NewReplacer("<(", "; ", "$(", "; ", ")", " ; ").Replace(line), -1)
	for i, word := range words {
		if word == "#" {
			break
		}
		startsCall := word == "belay" && (i == 0 || opener.MatchString(words[i-1]))
		if rest := words[i+1:]; startsCall && len(rest) > 0 && plainWord.MatchString(rest[0]) {
			if end := slices.IndexFunc(rest, closer.MatchString); end >= 0 {
				rest = rest[:end]
			}
			all = append(all, rest)
		}
	}
	return all
}

// resolve finds the command that words name, and checks them against it. They may
// be a synopsis, with [optional] parts, a|choice and PLACEHOLDERS, and need not be complete.
func resolve(cmd *cobra.Command, words []string) (*cobra.Command, error) {
	operands := 0
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		word := strings.Trim(words[i], "[]")
		switch _, takes, _ := strings.Cut(cmd.Use, " "); {
		case word == "--help" || word == "-h":
		case strings.HasPrefix(word, "-") && word != "-":
			values, err := checkFlag(cmd, word)
			if err != nil {
				return nil, err
			}
			i += values
		case placeholder.MatchString(word) && takes == "" && (cmd.HasSubCommands() || word == "…"):
			return cmd, nil
		case operands == 0 && cmd.HasSubCommands() && (takes == "" || subcommand(cmd, word) != nil):
			var err error
			if cmd, err = checkSubcommands(cmd, word); err != nil {
				return nil, err
			}
		case takes == "":
			if cmd.ValidateArgs([]string{word}) != nil {
				return nil, fmt.Errorf("%s takes no argument, such as %s", cmd.CommandPath(), word)
			}
		default:
			operands++
			if operands > 1 || placeholder.MatchString(word) {
				continue
			}
			if err := checkOperand(cmd, strings.Trim(strings.Fields(takes)[0], "[]"), word); err != nil {
				return nil, err
			}
		}
	}
	return cmd, nil
}

// checkFlag checks that cmd has a flag, and returns how many of the next words are its value.
func checkFlag(cmd *cobra.Command, word string) (values int, err error) {
	name, _, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
	flag := cmd.Flag(name)
	if len(name) == 1 {
		flag = cmp.Or(cmd.LocalFlags().ShorthandLookup(name), cmd.InheritedFlags().ShorthandLookup(name))
	}
	switch {
	case flag == nil:
		return 0, fmt.Errorf("%s has no flag --%s", cmd.CommandPath(), name)
	case flag.NoOptDefVal == "" && !joined:
		return 1, nil
	}
	return 0, nil
}

// checkSubcommands checks that parent has each command of a choice such as list|show, and returns the last.
func checkSubcommands(parent *cobra.Command, choice string) (last *cobra.Command, err error) {
	for name := range strings.SplitSeq(choice, "|") {
		last = subcommand(parent, name)
		if last == nil {
			return nil, fmt.Errorf("%s has no command %s", parent.CommandPath(), name)
		}
	}
	return last, nil
}

// checkOperand checks a first argument whose values are known: a setting, or one of a few words.
func checkOperand(cmd *cobra.Command, name, word string) error {
	if name == "KEY" && !strings.HasPrefix(word, "checks.") {
		_, err := config.Get(store.Home(filepath.Join(testkit.ModuleRoot(), "no-home")), nil, word)
		return err
	}
	if choices := strings.Split(name, "|"); len(choices) > 1 && name == strings.ToLower(name) && word != name &&
		!slices.Contains(choices, word) {
		return fmt.Errorf("%s takes %s, not %s", cmd.CommandPath(), name, word)
	}
	return nil
}

func subcommand(cmd *cobra.Command, name string) *cobra.Command {
	for _, sub := range cmd.Commands() {
		if sub.Name() == name || sub.HasAlias(name) {
			return sub
		}
	}
	return nil
}
