package export

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"
)

func memoriesIn(data []byte) (found []memoryRow, err error) {
	_, err = parse(iotest.OneByteReader(bytes.NewReader(data)), func(m memoryRow) error {
		found = append(found, m)
		return nil
	})
	return found, err
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	r, err := memoriesIn([]byte("\ufeff{\"text\":\"하나\",\"id\":7,\"at\":\"2026-11-02 09:30\"}\r\n\r\n" +
		"\ufeff{\"Text\":\"two\",\"session\":3,\"at\":1793611800,\"type\":\"note\"}"))
	if err != nil || len(r) != 2 {
		t.Fatalf("got %+v, %v", r, err)
	}
	if a, b := r[0], r[1]; a.ID != "7" || a.Text != "하나" || b.Session != "3" || b.Type != "" ||
		!a.At.Equal(b.At) {
		t.Errorf("got %+v", r)
	}
}

func TestEveryBadLineIsNamed(t *testing.T) {
	_, err := memoriesIn(
		[]byte("{\"text\":\"ok\"}\r\n{\"text\":\r\r{}\n{\"text\":\"a\",\"at\":\"01/02/2024\"}\n{\"text\":3}\n" +
			"null\n{\"text\":\"caf\xe9\"}\n"))
	for _, want := range []string{"line 2: must be", `line 4: needs "text"`, `line 5: "at"`, `line 6: "text"`,
		"line 7: must be", "line 8: is not UTF-8"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("missing %q in %v", want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"text":"a","at":1}` + "\n" + `{"type":"card"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := memoriesIn(data); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("no line in %v", err)
		}
	})
}
