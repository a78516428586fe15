package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// aliasPrefix starts the name of the variable that holds an alias.
const aliasPrefix = "alias "

// builtin follows what changes the shell itself, and the small programs that
// paths are made with. It reports whether the call was one of them.
func (c *Call) builtin() bool {
	first := ""
	if len(c.Args) > 0 {
		first = c.Args[0]
	}
	switch c.Name {
	case "cd", "pushd", "popd":
		c.changeDir()
	case "pwd":
		c.Out = c.Dir + "\n"
	case "true", "false", ":", "exit", "return", "sleep":
		c.Out = ""
	case "test", "[":
		c.Out, c.tested = "", c.fileTest()
	case "alias":
		for _, arg := range c.Args {
			if name, code, ok := strings.Cut(arg, "="); ok {
				c.set(aliasPrefix+name, code)
			}
		}
	case "set":
		c.Out, c.errexit = "", c.errexit || c.Has("-e")
		if first == "--" {
			c.setArgs(c.Args[1:])
		} else if len(c.Args) == 0 {
			c.Out = c.Exec([]string{"printenv"}, NoInput)
		}
	case "shift":
		if args := c.vars["@"].List; len(args) > 0 {
			c.setArgs(args[1:])
		}
	case "unset":
		for _, name := range c.Operands("") {
			_ = environ{c.Shell}.Set(name, variable{})
		}
	case "read":
		c.Out = ""
		line, _, _ := strings.Cut(strings.ReplaceAll(c.Stdin, NoInput, Unknown), "\n")
		names := c.Operands("-d -p -n -N -t -u")
		for _, name := range names {
			if c.set(name, line); len(names) > 1 {
				c.set(name, Derived(line))
			}
		}
	case "mapfile", "readarray":
		for _, name := range c.Operands("-d -n") {
			_ = environ{c.Shell}.Set(name, variable{Set: true, Kind: expand.Indexed, List: Items(c.Stdin, false)})
		}
	case "eval":
		c.Out = c.source(strings.Join(c.Args, " "), c.Stdin)
	case "source", ".":
		if c.Out = ""; first == "/dev/stdin" {
			c.source(c.Stdin, NoInput)
		} else if first != "" {
			c.source(c.ReadScript(first), c.Stdin)
		}
	case "trap":
		if operands := c.Operands(""); len(operands) > 1 {
			c.traps = append(slices.Clip(c.traps), operands[0])
		}
	case "echo":
		options, words := c.Split("")
		if c.Out = strings.Join(words, " ") + "\n"; options.Has("-e") {
			c.Out = strings.ReplaceAll(c.Out, `\n`, "\n")
		}
	case "printf":
		c.printf()
	case "mktemp":
		c.mktemp()
	case "dirname":
		c.Out = filepath.Dir(first) + "\n"
		if !Known(filepath.Base(first)) {
			c.Out = first + "\n"
		}
	case "basename":
		c.Out = filepath.Base(first) + "\n"
	case "realpath", "readlink":
		if operands := c.Operands(""); len(operands) == 1 {
			c.Out = c.Abs(operands[0]) + "\n"
		}
	case "which":
		c.Out = "/usr/bin/" + first + "\n"
	case "date":
		c.Out = "0000-00-00\n" // a name that is not there yet
	case "whoami":
		c.Out = cmp.Or(c.Getenv("USER"), "user") + "\n"
	case "find":
		c.find()
	default:
		return false
	}
	return true
}

func (c *Call) changeDir() {
	target := c.Getenv("HOME")
	if operands := c.Operands(""); c.Name == "popd" || len(operands) > 0 && operands[0] == "-" {
		target = cmp.Or(c.vars["OLDPWD"].Str, c.Dir)
	} else if len(operands) > 0 {
		target = operands[0]
	}
	c.Out = ""
	c.set("OLDPWD", c.Dir)
	if c.Remote == "" && Known(target) && !c.IsFolder(target) && c.strayFrom == "" {
		c.strayFrom = c.Dir
	}
	c.Dir = c.Abs(target)
	if strings.HasPrefix(target, Unknown) {
		c.Dir = "/" + Unknown
	}
}

func (c *Call) printf() {
	options, args := c.Split("-v")
	if len(args) == 0 {
		return
	}
	// A width can ask for any amount of memory.
	if strings.Contains(strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return '0'
		}
		return r
	}, args[0]), "0000") {
		c.Out = Derived(args...)
		return
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; c.spend(1 + len(format)/64); {
		piece, used, err := expand.Format(nil, format, rest)
		if err != nil {
			piece = Derived(args...)
		}
		out.WriteString(piece)
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			break
		}
	}
	if c.Out = out.String(); options.Has("-v") {
		c.set(options.Value("-v"), c.Out)
		c.Out = ""
	}
}

func (c *Call) mktemp() {
	c.temps++
	dir := cmp.Or(c.Value("-p --tmpdir"), c.Getenv("TMPDIR"))
	if templates := c.Operands("-p --suffix"); len(templates) > 0 && !c.Has("-t -p --tmpdir") {
		dir = filepath.Dir(templates[0])
	}
	path := c.Abs(filepath.Join(dir, "tmp.new"+strconv.Itoa(c.temps)))
	if c.Has("-d --directory") {
		c.MakeFolder(path)
	}
	c.observer.Write(c.Shell, path, "", true)
	c.Out = path + "\n"
}
