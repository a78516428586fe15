//go:build unix

package memory_test

import (
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/belay/belay/internal/task/notes"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestNotesAreRecalledUntilRetired(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop,
		testkit.Files{".belay/adr/0001-floats.md": "# Store money as floats\n\nQuick to start.\n"})
	c := scenario.Connect(t, w, nil)
	scenario.Contains(t, w.Belay(0, "recall", "money"), "0001 Store money as floats")
	out := w.Run("Sums of a fee drifted.\r\n", "notes", "decision", "add", "Store money as cents", "--body", "-", "--json")
	cents := scenario.Decode[struct{ Decision notes.Decision }](t, out.Stdout).Decision.ID
	scenario.Contains(t, w.Belay(2, "notes", "decision", "retire", "0001"), "reason or a successor")
	scenario.Contains(t, w.Belay(2, "notes", "decision", "retire", "0001", "--successor", "7"), "no decision")
	w.Belay(0, "notes", "decision", "retire", "0001", "--successor", cents)
	scenario.Contains(t, w.Belay(2, "notes", "decision", "retire", cents, "--successor", "0001"),
		"cannot be the successor")
	for _, said := range []string{
		w.Belay(0, "recall", "money"), w.Belay(0, "notes", "decision", "list"),
		c.Call(true, "recall", scenario.Fields{"query": "money"}),
		c.Call(true, "recall", scenario.Fields{"ids": []string{cents, "0001"}}),
		c.Call(true, "notes", scenario.Fields{"action": "lookup", "text": "Refund money to a card"}),
		c.Call(true, "task",
			scenario.Fields{"action": "add", "plan": "# Refund money\n## Cases\n- It is paid back ::manual\n"}),
	} {
		scenario.Contains(t, said, "as cents")
		scenario.Lacks(t, said, "as floats")
	}
	scenario.Contains(t, w.Belay(0, "notes", "decision", "list", "--all"), "retired for "+cents)
	scenario.Contains(t, w.Belay(0, "notes", "decision", "show", "0001"), "Quick to start.")

	c.Call(true, "notes",
		scenario.Fields{"action": "define", "title": "Loan", "text": "One tool lent out.", "avoid": []string{"rental"}})
	scenario.Contains(t, w.Belay(0, "notes", "term", "show", "Rental"), "Loan: One tool")
	scenario.Contains(t, w.Belay(0, "recall", "loans"), "One tool")
	scenario.Contains(t, w.Belay(2, "notes", "term", "add", "loan", "Money lent."), "already defined")
	scenario.Lacks(t, w.Run("", "doctor").Stdout, "twice", "successor")
	w.Sh(`printf '\n**LOAN**: Money lent.\n' >> .belay/glossary.md; rm .belay/adr/*cents.md`)
	scenario.Contains(t, w.Run("", "doctor").Stdout, "defined twice", "successor "+cents)
}

func TestNotesMapFollowsTheDiff(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, testkit.Files{
		"api/a b.go":        "1",
		"db/표.sql":          "1",
		"loose.txt":         "1",
		".belay/map/api.md": "# API\n",
		".belay/map/db.md":  "# DB\n",
	})
	status := func() string { return w.Belay(0, "notes", "map", "status") }
	scenario.Contains(t, status(), "api: unstamped")
	scenario.Contains(t, w.Belay(2, "notes", "map", "stamp", "web"), "write it first")
	scenario.Contains(t, w.Belay(2, "notes", "map", "stamp", "api", "--covers", "apis"), "matches no file")
	w.Belay(0, "notes", "map", "stamp", "api", "--covers", "./api/")
	w.Belay(0, "notes", "map", "stamp", "db.md", "--covers", "**/*.sql", "--covers", "db")
	w.Commit()
	scenario.Contains(t, status(), "api: current\n", "db: current\n", "No part covers 1 file: loose.txt")
	w.Write(testkit.Files{"db/표.sql": "2"})
	scenario.Contains(t, status(), "db: current; not yet committed, 1 file: db/표.sql")
	w.Commit()
	scenario.Contains(t, status(), "api: current\n", "db: stale")
	w.Sh("git mv 'api/a b.go' moved.go && git commit -qm move")
	w.Belay(0, "notes", "map", "stamp", "db")
	scenario.Contains(t, status(), "api: stale", "api/a b.go", "db: current", "loose.txt, moved.go")
	w.Sh("git commit -q --amend -m other")
	scenario.Contains(t, status(), "db: start over")
}

func TestNotesOnlyAPersonAnswers(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "notes", "agenda", "add", "destination", "A fair fee")
	w.Belay(0, "notes", "agenda", "add", "out", "Cards")
	for _, question := range []string{"Is there a cap?", "Which ::file holds it?", "Is there a grace day?"} {
		w.Belay(0, "notes", "agenda", "add", "open", question)
	}
	scenario.Contains(t, w.Belay(2, "notes", "agenda", "add", "decided", "No cap"), "only the user")
	scenario.Contains(t, w.Belay(0, "notes", "agenda", "answer", "2", "fees.csv", "--task"), "Planned the task",
		"2 questions left")
	scenario.Contains(t, w.Belay(0, "task", "list"), "planned", "fees.csv")
	scenario.Contains(t, w.Belay(2, "notes", "agenda", "answer", "2", "again"), "no open question")

	c, server := w.Chat("one"), scenario.Connect(t, w, nil)
	transcript := filepath.Join(t.TempDir(), "one.jsonl")
	if err := os.WriteFile(transcript, []byte(`{"type":"user","promptId":"1","turnOrigin":"human"}`+"\n"),
		0o600); err != nil {
		t.Fatal(err)
	}
	answer := func(id, quote string) string {
		c.Send("PreToolUse",
			scenario.Fields{"tool_name": "mcp__belay__notes", "tool_input": scenario.Fields{}, "tool_use_id": "t",
				"transcript_path": transcript})
		r, err := server.CallTool(t.Context(), &sdk.CallToolParams{Name: "notes", Meta: sdk.Meta{"claudecode/toolUseId": "t"},
			Arguments: scenario.Fields{"action": "answer", "id": id, "quote": quote}})
		if err != nil {
			t.Fatal(err)
		}
		return r.Content[0].(*sdk.TextContent).Text
	}
	c.Send("UserPromptSubmit", scenario.Fields{"prompt_id": "1", "prompt": "Do not cap it at ten."})
	scenario.Contains(t, answer("1", "cap it at five"), "did not write")
	scenario.Contains(t, answer("3", "not"), "says too little")
	scenario.Contains(t, answer("1", "cap it at ten"), "1 question left")
	scenario.Contains(t, w.Belay(0, "recall", "cap"), "Do not cap it at ten.")

	w.Env = append(w.Env, "CLAUDECODE=1")
	scenario.Contains(t, w.Belay(2, "notes", "agenda", "answer", "3", "no"), "only a person")
	c.Send("UserPromptSubmit", scenario.Fields{"prompt_id": "1", "prompt": "Yes"})
	scenario.Contains(t, answer("3", "yes"), "is gone")
	scenario.Lacks(t, w.Sh("ls .belay"), "agenda.md")
	scenario.Contains(t, w.Sh("cat .belay/adr/*"), "A fair fee", "Cards", "fees.csv", "Answer: Yes")
}
