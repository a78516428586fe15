package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

// at returns the value at a path such as "tasks.0.id", or "<nil>".
func at(t *testing.T, answer, path string) string {
	t.Helper()
	var value any
	testkit.NoError(t, json.Unmarshal([]byte(answer), &value))
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else {
			object, _ := value.(map[string]any)
			value = object[step]
		}
	}
	return fmt.Sprint(value)
}

// holds takes pairs of a path and its value.
func holds(t *testing.T, answer string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := at(t, answer, pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %s, want %s, in %s", pairs[i], got, pairs[i+1], answer)
		}
	}
}

func says(t *testing.T, text, phrase string, want bool) {
	t.Helper()
	if strings.Contains(text, phrase) != want {
		t.Errorf("holding %q should be %v: %s", phrase, want, text)
	}
}

func TestTheCurlLinesOfRookiesManual(t *testing.T) {
	testkit.Need(t, "bash", "curl", "od")
	manual, err := os.ReadFile(testkit.Shared(t, "seeds/003_c72de84b1e7fb2f6.txt"))
	testkit.NoError(t, err)
	f := start(t, teamtest.SQLite(t), Options{})
	me := f.seed("ana", "shop", "질문 요점")
	front := httptest.NewServer(f)
	defer front.Close()
	var answers []string
	for _, line := range regexp.MustCompile(`(?m)^ *curl -s(.*\\\n)*.*`).FindAllString(
		strings.ReplaceAll(string(manual), "\n+", "\n"), -1) {
		cmd := exec.Command("bash", "-c", `url_encode() { printf %s "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %; }`+"\n"+
			strings.ReplaceAll(line, "<id>", me.project))
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "ENDPOINT=" + front.URL, "TOKEN=" + me.token,
			"REPO_URL=git@example.com:shop.git", "REPO_PATH=/src/shop"}
		out, err := cmd.Output()
		testkit.NoError(t, err)
		answers = append(answers, string(out))
	}
	if len(answers) != 4 {
		t.Fatalf("want context, spec-source, tasks/sync and recall: %q", answers)
	}
	holds(t, answers[0], "current_project.id", me.project, "entry_cards", "[]", "metadata.account.name", "ana",
		"embedding_health.degraded", "false", "embedding_health.ratio", "1", "embedding_health.window_days", "7",
		"embedding_health.call_count", "0")
	holds(t, answers[1], "project.spec_doc_paths.0", "docs/specs/**")
	holds(t, answers[2], "created", "1")
	holds(t, answers[3], "results.0.summary", "the ledger is 질문 요점", "results.0.project_name", "질문 요점",
		"meta.fail_closed", "false")
}

func TestContextGradesCards(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{})
		me := f.seed("ana", "shop", "plain")
		post := func(route, body string) string {
			_, answer := f.try(attempt{route: route, rest: body}, me, me)
			return answer
		}
		read := func() string { return post("GET context", "?project_id=PROJECT") }
		yesterday := time.Now().Add(-24 * time.Hour).Format(time.RFC3339)
		post("POST sync",
			`{"space":"PROJECT","changes":[{"type":"card","id":"card-a","body":{"next":"continue the work","at":"`+
				yesterday+`"}}]}`)
		holds(t, read(), "entry_cards.0.body", "Next: continue the work", "entry_cards.0.is_vague", "true",
			"entry_cards.0.is_meta_card", "false", "entry_cards.0.ephemeral_recovery", "<nil>")

		post("POST batch-mutate",
			`{"project_id":"PROJECT","working_cards":{"conversation_id":"one","items":[{"summary":"port 1"}]}}`)
		holds(t, read(), "entry_cards.0.effective_grade", "warn", "entry_cards.0.ephemeral_recovery.synthesis_tier", "bare")
		post("POST batch-mutate",
			`{"project_id":"PROJECT","evidence":[{"capability":"Split the fees","artifact_paths":["/a/fee.go"]}]}`)
		holds(t, read(), "entry_cards.0.ephemeral_recovery",
			"map[artifact_paths:[/a/fee.go] headline:Split the fees synthesis_tier:evidence]")
		says(t, read(), "🛟 임시 복구(저장 아님): Split the fees", true)

		post("POST batch-mutate", `{"project_id":"PROJECT","working_cards":{"items":[{"summary":"다음: fee.go `+
			strings.Repeat("and so on ", 200)+`","supersedes":["card-a"]}]}}`)
		holds(t, read(), "entry_cards.1", "<nil>", "entry_cards.0.is_vague", "false", "entry_cards.0.is_meta_card",
			"true", "entry_cards.0.activity_stale", "false")

		post("POST sync",
			`{"space":"PROJECT","changes":[{"type":"card","id":"card-b","body":{"next":"Raise the timeout",
			"failed":["raising the timeout: it hangs"],"at":"2998-01-01T00:00:00Z"}},
			{"type":"card","id":"card-c","body":{"next":"1. fix a.go 2. bump b 3. write docs","at":"2999-01-01T00:00:00Z"}}]}`)
		holds(t, read(), "entry_cards.0.is_meta_card", "true", "entry_cards.0.has_contradiction", "false",
			"entry_cards.1.has_contradiction", "true")

		post("PUT projects/spec-source", `{"project_id":"PROJECT","spec_doc_paths":["docs/**"]}`)
		says(t, read(), "반쪽", true)
		post("POST tasks/sync", `{"project_id":"PROJECT","items":[{"title":"Fees","spec_ref":"docs/fees.md"}]}`)
		says(t, read(), "[루키 지시]", false)
	})
}

