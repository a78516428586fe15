package rule

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/belay/belay/internal/platform/store"
)

func inSessions(said ...string) (prompts []Prompt) {
	for i, text := range said {
		prompts = append(prompts, Prompt{fmt.Sprint(i), text})
	}
	return prompts
}

func TestOnlyStandingInstructionsAreHabits(t *testing.T) {
	for want, sentences := range map[bool][]string{
		true: {"Don't add comments", "no, use pnpm, not npm", "Always run gofmt before a commit.", "Stop adding emojis!",
			"I told you, never push to main",
			"From now on write tests first", "answer in Korean", "주석 달지 마", "npm 말고 pnpm 써줘", "항상 테스트를 먼저 돌려 주세요", "한국어로 답해줘"},
		false: {"run the tests", "commit and push", "continue", "never mind", "don't do that", "Don't commit yet",
			"I don't see any output", "not working",
			"why do you never run tests?", "stop the server", "use option B", "you always break things",
			"it always fails on CI", "/review do not edit", "don't worry about lint",
			"```\nnever call free twice\n```", "> Do not edit generated files", "테스트 돌려줘", "계속해", "항상 실패하네", "그거 하지 마",
			"아직 커밋하지 마"},
	} {
		for _, said := range sentences {
			if got := (contents{}).habits("p", inSessions(said, said, said)); (len(got) == 1) != want {
				t.Errorf("%q gives %v", said, got)
			}
		}
	}
}

func TestHabitsNeedThreeSessionsAndNoRule(t *testing.T) {
	thrice := inSessions("Fix tax.go. Don’t add comments.", "\ufeffplease DO NOT add comments\r\n",
		"- never add comments!")
	template := strings.Repeat("Review the diff. ", 20) + "Do not edit files."
	forNow := func(quote string) (rules []Rule) {
		for _, p := range thrice {
			rules = append(rules, Rule{Text: "Write no comments", Quote: quote, Reach: Reach{"p", p.Session}})
		}
		return rules
	}
	for name, c := range map[string]struct {
		rules   []Rule
		prompts []Prompt
		want    int
	}{
		"three wordings":      {nil, thrice, 1},
		"Korean endings":      {nil, inSessions("주석 달지 마", "주석 달지마세요.", "제발 주석 달지 마라"), 1},
		"two sessions":        {nil, append(thrice[:2:2], thrice[0]), 0},
		"opposites":           {nil, inSessions("use npm, not pnpm", "use pnpm, not npm", "use pnpm, not npm"), 0},
		"a script":            {nil, inSessions(template, template, template), 0},
		"a rule quotes it":    {[]Rule{{Text: "No comments", Quote: "Don't add comments."}}, thrice, 0},
		"suppressed":          {[]Rule{{Text: "Never add comments", Suppressed: true}}, thrice, 0},
		"another project's":   {[]Rule{{Text: "Never add comments", Reach: Reach{Project: "q"}}}, thrice, 1},
		"session rules":       {forNow("too many comments here"), nil, 1},
		"rules and the words": {forNow("Don't add comments."), thrice, 1},
	} {
		if got := (contents{rules: c.rules}).habits("p", c.prompts); len(got) != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func FuzzHabits(f *testing.F) {
	f.Add("Don't add comments. 주석 달지 마\n```\nx")
	f.Add("always \x1b[2J clear")
	f.Fuzz(func(t *testing.T, said string) {
		for _, h := range (contents{}).habits("p", inSessions(said, said, said)) {
			if len(h.Text) > maxHabit || strings.ContainsAny(h.Text, "\n\x1b") || !utf8.ValidString(h.Text) {
				t.Errorf("offered %q", h.Text)
			}
		}
	})
}

func TestHabitsAreSoughtOnlyAfterAnInstruction(t *testing.T) {
	db, err := store.Open(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	b, err := Open(db)
	if err != nil {
		t.Fatal(err)
	}
	two := []Habit{{Text: "a", key: "a"}, {Text: "b", key: "b"}}
	// starts gives what each session is offered, or "-", for as long as they look.
	starts := func(after error) (offered string) {
		for looked := true; looked && after == nil; {
			looked = false
			var h Habit
			if h, _, after = b.Offer("p", func() ([]Habit, error) { looked = true; return two, nil }); looked {
				offered += cmp.Or(h.Text, "-")
			}
		}
		return fmt.Sprint(offered, after)
	}
	got := []string{starts(Heard(db, "p", "run the tests")), starts(Heard(db, "other", "never add comments")),
		starts(Heard(db, "p", "Fix it. Never add comments."))}
	_, err = b.Correct(Rule{Text: "Be brief", Quote: "too long", Reach: Reach{"p", "s"}}, Reach{"p", "s"}, "")
	if got = append(got, starts(err)); fmt.Sprint(got) != "[<nil> <nil> ab-<nil> -<nil>]" {
		t.Error(got)
	}
}
