//go:build unix

package memory_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestSuppressingAnEditedRuleBringsNoWordingBack(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	npm := w.AddRule("Install with npm")
	bun := w.AddRule("--replaces", w.AddRule("--replaces", npm, "Install with yarn"), "Install with bun")
	w.Belay(0, "rule", "suppress", bun)
	scenario.Lacks(t, briefing(w, "off"), "Install with")

	w.Belay(0, "rule", "activate", bun)
	said := briefing(w, "on")
	scenario.Contains(t, said, "with bun")
	scenario.Lacks(t, said, "with npm", "with yarn")

	scenario.Contains(t, w.Belay(2, "rule", "activate", npm), "suppress "+bun+"; belay rule activate "+npm)
	w.Belay(0, "rule", "suppress", bun)
	w.Belay(0, "rule", "activate", npm)
	said = briefing(w, "back")
	scenario.Contains(t, said, "with npm")
	scenario.Lacks(t, said, "with bun", "with yarn")

	scenario.Contains(t, w.Belay(0, "rule", "add", "--replaces", npm, "Install with pnpm"), "; belay rule activate "+npm)
}
