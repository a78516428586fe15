package contextcost

import (
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/approval"
)

func TestStartingServersTakesAPerson(t *testing.T) {
	home, nobody := store.Home(t.TempDir()), approval.Person{}
	if err := SizeServers(t.Context(), home, nobody, nil, "", func(_, _ string) (bool, error) {
		return true, nil
	}); err == nil {
		t.Error("nobody agreed to start servers")
	}
	if err := SizeServers(t.Context(), home, nobody, nil, "", nil); err != nil {
		t.Error(err)
	}
}
