// Package stats sums up the event log. A figure without a sample is nil, which
// is null in JSON and a dash in text; it is never zero.
package stats

import (
	"time"

	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/usagelog"
)

// A Query chooses events.
type Query struct {
	// Project is a place's Clone(), or empty for all projects.
	Project string
	// Since is the earliest time, or zero for all that the log holds.
	Since time.Time
}

// A Summary is what belay did over a time.
type Summary struct {
	Version int        `json:"version"`
	Since   *time.Time `json:"since"`
	// CompleteSince is set if rotation may have dropped events of the time asked
	// for. Hook times do not count here; they are a sample of the latest calls.
	CompleteSince *time.Time `json:"complete_since"`

	Checks      Verdicts   `json:"checks"`
	Regressions int        `json:"regressions_caught"`
	SentBack    int        `json:"sent_back"`
	Carried     int        `json:"results_carried_over"`
	Missed      int        `json:"missed_by_selection"`
	Tasks       Tasks      `json:"tasks"`
	Evidence    Evidence   `json:"evidence"`
	Scope       Scope      `json:"scope"`
	Guard       Guard      `json:"guard"`
	FalseStops  FalseStops `json:"false_stops"`
	Rules       Rules      `json:"rules"`
	Memory      Memory     `json:"memory"`
	Judge       Judge      `json:"judge"`
	Hooks       Hooks      `json:"hooks"`

	// Days runs without gaps from the first day with an event to today, over a year at most.
	Days []Day `json:"days"`
	// History holds the latest 200 verdicts, oldest first.
	History []Verdict `json:"history"`
}

// Verdicts counts checks by their verdict.
type Verdicts struct {
	Total   int `json:"total"`
	Pass    int `json:"pass"`
	Fail    int `json:"fail"`
	Review  int `json:"review"`
	Unknown int `json:"unknown"`
}

// Tasks describes the tasks that were sealed.
type Tasks struct {
	Done int `json:"done"`
	// Sample counts those whose start is in the log too; the other figures are of these.
	Sample int `json:"sample"`
	// Rounds is the mean number of states of the code that were checked for a task.
	Rounds *float64 `json:"rounds_per_task"`
	Cases  int      `json:"cases"`
	// Late counts the cases by which plans grew after the work had begun.
	Late     int      `json:"cases_found_late"`
	LateRate *float64 `json:"late_rate"`
	// Edits is the mean number of agents' edits, over the EditSample of tasks that had any.
	Edits      *float64 `json:"edits_per_task"`
	EditSample int      `json:"edit_sample"`
	// Churned counts the tasks whose code changed again after a check had passed them,
	// Churn those later rounds, and Relapses the times that one turned a pass into a failure.
	Churned   int      `json:"churned"`
	ChurnRate *float64 `json:"churn_rate"`
	Churn     int      `json:"rounds_after_pass"`
	Relapses  int      `json:"relapses"`
}

// Evidence sorts the cases of sealed tasks by what proved them: a run, a reading
// of a file, or a person's word. Weak cases are among the Verified.
type Evidence struct {
	Cases    int `json:"cases"`
	Verified int `json:"verified"`
	Weak     int `json:"weak"`
	Reviewed int `json:"reviewed"`
	Manual   int `json:"manual"`
}

// Scope counts the judge's points on diffs. An answer from the cache is not counted again.
type Scope struct {
	Diffs   int `json:"diffs"`
	Ripple  int `json:"ripple"`
	Excess  int `json:"excess"`
	Special int `json:"special_cases"`
	// Unassessed counts the diffs with no place to look for a ripple in.
	Unassessed int `json:"ripple_not_assessed"`
}

// Guard counts stopped calls. Repeats of a call that is still stopped count once.
type Guard struct {
	Stops    int      `json:"stops"`
	Lifted   int      `json:"lifted"`
	LiftRate *float64 `json:"lift_rate"`
}

// FalseStops sorts the stops of the guard and the verdict by what came next.
type FalseStops struct {
	// These suggest a false stop.
	Lifted   int `json:"lifted"`
	Accepted int `json:"accepted"`
	Paused   int `json:"paused"`
	// These suggest a true one. Stood is a guard's stop that nobody lifted within an hour.
	Fixed int `json:"fixed"`
	Stood int `json:"stood"`
	// Undecided stops are not in the Sample.
	Undecided int      `json:"undecided"`
	Sample    int      `json:"sample"`
	Rate      *float64 `json:"rate"`
}

// Rules counts rules recorded, and the times that a rule's check objected.
type Rules struct {
	Recorded int `json:"recorded"`
	Enforced int `json:"enforced"`
}

// Memory counts memories saved, and those offered with prompts.
type Memory struct {
	Saved   int `json:"saved"`
	Offered int `json:"offered"`
	Prompts int `json:"prompts"`
}

// Judge is what the judge spent. Cost is nil if no call reported one.
type Judge struct {
	Calls  int      `json:"calls"`
	Tokens int64    `json:"tokens"`
	Cost   *float64 `json:"cost_usd"`
}

// Hooks is the time that belay took over tool calls and prompts, to within 2%.
type Hooks struct {
	Calls  int      `json:"calls"`
	Median *float64 `json:"median_ms"`
	P95    *float64 `json:"p95_ms"`
}

// A Day is one point of a chart. Date is local, as 2006-01-02.
type Day struct {
	Date        string   `json:"date"`
	Checks      Verdicts `json:"checks"`
	Regressions int      `json:"regressions_caught"`
	SentBack    int      `json:"sent_back"`
	GuardStops  int      `json:"guard_stops"`
	TasksDone   int      `json:"tasks_done"`
	JudgeTokens int64    `json:"judge_tokens"`
}

// A Verdict is one check, with its numbers of tests.
type Verdict struct {
	At      time.Time `json:"at"`
	Verdict string    `json:"verdict"`
	Passed  int       `json:"passed"`
	Failed  int       `json:"failed"`
	Skipped int       `json:"skipped"`
}

// Read sums up the log in one pass, without holding it in memory. It writes nothing.
func Read(home store.Home, q Query) (*Summary, error) {
	c := newCounter(q, time.Now())
	for _, log := range []usagelog.Log{usagelog.Work, usagelog.Use, usagelog.Hooks} {
		var oldest time.Time
		rotated, err := jsonl.Each(log.Path(home), func(e usagelog.Event) {
			if oldest.IsZero() {
				oldest = time.Unix(e.At, 0)
			}
			if e.At > 0 && e.At < lastSecond && (q.Project == "" || e.Project == q.Project) {
				c.add(e)
			}
		})
		if err != nil {
			return nil, err
		}
		mayLackEvents := rotated && log != usagelog.Hooks && oldest.After(q.Since)
		if mayLackEvents && oldest.Unix() < lastSecond && (c.CompleteSince == nil || oldest.After(*c.CompleteSince)) {
			c.CompleteSince = &oldest
		}
	}
	return c.finish(), nil
}

// lastSecond keeps out damaged times, which JSON could not print.
const lastSecond = 1 << 37
