package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/ui/localserver"
	"github.com/belay/belay/internal/ui/mockup"
)

// maxShowWait stays under the minute after which a host may give up on a call.
const maxShowWait = 50 * time.Second

type showInput struct {
	Action  string          `json:"action"`
	Title   string          `json:"title,omitempty" jsonschema:"the question"`
	HTML    string          `json:"html,omitempty" jsonschema:"HTML, CSS, SVG; no scripts or network"`
	Options []mockup.Option `json:"options,omitempty"`
	Height  int             `json:"height,omitempty" jsonschema:"of a frame, px"`
	Open    bool            `json:"open,omitempty" jsonschema:"start the user's browser"`
}

// addShow returns a function that closes the session's page.
func addShow(s *server) (end func()) {
	board := &mockup.Board{Home: s.home}
	add(s, tool{name: "show", title: "Show the user", anywhere: true,
		description: "Show a mock-up, diagram or choice in the user's browser and get their answer. action: " +
			"put|wait|read|close",
	}, func(ctx context.Context, c *call, in showInput) (string, error) {
		switch strings.ToLower(strings.TrimSpace(in.Action)) {
		case "put":
			return putOnShow(board, c.caller.Cwd, in)
		case "wait":
			return shownAnswer(board.Wait(ctx, maxShowWait))
		case "read":
			return shownAnswer(board.Wait(ctx, 0))
		case "close":
			return "Closed.", board.Close()
		}
		return "", fmt.Errorf("unknown action %q: use put, wait, read or close", in.Action)
	})
	return func() { board.Close() }
}

func putOnShow(board *mockup.Board, root string, in showInput) (string, error) {
	q := mockup.Question{Title: in.Title, HTML: in.HTML, Options: in.Options, Height: in.Height}
	address, err := board.Put(root, q)
	if err != nil {
		return "", err
	}
	said := "On show at " + address + "\nGive the user that address; it is also in the inbox of belay ui. Then call wait."
	if q.Incomplete() {
		said += "\nScripts do not run and nothing is loaded, so parts will be missing. Use inline CSS, inline SVG and " +
			"data: images."
	}
	if in.Open {
		if err := localserver.Open(address); err != nil {
			said += "\n" + err.Error()
		}
	}
	return said, nil
}

func shownAnswer(a *mockup.Answer, err error) (string, error) {
	if a == nil {
		return "No answer yet. Wait again, or end your turn and read when the user writes.", err
	}
	said := "The user chose no option."
	if a.Choice > 0 {
		said = fmt.Sprintf("The user chose option %d: %s", a.Choice, a.Label)
	}
	if a.Text != "" {
		said += "\nThey wrote: " + a.Text
	}
	return said, err
}
