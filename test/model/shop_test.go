package model

import (
	"maps"
	"strings"

	"github.com/belay/belay/test/testkit"
)

// A feature of the toy project is two files of one word each. Its test passes if the words are the same.
// An empty word means that there is no such file.
type feature struct{ code, test string }

const skip = "skip"

func (f feature) runs() bool   { return f.test != "" && f.test != skip }
func (f feature) passes() bool { return f.runs() && f.test == f.code }
func (f feature) fails() bool  { return f.runs() && f.test != f.code }

// A shop is the project's features by name.
type shop map[string]feature

// Steps change the features in changeable. The test of "door" always passes, and "util" has none.
var (
	changeable = []string{"tax", "total", "ship", "fee"}
	everything = append([]string{"door", "util"}, changeable...)

	onMain = shop{"door": {"a", "a"}, "util": {"a", ""}, "tax": {"b", "b"}, "total": {"c", "c"}, "ship": {"x", "d"}}
	onSide = onMain.with(shop{"tax": {"e", "e"}, "fee": {"f", "f"}})
)

func (s shop) with(changes shop) shop {
	all := maps.Clone(s)
	maps.Copy(all, changes)
	return all
}

// beyond returns the features in which s differs from other.
func (s shop) beyond(other shop) shop {
	changes := shop{}
	for _, name := range everything {
		if s[name] != other[name] {
			changes[name] = s[name]
		}
	}
	return changes
}

func codeFile(name string) string { return "src/" + name + ".c" }
func testFile(name string) string { return "tests/" + name + ".txt" }

func shopIn(files testkit.Files) shop {
	s := shop{}
	for _, name := range everything {
		s[name] = feature{strings.TrimSpace(files[codeFile(name)]), strings.TrimSpace(files[testFile(name)])}
	}
	return s
}

const testCommand = "sh tests/run.sh"

var scaffold = testkit.Files{
	".belay/config.toml": "test = \"" + testCommand + "\"\nplan = \"off\"\n",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/*.txt; do
	name=${file#tests/}; name=${name%.txt}; code=
	read -r want < "$file"
	if [ -f "src/$name.c" ]; then read -r code < "src/$name.c"; fi
	echo "<testcase name=\"$name\" file=\"$file\">"
	if [ "$want" = skip ]; then echo '<skipped/>'
	elif [ "$want" != "$code" ]; then echo '<failure message="wrong"/>'; fi
	echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}
