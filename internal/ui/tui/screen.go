package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/belay/belay/internal/platform/proc"
)

const (
	// The alternate screen, bracketed paste, and no wrapping by the terminal,
	// which keeps a character of unexpected width from moving other rows.
	enterModes = "\x1b[?1049h\x1b[?2004h\x1b[?7l"
	leaveModes = "\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?25h\x1b[?1049l"
)

// A frame is all the rows of the screen, and where the cursor is.
type frame struct {
	rows []string
	x, y int
}

// A screen is the terminal while the cockpit holds it.
type screen struct {
	in, out *os.File
	cooked  *term.State // nil while the terminal is not ours
	shown   frame
}

func (s *screen) enter() (err error) {
	if err := proc.AllowEscapes(s.out); err != nil {
		return err
	}
	if s.cooked, err = term.MakeRaw(int(s.in.Fd())); err != nil {
		return err
	}
	s.shown = frame{}
	_, err = s.out.WriteString(enterModes)
	return err
}

// leave puts the terminal back as it was. One that has gone needs nothing.
func (s *screen) leave() {
	if s.cooked != nil {
		_, _ = s.out.WriteString(leaveModes)
		_ = term.Restore(int(s.in.Fd()), s.cooked)
		s.cooked = nil
	}
}

func (s *screen) size() (w, h int) {
	if w, h, err := term.GetSize(int(s.out.Fd())); err == nil && w > 0 && h > 0 {
		return w, h
	}
	return 80, 24 // a serial line has no size
}

// draw writes the rows that differ from those on the screen.
func (s *screen) draw(f frame) error {
	if slices.Equal(f.rows, s.shown.rows) && f.x == s.shown.x && f.y == s.shown.y {
		return nil
	}
	var b strings.Builder
	for i, row := range f.rows {
		if i >= len(s.shown.rows) || row != s.shown.rows[i] {
			fmt.Fprintf(&b, "\x1b[%d;1H\x1b[2K%s", i+1, row)
		}
	}
	s.shown = f
	_, err := fmt.Fprintf(s.out, "\x1b[?25l%s\x1b[%d;%dH\x1b[?25h", &b, f.y+1, f.x+1)
	return err
}

// read sends what is typed, and reads again only when told to, so that an
// editor which a key starts has the keyboard to itself. It closes typed when
// the terminal goes away.
func (s *screen) read(typed chan<- []byte, again <-chan struct{}) {
	defer close(typed)
	buf := make([]byte, 32<<10)
	for open := true; open; _, open = <-again {
		n, err := s.in.Read(buf)
		if err != nil {
			return
		}
		typed <- buf[:n]
	}
}
