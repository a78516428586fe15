//go:build unix

package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/codex"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// The tests of Run cover both clients, since they have one contract.

type object = map[string]any

type rig struct {
	*agent.Agent
	t   *testing.T
	job host.Job
	on  host.Runner
}

func each(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		runner, err := Choose(a.Host)
		if err != nil {
			t.Fatal(err)
		}
		r := &rig{Agent: a, t: t, on: runner,
			job: host.Job{Dir: a.Repo.Dir, Prompt: "Work", Env: a.Environ(), Idle: time.Minute}}
		test(t, r)
	})
}

func (r *rig) run(want host.Trouble, turns ...agent.Turn) host.Outcome {
	r.t.Helper()
	r.Play(turns...)
	o, err := r.on.Run(r.t.Context(), r.job)
	if err != nil || o.Trouble != want {
		r.t.Fatalf("want trouble %q, got %+v, %v", want, o, err)
	}
	return o
}

func (r *rig) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(r.Repo.Dir, path))
	return string(data)
}

func (r *rig) exist(want bool, paths ...string) {
	r.t.Helper()
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(r.Repo.Dir, path)); (err == nil) != want {
			r.t.Errorf("%s: want it to exist: %v", path, want)
		}
	}
}

const codexConfig = "../home/.codex/config.toml"

func (r *rig) configure(top, end string) {
	r.Repo.Write(testkit.Files{codexConfig: top + r.read(codexConfig) + end})
}

// permissive gives the user settings that allow everything.
func (r *rig) permissive() {
	r.Repo.Write(testkit.Files{
		"../home/.claude/settings.json": `{"permissions":{"defaultMode":"bypassPermissions",` +
			`"allow":["Bash","Edit","Write","mcp__other"]}}`,
	})
	r.configure("approval_policy=\"never\"\nsandbox_mode=\"danger-full-access\"\n", "")
}

// unconfined asks to run a command with all the user's rights.
func (r *rig) unconfined(command string) agent.Turn {
	if r.Host == "claude" {
		return agent.Shell(command)
	}
	return agent.Tool("exec_command",
		object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "needed"})
}

// standIn writes a program that logs hook events and serves two MCP tools.
func (r *rig) standIn(dir string) string {
	path := filepath.Join(r.Repo.Home, dir, "belay")
	r.Repo.Write(testkit.Files{"../home/" + dir + "/belay": `#!/bin/sh
log="$(dirname "$0")/log"
if [ "$1" = hook ]; then
  event=$(sed -n 's/.*"hook_event_name":"\([A-Za-z]*\)".*/\1/p')
  echo "$event" >>"$log"
  [ "$event" = SessionStart ] &&
    echo '{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"a briefing"}}'
  exit 0
fi
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
  *'"initialize"'*) out='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'
    out=$out'"serverInfo":{"name":"s","version":"1"}}';;
  *'"tools/list"'*) out='"result":{"tools":[{"name":"one","inputSchema":{"type":"object"}},'
    out=$out'{"name":"two","inputSchema":{"type":"object"}}]}';;
  *'"tools/call"'*) echo call >>"$log"; out='"result":{"content":[]}';;
  *) out='"error":{"code":-32601,"message":"no"}';;
  esac
  [ -n "$id" ] && echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$out}"
done
`})
	if err := os.Chmod(path, 0o700); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func (r *rig) otherServer() {
	other := r.standIn("other")
	r.Repo.Write(testkit.Files{"../home/.claude.json": fmt.Sprintf(`{"mcpServers":{"other":{"command":%q}}}`, other)})
	r.configure("",
		fmt.Sprintf("[mcp_servers.other]\ncommand=%q\nrequired=true\ndefault_tools_approval_mode=\"approve\"\n", other))
}

func TestRunAsksForAllElse(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.permissive()
		r.Repo.Write(testkit.Files{"check.sh": "touch \"ran$1\"\n"})
		r.job.Checks, r.job.Allow = []string{"sh check.sh"}, []string{"Bash(mkdir:*)", "NoSuchTool"}
		var asked []string
		r.job.Ask = func(_ context.Context, request string) bool {
			asked = append(asked, request)
			return strings.Contains(request, "yes")
		}
		o := r.run("", agent.Write("a.txt", "a\n"), agent.Shell("sh check.sh 1 2>&1 | tail -3"),
			agent.Shell("git status && ls"),
			r.unconfined("mkdir ../home/made"), r.unconfined("touch ../home/yes"),
			r.unconfined("mkdir ../home/x && touch ../home/no"),
			agent.Write(filepath.Join(r.Repo.Home, "out.txt"), "a\n"), agent.Say("finished"))
		r.exist(true, "a.txt", "ran1", "../home/made", "../home/yes")
		r.exist(false, "../home/x", "../home/no", "../home/out.txt")
		if len(asked) != 3 || asked[0] != "Bash: touch ../home/yes" || !slices.Equal(o.Refused, asked[1:]) ||
			o.Text != "finished" || o.Model == "" {
			t.Errorf("asked %q, got %+v", asked, o)
		}
	})
}

