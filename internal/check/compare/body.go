package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/platform/text"
)

type side int

const (
	oldSide side = iota
	newSide
)

// A body is the source text of one test, found by its name and indentation.
type body struct {
	file  string
	line  int
	lines []string
}

func (b body) found() bool { return b.file != "" }

// root is the name of the function that a subtest or a parameterised test belongs to.
func root(name string) string {
	if i := strings.IndexAny(name, "/[("); i > 0 && !strings.Contains(name[:i], " ") {
		return name[:i]
	}
	return name
}

// leaf is the part of a test's name that stands in its source.
func leaf(name string) string {
	name = root(name)
	for _, separator := range []string{" > ", "::"} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	if !strings.Contains(name, " ") {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return name
}

// definitions maps the names that a file may define tests by to their lines:
// the first string on a line, or else the word before its first bracket.
func definitions(lines []string) map[string][]int {
	found := map[string][]int{}
	for i, line := range lines {
		words := tokens(line)
		open := slices.Index(words, "(")
		if isComment(line) || len(words) == 0 {
			continue
		}
		if open > 1 && words[open-2] != "." && words[open-2] != "=" && isName(words[open-1]) {
			found[words[open-1]] = append(found[words[open-1]], i)
		}
		declares := slices.Contains([]string{"it", "test", "xit", "specify", "scenario", "example"}, words[0])
		if s := slices.IndexFunc(words, isString); declares && s > 0 {
			name := strings.ReplaceAll(words[s][1:len(words[s])-1], `\`, "")
			found[name] = append(found[name], i)
		}
	}
	return found
}

// An outline is one side of an edited file, indexed by what it defines.
type outline struct {
	lines []string
	names map[string][]int
}

func (e *edit) outline(s side) *outline {
	if e.outlines[s] == nil {
		lines := strings.Split(text.Decode([...][]byte{e.old, e.now}[s]), "\n")
		e.outlines[s] = &outline{lines, definitions(lines)}
	}
	return e.outlines[s]
}

// body looks for test in the edited files, on one side of the edit.
func (all *Edits) body(test *report.Test, s side) body {
	candidates := all.tests
	if e := all.byPath[test.File]; e != nil {
		candidates = []*edit{e}
	} else if test.File != "" && path.Ext(test.File) != ".go" { // Go names the failure's file, which may be a helper's
		return body{}
	}
	name := leaf(test.Name)
	for _, e := range candidates {
		o := e.outline(s)
		starts := o.names[name]
		if len(starts) == 0 {
			continue
		}
		start := starts[0]
		for _, other := range starts { // of several with one name, the last that begins before the reported line
			if other < test.Line {
				start = other
			}
		}
		end := start + 1
		for end < len(o.lines) && continues(o.lines[start], o.lines[end]) {
			end++
		}
		return body{file: [...]string{e.oldPath(), e.Path}[s], line: start + 1, lines: o.lines[start:end]}
	}
	return body{}
}

// continues reports whether line belongs to the block that first opens.
func continues(first, line string) bool {
	bare := strings.TrimSpace(line)
	return bare == "" || bare == "{" || indent(line) > indent(first)
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "/*") ||
		strings.HasPrefix(line, "* ")
}

// substance is what a test is about: the names, numbers and strings in it,
// without the vocabulary that all tests share. Called names map to true.
func substance(lines []string, title string) map[string]bool {
	found := map[string]bool{}
	for _, line := range list.Filter(lines, func(line string) bool { return !isComment(line) }) {
		words := tokens(line)
		if len(words) > 2 && words[0] == "t" && isVocabulary(words[2]) { // what a Go test says when it fails
			continue
		}
		for i, word := range words {
			if isString(word) {
				word = word[1 : len(word)-1]
			} else if !isWord(word) || isVocabulary(word) {
				continue
			}
			if word != title {
				found[word] = found[word] || i+1 < len(words) && words[i+1] == "("
			}
		}
	}
	return found
}

func isVocabulary(word string) bool {
	const common = " t if else for in not is and or def fn func function return var let const await async do end new " +
		"self this void public " +
		"it test testing describe expect should equal equals eq strictequal deepequal deepstrictequal ok to be require " +
		"fatal fatalf error errorf fail failnow log logf run helper parallel pytest got want err nil "
	word = strings.ToLower(word)
	return strings.Contains(common, " "+word+" ") || strings.HasPrefix(word, "assert") ||
		strings.HasPrefix(word, "tobe") || strings.HasSuffix(word, "equal")
}
