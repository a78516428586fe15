package setup

import (
	"testing"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/store"
)

func TestRestoringAndStartingServersTakeAPerson(t *testing.T) {
	home, nobody := store.Home(t.TempDir()), approval.Person{}
	if _, err := MendStore(home, nobody); err == nil {
		t.Error("nobody restored the store")
	}
	if err := SizeServers(t.Context(), home, nobody, nil, "", func(_, _ string) (bool, error) { return true, nil }); err == nil {
		t.Error("nobody agreed to start servers")
	}
	if err := SizeServers(t.Context(), home, nobody, nil, "", nil); err != nil {
		t.Error(err)
	}
}