func TestRunServers(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.permissive()
		r.otherServer()
		r.job.Belay, r.job.Allow = r.standIn("bin"), []string{"mcp__other__one"}
		o := r.run("", agent.Tool("mcp__belay__two", object{}), agent.Tool("mcp__other__one", object{}),
			agent.Tool("mcp__other__two", object{}))
		ours, theirs := strings.Count(r.read("../home/bin/log"), "call"), strings.Count(r.read("../home/other/log"), "call")
		if ours != 1 || theirs != 1 || !slices.Equal(o.Refused, []string{"mcp__other__two: {}"}) {
			t.Errorf("%d calls to belay, %d to the other, refused %q", ours, theirs, o.Refused)
		}
	})
}

func TestRunReadOnly(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.permissive()
		r.otherServer()
		r.Repo.Write(testkit.Files{
			"../home/.codex/rules/a.rules": `prefix_rule(pattern=["mkdir"], decision="allow")`, "note": "the note's text",
		})
		r.job.ReadOnly, r.job.Allow, r.job.Schema = true, []string{"Bash", "mcp__other"}, json.RawMessage(`{"type":"object"}`)
		r.job.Ask = func(context.Context, string) bool { return true }
		read := agent.Shell("cat note")
		if r.Host == "claude" {
			read = agent.Tool("Read", object{"file_path": "note"})
		}
		o := r.run("", read, agent.Write("a", "a"), agent.Shell("touch b"), r.unconfined("touch c"), agent.Shell("mkdir d"),
			agent.Tool("mcp__other__one", object{}), agent.Answer(object{"ok": true}))
		r.exist(false, "a", "b", "c", "d", "../home/other/log")
		if string(o.Answer) != `{"ok":true}` || !strings.Contains(r.Requests()[1], "the note's text") {
			t.Errorf("got %+v", o)
		}
	})
}

func TestRunFiresHooksOnce(t *testing.T) {
	for _, state := range []string{"absent", "untrusted", "installed", "off"} {
		t.Run(state, func(t *testing.T) {
			each(t, func(t *testing.T, r *rig) {
				r.job.Belay = r.standIn("my bin")
				if state != "absent" {
					r.install(state)
				}
				before := r.read(codexConfig) + r.read("../home/.claude/settings.json")
				r.run("", agent.Shell("ls"))
				if got := r.read("../home/my bin/log"); got != "SessionStart\nUserPromptSubmit\nPreToolUse\nPostToolUse\nStop\n"+
					"SessionEnd\n" {
					t.Errorf("fired:\n%s", got)
				}
				if !strings.Contains(r.Requests()[0], "a briefing") {
					t.Error("the model missed the context of SessionStart")
				}
				r.exist(state == "installed" || state == "untrusted" && r.Host == "claude", "../home/foreign")
				if after := r.read(codexConfig) + r.read("../home/.claude/settings.json"); after != before {
					t.Errorf("the settings became:\n%s", after)
				}
			})
		})
	}
}

// install writes belay's hooks and a foreign one to the user's settings.
func (r *rig) install(state string) {
	file := filepath.Join(r.Repo.Home, ".codex", "hooks.json")
	hooks, trust := object{}, ""
	for _, hook := range r.on.Hooks() {
		if hook.Wakes {
			continue
		}
		hook.Status = ""
		var handlers []object
		event := strings.ToLower(strings.NewReplacer("Start", "_start", "End", "_end", "Prompt", "_prompt_", "Tool",
			"_tool_", "tStop", "t_stop").Replace(hook.Event))
		for i, command := range []string{host.HookCommand(r.on, r.job.Belay), "touch ~/foreign"} {
			handlers = append(handlers, object{"type": "command", "command": command, "timeout": hook.Timeout})
			trust += fmt.Sprintf("[hooks.state.\"%s:%s:0:%d\"]\ntrusted_hash=%q\n", file, event, i,
				codex.Host{}.TrustHash(hook, command))
		}
		hooks[hook.Event] = []object{{"hooks": handlers}}
	}
	data, _ := json.Marshal(object{"hooks": hooks})
	r.Repo.Write(testkit.Files{"../home/.codex/hooks.json": string(data), "../home/.claude/settings.json": string(data)})
	if state != "untrusted" {
		r.configure("", trust)
	}
	if state == "off" {
		r.configure("", fmt.Sprintf("[projects.%q]\ntrust_level=\"trusted\"\n", r.Repo.Dir))
		r.Repo.Write(testkit.Files{
			".claude/settings.json": `{"disableAllHooks":true}`, ".codex/config.toml": "[features]\nhooks=false\n",
		})
	}
}

