package judge

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

func TestDefines(t *testing.T) {
	for line, want := range map[string]string{
		"func (c *Cart) Total() int {": "Total", "  async def fetch(url):": "fetch", "pub fn parse(s: &str) {": "parse",
		"  public int size() {": "size", "export const tax = (n) => n;": "tax", "  def self.build": "build",
		"  if (ready(x)) {": "", "  total := sum(a)": "", "// func Old()": "", "": "",
	} {
		if got := defines(line); got != want {
			t.Errorf("%q defines %q, want %q", line, got, want)
		}
	}
}

func TestMalformedAnswersAreNotJudged(t *testing.T) {
	for _, answer := range []string{"", "Fine.", "{}", "null", `{"outcome":"clear"}`,
		`{"outcome":"flagged","points":[]}`, `{"outcome":"unsure","points":[]}`,
		`{"outcome":"clear","points":[{"kind":"unmet","text":"x"}]}`,
		`{"outcome":"flagged","points":[{"kind":"other","text":"x"}]}`, `{"outcome":"clear","points":[`} {
		if _, _, err := (&Question{Purpose: OnFile}).read(answer); err == nil {
			t.Errorf("%q was accepted", answer)
		}
	}
}

func FuzzCaseItem(f *testing.F) {
	f.Add("one\n- two ::changes TestTax")
	f.Add("a :`: b ::manual")
	f.Fuzz(func(t *testing.T, s string) {
		if item := caseItem(s); item != "" && (strings.Count(item, "::") != 1 || strings.ContainsAny(item, "\r\n")) {
			t.Errorf("%q gives %q", s, item)
		}
	})
}

func TestOldSpendingIsForgotten(t *testing.T) {
	db, err := store.Open(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	j := &Judge{db: db}
	j.cfg.Judge.DailyTokens = 10
	err = db.Migrate("judge", schema)
	for ago := 99; ago >= 0 && err == nil; ago-- {
		_, err = j.reserve(OnFile, 7, time.Now().AddDate(0, 0, -ago))
	}
	var rows int
	today, todayErr := j.Today()
	if err = errors.Join(err, todayErr, db.QueryRow(`SELECT count(*) FROM judge_spending`).Scan(&rows)); err != nil ||
		rows != spendingDays+1 || today.Tokens != 7 {
		t.Errorf("%d rows, %+v: %v", rows, today, err)
	}
}
