package setup

import (
	"reflect"
	"testing"

	"github.com/belay/belay/internal/host"
)

// Uninstalling restores a user's files from receipts that an earlier release wrote.
func TestAStoredReceiptOpensWhole(t *testing.T) {
	s := newHookSite(t, "claude", t.TempDir())
	empty, err := readHookReceipt(s.home, s.file)
	s.must(err)
	s.write(empty.path, `{"Command":"/b hook claude","Created":["/f"],"Empty":{"Stop":"[ ]"},"Blank":"\n","Server":"/b",
		"Rule":true,"Vacant":{"rule":{"Depth":2,"Text":"{ }"}},"Was":"\"mine\""}`)
	want := &hookReceipt{
		Command: "/b hook claude", Created: []string{"/f"}, Server: "/b", Rule: true, Was: `"mine"`, path: empty.path,
		Original: host.Original{
			Blank: new("\n"), Empty: map[string]string{"Stop": "[ ]"},
			Vacant: map[string]host.Vacancy{"rule": {Depth: 2, Text: "{ }"}},
		},
	}
	if got, err := readHookReceipt(s.home, s.file); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
