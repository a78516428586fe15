package scenario

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

// Decode reads JSON that must be valid.
func Decode[T any](t testing.TB, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return value
}

// Contains wants each of the texts in got.
func Contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%s", want, got)
		}
	}
}

// Lacks wants none of the texts in got.
func Lacks(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("unexpected %q in:\n%s", text, got)
		}
	}
}

// Eventually waits for a condition, and ends the test if it does not come.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}
