package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// This file judges the commands that act on another checkout: a submodule or a linked worktree.

func (g *gitCall) submodule() {
	action, paths := g.first()
	if action != "foreach" && (!shell.Among(action, "deinit update") || !g.Has("-f --force")) {
		return
	}
	root, _ := g.root()
	listed, _ := os.ReadFile(filepath.Join(cmp.Or(root, shell.Unknown), ".gitmodules"))
	var dirs []string
	for line := range strings.Lines(string(listed)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			dirs = append(dirs, filepath.Join(root, strings.Trim(value, " \t\r\n\"")))
		}
	}
	if len(dirs) == 0 && action != "update" {
		dirs, paths = []string{filepath.Join(g.Shell.Dir, shell.Unknown)}, nil
	}
	for _, dir := range dirs {
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		covers := func(path string) bool { return !shell.Known(path) || gitCovers(g.realPath(g.Abs(path)), dir) }
		switch {
		case err != nil && shell.Known(dir): // not checked out
		case action == "foreach":
			_, code := g.With(g.Args[slices.Index(g.Args, action)+1:]).Split("")
			g.In(dir).Run(strings.Join(code, " "), shell.NoInput)
		case len(paths) > 0 && !slices.ContainsFunc(paths, covers): // the command names other submodules
		case action == "update":
			g.at(dir).discard(gitChanged, nil)
		default:
			g.at(dir).deleteWorktree()
		}
	}
}

func (g *gitCall) worktree() {
	action, rest := g.first()
	switch {
	case len(rest) == 0:
	case action == "add":
		g.makeRepo(rest[0])
	case action == "remove" && g.Has("-f --force"):
		dir := rest[0]
		if !g.IsFolder(dir) && g.locate(g.Shell, dir, true).zone != inScratch {
			dir = "/" + shell.Unknown // git also takes the last part of a worktree's path
		}
		g.at(dir).deleteWorktree()
	}
}

// deleteWorktree judges the loss of a whole folder whose commits are kept elsewhere.
func (g *gitCall) deleteWorktree() {
	g.discard(gitChanged, nil)
	g.Args = []string{"-f", "-d", "-x"}
	g.clean()
}

// at returns the command as run in another folder.
func (g *gitCall) at(dir string) *gitCall {
	other := &gitCall{call: &call{g.With(nil), g.judge}, verb: g.verb}
	other.Shell = g.In(dir)
	return other
}
