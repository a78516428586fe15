package rule

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/belay/belay/internal/platform/store"
)

func TestQuoted(t *testing.T) {
	prompts := []string{"Yes, go ahead. Please don’t\r\nuse   NPM here. Thanks!", "커밋 메시지는 한국어로 써 줘"}
	for quote, want := range map[string]string{
		"use npm": "Please don’t use NPM here.", `"DON'T USE npm"`: "Please don’t use NPM here.", "한국어로 써줘": prompts[1],
		"yes, go ahead": "", "npm": "", "": "", "use yarn here": "", "Thanks! 커밋 메시지는": "",
	} {
		if got, err := Quoted(quote, prompts); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", quote, got, err)
		}
	}
}

func TestChecksHoldToTheirExamples(t *testing.T) {
	for _, c := range []Check{
		{Kind: OnCommand, Pattern: "git push --force|-f",
			Bad: []string{"git push -f", "cd x && sudo git -C y push origin main --force", "sh -c 'git push -uf'",
				"echo $(git push -f)"},
			Good: []string{"git push", "git commit -m 'git push -f'", "git stash push -f", "echo git push -f",
				"git push --force-with-lease", "cat <<E\ngit push -f\nE"}},
		{Kind: OnCommand, Pattern: "npm install|i", Bad: []string{"CI=1 /usr/bin/npm i x"},
			Good: []string{"pnpm i", "npm run install", "which npm"}},
		{Kind: OnPath, Pattern: "gen/", Bad: []string{"gen/a.go", "x/gen/한 글.go"}, Good: []string{"general/a.go"}},
		{Kind: OnPath, Pattern: "./db/*.sql", Bad: []string{"db/a.sql"}, Good: []string{"x/db/a.sql"}},
	} {
		if err := c.verify(); err != nil {
			t.Error(err)
		}
		if c.Bad, c.Good = c.Good, c.Bad; c.verify() == nil {
			t.Errorf("%s passes with its examples swapped", &c)
		}
	}
}

func FuzzQuoteAndCheck(f *testing.F) {
	f.Add("git push -f|--force", "git push -f. İ don't")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := Quoted(a, []string{b}); err == nil && got == "" {
			t.Error("an empty quote passed")
		}
		if (&Check{Kind: OnCommand, Pattern: a, Bad: []string{b}, Good: []string{b}}).verify() == nil {
			t.Error("one example is both bad and good")
		}
	})
}

func TestAnyHistoryGivesABriefThatFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c contents
		at := Reach{"p", "s"}
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			r := Rule{Text: fmt.Sprint(strings.Repeat(rapid.SampledFrom([]string{"a", "가"}).Draw(t, "letter"), 400),
				rapid.IntRange(0, 7).Draw(t, "n")),
				Reach: rapid.SampledFrom([]Reach{{}, {Project: "p"}, at}).Draw(t, "reach")}
			if len(c.rules) > 0 && rapid.Bool().Draw(t, "replaces") {
				r.Replaces = c.rules[rapid.IntRange(0, len(c.rules)-1).Draw(t, "which")].ID
			}
			done, err := c.record(r, at)
			if err == nil && r.Replaces != done.Rule.ID && find(holding(c.rules, at), done.Rule.ID) < 0 {
				t.Fatalf("what was just recorded does not hold")
			}
		}
		b := c.brief(at, "")
		if said := b.String(); utf8.RuneCountInString(said) > maxChars ||
			len(b.Lines)+len(b.Left) != len(holding(c.rules, at)) {
			t.Fatalf("%d lines and %d left:\n%s", len(b.Lines), len(b.Left), said)
		}
	})
}

func TestSuggestionsOnRules(t *testing.T) {
	now := time.Now()
	broke := Use{At: now, Session: "s", Broke: []string{"r"}}
	for _, c := range []struct {
		rule Rule
		uses []Use
		want string
	}{
		{Rule{At: now}, []Use{broke, broke}, ""},
		{Rule{At: now}, []Use{broke, broke, broke}, "tighten"},
		{Rule{At: now, Repeats: 2}, nil, "tighten"},
		{Rule{At: now.Add(-91 * day)}, nil, "retire"},
		{Rule{At: now.Add(-91 * day)}, []Use{{At: now, Told: []string{"r"}}}, ""},
	} {
		e := Entry{Rule: c.rule}
		e.ID = "r"
		e.count(c.uses, now)
		if got, _, _ := strings.Cut(e.Suggestion, ":"); got != c.want {
			t.Errorf("%+v gives %q", c, e.Suggestion)
		}
	}
}

func TestCorrectionsMoveTheProfile(t *testing.T) {
	p := Profile{Packs: map[string]string{"communication": "detailed"}}
	for i, session := range []string{"a", "a", "b", "c"} {
		if err := p.lean("verbosity-", session, "r"); err != nil {
			t.Fatal(err)
		}
		if slices.Contains(p.Sentences(), "Use fewer words.") != (i >= 2) || (len(p.Suggestions()) == 1) != (i == 3) {
			t.Errorf("after %d corrections: %+v", i+1, p.View())
		}
	}
	if err := p.choose(map[string]string{"communication": "2"}); err != nil || len(p.Moves) > 0 {
		t.Errorf("%v, %+v", err, p)
	}
}

func TestExportComesBackWhole(t *testing.T) {
	open := func() *Book {
		db, err := store.Open(store.Home(t.TempDir()))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		b, err := Open(db)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	from, to := open(), open()
	r := Rule{Text: "Use pnpm", Quote: "pnpm only",
		Check: &Check{Kind: OnCommand, Pattern: "npm", Bad: []string{"npm i"}, Good: []string{"pnpm i"}}}
	if _, err := from.Correct(r, Reach{"p", "s"}, "scope-"); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := from.Export(func(row any) error {
			data, _ := json.Marshal(row)
			return to.Import(data)
		}); err != nil {
			t.Fatal(err)
		}
	}
	a, _ := ReadIndex(from.home)
	b, _ := ReadIndex(to.home)
	if a.Revision != b.Revision || len(b.Broken(Reach{}, Act{Command: "npm ci", Dir: "/"})) != 1 {
		t.Errorf("%+v became %+v", a, b)
	}
}
