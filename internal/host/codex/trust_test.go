package codex

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

// Codex skips a hook whose hash has changed, so a change to an event, a time-out
// or the hash itself would switch belay off for everybody who upgrades.
func TestInstalledHooksStayTrusted(t *testing.T) {
	all := sha256.New()
	for _, hook := range (Host{}).Hooks() {
		fmt.Fprintln(all, Host{}.TrustHash(hook, "/usr/bin/belay hook codex"))
	}
	if got, want := fmt.Sprintf("%x", all.Sum(nil)[:8]), "e517ba1a7214c45b"; got != want {
		t.Errorf("the hooks' hashes come to %s, not %s", got, want)
	}
}
