// Package mockup lets an agent put a mock-up, a diagram or a choice before a
// person, and read the answer. An answer informs the agent and approves nothing.
//
// The agent's process holds a [Board], which serves a page of its own. What is
// on it is also a row in the store, so that [Waiting] and [Handler] can offer it
// in another process, behind a key that the agent never sees.
package mockup

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/platform/i18n"
)

// Limits of one question and its answer.
const (
	maxHTML    = 512 << 10 // bytes, all frames together
	maxOptions = 8
	maxTitle   = 200 // characters, also of a label
	maxText    = 4000
)

// A Question is what the agent shows: a picture, options to choose from, or both.
type Question struct {
	Title   string
	HTML    string
	Options []Option
	Height  int // of each frame in CSS pixels; 0 for the default
}

// An Option is one choice. Its HTML may be empty.
type Option struct {
	Label string `json:"label"`
	HTML  string `json:"html,omitempty"`
}

// An Answer is what the person confirmed.
type Answer struct {
	Choice int // counted from 1; 0 for none
	Label  string
	Text   string
}

// frames returns the question's own HTML, and then that of each option.
func (q Question) frames() []string {
	all := []string{q.HTML}
	for _, o := range q.Options {
		all = append(all, o.HTML)
	}
	return all
}

func (q Question) validate() error {
	fits := func(s string) bool { return strings.TrimSpace(s) != "" && utf8.RuneCountInString(s) <= maxTitle }
	switch {
	case !fits(q.Title):
		return fmt.Errorf("give a title of at most %d characters: the question to the user", maxTitle)
	case strings.TrimSpace(q.HTML) == "" && len(q.Options) == 0:
		return errors.New("give html, options or both")
	case len(q.Options) > maxOptions:
		return fmt.Errorf("give at most %d options", maxOptions)
	case len(strings.Join(q.frames(), "")) > maxHTML:
		return fmt.Errorf("the HTML is more than %d KiB in all: show less at a time", maxHTML>>10)
	case q.Height != 0 && (q.Height < 80 || q.Height > 2000):
		return errors.New("give a height from 80 to 2000")
	}
	for i, o := range q.Options {
		if !fits(o.Label) {
			return fmt.Errorf("give option %d a label of at most %d characters", i+1, maxTitle)
		}
	}
	return nil
}

// answer checks what the person sent against the question.
func (q Question) answer(choice int, text string) (Answer, error) {
	a := Answer{Choice: choice, Text: strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))}
	switch {
	case choice < 0 || choice > len(q.Options):
		return a, i18n.Errorf("there is no such option")
	case utf8.RuneCountInString(a.Text) > maxText:
		return a, i18n.Errorf("shorten the text to %d characters", maxText)
	case choice == 0 && a.Text == "":
		return a, i18n.Errorf("pick an option or write a few words")
	case choice > 0:
		a.Label = q.Options[choice-1].Label
	}
	return a, nil
}
