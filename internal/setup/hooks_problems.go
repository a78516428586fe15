package setup

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/belay/belay/internal/host"
)

// Problem is one thing that is wrong with the set-up, and how to mend it.
type Problem struct {
	Severity string `json:"severity"` // "warning" or "error"
	What     string `json:"what"`
	Fix      string `json:"fix"`
}

// HookProblems lists why a host would not call the belay at exe on every event.
// projectRoot may be empty.
func HookProblems(h host.Host, exe, projectRoot string) (problems []Problem) {
	report := func(severity, fix, format string, args ...any) {
		problems = append(problems, Problem{Severity: severity, What: fmt.Sprintf(format, args...), Fix: fix})
	}
	rerun := "run `belay init --host " + h.Name() + "`"
	if setting, file := h.Disabled(projectRoot); setting != "" {
		report("error", "remove "+setting+" from that file", "%s in %s switches off all hooks of %s", setting, file, h.Title())
	}
	f, err := readHookFile(h, hookCommand(h, exe))
	var record trustPlan
	if err == nil {
		record, err = planTrust(f, f, false)
	}
	if err != nil {
		report("error", "correct the file, then "+rerun, "%v", err)
		return problems
	}
	entries := f.entries()
	i := slices.IndexFunc(entries, func(e hookEntry) bool { return e.ours })
	if i < 0 {
		report("error", rerun, "belay's hooks are missing from %s", f.path)
		return problems
	}
	installed, _ := hookProgram(h, entries[i].command)
	found, err := exec.LookPath(installed)
	f.commands = append([]string{entries[i].command}, f.commands...)
	switch {
	case err != nil:
		report("error", rerun, "the hooks in %s call %s, which is no longer there", f.path, installed)
	case !sameFile(found, exe):
		report("warning", rerun, "the hooks in %s call %s, not this belay at %s", f.path, installed, exe)
	}
	if f.install(&hookReceipt{}).text != f.text {
		report("warning", rerun, "belay's hooks in %s are incomplete or outdated", f.path)
	}
	if record.untrusted {
		report("error", rerun+" and agree to trust them", "%s skips belay's hooks, since %s does not trust them", h.Title(), record.path)
	}
	return problems
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
