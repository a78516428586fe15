//go:build unix

package memory_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// talks sends n prompts, and returns all that the user was told.
func talks(c *scenario.Chat, n int) (told string) {
	for i := range n {
		told += c.Send("UserPromptSubmit", scenario.Fields{"prompt": fmt.Sprintf("step %d of %s", i, c.ID)}).SystemMessage
	}
	return told
}

func opens(w *scenario.World, id string) scenario.Reply {
	return (&scenario.Chat{World: w, ID: id}).Send("SessionStart", scenario.Fields{"source": "startup"})
}

func TestALongSessionIsOfferedOnce(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	tools := scenario.Connect(t, w, nil)
	short := &scenario.Chat{World: w, ID: "short"}
	wrapped := &scenario.Chat{World: w, ID: "wrapped"}
	long := &scenario.Chat{World: w, ID: "long"}
	talks(short, 19)
	short.Send("SessionEnd", scenario.Fields{})
	talks(wrapped, 20)
	wrapped.Send("PreToolUse",
		scenario.Fields{"tool_name": "mcp__belay__remember", "tool_input": scenario.Fields{}, "tool_use_id": "t"})
	if _, err := tools.CallTool(t.Context(),
		&sdk.CallToolParams{Name: "remember", Meta: sdk.Meta{"claudecode/toolUseId": "t"},
			Arguments: scenario.Fields{"items": []scenario.Fields{{"text": stagingFact}}}}); err != nil {
		t.Fatal(err)
	}
	wrapped.Send("SessionEnd", scenario.Fields{})
	if told := talks(long, 49); told != "" {
		t.Errorf("too early: %s", told)
	}
	scenario.Contains(t, talks(long, 1), "long (50 prompts)", "/compact")
	scenario.Lacks(t, talks(long, 1), "long")
	scenario.Lacks(t, opens(w, "beside").SystemMessage, "wrap")

	long.Send("SessionEnd", scenario.Fields{})
	first := opens(w, "next")
	scenario.Contains(t, first.SystemMessage, "51 prompts and no wrap-up")
	id := regexp.MustCompile(`session-\w+`).FindString(first.HookSpecificOutput.AdditionalContext)
	said := tools.Call(true, "recall", scenario.Fields{"ids": []string{id}})
	scenario.Contains(t, said, "user: step 0 of long", "step 48 of long")
	scenario.Lacks(t, said, "of short")
	scenario.Lacks(t, w.Belay(2, "-C", t.TempDir(), "memory", "show", id), "step")
	scenario.Lacks(t, opens(w, "third").SystemMessage, "wrap")
	scenario.Contains(t, w.Belay(0, "memory", "brief"), id, "The user asked: step 48 of long")
	scenario.Contains(t, w.Belay(0, "memory", "stats"), "1 fact, 0 solutions", "90 turns")
	scenario.Contains(t, tools.Call(true, "recall", scenario.Fields{}), "1 fact", "zebra7")
}

func TestAHabitIsOfferedAndNeverSaved(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	for i, said := range []string{"never add comments", "Mend the tax. Do not add comments.", "Don't add comments"} {
		scenario.Lacks(t, opens(w, fmt.Sprint(i)).SystemMessage, "rule")
		(&scenario.Chat{World: w, ID: fmt.Sprint(i)}).Prompts(said)
	}
	r := opens(w, "next")
	scenario.Contains(t, r.SystemMessage, "“Don't add comments” in 3 sessions")
	scenario.Lacks(t, r.HookSpecificOutput.AdditionalContext, "comments")
	scenario.Lacks(t, opens(w, "later").SystemMessage, "comments")
	scenario.Contains(t, w.Belay(0, "rule", "list"), "no rules", "in 3 sessions")
	_, args, _ := strings.Cut(r.SystemMessage, "belay rule add")
	w.AddRule(strings.Split(strings.TrimSpace(w.Sh(`printf '%s\n'`+args)), "\n")...)
	list := w.Belay(0, "rule", "list")
	scenario.Contains(t, list, "Don't add comments", "this project")
	scenario.Lacks(t, list, "in 3 sessions")
}

func TestHostSaysWhenTheContextIsLong(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		nudged := func() string { return w.Sh("ls ~/.belay/sessions/*/") }
		a.Run("Hello", agent.Say("Hello.").Usage(1000, 5, 20_000))
		a.Resume("More", agent.Say("More.").Usage(1000, 5, map[string]int{"claude": 152_000, "codex": 205_000}[a.Host]))
		scenario.Lacks(t, nudged(), "nudged")
		r := a.Resume("Again", agent.Say("Again."))
		scenario.Contains(t, nudged(), "nudged")
		if a.Host == "claude" { // codex exec prints no notices
			scenario.Contains(t, r.Stdout, "153k tokens of context")
		}
	})
}

