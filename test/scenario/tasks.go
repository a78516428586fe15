package scenario

import (
	"strings"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/testkit"
)

// FeeFile is where the task "fee" is filed.
const FeeFile = ".belay/tasks/fee.md"

// Planned files the task "fee" with these cases.
func (w *World) Planned(cases ...string) {
	w.T.Helper()
	plan := "# Fee\n\n## Goal\nCharge a fee.\n\n## Cases\n- " + strings.Join(cases, "\n- ") + "\n"
	if out := w.Run(plan, "task", "add", "-"); out.Exit != 0 {
		w.T.Fatalf("%+v", out)
	}
}

// Started plans, approves and starts the task "fee".
func (w *World) Started(cases ...string) {
	w.T.Helper()
	w.Planned(cases...)
	w.Belay(0, "approve", "fee", "--yes")
	w.Belay(0, "task", "start", "fee")
}

// IsIn wants a task in that state.
func (w *World) IsIn(slug string, want task.State) {
	w.T.Helper()
	if got := Decode[task.Entry](w.T, w.Belay(0, "task", "show", slug, "--json")).State; got != want {
		w.T.Fatalf("%s is %s, want %s", slug, got, want)
	}
}

// AddTest gives ShShop one more test, and the source that makes it pass.
func (w *World) AddTest(name string) {
	w.Edit("tests/run.sh", "for name in ", "for name in "+name+" ")
	w.Write(testkit.Files{"src/" + name + ".c": "ok"})
}
