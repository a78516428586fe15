package overview

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/project/approval"
)

func TestAnswer(t *testing.T) {
	plan, other, failing := approval.Item{ID: "p1"}, approval.Item{ID: "p2"}, approval.Item{ID: "f1", Deliberate: true}
	for _, c := range []struct {
		items                []approval.Item
		typed, want, refusal string
	}{
		{[]approval.Item{plan}, "Y", "p1", ""},
		{[]approval.Item{plan}, "네", "p1", ""},
		{[]approval.Item{plan}, "", "", ""},
		{[]approval.Item{plan}, ",", "", ""},
		{[]approval.Item{plan, other}, "y", "", "give their ids"},
		{[]approval.Item{plan, other, failing}, "all", "p1p2", ""},
		{[]approval.Item{plan, other, failing}, "p2, f1", "p2f1", ""},
		{[]approval.Item{failing}, "y", "", "only by id"},
		{[]approval.Item{failing}, "all", "", "only by id"},
	} {
		chosen, err := Answer(c.items, c.typed)
		var ids []string
		for _, item := range chosen {
			ids = append(ids, item.ID)
		}
		got := strings.Join(ids, "")
		if got != c.want || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q for %d items chose %q (%v), want %q (%s)", c.typed, len(c.items), got, err, c.want, c.refusal)
		}
	}
}
