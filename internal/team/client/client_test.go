package client_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/memory/skill"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/client"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/server"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A team is the real server behind a network that can lose a request or its answer.
type team struct {
	t        *testing.T
	url      string
	accounts *account.Store
	database *db.DB
	server   atomic.Pointer[server.Server]
	// countdown is the number of requests until one is lost.
	countdown  atomic.Int64
	loseAnswer atomic.Bool
	// meanwhile runs once, before the next request that carries changes.
	meanwhile atomic.Pointer[func()]
}

func newTeam(t *testing.T) *team { return teamOn(t, teamtest.SQLite(t)) }

func teamOn(t *testing.T, databaseURL string) *team {
	tm := &team{t: t}
	tm.serve(databaseURL)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := tm.server.Load()
		if r.ContentLength > 250 {
			if f := tm.meanwhile.Swap(nil); f != nil {
				(*f)()
			}
		}
		if tm.countdown.Add(-1) != 0 {
			handler.ServeHTTP(w, r)
			return
		}
		if tm.loseAnswer.Load() {
			handler.ServeHTTP(httptest.NewRecorder(), r)
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(front.Close)
	tm.url = front.URL
	return tm
}

func (tm *team) serve(databaseURL string) {
	tm.database, tm.accounts = teamtest.Open(tm.t, databaseURL)
	tm.server.Store(testkit.Must(server.New(tm.t.Context(), tm.database, server.Options{})))
}

type machine struct {
	*team
	*memory.Store
	p     *project.Project
	who   approval.Person
	login client.Login
	scope string
	rules *rule.Book
	repo  *testkit.Repo
}

func (tm *team) machine(name string) *machine {
	repo := testkit.NewRepo(tm.t)
	repo.Sh("git remote add origin https://example.com/acme/shop.git")
	m := &machine{team: tm, repo: repo,
		p: testkit.Must(testkit.Must(project.Locate(store.Home(filepath.Join(repo.Home, ".belay")), repo.Dir)).Open())}
	tm.t.Cleanup(func() { _ = m.p.Close() })
	m.who, m.scope = testkit.Must(approval.AtTerminal(m.p.Home, "test")), testkit.Must(m.p.ID(tm.t.Context()))
	m.Store, m.rules = testkit.Must(memory.Open(m.p.DB)), testkit.Must(rule.Open(m.p.DB))
	m.logIn(name, false)
	return m
}

func (m *machine) logIn(name string, local bool) {
	testkit.Must(client.LogIn(m.t.Context(), m.who, m.p.Place, m.url,
		testkit.Must(m.accounts.CreateToken(m.t.Context(), name)).Secret,
		local))
	m.login = testkit.Must(client.Find(m.p.Place))
}

func (m *machine) share(name, role string) {
	check(m.login.Share(m.t.Context(), m.who, m.p, name, role))
}

func (m *machine) sync() client.Report { return testkit.Must(m.login.Sync(m.t.Context(), m.p)) }

func (m *machine) remember(d memory.Draft) string {
	return testkit.Must(m.Remember(m.scope, "", d))[0].ID
}

func (m *machine) all() []memory.Item {
	return testkit.Must(m.List(memory.Filter{
		Scope: m.scope, Inactive: true, Kinds: []memory.Kind{memory.Fact, memory.Solution, memory.Turn},
	}))
}

func (m *machine) reword(it memory.Item, text string) {
	it.Text, it.Updated = text, it.Updated.Add(time.Second)
	testkit.Must(m.Import(context.Background(), []memory.Item{it}))
}

func (m *machine) holds(want ...string) {
	m.t.Helper()
	got, wanted := map[string]int{}, map[string]int{}
	for _, it := range m.all() {
		got[it.Text]++
	}
	for _, text := range want {
		wanted[text]++
	}
	if !reflect.DeepEqual(got, wanted) {
		m.t.Errorf("holds %v, want %v", got, wanted)
	}
}

func TestThreeClientsConverge(t *testing.T) {
	testkit.Slow(t)
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			teamtest.Each(t, func(t *testing.T, url string) { converge(t, url, rand.New(rand.NewPCG(seed, 10))) })
		})
	}
}

