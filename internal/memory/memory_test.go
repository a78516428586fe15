package memory

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/testkit"
)

// TestMain lets the test binary play a process that remembers until it is killed.
func TestMain(m *testing.M) {
	home := os.Getenv("MEMORY_TEST_HOME")
	if home == "" {
		os.Exit(m.Run())
	}
	db, err := store.Open(store.Home(home))
	if err != nil {
		panic(err)
	}
	s, err := Open(db)
	for i := 0; err == nil; i++ {
		var fates []Fate
		if fates, err = s.Remember("p", "", Draft{Text: fmt.Sprintf("writer %d fact %d", os.Getpid(), i)}); err == nil {
			fmt.Println(fates[0].ID)
		}
	}
	panic(err)
}

func fresh(t testing.TB) (*Store, store.Home) {
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	testkit.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	s, err := Open(db)
	testkit.NoError(t, err)
	return s, home
}

func remember(t *testing.T, s *Store, d Draft, want Outcome) string {
	t.Helper()
	fates, err := s.Remember("p", "", d)
	testkit.NoError(t, err)
	if fates[0].Outcome != want {
		t.Fatalf("%.40q: got %+v, want %s", d.Text, fates[0], want)
	}
	return fates[0].ID
}

func finds(t *testing.T, s *Store, q Query, want ...string) []Hit {
	t.Helper()
	hits, err := s.Recall(q)
	testkit.NoError(t, err)
	if !slices.EqualFunc(hits, want, func(h Hit, id string) bool { return h.ID == id }) {
		t.Fatalf("%q: got %+v, want %v", q.Text, hits, want)
	}
	return hits
}

func nowhereIn(t *testing.T, home store.Home, text string) {
	t.Helper()
	testkit.NoError(t, filepath.WalkDir(string(home), func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			t.Errorf("%s holds %q", path, text)
		}
		return err
	}))
}

func TestRepeatsCorrectionsAndRefusals(t *testing.T) {
	s, _ := fresh(t)
	id := remember(t, s, Draft{Text: "The timeout is 1.5 seconds."}, Stored)
	remember(t, s, Draft{Text: "the  TIME-OUT is 1.5 seconds"}, Strengthened)
	if it, _ := s.Get(id); it.Strength != 2 {
		t.Errorf("got %+v", it)
	}
	next := remember(t, s, Draft{Text: "The timeout is 15 seconds.", Supersedes: id}, Replaced)
	q := Query{Scope: "p", Text: "timeouts"}
	finds(t, s, q, next)
	_, err := s.Judge(next, Wrong, "")
	testkit.NoError(t, err)
	finds(t, s, q)
	_, err = s.Judge(next, Confirmed, "")
	testkit.NoError(t, err)
	finds(t, s, q, next)
	for _, d := range []Draft{{}, {Text: strings.Repeat("a", MaxText+1)}, {Text: "x", Supersedes: "none"},
		{Text: "x", Kind: "odd"},
		{Text: "x", Files: []string{"../x"}}, {Text: "x", Expires: time.Unix(1, 0)}} {
		remember(t, s, d, Refused)
	}
	_, err = s.Import(t.Context(), []Item{{Project: "p", Text: "old timeout", Expires: time.Unix(1, 0)}})
	testkit.NoError(t, err)
	finds(t, s, q, next)
	if p, err := s.Prune(t.Context(), time.Hour, false, nil); err != nil || p != (Pruned{Expired: 1, Inactive: 1}) {
		t.Errorf("pruned %+v, %v", p, err)
	}
}

func TestSolutionsRiseAndRetire(t *testing.T) {
	s, _ := fresh(t)
	id := remember(t, s, Draft{Text: "Clear the cache", Kind: Solution}, Stored)
	var it Item
	for range 5 {
		it, _ = s.Judge(id, Helped, "")
	}
	if it.Stage != Proven {
		t.Errorf("got %+v", it)
	}
	for range 6 {
		it, _ = s.Judge(id, Unhelpful, "")
	}
	finds(t, s, Query{Scope: "p", Text: "cache"})
}

