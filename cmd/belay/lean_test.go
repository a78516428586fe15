//go:build unix && !go1.27

package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestAHookSkipsOnlyWhatItCannotCall(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("../../internal/warm/lean/skip.go")
	if err != nil {
		t.Fatal(err)
	}
	deps, err := exec.Command("go", "list", "-deps", "../../internal/session", "../../internal/lang").Output()
	if err != nil {
		t.Fatal(err)
	}
	w := scenario.NewWorld(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	hook, command := w.Run("", "hook", "claude").Stderr, w.Run("", "hook", "--help").Stderr
	skipped := regexp.MustCompile(`//go:linkname \w+ (\S+)\.\.inittask`).FindAllStringSubmatch(string(source), -1)
	for _, match := range skipped {
		pkg := match[1]
		if slices.Contains(strings.Fields(string(deps)), pkg) {
			t.Errorf("a hook can call %s, which is not initialised for it", pkg)
		}
		if line := "init " + pkg + " @"; strings.Contains(hook, line) || !strings.Contains(command, line) {
			t.Errorf("%s must be initialised for commands, and for no hook", pkg)
		}
	}
	if len(skipped) == 0 {
		t.Error("nothing is skipped")
	}
}
