// Package lang says belay's words in the user's language. English is written in
// the code, and is the key to the Korean catalogue in ko/.
//
// Nothing is read until the first word is said, so a silent hook pays nothing.
package lang

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// Text is English wording for a person. A test finds every constant of this type,
// and holds the catalogue to them. Never store, hash or compare its translation.
type Text string

//go:embed ko
var files embed.FS

// catalogue maps English to its Korean, still in quotes. The files have one entry
// a line, so they are only split: decoding them would cost a redraw of the status
// line, or a stop of the guard's, more than the start of a process.
var catalogue = sync.OnceValue(func() map[Text]string {
	all := make(map[Text]string, 2048)
	names, _ := files.ReadDir("ko")
	for _, name := range names {
		data, _ := files.ReadFile("ko/" + name.Name())
		for line := range strings.Lines(string(data)) {
			line = strings.Trim(line, "\t,\r\n")
			if end := strings.Index(line, `": "`); end > 0 {
				english, _ := strconv.Unquote(line[:end+1]) // a test compares all with a decoder's reading
				all[Text(english)] = line[end+3:]
			}
		}
	}
	return all
})

func korean(t Text) string {
	said, _ := strconv.Unquote(catalogue()[t])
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