func TestSecretsAndForgottenTextAreNotOnDisk(t *testing.T) {
	s, home := fresh(t)
	tail := "k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Gf1Pa8UeQ"
	token := "ghp_" + tail
	id := remember(t, s, Draft{Text: "The zyxwvq host is quagmirk", Keywords: []string{token}, How: token}, Stored)
	kept := remember(t, s, Draft{Text: "Deploy with " + token}, Stored)
	testkit.NoError(t, s.AddTurn("p", "s", "user", "Note: The zyxwvq host is quagmirk. "+token, time.Now()))
	testkit.NoError(t, store.Backup(home))
	if _, err := s.Forget(id, "none"); !errors.Is(err, ErrNotFound) {
		t.Fatal(err)
	}
	nowhereIn(t, home, tail)
	testkit.Must(s.Forget(id))
	nowhereIn(t, home, "yxwvq")
	nowhereIn(t, home, "uagmirk")
	finds(t, s, Query{Scope: "p", Text: "deploy"}, kept)
	testkit.NoError(t, s.db.Sound())
}

func TestChangedFilesAreMarked(t *testing.T) {
	s, _ := fresh(t)
	root := t.TempDir()
	path := filepath.Join(root, "tax.go")
	testkit.NoError(t, os.WriteFile(path, []byte("a\n"), 0o600))
	fates, err := s.Remember("p", root, Draft{Text: "세율은 tax.go에 있다"})
	testkit.NoError(t, err)
	for content, want := range map[string]int{"a\r\n": 0, "b\n": 1} {
		testkit.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		if hits := finds(t, s, Query{Scope: "p", Root: root, Text: "세율이"}, fates[0].ID); len(hits[0].Changed) != want {
			t.Errorf("%q: got %v", content, hits[0].Changed)
		}
	}
}

func TestImportKeepsProjectsApartAndDoesNotDouble(t *testing.T) {
	s, _ := fresh(t)
	at := time.Unix(1e9, 0)
	rows := []Item{{ID: "1", Project: "p", Text: "apples", At: at}, {ID: "1", Project: "q", Text: "pears"},
		{ID: "g", Text: "plums"},
		{Project: "p", Session: "s", Text: "yes"}, {Project: "p", Session: "s", Text: "yes"}, {Project: "p", Text: "figs"}}
	for _, want := range []Imported{{Added: 6}, {Skipped: 6}} {
		if n, err := s.Import(t.Context(), rows); err != nil || n != want {
			t.Fatalf("got %+v, %v", n, err)
		}
	}
	finds(t, s, Query{Scope: "p", Text: "pears plums"}, "g")
	if hits := finds(t, s, Query{Scope: "p", Text: "pears", All: true}, "1"); hits[0].ProjectName != "q" {
		t.Errorf("got %+v", hits)
	}
	if it, err := s.Within("p").Get("1"); err != nil || !it.At.Equal(at) {
		t.Errorf("got %+v, %v", it, err)
	}
}

func TestSuggestInASmallStore(t *testing.T) {
	s, _ := fresh(t)
	deploy := remember(t, s, Draft{Text: "Deploys to staging go through scripts/ship.sh, never by hand"}, Stored)
	port := remember(t, s, Draft{Text: "The dev database listens on port 5433"}, Stored)
	pay := remember(t, s, Draft{Text: "결제 모듈은 토스페이먼츠를 사용한다"}, Stored)
	for prompt, want := range map[string]string{
		"how do I deploy to staging?": deploy, "Which port does the database use?": port, "결제 모듈 어디 거 쓰지?": pay,
		"I am setting up a new laptop and my client cannot connect, so which port is the dev database on?": port,
		"port this parser to Rust": "", "run the tests": "", "write a haiku about autumn": "",
	} {
		testkit.NoError(t, s.AddTurn("p", prompt, "user", prompt, time.Now()))
		for range 2 {
			hits, err := s.Suggest("p", "", prompt, prompt)
			testkit.NoError(t, err)
			if !slices.EqualFunc(hits, strings.Fields(want),
				func(h Hit, id string) bool { return h.ID == id }) {
				t.Errorf("%q: got %+v", prompt, hits)
			}
			want = ""
		}
		_, err := s.DropTurns(t.Context(), 0)
		testkit.NoError(t, err)
	}
}

