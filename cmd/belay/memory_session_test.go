//go:build unix

package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/test/testkit/agent"
)

// talks sends n prompts, and returns all that the user was told.
func (c *chat) talks(n int) (told string) {
	for i := range n {
		told += c.send("UserPromptSubmit", fields{"prompt": fmt.Sprintf("step %d of %s", i, c.id)}).SystemMessage
	}
	return told
}

func (w *world) opens(id string) reply {
	return (&chat{world: w, id: id}).send("SessionStart", fields{"source": "startup"})
}

func TestALongSessionIsOfferedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	tools := connect(t, w, nil)
	short, wrapped, long := &chat{world: w, id: "short"}, &chat{world: w, id: "wrapped"}, &chat{world: w, id: "long"}
	short.talks(19)
	short.send("SessionEnd", fields{})
	wrapped.talks(20)
	wrapped.send("PreToolUse", fields{"tool_name": "mcp__belay__remember", "tool_input": fields{}, "tool_use_id": "t"})
	if _, err := tools.CallTool(t.Context(),
		&sdk.CallToolParams{Name: "remember", Meta: sdk.Meta{"claudecode/toolUseId": "t"},
			Arguments: fields{"items": []fields{{"text": stagingFact}}}}); err != nil {
		t.Fatal(err)
	}
	wrapped.send("SessionEnd", fields{})
	if told := long.talks(49); told != "" {
		t.Errorf("too early: %s", told)
	}
	contains(t, long.talks(1), "long (50 prompts)", "/compact")
	lacks(t, long.talks(1), "long")
	lacks(t, w.opens("beside").SystemMessage, "wrap")

	long.send("SessionEnd", fields{})
	first := w.opens("next")
	contains(t, first.SystemMessage, "51 prompts and no wrap-up")
	id := regexp.MustCompile(`session-\w+`).FindString(first.HookSpecificOutput.AdditionalContext)
	said := tools.call(true, "recall", fields{"ids": []string{id}})
	contains(t, said, "user: step 0 of long", "step 48 of long")
	lacks(t, said, "of short")
	lacks(t, w.belay(2, "-C", t.TempDir(), "memory", "show", id), "step")
	lacks(t, w.opens("third").SystemMessage, "wrap")
	contains(t, w.belay(0, "memory", "brief"), id, "The user asked: step 48 of long")
	contains(t, w.belay(0, "memory", "stats"), "1 fact, 0 solutions", "90 turns")
	contains(t, tools.call(true, "recall", fields{}), "1 fact", "zebra7")
}

func TestAHabitIsOfferedAndNeverSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	for i, said := range []string{"never add comments", "Mend the tax. Do not add comments.", "Don't add comments"} {
		lacks(t, w.opens(fmt.Sprint(i)).SystemMessage, "rule")
		(&chat{world: w, id: fmt.Sprint(i)}).prompts(said)
	}
	r := w.opens("next")
	contains(t, r.SystemMessage, "“Don't add comments” in 3 sessions")
	lacks(t, r.HookSpecificOutput.AdditionalContext, "comments")
	lacks(t, w.opens("later").SystemMessage, "comments")
	contains(t, w.belay(0, "rule", "list"), "no rules", "in 3 sessions")
	_, args, _ := strings.Cut(r.SystemMessage, "belay rule add")
	w.addRule(strings.Split(strings.TrimSpace(w.Sh(`printf '%s\n'`+args)), "\n")...)
	list := w.belay(0, "rule", "list")
	contains(t, list, "Don't add comments", "this project")
	lacks(t, list, "in 3 sessions")
}

func TestHostSaysWhenTheContextIsLong(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		nudged := func() string { return w.Sh("ls ~/.belay/sessions/*/") }
		a.Run("Hello", agent.Say("Hello.").Usage(1000, 5, 20_000))
		a.Resume("More", agent.Say("More.").Usage(1000, 5, map[string]int{"claude": 152_000, "codex": 205_000}[a.Host]))
		lacks(t, nudged(), "nudged")
		r := a.Resume("Again", agent.Say("Again."))
		contains(t, nudged(), "nudged")
		if a.Host == "claude" { // codex exec prints no notices
			contains(t, r.Stdout, "153k tokens of context")
		}
	})
}

func TestTrustFollowsThePermissionMode(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.addRule("Indent with tabs")
	c := w.chat("one")
	in := func(mode string) string {
		return c.send("UserPromptSubmit",
			fields{"prompt": "go on", "permission_mode": mode}).HookSpecificOutput.AdditionalContext
	}
	lacks(t, in("bypassPermissions"), "belay")
	w.belay(0, "profile", "--autonomy", "independent")
	contains(t, in("bypassPermissions"), "runs tools unasked", "Still ask before what cannot be undone")
	lacks(t, in("bypassPermissions"), "belay")
	contains(t, in("plan"), "change nothing", "No longer in force:\n- The host runs tools")
	contains(t, c.starts("compact"), "change nothing")
	contains(t, in("default"), "No longer in force:\n- The host is in plan mode")
	if c.send("PreToolUse",
		fields{"tool_name": "Bash", "tool_input": fields{"command": "git push --force origin main"}, "tool_use_id": "1",
			"permission_mode": "bypassPermissions"}).HookSpecificOutput.PermissionDecision == "" {
		t.Error("the mode loosened the guard")
	}
}

