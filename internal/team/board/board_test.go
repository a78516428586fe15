package board

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

// A user calls the routes as one account. "PID" in a path or a body is the project.
type user struct {
	*testing.T
	board          *Board
	account        account.Account
	token, project string
}

type reply struct {
	status           int
	problem          string
	Task             Task
	Tasks            []Task
	Project          Project
	Projects         []Project
	Created, Changed int
	Orphans          []string
}

// both runs a test on each engine as ana, who owns one project.
func both(t *testing.T, test func(ana user)) {
	teamtest.Each(t, func(t *testing.T, url string) {
		d, accounts := teamtest.Open(t, url)
		b, err := Open(t.Context(), d, accounts)
		testkit.NoError(t, err)
		ana := user{T: t, board: b}.other("ana")
		ana.project = ana.want(200, "POST projects", `{"repo_url":"git@example.com:acme/shop.git","name":"Shop"}`).Project.ID
		test(ana)
	})
}

func (u user) other(name string) user {
	u.account, u.token = teamtest.Account(u.T, u.board.accounts, name)
	return u
}

func (u user) call(line, body string) (r reply) {
	method, target, _ := strings.Cut(strings.ReplaceAll(line, "PID", u.project), " ")
	request := httptest.NewRequest(method, "/"+target, strings.NewReader(strings.ReplaceAll(body, "PID", u.project)))
	for _, route := range u.board.Routes() {
		if route.Method != method || "/"+route.Path != request.URL.Path {
			continue
		}
		answer, err := route.Handle(&api.Call{Request: request, Account: u.account})
		if p := api.Explain(err); p != nil {
			return reply{status: p.Status, problem: p.Code + ": " + p.Text}
		}
		data, _ := json.Marshal(answer)
		if err != nil || json.Unmarshal(data, &r) != nil {
			u.Errorf("%s: %v", line, err)
			return r
		}
		r.status = 200
	}
	return r
}

func (u user) want(status int, line, body string, args ...any) reply {
	u.Helper()
	r := u.call(line, fmt.Sprintf(body, args...))
	if r.status != status {
		u.Fatalf("%s %.200s: %d %s, want %d", line, body, r.status, r.problem, status)
	}
	return r
}

func (u user) add(parent string) string {
	u.Helper()
	return u.want(200, "POST tasks",
		`{"project_id":"PID","title":"t","status":"todo","source":"agent","parent_task_id":%q}`, parent).Task.ID
}

func (u user) tasks() []Task { return u.want(200, "GET tasks?project_id=PID", "").Tasks }

func TestProjects(t *testing.T) {
	both(t, func(ana user) {
		if p := ana.want(200, "POST projects",
			`{"repo_url":"https://example.com/acme/shop","name":"Other"}`).Project; p.ID != ana.project || p.Name != "Shop" {
			ana.Fatalf("linking again gave %+v", p)
		}
		ana.want(400, "POST projects", `{}`)
		ana.want(200, "PUT projects/spec-source", `{"project_id":"PID","spec_doc_paths":["docs/specs/**"]}`)
		ana.want(200, "POST projects/spec-dismiss", `{"project_id":"PID","dismissed":true}`)
		ana.want(200, "PATCH projects", `{"id":"PID","description":"가게"}`)
		if ps := ana.want(200, "GET projects", "").Projects; len(ps) != 1 ||
			fmt.Sprint(ps[0].Name, ps[0].Description, ps[0].SpecPaths, ps[0].SpecDismissed) != "Shop가게[docs/specs/**] true" {
			ana.Fatalf("%+v", ps)
		}
		if ana.want(200, "POST projects/spec-dismiss", `{"project_id":"PID","dismissed":false}`).Project.SpecDismissed {
			ana.Fatal("still dismissed")
		}
	})
}

