package survey

import (
	"strings"

	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/markdown"
)

// Prose calls each for every line of Markdown outside fenced code.
func Prose(body string, each func(line string, offset int)) {
	offset := 0
	for _, line := range markdown.Read(body, markdown.StrictFences) {
		if line.Kind != markdown.Code {
			each(line.Raw, offset)
		}
		offset += len(line.Raw) + len("\n")
	}
}

// Imports lists the paths of the @PATH words outside code.
func Imports(body string) (paths []string) {
	Prose(body, func(line string, _ int) {
		for i, span := range strings.Split(strings.ReplaceAll(line, `\ `, "\x00"), "`") {
			for word := range strings.FieldsSeq(span) {
				if path, ok := strings.CutPrefix(word, "@"); ok && i%2 == 0 {
					path, _, _ = strings.Cut(path, "#")
					paths = append(paths, strings.ReplaceAll(path, "\x00", " "))
				}
			}
		}
	})
	return paths
}

// FrontField gives a top-level value of the front matter on one line.
func FrontField(body, key string) string {
	head, _, _ := frontmatter.Split(body)
	fields, _ := frontmatter.Fields(head)
	for _, f := range fields {
		if f.Key == key {
			return strings.Join(strings.Fields(f.Text()), " ")
		}
	}
	return ""
}
