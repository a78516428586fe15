//go:build linux

package main

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/check/runner"
)

// The kinds of fault.
const (
	body      = "body"
	constant  = "constant"
	attribute = "attribute" // of a class, or a field in a struct's literal
	data      = "data"
	fixture   = "fixture"
	setting   = "setting"
	child     = "child"
)

// mix is the order in which kinds are drawn. Its first seven are one of each.
var mix = []string{body, constant, attribute, data, fixture, setting, child, body, constant, body, attribute, body}

// A fault replaces one word of a file by another of the same type, so that the file still compiles.
type fault struct {
	kind, file, clean string
	from, to          int
	word              string
}

func (f fault) apply() string { return f.clean[:f.from] + f.word + f.clean[f.to:] }

// sites holds the possible faults by kind and file.
type sites map[string]map[string][]fault

// choose draws a kind, a file and then a place, so that a long table counts as one file. No fault comes twice.
func choose(all sites, count int, seed uint64) (chosen []fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := 0; len(chosen) < count && len(all) > 0; i++ {
		kind := mix[i%len(mix)]
		files := all[kind]
		if files == nil {
			continue
		}
		file := slices.Sorted(maps.Keys(files))[random.IntN(len(files))]
		n := random.IntN(len(files[file]))
		chosen = append(chosen, files[file][n])
		if files[file] = slices.Delete(files[file], n, n+1); len(files[file]) == 0 {
			delete(files, file)
		}
		if len(files) == 0 {
			delete(all, kind)
		}
	}
	return chosen
}

var (
	sourceFile  = regexp.MustCompile(`\.(py|go|[cm]?[jt]sx?)$`)
	testFile    = regexp.MustCompile(`(^|/)test_[^/]*\.py$|_test\.(py|go)$|\.(test|spec|test-d|d)\.\w+$`)
	fixtureFile = regexp.MustCompile(`(?i)fixture|conftest`)
	dataFile    = regexp.MustCompile(`\.(json|csv|tsv|txt|ya?ml|xml|golden|snap|tmpl|db)$`)
	settingFile = regexp.MustCompile(
		`\.(toml|ini|cfg)$|\.config\.\w+$|(^|/)(package|tsconfig|settings)\.json$`)
	hiddenFile = regexp.MustCompile(`(^|/)\.|[-.]lock\.`)
)

// kindOf gives the kind of a file's faults. For source it is body, which each line then refines.
func kindOf(file string, childFile *regexp.Regexp) string {
	source := sourceFile.MatchString(file)
	switch {
	case hiddenFile.MatchString(file):
		return ""
	case testFile.MatchString(file) && !fixtureFile.MatchString(path.Base(file)):
		return ""
	case childFile.MatchString(file):
		return child
	case settingFile.MatchString(file):
		return setting
	case dataFile.MatchString(file):
		return data
	case source && (fixtureFile.MatchString(file) || runner.IsTestSide(file, nil, nil)):
		return fixture
	case source:
		return body
	}
	return ""
}

func findSites(dir string, files []string, only, childFile *regexp.Regexp) sites {
	all := sites{}
	for _, file := range files {
		kind, full := kindOf(file, childFile), filepath.Join(dir, file)
		if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() || kind == "" || !only.MatchString(file) {
			continue
		}
		content, _ := os.ReadFile(full) // what cannot be read has no sites
		for _, f := range faultsIn(file, string(content), kind) {
			if all[f.kind] == nil {
				all[f.kind] = map[string][]fault{}
			}
			all[f.kind][file] = append(all[f.kind][file], f)
		}
	}
	return all
}

var (
	// A token is a comment or a text that spans lines, which are passed over, or a word that may be replaced.
	token = regexp.MustCompile(`(?s:""".*?"""|'''.*?'''|/\*.*?\*/)|` + "`[^`]*`" + `|(?m:(^|\s)(#|//).*)|` +
		`"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[=!]==?| [-+<>] |&&|\|\||[\w.]+`)
	opposites = map[string]string{"==": "!=", "!=": "==", "===": "!==", "!==": "===", " < ": " >= ", " > ": " <= ",
		" - ": " + ", "&&": "||", "||": "&&", "and": "or", "or": "and",
		"true": "false", "false": "true", "True": "False", "False": "True"}
)

// other gives what to put in a token's place, or "".
func other(word string) string {
	if n, err := strconv.Atoi(word); err == nil {
		return strconv.Itoa(n + 1)
	}
	// One letter in single quotes may be a rune of Go.
	quoted := word[0] == '"' && len(word) > 2 || word[0] == '\'' && len(word) > 4
	if quoted && word[1] != word[0] {
		return word[:len(word)-1] + "x" + word[:1]
	}
	return opposites[word]
}

func faultsIn(file, content, kind string) (found []fault) {
	var lines []string
	if sourceFile.MatchString(file) {
		lines = lineKinds(content)
	}
	line, counted := 0, 0
	for _, at := range token.FindAllStringIndex(content, -1) {
		line, counted = line+strings.Count(content[counted:at[0]], "\n"), at[0]
		f := fault{kind, file, content, at[0], at[1], other(content[at[0]:at[1]])}
		if f.word == "" || lines != nil && lines[line] == "" {
			continue
		}
		if kind == body {
			f.kind = lines[line]
		}
		found = append(found, f)
	}
	return found
}

var (
	// Imports and types hold no values.
	opensNothing = regexp.MustCompile(`^(import|from|(export )?(declare|type|interface))\b|^export [*{]`)
	opensClass   = regexp.MustCompile(`^(export )?(default )?(abstract )?class\b`)
	opensBody    = regexp.MustCompile(`\b(def|func|function)\b|=>|^[\w ]+\(.*\)(: .*)? \{$`)
	structField  = regexp.MustCompile(`^[A-Z]\w*: +[^=]*,$`)
)

// lineKinds tells by indentation what each line of formatted Python, JavaScript or Go belongs to.
// It gives "" for a line that is to be left alone.
func lineKinds(content string) (kinds []string) {
	type block struct {
		indent int
		kind   string
	}
	open := []block{{-1, constant}}
	for line := range strings.SplitSeq(content, "\n") {
		code := strings.TrimSpace(line)
		if code == "" || strings.ContainsAny(code[:1], ")]}#/") { // these go on with the block
			kinds = append(kinds, "")
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		kind := open[len(open)-1].kind
		switch {
		case kind == "" || opensNothing.MatchString(code):
			kind = ""
		case opensBody.MatchString(code):
			kind = body
		case opensClass.MatchString(code) || structField.MatchString(code):
			kind = attribute
		}
		open, kinds = append(open, block{indent, kind}), append(kinds, kind)
	}
	return kinds
}
