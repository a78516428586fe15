package notes

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/platform/text"
)

// fold is the form in which names and sentences are compared.
func fold(s string) string {
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(s), " ")))
}

// readLines returns the lines of content, with those of code blocks and comments made blank.
// Each one's Raw is trimmed, and has no terminal colours.
func readLines(content string) []markdown.Line {
	lines := markdown.Read(strings.ReplaceAll(text.Plain(content), "\u00a0", " "), markdown.Comments)
	for i, line := range lines {
		if line.Kind == markdown.Code || line.Kind == markdown.Comment {
			lines[i] = markdown.Line{}
		}
		lines[i].Raw = strings.TrimSpace(lines[i].Raw)
	}
	return lines
}

func isConflictMark(l markdown.Line) bool {
	return strings.HasPrefix(l.Raw, "<<<<<<< ") || strings.HasPrefix(l.Raw, ">>>>>>> ") ||
		strings.HasPrefix(l.Raw, "||||||| ")
}

// unmerged is an error if git has left a conflict in the file.
func unmerged(file, content string) error {
	if at := slices.IndexFunc(readLines(content), isConflictMark); at >= 0 {
		return fmt.Errorf("%s:%d has a merge conflict; resolve it first", file, at+1)
	}
	return nil
}
