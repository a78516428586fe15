package setup

import (
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/approval"
)

func TestRestoringTheStoreTakesAPerson(t *testing.T) {
	home, nobody := store.Home(t.TempDir()), approval.Person{}
	if _, err := MendStore(home, nobody); err == nil {
		t.Error("nobody restored the store")
	}
}