func converge(t *testing.T, databaseURL string, r *rand.Rand) {
	tm := teamOn(t, databaseURL)
	machines := []*machine{tm.machine("ana"), tm.machine("ana"), tm.machine("ben")}
	machines[0].share("ben", "writer")
	check(machines[2].login.Join(t.Context(), machines[2].who, machines[2].p, "ana"))
	// owed holds the texts that must survive: each until someone who sees it rewords
	// it, or its memory is forgotten.
	owed, forgotten, superseded, lost := map[string]string{}, map[string]bool{}, map[string]bool{}, 0
	lastCard, earlier := "", map[string]string{}
	for step := range 120 {
		m, text := machines[r.IntN(3)], fmt.Sprint("fact number ", step)
		items, action := m.all(), r.IntN(20)
		if step%7 == 0 && m != machines[2] {
			lastCard = m.leave(handover.Card{Next: text}).Next + ";"
		}
		it := pickByText(items, step%3 > 0)
		switch {
		case action < 2 || len(items) == 0 && action < 10:
			owed[text] = m.remember(memory.Draft{Text: text})
		case action < 7:
			m.reword(it, text)
			delete(owed, it.Text)
			owed[text] = it.ID
		case action == 7:
			owed[text], superseded[it.ID] = m.remember(memory.Draft{Text: text, Supersedes: it.ID}), true
			earlier[owed[text]] = it.ID
		case action == 8 && it.Status == memory.Active:
			testkit.Must(m.Judge(it.ID, memory.Helped, ""))
		case action == 9:
			testkit.Must(m.Forget(it.ID))
			delete(owed, it.Text)
			forgotten[it.ID] = true
			for id := it.Supersedes; id != ""; id = earlier[id] {
				forgotten[id] = true
			}
		default:
			tm.countdown.Store(r.Int64N(7))
			tm.loseAnswer.Store(r.IntN(2) == 0)
			if _, err := m.login.Sync(t.Context(), m.p); err != nil {
				if lost++; !strings.Contains(err.Error(), "cannot reach") {
					t.Fatal(err)
				}
			}
		}
	}
	tm.countdown.Store(0)
	for i := range 6 {
		machines[i%3].sync()
	}
	expectConverged(t, machines, lastCard, owed, forgotten)
	if lost == 0 || len(forgotten) == 0 || len(superseded) == 0 {
		t.Error("the seed lost, forgot or superseded nothing")
	}
}

// pickByText returns the item whose text sorts first, or last. Ids are random, and would not repeat with the seed.
func pickByText(items []memory.Item, first bool) (it memory.Item) {
	for i, other := range items {
		if i == 0 || (other.Text < it.Text) == first {
			it = other
		}
	}
	return it
}

func expectConverged(
	t *testing.T, machines []*machine, lastCard string, owed map[string]string, forgotten map[string]bool,
) {
	var first map[string]string
	for i, m := range machines {
		if again := m.sync(); again.Sent+again.Received+again.Deleted+again.Conflicts+len(again.Notes) > 0 {
			t.Errorf("a repeat did something: %+v", again)
		}
		if want := []string{lastCard, lastCard, ""}[i]; m.nexts() != want {
			t.Errorf("machine %d has the cards %q, want %q", i, m.nexts(), want)
		}
		state, texts := map[string]string{}, map[string]bool{}
		for _, it := range m.all() {
			state[it.ID], texts[it.Text] = fmt.Sprint(it.Text, it.Status, it.Uses, it.Supersedes, it.Updated), true
			if forgotten[it.ID] {
				t.Errorf("the deletion of %q was undone", it.Text)
			}
		}
		for text, id := range owed {
			if !texts[text] && !forgotten[id] {
				t.Errorf("machine %d lost %q", i, text)
			}
		}
		if i == 0 {
			first = state
		} else if !reflect.DeepEqual(first, state) {
			t.Errorf("machine %d differs:\n%v\n%v", i, first, state)
		}
	}
}

