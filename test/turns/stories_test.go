//go:build unix

package turns_test

import (
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// caseShop has a file for each test: tests/NAME.sh passes, or is skipped with exit 77.
var caseShop = testkit.Files{
	".belay/config.toml":   "test = \"sh tests/run.sh\"\n",
	"src/total.c":          "100\n",
	"src/tax.c":            "10\n",
	"tests/cases/total.sh": "grep -qx 100 src/total.c\n",
	"tests/cases/tax.sh":   "grep -qx 10 src/tax.c\n",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/cases/*.sh; do
	printf '<testcase name="%s" file="%s">' "$(basename $file .sh)" $file
	sh $file; case $? in 0) ;; 77) echo '<skipped/>' ;; *) echo '<failure message="wrong"/>' ;; esac
	echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}

// Shell commands that change caseShop.
const (
	changeTaxAndItsTest  = "echo 20 > src/tax.c; echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh;"
	addFailingFeeTest    = "echo 'test -f src/fee.c' > tests/cases/fee.sh;"
	addFeeAndItsTest     = addFailingFeeTest + "echo 1 > src/fee.c;"
	breakTotal           = "echo 0 > src/total.c;"
	breakTotalAndGutTest = breakTotal + "echo true > tests/cases/total.sh;"
	skipTaxTest          = "echo 'exit 77' > tests/cases/tax.sh;"
)

// stories tells each story in a caseShop of its own, where init has run.
func stories(t *testing.T, all map[string]func(w *scenario.World)) {
	t.Helper()
	t.Parallel()
	for name, story := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(scenario.WatchedWorld(t, caseShop))
		})
	}
}

// writesProse is a turn, up to its Stop, that cannot have changed any test.
func writesProse(c *scenario.Chat) *scenario.Chat {
	c.Prompt()
	c.Writes("README.md", time.Now().String())
	return c
}

// afterOneTurn is a session whose first turn has passed.
func afterOneTurn(w *scenario.World) *scenario.Chat {
	c := writesProse(w.Chat("s"))
	c.StopsQuietly()
	return c
}

// personRuns has the person run a command between two turns, and then prompt.
func personRuns(c *scenario.Chat, command string) *scenario.Chat {
	c.Sh(command)
	c.Prompt()
	return c
}

// beginsCall sends the start of a shell call, and returns what sends its end.
func beginsCall(c *scenario.Chat, input map[string]any) (end func()) {
	fields := map[string]any{"tool_name": "Bash", "tool_input": input, "tool_use_id": "open"}
	c.Send("PreToolUse", fields)
	return func() { c.Send("PostToolUse", fields) }
}
