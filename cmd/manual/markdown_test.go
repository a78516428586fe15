package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/test/testkit"
)

// A piece is part of a page, with the line on which it starts.
type piece struct {
	line int
	text string
	info string // of a fenced block: what follows the opening fence
}

// A document is as much of a Markdown page as the tests need.
type document struct {
	name                 string // from the module's root
	blocks, spans, links []piece
	anchors              []string
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func documents(t *testing.T) (all []document) {
	t.Helper()
	root := testkit.ModuleRoot()
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		if len(names) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, name := range names {
			all = append(all, parseDocument(name, readText(t, filepath.Join(root, name))))
		}
	}
	return all
}

var (
	codeSpan   = regexp.MustCompile("(?s)``.+?``|`[^`]+`")
	linkTarget = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
)

func parseDocument(name, content string) document {
	d := document{name: name}
	lines := strings.Split(content, "\n")
	for i, line := range markdown.Read(content, markdown.StrictFences) {
		switch {
		case line.Kind == markdown.Heading:
			id := anchor(line.Text)
			for n := 1; slices.Contains(d.anchors, id); n++ {
				id = anchor(line.Text) + "-" + strconv.Itoa(n)
			}
			d.anchors = append(d.anchors, id)
		case line.Opens:
			d.blocks = append(d.blocks, piece{line: i + 2, info: line.Text})
		case line.Kind == markdown.Code && !line.Closes:
			d.blocks[len(d.blocks)-1].text += line.Raw + "\n"
		}
		if line.Kind == markdown.Code {
			lines[i] = ""
		}
	}
	prose := strings.Join(lines, "\n")
	lineAt := func(offset int) int { return 1 + strings.Count(prose[:offset], "\n") }
	spans := codeSpan.FindAllStringIndex(prose, -1)
	for _, at := range spans {
		code := strings.NewReplacer("\n", " ", `\|`, "|").Replace(strings.Trim(prose[at[0]:at[1]], "` "))
		d.spans = append(d.spans, piece{line: lineAt(at[0]), text: code})
	}
	for _, at := range linkTarget.FindAllStringSubmatchIndex(prose, -1) {
		if !slices.ContainsFunc(spans, func(span []int) bool { return span[0] < at[0] && at[0] < span[1] }) {
			d.links = append(d.links, piece{line: lineAt(at[0]), text: prose[at[2]:at[3]]})
		}
	}
	return d
}

// anchor is the id that GitHub gives a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(heading))
}

// lines splits a block, and joins the lines that a backslash continues.
func (p piece) lines() (all []piece) {
	continued := false
	for i, line := range strings.Split(p.text, "\n") {
		if !continued {
			all = append(all, piece{line: p.line + i})
		}
		line, continued = strings.CutSuffix(strings.TrimSpace(line), `\`)
		all[len(all)-1].text += line
	}
	return all
}
