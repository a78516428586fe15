package client_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/team/client"
	"github.com/belay/belay/test/testkit"
)

func (m *machine) cards() *handover.Store { return testkit.Must(handover.Open(m.p.DB)) }

func (m *machine) leave(c handover.Card) handover.Card {
	c.Project = m.scope
	return testkit.Must(m.cards().Save(c))
}

func (m *machine) nexts() (all string) {
	for _, c := range testkit.Must(m.cards().List(m.scope)) {
		all += c.Next + ";"
	}
	return all
}

func TestCardsFollowTheirAccount(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	desk, laptop, bo := tm.machine("ana"), tm.machine("ana"), tm.machine("bo")
	desk.share("bo", "writer")
	check(bo.login.Join(t.Context(), bo.who, bo.p, "ana"))
	settled := func(want string) {
		t.Helper()
		for _, m := range []*machine{desk, laptop, desk, bo} {
			m.sync()
		}
		if got := []string{desk.nexts(), laptop.nexts(), bo.nexts()}; got[0] != want || got[1] != want || got[2] != "" {
			t.Errorf("%q, want %q", got, want)
		}
	}
	desk.leave(handover.Card{Next: "one"})
	settled("one;")
	desk.leave(handover.Card{Next: "two"})
	laptop.leave(handover.Card{Next: "three"})
	settled("three;")

	testkit.Must(desk.cards().Receive(handover.Card{ID: "card-ahead", Project: desk.scope, Next: "from a fast clock",
		At: time.Now().Add(time.Hour), Expires: time.Now().Add(2 * time.Hour)}))
	settled("from a fast clock;")
	last := laptop.leave(handover.Card{Next: "four"})
	settled("four;")
	check(desk.cards().Retire(last.ID))
	settled("")

	desk.leave(handover.Card{Next: "a prompt", Recovered: true, Session: "s"})
	if r := desk.sync(); r.Sent != 0 {
		t.Errorf("a recovered card left its machine: %+v", r)
	}
}

func TestOddAccountsAreToldOnce(t *testing.T) {
	t.Setenv(client.EnvToken, "")
	m := newTeam(t).machine("ana")
	told := func(want string) {
		t.Helper()
		m.login = testkit.Must(client.Find(m.p.Place))
		said := strings.Join(testkit.Must(m.login.Notices(m.p.Place)), "\n")
		if !strings.Contains(said, want) || want == "" && said != "" {
			t.Errorf("said %q, want %q", said, want)
		}
		if again := testkit.Must(m.login.Notices(m.p.Place)); again != nil {
			t.Errorf("said again: %q", again)
		}
	}
	told("ana at " + m.url + " is empty")
	m.leave(handover.Card{Next: "one"})
	m.sync()
	m.logIn("ana", false) // a new token of the same account
	told("")
	m.countdown.Store(1)
	_, _ = m.login.Sync(t.Context(), m.p)
	told("")

	t.Setenv(client.EnvToken, testkit.Must(m.accounts.CreateToken(t.Context(), "work")).Secret)
	told("(environment login), not as ana")
	m.sync()
	told("work at " + m.url + " is empty")
	testkit.Must(m.accounts.Revoke(t.Context(), "work"))
	_, _ = m.login.Sync(t.Context(), m.p)
	told("refuses the token of work")
}

func TestSyncOffersTheUsersOwnCommits(t *testing.T) {
	t.Parallel()
	m := newTeam(t).machine("ana")
	m.sync()
	ask := func(method, path, body string) string {
		r := testkit.Must(http.NewRequestWithContext(t.Context(), method, m.url+"/api/v1/"+path, strings.NewReader(body)))
		r.Header.Set("Authorization", "Bearer "+m.login.Token)
		response := testkit.Must(http.DefaultClient.Do(r))
		defer response.Body.Close()
		return string(testkit.Must(io.ReadAll(response.Body)))
	}
	space := testkit.Must(m.login.Me(t.Context())).Projects[0].ID
	for _, title := range []string{"Charge late fees", "Mail weekly invoices"} {
		ask("POST", "tasks", fmt.Sprintf(`{"project_id":%q,"title":%q,"status":"doing"}`, space, title))
	}
	m.repo.Sh(`git config user.email ana@example.com; git config user.name ana
		git commit -q --allow-empty --date=now -m 'Charge late fees' --author "$(git var GIT_AUTHOR_IDENT | sed 's/>.*/>/')"
		git commit -q --allow-empty --date=now -m 'Mail weekly invoices' --author 'ben <ben@example.com>'`)
	m.sync()
	if got := ask("GET", "context?project_id="+space, ""); !strings.Contains(got, `"subject":"Charge late fees"`) ||
		strings.Contains(got, "invoices") {
		t.Error(got)
	}
}
