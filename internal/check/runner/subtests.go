package runner

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/belay/belay/internal/platform/text"
)

const maxLabel = 200

// perRunValues matches what Python prints differently in every run.
var perRunValues = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`( at )0x[0-9a-fA-F]+`,                     // an object's address
		`( id=)'\d+'`,                              // a mock's
		`([/\\]tmp)[a-z0-9_]{8}\b`,                 // a name from tempfile
		`([/\\]pytest-)\d+(?:[/\\]+popen-gw\d+)?`,  // pytest's tmp_path
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]+`, // a UUID
	}, "|"))
})

// subtestLabels counts the labels that the subtests of one test have had.
type subtestLabels map[string]int

// next makes a label the same in every run, and unique in its test. Repeated
// and empty labels are numbered as Go numbers them.
func (seen subtestLabels) next(label string) string {
	label = perRunValues().ReplaceAllString(label, "$1$2$3$4…")
	label = text.Cut(strings.Join(strings.Fields(label), " "), maxLabel)
	earlier := seen[label]
	seen[label]++
	if earlier > 0 || label == "" {
		return fmt.Sprintf("%s#%02d", label, earlier)
	}
	return label
}
