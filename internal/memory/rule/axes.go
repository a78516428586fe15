package rule

import "github.com/belay/belay/internal/platform/i18n"

// An Axis is one side of how a person likes to work, with a question that
// chooses among its packs. The middle pack is the neutral one.
type Axis struct {
	Name     string
	Question i18n.Text
	Packs    [3]Pack
	facets   []facet
}

// A Pack is one answer to an axis's question.
type Pack struct {
	Name             string
	Answer, sentence i18n.Text
}

// A facet is a measure from 0 to 100 that starts where the pack puts it. Once
// corrections have moved it far enough, the model is told its sentence for "less" or for "more".
type facet struct {
	name       string
	start      [3]int
	less, more i18n.Text
}

const economySentence i18n.Text = "Economy: give subagents a mid-size model at most (Sonnet, in Claude Code). " +
	"Write the least code that does the job, " +
	"never at the cost of security, data or accessibility. Close with a short table, not prose."

// Axes lists the axes in the order of their questions.
func Axes() []Axis {
	return []Axis{
		{"quality", "A fix works and its own test passes. What should the agent do before it reports?", [3]Pack{
			{"careful", "Run everything, and try the edge cases",
				"Before you report, run all the tests and try edge cases. Stop at the first result that you cannot explain."},
			{"balanced", "Run the tests near the change",
				"Before you report, run the tests near your change, and say what you did not check."},
			{"fast", "Report at once", "Get to a working result quickly: check the main path, and list what is left to polish."},
		}, []facet{
			{"verification", [3]int{90, 60, 35}, "Run only the checks that bear on the change.",
				"Verify more than seems needed, and show the evidence."},
			{"stopping", [3]int{85, 55, 20}, "Work past small surprises, and mention them afterwards.",
				"Stop and report as soon as something unexpected happens."},
			{"caution", [3]int{80, 55, 30}, "Bold changes are welcome where tests cover them.",
				"Change working code in small steps that can be undone."},
		}},
		{"autonomy", "Halfway through, the request turns out to have two readings. What should the agent do?", [3]Pack{
			{"ask", "Stop and ask me", "Ask before you act on an unclear request or go beyond what was asked."},
			{"balanced", "Ask only if a wrong guess would be costly",
				"Settle small doubts yourself and name your assumptions; ask when a wrong guess would be costly."},
			{"independent", "Choose one, go on, and tell me afterwards", "Take the likeliest reading and finish without " +
				"asking, then list your choices. Still ask before what cannot be undone."},
		}, []facet{
			{"independence", [3]int{15, 50, 80}, "Check in before each major step.",
				"Do not ask for confirmation of routine steps."},
			{"assumptions", [3]int{30, 55, 85}, "Ask for missing details; do not guess them.",
				"Fill in missing details with sensible defaults."},
			{"scope", [3]int{35, 55, 90}, "Touch nothing outside the request.", "Mend closely related faults as you meet them."},
			{"initiative", [3]int{25, 60, 90}, "Show your plan before a large change.",
				"Start on large changes without presenting a plan first, unless a task needs approval."},
		}},
		{"judgement", "A bug sits in tangled code. What kind of fix do you want?", [3]Pack{
			{"minimal", "The smallest change that mends it",
				"Make the smallest change that solves the problem. Add no abstraction and do not refactor."},
			{"balanced", "The fix, and some tidying around it",
				"Tidy the code that you touch, and propose larger refactoring without doing it."},
			{"structural", "Mend the structure that let it happen",
				"Mend causes in the design, even when that takes a larger change."},
		}, []facet{
			{"minimalism", [3]int{85, 50, 20}, "Prefer the clean solution to the short diff.",
				"Keep diffs as small as you can."},
			{"abstraction", [3]int{20, 50, 85}, "Prefer plain code, even repeated, to a new abstraction.",
				"Factor out what repeats."},
			{"evidence", [3]int{80, 50, 70}, "Try the likely fix before a long investigation.",
				"Reproduce a fault before you change anything."},
		}},
		{"communication", "The work is done. What should the report be like?", [3]Pack{
			{"brief", "The result, in a line or two", "Answer briefly: the result first, with no preamble and no recap."},
			{"balanced", "The result and the main reasons", "Report the result and the main reasons for it."},
			{"detailed", "The reasoning and the alternatives too",
				"Explain your reasoning, the alternatives and their trade-offs."},
		}, []facet{
			{"verbosity", [3]int{15, 50, 85}, "Use fewer words.", "Give more detail."},
			{"structure", [3]int{70, 50, 80}, "Write plain paragraphs, with few headings and lists.",
				"Lay answers out in lists and tables."},
			{"teaching", [3]int{20, 50, 80}, "Leave out background that an expert knows.", "Explain the ideas behind a change."},
		}},
	}
}