func TestHostGivesItsPermissionMode(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		w.belay(0, "profile", "--autonomy", "ask")
		a.Args = map[string][]string{
			"claude": {"--permission-mode", "acceptEdits"}, "codex": {"-c", `approval_policy="never"`},
		}[a.Host]
		if r := a.Run("Hello"); r.FirstHeard("within the request need no confirmation") != 0 {
			t.Error("the model did not hear of the mode:", w.Sh("cat ~/.belay/sessions/*/rules"))
		}
	})
}

func TestRulesAndFactsSayHowSureTheyAre(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	old := w.addRule("Use npm", "--category", "Workflow")
	w.addRule("Use bun", "--replaces", old, "--confidence", "low")
	w.addRule("Be terse", "--category", "voice")
	contains(t, w.belay(2, "rule", "add", "Be kind", "--category", "mood"), "workflow, code")
	contains(t, w.belay(2, "rule", "add", "Be kind", "--confidence", "0.9"), "low, medium or high")
	list := w.belay(0, "rule", "list", "--category", "workflow")
	contains(t, list, "workflow, in place of "+old+"; low confidence")
	lacks(t, list, "terse")
	contains(t, w.opens("one").HookSpecificOutput.AdditionalContext, "(tentative) Use bun")
	w.addRule("use bun")
	contains(t, w.opens("two").HookSpecificOutput.AdditionalContext, "(firm) Use bun")

	id, token := w.remembered(stagingFact, "--verified-by", "wg show"), "ghp_"+strings.Repeat("aB3xZ9", 6)
	contains(t, w.belay(0, "memory", "show", id), "Verified by: wg show")
	w.belay(0, "memory", "doubt", id, "--verified-by", "it once worked with "+token)
	shown := w.belay(0, "memory", "show", id)
	contains(t, shown, "in doubt", "it once worked", "(ambiguous on ")
	lacks(t, shown, token)
	lacks(t, w.chat("three").prompts(stagingPrompt), "zebra7")
	connect(t, w, nil).call(true, "remember", fields{"feedback": fields{id: "Confirmed: curl gave 200"}})
	contains(t, w.belay(0, "memory", "show", id), "curl gave 200 (confirmed on ")
	contains(t, w.chat("four").prompts(stagingPrompt), "zebra7")
}

func TestWhatWasForgottenIsNotImportedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.remembered("Walruses like tea")
	w.Write(files{"in.jsonl": `{"text":"walruses like tea."}
{"id":"f1","text":"Otters like coffee"}
{"session":"s","text":"Herons like milk"}
{"type":"card","next":"Feed src/tax.c"}
{"text":"Badgers like cocoa"}`})
	w.belay(0, "import", "in.jsonl", "--yes")
	card := regexp.MustCompile(`card-\w+`).FindString(w.belay(0, "memory", "list"))
	w.belay(0, "memory", "forget", "f1", card, w.recalled("walruses")[0].ID, w.recalled("herons")[0].ID)
	contains(t, w.belay(0, "import", "in.jsonl", "--yes"), "0 added", "1 already here", "Left out 4 items")
	lacks(t, w.belay(0, "export"), "alruses", "Otters", "Herons", "Feed")
	w.remembered("Otters like coffee")
	contains(t, w.belay(0, "recall", "otters"), "coffee")
}

func TestAnotherToolsForgottenNoteStaysOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{".forge/retro/260101-101010-old.md": "Lock the walrus row first.\n"})
	w.belay(0, "import", ".", "--yes")
	w.belay(0, "memory", "forget", w.recalled("walrus")[0].ID)
	contains(t, w.belay(0, "import", ".", "--yes"), "Left out 1 item")
	lacks(t, w.belay(0, "export"), "walrus")
}

func TestACardMeetsLaterWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	tools := connect(t, w, nil)
	contains(t, tools.call(true, "remember",
		fields{"card": fields{"next": "1. Fix src/tax.c 2. Write docs 3. Release"}}), "bundled")
	tools.call(true, "remember", fields{"card": fields{"next": "Round in src/tax.c."}})
	lacks(t, w.opens("zero").HookSpecificOutput.AdditionalContext, "This card is")
	w.chat("one")
	w.chat("two")
	three := w.chat("three")
	three.prompts("Move the tax code")
	three.write("src/vat.c", "ok\n")
	w.Sh("git rm -q src/tax.c && git commit -qm move")
	contains(t, w.opens("four").HookSpecificOutput.AdditionalContext, "stale",
		"contradicted: later commits removed or moved src/tax.c",
		"unchecked", "last asked: Move the tax code (reported changes: src/vat.c)", "no change is on record")
}
