package web

import (
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belay/belay/internal/project/approval"
)

func TestOnlyADiffHasRemovals(t *testing.T) {
	const detail = "- a bullet\n--- a\n+++ b\n@@ -1 +1 @@\n same\n-old\r\n+new\nSuggestions:\n- a bullet"
	for kind, want := range map[string]string{"changed plan": ",,,hunk,,del,add,,", "plan": ",,,,,,,,"} {
		var got []string
		for _, l := range lines(approval.Item{Kind: kind, Detail: detail}) {
			got = append(got, l.Class)
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%s: %q", kind, got)
		}
	}
}

func TestControlCharactersHideNothing(t *testing.T) {
	item := approval.Item{Kind: "plan", Title: "Fee \x1b]0;", Detail: "drop the table\a \u202eesrever"}
	w := httptest.NewRecorder()
	frame{Page: "items", Data: []approval.Item{item}}.draw(w)
	if page := w.Body.String(); !strings.Contains(page, "drop the table") || strings.ContainsAny(page, "\x1b\a\u202e") {
		t.Errorf("%q", page)
	}
}

func TestBarsFillTheirChartAndStayInside(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		slots := make([][]part, r.IntN(400))
		for i := range slots {
			slots[i] = []part{{value: r.Int64N(3)}, {value: r.Int64N(1 << r.IntN(40))}}
		}
		c, top := stack("", "", "", slots), 100.0
		for _, b := range c.Bars {
			if top = min(top, b.Y); b.X < 0 || b.X+8 > c.Width || b.Height <= 0 || b.Y+b.Height > 100.001 {
				t.Fatalf("%+v lies outside %d by 100", b, c.Width)
			}
		}
		if c.Peak > 0 && math.Abs(top) > 0.001 {
			t.Fatalf("the tallest bar ends at %v", top)
		}
	}
}

func TestATicketWorksOnce(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.RawQuery)
	}))
	defer target.Close()
	ticket, err := Ticket(t.Context(), target.URL+"/?key=secret")
	if err != nil || strings.Contains(ticket, "secret") {
		t.Fatal(ticket, err)
	}
	for _, want := range []bool{true, false} {
		reply, err := http.Get(ticket)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		if strings.Contains(string(body), "secret") != want {
			t.Errorf("got %q", body)
		}
	}
}
