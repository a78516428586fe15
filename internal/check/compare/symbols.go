package compare

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/platform/text"
)

// renames finds the names that the code gave up for others, as far as the tests
// followed: a test line that changed only in a name which left the code, for one
// which entered it. Only a run can show that this was all, so a guess is safe.
func (all *Edits) renames() map[string]string {
	dropped, introduced := all.changedNames()
	votes := map[[2]string]int{}
	renames := map[string]string{}
	vote := func(old, now []string) {
		for i, from := range old {
			to := now[i]
			if !dropped[from] || !introduced[to] {
				continue
			}
			votes[[2]string{from, to}]++
			if renames[from] == "" || votes[[2]string{from, to}] > votes[[2]string{from, renames[from]}] {
				renames[from] = to
			}
		}
	}
	for _, e := range all.tests {
		removed, added := e.lines()
		byShape := map[string][][]string{}
		for _, line := range added {
			words := renameTokens(line)
			byShape[shape(words)] = append(byShape[shape(words)], words)
		}
		for _, line := range removed {
			old := renameTokens(line)
			alike := byShape[shape(old)]
			for _, now := range alike[:min(len(alike), 50)] {
				vote(old, now)
			}
		}
	}
	return renames
}

// changedNames finds the names that only the code's removed lines have, and those that only its added lines have.
func (all *Edits) changedNames() (dropped, introduced map[string]bool) {
	var left, entered []string
	for _, e := range all.code {
		removed, added := e.lines()
		left, entered = append(left, namesIn(removed)...), append(entered, namesIn(added)...)
		switch e.Kind {
		case 'R':
			left = append(left, subtract(pathWords(e.From), pathWords(e.Path))...)
			entered = append(entered, subtract(pathWords(e.Path), pathWords(e.From))...)
		case 'D':
			left = append(left, pathWords(e.Path)...)
		case 'A':
			entered = append(entered, pathWords(e.Path)...)
		}
		// A constant that got another name and another value is another constant.
		values := map[string]bool{}
		for _, line := range added {
			_, value := constant(line)
			values[value] = true
		}
		for _, line := range removed {
			if name, value := constant(line); name != "" && !values[value] {
				entered = append(entered, name)
			}
		}
	}
	left, entered = list.Filter(left, isName), list.Filter(entered, isName)
	return list.Set(list.Without(left, entered)), list.Set(list.Without(entered, left))
}

func namesIn(lines []string) (names []string) {
	for _, line := range lines {
		if !isComment(line) {
			names = append(names, tokens(line)...)
		}
	}
	return names
}

// constant reads a line that gives a name a plain number or string.
func constant(line string) (name, value string) {
	words := tokens(strings.TrimRight(line, ";, \t"))
	n := len(words)
	if n < 3 || words[n-2] != "=" {
		return "", ""
	}
	value = words[n-1]
	isNumber := isWord(value) && !isName(value)
	if !isNumber && !isString(value) {
		return "", ""
	}
	if colon := slices.Index(words, ":"); colon > 0 {
		return words[colon-1], value
	}
	return words[n-3], value
}

func pathWords(file string) []string { return list.Filter(tokens(file), isWord) }

// renamePieces is pieces, with strings opened up where they name code rather than data.
func renamePieces(line string) (out []string) {
	words := tokens(line)
	namesCode := isImport(line) || len(words) <= 2 && strings.Contains(line, "/") ||
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"patch", "mock", "setattr", "spyOn", "require", "import"}, word)
		})
	for _, piece := range pieces(line) {
		if namesCode && isString(piece) {
			out = append(append(append(out, piece[:1]), pieces(piece[1:len(piece)-1])...), piece[:1])
		} else {
			out = append(out, piece)
		}
	}
	return out
}

func renameTokens(line string) []string {
	return list.Filter(renamePieces(line), func(piece string) bool { return strings.TrimSpace(piece) != "" })
}

// shape is a line without its names and values.
func shape(words []string) string {
	var out strings.Builder
	for _, word := range words {
		if isWord(word) || isString(word) {
			word = "_"
		}
		out.WriteString(word + "\x00")
	}
	return out.String()
}

func isImport(line string) bool {
	words := tokens(line)
	return len(words) > 1 && (slices.Contains([]string{"import", "from", "use", "using", "package", "require",
		"require_relative", "namespace"}, words[0]) ||
		slices.Contains([]string{"const", "let", "var"}, words[0]) && slices.Contains(words, "require"))
}

// followRenames returns the old tests of an edited file as they would be had
// they only followed the code: with the new names, and the new imports.
func (e *edit) followRenames(renames map[string]string) []byte {
	old := e.old
	if e.grafted != nil {
		old = e.grafted
	}
	lines := strings.Split(text.Decode(old), "\n")
	for i, line := range lines {
		words := renamePieces(line)
		for j, word := range words {
			if renamed, ok := renames[word]; ok {
				words[j] = renamed
			}
		}
		lines[i] = strings.Join(words, "")
	}
	// In Go an import that only a new test uses would be an error.
	if e.Kind != 'D' && e.grafted == nil && path.Ext(e.Path) != ".go" {
		now := strings.Split(text.Decode(e.now), "\n")
		lines = slices.Concat(now[:headerLength(now)], lines[headerLength(lines):])
	}
	return []byte(strings.Join(lines, "\n"))
}

// headerLength counts the lines up to the end of a file's opening imports.
func headerLength(lines []string) (n int) {
	depth, inDoc := 0, false
	for i, line := range lines {
		trimmed := strings.TrimFunc(line, unicode.IsSpace)
		switch {
		case inDoc || strings.HasPrefix(trimmed, `"""`):
			inDoc = inDoc != (strings.Count(line, `"""`)%2 == 1)
		case !isComment(line) && slices.Contains(tokens(strings.TrimRight(trimmed, "; ")), ";"): // a statement follows
			return n
		case depth > 0 || isImport(line) && !strings.HasPrefix(trimmed, "namespace"):
			depth += strings.Count(line, "(") + strings.Count(line, "{") - strings.Count(line, ")") - strings.Count(line, "}")
			n = i + 1
		case trimmed != "" && !isComment(line) && !strings.ContainsAny(trimmed[:1], `#*<'"`):
			return n
		}
	}
	return n
}

// lacksName reports whether a failure says that something is not there, as
// opposed to something behaving otherwise.
func lacksName(message string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc([]string{
		"undefined:", "undefined method", "undefined local", "undefined function", "uninitialized constant",
		"is not defined", "has no attribute",
		"does not have the attribute", "cannot import", "no module named", "unexpected keyword", "is not a function",
		"is not a constructor",
		"cannot find", "does not provide an export", "does not exist", "cannot read properties of undefined",
	}, func(words string) bool { return strings.Contains(message, words) })
}
