package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
)

// A prompt is a panel that asks for a decision. The answer is a word on the
// prompt line and then Enter, so one that appears amid typing takes no stray key
// for a yes.
type prompt = panel

type decision int

const (
	undecided decision = iota
	approve
	refuse
	amend
	later
)

const choices i18n.Text = "y approve · n refuse · e edit · d defer, then Enter"

// decide takes Korean words too, which spares a switch of the input method.
func decide(answer string) decision {
	switch strings.ToLower(answer) {
	case "y", "yes", "approve", "예", "네", "승인":
		return approve
	case "n", "no", "refuse", "아니요", "아니오", "거절":
		return refuse
	case "e", "edit", "편집":
		return amend
	case "d", "defer", "미루기":
		return later
	}
	return undecided
}

func (t *tab) person() (approval.Person, error) {
	return approval.AtTerminal(t.place.Home, "belay tui")
}

// ask puts an agent's request to the person, and waits. It runs beside the cockpit.
func (c *cockpit) ask(ctx context.Context, t *tab, request string) bool {
	reply := make(chan bool, 1)
	answer := func(words string) bool {
		switch decide(words) {
		case undecided:
			return false
		case later:
			t.panel = nil
			t.note(i18n.T("Deferred. The agent waits; F7 or /inbox asks again."))
			return true
		case approve:
			_, err := t.person()
			approved := !t.failed(err)
			reply <- approved
			if approved {
				t.say(green, "  ✓ ", i18n.T("Approved."))
			}
		case refuse:
			reply <- false
			t.say(yellow, "  ✗ ", i18n.T("Refused."))
		case amend:
			edited, err := c.editText(request)
			if err != nil || edited == "" || edited == strings.TrimSpace(request) {
				t.failed(err)
				c.hint = i18n.T("Nothing was changed.")
				return true
			}
			// The turn ends here, or the agent would go on without hearing of the edit.
			t.job.stop()
			t.queue = slices.Insert(t.queue, 0, i18n.T("I stopped your last request. Do this instead:")+"\n"+edited)
		}
		t.withdraw()
		return true
	}
	c.post(func() {
		t.request = &prompt{title: i18n.F("%s asks to go ahead", t.chat.host.Title()),
			body: []entry{{mark: "  ", text: request}}, choices: choices.String(), answer: answer}
		if t.panel == nil { // an answer meant for another prompt must not land on this one
			t.panel = t.request
		}
	})
	select {
	case yes := <-reply:
		return yes
	case <-ctx.Done():
		return false
	}
}

// withdraw takes the agent's question away.
func (t *tab) withdraw() {
	if t.panel == t.request {
		t.panel = nil
	}
	t.request = nil
}
