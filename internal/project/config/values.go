package config

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/platform/i18n"
)

// noBreakSpace comes with text that is pasted from a web page.
const noBreakSpace = '\u00a0'

// kind is the type of a key's value.
type kind uint8

const (
	command   kind = iota // string
	folder                // string
	globs                 // []string
	choice                // string
	patterns              // []string
	boolean               // bool
	duration              // time.Duration
	period                // Period
	size                  // Bytes
	modelName             // string
	address               // string
	tokens                // int64
)

// convert checks a TOML value and gives it the key's Go type. An error
// completes a sentence that starts with the key.
func (k *key) convert(raw any) (any, error) {
	s, isString := raw.(string)
	switch k.kind {
	case command:
		if s = strings.TrimSpace(s); s == "" {
			return nil, i18n.Later(`must be a command in quotes, such as "make test"`)
		}
		return s, printable(s)
	case folder:
		if !isString {
			return nil, i18n.Later(`must be a folder in quotes, such as "web"`)
		}
		return path.Clean(strings.ReplaceAll(strings.TrimSpace(s), `\`, "/")), printable(s)
	case globs:
		return convertGlobs(raw)
	case choice:
		if s = strings.ToLower(strings.TrimSpace(s)); !slices.Contains(strings.Fields(k.choices), s) {
			return nil, i18n.Later(`must be one of "%s"`, strings.ReplaceAll(k.choices, " ", `", "`))
		}
		return s, nil
	case patterns:
		return convertPatterns(raw)
	case modelName:
		return convertModel(s)
	case address:
		return convertAddress(s)
	case tokens:
		return convertTokens(raw)
	case size:
		return parseBytes(s)
	case period:
		return ParsePeriod(s)
	case boolean:
		if _, ok := raw.(bool); !ok {
			return nil, i18n.Later("must be true or false, without quotes")
		}
		return raw, nil
	}
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(s, " ", "")))
	if err != nil || d <= 0 {
		return nil, i18n.Later(`must be a time above zero with its unit, such as "90s" or "5m"`)
	}
	if k.limit > 0 && d > k.limit {
		return nil, i18n.Later(`must be at most "%.0fs"`, k.limit.Seconds())
	}
	return d, nil
}

func convertGlobs(raw any) ([]string, error) {
	items, isList := raw.([]any)
	if !isList {
		items = []any{raw}
	}
	var list []string
	for _, item := range items {
		glob, _ := item.(string)
		if glob = strings.TrimPrefix(strings.TrimSpace(glob), "./"); glob == "" {
			return nil, i18n.Later(`must be a path in quotes or a list of them, such as ["out/*.xml"]`)
		}
		if !doublestar.ValidatePattern(glob) {
			return nil, i18n.Later("holds %.80q, which is not a glob: close its [ or {", glob)
		}
		if err := printable(glob); err != nil {
			return nil, err
		}
		list = append(list, glob)
	}
	return list, nil
}

func convertPatterns(raw any) (list []string, err error) {
	items, isList := raw.([]any)
	if !isList {
		items = []any{raw}
	}
	for _, item := range items {
		pattern, _ := item.(string)
		if err := printable(pattern); err != nil {
			return nil, err
		}
		if pattern = strings.Join(strings.Fields(pattern), " "); pattern == "" {
			return nil, i18n.Later(`must be a command in quotes or a list of them, such as ["npm publish"]`)
		}
		list = append(list, pattern)
	}
	return list, nil
}

// printable refuses what a person who is asked to trust the value could not see.
func printable(s string) error {
	for _, r := range s {
		if r == unicode.ReplacementChar {
			return i18n.Later("holds bytes that are not UTF-8: save the file as UTF-8")
		}
		if r == noBreakSpace {
			return i18n.Later("holds a no-break space (U+00A0), which a shell takes for a letter: type a plain space")
		}
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return i18n.Later("holds the control character %U: remove it, or use 'single quotes' if a backslash was meant", r)
		}
	}
	return nil
}

// leaves reports whether a path or glob, taken from dir, could name something
// outside the project on any system.
func leaves(dir, glob string) bool {
	glob = strings.ReplaceAll(glob, `\`, "/")
	rest := glob
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	// After a wildcard or in an alternative, how far ".." climbs is unknown.
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune("/{,}", r) }) {
		if part == ".." && rest != ".." {
			return true
		}
	}
	joined := path.Join(dir, glob)
	isAbsolute := path.IsAbs(strings.TrimLeft(glob, "{"))
	hasAbsoluteAlternative := strings.HasPrefix(glob, "{") && strings.Contains(glob, ",/")
	hasDrive := len(glob) > 1 && glob[1] == ':'
	if isAbsolute || hasAbsoluteAlternative || hasDrive {
		return true
	}
	return startsWithFolder(glob, "~") || startsWithFolder(joined, "..")
}

func startsWithFolder(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, folder+"/")
}

// fromArgument reads a value as typed on a command line, as a TOML value.
func (k *key) fromArgument(arg string) any {
	switch k.kind {
	case boolean:
		switch strings.ToLower(strings.TrimSpace(arg)) {
		case "true", "on", "yes":
			return true
		case "false", "off", "no":
			return false
		}
	case tokens:
		if n, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "", " ", "").Replace(arg), 10, 64); err == nil {
			return n
		}
	case globs, patterns:
		var list struct{ V []any }
		if toml.Unmarshal([]byte("v = "+arg), &list) == nil {
			return list.V
		}
	}
	return arg
}

// display is the inverse of fromArgument and convert.
func display(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case []string:
		if len(v) <= 1 {
			return strings.Join(v, "")
		}
		return literal(v)
	case time.Duration:
		return strings.Replace(strings.Replace(v.String(), "m0s", "m", 1), "h0m", "h", 1)
	}
	return fmt.Sprint(value)
}

// literal writes a value as TOML, on one line.
func literal(value any) string {
	switch v := value.(type) {
	case bool, int64:
		return display(v)
	case []string:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = literal(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(display(value)) + `"`
}
