package stats

import (
	"math"
	"time"

	"github.com/belay/belay/internal/project/usagelog"
)

const (
	maxHistory = 200
	maxDays    = 366
	// Hook times go into a histogram, in which each bucket's bound is this many times the one before.
	bucketGrowth = 1.02
)

// A counter builds a Summary. It sees events from before the query's time too,
// since a task or a stop can span that edge.
type counter struct {
	Summary
	since   int64
	now     time.Time
	days    map[string]*Day
	open    map[subject]*progress
	stops   stops
	rounds  int
	edits   int
	buckets [1024]int
}

// A subject is a task, a call or a worktree of one project.
type subject struct{ project, id string }

type progress struct {
	planned, rounds, churn, relapses int
	passed, passing                  bool // ever, and at the latest check
}

func (p *progress) check(c *usagelog.Check) {
	if c.Edited || p.rounds == 0 {
		p.rounds++
	}
	if c.Edited && p.passed {
		p.churn++
	}
	if c.Edited && p.passing && c.Verdict == "fail" {
		p.relapses++
	}
	p.passing = c.Verdict == "pass"
	p.passed = p.passed || p.passing
}

func newCounter(q Query, now time.Time) *counter {
	c := &counter{since: q.Since.Unix(), now: now, days: map[string]*Day{}, open: map[subject]*progress{}}
	c.Version, c.Days, c.History = 1, []Day{}, []Verdict{}
	c.stops = stops{FalseStops: &c.FalseStops, since: c.since, calls: map[subject]int64{}, work: map[subject]sentBack{}}
	if !q.Since.IsZero() {
		c.Since = &q.Since
	}
	return c
}

func (c *counter) day(e usagelog.Event) *Day {
	date := time.Unix(e.At, 0).Format(time.DateOnly)
	if c.days[date] == nil {
		c.days[date] = &Day{Date: date}
	}
	return c.days[date]
}

func (c *counter) add(e usagelog.Event) {
	c.followTask(e)
	newStop := c.stops.follow(e)
	if e.At < c.since {
		return
	}
	switch e.Kind {
	case usagelog.Checked:
		c.addCheck(e)
	case usagelog.SentBack:
		c.SentBack++
		c.day(e).SentBack++
	case usagelog.Guarded:
		if newStop {
			c.Guard.Stops++
			c.day(e).GuardStops++
		}
	case usagelog.TaskDone:
		c.Tasks.Done++
		c.day(e).TasksDone++
		c.addSeal(e.Seal)
	case usagelog.Advised:
		c.Scope.add(e.Scope)
	case usagelog.RuleRecorded:
		c.Rules.Recorded++
	case usagelog.RuleEnforced:
		c.Rules.Enforced++
	case usagelog.Remembered:
		c.Memory.Saved++
	case usagelog.Offered:
		c.Memory.Prompts++
		c.Memory.Offered += int(e.N)
	case usagelog.Judged:
		c.Judge.Calls++
		c.Judge.Tokens += e.N
		c.day(e).JudgeTokens += e.N
		if e.Cost > 0 && c.Judge.Cost == nil {
			c.Judge.Cost = new(e.Cost)
		} else if e.Cost > 0 {
			*c.Judge.Cost += e.Cost
		}
	case usagelog.Hook:
		c.Hooks.Calls++
		bucket := math.Round(math.Log(float64(max(e.N, 1))) / math.Log(bucketGrowth))
		c.buckets[min(int(bucket), len(c.buckets)-1)]++
	default: // counted by followTask or stops, or written by a newer belay
	}
}

func (c *counter) addCheck(e usagelog.Event) {
	if e.Check == nil {
		return
	}
	day := c.day(e)
	c.Checks.add(e.Check.Verdict)
	day.Checks.add(e.Check.Verdict)
	c.Regressions += e.Check.Caught
	c.Carried, c.Missed = c.Carried+e.Check.Carried, c.Missed+e.Check.Missed
	day.Regressions += e.Check.Caught
	c.History = append(c.History[max(0, len(c.History)+1-maxHistory):],
		Verdict{time.Unix(e.At, 0), e.Check.Verdict, e.Check.Passed, e.Check.Failed, e.Check.Skipped})
}

