// Package i18n says belay's words in the user's language. English is written in
// the code, and is the key to the Korean catalogue in ko/.
//
// Nothing is read until the first word is said, so a silent hook pays nothing.
package i18n

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Text is English wording for a person. A test finds every constant of this type,
// and holds the catalogue to them. Never store, hash or compare its translation.
type Text string

//go:embed ko
var files embed.FS

// The catalogue maps English to its Korean, still in quotes. Decoding all of it
// would cost a redraw of the status line, or a stop of the guard's, more than the
// start of a process. So its files, which have one entry a line, are only split,
// and only as many as it takes.
var catalogue struct {
	sync.Mutex
	entries map[Text]string
	unread  []string
}

func korean(t Text) string {
	c := &catalogue
	c.Lock()
	defer c.Unlock()
	if c.entries == nil {
		// The status line needs only these two.
		c.entries, c.unread = map[Text]string{}, []string{"ko/ui-statusline.json", "ko/check.json"}
		all, _ := fs.Glob(files, "ko/*") // the pattern is sound
		c.unread = append(c.unread,
			slices.DeleteFunc(all, func(name string) bool { return slices.Contains(c.unread, name) })...)
	}
	for ; c.entries[t] == "" && len(c.unread) > 0; c.unread = c.unread[1:] {
		data, _ := files.ReadFile(c.unread[0])
		for line := range strings.Lines(string(data)) {
			line = strings.Trim(line, "\t,\r\n")
			if end := strings.Index(line, `": "`); end > 0 {
				english, _ := strconv.Unquote(line[:end+1]) // a test compares all with a decoder's reading
				c.entries[Text(english)] = line[end+3:]
			}
		}
	}
	said, _ := strconv.Unquote(c.entries[t])
	return said
}

// String returns t in the user's language, so %s translates an argument too.
func (t Text) String() string {
	if t != "" && Korean() {
		if said := korean(t); said != "" {
			return said
		}
	}
	return string(t)
}

// T returns t in the user's language.
func T(t Text) string { return t.String() }

// F is Sprintf with a translated format, which may reorder its arguments with %[2]s.
func F(format Text, args ...any) string { return fmt.Sprintf(format.String(), args...) }

// Errorf is fmt.Errorf with a translated format.
func Errorf(format Text, args ...any) error { return fmt.Errorf(format.String(), args...) }

// Count gives "1 test" or "2 tests" for the noun "%d test", which is a format
// because Korean puts a counting word after the number.
func Count(n int, noun Text) string {
	if n != 1 && !Korean() {
		return F(noun, n) + "s"
	}
	return F(noun, n)
}
