//go:build unix

package check_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestNoIgnoredFileOutlastsACheckInTheCopy(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		// In the copy, the test derives a file from a token as a compiler would, and waits if told to.
		w := shopWhereTaxNeeds(t, "sh uses.sh")
		w.Commit(testkit.Files{
			".gitignore": ".npmrc\n.env\nlocal_settings.py\nnode_modules\n",
			"uses.sh": `case $PWD in */scratch/*) cat .npmrc .env app/local_settings.py >derived || exit
				touch ~/ran; test ! -e ~/wait || sleep 60;; esac`,
		})
		w.Write(testkit.Files{
			".npmrc": "walrus1", ".env": "A=walrus2", "app/local_settings.py": "walrus3", "node_modules/p/i": "dep",
			"node_modules/p/.npmrc": "walrus4",
		})
		w.LetFilesAge()
		w.Write(testkit.Files{"src/tax.c": "bad"})
		left := func() string { return w.Sh("grep -rl walrus ~/.belay/worktrees/*/scratch || true") }
		if killed {
			w.Sh("touch ~/wait")
			check := w.Command(testkit.Binary(t), "check")
			testkit.NoError(t, check.Start())
			scenario.Eventually(t, "the base runs", func() bool {
				_, err := os.Stat(filepath.Join(w.Home, "ran"))
				return err == nil
			})
			testkit.NoError(t, check.Process.Kill())
			_ = check.Wait()
			scenario.Eventually(t, "the tokens are gone", func() bool { return left() == "" })
			w.Sh("rm ~/wait")
		}
		w.Expect("fail: regressed tax")
		if files := left(); files != "" {
			t.Errorf("tokens stay in:\n%s", files)
		}
		scenario.Contains(t, w.Sh("find ~/.belay/worktrees/*/scratch -type f"), "node_modules/p/i")
	}
}
