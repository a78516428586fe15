package model

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/turn"
	"github.com/belay/belay/test/testkit"
)

// A player gives belay the events of one history.
type player interface {
	// send gives a hook any event but a Stop.
	send(payload []byte)
	stop(payload []byte) answer
	// check is a person's `belay check`.
	check() answer
}

// A stage is the real repository in which a history is played.
type stage struct {
	testing.TB
	*testkit.Repo
	player
}

// furnish makes the two branches that a world begins with.
func furnish(t testing.TB, repo *testkit.Repo) {
	s := stage{TB: t, Repo: repo}
	s.Sh("git config maintenance.auto false && rm -rf .git/hooks")
	s.write(onMain)
	s.Commit(scaffold)
	s.Sh("git switch -qc side")
	s.write(onSide.beyond(onMain))
	s.Sh("git add -A && git commit -qm side && git switch -q main")
}

// play returns the first answer that the oracle refuses.
func (s stage) play(steps []step, c *counts) error {
	c.histories++
	o := newOracle(newWorld(), c)
	for _, next := range steps {
		if !o.allows(next) {
			s.Fatalf("%q cannot happen in: %s", next, tell(steps))
		}
		var was agent
		if a := o.agents[next.who]; a != nil {
			was = *a
		}
		changed := o.follow(next)
		got := s.act(next, was, func() { s.change(next, o.world, changed) })
		if next.does == "stops" || next.does == "checks" {
			if err := o.judge(next, got); err != nil {
				return err
			}
		}
	}
	return nil
}

type fields = map[string]any

// act sends the events of a step, and calls change at the moment when the files change.
func (s stage) act(next step, was agent, change func()) answer {
	event := func(name string, f fields) []byte {
		f["hook_event_name"], f["session_id"], f["cwd"] = name, next.who, s.Dir
		payload, err := json.Marshal(f)
		s.must(err)
		return payload
	}
	switch {
	case next.does == "checks":
		return s.check()
	case next.does == "sleeps":
		s.letADayPass()
	case next.who == person, next.tool == byJob, was.killed:
		change()
	case next.does == "starts":
		s.send(event("SessionStart", fields{"source": "startup"}))
	case next.does == "ends":
		s.send(event("SessionEnd", fields{"reason": "other"}))
	case next.does == "is-killed", next.does == "reaps":
	case next.does == "is-interrupted":
		s.send(event("UserPromptSubmit", fields{"prompt": "go on"}))
	case was.call != "":
		change()
		s.send(event("PostToolUse", s.call(next, was.call)))
	default:
		if !was.prompted {
			s.send(event("UserPromptSubmit", fields{"prompt": "go on"}))
		}
		if next.does == "stops" {
			return s.stop(event("Stop", fields{"background_tasks": listedJobs(was)}))
		}
		s.send(event("PreToolUse", s.call(next, next.tool)))
		if next.does != "opens" {
			change()
			s.send(event("PostToolUse", s.call(next, next.tool)))
		}
	}
	return answer{}
}

func listedJobs(a agent) []fields {
	if a.listedJob {
		return []fields{{"type": "shell", "status": "running"}}
	}
	return []fields{}
}

func (s stage) call(next step, tool string) fields {
	input := fields{}
	switch {
	case next.does == "backgrounds":
		tool, input = "Bash", fields{"command": "make watch", "run_in_background": true}
	case next.does == "detaches":
		tool, input = "Bash", fields{"command": "make watch &"}
	case tool == "Bash":
		input["command"] = "make work"
	case tool == "Write":
		input["file_path"], input["content"] = filepath.Join(s.Dir, codeFile(next.subject())), "word\n"
	}
	return fields{"tool_name": tool, "tool_input": input, "tool_use_id": next.who + tool}
}

// change makes the files and git as they are in the world after a step.
func (s stage) change(next step, w *world, changed shop) {
	switch next.does {
	case "commits":
		s.git("add -A")
		s.git("commit -qm step" + strconv.Itoa(w.steps))
	case "switches":
		s.git("switch -q " + w.branch)
	case "stashes":
		s.git("stash -qu")
	case "pops":
		s.git("stash pop -q")
	default:
		s.write(changed)
		return
	}
	if wrong := shopIn(s.filesLike("src/*", "tests/*")).beyond(w.files); len(wrong) > 0 {
		s.Fatalf("%s: git left %v, and the world has %v", next, wrong, w.files)
	}
}

func (s stage) git(args string) {
	if out, err := s.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
		s.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

func (s stage) write(features shop) {
	for name, f := range features {
		s.writeWord(codeFile(name), "", f.code)
		s.writeWord(testFile(name), testHead(name), f.test)
	}
}

func (s stage) writeWord(file, head, word string) {
	if word == "" {
		s.must(os.RemoveAll(filepath.Join(s.Dir, file)))
	} else {
		s.Write(testkit.Files{file: head + word + "\n"})
	}
}

func (s stage) filesLike(patterns ...string) testkit.Files {
	files := testkit.Files{}
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(s.Dir), pattern)
		s.must(err)
		for _, name := range names {
			files[name] = s.Read(name)
		}
	}
	return files
}

// letADayPass dates back the last sign of life of each open turn.
func (s stage) letADayPass() {
	marks, err := filepath.Glob(filepath.Join(s.Home, ".belay", "sessions", "*", turn.MarkPrefix+"*"))
	s.must(err)
	then := time.Now().Add(-25 * time.Hour)
	for _, mark := range marks {
		s.must(os.Chtimes(mark, then, then))
	}
}

func (s stage) must(err error) { must(s.TB, err) }

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// failure plays a history, and describes it with its shortest story if the oracle refuses an answer.
func failure(seed uint64, c *counts, play func([]step, *counts) error) string {
	steps := history(seed)
	err := play(steps, c)
	if err == nil {
		return ""
	}
	short := shrink(steps, func(steps []step) bool { return play(steps, &counts{}) != nil })
	return fmt.Sprintf("seed %d: %v\nhistory:  %s\nshortest: %s", seed, err, tell(steps), tell(short))
}
