package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/text"
)

// A taskRunner starts the scripts of a workspace, and skips those whose result
// it has kept. Such a replay is never evidence. What no variable can ask of one
// is in hooks/task_runners.cjs.
type taskRunner struct {
	program  string
	env      []string // makes it run every task, with belay's variables, and without a daemon or a service
	replayed string   // a pattern for a line by which it says that it skipped a task
	ran      string   // a pattern for a line by which it says that tasks succeeded
}

func taskRunners() []taskRunner {
	const nxReplayed = `^Nx read the output from the cache `
	return []taskRunner{{
		program: "turbo",
		env: []string{"TURBO_FORCE=true", "TURBO_ENV_MODE=loose", "TURBO_REMOTE_CACHE_READ_ONLY=true",
			"TURBO_DAEMON=false", "TURBO_UI=false", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1"},
		replayed: `^(\S+: )?cache hit.*, (replaying|suppressing) |^Cached: +[1-9]\d* cached, `,
		ran:      `^Tasks: +[1-9]\d* successful, `,
	}, {
		program: "nx",
		env: []string{"NX_SKIP_NX_CACHE=true", "NX_SKIP_REMOTE_CACHE=true", "NX_NO_CLOUD=true", "NX_BAIL=false",
			"NX_DAEMON=false", "NX_TUI=false"},
		replayed: nxReplayed,
		ran:      `Successfully ran target`,
	}, {
		program:  "lerna", // runs its tasks through nx
		replayed: nxReplayed,
		ran:      `Successfully ran target|^lerna success `,
	}, {
		program:  "lage",
		replayed: `^success: \d+, skipped: [1-9]\d*, pending: `,
		ran:      `^success: [1-9]\d*, skipped: `,
	}, {
		program:  "wireit",
		env:      []string{"WIREIT_CACHE=none", "WIREIT_FAILURES=continue"},
		replayed: `^✅ (Ran \d+ scripts? and skipped [1-9]|\[.*\] (Already fresh|Restored from cache))`,
		ran:      `^✅ Ran [1-9]`,
	}, {
		program:  "moon",
		env:      []string{"MOON_CACHE=off"},
		replayed: `^Tasks: \d+ completed \([1-9]\d* cached\)`,
		ran:      `^Tasks: [1-9]\d* completed`,
	}}
}

// maxTaskLines bounds the lines kept for the patterns of taskRunners.
const maxTaskLines = 10_000

// attachTaskRunners turns off every task runner's cache. collect, which must run after the
// runners have collected, refuses a run in which one did not run its tasks.
func (r *run) attachTaskRunners() (collect func()) {
	for _, tool := range taskRunners() {
		for _, entry := range tool.env {
			name, value, _ := strings.Cut(entry, "=")
			r.setenv(name, value)
		}
	}
	r.setenv("TURBO_CACHE_DIR", r.temp("turbo")) // a forced run still writes
	var said []string
	r.watch(func(raw []byte) {
		line := string(raw[:min(len(raw), 300)])
		if containsAny(line, "cache", "Tasks:", "Successfully ran", "success", "✅") {
			said = append(said[max(0, len(said)-maxTaskLines):], strings.TrimSpace(text.Plain(line)))
		}
	})
	return func() { r.refuseSkippedTasks(said) }
}

func (r *run) refuseSkippedTasks(said []string) {
	says := func(pattern string) bool {
		return len(said) > 0 && slices.ContainsFunc(said, regexp.MustCompile(pattern).MatchString)
	}
	var calls [][]string
	if r.result.Exit == 0 && !r.result.Reported {
		calls = r.expand().calls
	}
	for _, tool := range taskRunners() {
		if says(tool.replayed) {
			r.unrunnable("%s replayed a cached result instead of running a task: turn its cache off in the command",
				tool.program)
		} else if slices.ContainsFunc(calls, tool.isAskedToTest) && !says(tool.ran) {
			r.unrunnable("%s shows no sign of having run a test: let it print its summary, and take out filters "+
				"such as `affected`", tool.program)
		}
	}
}

// isAskedToTest reports whether a call starts the tool, itself or through a package manager, for a test task.
func (t taskRunner) isAskedToTest(argv []string) bool {
	if len(argv) > 1 && hasWord([]string{"npm", "pnpm", "yarn", "bun", "bunx"}, argv[0]) {
		argv = slices.DeleteFunc(operands(argv[1:]), func(word string) bool { return word == "exec" || word == "run" })
	}
	return callsProgram(argv, t.program) && aboutTests(strings.Join(argv[1:], " "))
}
