package scenario

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/belay/belay/test/testkit/agent"
)

// Fields is a JSON object.
type Fields = map[string]any

// FeePlan is a task with one case, which the test "fee" proves.
const FeePlan = "# Fee\n\n## Goal\nCharge a fee.\n\n## Cases\n- A fee is charged ::test fee\n"

// MCPInitialize is a client's first request, for a test that speaks the protocol itself.
func MCPInitialize(capabilities string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":` + capabilities + `,"clientInfo":{"name":"test","version":"1"}}}`
}

// An MCPClient is the SDK's client on the streams of `belay mcp`.
type MCPClient struct {
	*sdk.ClientSession
	t *testing.T
}

// Connect starts `belay mcp` until the test ends.
func Connect(t *testing.T, w *World, options *sdk.ClientOptions) MCPClient {
	t.Helper()
	s, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(),
		&sdk.CommandTransport{Command: w.Command(w.Exe, "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return MCPClient{s, t}
}

// Call wants a tool to succeed or not, and returns its text.
func (c MCPClient) Call(ok bool, tool string, arguments Fields) string {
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

// Answering has the client pass each dialog to a person.
func Answering(person func(message string) (action string, content Fields)) *sdk.ClientOptions {
	ask := func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		action, content := person(req.Params.Message)
		return &sdk.ElicitResult{Action: action, Content: content}, nil
	}
	return &sdk.ClientOptions{ElicitationHandler: ask}
}

// TickFee ticks the plan "fee" in a dialog.
func TickFee(message string) Fields {
	before, _, _ := strings.Cut(message, " plan fee:")
	return Fields{before[strings.LastIndexByte(before, '\n')+1:]: true}
}

// BelayTool has a real client call one of belay's MCP tools.
func BelayTool(name string, input Fields) agent.Turn { return agent.Tool("mcp__belay__"+name, input) }
