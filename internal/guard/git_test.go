package guard

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/guard/shell"
)

func TestGitStates(t *testing.T) {
	const clean = "git add -A && git commit -qm work && "
	const pushed = clean +
		"git init -q --bare ../server && git remote add origin ../server && git push -qu origin main && "
	const topic = "git switch -qc topic && echo x > t.txt && git add t.txt && git commit -qm topic && "
	for _, c := range []struct {
		name, setup   string
		stops, passes []string
	}{
		{"clean", clean + "true",
			[]string{"git reset --hard HEAD~1", "git clean -fdx", "git update-ref refs/heads/main HEAD~1",
				"git reset HEAD~1 && git checkout .", "git reset --soft HEAD^; git reset --hard",
				"git reset $(cat base) && git restore src", "git reset HEAD~1 && git clean -fd"},
			[]string{"git reset --hard", "git checkout -f", "git restore .", "git clean -fd",
				"git branch keep && git reset --hard HEAD~1", "git reset HEAD~1",
				"git stash pop && git checkout .", "git branch keep && git reset HEAD~1 && git checkout .",
				"git reset HEAD~1 && git checkout docs", "git reset HEAD && git checkout .",
				"git reset --soft HEAD~1 && git checkout .",
				"git reset HEAD~1 && git add -A && git commit -m x && git checkout .",
				"git reset HEAD~1 && git stash -u && git checkout ."}},
		{"committed on the way", "true", []string{"git commit -am x && git reset HEAD~1 && git checkout ."},
			[]string{"git commit -am x && git reset HEAD~1 && git checkout docs"}},
		{"pushed", pushed + "true", nil, []string{"git reset --hard HEAD~1", "git reset HEAD~1 && git checkout .",
			"git fetch && git reset --hard origin/main"}},
		{"staged", "git add src",
			[]string{"git reset --merge", "git checkout HEAD -- src", "git reset && git checkout .",
				"git restore --staged . && git restore ."},
			[]string{"git checkout -- src", "git commit -m x && git reset --hard"}},
		{"on a topic", pushed + topic + "true",
			[]string{"git push -f", "git push && git commit -am x && git reset --hard HEAD~1",
				"git reset --hard origin/main", "git switch main && git push --force-with-lease",
				"git switch main && git branch -D topic"},
			[]string{"git commit -am x && git push && git reset --hard origin/topic", "git push --force-with-lease",
				"git push --force-with-lease origin HEAD", "git switch main && git reset --hard origin/main"}},
		{"unmerged", clean + topic + "git branch twin && git switch -q main",
			[]string{"git branch -D topic twin"}, []string{"git branch -D twin"}},
		{"only copy", clean + topic + "git switch -q main && echo mine > t.txt",
			[]string{"git branch -D topic", "git branch -D nope topic", "git branch -m topic old && git branch -D old",
				"git branch -f topic", "git branch -M topic", "git checkout -B topic",
				"git switch -C topic main", "git checkout -f topic"},
			[]string{"git branch -D nope", "git switch main && git branch -D nope", "git merge topic && git branch -D topic",
				"git push origin topic && git branch -D topic", "git checkout -B topic topic", "git branch -M topic other"}},
		{"squashed", clean + topic + "git switch -q main && git merge -q --squash topic && git commit -qm squash", nil,
			[]string{"git branch -D topic"}},
		{"another default", pushed + "git push -q origin main:core && git remote set-head origin core",
			[]string{"git push --force-with-lease origin core", "git push origin :core"}, []string{"git push origin :123-fix"}},
		{"stashed", "git stash -q", []string{"git stash drop", "git stash clear"},
			[]string{"git stash apply 0 && git stash drop stash@{0}"}},
		{"unstashed on the way", "git stash -q",
			[]string{"git stash pop && git checkout .", "git stash pop -q 0; git reset --hard",
				"git stash branch b && git restore src", "git stash && git stash pop && git checkout .",
				"git stash apply && git stash drop && git checkout .", "git stash apply && git checkout . && git stash drop"},
			[]string{"git stash && npm test && git stash pop", "git stash apply && git checkout .",
				"git stash pop && git checkout docs", "git checkout . && git stash pop",
				"git stash pop && git commit -am x && git reset --hard", "git stash pop && git stash && git checkout .",
				"git stash apply && git checkout docs && git stash drop"}},
		{"applied", "git stash -q && git stash apply -q", []string{"git stash drop 1"},
			[]string{"git stash drop", "git stash clear"}},
		{"conflict", "git switch -qc side && git commit -qam side && git switch -q main && echo b > src/app.js && " +
			"git commit -qam b && ! git merge side",
			[]string{"git reset --hard"},
			[]string{"git checkout --theirs src/app.js", "git restore --ours .", "git reset --merge"}},
		{"new folder", "rm notes.txt && mkdir 'new 폴더' && echo x > 'new 폴더/a.js' && git branch src",
			[]string{"git clean -fd", "git clean -f 'new 폴더'", "git checkout -- src"},
			[]string{"git clean -f", "git clean -fd -e 'new 폴더/'", "git checkout src"}},
		{"worktrees", "git worktree add -q ../a && git worktree add -q ../b && echo x > ../b/README.md",
			[]string{"git worktree remove -f ../b", "git -C ../b checkout .", "GIT_DIR=$PWD/.git git -C ../a reset --hard"},
			[]string{"git worktree remove -f ../a", "git -C ../a reset --hard"}},
		{"submodules",
			"for m in a b; do git -c protocol.file.allow=always submodule -q add \"$PWD\" $m; done && echo x > b/README.md",
			[]string{"git submodule deinit -f b", "git submodule foreach --recursive git reset --hard",
				"git submodule update --force"},
			[]string{"git submodule deinit -f a", "git submodule foreach git clean -fd"}},
		{"unignored secret", "echo dist > .gitignore", []string{"git add .env"}, []string{"git add src"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s, r := newSetting(t)
			r.Sh(c.setup)
			expect(t, s, true, c.stops...)
			expect(t, s, false, c.passes...)
		})
	}
}

