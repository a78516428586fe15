package warn

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
)

// A Shortcut is something in new code that hides unfinished work or an error.
type Shortcut struct {
	Kind string
	Line string
}

// A language is a family of source files with the same comments and strings.
type language uint8

const (
	none language = iota
	slashes
	typeScript
	hashes
)

func languageOf(path string) language {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return typeScript
	case ".go", ".js", ".jsx", ".mjs", ".cjs", ".java", ".kt", ".kts", ".scala", ".rs", ".c", ".h", ".cc", ".cpp",
		".hpp", ".cs", ".swift", ".php", ".dart":
		return slashes
	case ".py", ".rb", ".sh", ".bash", ".ex", ".exs":
		return hashes
	}
	return none
}

var (
	todo = pattern(`^[/*#!\s]*(TODO|FIXME|XXX)\b|(?i)^[/*#!\s]*(todo|fixme)\s*:|` +
		`^[/*#\s]*(\.\.\. ?)?(rest of (the )?(code|implementation)|(your |implementation |code )+goes here)`)
	// tracked is a note that points at an issue, and so is not forgotten.
	tracked = pattern(`#\d+|\b[A-Z]{2,}-\d{2,}|https?://`)
	stub    = pattern(`(?i)\b(todo|unimplemented)!\(|\bnew NotImplementedException\(|` +
		`(throw new \w+|panic|raise \w+|fatalError)\(\s*["'` + "`" + `]` +
		`(todo|not (yet )?implemented|unimplemented|implement me)`)
	silenced = pattern(`^[/*#\s]*(eslint-disable|@ts-ignore|@ts-nocheck|tslint:disable|biome-ignore|oxlint-disable|` +
		`deno-lint-ignore|nolint\b|lint:ignore|NOLINT|noqa\b|(ruff|flake8): *noqa|` +
		`(type|pyright|ty): *ignore|mypy: *ignore-errors|pylint: *disable|rubocop: *(disable|todo)|shellcheck disable|` +
		`@phpstan-ignore|@psalm-suppress|phpcs:(ignore|disable)|swiftlint:disable|NOSONAR|#?nosec\b)`)
	annotated  = pattern(`@Suppress(Warnings)?\(|#!?\[allow\(|#pragma warning disable`)
	asAny      = pattern(`\bas any\b`)
	emptyCatch = pattern(`\bcatch\s*(\([^()]*\))?\s*\{\s*\}|\.catch\(\s*(\(\s*\w*\s*\)|\w+)\s*=>\s*\{\s*\}\s*\)|` +
		`(?m)\bexcept( +\(?(Base)?Exception\)?( as \w+)?)? *:\s*(pass|\.\.\.)[ \t\r]*$|` +
		`^[ \t]*rescue( +(StandardError|Exception))?( *=> *\w+)?[ \t\r]*\n\s*end\b`)
)

// Shortcuts lists the first shortcut of each kind that an edit added to a source
// file. One that was only moved or reworded is not new.
func Shortcuts(file host.File) (found []Shortcut) {
	lang := languageOf(file.Path)
	tooLong := len(file.Added) > Readable || len(file.Removed) > Readable
	if lang == none || file.Deleted || tooLong || isGenerated(file) {
		return nil
	}
	added := shortcutsIn(file.Added, lang)
	if len(added) == 0 {
		return nil
	}
	old := shortcutsIn(file.Removed, lang)
	growth := map[string]int{}
	for _, s := range added {
		growth[s.Kind]++
	}
	before := map[Shortcut]int{}
	for _, s := range old {
		growth[s.Kind]--
		before[s]++
	}
	for _, s := range added {
		before[s]--
		if before[s] < 0 && growth[s.Kind] > 0 {
			found, growth[s.Kind] = append(found, s), 0
		}
	}
	return found
}

func isGenerated(file host.File) bool {
	return containsAny(filepath.ToSlash(file.Path), "/node_modules/", "/vendor/", "/testdata/", "/fixtures/",
		"/__fixtures__/", ".min.js") ||
		containsAny(file.Added[:min(len(file.Added), 500)], "DO NOT EDIT", "@generated")
}

