package notes

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/text"
)

// A Hit is an active decision or a term that fits a text.
type Hit struct {
	Kind  string `json:"kind"` // "decision" or "term"
	ID    string `json:"id"`   // a term's is its name
	Title string `json:"title"`
	Text  string `json:"text"`
	File  string `json:"file"`

	score float64
}

// Line shows h on one line, with at most width bytes of its text.
func (h Hit) Line(width int) string {
	said := text.Cut(strings.Join(strings.Fields(h.Text), " "), width)
	if h.Kind == "term" {
		return text.Line("term " + said)
	}
	return text.Line(strings.TrimSuffix("decision "+h.ID+" "+h.Title+": "+said, ": "))
}

// Lookup returns the decisions and terms that fit a query or a whole plan, the
// best first. Outside a repository there are none. Files that cannot be read are
// in the error, and the others are still searched.
func (b *Book) Lookup(query string, limit int) ([]Hit, error) {
	if b.place.Repo == nil {
		return []Hit{}, nil
	}
	decisions, err := b.Decisions()
	terms, termsErr := b.Terms()
	var names, texts []map[string]bool
	hits, spread := []Hit{}, map[string]float64{}
	consider := func(h Hit, name string) {
		hits, names, texts = append(hits, h), append(names, stems(name)), append(texts, stems(name+" "+h.Text))
		for word := range texts[len(texts)-1] {
			spread[word]++
		}
	}
	for _, d := range decisions {
		if d.Active() {
			consider(Hit{Kind: "decision", ID: d.ID, Title: d.Title, Text: d.Body, File: d.File}, d.Title)
		}
	}
	for _, t := range terms {
		consider(Hit{Kind: "term", ID: t.Name, Title: t.Name, Text: t.String(), File: GlossaryFile},
			t.Name+" "+strings.Join(t.Avoid, " "))
	}
	asked := stems(query)
	for i := range hits {
		// One word of the name makes a hit. Of its other words, it takes three, or half of the query's.
		evidence, score := 0, 0.0
		for word := range texts[i] {
			weight := 1
			if names[i][word] {
				weight = 3
			}
			if asked[word] {
				evidence, score = evidence+weight, score+float64(weight)*math.Log(1+float64(len(hits))/spread[word])
			}
		}
		if evidence >= 3 || evidence*2 >= len(asked) {
			hits[i].score = math.Round(score * 1000) // rounded, since the order of a map changes the last digits of a sum
		}
		if fold(hits[i].ID) == fold(query) {
			hits[i].score = math.MaxFloat64
		}
	}
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.score == 0 })
	slices.SortStableFunc(hits, func(x, y Hit) int { return cmp.Compare(y.score, x.score) })
	return hits[:min(len(hits), limit)], errors.Join(err, termsErr)
}

const commonWords = " a about add after all an and any are as at be been before but by can could did do does for " +
	"from had has have how i if in into is it its " +
	"let make me must my new no not of on one only or our per s should so than that the their them then there these " +
	"they this to up us use used uses using " +
	"was we were what when where which who why will with would you your agenda answer avoid user wrote "

// stems returns the words of s without their endings. Scripts that join words or
// particles give their pairs of characters.
func stems(s string) map[string]bool {
	joined := func(r rune) bool {
		return r >= 0x0e00 && unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	s, found := fold(s), map[string]bool{}
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return !joined(r) }) {
		letters := []rune(run)
		for i := range max(1, len(letters)-1) {
			found[string(letters[i:min(i+2, len(letters))])] = true
		}
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool {
		return joined(r) || !unicode.In(r, unicode.L, unicode.N, unicode.M)
	}) {
		if strings.Contains(commonWords, " "+word+" ") {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= 3 && !strings.HasSuffix(word, "ss") {
				word = rest
			}
		}
		found[word] = true
	}
	return found
}
