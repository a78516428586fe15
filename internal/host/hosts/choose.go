package hosts

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
)

// Parse is Named for a name that a person typed.
func Parse(name string) (host.Host, error) {
	if h, ok := Named(strings.ToLower(name)); ok {
		return h, nil
	}
	return nil, i18n.Errorf("unknown host %q: use claude or codex", name)
}

// Installed lists the clients that are on PATH.
func Installed() (found []host.Host) {
	for _, h := range All() {
		if _, err := exec.LookPath(h.Name()); err == nil {
			found = append(found, h)
		}
	}
	return found
}

// Choose finds the client that belay is to start: the named one, or else the first
// on PATH, with one that has belay's hooks before one that has not. With none on
// PATH it still gives one, so that only a start fails.
func Choose(name string) (host.Host, error) {
	if name != "" {
		return Parse(name)
	}
	present := Installed()
	if len(present) == 0 {
		return All()[0], nil
	}
	return present[max(0, slices.IndexFunc(present, hooked))], nil
}

func hooked(h host.Host) bool {
	file, _ := h.HookFile()
	settings, _ := os.ReadFile(file)
	return bytes.Contains(settings, []byte(" hook "+h.Name()+`"`))
}
