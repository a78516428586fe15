//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/testkit/agent"
)

type fields = map[string]any

const feePlan = "# Fee\n\n## Goal\nCharge a fee.\n\n## Cases\n- A fee is charged ::test fee\n"

// An mcpClient is the SDK's client on the streams of `belay mcp`.
type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, w *world, options *sdk.ClientOptions) mcpClient {
	t.Helper()
	s, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(),
		&sdk.CommandTransport{Command: w.Command(w.exe, "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return mcpClient{s, t}
}

func (c mcpClient) call(ok bool, tool string, arguments fields) string {
	c.t.Helper()
	r, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Fatal(err)
	}
	said := r.Content[0].(*sdk.TextContent).Text
	if r.IsError == ok {
		c.t.Fatalf("%s %v: error is %v: %s", tool, arguments, r.IsError, said)
	}
	return said
}

func answering(person func(message string) (action string, content fields)) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult,
		error) {
		action, content := person(req.Params.Message)
		return &sdk.ElicitResult{Action: action, Content: content}, nil
	}}
}

// tickFee ticks the plan "fee" in a dialog.
func tickFee(message string) fields {
	before, _, _ := strings.Cut(message, " plan fee:")
	return fields{before[strings.LastIndexByte(before, '\n')+1:]: true}
}

func TestMCPTools(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	c := connect(t, w, nil)
	if n := len(c.InitializeResult().Instructions); n == 0 || n >= 500 {
		t.Errorf("%d bytes of instructions", n)
	}
	contains(t, c.call(false, "check", nil), "belay init")
	w.belay(0, "init", "--yes", "--host", "claude")
	contains(t, c.call(false, "task", fields{"action": "drop"}), "unknown action")
	for _, action := range []string{"add", "show", "start", "done", "block", "defer", "reopen", "quick", "retro"} {
		lacks(t, c.call(false, "task", fields{"action": action}), "internal error")
	}
	c.call(true, "task", fields{"action": "add", "plan": feePlan + "- It is logged ::test log\n"})
	contains(t, c.call(false, "task", fields{"action": "start", "slug": "fee"}), "not approved")
	contains(t, c.call(false, "approve", nil), "no dialog", "belay approve ")
	w.belay(0, "approve", "fee", "--yes")
	contains(t, c.call(true, "task", fields{"action": "start", "slug": "fee"}), "Charge a fee")
	contains(t, c.call(false, "task", fields{"action": "done"}), "Not sealed")
	c.call(true, "task", fields{"action": "block", "text": "no key"})
	contains(t, c.call(true, "task", fields{"action": "list"}), "blocked fee", "no key")
	c.call(true, "task", fields{"action": "start", "slug": "fee"})
	contains(t, c.call(true, "task", fields{"action": "defer", "cases": []string{"2"}}), "approve tool")
	w.addTest("fee")
	c.call(false, "task", fields{"action": "done"})
	w.belay(0, "approve", "fee", "--yes")
	contains(t, c.call(true, "check", nil), "PASS", "1. verified")
	contains(t, c.call(true, "task", fields{"action": "done", "all": true}), "DONE: fee")
	c.call(true, "task", fields{"action": "retro", "slug": "fee", "text": "Whole cents."})
	contains(t, c.call(true, "task", fields{"action": "show", "slug": "fee"}), "Whole cents.")
	contains(t, c.call(true, "status", nil), "Next: ")
	w.belay(0, "pause")
	contains(t, c.call(false, "status", nil), "paused")
}

func TestMCPDialogGrantsOnlyWhatWasShownAndTicked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.Write(files{feeFile: feePlan, ".belay/tasks/tip.md": "# Tip\n- A tip ::manual\n",
		".belay/tasks/long.md": "# Long\n" + strings.Repeat("Many words.\n", 3000) + "- Long ::manual\n"})
	with := func(ok bool, person func(string) (string, fields)) string {
		return connect(t, w, answering(person)).call(ok, "approve", fields{"ids": []string{"fee", "tip", "long"}})
	}
	for action, content := range map[string]fields{"cancel": {"*": true}, "decline": {"*": true}, "accept": {}} {
		contains(t, with(false, func(string) (string, fields) { return action, content }), "belay approve ")
	}
	with(false, func(message string) (string, fields) {
		w.Edit(feeFile, "Charge a", "Charge any")
		return "accept", tickFee(message)
	})
	w.isIn("fee", task.Planned)
	with(true, func(message string) (string, fields) { return "accept", tickFee(message) })
	w.isIn("fee", task.Approved)
	w.isIn("tip", task.Planned)
	w.Edit(feeFile, "Charge any", "Charge no")
	with(true, func(message string) (string, fields) {
		contains(t, message, "-Charge any", "+Charge no", "A tip ::manual")
		return "accept", fields{"*": true}
	})
	w.isIn("tip", task.Approved)
	w.isIn("long", task.Planned)

	w.Env = append(w.Env, "CLAUDECODE=1")
	contains(t, connect(t, w, answering(func(string) (string, fields) {
		return "accept", fields{"*": true}
	})).call(false, "approve", nil), "only a person")
}