func TestTrustFollowsThePermissionMode(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.AddRule("Indent with tabs")
	c := w.Chat("one")
	in := func(mode string) string {
		return c.Send("UserPromptSubmit",
			scenario.Fields{"prompt": "go on", "permission_mode": mode}).HookSpecificOutput.AdditionalContext
	}
	scenario.Lacks(t, in("bypassPermissions"), "belay")
	w.Belay(0, "profile", "--autonomy", "independent")
	scenario.Contains(t, in("bypassPermissions"), "runs tools unasked", "Still ask before what cannot be undone")
	scenario.Lacks(t, in("bypassPermissions"), "belay")
	scenario.Contains(t, in("plan"), "change nothing", "No longer in force:\n- The host runs tools")
	scenario.Contains(t, c.ToldAtStart("compact"), "change nothing")
	scenario.Contains(t, in("default"), "No longer in force:\n- The host is in plan mode")
	if c.Send("PreToolUse",
		scenario.Fields{"tool_name": "Bash", "tool_input": scenario.Fields{"command": "git push --force origin main"},
			"tool_use_id":     "1",
			"permission_mode": "bypassPermissions"}).HookSpecificOutput.PermissionDecision == "" {
		t.Error("the mode loosened the guard")
	}
}

func TestHostGivesItsPermissionMode(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		w.Belay(0, "profile", "--autonomy", "ask")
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
	w := scenario.NewWorld(t, scenario.ShShop)
	old := w.AddRule("Use npm", "--category", "Workflow")
	w.AddRule("Use bun", "--replaces", old, "--confidence", "low")
	w.AddRule("Be terse", "--category", "voice")
	scenario.Contains(t, w.Belay(2, "rule", "add", "Be kind", "--category", "mood"), "workflow, code")
	scenario.Contains(t, w.Belay(2, "rule", "add", "Be kind", "--confidence", "0.9"), "low, medium or high")
	list := w.Belay(0, "rule", "list", "--category", "workflow")
	scenario.Contains(t, list, "workflow, in place of "+old+"; low confidence")
	scenario.Lacks(t, list, "terse")
	scenario.Contains(t, opens(w, "one").HookSpecificOutput.AdditionalContext, "(tentative) Use bun")
	w.AddRule("use bun")
	scenario.Contains(t, opens(w, "two").HookSpecificOutput.AdditionalContext, "(firm) Use bun")

	id, token := w.Remembered(stagingFact, "--verified-by", "wg show"), "ghp_"+strings.Repeat("aB3xZ9", 6)
	scenario.Contains(t, w.Belay(0, "memory", "show", id), "Verified by: wg show")
	w.Belay(0, "memory", "doubt", id, "--verified-by", "it once worked with "+token)
	shown := w.Belay(0, "memory", "show", id)
	scenario.Contains(t, shown, "in doubt", "it once worked", "(ambiguous on ")
	scenario.Lacks(t, shown, token)
	scenario.Lacks(t, w.Chat("three").Prompts(stagingPrompt), "zebra7")
	scenario.Connect(t, w, nil).Call(true, "remember",
		scenario.Fields{"feedback": scenario.Fields{id: "Confirmed: curl gave 200"}})
	scenario.Contains(t, w.Belay(0, "memory", "show", id), "curl gave 200 (confirmed on ")
	scenario.Contains(t, w.Chat("four").Prompts(stagingPrompt), "zebra7")
}

func TestWhatWasForgottenIsNotImportedAgain(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Remembered("Walruses like tea")
	w.Write(testkit.Files{"in.jsonl": `{"text":"walruses like tea."}
{"id":"f1","text":"Otters like coffee"}
{"session":"s","text":"Herons like milk"}
{"type":"card","next":"Feed src/tax.c"}
{"text":"Badgers like cocoa"}`})
	w.Belay(0, "import", "in.jsonl", "--yes")
	card := regexp.MustCompile(`card-\w+`).FindString(w.Belay(0, "memory", "list"))
	w.Belay(0, "memory", "forget", "f1", card, recalled(w, "walruses")[0].ID, recalled(w, "herons")[0].ID)
	scenario.Contains(t, w.Belay(0, "import", "in.jsonl", "--yes"), "0 added", "1 already here", "Left out 4 items")
	scenario.Lacks(t, w.Belay(0, "export"), "alruses", "Otters", "Herons", "Feed")
	w.Remembered("Otters like coffee")
	scenario.Contains(t, w.Belay(0, "recall", "otters"), "coffee")
}

func TestAnotherToolsForgottenNoteStaysOut(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, testkit.Files{".forge/retro/260101-101010-old.md": "Lock the walrus row first.\n"})
	w.Belay(0, "import", ".", "--yes")
	w.Belay(0, "memory", "forget", recalled(w, "walrus")[0].ID)
	scenario.Contains(t, w.Belay(0, "import", ".", "--yes"), "Left out 1 item")
	scenario.Lacks(t, w.Belay(0, "export"), "walrus")
}

func TestACardMeetsLaterWork(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	tools := scenario.Connect(t, w, nil)
	scenario.Contains(t, tools.Call(true, "remember",
		scenario.Fields{"card": scenario.Fields{"next": "1. Fix src/tax.c 2. Write docs 3. Release"}}), "bundled")
	tools.Call(true, "remember", scenario.Fields{"card": scenario.Fields{"next": "Round in src/tax.c."}})
	scenario.Lacks(t, opens(w, "zero").HookSpecificOutput.AdditionalContext, "This card is")
	w.Chat("one")
	w.Chat("two")
	three := w.Chat("three")
	three.Prompts("Move the tax code")
	three.Writes("src/vat.c", "ok\n")
	w.Sh("git rm -q src/tax.c && git commit -qm move")
	scenario.Contains(t, opens(w, "four").HookSpecificOutput.AdditionalContext, "stale",
		"contradicted: later commits removed or moved src/tax.c",
		"unchecked", "last asked: Move the tax code (reported changes: src/vat.c)", "no change is on record")
}
