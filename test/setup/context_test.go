//go:build unix

package setup_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/setup"
	"github.com/belay/belay/internal/setup/contextcost"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

type doctorReport struct {
	Context    []contextcost.Cost
	Trims      []contextcost.Trim
	Neighbours []contextcost.Neighbour
}

func examine(w *scenario.World) doctorReport {
	return scenario.Decode[doctorReport](w.T, w.Run("", "doctor", "--json").Stdout)
}

func age(w *scenario.World, days int, paths ...string) {
	for _, path := range paths {
		if err := os.Chtimes(filepath.Join(w.Dir, path), time.Time{}, time.Now().AddDate(0, 0, -days)); err != nil {
			w.T.Fatal(err)
		}
	}
}

func skillCard(name string) string {
	return "---\nname: " + name + "\ndescription: >\n  Helps with\n  " + name + "\n---\nSteps.\n"
}

func TestContextCountsWhatTheHostLoads(t *testing.T) {
	marked := testkit.Files{
		"CLAUDE.md":               "\ufeffmark-1 @docs/안내\\ a.md and `@docs/code.md`\r\n```\r\n@docs/code.md\r\n```\r\n",
		"docs/안내 a.md":            "mark-2 @../CLAUDE.md\n",
		"docs/code.md":            "mark-3\n",
		"AGENTS.md":               "mark-4\n",
		"AGENTS.override.md":      "mark-5\n",
		".claude/rules/deep/a.md": "mark-6\n",
		".claude/rules/lazy.md":   "---\npaths:\n  - \"*.rs\"\n---\nmark-7\n",
		"CLAUDE.local.md":         "mark-8\n",
	}
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		w.Write(marked)
		counted := map[string]bool{}
		for _, cost := range examine(w).Context {
			for _, part := range cost.Parts {
				counted[part.Name] = counted[part.Name] || cost.Host == a.Host && part.Bytes > 0
			}
		}
		r := a.Run("Hello", agent.Say("Hello."))
		for name, body := range marked {
			if mark := body[strings.Index(body, "mark-"):][:6]; r.Heard(mark) != counted[name] {
				t.Errorf("%s: loaded %v, counted %v", name, r.Heard(mark), counted[name])
			}
		}
	})
}

func TestTrimsNeedApprovalAndRestoreExactly(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	long := "\ufeff# Shop\r\n\r\n## Rules\r\n" + strings.Repeat("Never push.\r\n", 700) +
		"## 배경\r\n```\r\n## code\r\n```\r\n" + strings.Repeat("History. ", 700)
	w := scenario.NewWorld(t, scenario.ShShop,
		testkit.Files{"CLAUDE.md": long, ".claude/rules/a.md": "Use tabs.\n", ".claude/rules/b.md": "Use tabs.\r\n"})
	scenario.WithHosts(w)
	w.Belay(0, "init", "--yes")
	const home = "../home/.claude/"
	w.Write(testkit.Files{
		".mcp.json":                   `{"mcpServers":{"db":{"command":"touch","args":["started"]}}}`,
		home + "skills/idle/SKILL.md": skillCard("idle"), home + "skills/busy/SKILL.md": skillCard("busy"),
		home + "skills/fresh/SKILL.md": skillCard("fresh"),
		home + "projects/p/new.jsonl": `{"type":"attachment","names":["idle","busy"]}` + "\n" +
			`{"type":"tool_use","name":"Skill","input":{"skill":"busy"}}`,
	})
	w.Sh("touch -t 202001010000 ~/.claude/skills/belay-*/SKILL.md")
	age(w, 40, home+"skills/idle/SKILL.md", home+"skills/busy/SKILL.md")
	scenario.Lacks(t, w.Belay(0, "doctor", "--context"), "uses the skill") // too little history to tell
	w.Write(testkit.Files{home + "projects/p/old.jsonl": "{}"})
	age(w, 35, home+"projects/p/old.jsonl")
	const state = "find . ~/.claude -name .git -prune -o -type f -exec cksum {} + -o -print | sort"
	before := w.Sh(state)

	scenario.Contains(t, w.Belay(0, "doctor"), "claude: ", "1 MCP server (not measured", "3 trims")
	scenario.Contains(t, w.Belay(0, "doctor", "--context"), `move "배경" to CLAUDE.details.md`, "b.md repeats",
		"uses the skill idle", "not started")
	scenario.Contains(t, w.Belay(2, "doctor", "--trim"), "--yes")
	scenario.Contains(t, w.Belay(2, "doctor", "--trim", "nope", "--yes"), "no trim has the ID")
	if w.Sh(state) != before {
		t.Fatal("files changed without approval")
	}
	was := examine(w)
	scenario.Contains(t, w.Belay(0, "doctor", "--trim", "--yes"), "Applied 3 trims")
	saved := 0
	for _, trim := range was.Trims {
		saved += trim.Saves
	}
	if got := was.Context[0].Bytes - examine(w).Context[0].Bytes; got != saved {
		t.Errorf("saved %d bytes, promised %d", got, saved)
	}
	scenario.Contains(t, w.Read("CLAUDE.md"), "Never push.", "CLAUDE.details.md")

	details := w.Read("CLAUDE.details.md")
	w.Write(testkit.Files{"CLAUDE.details.md": details + "Mine."})
	scenario.Contains(t, w.Belay(2, "doctor", "--restore"), "was edited")
	w.Write(testkit.Files{"CLAUDE.details.md": details})
	w.Belay(0, "doctor", "--restore")
	if after := w.Sh(state); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}

	scenario.Contains(t, w.Belay(0, "doctor", "--snooze", was.Trims[0].ID), "Silenced")
	scenario.Contains(t, w.Belay(0, "doctor"), "2 trims")
	w.Run("n\n", "doctor", "--trim", was.Trims[1].ID)
	scenario.Contains(t, w.Belay(0, "doctor"), "1 trim ")
	w.Belay(0, "doctor", "--snooze")
	scenario.Lacks(t, w.Belay(0, "doctor"), "could make")
}

