//go:build unix

package memory_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestHistoryOutlastsABusyStore(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*scenario.Chat){
		"a prompt":  func(c *scenario.Chat) { c.Prompt() },
		"a session": func(c *scenario.Chat) { c.Begin() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, db := worldWithVPN(t)
			chat := w.Chat("one")
			testkit.NoError(t, db.Tx(func(*sql.Tx) error {
				asked := chat.Send("UserPromptSubmit", map[string]any{
					"prompt": "Staging needs the VPN? Always ask the pelican. DB_PASSWORD=hunter2hunter2",
				})
				answered := chat.Send("Stop", map[string]any{"last_assistant_message": "The heron knows."})
				if said := asked.SystemMessage + answered.SystemMessage; said != "" {
					t.Errorf("the user is told: %s", said)
				}
				return nil
			}))
			scenario.Lacks(t, w.Sh("cat "+scenario.BelayHome+"/late/*"), "hunter2")
			// As if the writer that takes them in were killed before it removed the files.
			w.Sh("cp -r " + scenario.BelayHome + "/late ~/late")
			next(chat)
			w.Sh("cp ~/late/* " + scenario.BelayHome + "/late")
			next(chat)
			var order string
			testkit.NoError(t, db.QueryRow(`SELECT group_concat(detail ->> 'role', ' ' ORDER BY key) FROM memories
				WHERE text LIKE '%pelican%' OR text LIKE '%heron%'`).Scan(&order))
			if order != "user assistant" {
				t.Errorf("the turns are stored as %q", order)
			}
			scenario.Contains(t, w.Belay(0, "recall", "heron"), "The heron knows.")
			if left, _ := filepath.Glob(filepath.Join(db.LateDir(), "*")); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
		})
	}
}
