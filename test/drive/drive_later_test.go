//go:build unix

package drive_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestWorkThatIsAllIgnoredIsAWall(t *testing.T) {
	inEachMode(t, func(n *scenario.Night, mode []string) {
		n.Sh("echo lib/ > .gitignore && git add .gitignore && git commit -qm Ignore")
		runs(n, "mkdir -p lib && echo ok > lib/fees.py && echo 'test -f lib/fees.py' > tests/fee.t")
		dir := meetsWall(n, drive.Uncarried, "lib/fees.py", mode...).Jobs[0].Dir
		n.Sh("cd " + dir + " && git add --force lib/fees.py && git commit -qm Fees lib")
		passesAfresh(n, n.Drive(0).Branch)
	})
}

func TestAStuckDriveSaysWhatItLeaves(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Sh("echo lib/ > .gitignore && git add .gitignore && git commit -qm Ignore")
	runs(n, "mkdir -p lib && echo half > lib/fees.py")
	first := n.Drive(1, "--worktree")
	scenario.Contains(t, first.String(), "not taken back", "lib/fees.py")
	scenario.Contains(t, n.Belay(0, "status"), "got stuck on fee")
	n.Write(testkit.Files{".belay/tasks/vat.md": "# Add vat\n- It works ::test vat\n"})
	n.Belay(0, "approve", "--yes")
	second := n.Drive(1)
	scenario.Contains(t, second.String(), "vat is not in this drive's worktree")
}

func TestADriveIsDroppedMonthsLater(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	stopHalfWay(n, nil)
	// The person works on, so that nothing but the drive refers to its snapshots.
	n.Sh("echo PRIVATE >> src/long.c")
	chat := n.Chat("later")
	chat.Shell("echo note > NOTES.md")
	chat.Stop()

	home := store.Home(filepath.Join(n.Home, ".belay"))
	db := testkit.Must(store.Open(home))
	defer db.Close()
	const age = 60 * 24 * time.Hour
	testkit.Must(db.Exec(`UPDATE turns SET ended = ended - ? WHERE session LIKE 'drive-%'`, int64(age)))
	testkit.Must(db.Exec(`UPDATE drive_runs SET run = json_set(CAST(run AS TEXT), '$.tasks[0].began', ?)`,
		time.Now().Add(-age-time.Hour).Format(time.RFC3339)))
	n.Sh("cd " + scenario.BelayHome + " && rm -rf backups && for dir in worktrees/*; do touch $dir/tidied; done && " +
		"find worktrees/*/snapshots worktrees/*/tidied -type f -exec touch -t 202001010000 {} +")
	n.Begin()
	scenario.Eventually(t, "the daily clean-up", func() bool { return !store.BackupDue(home) })
	n.Run("", "check")
	if old := n.Sh("find " + scenario.BelayHome + "/worktrees/*/tidied -mtime +1"); old != "" {
		t.Fatal("no snapshots were expired")
	}

	n.Belay(0, "drive", "drop")
	if got := n.Sh("test ! -e src/half.c && cat src/long.c NOTES.md"); got != longFile+"PRIVATE\nnote\n" {
		t.Errorf("the files hold\n%s", got)
	}
	scenario.Contains(t, history(n), "+agent", "+half")
}

func TestNoTryIsAnnouncedPastALimit(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	runs(n, "echo half > src/fee.c")
	said := n.Belay(1, n.Args("--max-rounds", "1")...)
	scenario.Contains(t, said, "try 1: Add fee")
	scenario.Lacks(t, said, "try 2")
}
