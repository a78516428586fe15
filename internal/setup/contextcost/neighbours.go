package contextcost

import (
	"regexp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hookjson"
	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/approval"
)

// A Neighbour is another harness that is switched on in a host.
type Neighbour struct {
	Name     string   `json:"name"`
	Found    []string `json:"found"`
	Overlap  string   `json:"overlap"`
	Advice   string   `json:"advice"`
	Replaced bool     `json:"replaced_by_belay"`

	steps       []step
	addsContext bool
}

// A harness is known by the exact name of a plugin or server, or by a pattern
// of a command. A word as common as "forge" is never enough for a command.
type harness struct {
	name, names, command string
	overlap, advice      i18n.Text
}

func (k harness) named(name string) bool {
	return slices.Contains(strings.Fields(k.names), strings.ToLower(name))
}

func (k harness) replaced() bool { return strings.Contains(string(k.advice), "--replace") }

// addsContext reports whether the harness puts text into every session. A guard or an idle loop does not.
func (k harness) addsContext() bool {
	return k.replaced() || k.name == "claude-mem" || k.name == "oh-my-claudecode" || k.name == "superpowers"
}

const replaceAdvice = "bring its data in with belay import, then switch it off with belay init --replace"

func harnesses() []harness {
	const guard = "both can stay; a command then has to pass both, and belay's allow list does not lift the " +
		"other's refusal"
	const memory = "keep one of the two for memory, or sessions get the same notes twice"
	const loop = "use one loop at a time: both can send a stopping agent back"
	return []harness{
		{"forge", "forge", `\bforge-(hook|session|stop|drive)[\w-]*\.(sh|js|cmd)\b`,
			"tasks, plans, reviews and the loop that drives them", replaceAdvice},
		{"forgen", "forgen forgen-compound", `(^|[\s"'/])\.?forgen(/dist/|/hooks/|-mcp\b|\s+(hook|mcp)\b)`,
			"memory, rules, the command guard and the check at a stop", replaceAdvice},
		{"floop", "floop feature-loop feature-loop-harness feature-loop-orchestrator",
			`\b(floop|feature-loop)[\w-]*/(hooks|scripts)/|/floop-[\w-]+\.(sh|js|py)\b`,
			"planning, the test gate and the loop", replaceAdvice},
		{"rookie", "rookie therookie", `\btherookie\b|/\.rookie/|/rookie-[\w-]+\.(sh|[mc]?js|py)\b`, "memory and recall",
			"switch it off with belay init --replace"},
		{"gbc", "gbc geobuke-code", `\bgeobuke-code/.*\bhook\b|(^|[\s"'/])gbc["']?\s+hook\b`,
			"the plan gate before edits and the reminder at a stop", replaceAdvice},
		{"cc-safety-net", "cc-safety-net safety-net", `\bcc-safety-net\b`, "the guard against destructive commands", guard},
		{"destructive_command_guard", "dcg", `(^|/)dcg(\.exe)?["']?(\s|$)`, "the guard against destructive commands", guard},
		{"claude-mem", "claude-mem", `\bclaude-mem\b`, "memory and what a session starts with", memory},
		{"tdd-guard", "tdd-guard", `\btdd-guard\b`, "the demand for a failing test first",
			"both can stay; it judges each edit, and belay the result"},
		{"ralph-loop", "ralph-loop ralph-wiggum", `\bralph-(loop|wiggum)/`, "keeping an agent at work when it stops", loop},
		{"oh-my-claudecode", "oh-my-claudecode", `\boh-my-claudecode\b`, "planning, memory and keeping an agent at work",
			loop},
		{"superpowers", "superpowers", `/superpowers/`, "skills for planning, debugging and review",
			"both can stay; name the skill that you want"},
	}
}

// Neighbours finds known harnesses in the user's and the project's settings; root may be empty.
func Neighbours(hosts []host.Host, root, dir string) []Neighbour {
	return recognise(tracesIn(surveys(hosts, root, dir)))
}

func recognise(traces []trace) []Neighbour {
	found := []Neighbour{}
	for _, known := range harnesses() {
		n := Neighbour{Name: known.name, Overlap: known.overlap.String(), Advice: known.advice.String(),
			Replaced: known.replaced(), addsContext: known.addsContext()}
		pattern := regexp.MustCompile("(?i)" + known.command)
		for _, t := range traces {
			if !known.named(t.name) && !pattern.MatchString(strings.ReplaceAll(t.command, `\`, "/")) {
				continue
			}
			if !slices.Contains(n.Found, t.what) {
				n.Found = append(n.Found, t.what)
			}
			if t.step.Kind != "" && n.Replaced {
				t.step.What = i18n.F("switch off %s: %s", n.Name, t.what)
				n.steps = append(n.steps, t.step)
			}
		}
		if n.Found != nil {
			found = append(found, n)
		}
	}
	return found
}

// A trace is a plugin, server or handler, with the step that switches it off, if there is one.
type trace struct {
	name, command, what string
	step                step
}

func tracesIn(surveys []*survey.Survey) (all []trace) {
	for _, s := range surveys {
		for _, p := range s.Plugins() {
			all = append(all, trace{name: p.Name(), what: i18n.F("plugin %s in %s", p.Key, p.File),
				step: step{Kind: stepPlugin, File: p.File, Key: p.Key}})
		}
		for _, server := range s.Servers() {
			all = append(all, trace{name: server.Name, command: server.Command + " " + strings.Join(server.Args, " "),
				what: i18n.F("MCP server %s in %s", server.Name, server.File)})
		}
		all = append(all, hookTraces(s)...)
	}
	return all
}

func hookTraces(s *survey.Survey) (all []trace) {
	truster := ""
	if _, ok := s.Host.(host.Truster); ok {
		truster = s.Host.Title()
	}
	for _, file := range s.HookFiles() {
		data, _ := disk.ReadOptional(file) // a file that the host drops runs no hook
		_, body := jsonedit.SplitBOM(data)
		if jsonedit.Valid(body) != nil {
			continue
		}
		for _, found := range hookjson.Find(body) {
			if host.IsBelaysHook(s.Host, found.Command) {
				continue
			}
			off := step{Kind: stepHooks, File: file, Key: found.Event, Group: found.Group, Matcher: found.Matcher,
				Handler: found.Handler, truster: truster}
			command := strings.Join(append([]string{found.Command}, found.Args...), " ")
			all = append(all, trace{command: command, what: i18n.F("hooks in %s", file), step: off})
		}
	}
	return all
}

// Switchable reports whether SwitchOff would change anything.
func (n Neighbour) Switchable() bool { return len(n.steps) > 0 }

// SwitchOff switches off the hooks and plugins of a tool that belay replaces, until Restore.
func (n Neighbour) SwitchOff(home store.Home, who approval.Person) error {
	for _, s := range n.steps {
		if s.Kind == stepHooks {
			if err := s.planCut(); err != nil {
				return err
			}
		}
		if err := perform(home, who, s); err != nil {
			return err
		}
	}
	return nil
}
