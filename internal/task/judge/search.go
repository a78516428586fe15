package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay/internal/platform/text"
)

// Bounds on the search.
const (
	searchTime  = 10 * time.Second
	maxHits     = 40
	hitsPerClue = 8
	maxClues    = 40
)

// found is what the search shows the model. A point of the kind "ripple" must name one of these places.
type found struct {
	places   []string
	excerpts strings.Builder
	partial  bool
}

// A clue is a symbol that the change touched, or the tokens of a line that it removed.
type clue struct {
	symbol string
	tokens []string
	hits   int
}

// search looks for callers and look-alikes of what changed. It reads words, not
// syntax, so it works alike in every language.
func (s *Source) search(ctx context.Context, c change) *found {
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	clues, touched := cluesOf(c), map[string][]int{}
	for _, e := range c.edits {
		touched[e.file] = e.touched
	}
	f := &found{}
	for _, file := range s.files.Files() {
		f.partial = ctx.Err() != nil || len(f.places) >= maxHits
		if f.partial || len(clues) == 0 {
			break
		}
		if isNoise(file) || isProse(file) {
			continue
		}
		content, _ := s.read(file) // what cannot be sent is not searched
		var masked []string
		for i, line := range lines(content) {
			if len(line) > 400 || len(f.places) >= maxHits {
				continue
			}
			_, changed := touched[file]
			hit := match(clues, line, changed)
			if hit == nil || slices.Contains(touched[file], i+1) {
				continue
			}
			hit.hits++
			if masked == nil {
				masked = lines(mask(content))
			}
			f.add(file, masked, i)
		}
	}
	return f
}

func (f *found) add(file string, content []string, at int) {
	f.places = append(f.places, fmt.Sprintf("%s:%d", file, at+1))
	fmt.Fprintf(&f.excerpts, "%s\n", text.Line(file))
	for i := max(0, at-2); i < min(len(content), at+4); i++ {
		mark := " "
		if i == at {
			mark = ">"
		}
		fmt.Fprintf(&f.excerpts, "%d %s%s\n", i+1, mark, short(content[i]))
	}
}

// short leaves a long line out whole, since a cut could halve a secret.
func short(line string) string {
	if len(line) > 400 {
		return "(a long line)"
	}
	return line
}

func isProse(file string) bool {
	return slices.ContainsFunc([]string{".md", ".txt", ".rst", ".svg"}, func(ext string) bool {
		return strings.HasSuffix(strings.ToLower(file), ext)
	})
}

func cluesOf(c change) (clues []*clue) {
	add := func(k clue) {
		known := slices.ContainsFunc(clues, func(o *clue) bool {
			return o.symbol == k.symbol && slices.Equal(o.tokens, k.tokens)
		})
		tellingSymbol := len(k.symbol) > 2 && k.symbol != "main" && k.symbol != "init"
		if !known && len(clues) < maxClues && (tellingSymbol || len(k.tokens) >= 5) {
			clues = append(clues, &k)
		}
	}
	for _, e := range c.edits {
		if isProse(e.file) {
			continue
		}
		now, searched := lines(e.now), 0
		for _, at := range e.touched {
			for i := min(at, len(now)); i > searched; i-- {
				if name := defines(now[i-1]); name != "" {
					add(clue{symbol: name})
					break
				}
			}
			searched = at
		}
		for _, line := range e.removed {
			add(clue{symbol: defines(line)})
			add(clue{tokens: tokensOf(line)})
		}
	}
	return clues
}

// match returns the first clue that fits a line and has fewer than hitsPerClue hits.
func match(clues []*clue, line string, inChangedFile bool) *clue {
	tokens, name := tokensOf(line), defines(line)
	for _, k := range clues {
		switch {
		case k.hits >= hitsPerClue:
		case k.symbol == "" && alike(k.tokens, tokens),
			k.symbol != "" && slices.Contains(tokens, k.symbol) && (name != k.symbol || !inChangedFile),
			k.symbol != "" && name != "" && name != k.symbol && sharesWord(k.symbol, name):
			return k
		}
	}
	return nil
}

// alike reports whether two sets of tokens have most in common.
func alike(a, b []string) bool {
	shared := 0
	for _, token := range a {
		if _, ok := slices.BinarySearch(b, token); ok {
			shared++
		}
	}
	return shared*10 >= (len(a)+len(b)-shared)*6
}

// sharesWord reports whether names such as parseDate and parse_time have a telling word in common.
func sharesWord(a, b string) bool {
	words := func(name string) []string {
		var spaced strings.Builder
		lower := false
		for _, r := range name {
			if lower && unicode.IsUpper(r) {
				spaced.WriteByte('_')
			}
			lower = unicode.IsLower(r)
			spaced.WriteRune(unicode.ToLower(r))
		}
		return strings.Split(spaced.String(), "_")
	}
	others := words(b)
	return slices.ContainsFunc(words(a), func(word string) bool {
		return len(word) > 3 && word != "test" && slices.Contains(others, word)
	})
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func names(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return !inName(r) }) }

// tokensOf returns a line's names and operators as a sorted set.
func tokensOf(line string) []string {
	tokens := names(line)
	for i, r := range line {
		if strings.ContainsRune("+-*/%<>=!&|[", r) {
			tokens = append(tokens, line[i:i+1])
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// defines returns the name that a line declares, if it looks like a declaration.
func defines(line string) string {
	indented := line != strings.TrimLeft(line, " \t")
	line = strings.TrimSpace(line)
	if line == "" || !inName([]rune(line[:min(len(line), 4)])[0]) {
		return ""
	}
	if rest, ok := strings.CutPrefix(line, "func ("); ok { // a Go method's receiver
		_, rest, _ = strings.Cut(rest, ")")
		line = "func" + rest
	}
	head, _, hasParameters := strings.Cut(line, "(")
	words := names(head)
	for i, word := range words[:min(max(len(words)-1, 0), 4)] {
		switch word {
		case "if", "else", "for", "while", "switch", "return", "new", "await", "throw", "assert", "case":
			return ""
		case "func", "def", "defp", "function", "fn", "fun", "sub", "proc", "class", "struct", "interface", "trait",
			"enum", "type":
			if words[i+1] == "self" {
				return words[len(words)-1]
			}
			return words[i+1]
		case "const", "let", "var", "val":
			if !indented || strings.Contains(line, "=>") {
				return words[i+1]
			}
		}
	}
	opens := strings.HasSuffix(line, "{") || !indented && strings.HasSuffix(line, ")") && len(words) > 1
	isExpression := strings.ContainsAny(head, "=.") || strings.Contains(line, "=>")
	if !hasParameters || !opens || len(words) == 0 || isExpression {
		return ""
	}
	name := words[len(words)-1]
	if slices.Contains([]string{"if", "for", "foreach", "while", "switch", "catch", "func", "function", "try",
		"using"}, name) {
		return ""
	}
	return name
}
