package cli

import "testing"

func TestAnEmptySlugIsNotTheActiveTask(t *testing.T) {
	root := Tree()
	for _, verb := range []string{"drop", "done", "reopen", "start", "show"} {
		cmd, _, err := root.Find([]string{"task", verb})
		if err != nil {
			t.Fatal(err)
		}
		if cmd.ValidateArgs([]string{""}) == nil || cmd.ValidateArgs([]string{"fee"}) != nil {
			t.Errorf("task %s must refuse an empty slug, and take any other", verb)
		}
	}
}