func TestOnlyRewordingsConflict(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	a, b := tm.machine("ana"), tm.machine("ana")
	id := a.remember(memory.Draft{Text: "port 1"})
	a.sync()
	b.sync()
	a.reword(testkit.Must(a.Get(id)), "port 2")
	b.reword(testkit.Must(b.Get(id)), "port 3")
	race := func() { a.sync() } // between b's pull and its push
	tm.meanwhile.Store(&race)
	if r := b.sync(); r.Conflicts != 1 {
		t.Errorf("%+v", r)
	}
	b.holds("port 2", "port 3")

	a.remember(memory.Draft{Text: "port 4", Supersedes: id})
	testkit.Must(b.Judge(id, memory.Helped, ""))
	a.sync()
	b.sync()
	a.sync()
	a.holds("port 2", "port 3", "port 4")
	if it := testkit.Must(a.Get(id)); it.Status != memory.Superseded || it.Uses != 1 {
		t.Errorf("merged to %+v", it)
	}
	testkit.Must(a.Prune(t.Context(), 0, false, nil))
	a.sync()
	b.sync()
	a.holds("port 3", "port 4")
	b.holds("port 2", "port 3", "port 4")
}

func TestWhatIsPrivateStaysSo(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	a, laptop, ben := tm.machine("ana"), tm.machine("ana"), tm.machine("ben")
	ben.remember(memory.Draft{Text: "from ben"})
	ben.sync()
	a.share("ben", "reader")
	id := a.remember(memory.Draft{Text: "shared", Kind: memory.Solution})
	a.remember(memory.Draft{Text: "global", Global: true})
	check(a.AddTurn(a.scope, "s", "user", "a prompt", time.Now()))
	tabs := testkit.Must(a.rules.Add(a.who, rule.Rule{Text: "Use tabs", Reach: rule.Reach{Project: a.scope}},
		a.scope)).Rule.ID
	check(a.rules.Answer(a.who, nil, new(true)))
	for _, m := range []*machine{laptop, ben} {
		check(os.WriteFile(m.p.Home.Path("config.toml"), []byte("team_history = true\n"), 0o600))
	}
	a.sync()
	laptop.sync()
	laptop.holds("shared", "global")
	if !testkit.Must(laptop.rules.Profile()).Economy {
		t.Error("the profile did not arrive")
	}
	testkit.Must(laptop.rules.Suppress(laptop.who, tabs, true))
	check(os.WriteFile(a.p.Home.Path("config.toml"), []byte("team_history = true\n"), 0o600))
	laptop.sync()
	a.sync()
	laptop.sync()
	laptop.holds("shared", "global", "a prompt")
	if !strings.Contains(string(testkit.Must(a.rules.Portable(a.scope))[tabs]), "suppressed") {
		t.Error("the suppression did not arrive")
	}

	if r := ben.sync(); len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "--join ana") {
		t.Errorf("%+v", r)
	}
	check(ben.login.Join(t.Context(), ben.who, ben.p, "ana"))
	if r := ben.sync(); r.ReadOnly != 1 {
		t.Errorf("%+v", r)
	}
	ben.holds("shared", "from ben")
	if len(testkit.Must(ben.rules.Portable(ben.scope))) > 0 || testkit.Must(ben.rules.Profile()).Economy {
		t.Error("a teammate got rules or the profile")
	}
	if _, err := skill.Write(ben.who, testkit.Must(ben.Get(id))); err == nil ||
		!strings.Contains(err.Error(), "ana wrote") {
		t.Errorf("promoting a teammate's memory: %v", err)
	}
	testkit.Must(ben.Forget(id))
	ben.sync()
	a.sync()
	a.holds("shared", "global", "a prompt")

	a.logIn("work", false)
	a.remember(memory.Draft{Text: "for work"})
	a.sync()
	work := tm.machine("work")
	work.sync()
	work.holds("for work")
}

func TestSharingTakesNothingUntilTheMemberJoins(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	a, ben := tm.machine("ana"), tm.machine("ben")
	a.share("ben", "writer")
	ben.remember(memory.Draft{Text: "from ben"})
	ben.sync()
	a.sync()
	a.holds()
	toldOnce := func(want string) {
		t.Helper()
		if said, again := testkit.Must(ben.login.Notices(ben.p.Place)),
			testkit.Must(ben.login.Notices(ben.p.Place)); len(said) != 1 ||
			!strings.Contains(said[0], want) || again != nil {
			t.Errorf("said %q, then %q; want %q once", said, again, want)
		}
	}
	toldOnce("belay team sync --join ana")
	check(ben.login.Join(t.Context(), ben.who, ben.p, "ana"))
	ben.sync()
	a.sync()
	a.holds("from ben")
	a.share("ben", "")
	_, _ = ben.login.Sync(t.Context(), ben.p)
	toldOnce("no longer gives you")
}

