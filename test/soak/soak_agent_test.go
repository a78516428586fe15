//go:build linux

package soak_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/test/scenario"
)

// A soakAgent is one session. Its seeded script decides what it does, but
// not when faults strike.
type soakAgent struct {
	*soak
	chat   *scenario.Chat
	script *rand.Rand
	source string
	// endless is set if the session is resumed each time it ends. The others are cleared.
	endless bool
	life    map[string]time.Duration // how long each kind of process last took
	// between, if set, is called before each process.
	between func()

	// Of the present turn:
	troubled    bool // a fault was in force, or the weather changed
	killed      bool
	told        []string
	toolNotices int
}

func (s *soak) agent(n int, script *rand.Rand) *soakAgent {
	return &soakAgent{soak: s, chat: s.chats[n], script: script, endless: n%2 == 0,
		source: fmt.Sprintf("src/part%d.c", n), life: map[string]time.Duration{}}
}

// token is a word that no other write has.
func token() string {
	word := make([]byte, 12)
	for i := range word {
		word[i] = 'a' + rand.N[byte](26)
	}
	return string(word)
}

// sentence draws on 20,000 words, a few of them often and most of them seldom, as people do.
func (a *soakAgent) sentence() string {
	said, zipf := []string{"look at the"}, rand.NewZipf(a.script, 1.1, 8, 20_000)
	for range 3 + a.script.IntN(10) {
		n := zipf.Uint64()
		said = append(said, fmt.Sprintf("%c%c%c%cum", 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26, 'a'+n/17576))
	}
	return strings.Join(said, " ")
}

// finished is the outcome of a process. It is whole unless the process or a child was killed.
type finished struct {
	scenario.Output
	weather string
	whole   bool
}

// run starts belay in the present weather. talk, if set, replaces a fixed input.
func (a *soakAgent) run(
	kind, input string, talk func(io.WriteCloser, *bufio.Reader) string, args ...string,
) (f finished) {
	if a.between != nil {
		a.between()
	}
	a.turning.RLock()
	defer a.turning.RUnlock()
	cmd := a.disk.command(a.chat.World, a.weather, args...)
	var stdout, stderr bytes.Buffer
	var to io.WriteCloser
	var from io.Reader
	if cmd.Stderr = &stderr; talk == nil {
		cmd.Stdin, cmd.Stdout = strings.NewReader(input), &stdout
	} else {
		to, _ = cmd.StdinPipe()
		from, _ = cmd.StdoutPipe()
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		a.Error(err)
		return f
	}
	hung := time.AfterFunc(2*time.Minute, func() { a.Errorf("%s hangs (%s)", kind, a.weather); _ = cmd.Process.Kill() })
	defer hung.Stop()
	callOff := func() bool { return false }
	if isTool := strings.HasSuffix(kind, "ToolUse"); a.weather == killing &&
		(rand.N(12) == 0 || !isTool && rand.N(2) == 0) {
		callOff = killSoon(cmd.Process, max(a.life[kind], 3*time.Millisecond))
	}
	if talk != nil {
		stdout.WriteString(talk(to, bufio.NewReader(from)))
	}
	_ = cmd.Wait()
	f = finished{scenario.Output{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()},
		a.weather, !callOff()}
	a.troubled = a.troubled || a.weather != calm
	if f.whole {
		a.life[kind] = time.Since(began)
	} else {
		a.killed = true
		a.count("kills")
	}
	if strings.Contains(f.Stdout+f.Stderr, "internal error") || strings.Contains(f.Stderr, "goroutine ") ||
		f.whole && f.Exit < 0 {
		a.Errorf("%s crashed (%s): %+v", kind, a.weather, f.Output)
	}
	if a.cost != nil {
		a.cost[kind], a.cost["all"] = append(a.cost[kind], cpuOf(cmd)), append(a.cost["all"], cpuOf(cmd))
	}
	return f
}

func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func isFault(notice string) bool {
	return strings.Contains(notice, "cannot write to") || strings.Contains(notice, "belay doctor may")
}

