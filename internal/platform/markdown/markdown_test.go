package markdown

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// outline shows each line as its kind's letter, its level or marker, and its text.
func outline(lines []Line) string {
	var shown []string
	for _, l := range lines {
		head := string("_PHICX"[l.Kind]) + strings.Repeat("#", l.Level) + l.Marker
		if l.Opens {
			head = "<" + head
		}
		if l.Closes {
			head += ">"
		}
		shown = append(shown, strings.TrimSpace(head+" "+l.Text))
	}
	return strings.Join(shown, "|")
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		source, want string
		options      []Option
	}{
		{source: "", want: "_"},
		{source: "# C# ##\r\n##\u3000제목\n#1 is prose\n#", want: "H# C#|H## 제목|P #1 is prose|H#"},
		{source: "text\n2) b\n      * c\n-\n-d\n---", want: "P text|I2) b|I* c|I-|P -d|P ---"},
		{source: "- - # a\n- ```\n* * *\n+\tb", want: "I- - # a|I- ```|I* * *|I+ b"},
		{source: "    ```go\n# a\n\n```\n- b", want: "<C``` go|C # a|C|C> ```|I- b"},
		{source: "````\n```\n~~~~\n````", want: "<C````|C ```|C ~~~~|C> ````"},
		{source: "~~~\n- a\n", want: "<C~~~|C - a|C"},
		{source: "~~~\n~~~a~~~\n# b", want: "<C~~~|C> ~~~a~~~|H# b"},
		{source: "```", want: "<C```"},
		{source: "```a``` b\n~~~c~~~\n# d", want: "P ```a``` b|P ~~~c~~~|H# d"},
		{source: "```md\n```go\n# a", want: "<C``` md|C> ```go|H# a"},
		{source: "```md\n```go\n# a", want: "<C``` md|C ```go|C # a", options: []Option{StrictFences}},
		{source: "<!--\n- a\n-->", want: "P <!--|I- a|P -->"},
		{source: "<!--\n```\n--> a\n<!-- b -->\n<details>\n- c\n<!--\n", options: []Option{Comments},
			want: "<X <!--|X ```|X --> a|<X <!-- b -->|P <details>|I- c|<X <!--|X"},
	} {
		if got := outline(Read(c.source, c.options...)); got != c.want {
			t.Errorf("%q:\ngot  %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(source string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Read(source, Comments)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, piece := range []string{"- ", "> ", "[", "*a ", "- a\n", "a\n", "```\n", "<!--\n"} {
		small, large := allocated(strings.Repeat(piece, 5000)), allocated(strings.Repeat(piece, 20_000))
		if large > 6*small {
			t.Errorf("%q: four times the text takes %d bytes for %d", piece, large, small)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("# A #\n- b\n\n```go\n<!--\n```\n<!--\n-->\n1.\n\r\t~~~")
	f.Fuzz(func(t *testing.T, source string) {
		for _, options := range [][]Option{nil, {Comments, StrictFences}} {
			var raw []string
			inCode := false
			for i, l := range Read(source, options...) {
				inCode = inCode || l.Kind == Code && l.Opens
				if inCode != (l.Kind == Code) || !strings.Contains(l.Raw, l.Text) {
					t.Fatalf("line %d of %q is %s", i+1, source, fmt.Sprint(l))
				}
				raw, inCode = append(raw, l.Raw), inCode && !l.Closes
			}
			if strings.Join(raw, "\n") != source {
				t.Fatalf("the lines of %q are %q", source, raw)
			}
		}
	})
}
