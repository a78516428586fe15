package web

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/test/testkit"
)

func TestASearchIsKeptUntilTheMemoryChanges(t *testing.T) {
	r := testkit.NewRepo(t)
	p := testkit.Must(testkit.Must(project.Locate(store.Home(filepath.Join(r.Home, ".belay")), r.Dir)).Open())
	defer p.Close()
	m := testkit.Must(actions.Open(t.Context(), p, r.Dir))
	id := testkit.Must(m.Save(memory.Draft{Text: "Staging listens on port 6543"})).ID
	var s searches
	find := func() *memory.Hit { return &testkit.Must(s.find(t.Context(), m, "staging")).Hits[0] }
	if first, again := find(), find(); first != again {
		t.Error("searched again, though nothing changed")
	}
	testkit.Must(m.Judge(id, memory.Ambiguous, "")) // changes no count and no text
	if !find().Doubted {
		t.Error("the answer is stale")
	}
	find().Expires = time.Now()
	if !find().Expires.IsZero() {
		t.Error("an answer with an expired memory was kept")
	}
}
