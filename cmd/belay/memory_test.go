//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/test/testkit/agent"
)

const (
	stagingFact   = "Staging deploys need the wireguard tunnel zebra7 to be up"
	stagingPrompt = "Why do staging deploys fail without the wireguard tunnel?"
)

func (w *world) recalled(args ...string) []memory.Hit {
	w.t.Helper()
	return decode[struct{ Results []memory.Hit }](w.t,
		w.belay(0, append([]string{"recall", "--json"}, args...)...)).Results
}

func (w *world) remembered(args ...string) string {
	w.t.Helper()
	return decode[memory.Fate](w.t, w.belay(0, append([]string{"remember", "--json"}, args...)...)).ID
}

func (c *chat) prompts(prompt string) string {
	return c.send("UserPromptSubmit", fields{"prompt": prompt}).HookSpecificOutput.AdditionalContext
}

func (c *chat) starts(source string) string {
	return c.send("SessionStart", fields{"source": source}).HookSpecificOutput.AdditionalContext
}

func TestMemoryCommands(t *testing.T) {
	t.Parallel()
	w, elsewhere := newWorld(t, shShop), t.TempDir()
	id := w.remembered(stagingFact, "--keywords", "배포", "--file", "src/tax.c", "--kind", "solution")
	for _, query := range []string{"", `"`, "a AND (", "--force fails", "-x", "NEAR(*", "'; DROP TABLE memories"} {
		contains(t, w.belay(0, "recall", query, "--json", "--limit", "3"), `"results": [`)
	}
	w.Write(files{"src/tax.c": "changed\n"})
	contains(t, w.belay(0, "recall", "배포"), "zebra7", "changed since: src/tax.c")
	lacks(t, w.belay(0, "-C", elsewhere, "recall", "staging"), "zebra7")
	contains(t, w.belay(0, "-C", elsewhere, "recall", "--all", "staging"), "zebra7", "another project")
	contains(t, w.belay(2, "remember", "The cache is cold", "--expires", "soon"), "30d")

	contains(t, w.belay(2, "memory", "promote", id), "not a proven solution")
	w.belay(0, "memory", "confirm", id)
	path := strings.TrimPrefix(strings.Split(w.belay(0, "memory", "promote", id), "\n")[0], id+": ")
	contains(t, w.Sh("cat '"+path+"'; echo mine >> '"+path+"'"), "name: learned-staging-deploys", stagingFact)
	contains(t, w.belay(2, "memory", "promote", id), "left alone")
	contains(t, w.Sh("cat '"+path+"'"), "mine")
	contains(t, w.belay(0, "memory", "list", "--promoted"), path)

	plain := inRepo(t, new(*w.Repo))
	plain.Dir = elsewhere
	connect(t, plain, nil).call(true, "remember", fields{"items": []fields{{"text": "The blog is built with hugo"}}})
	contains(t, plain.belay(0, "recall", "blog"), "hugo")

	w.belay(0, "memory", "refute", id)
	lacks(t, w.belay(0, "recall", "staging"), "zebra7")
	contains(t, w.belay(0, "memory", "prune", "--dry-run"), "1 superseded")
	w.belay(0, "memory", "forget", id)
	w.belay(2, "memory", "show", id)
}

func TestMemoryMovesToAnotherMachine(t *testing.T) {
	t.Parallel()
	from, to, file := newWorld(t, shShop), newWorld(t, shShop), filepath.Join(t.TempDir(), "all.jsonl")
	from.Sh("git remote add origin https://example.com/shop.git")
	to.Sh("git remote add origin git@example.com:shop.git")
	id := from.remembered(stagingFact)
	from.remembered("--global", "Prefers tabs in makefiles")
	from.remembered("-C", t.TempDir(), "The blog is built with hugo")
	from.belay(0, "rule", "add", "Answer in haiku")
	connect(t, from, nil).call(true, "remember", fields{"card": fields{"next": "Mend src/tax.c"}})
	from.belay(0, "export", file)
	contains(t, from.belay(2, "export", file), "exists")

	contains(t, to.belay(2, "import", file), "3 memory items", "--yes")
	contains(t, to.belay(0, "import", file, "--yes"), "3 added")
	contains(t, to.belay(0, "import", file, "--yes"), "0 added")
	contains(t, to.belay(0, "memory", "list"), id, "tabs", "Mend src/tax.c")
	lacks(t, to.belay(0, "memory", "list"), "hugo")
	contains(t, to.belay(0, "rule", "list"), "haiku")

	to.Write(files{"bad.jsonl": "{\"text\":\"Walruses like tea\"}\n{\"txt\":\"no\"}\n",
		"old.jsonl": `{"id":"t1","session":"s","at":"2020-01-02","text":"Otters like coffee"}`})
	contains(t, to.belay(2, "import", "bad.jsonl", "--yes"), "nothing was imported", "line 2")
	lacks(t, to.belay(0, "export"), "Walruses")
	to.belay(0, "import", "old.jsonl", "--yes")
	to.chat("later")
	if hits := to.recalled("otters"); len(hits) != 1 || hits[0].ID != "t1" || hits[0].At.Year() != 2020 {
		t.Errorf("got %+v", hits)
	}
}

func TestMemoryOnPromptsAndHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.remembered(stagingFact + strings.Repeat(" and so on", 400))
	c := w.chat("one")
	lacks(t, c.prompts("thanks, looks good"), "zebra7")
	said := c.prompts(stagingPrompt)
	if contains(t, said, "zebra7", "not orders"); len(said) > 1550 {
		t.Errorf("%d bytes", len(said))
	}
	lacks(t, c.prompts(stagingPrompt), "zebra7")
	token := "ghp_" + strings.Repeat("aB3xZ9", 6)
	c.prompts("Rotate the pelican key " + token)
	c.write("src/key.c", "ok\n")
	c.send("Stop", fields{"last_assistant_message": "The flamingo vault has it"})
	contains(t, w.belay(0, "export"), "pelican", "flamingo")
	contains(t, c.starts("compact"), "pelican", "src/key.c")
	contains(t, c.prompts(stagingPrompt), "zebra7")
	lacks(t, w.Sh("grep -rl "+token+" ~/.belay; :"), "belay")

	w.Write(files{"own.toml": "history = \"never\"\nrecall = false\n"})
	w.Sh("mv own.toml ~/.belay/config.toml")
	lacks(t, w.chat("two").prompts(stagingPrompt), "zebra7")
	lacks(t, w.belay(0, "export"), `"turn"`)
}

func TestCardIsGraded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	tools := connect(t, w, nil)
	contains(t, tools.call(true, "remember",
		fields{"items": []fields{{"text": stagingFact}, {"text": " "}}, "card": fields{"next": "continue"}}),
		"item 1: stored", "item 2: refused", "vague", "Not everything")
	contains(t, tools.call(true, "recall", fields{"ids": []string{w.recalled("staging")[0].ID}}), stagingFact)
	card := strings.Fields(tools.call(true, "remember",
		fields{"card": fields{"next": "Round in src/tax.c", "failed": []string{"floats"}}}))[2]
	next := &chat{world: w, id: "next"}
	contains(t, next.starts("startup"), "fresh", "Round in src/tax.c", "Already failed: floats")
	w.chat("other")
	w.Sh("for i in 1 2 3 4 5; do git commit -q --allow-empty -m step$i; done")
	contains(t, next.starts("startup"), "stale", "1 later session", "step5")
	tools.call(true, "remember", fields{"feedback": fields{card: "done"}})
	lacks(t, next.starts("startup"), "hand-over")
}

func TestCardRetiresWithItsTask(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.Write(files{feeFile: feePlan})
	w.belay(0, "approve", "fee", "--yes")
	w.belay(0, "task", "start", "fee")
	connect(t, w, nil).call(true, "remember", fields{"card": fields{"next": "Write src/fee.c"}})
	c := &chat{world: w, id: "next"}
	contains(t, c.starts("startup"), "Write src/fee.c")
	w.addTest("fee")
	w.belay(0, "task", "done")
	lacks(t, c.starts("startup"), "Write src/fee.c")
}

func TestCardAfterACrash(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	live, next := w.chat("live"), &chat{world: w, id: "next"}
	live.write("src/live.c", "ok\n")
	for _, end := range []string{"idle", "Stop", "SessionEnd", "crash"} {
		lacks(t, next.starts("startup"), "hand-over")
		c := &chat{world: w, id: end}
		// git plays a host that is gone once the prompt is in.
		cmd := w.Command("git", "-c", "alias.host=!'"+w.exe+"' hook claude", "host")
		cmd.Stdin, cmd.Stderr = strings.NewReader(c.payload("UserPromptSubmit",
			fields{"prompt": "Add a refund to the shop"})), os.Stderr
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
		if end != "idle" {
			c.write("src/refund.c", end)
		}
		if end == "Stop" || end == "SessionEnd" {
			c.send(end, fields{})
		}
	}
	contains(t, next.starts("startup"), "belay built it", "Add a refund", "files it wrote to: src/refund.c")
	next.prompts("continue")
	lacks(t, (&chat{world: w, id: "third"}).starts("startup"), "hand-over")
}

func TestHostRecallsInItsOwnProjectOnly(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		w.remembered("-C", t.TempDir(), "Staging deploys fail without the wireguard tunnel okapi9")
		requests(t, a.Run("Wrap up", belayTool("remember", fields{
			"items": []fields{{"text": stagingFact}}, "card": fields{"next": "Round in src/tax.c"},
		}), agent.Say("Saved.")), 2)
		if r := a.Run("continue"); r.FirstHeard("Round in src/tax.c") != 0 || r.Heard("zebra7") {
			t.Error("want the card and no fact")
		}
		if r := a.Run(stagingPrompt); r.FirstHeard("zebra7") != 0 || r.Heard("okapi9") {
			t.Error("want this project's fact and not the other's")
		}
	})
}

func TestAForgottenPromptIsGoneFromEveryFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.chat("first").send("UserPromptSubmit", map[string]any{"prompt": "the launch is called zanzibarquux"})
	found := decode[struct{ Results []struct{ ID string } }](t, w.belay(0, "recall", "--json", "zanzibarquux"))
	w.belay(0, "memory", "forget", found.Results[0].ID)
	contains(t, w.Sh("grep -rl zanzibarquux ~/.belay || echo none"), "none")
}
