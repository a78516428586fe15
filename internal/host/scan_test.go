package host

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// Members and String agree with encoding/json on every valid text.
func FuzzMembers(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : 1 , "b":[1,{"c":"]}"}],"d":null} `, `{"a\"":"\\","b":"\\\"","\u0061":"한\n"}`,
		`{"a":true}`, `{"a":"x`, `{"a":}`, `{"a":1,}`, `[]`, `null`, "{\"a\":\"\xff\"}", `{"a":1} x`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, want := map[string]json.RawMessage{}, map[string]json.RawMessage(nil)
		err := Members(data, func(key string, value []byte) { got[key] = value })
		if !json.Valid(data) {
			return
		}
		if json.Unmarshal(data, &want) != nil || want == nil {
			if err == nil {
				t.Fatal("took it for an object")
			}
			return
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %s, %v", got, err)
		}
		for _, value := range got {
			var s string
			if _ = json.Unmarshal(value, &s); String(value) != s {
				t.Fatalf("String(%s) = %q", value, String(value))
			}
		}
	})
}

func largePayload() []byte {
	return []byte(`{"tool_response":{"stdout":"` + strings.Repeat(`a line with a \"quote\"\n`, 2<<20) +
		`"},"hook_event_name":"PostToolUse"}`)
}

func TestResponseIsNotCopied(t *testing.T) {
	payload := largePayload()
	e, err := DecodeCommon(payload)
	if err != nil || e.Kind != AfterTool || &e.Tool.Response[0] != &payload[bytes.Index(payload, []byte(`{"stdout`))] {
		t.Fatalf("kind %d, %v", e.Kind, err)
	}
}

func BenchmarkDecode50MB(b *testing.B) {
	payload := largePayload()
	b.Run("belay", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = DecodeCommon(payload)
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_ = json.Unmarshal(payload, new(map[string]json.RawMessage))
		}
	})
}
