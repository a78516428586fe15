package web

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/ui/overview"
	"github.com/belay/belay/internal/ui/stats"
)

// A chart is bars on a grid that is ten wide for each slot and 100 high, with the newest at the right.
type chart struct {
	Title, From, To string
	Width           int
	Peak            int64
	Bars            []bar
}

type bar struct {
	X            int
	Y, Height    float64
	Class, Label string
}

// A part is one layer of a slot's bar.
type part struct {
	class, label string
	value        int64
}

// stack scales slots to the tallest. A few slots leave room to their left, rather than grow wide.
func stack(title, from, to string, slots [][]part) chart {
	c := chart{Title: title, From: from, To: to, Width: 10 * max(len(slots), 30)}
	if c.Width > 10*len(slots) {
		c.From = ""
	}
	for _, slot := range slots {
		var sum int64
		for _, p := range slot {
			sum += p.value
		}
		c.Peak = max(c.Peak, sum)
	}
	for i, slot := range slots {
		y := 100.0
		for _, p := range slot {
			if p.value > 0 {
				height := 100 * float64(p.value) / float64(c.Peak)
				y -= height
				c.Bars = append(c.Bars, bar{c.Width - 10*(len(slots)-i) + 1, y, height, p.class, p.label})
			}
		}
	}
	return c
}

func daily(days []stats.Day) (charts []chart) {
	if len(days) == 0 {
		return nil
	}
	add := func(title i18n.Text, parts func(stats.Day) []part) {
		var slots [][]part
		for _, d := range days {
			slot := parts(d)
			for i, p := range slot {
				slot[i].label = i18n.F("%s: %d %s", d.Date, p.value, p.label)
			}
			slots = append(slots, slot)
		}
		charts = append(charts, stack(title.String(), days[0].Date, i18n.T("today"), slots))
	}
	add("Checks", func(d stats.Day) []part {
		return []part{{"pass", verdictWord("pass"), int64(d.Checks.Pass)},
			{"review", verdictWord("review"), int64(d.Checks.Review)},
			{"unknown", verdictWord("unknown"), int64(d.Checks.Unknown)}, {"fail", verdictWord("fail"), int64(d.Checks.Fail)}}
	})
	add("Regressions caught", func(d stats.Day) []part { return []part{{"fail", i18n.T("caught"), int64(d.Regressions)}} })
	add("Agent sent back", func(d stats.Day) []part { return []part{{"review", i18n.T("sent back"), int64(d.SentBack)}} })
	add("Guard stops", func(d stats.Day) []part {
		return []part{{"review", i18n.Among("stopped", "chart|stopped"), int64(d.GuardStops)}}
	})
	add("Tasks done", func(d stats.Day) []part { return []part{{"pass", i18n.T("done"), int64(d.TasksDone)}} })
	add("Judge tokens", func(d stats.Day) []part { return []part{{"active", i18n.T("tokens"), d.JudgeTokens}} })
	return charts
}

func (v *visit) stats(context.Context) (any, error) {
	page := struct {
		*stats.Summary
		Charts    []chart
		Span, All string
	}{Span: "30"}
	var q stats.Query
	if v.form.Get("all") != "" || v.project.Repo == nil {
		page.All = "1"
	} else {
		q.Project = v.project.Clone()
	}
	if span := v.form.Get("days"); span != "" {
		page.Span = span
	}
	days, err := strconv.Atoi(page.Span)
	if err != nil || days < 0 {
		return nil, i18n.Errorf("%q is not a number of days", page.Span)
	}
	if days > 0 {
		q.Since = time.Now().AddDate(0, 0, -days)
	}
	if page.Summary, err = stats.Read(v.project.Home, q); err != nil {
		return nil, err
	}
	page.Charts = daily(page.Days)
	return page, nil
}

func (v *visit) verdict(ctx context.Context) (any, error) {
	if v.project.Repo == nil {
		return nil, errNoRepo()
	}
	status, err := overview.Read(ctx, v.project)
	if err != nil {
		return nil, err
	}
	sum, err := stats.Read(v.project.Home, stats.Query{Project: v.project.Clone()})
	if err != nil {
		return nil, err
	}
	history := sum.History[max(0, len(sum.History)-60):]
	var slots [][]part
	for _, h := range history {
		label := i18n.F("%s: %s; %d passed, %d failed, %d skipped", i18n.When(h.At), verdictWord(h.Verdict), h.Passed,
			h.Failed, h.Skipped)
		slots = append(slots, []part{{h.Verdict, label, int64(max(1, h.Passed+h.Failed+h.Skipped))}})
	}
	slices.Reverse(history)
	return struct {
		*overview.Status
		Chart   chart
		History []stats.Verdict
	}{status, stack(i18n.T("Each check, as high as its number of tests"), i18n.T("older"), i18n.T("newest"), slots),
		history[:min(10, len(history))]}, nil
}
