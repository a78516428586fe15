package scenario

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/belay/belay/test/testkit/agent"
)

type Fields = map[string]any

const FeePlan = "# Fee\n\n## Goal\nCharge a fee.\n\n## Cases\n- A fee is charged ::test fee\n"

// An MCPClient is the SDK's client on the streams of `belay mcp`.
type MCPClient struct {
	*sdk.ClientSession
	t *testing.T
}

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

func Answering(person func(message string) (action string, content Fields)) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult,
		error) {
		action, content := person(req.Params.Message)
		return &sdk.ElicitResult{Action: action, Content: content}, nil
	}}
}

// TickFee ticks the plan "fee" in a dialog.
func TickFee(message string) Fields {
	before, _, _ := strings.Cut(message, " plan fee:")
	return Fields{before[strings.LastIndexByte(before, '\n')+1:]: true}
}

func BelayTool(name string, input Fields) agent.Turn { return agent.Tool("mcp__belay__"+name, input) }
