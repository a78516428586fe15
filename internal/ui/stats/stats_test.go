package stats

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/usagelog"
)

func ago(minutes int64, kind usagelog.Kind, id string) usagelog.Event {
	return usagelog.Event{At: time.Now().Unix() - 60*minutes, Kind: kind, Project: "shop", ID: id}
}

func with(e usagelog.Event, n int64) usagelog.Event { e.N = n; return e }

func checked(minutes int64, c usagelog.Check) usagelog.Event {
	e := ago(minutes, usagelog.Checked, "w")
	e.Check = &c
	return e
}

func read(t *testing.T, home store.Home, q Query) *Summary {
	t.Helper()
	s, err := Read(home, q)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sum(t *testing.T, q Query, log ...usagelog.Event) *Summary {
	t.Helper()
	home := store.Home(t.TempDir())
	for _, e := range log {
		usagelog.Record(home, e)
	}
	return read(t, home, q)
}

func TestNoSampleIsADash(t *testing.T) {
	s := sum(t, Query{})
	for _, row := range s.Rows() {
		if strings.Contains(row.Text, "%") || strings.HasPrefix(row.Label, "False") && row.Text != Dash {
			t.Errorf("%v", row)
		}
	}
	data, _ := json.Marshal(s)
	for _, name := range []string{"rate", "lift_rate", "late_rate", "rounds_per_task", "edits_per_task", "churn_rate",
		"cost_usd", "median_ms"} {
		if !strings.Contains(string(data), `"`+name+`":null`) {
			t.Errorf("%s is not null in %s", name, data)
		}
	}
	if got := Percent(new(0.001)) + Percent(new(0.0)) + Percent(new(0.999)); got != "<1%0%>99%" {
		t.Error(got)
	}
}

func TestWhatCameAfterAStop(t *testing.T) {
	back, mended := ago(30, usagelog.SentBack, "w"), checked(5, usagelog.Check{Clear: true, Edited: true})
	elsewhere := ago(29, usagelog.Paused, "")
	elsewhere.Project = "other"
	for name, story := range map[string]struct {
		log  []usagelog.Event
		want FalseStops
	}{
		"rounds are one stop": {[]usagelog.Event{back, back, mended, mended}, FalseStops{Fixed: 1, Sample: 1}},
		"accepted, then green": {[]usagelog.Event{back, ago(9, usagelog.Accepted, "w"), mended},
			FalseStops{Accepted: 1, Sample: 1}},
		"given up":          {[]usagelog.Event{back, ago(9, usagelog.TaskLeft, "w"), mended}, FalseStops{Undecided: 1}},
		"green by itself":   {[]usagelog.Event{back, checked(5, usagelog.Check{Clear: true})}, FalseStops{Undecided: 1}},
		"paused at once":    {[]usagelog.Event{back, ago(29, usagelog.Paused, "")}, FalseStops{Paused: 1, Sample: 1}},
		"paused much later": {[]usagelog.Event{back, ago(1, usagelog.Paused, "")}, FalseStops{Undecided: 1}},
		"paused elsewhere":  {[]usagelog.Event{back, elsewhere}, FalseStops{Undecided: 1}},
		"no stop": {[]usagelog.Event{ago(9, usagelog.Accepted, "w"), ago(9, usagelog.Lifted, "a"), mended},
			FalseStops{}},
		"the guard": {[]usagelog.Event{ago(300, usagelog.Guarded, "a"), ago(90, usagelog.Guarded, "a"),
			ago(9, usagelog.Guarded, "b"),
			ago(8, usagelog.Guarded, "b"), ago(7, usagelog.Lifted, "b"), ago(6, usagelog.Guarded, "c")},
			FalseStops{Stood: 2, Lifted: 1, Undecided: 1, Sample: 3}},
	} {
		got := sum(t, Query{}, story.log...).FalseStops
		if (got.Rate == nil) != (story.want.Sample == 0) {
			t.Errorf("%s: rate %v", name, got.Rate)
		}
		if got.Rate = nil; got != story.want {
			t.Errorf("%s: got %+v, want %+v", name, got, story.want)
		}
	}
}

func TestATaskMayStartBeforeTheTimeAskedFor(t *testing.T) {
	round := usagelog.Check{Verdict: "fail", Task: "t", Edited: true}
	s := sum(t, Query{Project: "shop", Since: time.Now().Add(-time.Hour)},
		with(ago(900, usagelog.TaskStarted, "t"), 3), checked(800, round), with(ago(700, usagelog.TaskDeferred, "t"), 1),
		checked(9, round),
		checked(8, usagelog.Check{Verdict: "pass", Task: "t"}), with(ago(7, usagelog.TaskDone, "t"), 4),
		with(ago(6, usagelog.TaskDone, "no start"), 9))
	if k := s.Tasks; k.Done != 2 || k.Sample != 1 || *k.Rounds != 2 || k.Late != 2 || *k.LateRate != 0.5 ||
		s.Checks != (Verdicts{Total: 2, Pass: 1, Fail: 1}) {
		t.Errorf("%+v", s)
	}
}

func TestChurnCountsOnlyEditsAfterAPass(t *testing.T) {
	round := func(task, verdict string, edited bool) usagelog.Event {
		return checked(5, usagelog.Check{Verdict: verdict, Task: task, Edited: edited})
	}
	done := func(task string, edits int) usagelog.Event {
		e := ago(1, usagelog.TaskDone, task)
		e.Seal = &usagelog.Seal{Edits: edits, Verified: 2, Weak: 1}
		return e
	}
	s := sum(t, Query{}, ago(9, usagelog.TaskStarted, "calm"), ago(9, usagelog.TaskStarted, "busy"),
		round("calm", "fail", true), round("calm", "pass", true), round("calm", "pass", false), done("calm", 0),
		round("busy", "pass", true), round("busy", "fail", true), round("busy", "fail", true),
		round("busy", "pass", true), done("busy", 7))
	if k := s.Tasks; k.Churned != 1 || *k.ChurnRate != 0.5 || k.Churn != 3 || k.Relapses != 1 || *k.Edits != 7 ||
		s.Evidence != (Evidence{Cases: 4, Verified: 4, Weak: 2}) {
		t.Errorf("%+v %+v", k, s.Evidence)
	}
}

func TestEveryStopIsCountedOnceAndDaysAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []usagelog.Kind{usagelog.Guarded, usagelog.Guarded, usagelog.Lifted, usagelog.Paused, usagelog.Checked}
	for range 50 {
		c := newCounter(Query{Since: time.Now().Add(-time.Duration(random.IntN(9000)) * time.Minute)}, time.Now())
		for minutes := int64(9000); minutes > 0; minutes -= random.Int64N(20) {
			e := ago(minutes, kinds[random.IntN(len(kinds))], string(rune('a'+random.IntN(5))))
			if e.Kind == usagelog.Checked {
				e.Check = &usagelog.Check{}
			}
			c.add(e)
		}
		s, stops := c.finish(), 0
		for _, day := range s.Days {
			stops += day.GuardStops
		}
		if stops != s.Guard.Stops || stops != s.FalseStops.Sample+s.FalseStops.Undecided ||
			len(s.History) != min(s.Checks.Total, maxHistory) ||
			!slices.IsSortedFunc(s.History, func(a, b Verdict) int { return a.At.Compare(b.At) }) {
			t.Fatalf("%d by day, %+v, %+v", stops, s.Guard, s.FalseStops)
		}
	}
}

func TestRotationAndDamage(t *testing.T) {
	home := store.Home(t.TempDir())
	usagelog.Record(home, ago(9, usagelog.Guarded, "a"))
	const calls = 5000
	for i := range int64(calls) {
		usagelog.Record(home, with(ago(1, usagelog.Hook, strings.Repeat("x", 1000)), 1000+i%100*100))
	}
	s := read(t, home, Query{})
	if s.Guard.Stops != 1 || s.CompleteSince != nil || s.Hooks.Calls >= calls || *s.Hooks.Median < 5.7 ||
		*s.Hooks.Median > 6.1 || *s.Hooks.P95 < 10.2 || *s.Hooks.P95 > 10.7 {
		t.Errorf("%v", s.Rows())
	}
	damaged := "\x00\x00\n" + strings.Repeat("x", 200_000) +
		"\n{\"t\":5,\"k\":\"check\"}\n{\"t\":6,\"k\":\"done\"}\r\n{\"t\":7,\"k\":\"do"
	if err := os.WriteFile(usagelog.Work.Path(home)+".1", []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	if s = read(t, home, Query{}); s.Tasks.Done != 1 || s.Guard.Stops != 1 || s.CompleteSince == nil {
		t.Errorf("%+v", s)
	}
}
