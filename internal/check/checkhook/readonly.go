package checkhook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mayWrite reports whether one piece of a command line could change a file.
func mayWrite(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Redirect:
		toFile := strings.Contains(node.Op.String(), ">") && node.Op != syntax.DplOut
		return toFile && !strings.HasPrefix(literal(node.Word), "/dev/")
	case *syntax.CallExpr:
		var words []string
		for _, arg := range node.Args {
			words = append(words, literal(arg))
		}
		return len(words) > 0 && !readOnly(words[0], words[1:])
	}
	return false
}

// literal is a word's text, or empty if it holds an expansion.
func literal(word *syntax.Word) string {
	var out strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(part.Value)
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner := literal(&syntax.Word{Parts: part.Parts})
			if inner == "" && len(part.Parts) > 0 {
				return ""
			}
			out.WriteString(inner)
		default:
			return ""
		}
	}
	return out.String()
}

// readOnly knows the commands that agents look around with. Any other may write.
func readOnly(program string, args []string) bool {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	switch program {
	case "ls", "cat", "head", "tail", "wc", "grep", "egrep", "fgrep", "pwd", "cd", "echo", "printf", "which", "type",
		"file", "stat", "du", "df",
		"diff", "cmp", "cut", "tr", "nl", "jq", "true", "false", "test", "[", "date", "whoami", "uname", "basename",
		"dirname", "realpath",
		"readlink", "ps", "sleep", "column":
		return true
	case "rg":
		return !has("--pre")
	case "sort", "tree":
		return !has("-o", "--output")
	case "find":
		return !has("-delete", "-exec", "-ok", "-fprint", "-fls")
	case "sed": // only `sed -n 1,20p FILE`
		return len(args) >= 2 && args[0] == "-n" && strings.Trim(args[1], "0123456789,$p;") == "" &&
			!slices.ContainsFunc(args[1:], func(arg string) bool { return arg == "" || arg[0] == '-' })
	case "git":
		if len(args) > 0 && args[0] == "--no-pager" {
			args = args[1:]
		}
		return len(args) > 0 && !has("--output") && slices.Contains([]string{
			"status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "rev-parse", "branch", "remote",
			"describe", "shortlog",
		}, args[0])
	case "belay":
		return len(args) > 0 && (args[0] == "status" || args[0] == "doctor")
	}
	return false
}