func TestRestoredBackupsLoseNothing(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	a, b := tm.machine("ana"), tm.machine("ana")
	a.remember(memory.Draft{Text: "early"})
	doomed := a.remember(memory.Draft{Text: "doomed"})
	a.sync()
	serverCopy, homeCopy := teamtest.SQLite(t), store.Home(t.TempDir())
	testkit.Must(tm.database.ExecContext(t.Context(), `VACUUM INTO $1`, strings.TrimPrefix(serverCopy, "sqlite:")))
	testkit.Must(a.p.DB.Exec(`VACUUM INTO ?`, homeCopy.Path("belay.db")))
	a.remember(memory.Draft{Text: "late"})
	testkit.Must(a.Forget(doomed))
	a.sync()
	b.remember(memory.Draft{Text: "later"})
	b.sync()

	tm.serve(serverCopy)
	a.remember(memory.Draft{Text: "after"})
	a.sync()
	check(b.login.Join(t.Context(), b.who, b.p, "ana"))
	b.sync()
	b.holds("early", "late", "later", "after")

	a.p = testkit.Must(project.Place{Home: homeCopy, Repo: a.p.Repo}.Open())
	defer a.p.Close()
	a.Store = testkit.Must(memory.Open(a.p.DB))
	if r := a.sync(); r.Sent != 0 {
		t.Errorf("%+v", r)
	}
	a.holds("early", "late", "later", "after")
}

func TestManyMemoriesArePaged(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	a, b := tm.machine("ana"), tm.machine("ana")
	var rows []memory.Item
	for i := range 450 {
		rows = append(rows, memory.Item{Project: a.scope, Text: fmt.Sprint("<한글> & fact ", i)})
	}
	testkit.Must(a.Import(t.Context(), rows))
	if sent, got := a.sync(), b.sync(); sent.Sent != 450 || sent.Received != 0 || got.Received != 450 || got.Sent != 0 {
		t.Errorf("%+v, %+v", sent, got)
	}
}

func TestLogins(t *testing.T) {
	t.Setenv(client.EnvToken, "")
	for address, ok := range map[string]bool{"https://example.com/": true, "http://[::1]:1": true,
		"http://LOCALHOST:1": true,
		"http://example.com": false, "http://localhost.example.com": false, "https://a:b@example.com": false,
		"example.com": false} {
		if _, err := client.Address(address); (err == nil) != ok {
			t.Errorf("%s: %v", address, err)
		}
	}
	m := newTeam(t).machine("ana")
	redirect := httptest.NewServer(http.RedirectHandler(m.url+"/api/v1/me", http.StatusTemporaryRedirect))
	defer redirect.Close()
	if _, err := client.LogIn(t.Context(), m.who, m.p.Place, redirect.URL, m.login.Token, false); err == nil ||
		!strings.Contains(err.Error(), "redirect") {
		t.Errorf("a redirect: %v", err)
	}
	if _, err := client.LogIn(t.Context(), approval.Person{}, m.p.Place, m.url, m.login.Token, false); err == nil {
		t.Error("nobody logged in")
	}
	ana := m.login.Token
	t.Setenv(client.EnvURL, redirect.URL)
	if m.logIn("work", true); m.login.Account != "work" || m.login.URL != m.url {
		t.Errorf("the project's login lost to %s at %s", m.login.Account, m.login.URL)
	}
	m.remember(memory.Draft{Text: "global", Global: true})
	if r := m.sync(); r.Sent != 0 {
		t.Errorf("a project's login took what is global: %+v", r)
	}
	t.Setenv(client.EnvToken, ana)
	if l := testkit.Must(client.Find(m.p.Place)); l.Token != ana || l.URL != redirect.URL {
		t.Error("the environment did not win")
	}
	t.Setenv(client.EnvToken, "")
	check(errors.Join(client.LogOut(m.who, m.p.Place, true), client.LogOut(m.who, m.p.Place, false)))
	if s := client.Describe(m.p.Place); s != nil {
		t.Errorf("after logout: %v", s)
	}
}
