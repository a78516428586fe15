//go:build unix

package hosts

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/survey"
)

var update = flag.Bool("update", false, "rewrite each host's testdata/conformance.txt")

// TestConformance holds every host to what belay needs of it, on payloads that
// were recorded from the real client. What each payload decodes to, and the
// optional parts that the host lacks, are in its testdata/conformance.txt.
func TestConformance(t *testing.T) {
	for _, h := range All() {
		t.Run(h.Name(), func(t *testing.T) {
			dir := filepath.Join("..", h.Name(), "testdata")
			events, report := decodeRecorded(t, h, filepath.Join(dir, "payloads"))
			for _, n := range needs() {
				if !slices.ContainsFunc(events, n.metBy) {
					t.Errorf("no recorded payload decodes to %s", n.what)
				}
			}
			for _, e := range events {
				checkEvent(t, h, e)
			}
			checkInstall(t, h)
			report = describeHost(t, h, filepath.Join(dir, "transcript.jsonl")) + "\n" + report
			compareReport(t, filepath.Join(dir, "conformance.txt"), report)
		})
	}
}

type need struct {
	what  string
	metBy func(host.Event) bool
}

// needs lists the events without which belay cannot work in a host.
func needs() []need {
	tool := func(kind host.Kind, toolKind host.ToolKind) func(host.Event) bool {
		return func(e host.Event) bool { return e.Kind == kind && e.Tool.Kind == toolKind }
	}
	return []need{
		{"the start of a session", func(e host.Event) bool { return e.Kind == host.SessionStart }},
		{"a prompt", func(e host.Event) bool { return e.Kind == host.Prompt && e.Prompt != "" }},
		{"a shell call about to run", tool(host.BeforeTool, host.Shell)},
		{"a finished shell call", tool(host.AfterTool, host.Shell)},
		{"an edit about to be made", tool(host.BeforeTool, host.Edit)},
		{"a finished edit", tool(host.AfterTool, host.Edit)},
		{"a call of belay's own server", func(e host.Event) bool { return e.Tool.Own && e.Tool.OwnName != "" }},
		{"a stop", func(e host.Event) bool { return e.Kind == host.Stop && !e.Continued }},
		{"a stop after a send-back", func(e host.Event) bool { return e.Kind == host.Stop && e.Continued }},
	}
}

func decodeRecorded(t *testing.T, h host.Host, dir string) (events []host.Event, report string) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		e, err := h.Decode(data)
		if err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		events = append(events, e)
		report += strings.TrimSuffix(filepath.Base(file), ".json") + ": " + describeEvent(e) + "\n"
	}
	return events, report
}

func checkEvent(t *testing.T, h host.Host, e host.Event) {
	fault := func(wrong bool, what string) {
		if wrong {
			t.Errorf("%s %s: %s", e.Name, e.Tool.Name, what)
		}
	}
	answers := func(r host.Reply) bool { return bytes.Contains(h.Encode(e, r), []byte("the reason")) }
	mayWrite := slices.Contains([]host.ToolKind{host.Shell, host.PowerShell, host.Edit, host.MCP}, e.Tool.Kind)
	fault(e.Session == "" || !filepath.IsAbs(e.Cwd), "no session or folder")
	fault(e.Tool.Kind == host.Shell && e.Tool.Command == "", "no command")
	fault(e.Tool.Kind == host.Edit && e.Tool.Files == nil, "no files")
	fault(mayWrite && e.Tool.ReadsOnly, "it is said to only read")
	fault(h.Encode(e, host.Reply{}) != nil, "an answer without an opinion")
	fault(e.Kind == host.BeforeTool && !answers(host.Reply{Deny: "the reason"}), "no way to deny")
	fault(e.Kind == host.BeforeTool && !answers(host.Reply{Ask: "the reason"}), "a question is dropped")
	fault(e.Kind == host.Stop && !answers(host.Reply{Block: "the reason"}), "no way to send back")
}

