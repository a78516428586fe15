package skills

import (
	_ "embed"

	"github.com/belay/belay/internal/host"
)

var (
	//go:embed agents/planner.md
	planner string
	//go:embed agents/reviewer.md
	reviewer string
)

// Cards returns the subagents that come with the skills.
func Cards() []host.Card {
	return []host.Card{
		{Name: "belay-planner", Description: "Drafts a plan from the code. Read-only.", Prompt: planner},
		{Name: "belay-reviewer", Description: "Finds faults in a given diff. Read-only.", Prompt: reviewer},
	}
}