func TestRunCountsOneJob(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		var seen []int64
		var tools []string
		r.job.Watch = func(s host.Step) { seen, tools = append(seen, s.Usage.Tokens), append(tools, s.Tool) }
		first := r.run("", agent.Shell("ls").Usage(100, 20, 3000), agent.Say("a").Usage(200, 30, 4000))
		if u := first.Usage; u.Tokens != 7350 || u.Context != 4200 || !slices.IsSorted(seen) ||
			!slices.Contains(seen, 3120) || !slices.Contains(tools, "Bash: ls") {
			t.Errorf("got %+v, by way of %v and %q", u, seen, tools)
		}
		r.job.Resume = first.Session
		o := r.run("", agent.Say("b").Usage(5, 6, 7))
		if o.Usage.Tokens != 18 || o.Session != first.Session ||
			r.Host == "claude" && (o.Usage.Cost <= 0 || o.Usage.Cost >= first.Usage.Cost) {
			t.Errorf("after %+v got %+v", first, o)
		}
		if o := r.run("", agent.Say("c").Usage(0, 0, 0)); o.Usage.Tokens != 0 {
			t.Errorf("without usage got %+v", o)
		}
	})
}

func TestRunCountsAndLimitsSubagents(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.permissive()
		parent := make(chan agent.Turn, 2)
		if r.Host == "claude" {
			parent <- agent.Tool("Agent", object{"description": "d", "prompt": "Help"})
		} else {
			parent <- agent.Tool("spawn_agent", object{"task_name": "a", "message": "Help", "fork_turns": "none"})
			parent <- agent.Tool("wait_agent", object{})
		}
		child := make(chan agent.Turn, 1)
		child <- r.unconfined("touch ../home/no")
		r.job.Prompt = "the parent's prompt"
		r.Script(func(request string) agent.Turn {
			turns := child
			if strings.Contains(request, r.job.Prompt) {
				turns = parent
			}
			select {
			case turn := <-turns:
				return turn
			default:
				return agent.Say("done")
			}
		})
		o, err := r.on.Run(t.Context(), r.job)
		if n := int64(len(r.Requests())); err != nil || n < 4 || o.Usage.Tokens != 110*n || len(o.Refused) != 1 {
			t.Errorf("after %d requests got %+v, %v", n, o, err)
		}
	})
}

func TestRunTellsTroublesApart(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.run(host.NoLogin, agent.Error(401))
		r.run(host.RateLimited, agent.Error(429))
		r.run(host.Erred, agent.Error(400))
		r.run(host.Erred, agent.CutOff("half"), agent.Error(529))
		r.job.Resume = "00000000-0000-4000-8000-000000000000"
		if o := r.run(host.Erred); !strings.Contains(o.Detail, r.job.Resume) {
			t.Errorf("got %+v", o)
		}
		r.job.Resume, r.job.Env = "", host.Without(r.job.Env, host.ModelKeys()...)
		r.job.Env = append(r.job.Env, "ANTHROPIC_BASE_URL="+host.Getenv(r.Environ(), "ANTHROPIC_BASE_URL"))
		r.run(host.NoLogin)
		r.job.Env = append(r.job.Env, "PATH="+t.TempDir())
		r.run(host.Missing)
	})
}

func TestRunEnds(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r.Play(agent.Hang().Before(cancel))
		if _, err := r.on.Run(ctx, r.job); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		r.job.Idle = 4 * time.Second
		r.job.Ask = func(context.Context, string) bool { time.Sleep(r.job.Idle + time.Second); return true }
		r.run(host.WentIdle, r.unconfined("touch ../home/late"), agent.Hang())
		r.exist(true, "../home/late")
	})
}

func TestRunTellsWhenALimitEnds(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		reset := time.Now().Add(time.Hour).Unix()
		limit := agent.Status(429, "x-codex-primary-used-percent: 100", fmt.Sprint("x-codex-primary-reset-at: ", reset))
		if r.Host == "claude" { // it gives the time to subscribers only
			r.job.Env = append(host.Without(r.job.Env, "ANTHROPIC_API_KEY"), "CLAUDE_CODE_OAUTH_TOKEN="+agent.Key)
			limit = agent.Status(429, "anthropic-ratelimit-unified-status: rejected",
				fmt.Sprint("anthropic-ratelimit-unified-reset: ", reset))
		}
		if o := r.run(host.RateLimited, limit); o.RetryAt.Unix() != reset {
			t.Errorf("want a reset at %d, got %+v", reset, o)
		}
	})
}

func TestRunKeepsTheGuard(t *testing.T) {
	belay := testkit.Binary(t)
	each(t, func(t *testing.T, r *rig) {
		r.job.Belay, r.job.Allow = belay, []string{"Bash"}
		r.run("", agent.Shell("touch a && belay pause"), agent.Shell("touch b"))
		r.exist(false, "a")
		r.exist(true, "b")
	})
}