func TestSpecsKeepTheirStatus(t *testing.T) {
	both(t, func(ana user) {
		const specs = `{"project_id":"PID","items":[
			{"title":%q,"spec_ref":"docs/a.md","spec_html":"<h1>A</h1>","status":"done"}]}`
		if ana.want(200, "POST tasks/sync", specs, "Old").Created != 1 || ana.tasks()[0].Status != "todo" {
			ana.Fatalf("%+v", ana.tasks())
		}
		id := ana.tasks()[0].ID
		ana.want(200, "PATCH tasks", `{"id":%q,"status":"blocked","blocked_reason":"keys","detail":"d"}`, id)
		ana.want(200, "POST tasks/sync", specs, "New")
		if got := ana.want(200, "GET tasks?id="+id, "").Task; got.Title+got.Status+got.BlockedReason+got.Detail+
			got.SpecHTML != "Newblockedkeysd<h1>A</h1>" {
			ana.Fatalf("%+v", got)
		}
		token := "ghp_" + strings.Repeat("aB3dE9", 6)
		if got := ana.want(200, "PATCH tasks", `{"id":%q,"status":"doing","detail":%q}`, id,
			token).Task; got.BlockedReason != "" || got.Detail == token {
			ana.Fatalf("%+v", got)
		}
		ana.want(400, "PATCH tasks", `{"id":%q,"status":"nearly"}`, id)
		ana.want(400, "PATCH tasks", `{"id":%q,"title":" "}`, id)
		ana.want(400, "GET tasks?project_id=%00", "")
		ana.want(400, "POST tasks/sync", `{"project_id":"PID","items":[{"title":"B","spec_ref":"b.md"},{"title":"C"}]}`)
		ana.want(413, "POST tasks", `{"project_id":"PID","title":%q}`, strings.Repeat("x", maxLabel+1))
		ana.want(413, "POST tasks/sync", `{"project_id":"PID","items":[%s{}]}`, strings.Repeat("{},", api.MaxBatch))
		if len(ana.tasks()) != 1 {
			ana.Fatalf("%+v", ana.tasks())
		}
	})
}

const move = `{"id":%q,"parent_task_id":%q}`

func TestEachVersionOfADocumentIsProposedOnce(t *testing.T) {
	both(t, func(ana user) {
		open := func(version, want string) []Proposal {
			ana.want(200, "POST tasks/proposals",
				`{"project_id":"PID","items":[{"title":"x","spec_ref":"a.md","detail":%[1]q,"version":%[1]q}]}`, version)
			found, err := ana.board.openProposals(ana.Context(), ana.project)
			var got []string
			for _, p := range found {
				got = append(got, p.Detail)
			}
			if err != nil || strings.Join(got, " ") != want {
				ana.Fatalf("after version %s, %q is open, want %q: %v", version, got, want, err)
			}
			return found
		}
		open("1", "1")
		open("2", "2")
		found := open("1", "2") // from a clone that is behind
		ana.want(200, "PATCH tasks/proposals", `{"id":%q,"status":"dismissed"}`, found[0].ID)
		open("2", "")
		open("3", "3")
	})
}

func TestParents(t *testing.T) {
	both(t, func(ana user) {
		chain := []string{""}
		for i := range maxDepth {
			chain = append(chain, ana.add(chain[i]))
		}
		ana.want(400, "POST tasks", `{"project_id":"PID","title":"t","parent_task_id":%q}`, chain[32])
		ana.want(400, "PATCH tasks", move, chain[3], chain[3])
		ana.want(400, "PATCH tasks", move, chain[31], chain[32])
		top := ana.add("")
		ana.want(400, "PATCH tasks", move, chain[1], top)
		ana.want(200, "PATCH tasks", move, chain[2], top)
		if p := ana.want(200, "PATCH tasks", `{"id":%q,"status":"done"}`, chain[2]).Task.Parent; p == nil || *p != top {
			ana.Fatal("an edit lost the parent")
		}
		if ana.want(200, "PATCH tasks", `{"id":%q,"parent_task_id":null}`, chain[2]).Task.Parent != nil {
			ana.Fatal("null kept the parent")
		}
		ana.project = ana.want(200, "POST projects", `{"repo_path":"/srv/other"}`).Project.ID
		ana.want(400, "PATCH tasks", move, ana.add(""), top)
	})
}

