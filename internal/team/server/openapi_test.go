package server

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

// A schema is as much of JSON Schema as openapi.json uses for answers.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	OneOf      []*schema
	Items      *schema
	Properties map[string]*schema
}

type description struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Content map[string]struct{ Schema *schema }
		}
	}
	Components struct{ Schemas map[string]*schema }
}

var described = sync.OnceValue(func() (d description) {
	if err := json.Unmarshal([]byte(openAPI), &d); err != nil {
		panic(err)
	}
	return d
})

func (s *schema) resolved() *schema {
	if name, ok := strings.CutPrefix(s.Ref, "#/components/schemas/"); ok {
		return described().Components.Schemas[name]
	}
	return s
}

func answerOf(method, path string) *schema {
	return described().Paths[path][strings.ToLower(method)].Responses["200"].Content["application/json"].Schema
}

// faults lists where value departs from s, and notes in seen the fields that it holds.
func (s *schema) faults(at string, value any, seen map[*schema]bool) (found []string) {
	seen[s], s = true, s.resolved()
	for _, choice := range s.OneOf {
		if found = choice.faults(at, value, seen); found == nil {
			break
		}
	}
	kind := "null"
	switch v := value.(type) {
	case bool:
		kind = "boolean"
	case string:
		kind = "string"
	case float64:
		if kind = "number"; v == math.Trunc(v) && s.Type == "integer" {
			kind = "integer"
		}
	case []any:
		kind = "array"
		for _, item := range v {
			if s.Items != nil {
				found = append(found, s.Items.faults(at+"[]", item, seen)...)
			}
		}
	case map[string]any:
		kind = "object"
		for name, field := range v {
			if property := s.Properties[name]; property != nil {
				found = append(found, property.faults(at+"."+name, field, seen)...)
			} else if s.OneOf == nil && !strings.HasSuffix(at, "records[].body") { // which is the client's
				found = append(found, at+"."+name+" is not described")
			}
		}
	}
	if s.Type != nil && !strings.Contains(fmt.Sprint(s.Type), kind) || s.Enum != nil && !slices.Contains(s.Enum, value) {
		found = append(found, fmt.Sprintf("%s may not be %v", at, value))
	}
	return found
}

func (s *schema) unseen(at string, seen map[*schema]bool) (found []string) {
	s = s.resolved()
	for _, inner := range append(slices.Clone(s.OneOf), s.Items) {
		if inner != nil {
			found = append(found, inner.unseen(at, seen)...)
		}
	}
	for name, property := range s.Properties {
		if !seen[property] {
			found = append(found, at+"."+name)
		}
		found = append(found, property.unseen(at+"."+name, seen)...)
	}
	return found
}

// conforms checks an answer of the API against openapi.json. The fixture calls it for every request of every test.
func (f *fixture) conforms(method, path string, status int, body []byte) {
	f.t.Helper()
	path = strings.TrimPrefix(strings.TrimPrefix(path, "/api/v1"), "/api/rookie")
	s := answerOf(method, path)
	if s == nil {
		return
	} else if status != 200 {
		s = described().Components.Schemas["Problem"]
	}
	var value any
	testkit.NoError(f.t, json.Unmarshal(body, &value))
	for _, fault := range s.faults(method+" "+path+" ", value, f.seen) {
		f.t.Error("openapi.json: " + fault)
	}
}

func TestEveryDescribedFieldIsAnswered(t *testing.T) {
	model := newModel(t)
	f := start(t, teamtest.SQLite(t), Options{Meaning: model.Meaning})
	me := f.seed("owner", "shop", "plain")
	f.token("reader")
	do := func(route, rest string) {
		t.Helper()
		if status, body := f.try(attempt{route: route, rest: rest}, me, me); status != 200 {
			t.Fatalf("%s %s: %s", route, rest, body)
		}
	}
	do("POST tasks/sync", `{"project_id":"PROJECT","items":[{"title":"Spec","spec_ref":"a.md","spec_html":"<p>"}]}`)
	do("GET tasks", "?id="+at(t, f.want(200, me.token, "GET tasks?project_id="+me.project, ""), "tasks.1.id"))
	do("POST tasks/standing",
		`{"space":"PROJECT","tasks":[{"slug":"s","state":"active","priority":"1","cases":1,"proven":1,
		"updated":"2020-01-01T00:00:00Z"}]}`)
	do("GET tasks", "?project_id=PROJECT")
	do("PATCH tasks", `{"id":"TASK","status":"doing"}`)
	do("POST tasks/commits",
		`{"project_id":"PROJECT","commits":[{"sha":"abcdef1","subject":"Close TASK","at":"2999-01-01T00:00:00Z"}]}`)
	do("POST tasks/proposals", `{"project_id":"PROJECT","items":[{"title":"Later","spec_ref":"a.md"}]}`)
	do("PATCH tasks/proposals", `{"status":"accepted","id":"`+
		at(t, f.want(200, me.token, "GET tasks/proposals?project_id="+me.project, ""), "proposals.0.id")+`"}`)
	do("POST batch-mutate",
		`{"project_id":"PROJECT","working_cards":{"items":[{"summary":""},
		{"summary":"Next: ledger","task_id":"TASK","tags":["t"],"supersedes":["none"],"verification":{"method":"git"}}]},
		"verifications":[{"fact_id":"MEMORY","outcome":"ambiguous"}]}`)
	do("POST sync",
		`{"space":"PROJECT","changes":[{"type":"none"},{"type":"memory","id":"MEMORY","body":{"text":"other"}},
		{"type":"memory","id":"gone","deleted":true},
		{"type":"memory","id":"turn","body":{"kind":"turn","text":"hello","session":"s","at":"2999-01-01T00:00:00Z"}}]}`)
	var page []string
	for i := range 200 {
		page = append(page, fmt.Sprintf(`{"type":"rule","id":"r%d","body":{}}`, i))
	}
	do("POST sync", `{"space":"PROJECT","changes":[`+strings.Join(page, ",")+`]}`)
	model.budget.Store(1) // the question, and no memory
	do("GET recall", "?q=ledger&scope=all")
	do("GET recall", "?q=ledger")
	do("GET context", "?project_id=PROJECT")
	do("GET context", "?repo_path=/elsewhere")
	do("GET me", "")
	do("GET projects", "")
	do("POST projects", `{"repo_path":"/a"}`)
	do("PATCH projects", `{"id":"PROJECT"}`)
	do("PUT projects/spec-source", `{"project_id":"PROJECT","spec_doc_paths":["a.md"]}`)
	do("POST projects/spec-dismiss", `{"project_id":"PROJECT"}`)
	do("PUT projects/members", `{"project_id":"PROJECT","name":"reader","role":"reader"}`)
	do("DELETE projects/members", `{"project_id":"PROJECT","name":"reader"}`)
	for _, route := range f.routes {
		for _, field := range answerOf(route.Method, "/"+route.Path).unseen(route.Method+" "+route.Path+" ", f.seen) {
			t.Errorf("openapi.json describes %s, which no answer held", field)
		}
	}
}
