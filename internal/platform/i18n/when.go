package i18n

import "time"

// When gives a recent moment in the local time zone, to the minute.
func When(at time.Time) string { return at.Local().Format(T("Jan 2 15:04")) }
