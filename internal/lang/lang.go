// Package lang says belay's words in the user's language. English is written in
// the code, and is the key to the Korean catalogue in ko/.
//
// Nothing is read until the first word is said, so a silent hook pays nothing.
package lang

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"sync"
)

// Text is English wording for a person. A test finds every constant of this type,
// and holds the catalogue to them. Never store, hash or compare its translation.
type Text string

//go:embed ko
var files embed.FS

var catalogue = sync.OnceValue(func() map[Text]string {
	all := map[Text]string{}
	names, _ := fs.Glob(files, "ko/*.json")
	for _, name := range names {
		data, _ := files.ReadFile(name)
		_ = json.Unmarshal(data, &all) // a test reads the same files
	}
	return all
})

// String returns t in the user's language, so %s translates an argument too.
func (t Text) String() string {
	if t != "" && Korean() {
		if said := catalogue()[t]; said != "" {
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
