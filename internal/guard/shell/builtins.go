package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// aliasPrefix starts the name of the variable that holds an alias.
const aliasPrefix = "alias "

// builtin follows the commands that read or change the shell's own state. It
// reports whether the call was one of them.
func (c *Call) builtin() bool {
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
		if c.first() == "--" {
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
		c.read()
	case "mapfile", "readarray":
		for _, name := range c.Operands("-d -n") {
			_ = environ{c.Shell}.Set(name, variable{Set: true, Kind: expand.Indexed, List: Items(c.Stdin, false)})
		}
	case "eval":
		c.Out = c.source(strings.Join(c.Args, " "), c.Stdin)
	case "source", ".":
		c.Out = ""
		if file := c.first(); file == "/dev/stdin" {
			c.source(c.Stdin, NoInput)
		} else if file != "" {
			c.source(c.ReadScript(file), c.Stdin)
		}
	case "trap":
		if operands := c.Operands(""); len(operands) > 1 {
			c.traps = append(slices.Clip(c.traps), operands[0])
		}
	default:
		return false
	}
	return true
}

func (c *Call) read() {
	c.Out = ""
	line, _, _ := strings.Cut(strings.ReplaceAll(c.Stdin, NoInput, Unknown), "\n")
	names := c.Operands("-d -p -n -N -t -u")
	for _, name := range names {
		c.set(name, line)
		if len(names) > 1 { // each gets only some part of the line
			c.set(name, Derived(line))
		}
	}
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
	if c.Remote == "" && Known(target) && !c.IsFolder(target) && c.dirIfCdFails == "" {
		c.dirIfCdFails = c.Dir
	}
	c.Dir = c.Abs(target)
	if strings.HasPrefix(target, Unknown) {
		c.Dir = "/" + Unknown
	}
}
