package checkhook

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/secret"
)

// reach is what a tool call could change, judged without running it.
type reach struct {
	writes     bool
	anywhere   bool     // not only paths
	background bool     // it may go on after the call returns
	astray     bool     // it works in a folder that cannot be known
	paths      []string // absolute; for a command, the words that look like paths
}

// Past these sizes a command is simply taken to write anywhere.
const (
	longestCommand = 64 << 10
	mostPaths      = 24
)

func reachOf(tool host.Tool, cwd string) reach {
	switch tool.Kind {
	case host.Edit:
		r := reach{writes: true}
		for _, file := range tool.Files {
			r.paths = append(r.paths, file.Path)
		}
		return r
	case host.Shell:
		return reachOfCommand(tool.Command, cwd)
	case host.PowerShell:
		return reach{writes: true, anywhere: true}
	case host.MCP:
		return reach{writes: !onlyReads(tool.Name), anywhere: true}
	}
	return reach{}
}

// onlyReads guesses from its name that an MCP tool changes no file.
func onlyReads(tool string) bool {
	name := strings.ToLower(tool[strings.LastIndex(tool, "__")+2:])
	has := func(match func(s, word string) bool, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return match(name, word) })
	}
	return strings.HasPrefix(tool, "mcp__belay__") ||
		has(strings.HasPrefix, "get", "list", "read", "search", "find", "query", "fetch", "resolve") &&
			!has(strings.Contains, "replace", "fix", "edit", "write", "apply", "delete", "conflict")
}

func reachOfCommand(command, cwd string) reach {
	r := reach{anywhere: true}
	if len(command) > longestCommand || strings.Count(command, "(")+strings.Count(command, "{") > 2000 {
		return reach{writes: true, anywhere: true}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return reach{writes: true, anywhere: true}
	}
	dir, plain := cwd, true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.background = r.background || node.Background
		case *syntax.Redirect:
			if target := literal(node.Word); strings.Contains(node.Op.String(), ">") && node.Op != syntax.DplOut &&
				!strings.HasPrefix(target, "/dev/") {
				r.writes, plain = true, plain && target != "" && !expands(node.Word)
				r.mention(dir, target, true)
			}
		case *syntax.CallExpr:
			var words []string
			for _, arg := range node.Args {
				words = append(words, literal(arg))
			}
			if len(words) > 0 && words[0] == "cd" {
				// A second one may follow a subshell that the first was in.
				plain = plain && dir == cwd && len(words) == 2 && words[1] != "" && words[1] != "-" && !expands(node.Args[1])
				dir = r.mention(dir, words[len(words)-1], true)
			} else if len(words) > 0 && !readOnly(words[0], words[1:]) {
				r.writes, plain = true, plain && !runsCommands(words[0]) && !slices.ContainsFunc(node.Args[1:], expands)
				for i, word := range words[1:] {
					r.mention(dir, word, namesFolder(words[i]))
				}
			}
		}
		return true
	})
	if r.writes && !plain {
		r.follow(command, cwd)
	}
	return r
}

// mention notes a word if it is surely a path or looks like one, and returns where it leads.
func (r *reach) mention(dir, word string, surely bool) string {
	if option, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(option, "--") {
		word, surely = value, namesFolder(option)
	}
	if pattern := strings.IndexByte(word, '*'); pattern >= 0 {
		word = word[:strings.LastIndex(word[:pattern], "/")+1]
	}
	looksLikePath := strings.ContainsAny(word, "./") && !strings.ContainsAny(word, "\n=:;|") &&
		!strings.HasPrefix(word, "-")
	if word == "" || !surely && !looksLikePath || len(word) > 300 || len(secret.Find(word)) > 0 {
		return dir
	}
	if !filepath.IsAbs(word) {
		word = filepath.Join(dir, word)
	}
	switch word = filepath.Clean(word); {
	case slices.Contains(r.paths, word):
	case len(r.paths) < mostPaths:
		r.paths = append(r.paths, word)
	case surely || !strings.HasPrefix(word, dir+string(filepath.Separator)):
		r.astray = true
	}
	return word
}

// expands reports whether the shell may turn a word into another path than it spells.
func expands(word *syntax.Word) bool {
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if i == 0 && strings.HasPrefix(part.Value, "~") || strings.Contains(part.Value, `\ `) {
				return true
			}
		case *syntax.SglQuoted:
		case *syntax.DblQuoted:
			if expands(&syntax.Word{Parts: part.Parts}) {
				return true
			}
		case *syntax.CmdSubst:
			if len(word.Parts) > 1 || !hasHereDocument(part) {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// hasHereDocument is true of the way in which agents pass a commit's message.
func hasHereDocument(sub *syntax.CmdSubst) bool {
	return len(sub.Stmts) == 1 && len(sub.Stmts[0].Redirs) == 1 && sub.Stmts[0].Redirs[0].Hdoc != nil
}

// namesFolder is true of the options by which programs are told where to work.
func namesFolder(option string) bool {
	return slices.Contains([]string{"-C", "--directory", "--chdir", "--cwd", "--work-tree"}, option)
}

// runsCommands is true of the programs whose arguments are a command line, or change its folder.
func runsCommands(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "eval", "pushd", "builtin", "command"},
		filepath.Base(program))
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
