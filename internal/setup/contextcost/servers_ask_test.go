package contextcost

import (
	"encoding/json"
	"strings"
	"testing"
)

// Whatever a server prints, measuring ends, and counts no more than JSON's escapes can make of it.
func FuzzServerOutput(f *testing.F) {
	const hello = `{"id":1,"result":{"instructions":"hi","capabilities":{"tools":{}}}}` + "\n"
	for _, seed := range []string{
		"", "log line\n" + hello, `{"id":1,"error":{"message":"no"}}`, `{"id":1,"method":"ping"}` + "\ndata: " + hello,
		hello + `{"id":2,"result":{"tools":[{"name":"a","inputSchema":{}}],"nextCursor":"x"}}` + "\n" +
			`{"id":3,"result":{}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		rows := scanLines(strings.NewReader(output))
		size, err := listTools(func(_ []byte, id int) (json.RawMessage, error) {
			if id == 0 {
				return nil, nil
			}
			return awaitAnswer(rows, id)
		})
		if err == nil && (output == "" || size.Instructions+size.Names+size.Schemas > 6*len(output)) {
			t.Errorf("%q gave %+v", output, size)
		}
	})
}
