package rights

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Unwrap returns the line that `/bin/bash -lc LINE` runs, and any other line as
// it is.
func Unwrap(line string) string {
	if list, _ := calls(line); len(list) == 1 && len(list[0]) == 3 && (list[0][1] == "-lc" || list[0][1] == "-c") {
		dir, name := filepath.Split(list[0][0])
		if slices.Contains([]string{"sh", "bash", "zsh"}, name) &&
			slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir) {
			return list[0][2]
		}
	}
	return line
}

// Command reports whether rules in Allow cover every command of a shell line.
func (r Rights) Command(line string) bool {
	list, ok := calls(line)
	lacksRule := func(argv []string) bool { return !r.allowsCommand(argv) }
	return r.allowsLine(line) || ok && !slices.ContainsFunc(list, lacksRule)
}

func (r Rights) allowsLine(line string) bool {
	return r.hasRule(func(pattern string) bool { return pattern == strings.TrimSpace(line) }, "Bash")
}

func (r Rights) allowsCommand(argv []string) bool {
	line := strings.Join(argv, " ")
	return r.hasRule(func(pattern string) bool {
		if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
			pattern = prefix + " *"
		}
		return wildcard(pattern, line) || pattern == line+" *"
	}, "Bash")
}

// Shell reports whether a line only runs checks and allowed commands, and looks
// at the project.
func (r Rights) Shell(line, cwd string) bool {
	if r.allowsLine(line) || r.inside(cwd) && slices.Contains(r.Checks, strings.TrimSpace(line)) {
		return true
	}
	list, ok := calls(line)
	for _, argv := range list {
		switch {
		case argv[0] == "cd" && len(argv) == 2 && argv[1] != "-":
			cwd = Absolute(cwd, argv[1])
			ok = ok && r.inside(cwd)
		case r.allowsCommand(argv):
		default:
			ok = ok && r.inside(cwd) && r.needsNoRule(argv, cwd)
		}
	}
	return ok
}

// needsNoRule reports whether a command runs a check or only reads the project.
func (r Rights) needsNoRule(argv []string, cwd string) bool {
	return r.runsCheck(argv) || r.runsTests(argv, cwd) || onlyReads(argv) && r.staysInside(argv[1:], cwd)
}

// runsCheck reports whether a command is a check with further arguments, or reruns
// some of a check's tests.
func (r Rights) runsCheck(argv []string) bool {
	for _, check := range r.Checks {
		list, _ := calls(check)
		for _, words := range list {
			// A step of a longer check, such as `rm -rf build`, takes no more arguments.
			last := slices.Equal(words, list[len(list)-1]) && words[0] != "cd"
			starts := reruns(words)
			if last {
				starts = append(starts, words)
			}
			extends := func(start []string) bool {
				return startsWith(argv, start) && !slices.ContainsFunc(argv[len(start):], namesProgram)
			}
			if slices.Equal(argv, words) || slices.ContainsFunc(starts, extends) {
				return true
			}
		}
	}
	return false
}

func startsWith(argv, words []string) bool {
	return len(argv) >= len(words) && slices.Equal(argv[:len(words)], words)
}

// reruns lists how commands start that run some of a check's tests.
func reruns(check []string) (starts [][]string) {
	for i, word := range check {
		switch name := filepath.Base(word); name {
		case "test", "pytest", "unittest", "rspec", "phpunit", "jest", "vitest", "mocha", "--test":
			if name != "test" || isSubcommand(check, i) {
				starts = append(starts, check[:i+1])
			}
		case "mvn", "mvnw", "gradle", "gradlew", "dotnet":
			starts = append(starts, []string{word, "test"})
		}
	}
	return starts
}

// isSubcommand reports whether the word "test" at i is a tool's subcommand, as
// in `go test`, and not a folder or the value of an option.
func isSubcommand(argv []string, i int) bool {
	if i == 0 || argv[i] != "test" {
		return false
	}
	return !strings.HasPrefix(argv[i-1], "-") && argv[0] != "cd" && argv[0] != "rm"
}

// onlyReads reports whether a command only reads and prints.
func onlyReads(argv []string) bool {
	lacks := func(options ...string) bool {
		return !slices.ContainsFunc(argv[1:], func(arg string) bool {
			return slices.ContainsFunc(options, func(option string) bool { return wildcard(option, arg) })
		})
	}
	switch argv[0] {
	case "ls", "cat", "head", "tail", "wc", "grep", "pwd", "echo", "true", "cut", "tr", "nl", "diff", "stat", "which":
		return true
	case "rg":
		return lacks("--pre*", "--hostname-bin*")
	case "sort":
		return lacks("-*o*")
	case "find":
		return lacks("-exec*", "-ok*", "-delete", "-fprint*", "-fls")
	case "sed":
		return len(argv) > 2 && argv[1] == "-n" && strings.TrimLeft(argv[2], "0123456789,$") == "p" &&
			!slices.ContainsFunc(argv[2:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
	case "git":
		return len(argv) > 1 && lacks("--ou*", "--op*", "-*O*") &&
			slices.Contains([]string{"status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse"}, argv[1])
	}
	return false
}

// staysInside reports whether no argument names a file outside Dir.
func (r Rights) staysInside(args []string, cwd string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		files, _ := filepath.Glob(Absolute(cwd, arg)) // a broken pattern names no file
		return slices.ContainsFunc(files, func(file string) bool { return !r.inside(file) && !r.coversPath(file, "Read") })
	})
}

// calls splits a line into its commands, each with its leading assignments. It
// fails where the text does not show all that the line does: on expansions,
// control flow, background jobs and redirections to files.
func calls(line string) (list [][]string, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	ok = true
	literal := func(word *syntax.Word) string {
		if word == nil || !isLiteral(word.Parts) {
			ok = false
			return ""
		}
		// An empty environment leaves ~ as it is, and nothing is globbed.
		fields, err := expand.Fields(&expand.Config{}, word)
		ok = ok && err == nil && len(fields) == 1
		return strings.Join(fields, " ")
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
			return true
		case *syntax.Stmt:
			ok = ok && !node.Background && !node.Coprocess
			return true
		case *syntax.Redirect:
			to := literal(node.Word)
			discards := to == "/dev/null" && node.Hdoc == nil
			joinsStreams := node.Op == syntax.DplOut && (to == "1" || to == "2")
			ok = ok && (discards || joinsStreams)
		case *syntax.CallExpr:
			var argv []string
			for _, assign := range node.Assigns {
				argv = append(argv, assign.Name.Value+"="+literal(assign.Value))
			}
			for _, word := range node.Args {
				argv = append(argv, literal(word))
			}
			list = append(list, argv)
		default:
			ok = false
		}
		return false
	})
	if !ok {
		return nil, false
	}
	return list, len(list) > 0
}

func isLiteral(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !isLiteral(part.Parts)
		}
		return true
	})
}
