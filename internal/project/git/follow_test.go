package git

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func TestFollow(t *testing.T) {
	testkit.Slow(t)
	// The other clone has the same user and subjects, and commits in the same second.
	const setup = `w a 'a\n'; w m '1\n2\n3\n4\n5\n'; c; git clone -q . ../up; git remote add origin ../up; git fetch -q
		git branch -qu origin/main; git config pull.rebase false;`
	const theirs, own = "(cd ../up; w u new; c);", "w a bad; c;"
	for _, tc := range []struct {
		name, before, after string
		want                files // beyond the first commit
	}{
		{"own commits", "w d dirty", own + "w b 1; c", files{"d": "dirty"}},
		{"pull", "w d dirty", theirs + "git pull -q", files{"d": "dirty", "u": "new"}},
		{"pull and merge", "w d dirty", theirs + own + "git pull -q --no-edit", files{"d": "dirty", "u": "new"}},
		{"pull --rebase", "w p pre; c", theirs + own + "git pull -q --rebase", files{"p": "pre", "u": "new"}},
		{"same file", "",
			`(cd ../up; w m 'up\n2\n3\n4\n5\n'; c -m other --date=2020-01-01T00:00)
			w m '1\n2\n3\n4\nbad\n'; c; git pull -q --rebase`,
			files{"m": "up\n2\n3\n4\n5\n"}},
		{"renamed upstream", "",
			`(cd ../up; git mv m n; c --date=2020-01-01T00:00); w m '1\n2\n3\n4\nbad\n'; c; git pull -q --no-edit`,
			files{"m": "", "n": "1\n2\n3\n4\n5\n"}},
		{"stashed", "w a dirty", theirs + "git stash -q; git pull -q", files{"a": "dirty", "u": "new"}},
		{"reset of a pinned commit", "w p pre; c", "git reset -q --hard HEAD~", files{"p": "pre"}},
		{"switch", "git checkout -qb x; w x 1; c; git checkout -q main; w p pre; c", own + "git checkout -q x",
			files{"x": "1"}},
		{"work left on a branch", "w d dirty", "git checkout -qb x; c; git checkout -q main", nil},
		{"work on both branches", "w d dirty", "c; git branch x; w d bad; c --amend", files{"d": "dirty"}},
		{"work committed and reset", "w d dirty", "c; git reset -q --hard HEAD~", files{"d": "dirty"}},
		{"away and back", "git branch x", own + "git checkout -q x; git checkout -q main", nil},
		{"branch then merge", "", "git checkout -qb x;" + own + "git checkout -q main; git merge -q --no-ff --no-edit x",
			nil},
		{"amend a pinned commit", "w p pre; c", "w a bad; c --amend", files{"p": "pre"}},
		{"amend a pulled commit", "", theirs + "git pull -q; w a bad; c --amend; w b 1; c --amend", files{"u": "new"}},
		{"amend then rebase", "w p pre; c", theirs + "w a bad; c --amend; git pull -q --rebase",
			files{"p": "pre", "u": "new"}},
		{"soft reset", "w p pre; c", own + "git reset -q --soft HEAD~2; c -m squashed", files{"p": "pre"}},
		{"fixup", "w p pre; c", "w a bad; git commit -qa --fixup HEAD; GIT_SEQUENCE_EDITOR=true git rebase -qi " +
			"--autosquash HEAD~2", files{"p": "pre"}},
		{"reword", "", own +
			`GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/reword/' GIT_EDITOR='echo other >' git rebase -qi HEAD~`, nil},
		{"reset away and back", "", own + "git reset -q --hard HEAD~; git reset -q --hard HEAD@{1}", nil},
		{"cherry-pick and revert", "w p pre; c",
			theirs + "git fetch -q; git revert --no-edit HEAD; git cherry-pick origin/main", files{"p": "pre"}},
		{"rebased upstream", "", own + "(cd ../up; w u new; c; git fetch -q ../project; git cherry-pick FETCH_HEAD); " +
			"git fetch -q; git reset -q --hard origin/main", files{"u": "new"}},
		{"backdated", "", "export GIT_COMMITTER_DATE=2001-01-01T00:00:00;" + theirs + own + "git pull -q --no-edit",
			files{"u": "new"}},
		{"no reflog", "git config core.logAllRefUpdates false; rm -r .git/logs",
			"(cd ../up; w u new; c --author 'o <o@example.com>');" + own + "git pull -q --rebase", files{"u": "new"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t, setup+tc.before, "project")
			var pin Pin
			if err := json.Unmarshal(must(json.Marshal(must(f.store.Pin(t.Context(), f.snapshot())))), &pin); err != nil {
				t.Fatal(err)
			}
			f.do(tc.after)
			want := files{"a": "a\n", "m": "1\n2\n3\n4\n5\n"}
			maps.Copy(want, tc.want)
			maps.DeleteFunc(want, func(_, content string) bool { return content == "" })
			f.expect(must(f.store.Follow(t.Context(), pin)), want)
		})
	}
}

func TestFollowFromUnborn(t *testing.T) {
	f := newFixture(t, "w a 1", "project")
	pin := must(f.store.Pin(t.Context(), f.snapshot()))
	f.do("w a 2; c; w b 1; c --amend")
	f.expect(must(f.store.Follow(t.Context(), pin)), files{"a": "1"})
}
