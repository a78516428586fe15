package apikey

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/approval"
)

func TestKeys(t *testing.T) {
	for _, h := range hosts.All() {
		for _, marker := range append(h.Markers(), hosts.CheckMarker) {
			t.Setenv(marker, "")
		}
	}
	home := store.Home(t.TempDir())
	who, err := approval.AtTerminal(home, "belay judge key")
	if err != nil {
		t.Fatal(err)
	}
	path, _ := File(home, "openai")
	if err := os.WriteFile(path, []byte("an-older-key"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := Save(home, who, "openai", "", " 'the-key'\r\n"); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" ||
		!secret.IsSecretPath(path) {
		t.Errorf("%s is not private: %v, %v", path, info, err)
	}
	for i, err := range []error{
		Save(home, approval.Person{}, "openai", "", "another"), Remove(home, approval.Person{}, "openai"),
		Save(home, who, "../x", "", "another"),
		Save(home, who, "openai", "", "\n"), Save(home, who, "openai", "", "another\nline"),
		Save(home, who, "openai", "", strings.Repeat("another", MaxSize)),
	} {
		if err == nil || strings.Contains(err.Error(), "another") {
			t.Errorf("%d: got %v", i, err)
		}
	}
	if key, err := Load(home, "openai", ""); err != nil || key != "the-key" {
		t.Errorf("got %q, %v", key, err)
	}
	for range 2 {
		if err := Remove(home, who, "openai"); err != nil {
			t.Error(err)
		}
	}
	if key, err := Load(home, "openai", ""); err != nil || key != "" {
		t.Errorf("got %q, %v", key, err)
	}
}
