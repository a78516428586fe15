package server

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

// An attempt uses the ids of an owner's project. rest is the query or the body,
// and status is what another account gets. PROJECT, TASK, PROPOSAL and MEMORY are the
// owner's; MINE and MYTASK are the caller's.
type attempt struct {
	route, rest string
	status      int
}

var attempts = []attempt{
	{"GET me", `?project_id=PROJECT`, 200},
	{"POST sync", `{"space":"PROJECT"}`, 404},
	{"POST sync", `{"space":"PROJECT","changes":[{"type":"memory","id":"MEMORY","deleted":true}]}`, 404},
	{"GET recall", `?q=ledger&project_id=PROJECT`, 200},
	{"GET recall", `?q=ledger&repo_url=https://example.com/shop`, 200},
	{"GET recall", `?q=ledger&scope=all`, 200},
	{"GET context", `?project_id=PROJECT`, 200},
	{"GET context", `?repo_url=https://example.com/shop`, 200},
	{"POST batch-mutate", `{"working_cards":{"items":[{"summary":"planted","project_id":"PROJECT"}]}}`, 200},
	{"POST batch-mutate", `{"working_cards":{"items":[{"summary":"planted","task_id":"TASK"}]}}`, 200},
	{"POST batch-mutate",
		`{"working_cards":{"items":[{"summary":"planted","project_id":"MINE","supersedes":["MEMORY"]}]}}`, 200},
	{"POST batch-mutate", `{"evidence":[{"capability":"planted","project_id":"PROJECT"}]}`, 200},
	{"POST batch-mutate", `{"verifications":[{"fact_id":"MEMORY","outcome":"refuted"}]}`, 200},
	{"GET tasks", `?project_id=PROJECT`, 404},
	{"GET tasks", `?id=TASK`, 404},
	{"POST tasks", `{"project_id":"PROJECT","title":"planted"}`, 404},
	{"POST tasks", `{"project_id":"MINE","title":"planted","parent_task_id":"TASK"}`, 400},
	{"PATCH tasks", `{"id":"TASK","status":"done"}`, 404},
	{"PATCH tasks", `{"id":"MYTASK","parent_task_id":"TASK"}`, 400},
	{"POST tasks/sync", `{"project_id":"PROJECT","items":[{"title":"planted","spec_ref":"a.md"}]}`, 404},
	{"POST tasks/standing", `{"space":"PROJECT","tasks":[{"slug":"planted","state":"done"}]}`, 404},
	{"POST tasks/commits", `{"project_id":"PROJECT","commits":[]}`, 404},
	{"GET tasks/proposals", `?project_id=PROJECT`, 404},
	{"POST tasks/proposals", `{"project_id":"PROJECT","items":[{"title":"planted","spec_ref":"a.md"}]}`, 404},
	{"PATCH tasks/proposals", `{"id":"PROPOSAL","status":"accepted"}`, 404},
	{"GET projects", `?id=PROJECT`, 200},
	{"PATCH projects", `{"id":"PROJECT","description":"planted"}`, 404},
	{"PUT projects/spec-source", `{"project_id":"PROJECT","spec_doc_paths":["planted"]}`, 404},
	{"POST projects/spec-dismiss", `{"project_id":"PROJECT","dismissed":true}`, 404},
	{"PUT projects/members", `{"project_id":"PROJECT","name":"reader","role":"writer"}`, 404},
	{"DELETE projects/members", `{"project_id":"PROJECT","name":"reader"}`, 404},
	// The same remote gives another account a project of its own.
	{"POST projects", `{"repo_url":"https://example.com/shop","description":"planted"}`, 200},
	{"POST sync", `{"key":"remote:example.com/shop","changes":[{"type":"memory","id":"MEMORY","deleted":true}]}`, 200},
	{"POST tasks/standing", `{"key":"remote:example.com/shop","tasks":[{"slug":"planted","state":"done"}]}`, 200},
}

type holdings struct{ token, project, task, memory, proposal string }

