package cli

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func TestEmptyListsAreNeverNull(t *testing.T) {
	type inner struct{ List []int }
	type outer struct {
		inner
		Deep  []*inner
		Any   map[string]any
		Map   map[string]int
		Raw   json.RawMessage
		None  *inner
		At    time.Time
		Quiet []int `json:",omitempty"`
	}
	value := &outer{Deep: []*inner{{}, {[]int{1}}}, Any: map[string]any{"a": []string(nil), "b": nil},
		At: time.Unix(0, 0).UTC()}
	got, err := json.Marshal(withoutNils(reflect.ValueOf(value)).Interface())
	const want = `{"List":[],"Deep":[{"List":[]},{"List":[1]}],"Any":{"a":[],"b":null},"Map":{},` +
		`"Raw":null,"None":null,"At":"1970-01-01T00:00:00Z"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	if value.List != nil || value.Deep[0].List != nil || value.Any["a"].([]string) != nil {
		t.Errorf("the value was changed: %+v", value)
	}
}
