package guard

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/platform/text"
)

// FuzzCommand calls the analyser without the recover that Command has.
func FuzzCommand(f *testing.F) {
	s, r := newSetting(f)
	for _, family := range families() {
		for _, command := range slices.Concat(family.stops, family.passes) {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		j := newJudge(t.Context(), s)
		j.follow(command)
		if reason := j.decision.Reason(); reason != text.Line(reason) {
			t.Errorf("the reason is not plain text: %q", reason)
		}
		if notes, _ := os.ReadFile(filepath.Join(r.Dir, "notes.txt")); string(notes) != "untracked work\n" {
			t.Fatal("the command ran")
		}
	})
}

// However a command is wrapped, it is stopped when it would run, and passes as text.
func TestSpellingDoesNotMatter(t *testing.T) {
	s, _ := newSetting(t)
	random := rand.New(rand.NewPCG(3, 4))
	runs := []string{
		"bash -c QUOTED", "eval QUOTED", "echo QUOTED | sh", "( PLAIN\n)", "{ PLAIN\n}", "true && { PLAIN\n}",
		"if true; then PLAIN\nfi", "echo \"$(PLAIN\n)\"",
		"sudo -E timeout 5 env A=1 sh -ec QUOTED", "(trap QUOTED EXIT)", "for i in 1 2; do PLAIN\ndone",
		"c=QUOTED; bash -c \"$c\"", "bash <<< QUOTED",
		"echo 1 | xargs -I% sh -c QUOTED", "cd src/.. || exit; PLAIN",
	}
	says := []string{"echo QUOTED", "git commit -m QUOTED", "grep -rn QUOTED src",
		"cat > /tmp/note <<'END'\nPLAIN\nEND", "x=QUOTED", "gh pr create --body QUOTED"}
	wrap := func(forms []string, command string) string {
		form := forms[random.IntN(len(forms))]
		return strings.NewReplacer("QUOTED", text.ShellQuote(command), "PLAIN", command).Replace(form)
	}
	for range 150 {
		command := []string{"rm -rf ~/Documents", "git push -f origin main", "psql -c 'DROP TABLE a'",
			"terraform destroy"}[random.IntN(4)]
		for range 1 + random.IntN(3) {
			command = wrap(runs, command)
		}
		expect(t, s, true, command)
		expect(t, s, false, wrap(says, command), wrap(runs, wrap(says, command)))
	}
}
