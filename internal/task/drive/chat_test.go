package drive

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/test/testkit"
)

func TestAChatMeetsTheSameWalls(t *testing.T) {
	r := testkit.NewRepo(t)
	plans := testkit.Files{}
	for name := range strings.SplitSeq("abcdefghij", "") {
		plans[".belay/tasks/"+name+".md"] = "# Task " + name + "\n- It works ::test\n"
	}
	r.Commit(plans)
	for _, marker := range []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID",
		"BELAY_CHECK"} {
		t.Setenv(marker, "")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	place, err := project.Locate(store.Home(filepath.Join(r.Home, ".belay")), r.Dir)
	must(err)
	who, err := approval.AtTerminal(place.Home, "test")
	must(err)
	must(lifecycle.With(place, func(d *lifecycle.Desk) error {
		b, err := d.Board(t.Context())
		must(err)
		for _, e := range b.Entries {
			must(d.Tasks.Approve(who, e.Task))
		}
		var answers []string
		for round := range 26 {
			answer, err := Next(t.Context(), d, "chat")
			must(err)
			if answers = append(answers, answer); round != 0 {
				continue
			}
			_, err = d.Block(t.Context(), "a", "no key")
			must(err)
			for _, want := range []bool{true, false} {
				if holds, err := Holds(t.Context(), d, "chat"); holds != want || err != nil {
					t.Errorf("holds is %v (%v), want %v", holds, err, want)
				}
			}
		}
		for round, want := range map[int]string{
			0: "Task a", 1: "Task b", 3: "try 3", 4: "Task c", 24: "all 24 rounds are used", 25: "all 24 rounds are used",
		} {
			if !strings.Contains(answers[round], want) {
				t.Errorf("answer %d lacks %q: %s", round, want, answers[round])
			}
		}
		return nil
	}))
}