func TestInitReplacesOldToolsOnlyWhenTold(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const gbc = `{"type": "command", "command": "node \"C:\\npm\\geobuke-code\\dist\\cli.js\" hook stop"}`
	old := testkit.Files{
		"../home/.claude/settings.json": "{\r\n\t\"enabledPlugins\": {\"forge@forge\":  true, \"claude-mem@x\": " +
			"true, \"forge-ui@x\": true},\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [\r\n" +
			`{"type":"command","command":"node /lib/@wooojin/forgen/dist/hooks/stop-guard.js"} , ` +
			`{"type":"command","command":"forge fmt"}]}]}}`,
		".claude/settings.json":      `{"hooks":{"Stop":[{"hooks":[ ` + gbc + ` ]},{"hooks":[` + gbc + `]}]}}`,
		"../home/.codex/hooks.json":  `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"forgen hook stop"}]}]}}`,
		"../home/.codex/config.toml": "[plugins.\"forge@forge\"]\nenabled = true # mine\n",
	}
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Write(old)
	w.Write(testkit.Files{".gbc/spec.md": "- [ ] totals add up\n"})
	names := func() (all string) {
		for _, n := range examine(w).Neighbours {
			all += n.Name + " "
		}
		return all
	}
	scenario.Contains(t, w.Belay(0, "init", "--yes"), "belay init --replace", "belay import ")
	if got := names(); got != "forge forgen gbc claude-mem " {
		t.Fatalf("neighbours: %s", got)
	}
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems", "claude-mem overlaps")
	scenario.Contains(t, w.Run("y\nn\nn\nn\ny\n", "init").Stdout, "are off")
	if got := names(); got != "forge forgen claude-mem " {
		t.Fatalf("neighbours after a yes for gbc: %s", got)
	}
	w.Write(testkit.Files{".claude/settings.json": `{"model":"opus"}`})
	w.Belay(0, "doctor", "--restore")
	scenario.Contains(t, w.Read(".claude/settings.json"), "opus", "geobuke-code")

	w.Write(testkit.Files{".claude/settings.json": old[".claude/settings.json"]})
	w.Belay(0, "init", "--yes", "--replace")
	if got := names(); got != "claude-mem " {
		t.Errorf("neighbours after --replace: %s", got)
	}
	scenario.Contains(t, w.Read("../home/.claude/settings.json"), "forge fmt", `"forge-ui@x": true`)
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems")
	w.Belay(0, "uninstall", "--yes")
	for path, want := range old {
		if got := w.Read(path); got != want {
			t.Errorf("%s is now:\n%s", path, got)
		}
	}
}

