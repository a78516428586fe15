package testkit

import (
	"os"
	"testing"
	"time"
)

// AwaitFileClock returns once a newly written file gets a time after moment.
// The clock of a file system runs behind the system's, by an amount that depends on both.
func AwaitFileClock(t testing.TB, moment time.Time) {
	t.Helper()
	probe, err := os.CreateTemp("", "clock")
	NoError(t, err)
	defer os.Remove(probe.Name())
	defer probe.Close()
	for deadline := moment.Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		_, err := probe.WriteString(".")
		NoError(t, err)
		if Must(probe.Stat()).ModTime().After(moment) {
			return
		}
	}
	t.Fatalf("the times of files never passed %s", moment)
}
