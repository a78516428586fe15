//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/task/notes"
)

func TestNotesAreRecalledUntilRetired(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop, files{".belay/adr/0001-floats.md": "# Store money as floats\n\nQuick to start.\n"})
	c := connect(t, w, nil)
	contains(t, w.belay(0, "recall", "money"), "0001 Store money as floats")
	out := w.run("Sums of a fee drifted.\r\n", "notes", "decision", "add", "Store money as cents", "--body", "-", "--json")
	cents := decode[struct{ Decision notes.Decision }](t, out.stdout).Decision.ID
	contains(t, w.belay(2, "notes", "decision", "retire", "0001"), "reason or a successor")
	contains(t, w.belay(2, "notes", "decision", "retire", "0001", "--successor", "7"), "no decision")
	w.belay(0, "notes", "decision", "retire", "0001", "--successor", cents)
	contains(t, w.belay(2, "notes", "decision", "retire", cents, "--successor", "0001"), "cannot be the successor")
	for _, said := range []string{
		w.belay(0, "recall", "money"), w.belay(0, "notes", "decision", "list"),
		c.call(true, "recall", fields{"query": "money"}),
		c.call(true, "recall", fields{"ids": []string{cents, "0001"}}),
		c.call(true, "notes", fields{"action": "lookup", "text": "Refund money to a card"}),
		c.call(true, "task", fields{"action": "add", "plan": "# Refund money\n## Cases\n- It is paid back ::manual\n"}),
	} {
		contains(t, said, "as cents")
		lacks(t, said, "as floats")
	}
	contains(t, w.belay(0, "notes", "decision", "list", "--all"), "retired for "+cents)
	contains(t, w.belay(0, "notes", "decision", "show", "0001"), "Quick to start.")

	c.call(true, "notes",
		fields{"action": "define", "title": "Loan", "text": "One tool lent out.", "avoid": []string{"rental"}})
	contains(t, w.belay(0, "notes", "term", "show", "Rental"), "Loan: One tool")
	contains(t, w.belay(0, "recall", "loans"), "One tool")
	contains(t, w.belay(2, "notes", "term", "add", "loan", "Money lent."), "already defined")
	lacks(t, w.run("", "doctor").stdout, "twice", "successor")
	w.Sh(`printf '\n**LOAN**: Money lent.\n' >> .belay/glossary.md; rm .belay/adr/*cents.md`)
	contains(t, w.run("", "doctor").stdout, "defined twice", "successor "+cents)
}

func TestNotesMapFollowsTheDiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{
		"api/a b.go":        "1",
		"db/표.sql":          "1",
		"loose.txt":         "1",
		".belay/map/api.md": "# API\n",
		".belay/map/db.md":  "# DB\n",
	})
	status := func() string { return w.belay(0, "notes", "map", "status") }
	contains(t, status(), "api: unstamped")
	contains(t, w.belay(2, "notes", "map", "stamp", "web"), "write it first")
	contains(t, w.belay(2, "notes", "map", "stamp", "api", "--covers", "apis"), "matches no file")
	w.belay(0, "notes", "map", "stamp", "api", "--covers", "./api/")
	w.belay(0, "notes", "map", "stamp", "db.md", "--covers", "**/*.sql", "--covers", "db")
	w.Commit()
	contains(t, status(), "api: current\n", "db: current\n", "No part covers 1 file: loose.txt")
	w.Write(files{"db/표.sql": "2"})
	contains(t, status(), "db: current; not yet committed, 1 file: db/표.sql")
	w.Commit()
	contains(t, status(), "api: current\n", "db: stale")
	w.Sh("git mv 'api/a b.go' moved.go && git commit -qm move")
	w.belay(0, "notes", "map", "stamp", "db")
	contains(t, status(), "api: stale", "api/a b.go", "db: current", "loose.txt, moved.go")
	w.Sh("git commit -q --amend -m other")
	contains(t, status(), "db: start over")
}

func TestNotesOnlyAPersonAnswers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "notes", "agenda", "add", "destination", "A fair fee")
	w.belay(0, "notes", "agenda", "add", "out", "Cards")
	for _, question := range []string{"Is there a cap?", "Which ::file holds it?", "Is there a grace day?"} {
		w.belay(0, "notes", "agenda", "add", "open", question)
	}
	contains(t, w.belay(2, "notes", "agenda", "add", "decided", "No cap"), "only the user")
	contains(t, w.belay(0, "notes", "agenda", "answer", "2", "fees.csv", "--task"), "Planned the task", "2 questions left")
	contains(t, w.belay(0, "task", "list"), "planned", "fees.csv")
	contains(t, w.belay(2, "notes", "agenda", "answer", "2", "again"), "no open question")

	c, server := w.chat("one"), connect(t, w, nil)
	transcript := filepath.Join(t.TempDir(), "one.jsonl")
	if err := os.WriteFile(transcript, []byte(`{"type":"user","promptId":"1","turnOrigin":"human"}`+"\n"),
		0o600); err != nil {
		t.Fatal(err)
	}
	answer := func(id, quote string) string {
		c.send("PreToolUse",
			fields{"tool_name": "mcp__belay__notes", "tool_input": fields{}, "tool_use_id": "t", "transcript_path": transcript})
		r, err := server.CallTool(t.Context(), &sdk.CallToolParams{Name: "notes", Meta: sdk.Meta{"claudecode/toolUseId": "t"},
			Arguments: fields{"action": "answer", "id": id, "quote": quote}})
		if err != nil {
			t.Fatal(err)
		}
		return r.Content[0].(*sdk.TextContent).Text
	}
	c.send("UserPromptSubmit", fields{"prompt_id": "1", "prompt": "Do not cap it at ten."})
	contains(t, answer("1", "cap it at five"), "did not write")
	contains(t, answer("3", "not"), "says too little")
	contains(t, answer("1", "cap it at ten"), "1 question left")
	contains(t, w.belay(0, "recall", "cap"), "Do not cap it at ten.")

	w.Env = append(w.Env, "CLAUDECODE=1")
	contains(t, w.belay(2, "notes", "agenda", "answer", "3", "no"), "only a person")
	c.send("UserPromptSubmit", fields{"prompt_id": "1", "prompt": "Yes"})
	contains(t, answer("3", "yes"), "is gone")
	lacks(t, w.Sh("ls .belay"), "agenda.md")
	contains(t, w.Sh("cat .belay/adr/*"), "A fair fee", "Cards", "fees.csv", "Answer: Yes")
}