func (c *counter) addSeal(s *usagelog.Seal) {
	if s == nil {
		return
	}
	c.Evidence.Cases += s.Verified + s.Reviewed + s.Manual
	c.Evidence.Verified += s.Verified
	c.Evidence.Weak += s.Weak
	c.Evidence.Reviewed += s.Reviewed
	c.Evidence.Manual += s.Manual
	if s.Edits > 0 { // with none, the work was done where belay does not see it
		c.Tasks.EditSample++
		c.edits += s.Edits
	}
}

func (s *Scope) add(one *usagelog.Scope) {
	if one == nil {
		return
	}
	s.Diffs++
	s.Ripple += one.Ripple
	s.Excess += one.Excess
	s.Special += one.Special
	if one.Unassessed {
		s.Unassessed++
	}
}

func (v *Verdicts) add(verdict string) {
	v.Total++
	switch verdict {
	case "pass":
		v.Pass++
	case "fail":
		v.Fail++
	case "review":
		v.Review++
	default:
		v.Unknown++
	}
}

func (c *counter) followTask(e usagelog.Event) {
	task := subject{e.Project, e.ID}
	if e.Check != nil {
		task.id = e.Check.Task
	}
	switch p := c.open[task]; {
	case e.Kind == usagelog.TaskStarted && p == nil:
		c.open[task] = &progress{planned: int(e.N)}
	case p == nil:
	case e.Check != nil:
		p.check(e.Check)
	case e.Kind == usagelog.TaskDeferred:
		p.planned -= int(e.N)
	case e.Kind == usagelog.TaskDone:
		delete(c.open, task)
		if e.At >= c.since {
			c.Tasks.Sample++
			c.Tasks.Cases += int(e.N)
			c.Tasks.Late += max(0, int(e.N)-max(0, p.planned))
			c.rounds += max(1, p.rounds)
			c.Tasks.Churned += min(1, p.churn)
			c.Tasks.Churn += p.churn
			c.Tasks.Relapses += p.relapses
		}
	}
}

func (c *counter) finish() *Summary {
	c.stops.finish(c.now.Unix())
	c.Tasks.Rounds, c.Tasks.LateRate = ratio(c.rounds, c.Tasks.Sample), ratio(c.Tasks.Late, c.Tasks.Cases)
	c.Tasks.Edits, c.Tasks.ChurnRate = ratio(c.edits, c.Tasks.EditSample), ratio(c.Tasks.Churned, c.Tasks.Sample)
	c.Guard.Lifted = c.FalseStops.Lifted
	c.Guard.LiftRate = ratio(c.Guard.Lifted, c.Guard.Stops)
	c.Hooks.Median, c.Hooks.P95 = c.hookTime(0.5), c.hookTime(0.95)
	year, month, today := c.now.Date()
	for back := maxDays - 1; back >= 0; back-- {
		date := time.Date(year, month, today-back, 12, 0, 0, 0, time.Local).Format(time.DateOnly)
		if day := c.days[date]; day != nil {
			c.Days = append(c.Days, *day)
		} else if len(c.Days) > 0 {
			c.Days = append(c.Days, Day{Date: date})
		}
	}
	return new(c.Summary)
}

// hookTime gives, in milliseconds, the time that a share of the calls kept within.
func (c *counter) hookTime(share float64) *float64 {
	seen := 0
	for i, n := range &c.buckets {
		seen += n
		if n > 0 && float64(seen) >= share*float64(c.Hooks.Calls) {
			return new(math.Round(math.Pow(bucketGrowth, float64(i))) / 1000)
		}
	}
	return nil
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
