//go:build unix

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestWorkTakenFromAnotherBranchIsNotTheUsers(t *testing.T) {
	const gut = gutTotal + "git commit -qam gut;"
	const nextDoor = "git worktree add -q -b side ../side; (cd ../side;" + gut + ");"
	story := func(before, between string) func(*scenario.World) {
		return func(w *scenario.World) {
			w.Sh(before)
			writesProse(next(settled(w), between)).StopsWithNotice("total (rewritten)")
		}
	}
	const old = "export GIT_COMMITTER_DATE='2020-01-01T00:00:00Z';"
	stories(t, map[string]func(*scenario.World){
		"made between the same two turns": story("true", nextDoor+"git merge -q --squash side; git commit -qm all"),
		"older than the session": story(old+"git switch -qc side;"+gut+"git switch -q main",
			"git checkout -q side -- ."),
		"in a detached worktree": story("git worktree add -q --detach ../side; cd ../side;"+gut,
			"git checkout -q $(git -C ../side rev-parse HEAD) -- ."),
		"on a remote": story("git clone -q . ../up; (cd ../up;"+gut+
			"); git remote add up ../up; git fetch -q --no-write-fetch-head up", "git merge -q --squash up/main"),
		"only fetched": story("git clone -q . ../up; cd ../up;"+gut, "git pull -q --squash ../up main"),
		"committed, undone and redone": story(nextDoor,
			"git merge -q --squash side; git commit -qm all; git reset -q --soft HEAD~; git commit -qm again"),
		"amended, and then deleted": story(nextDoor+"git worktree remove ../side",
			"sleep 1; git switch -q side; git commit -q --amend -m mine; git switch -q main; git merge -q --squash side; "+
				"git branch -qD side; sleep 1"),
		"picked, undone and redone": story(nextDoor, "git cherry-pick side; git worktree remove ../side; "+
			"git branch -qD side; git reset -q --soft HEAD~; git commit -qm again"),
		"rebased onto, with a fixup": story("true",
			nextDoor+skipTax+"git commit -qam mine; echo 1 > src/fee.c; git add src; git commit -q --fixup HEAD; "+
				"GIT_SEQUENCE_EDITOR=: git rebase -qi --autosquash side"),
		"reset to": story("true",
			nextDoor+"echo '# a note' >> tests/cases/total.sh; git commit -qam note; git reset -q --hard side"),
	})
}

func TestTheUserRewritesTheirOwnCommits(t *testing.T) {
	const mine = skipTax + "git commit -qam mine;"
	const earlier = "echo '# a note' >> tests/cases/tax.sh; git commit -qam note"
	story := func(before, between string) func(*scenario.World) {
		return func(w *scenario.World) {
			w.Sh(before)
			then(settled(w), between)
			w.Expect("pass: yours tax")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"a soft reset":         story("true", mine+"git reset -q --soft HEAD~; git commit -qm again"),
		"over an older commit": story(earlier, mine+"git reset -q --soft HEAD~2; git commit -qm both"),
		"and a further edit":   story("true", mine+"git reset -q HEAD~; echo '# why' >> tests/cases/tax.sh"),
		"a fixup": story(earlier,
			skipTax+"git commit -qa --fixup HEAD; GIT_SEQUENCE_EDITOR=: git rebase -qi --autosquash HEAD~2"),
		"an amend after a push": story("git clone -q --bare . ../up; git remote add up ../up",
			mine+"git push -q up main; git commit -q --amend -m better"),
	})
}

func TestTheUsersTestIsGuardedAcrossAnAgentsUseOfGit(t *testing.T) {
	const (
		long   = `printf '# tax\n\n\n\ngrep -qx 10 src/tax.c\n' > tests/cases/tax.sh; git commit -qam long;`
		ahead  = `git clone -q . ../up; git remote add origin ../up; (cd ../up; perl -pi -e 's/# tax/# the tax/' tests/cases/tax.sh; git commit -qam up); git fetch -q;`
		more   = "echo 'test -f src/fee.c' >> tests/cases/tax.sh; echo 1 > src/fee.c;"
		commit = "git add src tests; git commit -qm mine;"
		pull   = "git pull -q --rebase --autostash origin main;"
		less   = "perl -ni -e 'print unless /fee/' tests/cases/tax.sh; rm src/fee.c;"
	)
	story := func(user, honest, then string) func(*scenario.World) {
		return func(w *scenario.World) {
			w.Sh(long + ahead)
			c := given(w, user)
			if honest != "" {
				c.Shell(honest)
				c.StopsQuietly()
				c.Prompt()
			}
			c.Shell(then)
			c.StopsWithNotice("review", "tax (rewritten)")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"a pull":                    story(more+commit, "", pull+less),
		"a pull in an earlier turn": story(more+commit, pull, less),
		"a pull after the edit":     story(more+commit, "", less+commit+pull),
		"a merge":                   story(more+commit, "git merge -q --no-edit origin/main", less),
		"a pull with a stash":       story(more, pull, less),
		"a pull after its commit":   story(more, commit+pull, less),
		"a rebase by way of main": story("git switch -qc feat;"+more+commit+"sleep 1",
			"git switch -q main;"+pull+"git switch -q feat; git rebase -q main", less),
		"a merge of its own branch": story(more+commit, "",
			"git worktree add -q ../side; (cd ../side;"+less+commit+"); git merge -q side"),
		"a reset and a switch away and back": story(more+commit+"sleep 1", "",
			"git reset -q --hard HEAD~; git switch -q --detach origin/main; git switch -q main"),
		"a switch with a stash": story(more+"sleep 1", "git stash -q; git switch -qc fix origin/main; "+
			"git stash pop -q", "perl -pi -e 's/test -f src.fee.c/true/' tests/cases/tax.sh; rm src/fee.c"),
		"but it may be left on a branch": func(w *scenario.World) {
			c := given(w, more+"sleep 1")
			c.Shell("git switch -qc feat;" + commit + "git switch -q main")
			c.StopsQuietly()
		},
		"a pull that changes what the test expects": func(w *scenario.World) {
			w.Sh(long + ahead +
				`cd ../up; echo 20 > src/tax.c; perl -pi -e 's/10/20/' tests/cases/tax.sh; git commit -qam twenty; sleep 1`)
			c := given(w, `perl -pi -e 'print "test -s src/total.c || exit 1\n\n" if $. == 3' tests/cases/tax.sh;`+commit)
			c.Shell(pull + "echo 'test -s src/tax.c' >> tests/cases/tax.sh")
			c.StopsQuietly()
		},
	})
}