func TestHostKeepsBelaysHooksBesideAnEmptiedGroup(t *testing.T) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := scenario.InRepo(t, a.Repo, scenario.ShShop)
		file := scenario.Decode[setup.Done](t, w.Run("", "init", "--yes", "--json", "--host", a.Host).Stdout).Hosts[0].File
		w.Belay(0, "uninstall", "--yes")
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file,
			[]byte(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"gbc hook stop"}]}]}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		scenario.Contains(t, w.Belay(0, "init", "--yes", "--replace", "--host", a.Host), "are off")
		if r := a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."),
			agent.Say("It is done.")); !r.Heard("tax is wrong") {
			t.Errorf("the stop hook did not run:\n%s%s", r.Stdout, r.Stderr)
		}
	})
}

func TestBelayGivesWayToAnotherHarness(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const home, plugin = "../home/.claude/", "../home/.claude/plugins/cache/market/superpowers/1.0/skills/"
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Write(testkit.Files{home + "settings.json": `{"enabledPlugins":{"cc-safety-net@market":true}}`})
	scenario.Lacks(t, w.Belay(0, "init", "--yes"), "halves", "leave out")
	w.Belay(0, "remember",
		"Invoice rounding uses banker quantization. "+strings.Repeat("The ledger keeps whole cents. ", 80))
	sessions := 0
	notes := func() int {
		sessions++
		c := &scenario.Chat{World: w, ID: fmt.Sprint("s", sessions)}
		return len([]rune(c.Send("UserPromptSubmit",
			map[string]any{"prompt": "invoice rounding banker quantization"}).HookSpecificOutput.AdditionalContext))
	}
	full := notes()
	halved := func(want bool) {
		t.Helper()
		if got := notes(); got < 600 || (got <= full/2+10) != want {
			t.Errorf("%d characters of notes, %d when alone; want them halved: %v", got, full, want)
		}
	}

	w.Write(testkit.Files{".claude/settings.json": `{"enabledPlugins":{"superpowers@market":true}}`,
		plugin + "systematic-debugging/SKILL.md": skillCard("systematic-debugging"),
		plugin + "writing-plans/SKILL.md":        skillCard("writing-plans")})
	halved(false) // hooks detect nothing
	said := w.Belay(0, "doctor", "--fix")
	scenario.Contains(t, said, "claude: beside superpowers, belay halves")
	// a plugin in one project must not remove skills from the others
	scenario.Lacks(t, said, "not installed", "codex: beside")
	halved(true)

	w.Sh("mv .claude/settings.json ~/.claude/settings.json")
	scenario.Contains(t, w.Belay(0, "init", "--yes"), "leave out belay-debug (you have superpowers:systematic-debugging)",
		"give_way false")
	scenario.Lacks(t, w.Sh("ls ~/.claude/skills"), "belay-debug")
	scenario.Contains(t, w.Sh("ls ~/.claude/skills ~/.codex/skills/belay-debug"), "belay-plan", "belay-review")
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems", "not installed: belay-debug")
	halved(true)

	w.Belay(0, "config", "--user", "give_way", "false")
	scenario.Lacks(t, w.Belay(0, "doctor", "--fix"), "halves", "not installed")
	scenario.Contains(t, w.Sh("ls ~/.claude/skills"), "belay-debug")
	halved(false)

	w.Belay(0, "config", "--user", "--unset", "give_way")
	w.Belay(0, "doctor", "--fix")
	w.Sh("sed -i.bak s/superpowers@/other@/ ~/.claude/settings.json")
	scenario.Contains(t, w.Belay(1, "doctor"), "are missing or outdated")
	halved(false)
}

func TestTrimsAreOfferedOnceAWeek(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop,
		testkit.Files{".claude/rules/a.md": "Use tabs.\n", ".claude/rules/b.md": "Use tabs.\n"})
	weekPasses := func() { w.Sh("touch -c -t 202001010000 ~/.belay/surveyed/* ~/.belay/trims-offered") }
	silent := func(why string) {
		t.Helper()
		if said := w.Begin().SystemMessage; said != "" {
			t.Errorf("%s: %s", why, said)
		}
	}
	survey := func() { w.Belay(0, "doctor", "--survey", "claude") }
	silent("in the first week")
	survey()
	silent("for ten bytes")

	w.Write(testkit.Files{"CLAUDE.md": "# Shop\n\n## History\n" + strings.Repeat("Once upon a time. ", 900)})
	silent("within the week")
	for range 2 {
		weekPasses()
		r := w.Begin()
		// The survey runs in the background, so its result may reach only a later session.
		for deadline := time.Now().Add(time.Minute); r.SystemMessage == "" && time.Now().Before(deadline); {
			r = w.Begin()
		}
		scenario.Contains(t, r.SystemMessage, "2 reversible trims", "belay doctor --trim", "--snooze")
		scenario.Lacks(t, r.SystemMessage, "\n")
		scenario.Lacks(t, r.HookSpecificOutput.AdditionalContext, "trim")
		survey()
		silent("a second time")
	}

	w.Sh("rm ~/.belay/trims-offered")
	survey()
	w.Belay(0, "doctor", "--snooze")
	silent("found before a snooze")
	survey()
	silent("snoozed")
}

