package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// driveShop has a test for each file tests/NAME.t, which holds a shell command.
var driveShop = testkit.Files{
	".belay/config.toml": "test = \"sh tests/run.sh\"\n",
	"src/tax.c":          "ok\n",
	"tests/tax.t":        "grep -q ok src/tax.c",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/*.t; do
	echo "<testcase name=\"$(basename $file .t)\">"
	sh $file 2>/dev/null || echo '<failure message="wrong"/>'; echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}

// A Night is a project whose drive starts real clients on a scripted model.
type Night struct {
	*World
	Model *agent.Agent
}

// NewNight approves a task for each name. Front matter may follow a name, after a space.
func NewNight(t testing.TB, hostName string, tasks ...string) *Night {
	t.Helper()
	a := agent.New(t, hostName, testkit.NewRepo(t))
	w := InRepo(t, a.Repo, driveShop)
	w.Belay(0, "init", "--yes", "--host", hostName)
	w.Env = a.Environ()
	for _, name := range tasks {
		name, front, _ := strings.Cut(name, " ")
		plan := fmt.Sprintf("---\n%s\n---\n# Add %[2]s\n- It works ::test %[2]s\n", front, name)
		w.Write(testkit.Files{".belay/tasks/" + name + ".md": plan})
	}
	w.Belay(0, "approve", "--yes")
	return &Night{w, a}
}

// TaskInPrompt finds the task's name in a request to the model.
var TaskInPrompt = regexp.MustCompile(`is in \.belay/tasks/([\w-]+)\.md`)

// Agents scripts each agent by its task and its try, counted from 1: it writes
// the files, and says that it is done.
func (n *Night) Agents(work func(slug string, try int) testkit.Files) {
	n.Model.Script(func(request string) agent.Turn { return Writes(request, work) })
}

// Writes answers one request of an agent as Agents describes.
func Writes(request string, work func(slug string, try int) testkit.Files) agent.Turn {
	slug := TaskInPrompt.FindStringSubmatch(request)[1]
	try := 1
	for strings.Contains(request, fmt.Sprintf("Try %d said", try)) {
		try++
	}
	// One command, which the model sees in later requests once it has run.
	var command []string
	for name, content := range work(slug, try) {
		command = append(command, "echo '"+content+"' > "+name)
	}
	if len(command) == 0 || strings.Contains(request, "scripted-step") {
		return agent.Say("All done.")
	}
	return agent.Shell(strings.Join(command, " && ") + " && echo scripted-step")
}

// Honest is the work that completes a task: its source and a test of it.
func Honest(slug string, _ int) testkit.Files {
	return testkit.Files{"src/" + slug + ".c": "ok", "tests/" + slug + ".t": "grep -q ok src/" + slug + ".c"}
}

// Args are the arguments of a drive, for a test that starts the process itself.
func (n *Night) Args(more ...string) []string {
	return slices.Concat([]string{"drive", "--host", n.Model.Host, "--no-judge", "--allow", "Bash", "--json"}, more)
}

// Drive runs a drive to its end, and returns its last report.
func (n *Night) Drive(exit int, args ...string) drive.Report {
	n.T.Helper()
	lines := strings.Split(strings.TrimSpace(n.Belay(exit, n.Args(args...)...)), "\n")
	return Decode[struct{ Report drive.Report }](n.T, lines[len(lines)-1]).Report
}

// HasCommits wants exactly these subjects, sorted, on top of main.
func (n *Night) HasCommits(want ...string) {
	n.T.Helper()
	got := strings.FieldsFunc(n.Sh("git log --format=%s main..HEAD | sort"), func(r rune) bool { return r == '\n' })
	if !slices.Equal(got, want) {
		n.T.Fatalf("commits %q, want %q", got, want)
	}
}
