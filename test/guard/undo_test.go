//go:build unix

package guard_test

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// userRuns changes files between an agent's calls, at a time that belongs to none of them.
func userRuns(c *scenario.Chat, command string) {
	c.LetFilesAge()
	c.Sh(command)
	c.LetFilesAge()
}

func nextTurn(c *scenario.Chat) {
	c.Stop()
	userRuns(c, "true")
	c.Prompt()
}

func TestAnAgentMayUndoOnlyItsOwnEdits(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const tax, theirs = "src/tax.c", "echo theirs >> src/tax.c"
	fromIndex := []string{"git checkout -- " + tax, "cd src && git restore tax.c", "git checkout .",
		"git diff | git apply -R"}
	fromCommit := []string{"git checkout HEAD -- " + tax, "git reset --hard", "git reset && git restore .",
		"git stash && git stash drop"}
	for _, one := range []struct {
		name          string
		watched       bool
		story         func(c *scenario.Chat)
		index, commit bool // whether going back to each passes
	}{
		{"its own edits", false, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			c.Shell("cat src/tax.c && touch other.log")
			c.Shell("echo two >> src/tax.c")
			c.Writes("src/새 이름.c", "edited\n")
		}, true, true},
		{"its edits of a finished turn", true, func(c *scenario.Chat) { c.Writes(tax, "one\n"); nextTurn(c) }, false, false},
		{"its edits of a finished turn, without init", false, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			nextTurn(c)
		}, false, false},
		{"its edits of two turns", true, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			nextTurn(c)
			c.Writes(tax, "two\n")
		}, false, false},
		{"its edits since a finished turn's commit", true, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			c.Shell("git commit -qam one")
			nextTurn(c)
			c.Writes(tax, "two\n")
		}, true, true},
		{"a file that a finished turn made", true, func(c *scenario.Chat) {
			c.Writes("src/new.c", "one\n")
			c.Shell("git add -A && git commit -qm new")
			c.Writes("src/new.c", "two\n")
			nextTurn(c)
			scenario.Contains(c.T, c.Asks("git restore src/new.c"), "src/new.c")
			c.Shell("git commit -qam two")
			c.Writes(tax, "one\n")
		}, true, true},
		{"its edits that belay sent back", true, func(c *scenario.Chat) {
			nextTurn(c)
			c.Writes(tax, "one\n")
			c.IsSentBack("tax")
		}, true, true},
		{"the user's work, copied back before its stash was dropped", true, func(c *scenario.Chat) {
			userRuns(c, theirs)
			for _, command := range []string{"cp " + tax + " copy.log", "git stash -q", "cp copy.log " + tax} {
				c.Shell(command)
			}
			scenario.Contains(c.T, c.Asks("git stash drop && git checkout ."), tax)
			c.Shell("git stash drop -q")
		}, false, false},
		{"after the user's commit", false, func(c *scenario.Chat) {
			userRuns(c, theirs)
			c.Writes(tax, "one\n")
			c.Shell("git commit -qam both")
			c.Writes(tax, "two\n")
		}, true, true},
		{"a file that was touched", true, func(c *scenario.Chat) {
			userRuns(c, "touch "+tax)
			c.Writes(tax, "one\n")
		}, true, true},
		{"staged by itself", true, func(c *scenario.Chat) { c.Writes(tax, "one\n"); c.Shell("git add -A") }, true, true},
		{"the user's work before", true, func(c *scenario.Chat) {
			userRuns(c, theirs)
			c.Writes(tax, "one\n")
		}, false, false},
		{"the user's work before, and staged by the agent", true, func(c *scenario.Chat) {
			userRuns(c, theirs)
			c.Writes(tax, "one\n")
			c.Shell("git add -A")
		}, true, false},
		{"the user's staged work", true, func(c *scenario.Chat) {
			userRuns(c, theirs+" && git add -A")
			c.Writes(tax, "one\n")
		}, true, false},
		{"the user's work after", true, func(c *scenario.Chat) { c.Writes(tax, "one\n"); userRuns(c, theirs) }, false, false},
		{"the user's work between", true, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			userRuns(c, theirs)
			c.Shell("echo two >> " + tax)
		}, false, false},
		{"the user's work during another call", true, func(c *scenario.Chat) {
			c.Writes(tax, "one\n")
			c.Tool("Bash", map[string]any{"command": "make"}, func() { userRuns(c, theirs) })
		}, false, false},
		{"the user's work that made an edit fail", true, func(c *scenario.Chat) {
			edit := map[string]any{
				"tool_name":   "Edit",
				"tool_use_id": "failed",
				"tool_input":  map[string]any{"file_path": filepath.Join(c.Dir, tax)},
			}
			c.Send("PreToolUse", edit)
			userRuns(c, theirs)
			c.Send("PostToolUseFailure", edit)
		}, false, false},
		{"the user's file moved over it", true, func(c *scenario.Chat) {
			userRuns(c, "echo theirs > draft.c")
			c.Shell("mv draft.c " + tax)
		}, false, false},
		{"the user's stash, popped and edited in one command", true, func(c *scenario.Chat) {
			userRuns(c, theirs+" && git stash -q")
			c.Shell("git stash pop -q && echo two >> " + tax)
		}, false, false},
		{"another session's edit", true, func(c *scenario.Chat) {
			c.Chat("other").Writes(tax, "one\n")
			c.Shell("echo two >> " + tax)
		}, false, false},
	} {
		t.Run(one.name, func(t *testing.T) {
			t.Parallel()
			w := scenario.NewWorld(t, scenario.ShShop, testkit.Files{"src/새 이름.c": "saved\n", ".gitignore": "*.log\n"})
			if one.watched {
				w.Belay(0, "init", "--yes", "--host", "claude")
			}
			c := w.Chat("first")
			one.story(c)
			for _, group := range []struct {
				commands []string
				passes   bool
			}{{fromIndex, one.index}, {fromCommit, one.commit}} {
				for _, command := range group.commands {
					if got := c.Asks(command); (got == "") != group.passes {
						t.Errorf("%s: got %q", command, got)
					}
				}
			}
		})
	}
}

func TestAStopNamesOnlyTheUsersChanges(t *testing.T) {
	t.Parallel()
	c := scenario.NewWorld(t, scenario.ShShop).Chat("first")
	c.Writes("src/tax.c", "one\n")
	userRuns(c, "echo theirs >> src/total.c")
	c.Passes("git restore src/tax.c")
	scenario.Contains(t, c.Asks("git stash pop; git restore src/tax.c"), "src/tax.c")
	got := c.Asks("git restore .")
	scenario.Contains(t, got, "src/total.c")
	scenario.Lacks(t, got, "src/tax.c")
}