func TestServersAreMeasuredOnlyWhenAsked(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	remote := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var m struct {
			ID     int
			Method string
		}
		if err := json.NewDecoder(r.Body).Decode(&m); err != nil || r.Header.Get("X-Key") != "open" ||
			m.ID != 1 && r.Header.Get("Mcp-Session-Id") != "7" {
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		out.Header().Set("Mcp-Session-Id", "7")
		if m.Method == "tools/list" {
			out.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(out, "event: message\r\n"+
				"data: {\"id\":%d,\"result\":{\"tools\":[{\"name\":\"get\",\"inputSchema\":{}}]}}\r\n\r\n", m.ID)
		} else {
			fmt.Fprint(out, "{\"id\":1,\n\"result\":{\"capabilities\":{\"tools\":{}}}}")
		}
	}))
	defer remote.Close()
	w := scenario.NewWorld(t, scenario.ShShop, testkit.Files{"my server.sh": `touch started; read hello; echo starting up
echo '{"id":1,"result":{"instructions":"'$SAYS'","capabilities":{"tools":{}}}}'; read ready; read list
echo '{"id":2,"result":{"tools":[{"name":"a","description":"12345","inputSchema":{ }}],"nextCursor":"x"}}'; read list
echo '{"id":3,"result":{"tools":[{"name":"b","inputSchema":{}}]}}'; sleep 600`})
	scenario.WithHosts(w)
	w.Belay(0, "init", "--yes")
	servers := `{"mcpServers":{"db":{"command":"sh","args":["my server.sh"],"env":{"SAYS":"${UNSET:-0123456789}"}},
		"dies":{"command":"false"},"gone":{"command":"no-such-server"},
		"web":{"type":"http","url":"` + remote.URL + `","headers":{"X-Key":"open"}},"locked":{"type":"http","url":"` +
		remote.URL + `"}}}`
	w.Write(testkit.Files{".mcp.json": servers})
	sizes := func() map[string]contextcost.Part {
		parts := map[string]contextcost.Part{}
		for _, p := range examine(w).Context[0].Parts {
			parts[p.Name] = p
		}
		return parts
	}
	if got := sizes(); got["belay"].Bytes == 0 || got["belay"].OnDemand < 1000 || !got["db"].Unknown ||
		!got["web"].Unknown {
		t.Errorf("unasked: %+v, %+v, %+v", got["belay"], got["db"], got["web"])
	}
	scenario.Contains(t, w.Belay(2, "doctor", "--start-servers"), "run sh 'my server.sh' with SAYS", "--yes")
	w.Run(strings.Repeat("n\n", 5), "doctor", "--start-servers")
	scenario.Lacks(t, w.Sh("ls"), "started")

	scenario.Contains(t, w.Belay(0, "doctor", "--start-servers", "--yes"), "ended with status 1", "no-such-server", "401",
		"3 MCP servers (not measured")
	w.Sh("rm started")
	if got := sizes(); got["db"].Bytes != 10+len("mcp__db__a\nmcp__db__b\n") || got["db"].OnDemand != 9 ||
		got["web"].Bytes != len("mcp__web__get\n") {
		t.Errorf("measured: %+v, %+v", got["db"], got["web"])
	}
	w.Write(testkit.Files{".mcp.json": strings.Replace(servers, "0123456789", "other", 1)})
	if !sizes()["db"].Unknown {
		t.Error("a changed entry kept its size")
	}
	w.Env = append(w.Env, "CLAUDECODE=1")
	scenario.Contains(t, w.Belay(2, "doctor", "--start-servers", "--yes"), "only a person")
	scenario.Lacks(t, w.Sh("ls"), "started")
}
