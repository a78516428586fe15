package guard

import (
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// A commandLine is a program's arguments as getopt reads them, for the programs
// whose clusters and joined values (-qO-, -rnA3, -F=) shell.Call cannot tell apart.
type commandLine struct {
	options  [][2]string // name and value
	operands []string
}

// getopt reads the arguments. The options in the space-separated valued take a value.
func (c *call) getopt(valued string) (l commandLine) {
	for i := 0; i < len(c.Args); i++ {
		add := func(name, value string, joined bool) {
			if !joined && i+1 < len(c.Args) && shell.Among(name, valued) {
				i++
				value = c.Args[i]
			}
			l.options = append(l.options, [2]string{name, value})
		}
		switch arg := c.Args[i]; {
		case arg == "--":
			l.operands = append(l.operands, c.Args[i+1:]...)
			return l
		case len(arg) < 2 || arg[0] != '-':
			l.operands = append(l.operands, arg)
		case arg[1] == '-':
			add(strings.Cut(arg, "="))
		default:
			for at := 1; at < min(len(arg), 32); at++ {
				name := "-" + arg[at:at+1]
				if shell.Among(name, valued) {
					add(name, arg[at+1:], at+1 < len(arg))
					break
				}
				add(name, "", true)
			}
		}
	}
	return l
}

func (l commandLine) values(names string) (values []string) {
	for _, option := range l.options {
		if shell.Among(option[0], names) {
			values = append(values, option[1])
		}
	}
	return values
}

func (l commandLine) has(names string) bool { return len(l.values(names)) > 0 }

// value joins the values of an option that is given once.
func (l commandLine) value(names string) string { return strings.Join(l.values(names), "") }

// program separates the scripts or patterns from the files. They are the values of
// the named options or, without those, the first operand.
func (l commandLine) program(names string) (scripts, files []string) {
	scripts = l.values(names)
	if len(scripts) > 0 || len(l.operands) == 0 {
		return scripts, l.operands
	}
	return l.operands[:1], l.operands[1:]
}