func TestGitNamesTheLoss(t *testing.T) {
	s, r := newSetting(t)
	r.Sh("git switch -qc topic && echo x > t.txt && git add t.txt && git commit -qm 'Add the thing' && git switch -q main")
	for command, want := range map[string]string{
		"git reset --hard": "src/app.js", "git clean -fdx": ".env, notes.txt", "git branch -D topic": "Add the thing",
		"git push -f": "main",
	} {
		if d := Command(t.Context(), s, command); !strings.Contains(d.Loss, want) {
			t.Errorf("%s: %q does not name %s", command, d.Loss, want)
		}
	}
}

func TestEverydayGitStartsNoProcess(t *testing.T) {
	s, _ := newSetting(t)
	for _, command := range []string{
		"git status && git diff && git log -p", "git add -A && git commit -m x && git push -u origin HEAD",
		"git checkout main", "git switch -c x",
		"git stash; git stash pop", "git restore --staged .", "git reset HEAD~1", "git branch -d x", "git clean -n",
		"git ls-files | wc -l",
		"cd $(git rev-parse --show-toplevel) && git branch --show-current", "git submodule foreach git pull",
		"git mv src/util.js src/u.js",
	} {
		j := newJudge(t.Context(), s)
		if shell.Walk(command, s.Dir, s.Getenv, j); !j.deadline.IsZero() {
			t.Errorf("%s started git", command)
		}
	}
}

func TestGitMarksCredentials(t *testing.T) {
	s, _ := newSetting(t)
	for command, want := range map[string]bool{
		"git show HEAD:.env": true, "git cat-file -p main:.env": true, "git log -p -- .env": true,
		"git credential fill": true,
		"git log -- .env":     false, "git show HEAD:.env.example": false, "git show --stat HEAD -- .env": false,
	} {
		if _, got := shell.SecretIn(shell.Walk(command, s.Dir, s.Getenv, newJudge(t.Context(), s))); got != want {
			t.Errorf("%s: secret is %v", command, got)
		}
	}
}
