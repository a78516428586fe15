package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/ui/stats"
)

func (a *app) stats() *cobra.Command {
	var all bool
	var since string
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show what belay caught, how often it was wrong, and what it cost",
		RunE: func(*cobra.Command, []string) (err error) {
			var q stats.Query
			if q.Since, err = parseSince(since, time.Now()); err != nil {
				return err
			}
			title := i18n.T("All projects")
			if !all {
				place, err := a.placeOrNone()
				if err != nil {
					return err
				}
				if place.Repo != nil {
					q.Project, title = place.Clone(), place.Repo.Root
				}
			}
			if !q.Since.IsZero() {
				title = i18n.F("%s, since %s", title, q.Since.Format("2006-01-02 15:04"))
			}
			summary, err := stats.Read(a.home, q)
			if err != nil {
				return err
			}
			return a.report(summary, func() {
				a.say("%s", title)
				for _, row := range summary.Rows() {
					a.say("  %s %s", text.Pad(row.Label, 23), row.Text)
				}
				if summary.CompleteSince != nil {
					a.speak("The log has rotated, so events before %s may be missing.",
						summary.CompleteSince.Format("2006-01-02 15:04"))
				}
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "sum up all projects")
	cmd.Flags().StringVar(&since, "since", "", "count only the last `TIME`, such as 12h, 7d or 2w, or from a date")
	return cmd
}

func parseSince(since string, now time.Time) (time.Time, error) {
	word := strings.ToLower(strings.TrimSpace(since))
	if word == "" {
		return time.Time{}, nil
	}
	if days, err := config.ParsePeriod(word); err == nil && days > 0 {
		return now.Add(-days.Duration()), nil
	}
	// Minutes are left out, since "3m" is as likely to mean months.
	if hours, err := time.ParseDuration(word); err == nil && hours > 0 && strings.HasSuffix(word, "h") {
		return now.Add(-hours), nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, word, time.Local); err == nil && date.Before(now) {
		return date, nil
	}
	return time.Time{}, i18n.Errorf("--since %q: give a time such as 12h, 7d, 2w or 1y, or a past date as YYYY-MM-DD",
		since)
}
