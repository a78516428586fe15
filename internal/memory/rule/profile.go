package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// A session moves a facet by one step. The model's sentences change only once
// it has moved by toldAt, so that one odd session changes nothing.
const (
	step    = 10
	toldAt  = 2 * step
	maxMove = 200 // moves kept
)

// A Profile is how a person likes to work.
type Profile struct {
	// Packs holds the pack of each axis that was answered.
	Packs   map[string]string `json:"packs,omitempty"`
	Economy bool              `json:"economy,omitempty"`
	Moves   []Move            `json:"moves,omitempty"`
}

// A Move is one session's push on a facet.
type Move struct {
	Facet   string `json:"facet"`
	Up      bool   `json:"up"`
	Session string `json:"session"`
	Rule    string `json:"rule"`
}

func (p Profile) empty() bool { return len(p.Packs)+len(p.Moves) == 0 && !p.Economy }

func (p Profile) pack(a Axis) int {
	if i := slices.IndexFunc(a.Packs[:], func(k Pack) bool { return k.Name == p.Packs[a.Name] }); i >= 0 {
		return i
	}
	return 1
}

func (a Axis) facet(name string) int {
	return slices.IndexFunc(a.facets, func(f facet) bool { return f.name == name })
}

// Pack reads an answer: a pack's name, or its number from 1.
func (a Axis) Pack(answer string) (string, error) {
	answer = strings.ToLower(strings.TrimSpace(answer))
	for i, k := range a.Packs {
		if answer == k.Name || answer == strconv.Itoa(i+1) {
			return k.Name, nil
		}
	}
	return "", i18n.Errorf("%s is %s, %s or %s (or 1 to 3), not %q", a.Name, a.Packs[0].Name, a.Packs[1].Name,
		a.Packs[2].Name, answer)
}

// choose sets packs. Changing an axis's pack drops what corrections had moved on that axis.
func (p *Profile) choose(answers map[string]string) error {
	for _, a := range Axes() {
		answer, ok := answers[a.Name]
		if !ok {
			continue
		}
		name, err := a.Pack(answer)
		if err != nil {
			return err
		}
		if name != a.Packs[p.pack(a)].Name {
			p.Moves = slices.DeleteFunc(p.Moves, func(m Move) bool { return a.facet(m.Facet) >= 0 })
		}
		if p.Packs == nil {
			p.Packs = map[string]string{}
		}
		p.Packs[a.Name] = name
	}
	return nil
}

// fill copies from other the settings that p lacks.
func (p *Profile) fill(other Profile) error {
	for axis := range p.Packs {
		delete(other.Packs, axis)
	}
	err := p.choose(other.Packs)
	p.Economy = p.Economy || other.Economy
	if len(p.Moves) == 0 {
		p.Moves = other.Moves
	}
	return err
}

func (p *Profile) lean(lean, session, rule string) error {
	lean = strings.ToLower(strings.TrimSpace(lean))
	name := strings.Trim(lean, "+- ")
	var names []string
	for _, a := range Axes() {
		for _, f := range a.facets {
			names = append(names, f.name)
		}
	}
	if !slices.Contains(names, name) || strings.Contains(lean, "+") == strings.Contains(lean, "-") {
		return fmt.Errorf("nothing was recorded: lean is + or - after one of %s", strings.Join(names, ", "))
	}
	p.Moves = slices.DeleteFunc(p.Moves, func(m Move) bool { return m.Facet == name && m.Session == session })
	p.Moves = append(p.Moves[max(0, len(p.Moves)-maxMove+1):], Move{name, strings.Contains(lean, "+"), session, rule})
	return nil
}

func (p Profile) moved(f facet) (by int) {
	for _, m := range p.Moves {
		if m.Facet == f.name && m.Up {
			by += step
		} else if m.Facet == f.name {
			by -= step
		}
	}
	return by
}

// Sentences is what the model is told of the profile.
func (p Profile) Sentences() (said []string) {
	for _, a := range Axes() {
		if p.Packs[a.Name] != "" {
			said = append(said, string(a.Packs[p.pack(a)].sentence))
		}
		for _, f := range a.facets {
			if by := p.moved(f); by >= toldAt {
				said = append(said, string(f.more))
			} else if by <= -toldAt {
				said = append(said, string(f.less))
			}
		}
	}
	if p.Economy {
		said = append(said, string(economySentence))
	}
	return said
}