func TestACommonWordSuggestsWhatWasSavedAndNoTurn(t *testing.T) {
	s, _ := fresh(t)
	for i := range 150 {
		testkit.NoError(t, s.AddTurn("p", fmt.Sprint("old", i), "user", fmt.Sprint("the invoice rounding of order ", i),
			time.Now()))
	}
	testkit.NoError(t, s.AddTurn("p", "rare", "user", "invoice rounding differs in Switzerland", time.Now()))
	suggests := func(prompt, want string) {
		t.Helper()
		hits, err := s.Suggest("p", "", prompt, prompt)
		testkit.NoError(t, err)
		if len(hits) > 1 || len(hits) == 0 && want != "" || len(hits) == 1 && hits[0].Text != want {
			t.Errorf("%q: got %+v", prompt, hits)
		}
	}
	suggests("look at the invoice rounding", "")
	suggests("look at the invoice rounding for Switzerland", "invoice rounding differs in Switzerland")
	if hits, err := s.Recall(Query{Scope: "p", Text: "invoice rounding"}); len(hits) != 10 {
		t.Errorf("recall found %d: %v", len(hits), err)
	}
	remember(t, s, Draft{Text: "Invoice rounding goes to even"}, Stored)
	suggests("fix the invoice rounding", "Invoice rounding goes to even")
}

func TestDroppingTurnsReadsOnlyTheOldOnes(t *testing.T) {
	s, _ := fresh(t)
	var plan string
	testkit.NoError(t,
		s.db.QueryRow(`EXPLAIN QUERY PLAN SELECT text FROM memories WHERE `+keptTooLong, true, 1, 1).Scan(new(int),
			new(int), new(int), &plan))
	if !strings.Contains(plan, "memory_ages (at<?)") {
		t.Error(plan)
	}
}

func FuzzAnyTextIsStoredAndAsked(f *testing.F) {
	for _, seed := range []string{`"a" OR (b* NEAR -c:`, "'; DROP TABLE memories", "\x00\xff", "to be",
		"ㅋㅋ 東京 don't 1.2.", "2023-13-45 __", ""} {
		f.Add(seed)
	}
	s, _ := fresh(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, stored := s.Remember("p", "", Draft{Text: text})
		_, asked := s.Recall(Query{Scope: "p", Text: text})
		_, offered := s.Suggest("p", "", "s", text)
		testkit.NoError(t, errors.Join(stored, asked, offered))
	})
}

func TestTwentyKilledWritersLoseNothingAcknowledged(t *testing.T) {
	s, home := fresh(t)
	var wg sync.WaitGroup
	for range 20 {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), "MEMORY_TEST_HOME="+string(home)), os.Stderr
		out, err := cmd.StdoutPipe()
		testkit.NoError(t, errors.Join(err, cmd.Start()))
		wg.Go(func() {
			var ids []string
			for lines := bufio.NewScanner(out); lines.Scan(); {
				if ids = append(ids, lines.Text()); len(ids) == 10 {
					_ = cmd.Process.Kill()
				}
			}
			if err := cmd.Wait(); len(ids) < 10 {
				t.Errorf("a writer stopped early: %v", err)
			}
			for _, id := range ids {
				if _, err := s.Get(id); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	testkit.NoError(t, s.db.Sound())
}
