package sourcemap

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"testing"
)

func withMap(code, original, mappings string) string {
	data, _ := json.Marshal(map[string]any{
		"sources": []string{"a.ts"}, "sourcesContent": []string{original}, "mappings": mappings,
	})
	return code + "\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString(data)
}

func TestFunction(t *testing.T) {
	const original = "// one\nconst f = (): number => 1"
	const prefix = "'use strict';async (a,b)=>{{"
	mapped := withMap("function helper() {}\nconst f = () => 1", original, ";AACA,UAAU,MAAc")
	for name, c := range map[string]struct {
		code, original string
		start, end     int
		want           []Place
	}{
		"unchanged":   {"'💰'\r\n'💰'; () => 1", "'💰'\r\n'💰'; () => 1", 12, 19, []Place{{2, 6}}},
		"mapped":      {mapped, original, 31, 38, []Place{{2, 10}, {2, 24}, {2, 24}}},
		"wrapped":     {prefix + mapped + "\n}}", original, 59, 66, []Place{{2, 10}, {2, 24}, {2, 24}}},
		"the wrapper": {prefix + mapped + "\n}}", original, 13, 300, nil},
		"a helper":    {mapped, original, 0, 20, nil},
		"by line":     {withMap("const f = () => 1", original, "AACA"), original, 10, 17, []Place{{2, -1}}},
	} {
		if got := Read(c.code, "a.ts", c.original).Function(c.start, c.end); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestUnusableMaps(t *testing.T) {
	for _, code := range []string{
		"b()", withMap("b()", "other()", "AAAA"), withMap("b()", "a()", ""), withMap("b()", "a()", "AA!A"),
		withMap("b()", "a()", ";;;;AAAA"), withMap("b()", "a()", "AADA"), withMap("b()\rc()", "a()", "AAAA"),
	} {
		if Read(code, "a.ts", "a()") != nil {
			t.Errorf("%q was taken for a translation", code)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a\n() => 1", ";AACA,UAAU", uint8(2), uint8(7))
	f.Fuzz(func(t *testing.T, code, mappings string, start, length uint8) {
		s := Read(withMap(code, "a()", mappings), "a.ts", "a()")
		if s == nil {
			return
		}
		for _, place := range s.Function(int(start), int(start)+int(length)) {
			if place.Line < 1 || place.Column < -1 {
				t.Errorf("place %v", place)
			}
		}
	})
}