func TestRacingMovesCloseNoCycle(t *testing.T) {
	both(t, func(ana user) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 12 {
			ring := make([]string, 2+random.IntN(3))
			for i := range ring {
				ring[i] = ana.add("")
			}
			answers := make([]int, len(ring))
			var moves sync.WaitGroup
			for i, id := range ring {
				moves.Go(func() { answers[i] = ana.call("PATCH tasks", fmt.Sprintf(move, id, ring[(i+1)%len(ring)])).status })
			}
			moves.Wait()
			if got := fmt.Sprint(answers); strings.Count(got, "400") != 1 || strings.Count(got, "200") != len(ring)-1 {
				ana.Fatalf("moves around a ring got %s", got)
			}
		}
	})
}

func TestStanding(t *testing.T) {
	both(t, func(ana user) {
		publish := func(tasks string) reply {
			return ana.want(200, "POST tasks/standing", `{"key":"remote:example.com/acme/shop","tasks":[%s]}`, tasks)
		}
		const first = `{"slug":"a","title":"A","state":"done","parent":"b","updated":"2020-02-02T00:00:00Z"},
			{"slug":"b","state":"active","cases":3,"proven":2}`
		if publish(first).Changed != 2 || publish(first).Changed != 0 ||
			publish(`{"slug":"a","state":"queued","updated":"2020-01-01T00:00:00Z"}`).Changed != 0 {
			ana.Fatal("a repeated or older standing counted")
		}
		if ts := ana.tasks(); len(ts) != 2 || ts[0].Status != "done" || *ts[0].Parent != ts[1].ID ||
			ts[1].Status != "doing" || ts[1].Proven != 2 {
			ana.Fatalf("%+v", ts)
		}
		r := publish(`{"slug":"b","state":"queued","parent":"a"},{"slug":"a","state":"queued"},
			{"slug":"c","state":"queued","parent":"c"}`)
		if ts := ana.tasks(); fmt.Sprint(r.Orphans) != "[c]" || ts[0].Parent != nil || *ts[1].Parent != ts[0].ID {
			ana.Fatalf("%v %+v", r.Orphans, ts)
		}
		publish(`{"slug":"b","state":"active"}`)
		bo := ana.other("bo")
		testkit.NoError(ana.T, ana.board.accounts.Share(ana.Context(), ana.account, ana.project, "bo", account.Writer))
		const standing = `{"space":"PID","tasks":[{"slug":"b","state":%q}]}`
		if bo.want(200, "POST tasks/standing", standing, "queued").Changed != 0 ||
			bo.want(200, "POST tasks/standing", standing, "done").Changed != 1 {
			ana.Fatal("a teammate's idle clone undid progress, or their work did not count")
		}
		ana.want(400, "POST tasks/standing", `{"tasks":[]}`)
	})
}

func TestEveryRouteKeepsToRoles(t *testing.T) {
	both(t, func(ana user) {
		task, bo := ana.add(""), ana.other("bo")
		ana.want(200, "POST tasks/proposals", `{"project_id":"PID","items":[{"title":"x","spec_ref":"a.md"}]}`)
		proposed, err := ana.board.openProposals(ana.Context(), ana.project)
		testkit.NoError(ana.T, err)
		for _, role := range []account.Role{"", account.Reader, account.Writer} {
			if role != "" {
				testkit.NoError(ana.T, ana.board.accounts.Share(ana.Context(), ana.account, ana.project, "bo", role))
			}
			for _, route := range ana.board.Routes() {
				if route.Path == "projects" && route.Method != http.MethodPatch {
					continue // they take no id
				}
				status, id := 200, ana.project
				if role == "" {
					status = 404
				} else if role == account.Reader && route.Method != http.MethodGet {
					status = 403
				}
				state := "todo"
				switch route.Path {
				case "tasks":
					id = task
				case "tasks/proposals":
					id, state = proposed[0].ID, "dismissed"
				}
				bo.want(status, route.Method+" "+route.Path+"?project_id=PID",
					`{"id":%q,"status":%q,"project_id":"PID","space":"PID","title":"x","spec_doc_paths":[]}`, id, state)
			}
			if role == "" && (len(bo.want(200, "GET projects", "").Projects) != 0 ||
				bo.want(404, "GET tasks?id="+task, "").problem != bo.want(404, "GET tasks?id=none", "").problem) {
				ana.Fatal("a stranger can tell what exists")
			}
		}
	})
}