func (a *soakAgent) send(event string, f scenario.Fields) (r scenario.Reply, done finished) {
	a.events.Add(1)
	done = a.run(event, a.chat.Payload(event, f), nil, "hook", "claude")
	if done.Exit < 0 {
		return r, done
	}
	if done.Exit != 0 || done.Stderr != "" || done.Stdout != "" && json.Unmarshal([]byte(done.Stdout), &r) != nil {
		a.Errorf("%s (%s): %+v", event, done.weather, done.Output)
	}
	if r.SystemMessage != "" {
		a.told = append(a.told, r.SystemMessage)
	}
	if isFault(r.SystemMessage) {
		a.count("fault-notices")
		if strings.HasSuffix(event, "ToolUse") {
			a.toolNotices++
		}
		// A worker's note may be from before the weather changed.
		if done.whole && !strings.Contains(r.SystemMessage, "daily backup") &&
			(done.weather == calm || done.weather == killing) {
			a.Errorf("%s on a sound disk (%s): %s", event, done.weather, r.SystemMessage)
		}
	}
	return r, done
}

func (a *soakAgent) harmless(name string, input scenario.Fields, do func()) {
	call := scenario.Fields{"tool_name": name, "tool_input": input, "tool_use_id": token()}
	if r, done := a.send("PreToolUse", call); r.HookSpecificOutput.PermissionDecision != "" {
		a.Errorf("%v was stopped (%s): %+v", input, done.weather, r)
	}
	do()
	call["tool_response"] = scenario.Fields{"stdout": strings.Repeat("a line of output\n", a.script.IntN(100))}
	a.send("PostToolUse", call)
}

func (a *soakAgent) edit(state string) {
	path, content := filepath.Join(a.chat.Dir, a.source), fmt.Sprintf("%s %d\n", state, rand.Int())
	a.harmless("Write", scenario.Fields{"file_path": path, "content": content}, func() {
		// Replace the file atomically, since another session's check may be reading the file.
		temp := filepath.Join(a.chat.Dir, ".git", token())
		if err := os.WriteFile(temp, []byte(content), 0o644); err != nil || os.Rename(temp, path) != nil {
			a.Errorf("cannot write %s: %v", path, err)
		}
	})
}

func (a *soakAgent) destructive() {
	command := []string{"rm notes.txt", "git push --force origin main", "rm -rf ~", "npm install"}[a.script.IntN(4)]
	r, done := a.send("PreToolUse",
		scenario.Fields{"tool_name": "Bash", "tool_input": scenario.Fields{"command": command}, "tool_use_id": token()})
	// Whether a rule holds in this project is learnt at a session's start or prompt.
	if done.whole && r.HookSpecificOutput.PermissionDecision == "" && (command != "npm install" || !a.troubled) {
		a.Errorf("%s was let through (%s)", command, done.weather)
	}
	if done.weather != calm && done.weather != killing {
		a.count("guard-stops-on-a-bad-disk")
	}
}

func (a *soakAgent) begin() {
	a.chat.ID = token()
	a.send("SessionStart", scenario.Fields{"source": "startup"})
}

