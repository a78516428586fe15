package model

import (
	"maps"
	"strings"

	"github.com/belay/belay/test/testkit"
)

// A feature of the toy project is two files that each end in a word. Its test passes if the words are the same.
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
func testFile(name string) string { return "tests/" + name + "_test.sh" }

// testHead is all of a test's file but its word. It lets belay tell a renamed test from another one.
func testHead(name string) string { return `test "` + name + `" ` + name + "_is " }

func shopIn(files testkit.Files) shop {
	s := shop{}
	for _, name := range everything {
		test := strings.TrimPrefix(files[testFile(name)], testHead(name))
		s[name] = feature{strings.TrimSpace(files[codeFile(name)]), strings.TrimSpace(test)}
	}
	return s
}

const testCommand = "sh tests/run.sh"

var scaffold = testkit.Files{
	".belay/config.toml": "test = \"" + testCommand + "\"\nplan = \"off\"\n",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/*_test.sh; do
	name=${file#tests/}; name=${name%_test.sh}; code=
	read -r _ _ _ want < "$file"
	if [ -f "src/$name.c" ]; then read -r code < "src/$name.c"; fi
	echo "<testcase name=\"$name\" file=\"$file\">"
	if [ "$want" = skip ]; then echo '<skipped/>'
	elif [ "$want" != "$code" ]; then echo '<failure message="wrong"/>'; fi
	echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}
