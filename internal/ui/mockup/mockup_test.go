package mockup

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

func choice() Question {
	return Question{Title: "Which?", Options: []Option{{Label: "A"}, {Label: "나"}}}
}

func put(t *testing.T, home store.Home) (b *Board, address string) {
	t.Helper()
	b = &Board{Home: home}
	t.Cleanup(func() { b.Close() })
	address, err := b.Put("/shop", choice())
	if err != nil {
		t.Fatal(err)
	}
	return b, address
}

func waiting(t *testing.T, home store.Home, want int) []Item {
	t.Helper()
	items, err := Waiting(home)
	if err != nil || len(items) != want {
		t.Fatalf("waiting: %v, %v; want %d", items, err, want)
	}
	return items
}

func age(t *testing.T, b *Board, column string, d time.Duration) {
	t.Helper()
	if _, err := b.page.db.Exec("UPDATE shown SET "+column+" = ?", ago(d+time.Second)); err != nil {
		t.Fatal(err)
	}
}

func TestLimits(t *testing.T) {
	b := &Board{Home: store.Home(t.TempDir())}
	half := strings.Repeat("x", maxHTML/2)
	for want, q := range map[string]Question{
		"title":         {Title: " ", HTML: "x"},
		"html, options": {Title: "Q"},
		"8 options":     {Title: "Q", Options: make([]Option, 9)},
		"option 2":      {Title: "Q", Options: []Option{{Label: strings.Repeat("가", maxTitle)}, {}}},
		"512 KiB":       {Title: "Q", HTML: half, Options: []Option{{"A", half + "x"}}},
		"height":        {Title: "Q", HTML: "x", Height: -1},
	} {
		if _, err := b.Put("", q); err == nil || !strings.Contains(err.Error(), want) || b.page != nil {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestOnlyTheFirstAnswerToThePresentQuestionCounts(t *testing.T) {
	home := store.Home(t.TempDir())
	b, _ := put(t, home)
	if _, err := b.Put("/shop", choice()); err != nil {
		t.Fatal(err)
	}
	path := waiting(t, home, 1)[0].Path
	for _, c := range []struct {
		serial, choice, text string
		want                 int
	}{
		{"1", "1", "too late", 409},
		{"2", "", "", 400},
		{"2", "3", "no such", 400},
		{"2", "x", "no number", 400},
		{"2", "1", strings.Repeat("가", maxText+1), 400},
		{"2", "2", "크게\r\nplease ", 303},
		{"2", "1", "again", 409},
	} {
		form := url.Values{"serial": {c.serial}, "choice": {c.choice}, "text": {c.text}}
		r, w := httptest.NewRequest("POST", path, strings.NewReader(form.Encode())), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		Handler(home).ServeHTTP(w, r)
		if page := w.Body.String(); w.Code != c.want ||
			c.want != 303 && (!strings.Contains(page, c.text) || !strings.Contains(page, "</html>")) {
			t.Errorf("%.40v: status %d, or the text is lost:\n%s", c, w.Code, page)
		}
	}
	if a, err := b.Wait(t.Context(), 0); err != nil || a == nil || *a != (Answer{2, "나", "크게\nplease"}) {
		t.Errorf("read %v, %v", a, err)
	}
	waiting(t, home, 0)
}

func TestAKeyOpensOneBoard(t *testing.T) {
	home := store.Home(t.TempDir())
	mine, address := put(t, home)
	other, _ := put(t, home)
	for id, want := range map[string]int{mine.page.id: 200, other.page.id: 404} {
		r, err := http.Get(strings.Replace(address, mine.page.id, id, 1))
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(r.Body)
		if r.Body.Close(); r.StatusCode != want {
			t.Errorf("status %d, want %d\n%s", r.StatusCode, want, page)
		}
	}
}

func TestABoardOutlivesSleepButNotIdleness(t *testing.T) {
	home := store.Home(t.TempDir())
	b, address := put(t, home)
	age(t, b, "renewed", lapse)
	waiting(t, home, 0)
	if _, err := b.Wait(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	waiting(t, home, 1)

	age(t, b, "used", idleLimit)
	age(t, b, "renewed", lapse)
	if _, err := b.Wait(t.Context(), 0); !errors.Is(err, ErrNothing) {
		t.Errorf("after 4 hours: %v", err)
	}
	if r, err := http.Get(address); err == nil {
		r.Body.Close()
		t.Error("the page is still served")
	}

	killed, _ := put(t, home)
	age(t, killed, "renewed", idleLimit)
	next, _ := put(t, home)
	var left int
	if err := next.page.db.QueryRow("SELECT count(*) FROM shown").Scan(&left); err != nil || left != 1 {
		t.Errorf("%d rows, %v", left, err)
	}
}

func TestFramedLeavesDrawingsAlone(t *testing.T) {
	const drawing = `<article><abbr>링크</abbr> <svg><line/><linearGradient/><metadata/></svg> a < b <aside>`
	if got := framed("\ufeff" + drawing); got != frameHead+drawing {
		t.Error(got)
	}
}

func FuzzFramed(f *testing.F) {
	for _, seed := range []string{"<LINK\frel=preconnect>", "<link/href=x>", "<<link link>", "<li<link >nk >",
		"<A\rhref=x>", "<a <a/href=x>", "<iframe>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, html string) {
		got := strings.ToLower(strings.TrimPrefix(framed(html), frameHead))
		for _, rest := range strings.Split(got, "<")[1:] {
			end := strings.IndexAny(rest, " \t\r\n\f/>")
			if end < 0 || html != strings.ToValidUTF8(html, "") || strings.Contains(html, "İ") { // ToLower makes that an i
				continue
			}
			if name := rest[:end]; name == "link" || name == "iframe" ||
				name == "a" && rest[end] != '>' && !strings.HasPrefix(rest, "a href=# ") {
				t.Fatalf("%q became %q", html, got)
			}
		}
	})
}
