package config

import (
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
)

// A Period is a number of days; zero is "never".
type Period int

// ParsePeriod reads "90d", "2 weeks", "1y" or "never". An error completes a
// sentence that starts with the setting's name.
func ParsePeriod(s string) (Period, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if s == "never" {
		return 0, nil
	}
	unit := strings.TrimLeft(s, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(s, unit))
	days := 0
	switch strings.TrimSpace(unit) {
	case "d", "day", "days":
		days = 1
	case "w", "week", "weeks":
		days = 7
	case "y", "year", "years":
		days = 365
	}
	if err != nil || n == 0 || days == 0 || n > 36500/days {
		return 0, i18n.Later(`must be "never" or a time of up to 100 years with its unit, such as "90d", "2w" or "1y"`)
	}
	return Period(n * days), nil
}

// Duration is the period's length.
func (p Period) Duration() time.Duration { return time.Duration(p) * 24 * time.Hour }

func (p Period) String() string {
	if p == 0 {
		return "never"
	}
	return strconv.Itoa(int(p)) + "d"
}
