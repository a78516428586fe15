package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/guard/shell"
)

// readingCalls are the functions that a one-liner may call and still be sure to write no file.
const readingCalls = "print puts printf log open read readlines read_text read_bytes readFileSync Path require " +
	"file_get_contents load loads safe_load parse count find index indexOf includes include? strpos str_contains " +
	"substr_count search match findall test compile escape split splitlines strip trim decode toString startswith " +
	"endswith filter any all sum len length enumerate str bool int list get items exit var_dump " +
	"if while for in not and or assert"

var (
	calledName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+\??)\s*\(`) })
	// signOfWrite finds a mode for writing, a command, and the calls that need no brackets in Perl and Ruby.
	signOfWrite = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`['"]([wax][bt+]*|r[bt]?\+[bt]?)['"]|` + "`" + `|\$\^I|%x|inplace|FileUtils|O_[A-Z]+|` +
			`(?i:write)|\b(system|exec|spawn|qx|eval|rename|copy|move|syscall|popen|sysopen)\b`)
	})
)

// onlyReads reports whether a call is a query, or a one-liner whose code shows that it writes no file.
func onlyReads(c *shell.Call) bool {
	inPlace := slices.ContainsFunc(c.Args, func(arg string) bool {
		isShort := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		return isShort && strings.Contains(arg, "i") || strings.HasPrefix(arg, "--in")
	})
	if inPlace || c.Is("jq yq") {
		return !inPlace
	}
	code := inlineCode(c)
	redirects := c.Is("awk gawk mawk perl ruby") && strings.ContainsAny(code, ">|")
	if code == "" || !shell.Known(code) || redirects || signOfWrite().MatchString(code) {
		return false
	}
	return !slices.ContainsFunc(calledName().FindAllStringSubmatch(code, -1), func(found []string) bool {
		return !shell.Among(found[1], readingCalls)
	})
}

// inlineCode is the program that an interpreter is given on its command line or its input, or "".
func inlineCode(c *shell.Call) string {
	switch {
	case c.Is("awk gawk mawk") && !c.Has("-f"):
		return strings.Join(c.Args, " ")
	case !matchesAny(c.Name, "python* node bun ruby perl php", " "):
		return ""
	case len(c.Args) == 0 || c.Args[0] == "-":
		return c.Stdin
	case shell.Among(c.Args[0], "-c -e -E -p -r -ne -lne -nle --eval --print") && len(c.Args) > 1:
		isModule := c.Args[0] == "-r" && !c.Is("php") || c.Args[0] == "-E" && !c.Is("perl")
		if !isModule {
			return strings.Join(c.Args[1:], " ")
		}
	}
	return ""
}

// What the name of a tool that belay does not know says of it.
const (
	writingWords = "write edit create update replace put save patch set append insert modify overwrite " +
		"move copy rename apply"
	readingWords = "read search grep find get list query count"
)

var wordInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })

// isNamedBy reports whether a name such as write_file or writeFile has one of the words.
func isNamedBy(name, words string) bool {
	return slices.ContainsFunc(wordInName().FindAllString(name, -1), func(word string) bool {
		return shell.Among(strings.ToLower(word), words)
	})
}

var markerAsValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[:=>,(])\s*['"]?\[masked\]`)
})
