package shell

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// utility works out the output of the small programs that paths are made with. It
// reports whether the call was one of them.
func (c *Call) utility() bool {
	first := c.first()
	switch c.Name {
	case "echo":
		options, words := c.Split("")
		c.Out = strings.Join(words, " ") + "\n"
		if options.Has("-e") {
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
		c.Out = "0000-00-00\n" // a date that no existing file is named after
	case "whoami":
		c.Out = cmp.Or(c.Getenv("USER"), "user") + "\n"
	case "find":
		c.find()
	default:
		return false
	}
	return true
}

func (c *Call) printf() {
	options, args := c.Split("-v")
	if len(args) == 0 {
		return
	}
	if hasLongNumber(args[0]) { // a width such as %999999999s would take that much memory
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
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			break
		}
	}
	c.Out = out.String()
	if options.Has("-v") {
		c.set(options.Value("-v"), c.Out)
		c.Out = ""
	}
}

// hasLongNumber reports whether s has four digits in a row.
func hasLongNumber(s string) bool {
	zeroed := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return '0'
		}
		return r
	}, s)
	return strings.Contains(zeroed, "0000")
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
