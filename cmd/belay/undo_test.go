//go:build unix

package main

import (
	"path/filepath"
	"testing"
	"time"
)

// userRuns changes files between an agent's calls, past the tick of the files' clock.
func (c *chat) userRuns(command string) {
	time.Sleep(30 * time.Millisecond)
	c.Sh(command)
	time.Sleep(30 * time.Millisecond)
}

func (c *chat) nextTurn() {
	c.stop()
	c.userRuns("true")
	c.prompt()
}

func TestAnAgentMayUndoOnlyItsOwnEdits(t *testing.T) {
	t.Parallel()
	const tax, theirs = "src/tax.c", "echo theirs >> src/tax.c"
	fromIndex := []string{"git checkout -- " + tax, "cd src && git restore tax.c", "git checkout .",
		"git diff | git apply -R"}
	fromCommit := []string{"git checkout HEAD -- " + tax, "git reset --hard", "git reset && git restore .",
		"git stash && git stash drop"}
	for _, one := range []struct {
		name          string
		watched       bool
		story         func(c *chat)
		index, commit bool // whether going back to each passes
	}{
		{"its own edits", false, func(c *chat) {
			c.write(tax, "one\n")
			c.shell("cat src/tax.c && touch other.log")
			c.shell("echo two >> src/tax.c")
			c.write("src/새 이름.c", "edited\n")
		}, true, true},
		{"its edits of a finished turn", true, func(c *chat) { c.write(tax, "one\n"); c.nextTurn() }, false, false},
		{"its edits of a finished turn, without init", false, func(c *chat) {
			c.write(tax, "one\n")
			c.nextTurn()
		}, false, false},
		{"its edits of two turns", true, func(c *chat) {
			c.write(tax, "one\n")
			c.nextTurn()
			c.write(tax, "two\n")
		}, false, false},
		{"its edits since a finished turn's commit", true, func(c *chat) {
			c.write(tax, "one\n")
			c.shell("git commit -qam one")
			c.nextTurn()
			c.write(tax, "two\n")
		}, true, true},
		{"a file that a finished turn made", true, func(c *chat) {
			c.write("src/new.c", "one\n")
			c.shell("git add -A && git commit -qm new")
			c.write("src/new.c", "two\n")
			c.nextTurn()
			contains(c.t, c.asks("git restore src/new.c"), "src/new.c")
			c.shell("git commit -qam two")
			c.write(tax, "one\n")
		}, true, true},
		{"its edits that belay sent back", true, func(c *chat) {
			c.nextTurn()
			c.write(tax, "one\n")
			c.isSentBack("tax")
		}, true, true},
		{"the user's work, copied back before its stash was dropped", true, func(c *chat) {
			c.userRuns(theirs)
			for _, command := range []string{"cp " + tax + " copy.log", "git stash -q", "cp copy.log " + tax} {
				c.shell(command)
			}
			contains(c.t, c.asks("git stash drop && git checkout ."), tax)
			c.shell("git stash drop -q")
		}, false, false},
		{"after the user's commit", false, func(c *chat) {
			c.userRuns(theirs)
			c.write(tax, "one\n")
			c.shell("git commit -qam both")
			c.write(tax, "two\n")
		}, true, true},
		{"a file that was touched", true, func(c *chat) { c.userRuns("touch " + tax); c.write(tax, "one\n") }, true, true},
		{"staged by itself", true, func(c *chat) { c.write(tax, "one\n"); c.shell("git add -A") }, true, true},
		{"the user's work before", true, func(c *chat) { c.userRuns(theirs); c.write(tax, "one\n") }, false, false},
		{"the user's work before, and staged by the agent", true, func(c *chat) {
			c.userRuns(theirs)
			c.write(tax, "one\n")
			c.shell("git add -A")
		}, true, false},
		{"the user's staged work", true, func(c *chat) {
			c.userRuns(theirs + " && git add -A")
			c.write(tax, "one\n")
		}, true, false},
		{"the user's work after", true, func(c *chat) { c.write(tax, "one\n"); c.userRuns(theirs) }, false, false},
		{"the user's work between", true, func(c *chat) {
			c.write(tax, "one\n")
			c.userRuns(theirs)
			c.shell("echo two >> " + tax)
		}, false, false},
		{"the user's work during another call", true, func(c *chat) {
			c.write(tax, "one\n")
			c.tool("Bash", map[string]any{"command": "make"}, func() { c.userRuns(theirs) })
		}, false, false},
		{"the user's work that made an edit fail", true, func(c *chat) {
			edit := map[string]any{
				"tool_name":   "Edit",
				"tool_use_id": "failed",
				"tool_input":  map[string]any{"file_path": filepath.Join(c.Dir, tax)},
			}
			c.send("PreToolUse", edit)
			c.userRuns(theirs)
			c.send("PostToolUseFailure", edit)
		}, false, false},
		{"the user's file moved over it", true, func(c *chat) {
			c.userRuns("echo theirs > draft.c")
			c.shell("mv draft.c " + tax)
		}, false, false},
		{"the user's stash, popped and edited in one command", true, func(c *chat) {
			c.userRuns(theirs + " && git stash -q")
			c.shell("git stash pop -q && echo two >> " + tax)
		}, false, false},
		{"another session's edit", true, func(c *chat) {
			c.chat("other").write(tax, "one\n")
			c.shell("echo two >> " + tax)
		}, false, false},
	} {
		t.Run(one.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, shShop, files{"src/새 이름.c": "saved\n", ".gitignore": "*.log\n"})
			if one.watched {
				w.belay(0, "init", "--yes", "--host", "claude")
			}
			c := w.chat("first")
			one.story(c)
			for _, group := range []struct {
				commands []string
				passes   bool
			}{{fromIndex, one.index}, {fromCommit, one.commit}} {
				for _, command := range group.commands {
					if got := c.asks(command); (got == "") != group.passes {
						t.Errorf("%s: got %q", command, got)
					}
				}
			}
		})
	}
}

func TestAStopNamesOnlyTheUsersChanges(t *testing.T) {
	t.Parallel()
	c := newWorld(t, shShop).chat("first")
	c.write("src/tax.c", "one\n")
	c.userRuns("echo theirs >> src/total.c")
	c.passes("git restore src/tax.c")
	contains(t, c.asks("git stash pop; git restore src/tax.c"), "src/tax.c")
	got := c.asks("git restore .")
	contains(t, got, "src/total.c")
	lacks(t, got, "src/tax.c")
}