// checkInstall puts the hooks and the MCP server into missing files, and takes them out again.
func checkInstall(t *testing.T, h host.Host) {
	var original host.Original
	hooks, command := h.HookEditor(), host.HookCommand(h, "/it's here/belay")
	ours := func(command string) bool { return host.IsBelaysHook(h, command) }
	file := hooks.Install(nil, command, ours, &original)
	entries := hooks.Entries(file)
	if _, err := hooks.Check(file); err != nil || len(entries) == 0 || entries[0].Command != command {
		t.Errorf("installed hooks: %v in %s", err, file)
	}
	if left := hooks.Remove(file, ours, &original); len(left) > 0 {
		t.Errorf("removing the hooks left %s", left)
	}
	servers := h.ServerEditor(&original)
	file, err := servers.SetServer(nil, &host.Server{Command: "/belay", Args: []string{"mcp"}})
	if server, _ := servers.Server(file); err != nil || server == nil || server.Command != "/belay" {
		t.Errorf("installed server: %v in %s", err, file)
	}
	if left, err := servers.SetServer(file, nil); err != nil || len(left) > 0 {
		t.Errorf("removing the server left %s, %v", left, err)
	}
}

func is[T any](h host.Host) bool {
	_, ok := h.(T)
	return ok
}

// describeHost says what a host lacks, and what it reads from its recorded transcript.
func describeHost(t *testing.T, h host.Host, transcript string) string {
	var report strings.Builder
	fmt.Fprintf(&report, "limits: %+v\n", h.Traits().Limits)
	for _, part := range []struct {
		has  bool
		what string
	}{
		{is[host.Runner](h), "Runner, so no drive and no cockpit"},
		{is[host.Answerer](h), "Answerer, so the judge cannot ask through it"},
		{is[host.Meter](h), "Meter, so a long session is known only by its prompts"},
		{is[host.Delegator](h), "Delegator, so no subagents are installed"},
		{is[host.StatusLiner](h), "StatusLiner, so no status line"},
		{is[survey.Host](h), "survey.Host, so doctor --context leaves it out"},
		{is[host.OriginTeller](h), "OriginTeller, so every prompt counts as typed"},
		{is[host.Truster](h), "Truster, so its hooks must run without trust"},
		{is[host.Permitter](h), "Permitter, so belay's tools must run without a rule"},
		{is[host.Escalator](h), "Escalator, so a repeated command is a new one"},
	} {
		if !part.has {
			fmt.Fprintln(&report, "lacks", part.what)
		}
	}
	if is[host.Meter](h) {
		used, window := host.ContextUse(h, transcript)
		fmt.Fprintf(&report, "transcript: %d tokens of a window of %d\n", used, window)
	}
	if teller, ok := h.(host.OriginTeller); ok {
		ids, err := teller.Untyped(transcript)
		if err != nil {
			t.Error(err)
		}
		fmt.Fprintf(&report, "transcript: no person typed %v\n", ids)
	}
	return report.String()
}

func describeEvent(e host.Event) string {
	if e.Kind == host.Other {
		return "ignored"
	}
	words := []string{map[host.Kind]string{
		host.SessionStart: "start", host.Prompt: "prompt", host.BeforeTool: "before", host.AfterTool: "after",
		host.Stop: "stop", host.SubagentStart: "subagent start", host.SubagentStop: "subagent stop", host.SessionEnd: "end",
		host.Interrupt: "interrupt",
	}[e.Kind]}
	if e.Tool.Name != "" {
		words = append(words, map[host.ToolKind]string{
			host.OtherTool: "other", host.Shell: "shell", host.PowerShell: "powershell", host.Edit: "edit",
			host.Read: "read", host.Fetch: "fetch", host.MCP: "mcp", host.Subagent: "subagent", host.Search: "search",
			host.JobOutput: "job output",
		}[e.Tool.Kind])
	}
	for _, said := range []string{e.Source, e.Prompt, e.LastMessage, e.Tool.Command, e.Tool.OwnName} {
		if said != "" {
			words = append(words, fmt.Sprintf("%.40q", said))
		}
	}
	for _, file := range e.Tool.Files {
		words = append(words, strings.TrimPrefix(file.Path, e.Cwd+"/"))
	}
	var marks []string
	for mark, set := range map[string]bool{
		"in a subagent": e.Agent != "", "continued": e.Continued, "busy": e.Busy, "idle": e.Idle, "own": e.Tool.Own,
		"background": e.Tool.Background, "failed": e.Tool.Failed, "reads only": e.Tool.ReadsOnly,
	} {
		if set {
			marks = append(marks, "["+mark+"]")
		}
	}
	slices.Sort(marks)
	return strings.Join(append(words, marks...), " ")
}

func compareReport(t *testing.T, path, report string) {
	if *update {
		if err := os.WriteFile(path, []byte(report), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); string(want) != report {
		t.Errorf("if this is right, run the test with -update:\n%s", udiff.Unified(path, "now", string(want), report))
	}
}
