//go:build unix

package setup_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestInitSaysWhatATurnWillCost(t *testing.T) {
	t.Parallel()
	says := func(t *testing.T, shop testkit.Files) string {
		return scenario.NewWorld(t, shop).Belay(0, "init", "--yes", "--host", "claude")
	}
	t.Run("a script", func(t *testing.T) {
		scenario.Contains(t, says(t, scenario.ShShop), "A turn that changes files waits about", "only reads")
	})
	t.Run("go", func(t *testing.T) {
		testkit.Slow(t)
		scenario.Contains(t, says(t, scenario.GoShop), "A turn runs only the", "that its changes can affect")
	})
	t.Run("no tests", func(t *testing.T) { scenario.Lacks(t, says(t, testkit.Files{"README.md": "soon"}), "A turn") })
}
