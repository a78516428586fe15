package jsonl

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzFieldsReadLikeAStruct(f *testing.F) {
	f.Add("", int64(0), false, 0)
	f.Add("6b86b273ff34fce1", int64(-7), true, 1)
	f.Add("a\"b\\c\n<한글>\xff", int64(1)<<62, true, 2)
	type record struct {
		S     string           `json:"s,omitempty"`
		N     int64            `json:"n,omitempty"`
		B     bool             `json:"b,omitempty"`
		List  []string         `json:"list,omitempty"`
		Table map[string]int64 `json:"table,omitempty"`
	}
	f.Fuzz(func(t *testing.T, s string, n int64, b bool, size int) {
		r := record{S: s, N: n, B: b, Table: map[string]int64{}}
		for range size & 3 {
			r.List, r.Table[s] = append(r.List, s), n
		}
		ours, err := encode([]any{"s", r.S, "n", r.N, "b", r.B, "list", r.List, "table", r.Table})
		theirs, _ := json.Marshal(r)
		if got, want := decode[record](ours), decode[record](theirs); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s, %v, want %s", ours, err, theirs)
		}
	})
}
