package checkhook

import (
	"os"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// follow finds the paths of a command whose words are not what they say, by having
// the guard's shell reader expand them.
func (r *reach) follow(command, cwd string) {
	r.paths = nil
	shell.Walk(command, cwd, func(name string) string {
		if value, set := os.LookupEnv(name); set {
			return value
		}
		return shell.Unknown // the agent's shell may have it from a profile
	}, follower{r, cwd})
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
	for i, arg := range c.Args {
		f.note(c.Shell, arg, i > 0 && namesFolder(c.Args[i-1]))
	}
}

func (f follower) Write(s *shell.Shell, path, _ string, _ bool) {
	if s.Remote == "" && !strings.HasPrefix(path, "/dev/") {
		f.note(s, path, true)
	}
}

// note takes a word that may be known only in part, or lie in an unknown folder.
func (f follower) note(s *shell.Shell, word string, surely bool) {
	known := shell.Before(word)
	switch {
	case known == "" && word != "":
		f.astray = f.astray || surely || strings.Contains(word, "/")
	case !shell.Known(s.Abs(known)):
		f.astray = f.astray || surely
	case known != word:
		f.mention(s.Dir, known[:strings.LastIndex(known, "/")+1], surely)
	default:
		f.mention(s.Dir, word, surely)
	}
}

func (follower) Read(*shell.Shell, string) string           { return shell.Unknown }
func (follower) Script(*shell.Shell, string) string         { return shell.Unknown }
func (follower) Opaque(*shell.Shell, shell.Opacity, string) {}
func (follower) Saves() int                                 { return 0 }
func (follower) Doubt(_, _, _ int)                          {}
