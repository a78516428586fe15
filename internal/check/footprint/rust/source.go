package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A source is what the text of one file says about the world outside it. Comments count, since they hold doc-tests.
type source struct {
	included []string // paths that the compiler reads, relative to the file
	modules  []string // those of #[path]
	words    []string // any other string that could be a path or a program's name
	climbs   bool     // it finds its way up the folders by code
	lists    bool     // it may list the crate's own folder
	starts   string
}

var (
	inclusion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(include(?:_str|_bytes)?!\s*[({\[]|\bpath\s*=)\s*(?:r#*)?$`)
	})
	spawning = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bCommand::new|\bcmd!|\bduct::cmd|\bExec::(?:cmd|shell))\s*\(\s*([^,)]{0,80})`)
	})
)

func scan(code string) (s source) {
	// Each stretch between two quotes is tried, so that no odd quote can hide the strings after it.
	parts := strings.Split(code, `"`)
	for i := 1; i < len(parts)-1; i++ {
		word, before := parts[i], parts[i-1]
		if len(word) > 300 || strings.Contains(word, "\n") {
			continue
		}
		word = strings.ReplaceAll(strings.ReplaceAll(word, `\\`, "/"), `\`, "/")
		var m []string
		if before = before[max(0, len(before)-80):]; containsAny(before, "include", "path") {
			m = inclusion().FindStringSubmatch(before)
		}
		switch {
		case m != nil && strings.HasPrefix(m[1], "include"):
			s.included = append(s.included, word)
		case m != nil && strings.HasSuffix(word, ".rs"):
			s.modules = append(s.modules, word)
		default:
			s.add(word)
		}
	}
	knowsItsPlace := containsAny(code, "CARGO_MANIFEST_", "current_dir()", "file!()", "current_exe()", "OUT_DIR")
	goesUp := containsAny(code, ".parent()", ".ancestors()") || containsAny(code, "Path") && containsAny(code, ".pop()")
	s.climbs = s.climbs || knowsItsPlace && goesUp ||
		containsAny(code, "cargo_metadata", "project_root::", "CARGO_WORKSPACE_DIR", "Repository::discover")
	s.lists = containsAny(code, "read_dir", "WalkDir", "WalkBuilder", "glob(") &&
		(knowsItsPlace || containsAny(code, `(".")`, `("./")`, `("*`))
	s.starts = started(code)
	slices.Sort(s.words)
	s.words = slices.Compact(s.words)
	return s
}

// add notes a string. Of a pattern or a format, the folder before the first gap is kept.
func (s *source) add(word string) {
	if at := strings.Index(word, "/../"); at >= 0 && strings.ContainsAny(word[:at], "}$") {
		word = word[at:]
	} else if _, rest, found := strings.Cut(word, "}/"); found && strings.HasPrefix(word, "{") {
		word = rest
	} else if at := strings.Index(word, "../"); at > 0 && strings.ContainsAny(word[at-1:at], ":= ") {
		word = word[at:]
	}
	if gap := strings.IndexAny(word, "{*"); gap >= 0 {
		word = word[:strings.LastIndexByte(word[:gap], '/')+1]
	}
	switch word = strings.Trim(word, "/"); {
	case strings.Trim(word, "./") != "":
		s.words = append(s.words, word)
	case slices.Contains(strings.Split(word, "/"), ".."):
		s.climbs = true
	}
}

// started names a program that the code starts, unless that is the crate's own.
func started(code string) string {
	if !containsAny(code, "Command::new", "cmd", "Exec::") {
		return ""
	}
	onlyParsesArguments := strings.Contains(code, "clap") &&
		!containsAny(code, "process::Command", "process::{", "process::*", "assert_cmd", ".spawn()", ".output()", ".status()")
	for _, m := range spawning().FindAllStringSubmatch(code, -1) {
		isOwn := containsAny(m[1], "CARGO_BIN_EXE_", "cargo_bin", "current_exe")
		if !isOwn && (!onlyParsesArguments || !strings.HasPrefix(m[0], "Command")) {
			return cmp.Or(strings.Trim(strings.Join(strings.Fields(m[1]), " "), `"&(`), "Command")
		}
	}
	return ""
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
