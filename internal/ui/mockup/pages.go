package mockup

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
)

// Prefix is where [Handler] is mounted. It expects whole paths.
const Prefix = "/show/"

//go:embed page.html page.css page.js
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template {
	next := func(n int) int { return n + 1 }
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"next": next, "base": filepath.Base, "t": i18n.F, "language": i18n.Code,
	}).ParseFS(assets, "page.html"))
})

// Handler serves the page of every board, with a link back to "/". It belongs
// behind a localserver.Gate, whose content policy stops a frame from navigating to another site.
func Handler(home store.Home) http.Handler { return pages{home: home}.handler() }

type pages struct {
	home store.Home
	only string // the one board to serve, or "" for all
}

// A view is what the template is given.
type view struct {
	row
	Path    string
	Inbox   bool
	Problem string
	Draft   Answer // what was sent and not taken
}

// State changes whenever an open page is out of date.
func (v view) State() string { return fmt.Sprint(v.Serial, v.Answer != nil) }

func (p pages) handler() http.Handler {
	mux := http.NewServeMux()
	for _, name := range []string{"page.css", "page.js"} {
		mux.HandleFunc("GET "+Prefix+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, assets, name)
		})
	}
	route := func(pattern string, serve func(http.ResponseWriter, *http.Request, rows, view) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := p.serve(w, r, serve); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	route("GET "+Prefix+"{board}", serveQuestion)
	route("POST "+Prefix+"{board}", takeAnswer)
	route("GET "+Prefix+"{board}/state", serveState)
	route("GET "+Prefix+"{board}/{serial}/{frame}", serveFrame)
	return mux
}

func (p pages) serve(
	w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter, *http.Request, rows, view) error,
) error {
	board := r.PathValue("board")
	if p.only != "" && board != p.only {
		http.NotFound(w, r)
		return nil
	}
	db, err := open(p.home)
	if err != nil {
		return err
	}
	defer db.Close()
	v := view{Path: Prefix + board, Inbox: p.only == ""}
	if v.row, err = db.get(board); err != nil {
		return err
	}
	v.Height = cmp.Or(v.Height, 400)
	return serve(w, r, db, v)
}

func render(w http.ResponseWriter, status int, v view) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	return layout().Execute(w, v)
}

func serveQuestion(w http.ResponseWriter, _ *http.Request, _ rows, v view) error {
	if v.Serial == 0 {
		return render(w, http.StatusNotFound, v)
	}
	return render(w, http.StatusOK, v)
}

func serveState(w http.ResponseWriter, _ *http.Request, _ rows, v view) error {
	_, err := io.WriteString(w, v.State())
	return err
}

func serveFrame(w http.ResponseWriter, r *http.Request, _ rows, v view) error {
	frames := v.frames()
	n, err := strconv.Atoi(r.PathValue("frame"))
	if err != nil || n < 0 || n >= len(frames) || r.PathValue("serial") != strconv.Itoa(v.Serial) {
		http.NotFound(w, r)
		return nil
	}
	w.Header().Set("Content-Security-Policy", framePolicy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	_, err = io.WriteString(w, framed(frames[n]))
	return err
}

// takeAnswer stores an answer, or shows it again with the reason why not.
func takeAnswer(w http.ResponseWriter, r *http.Request, db rows, v view) error {
	choice, err := strconv.Atoi(cmp.Or(r.PostFormValue("choice"), "0"))
	if err != nil {
		choice = -1
	}
	a, err := v.answer(choice, r.PostFormValue("text"))
	if r.PostFormValue("serial") == strconv.Itoa(v.Serial) {
		if err != nil {
			v.Problem, v.Draft = err.Error(), a
			return render(w, http.StatusBadRequest, v)
		}
		if taken, err := db.settle(r.PathValue("board"), v.Serial, a); err != nil {
			return err
		} else if taken {
			http.Redirect(w, r, v.Path, http.StatusSeeOther)
			return nil
		}
	}
	v.Problem, v.Draft = i18n.T("that question was replaced, answered or closed meanwhile"), Answer{Text: a.Text}
	return render(w, http.StatusConflict, v)
}
