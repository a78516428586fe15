package frontmatter

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for content, want := range map[string]string{
		"---\na: 1\n---\n# T\n":         `["a: 1"] "# T\n" true`,
		"--- \r\na: 1\r\n---\r\nb\r\n":  `["a: 1"] "b\r\n" true`,
		"---\n---":                      `[] "" true`,
		"---\na: 1\n":                   `[] "---\na: 1\n" false`,
		"# T\n---\na: 1\n---\nand more": `[] "# T\n---\na: 1\n---\nand more" false`,
	} {
		head, body, found := Split(content)
		if got := fmt.Sprintf("%q %q %t", head, body, found); got != want {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestValues(t *testing.T) {
	for source, want := range map[string][]string{
		"k:":                           nil,
		"k: []":                        nil,
		"k: no":                        {"no"},
		"k:007":                        {"007"},
		"k: 2026-03-01 09:30":          {"2026-03-01 09:30"},
		"k: Fix: the parser":           {"Fix: the parser"},
		"k: Fix #12":                   {"Fix #12"},
		"k: #12 again":                 {"#12 again"},
		"k: Fix\n  issue #12":          {"Fix issue #12"},
		"k: 'it''s' # a comment":       {"it's"},
		`k: "a \"b\" \uD55C"`:          {`a "b" 한`},
		`k: "src\*.go"`:                {`src\*.go`},
		"k: >-\n  one\n  two":          {"one two"},
		"k: |-\n  one: 1\n  # two":     {"one: 1\n# two"},
		"k: [WIP] 제목":                  {"[WIP] 제목"},
		"k: *.go":                      {"*.go"},
		"k: &more to come":             {"&more to come"},
		"k: ! careful":                 {"! careful"},
		"k: {a,b}":                     {"{a,b}"},
		"k: [*.go, src/*.{ts,tsx}]":    {"*.go", "src/*.{ts,tsx}"},
		"k: [!a, b]":                   {"!a", "b"},
		"k: ['a, b', no] # a comment":  {"a, b", "no"},
		"k: [\na,\n*.go\n]":            {"a", "*.go"},
		"k:\n  [\n    a,\n    b,\n  ]": {"a", "b"},
		"k:\n- a\n\n# c\n- 007":        {"a", "007"},
		"k:\n\t- **/*.go\n\t- 'b'":     {"**/*.go", "b"},
		"k:\n  - issue #12":            {"issue #12"},
		"k:\n  a: 1\n  b: 2":           {"a: 1 b: 2"},
	} {
		fields, stray := Fields(strings.Split(source+"\nlast: x", "\n"))
		if len(fields) != 2 || stray != -1 {
			t.Errorf("%q: got %+v, and stray %d", source, fields, stray)
		} else if got := fields[0].Value().Texts; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestFieldsKnowTheirLines(t *testing.T) {
	fields, stray := Fields([]string{"# note", " a: [x", " prose", " b:", "  - y", "", " c: z"})
	var got []string
	for _, f := range fields {
		got = append(got, fmt.Sprint(f.Key, f.From, f.To))
	}
	if want := []string{"a1 2", "b3 5", "c6 7"}; !slices.Equal(got, want) || stray != 2 {
		t.Errorf("got %q and stray %d", got, stray)
	}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(source string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fields, _ := Fields(strings.Split(source, "\n"))
		for _, f := range fields {
			f.Value()
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, piece := range []string{"[", "{a: ", "- ", "a, ", "\nk: [", "\n- a", "\n a"} {
		small, large := allocated("k: "+strings.Repeat(piece, 2000)), allocated("k: "+strings.Repeat(piece, 8000))
		if large > 8*small {
			t.Errorf("%q: four times the text takes %d bytes for %d", piece, large, small)
		}
	}
	aliases := []string{"k:", "- &a0 [x, x]"}
	for i := range 60 {
		aliases = append(aliases, fmt.Sprintf("- &a%d [*a%d, *a%[2]d]", i+1, i))
	}
	if got := allocated(strings.Join(aliases, "\n")); got > 1<<20 {
		t.Errorf("aliases took %d bytes", got)
	}
}

func FuzzFields(f *testing.F) {
	f.Add("---\na: [*.go,\nb]\nc: >\n  d\ne:\n- 'f' # g\n---\nh", "it's: #1")
	f.Fuzz(func(t *testing.T, content, text string) {
		head, body, _ := Split(content)
		if !strings.HasSuffix(content, body) {
			t.Errorf("the body of %q is %q", content, body)
		}
		fields, _ := Fields(head)
		for _, f := range fields {
			if !strings.Contains(head[f.From], f.Key) || slices.Contains(f.Value().Texts, "") {
				t.Errorf("%q gives %+v", content, f)
			}
		}
		text = strings.Join(strings.Fields(text), " ")
		if fields, _ = Fields([]string{"k: " + Quote(text)}); fields[0].Value().String() != text {
			t.Errorf("%q reads back as %q", text, fields[0].Value())
		}
	})
}