func TestDoneCandidates(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{})
		me, ben := f.seed("ana", "shop", "Add the late fee"), f.token("ben")
		f.want(200, me.token, "PUT projects/members", `{"project_id":"`+me.project+`","name":"ben","role":"writer"}`)
		patch := func(fields string) { f.want(200, me.token, "PATCH tasks", `{"id":"`+me.task+`",`+fields+`}`) }
		offered := func(sha, subject string, year int, want string) {
			t.Helper()
			body := fmt.Sprintf(`{"project_id":%q,"commits":[{"sha":%q,"subject":%q,"at":"%d-01-01T00:00:00Z"}]}`,
				me.project, sha, subject, year)
			holds(t, f.want(200, me.token, "POST tasks/commits", body), "done_candidates.0.sha", want)
		}
		offered("aaaaaaa", "Add late fees", 2999, "<nil>")
		patch(`"status":"doing"`)
		offered("aaaaaaa", "Add late fees", 2001, "<nil>")
		for _, subject := range []string{"Add a logo", "WIP: add late fees", `Revert "Add late fees"`} {
			offered("aaaaaaa", subject, 2999, "<nil>")
		}
		offered("aaaaaaa", "Add late fees", 2999, "aaaaaaa")
		says(t, at(t, f.want(200, me.token, "GET context?project_id="+me.project, ""), "system_prompt"),
			"🎯 "+me.task+` "Add the late fee" ← aaaaaaa Add late fees`, true)
		says(t, f.want(200, ben, "GET context?project_id="+me.project, ""), "aaaaaaa", false)
		patch(`"detail":"__done_defer:aaaaaaa"`)
		offered("aaaaaaa", "Add late fees", 2999, "<nil>")
		offered("bbbbbbb", "Add the late fee to invoices", 2999, "bbbbbbb")
		holds(t, f.want(200, me.token, "GET tasks?status=doing&project_id="+me.project, ""), "tasks.0.id", me.task)
	})
}

func TestFollowUpsAreProposedOnce(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{})
		me := f.seed("ana", "shop", "plain")
		post := func(route, body string) string {
			_, answer := f.try(attempt{route: route, rest: body}, me, me)
			return answer
		}
		post("POST tasks/sync", `{"project_id":"PROJECT","items":[{"title":"Fees","spec_ref":"a.md"}]}`)
		const scan = `{"project_id":"PROJECT","items":[{"title":"Add <refunds>","spec_ref":"a.md"},
			{"title":"add  <Refunds>","spec_ref":"a.md"},{"title":"Bill yearly","spec_ref":"a.md"}]}`
		holds(t, post("POST tasks/proposals", scan), "created", "2", "known", "1")
		open := post("GET tasks/proposals", "?project_id=PROJECT")

		browse := func(method, path, form string, cookies ...*http.Cookie) *httptest.ResponseRecorder {
			r, w := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			for _, c := range cookies {
				r.AddCookie(c)
			}
			f.ServeHTTP(w, r)
			return w
		}
		cookie, button := browse("POST", "/projects/sign-in", "token="+me.token).Result().Cookies()[0],
			"/projects/proposals/"+at(t, open, "proposals.0.id")
		says(t, browse("GET", "/projects", "", cookie).Body.String(), "Add &lt;refunds&gt;", true)
		if w := browse("POST", button, "status=dismissed"); w.Code != 401 {
			t.Errorf("signed out: %d", w.Code)
		}
		for range 2 {
			if w := browse("POST", button, "status=accepted", cookie); w.Code != 303 {
				t.Errorf("%d %s", w.Code, w.Body)
			}
		}
		post("PATCH tasks/proposals", `{"status":"dismissed","id":"`+at(t, open, "proposals.1.id")+`"}`)
		holds(t, post("POST tasks/proposals", scan), "created", "0")
		holds(t, post("GET tasks/proposals", "?project_id=PROJECT"), "proposals", "[]")
		tasks := post("GET tasks", "?project_id=PROJECT")
		holds(t, tasks, "tasks.2.title", "Add <refunds>", "tasks.2.status", "todo", "tasks.2.parent_task_id",
			at(t, tasks, "tasks.1.id"), "tasks.3", "<nil>")

		resync := func(html, want string) {
			t.Helper()
			post("POST tasks/sync",
				`{"project_id":"PROJECT","items":[{"title":"Fees","spec_ref":"a.md","spec_html":"`+html+`"}]}`)
			holds(t, post("GET tasks/proposals", "?project_id=PROJECT"), "proposals.0.title", want, "proposals.1", "<nil>")
		}
		resync("one", "<nil>")
		resync("two", "<nil>") // nobody has started on it
		post("PATCH tasks", `{"status":"done","id":"`+at(t, tasks, "tasks.1.id")+`"}`)
		resync(`two\r\n`, "<nil>")
		resync("three", "Follow up: Fees")
		resync("four", "Follow up: Fees")
	})
}