// Suggestions names a neighbouring pack for each axis on which the last three
// sessions with corrections all pushed towards it.
func (p Profile) Suggestions() (said []string) {
	for _, a := range Axes() {
		var sessions []string
		push := map[string]int{}
		for _, m := range slices.Backward(p.Moves) {
			i := a.facet(m.Facet)
			if i < 0 {
				continue
			}
			if !slices.Contains(sessions, m.Session) {
				sessions = append(sessions, m.Session)
			}
			if f := a.facets[i]; m.Up == (f.start[2] > f.start[0]) {
				push[m.Session]++
			} else {
				push[m.Session]--
			}
		}
		for _, way := range []int{-1, 1} {
			to := p.pack(a) + way
			if len(sessions) >= 3 && to >= 0 && to < len(a.Packs) &&
				!slices.ContainsFunc(sessions[:3], func(s string) bool { return push[s]*way <= 0 }) {
				said = append(said, i18n.F("your corrections in three sessions went against %s %q; to change it: "+
					"belay profile --%s %s", a.Name, a.Packs[p.pack(a)].Name, a.Name, a.Packs[to].Name))
			}
		}
	}
	return said
}

// A View is a profile as it is shown.
type View struct {
	Packs       map[string]string `json:"packs"`
	Facets      map[string]int    `json:"facets"`
	Economy     bool              `json:"economy"`
	Sentences   []string          `json:"sentences"`
	Suggestions []string          `json:"suggestions"`
}

// View gives every axis and facet; an axis without an answer has the pack "unset".
func (p Profile) View() View {
	v := View{map[string]string{}, map[string]int{}, p.Economy, []string{}, append([]string{}, p.Suggestions()...)}
	for _, sentence := range p.Sentences() {
		v.Sentences = append(v.Sentences, i18n.Text(sentence).String())
	}
	for _, a := range Axes() {
		v.Packs[a.Name] = p.Packs[a.Name]
		if v.Packs[a.Name] == "" {
			v.Packs[a.Name] = "unset"
		}
		for _, f := range a.facets {
			v.Facets[f.name] = min(100, max(0, f.start[p.pack(a)]+p.moved(f)))
		}
	}
	return v
}

func (v View) String() string {
	var lines []string
	axisCells, packCells := 14, 12
	for axis, pack := range v.Packs {
		axisCells, packCells = max(axisCells, text.Width(glossed(axis))+1), max(packCells, text.Width(glossed(pack))+1)
	}
	for _, a := range Axes() {
		var facets []string
		for _, f := range a.facets {
			facets = append(facets, fmt.Sprint(facetWord(f.name), " ", v.Facets[f.name]))
		}
		lines = append(lines, text.Pad(glossed(a.Name), axisCells)+" "+text.Pad(glossed(v.Packs[a.Name]), packCells)+" "+
			strings.Join(facets, ", "))
	}
	if len(v.Sentences) == 0 {
		lines = append(lines, i18n.T("The model is told nothing about style; belay profile asks four questions."))
	} else {
		lines = append(lines, i18n.F("The model is told:\n- %s", strings.Join(v.Sentences, "\n- ")))
	}
	for _, suggestion := range v.Suggestions {
		lines = append(lines, i18n.F("Suggestion: %s", suggestion))
	}
	return strings.Join(lines, "\n")
}

// Profile returns the profile, which is zero until there is one.
func (b *Book) Profile() (Profile, error) {
	c, err := read(b.db)
	return c.profile, err
}

// Answer sets the packs of some axes, and economy unless it is nil.
func (b *Book) Answer(who approval.Person, answers map[string]string, economy *bool) error {
	if err := who.Present(); err != nil {
		return err
	}
	return b.change(func(c *contents) error {
		if economy != nil {
			c.profile.Economy = *economy
		}
		return c.profile.choose(answers)
	})
}

// Reset forgets what corrections moved ("learned"), the whole profile ("profile"),
// or that and every rule ("all"). Rules are only suppressed, so they can come back.
func (b *Book) Reset(who approval.Person, depth string) error {
	if err := who.Present(); err != nil {
		return err
	}
	return b.change(func(c *contents) error {
		switch depth {
		case "learned":
			c.profile.Moves = nil
		case "all":
			for i := range c.rules {
				c.rules[i].Suppressed = true
			}
			fallthrough
		case "profile":
			c.profile = Profile{}
		case "":
			return i18n.Errorf("say how much to reset: learned (what corrections moved), profile (the answers too) or all " +
				"(every rule too)")
		default:
			return i18n.Errorf("reset learned, profile or all, not %q", depth)
		}
		return nil
	})
}