func shortcutsIn(source string, lang language) (found []Shortcut) {
	source = strings.TrimPrefix(source, "\ufeff")
	code, comments := separate(source, lang)
	at := 0
	for line := range strings.Lines(source) {
		ownCode, comment := code[at:at+len(line)], strings.TrimSpace(comments[at:at+len(line)])
		at += len(line)
		add := func(kind string) { found = append(found, Shortcut{kind, strings.TrimSpace(line)}) }
		if isUntrackedTodo(comment) || isStub(ownCode, line) {
			add("a TODO or a stub")
		}
		if suppressesByComment(comment) || comment == "" && suppressesByAnnotation(ownCode) {
			add("a lint or type suppression with no reason")
		}
		if lang == typeScript && strings.Contains(ownCode, "as any") && asAny().MatchString(ownCode) {
			add("`as any`")
		}
	}
	if containsAny(code, "catch", "except", "rescue") {
		for _, span := range emptyCatch().FindAllStringIndex(code, 100) {
			if strings.TrimSpace(comments[span[0]:span[1]]) == "" { // a comment says why it is empty
				found = append(found, Shortcut{"an empty catch", strings.Join(strings.Fields(source[span[0]:span[1]]), " ")})
			}
		}
	}
	return found
}

func isUntrackedTodo(comment string) bool {
	return containsAny(strings.ToLower(comment), "todo", "fixme", "xxx", "rest of", "goes here") &&
		todo().MatchString(comment) && !tracked().MatchString(comment)
}

// isStub reports whether a line fails with "not implemented". code is the line without its strings and comments.
func isStub(code, line string) bool {
	return containsAny(code, "!(", "throw ", "panic(", "raise ", "fatalError(") &&
		containsAny(strings.ToLower(line), "todo", "implement") && stub().MatchString(line)
}

// suppressesByComment reports whether a comment silences a linter and gives no reason.
func suppressesByComment(comment string) bool {
	hasKeyword := containsAny(strings.ToLower(comment),
		"ignore", "disable", "nolint", "noqa", "nocheck", "suppress", "nosonar", "nosec", "rubocop")
	return hasKeyword && silenced().MatchString(comment) && !givesReason(comment)
}

// suppressesByAnnotation is suppressesByComment for code such as #[allow(…)].
func suppressesByAnnotation(code string) bool {
	return containsAny(code, "@Suppress", "[allow(", "#pragma") && annotated().MatchString(code) &&
		!strings.Contains(code, "reason")
}

// givesReason knows the ways in which linters let a suppression be explained.
func givesReason(comment string) bool {
	rest := strings.TrimLeft(comment, "/*# ")
	return slices.ContainsFunc([]string{" -- ", " - ", " // ", " # "}, func(mark string) bool {
		_, reason, _ := strings.Cut(rest, mark)
		return len(strings.Fields(reason)) > 1 && !containsAny(reason, "noqa", "ignore", "disable")
	})
}

// separate returns two texts as long as source: its code without the content of
// strings, and its comments. All else is spaces.
func separate(source string, lang language) (code, comments string) {
	codeText, commentText := []byte(strings.Repeat(" ", len(source))), []byte(strings.Repeat(" ", len(source)))
	for at := 0; at < len(source); {
		rest, size := source[at:], 1
		through := func(open int, end string) int {
			if n := strings.Index(rest[open:], end); n >= 0 {
				return open + n + len(end)
			}
			return len(rest)
		}
		switch c := rest[0]; {
		case lang == hashes && c == '#', lang != hashes && strings.HasPrefix(rest, "//"):
			size = through(1, "\n")
			copy(commentText[at:], rest[:size])
			codeText[at+size-1] = '\n'
		case lang != hashes && strings.HasPrefix(rest, "/*"):
			size = through(2, "*/")
			copy(commentText[at:], rest[:size])
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			size = through(3, rest[:3])
		case c == '`':
			size = through(1, "`")
		case c == '"' || c == '\'':
			size = quotedLength(rest)
			codeText[at] = c
		default:
			codeText[at] = c
		}
		at += size
	}
	return string(codeText), string(commentText)
}

// quotedLength is 1 for a quote that its line does not close, as in a Rust lifetime.
func quotedLength(s string) int {
	for i := 1; i < len(s) && s[i] != '\n' && i < 2000; i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return 1
}