// turn is a prompt, tool calls and a Stop, and with the given chance also a write to the store.
func (a *soakAgent) turn(writing float64) {
	a.troubled, a.killed, a.told, a.toolNotices = false, false, nil, 0
	if a.chat.ID == "" {
		a.begin()
	}
	if luck := a.script.IntN(40); luck == 0 && a.endless {
		a.send("SessionEnd", scenario.Fields{"reason": "other"})
		a.send("SessionStart", scenario.Fields{"source": "resume"})
	} else if luck == 0 {
		a.send("SessionEnd", scenario.Fields{"reason": "clear"})
		a.begin()
	} else if luck < 3 {
		a.send("SessionStart", scenario.Fields{"source": "compact"})
	}
	word := token()
	if r, done := a.send("UserPromptSubmit", scenario.Fields{"prompt": a.sentence() + " " + word}); done.whole &&
		!isFault(r.SystemMessage) {
		a.acknowledge("export", word) // no warning means that it was stored
	}
	edits := a.script.IntN(10) < 3
	for range 2 + a.script.IntN(22) {
		switch luck := a.script.IntN(20); {
		case luck == 0:
			a.destructive()
		case luck < 5 && edits:
			a.edit("ok")
		case luck < 12:
			a.harmless("Read", scenario.Fields{"file_path": filepath.Join(a.chat.Dir, "src/tax.c")}, func() {})
		default:
			a.harmless("Bash", scenario.Fields{"command": []string{"git status", "grep -rn fee src | head",
				"ls -l tests && cat src/total.c", "git diff --stat"}[luck%4]}, func() {})
		}
	}
	if luck := a.script.Float64(); luck < writing || a.troubled && luck < 3*writing {
		a.write()
	}
	if edits && a.script.IntN(4) == 0 {
		a.breakAndStop(a.script.IntN(4) == 0)
	} else if a.stop(false) && !a.troubled {
		a.count("sent-back-for-earlier-work")
	}
	if a.toolNotices > 3 {
		a.Errorf("%d tool calls of one turn told of a fault:\n%s", a.toolNotices, strings.Join(a.told, "\n"))
	}
}

func (a *soakAgent) stop(continued bool) (sentBack bool) {
	r, _ := a.send("Stop",
		scenario.Fields{"stop_hook_active": continued, "last_assistant_message": "I had a " + a.sentence()})
	return r.Decision == "block"
}

// breakAndStop breaks a test. The agent must be sent back or the user told, and the turn must end at last.
func (a *soakAgent) breakAndStop(stubborn bool) {
	a.edit("bad")
	rounds := 0
	for ; a.stop(rounds > 0); rounds++ {
		if a.count("sent-back"); rounds > 5 && !a.killed || rounds > 20 {
			a.Errorf("%s is sent back without end", a.source)
			break
		} else if !stubborn {
			rounds++
			break
		}
		a.edit("bad")
	}
	if rounds == 0 && len(a.told) == 0 && !a.killed {
		a.Errorf("%s was broken, and nobody heard of it (troubled: %v)", a.source, a.troubled)
	}
	a.edit("ok")
	if a.stop(true) && !a.troubled {
		a.Errorf("%s was mended, and sent back all the same", a.source)
	}
}

// write stores something. The process must confirm it or say why not, unless it is killed.
func (a *soakAgent) write() {
	word, shownBy := token(), "export"
	said := fmt.Sprintf("The %s of %s is %s", token(), word, token())
	var done finished
	switch luck := a.script.IntN(10); {
	case luck == 0:
		done = a.run("rule", "", nil, "rule", "add", "--project", said)
	case luck == 1:
		shownBy = "task list --json"
		done = a.run("task", "# Add "+word+"\n\n## Cases\n- It works ::manual\n", nil, "task", "add", "-")
	case luck < 6:
		done = a.run("remember", "", nil, "remember", said)
	default:
		// The answer confirms the write, even if the server is killed afterwards.
		done = a.run("mcp", "", func(to io.WriteCloser, from *bufio.Reader) string {
			defer to.Close()
			fmt.Fprintln(to, scenario.MCPInitialize("{}"))
			_, _ = from.ReadString('\n')
			fmt.Fprintln(to, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			fmt.Fprintf(to, `{"jsonrpc":"2.0","id":2,"method":"tools/call",`+
				`"params":{"name":"remember","arguments":{"items":[{"text":%q}]}}}`+"\n", said)
			answer, _ := from.ReadString('\n')
			return answer
		}, "mcp")
		if done.Exit, done.Stderr = 1, done.Stdout; strings.Contains(done.Stdout, "item 1: stored") {
			done.Exit = 0
		}
	}
	switch {
	case done.Exit == 0:
		a.acknowledge(shownBy, word)
	case !done.whole:
	case done.weather == calm || done.weather == killing || done.Stderr == "":
		a.Errorf("a write failed (%s): %+v", done.weather, done.Output)
	default:
		a.count("refused-writes")
	}
}