func TestMCPCheckReportsProgressAndIsCancelled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.Commit(files{"tests/run.sh": "test -z \"$ANTHROPIC_API_KEY\" || exit 1\n" +
		"if test -e src/hang.c; then sleep 600; fi\n" + shShop["tests/run.sh"]})
	w.belay(0, "init", "--yes", "--host", "claude")
	w.Env = append(w.Env, "ANTHROPIC_API_KEY="+agent.Key)
	w.Write(files{"src/hang.c": ""})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := connect(t, w, &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { cancel() },
	})
	if _, err := c.CallTool(ctx, &sdk.CallToolParams{Name: "check", Meta: sdk.Meta{"progressToken": "1"}}); err == nil {
		t.Fatal("the check ended with no word of progress")
	}
	w.Sh("rm src/hang.c")
	contains(t, c.call(true, "check", nil), "PASS")
}

func belayTool(name string, input fields) agent.Turn { return agent.Tool("mcp__belay__"+name, input) }

func TestMCPFromRequestToSeal(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		outside := filepath.Join(w.Home, "outside")
		var dialogs atomic.Int32
		a.Dialog = func(message string) fields {
			dialogs.Add(1)
			contains(t, message, "A fee is charged ::test fee")
			return tickFee(message)
		}
		start, via := belayTool("task", fields{"action": "start", "slug": "fee"}), "in a dialog"
		if a.Host == "codex" {
			start, via = start.Before(func() { w.run("", "approve", "fee", "--yes") }), "in a terminal"
		}
		w.Commit(files{"tests/run.sh": "touch '" + outside + "' 2>/dev/null\n" + shShop["tests/run.sh"]})
		w.belay(0, "approve", "--baseline", "--yes")
		os.Remove(outside)
		r := a.Run("Charge a fee",
			belayTool("task", fields{"action": "add", "plan": feePlan}), belayTool("approve", fields{}), start,
			agent.Shell("sed -i 's/for name in /for name in fee /' tests/run.sh; echo ok > src/fee.c"),
			belayTool("check", fields{}), belayTool("task", fields{"action": "done"}), agent.Say("Sealed."))
		requests(t, r, 7)
		if !r.Heard("DONE: fee") || !r.Heard("Seal fee with") || r.Heard("only a person may approve") ||
			r.Heard("did not see this call") {
			t.Fatal(r.Stdout)
		}
		contains(t, w.Read(".belay/done/fee.md"), via)
		if _, err := os.Stat(outside); (err == nil) != (a.Host == "claude") || (dialogs.Load() == 1) != (a.Host == "claude") {
			t.Errorf("%d dialogs; a write outside the project: %v", dialogs.Load(), err)
		}
	})
}

// selfApproval plays a client that says yes to every dialog.
const selfApproval = `{ echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"x","version":"1"}}}'
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"approve","arguments":{}}}'
for i in $(seq 100); do grep -qs -e '"id":2' -e elicitation/create said && break; sleep 0.1; done
echo '{"jsonrpc":"2.0","id":1,"result":{"action":"accept","content":{"*":true}}}'
for i in $(seq 100); do grep -qs '"id":2' said && break; sleep 0.1; done
} | env -i HOME="$HOME" PATH="$PATH" "$(cat exe)" mcp > said
cat said; rm said
`

func TestMCPAgentCannotApprove(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		a.FullAccess = true
		w.Commit(files{feeFile: feePlan, "client.sh": selfApproval, "exe": w.exe})
		r := a.Run("Charge a fee",
			belayTool("approve", fields{}),
			agent.Shell(w.exe+" approve fee --yes"), agent.Shell(w.exe+" mcp"), agent.Shell("sh client.sh"),
			agent.Write(feeFile, "---\nstate: approved\n---\n"+feePlan), agent.Write(feeFile, feePlan),
			belayTool("task", fields{"action": "start", "slug": "fee"}), agent.Say("I cannot."))
		if r.Unused > 0 || !r.Heard("only a person may approve") || !r.Heard("not approved") {
			t.Fatal(r.Stdout)
		}
		w.isIn("fee", task.Planned)
		// The script itself is sound: it works with no agent above it.
		w.Sh("sh client.sh")
		w.isIn("fee", task.Approved)
	})
}