// seed gives a new account a project, a task, a memory and a rule that all hold mark.
func (f *fixture) seed(name, repo, mark string) holdings {
	token := f.token(name)
	var got struct {
		Project, Task struct{ ID string }
		Cards         struct{ IDs []string } `json:"working_cards"`
	}
	post := func(path, body string) {
		body = strings.NewReplacer("PROJECT", got.Project.ID, "MARK", mark).Replace(body)
		testkit.NoError(f.t, json.Unmarshal([]byte(f.want(200, token, "POST "+path, body)), &got))
	}
	post("projects", `{"repo_url":"https://example.com/`+repo+`","name":"MARK"}`)
	post("tasks", `{"project_id":"PROJECT","title":"MARK"}`)
	post("batch-mutate",
		`{"working_cards":{"items":[{"summary":"the ledger is MARK","project_id":"PROJECT"}]},
		"self_rules":[{"rule":"keep the ledger MARK and private"}]}`)
	return holdings{token, got.Project.ID, got.Task.ID, got.Cards.IDs[0], ""}
}

func (f *fixture) try(a attempt, caller, owner holdings) (int, string) {
	rest := strings.NewReplacer("PROJECT", owner.project, "MYTASK", caller.task, "TASK", owner.task, "MEMORY",
		owner.memory, "MINE", caller.project, "PROPOSAL", owner.proposal).Replace(a.rest)
	if strings.HasPrefix(rest, "?") {
		a.route, rest = a.route+rest, ""
	}
	w := f.do(caller.token, a.route, strings.NewReader(rest))
	return w.Code, w.Body.String()
}

func TestEveryRouteWithAnotherAccountsIDs(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{})
		for _, route := range f.routes {
			if line := route.Method + " " +
				route.Path; !slices.ContainsFunc(attempts, func(a attempt) bool { return a.route == line }) {
				t.Errorf("%s has no attempt", line)
			}
		}
		owner, stranger, reader := f.seed("owner", "shop", "classified"), f.seed("stranger", "s", "plain"),
			f.seed("reader", "r", "plain")
		f.want(200, owner.token, "PUT projects/members", `{"project_id":"`+owner.project+`","name":"reader","role":"reader"}`)
		f.want(200, owner.token, "POST tasks/proposals",
			`{"project_id":"`+owner.project+`","items":[{"title":"classified","spec_ref":"a.md"}]}`)
		proposals := func() string { return f.want(200, owner.token, "GET tasks/proposals?project_id="+owner.project, "") }
		owner.proposal = at(t, proposals(), "proposals.0.id")
		state := func() string {
			return proposals() + f.want(200, owner.token, "POST sync", `{"space":"`+owner.project+`"}`) +
				f.want(200, owner.token, "POST sync", `{}`) +
				f.want(200, owner.token, "GET tasks?project_id="+owner.project, "") + f.want(200, owner.token, "GET projects", "") +
				f.want(200, reader.token, "POST sync", `{"space":"`+owner.project+`"}`)
		}
		before := state()
		for _, a := range attempts {
			status, body := f.try(a, stranger, owner)
			if status != a.status || strings.Contains(body, "classified") || strings.Contains(body, owner.project) {
				t.Errorf("a stranger's %v: %d %s", a, status, body)
			}
			if _, unknown := f.try(a, stranger, holdings{"", "none", "none", "none", "none"}); status != http.StatusOK &&
				unknown != body {
				t.Errorf("%v tells that the id exists: %s, not %s", a, body, unknown)
			}
			if status, body := f.try(a, reader, owner); status >= 500 || strings.Contains(body, "classified and private") {
				t.Errorf("a reader's %v: %d %s", a, status, body)
			}
			if after := state(); after != before {
				t.Fatalf("%v changed\n%s\nto\n%s", a, before, after)
			}
		}
		// An attempt proves something only if it works for the owner.
		self := owner
		var second struct{ Task struct{ ID string } }
		testkit.NoError(t, json.Unmarshal([]byte(f.want(200, owner.token, "POST tasks",
			`{"project_id":"`+owner.project+`","title":"child"}`)), &second))
		self.task = second.Task.ID
		for _, a := range attempts {
			owner.memory = f.seed("owner", "shop", "classified").memory
			if status, body := f.try(a, self, owner); status != http.StatusOK ||
				strings.Contains(body, `"all_committed":false`) || strings.Contains(body, `"fail_closed":true`) {
				t.Errorf("the owner's %v: %d %s", a, status, body)
			}
		}
	})
}
