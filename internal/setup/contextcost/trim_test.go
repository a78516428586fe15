package contextcost

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/text"
)

// FuzzSplitIsUndone also runs the readers of Markdown on each input.
func FuzzSplitIsUndone(f *testing.F) {
	f.Add("# A\n", "## One\n", "words\n", "## Two\n")
	f.Add("\ufeff---\r\ndescription: |\r\n  x\r\n---\r\n", "## 하나\r\n", "글\r\n", "~~~\r\n## Two")
	f.Add("@a `@b`\n", "# One\n", "```\n## in\n```\n", "# One more\n")
	f.Fuzz(func(t *testing.T, top, first, filler, second string) {
		fill := strings.Repeat(filler, maxInstructions/(len(filler)+1)+200)
		body := top + first + fill + second + fill
		path := filepath.Join(t.TempDir(), "CLAUDE.md")
		if err := os.WriteFile(path, []byte(body), 0o600); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(survey.FrontField(body, "description"), "\n") {
			t.Error("a field spans lines")
		}
		s, _, saves := split(Part{Name: "CLAUDE.md", File: path, Bytes: len(text.Decode([]byte(body)))})
		if saves == 0 {
			return
		}
		if err := s.do(); err != nil {
			t.Fatal(err)
		}
		if short, _ := os.ReadFile(path); len(short) >= len(body) {
			t.Error("the file is no shorter")
		}
		if err := s.undo(); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != body || len(survey.Children(filepath.Dir(path))) != 1 {
			t.Error("the folder is not as it was")
		}
	})
}
