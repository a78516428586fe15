package checkhook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/host"
)

// reach is what a tool call could change, judged without running it.
type reach struct {
	writes     bool
	anywhere   bool     // not only paths
	background bool     // it leaves a job behind that no host lists
	astray     bool     // it works in a folder that cannot be known
	paths      []string // absolute; for a command, the words that look like paths
}

// Past these sizes a command is simply taken to write anywhere.
const longestCommand, deepestCommand, maxPaths = 64 << 10, 2000, 24

// reachOf lets a tool write, unless its host knows that it only reads or it is belay's own. Its name proves nothing.
func reachOf(tool host.Tool, cwd string) reach {
	switch {
	case tool.ReadsOnly || tool.Own:
		return reach{}
	case tool.Kind == host.Shell:
		return reachOfCommand(tool.Command, cwd)
	}
	r := reach{writes: true, anywhere: tool.Kind != host.Edit || len(tool.Files) == 0, paths: tool.Paths}
	for _, file := range tool.Files {
		r.paths = append(r.paths, file.Path)
	}
	return r
}

func reachOfCommand(command, cwd string) reach {
	r := reach{writes: true, anywhere: true}
	if len(command) > longestCommand || strings.Count(command, "(")+strings.Count(command, "{") > deepestCommand {
		return r
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return r
	}
	r.writes = false
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Background {
			r.background = true
		}
		r.writes = r.writes || mayWrite(node)
		return true
	})
	if r.writes {
		shell.Walk(command, cwd, func(name string) string {
			if value, set := os.LookupEnv(name); set {
				return value
			}
			return shell.Unknown // the agent's shell may have it from a profile
		}, follower{&r, cwd})
	}
	return r
}

// A follower is a shell.Observer that notes where a command line works.
type follower struct {
	*reach
	cwd string
}

func (f follower) Call(c *shell.Call) {
	if c.Remote != "" || readOnly(c.Name, c.Args) {
		return
	}
	if c.Dir != f.cwd {
		f.note(c.Shell, ".", true)
	}
	namesFolder := func(option string) bool {
		return slices.Contains([]string{"-C", "--directory", "--chdir", "--cwd", "--work-tree"}, option)
	}
	for i, arg := range c.Args {
		if option, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(option, "--") {
			f.note(c.Shell, value, namesFolder(option))
		} else {
			f.note(c.Shell, arg, i > 0 && namesFolder(c.Args[i-1]))
		}
	}
}

func (f follower) Write(s *shell.Shell, path, _ string, _ bool) {
	if s.Remote == "" && !strings.HasPrefix(path, "/dev/") {
		f.note(s, path, true)
	}
}

// note takes a word that is surely a path or may be one. It may be known only in part, or lie in an unknown folder.
func (f follower) note(s *shell.Shell, word string, surely bool) {
	known := shell.Before(word)
	looksLikePath := strings.ContainsAny(word, "./") && !strings.ContainsAny(known, "\n=:;|") &&
		!strings.HasPrefix(word, "-")
	path := s.Abs(known)
	switch {
	case !surely && !looksLikePath, word == "":
	case known == "":
		f.astray = f.astray || surely || strings.Contains(word, "/")
	case !shell.Known(path):
		f.astray = f.astray || surely
	case slices.Contains(f.paths, path):
	case len(f.paths) < maxPaths:
		f.paths = append(f.paths, path)
	case surely || !strings.HasPrefix(path, s.Dir+string(filepath.Separator)):
		f.astray = true
	}
}

func (follower) Read(*shell.Shell, string) string           { return shell.Unknown }
func (follower) Script(*shell.Shell, string) string         { return shell.Unknown }
func (follower) Opaque(*shell.Shell, shell.Opacity, string) {}
func (follower) Saves() int                                 { return 0 }
func (follower) Doubt(_, _, _ int)                          {}
