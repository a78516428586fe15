package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
)

const saferDelete = "delete only what a build or an install makes again; commit or back up the rest first, or ask " +
	"the user"

// remove judges deleting paths, as written; folders too if recursive. globbed
// says that a pattern or a search chose them.
func (j *judge) remove(s *shell.Shell, paths []string, recursive, globbed bool) {
	defer j.as(familyFiles)()
	listed := s.Listed(paths...)
	for _, written := range listed {
		if written == "" || j.decision.Level == Deny {
			continue
		}
		t := j.locate(s, written, false)
		if from, ok := j.moved[t.path]; ok {
			t = j.locate(s, from, false)
			delete(j.gone, t.path)
		}
		j.removeTarget(t, recursive, globbed)
	}
	// Whatever was just moved into a deleted folder goes with it.
	for to, from := range j.moved {
		if slices.ContainsFunc(paths, func(path string) bool {
			return recursive && path != "" && within(to, j.locate(s, path, false).path)
		}) {
			t := j.locate(s, from, false)
			delete(j.gone, t.path)
			j.removeTarget(t, true, false)
		}
	}
}

func (j *judge) removeTarget(t target, recursive, globbed bool) {
	if t.zone != remote {
		j.protect(t, true)
		if !t.vague {
			j.losePatch(t.path)
		}
	}
	whole := t.path
	if globbed && !t.vague || t.name == "*" && !t.vague {
		whole = filepath.Dir(t.path)
	}
	switch {
	case t.zone == inScratch:
	case t.zone == inProject:
		j.removeInProject(t, recursive, globbed)
	case (recursive || t.vague) && (!t.vague || t.name == shell.Unknown || t.name == "*") && shell.Known(whole) &&
		t.shown != "…" && (j.isVital(whole) && recursive || j.isVital(t.path)):
		if j.isVital(t.path) {
			whole = t.path
		}
		j.deny(say("delete everything in %s", whole),
			"name the exact files; if the path comes from a variable, write ${NAME:?} so that an empty one is an error")
	case t.zone == remote:
		j.ask(say("delete %s, where belay cannot see whether it is saved", t), "list it first, and ask the user")
	case !t.vague && j.madeHere(t.path), t.vague && isDerived(t.name) && !strings.Contains(t.name, "*"):
	default:
		j.ask(say("delete %s, which is outside the project", t), "keep to the project and temporary folders, or ask the user")
	}
}

// isVital reports whether a machine or its user cannot do without a folder.
func (j *judge) isVital(path string) bool {
	return within(j.realPath(j.Home), path) && path != "/tmp" && path != "/var/tmp" || path == filepath.Dir(path) ||
		shell.Among(path, "/bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /srv /usr /usr/bin /usr/lib /usr/sbin "+
			"/usr/lib64 /var /var/lib /Users /System /Library /Applications")
}

func (j *judge) removeInProject(t target, recursive, globbed bool) {
	rel := j.relative(t.path)
	info, err := os.Lstat(t.path)
	parts := strings.Split(rel, "/")
	switch {
	case err != nil || j.gone[t.path] || info.Mode()&os.ModeSymlink != 0:
		return
	case info.IsDir() && !recursive && !t.vague:
		return // only an empty folder would go
	case slices.Contains(parts, ".git") && !isDerived(rel) && !j.madeHere(t.path):
		if !strings.HasSuffix(rel, ".lock") && !slices.Contains(parts, "hooks") {
			j.ask(say("delete %s: the repository's history, branches and stashes", rel),
				"use git's own commands, such as git switch --orphan for a fresh start")
		}
		return
	case t.vague && isDerived(t.name):
		return
	}
	fits := func(string) bool { return true }
	if pattern := shell.Show(t.name); t.vague && pattern != "…" {
		fits = func(path string) bool {
			ok, err := filepath.Match(strings.ReplaceAll(pattern, "…", "*"), filepath.Base(path))
			return ok || err != nil
		}
	}
	if lost := j.unsaved(t.path, fits); lost != nil {
		if t.vague {
			lost = say("files that belay cannot name beforehand, maybe %s", lost)
		}
		j.ask(say("delete %s", lost), saferDelete)
		return
	}
	j.removeTracked(t, info.IsDir(), globbed)
}

// removeTracked stops the loss of a source tree, committed or not: git can bring
// it back, but deleting one is hardly ever what was meant.
func (j *judge) removeTracked(t target, folder, globbed bool) {
	dir := t.path
	if t.vague && (t.name != shell.Unknown || t.shown == "…") || !folder && !globbed {
		return
	} else if !folder {
		dir = filepath.Dir(t.path)
	}
	w := j.worktreeAt(dir)
	if w == nil {
		return
	}
	tracked := j.trackedIn(w, dir)
	if !folder {
		if len(j.trackedIn(w, t.path)) == 0 || isDerived(t.name) {
			return
		}
		put(&j.globbed, t.path, true)
		if len(j.globbed) < 10 && slices.ContainsFunc(tracked, func(file string) bool { return !j.globbed[file] }) {
			return
		}
	}
	if len(tracked) > 0 && !j.gone[dir] && !strings.Contains(dir, "node_modules") &&
		!strings.Contains(dir, "__pycache__") {
		name := j.relative(dir)
		j.stop(Ask, say("delete the source in %s/, which git tracks", name),
			say("git rm -r %s, which keeps uncommitted changes safe and shows in the diff", name))
	}
}

// unsaved says what, at or under a path in the project, nothing could bring
// back, or returns "".
func (j *judge) unsaved(path string, fits func(string) bool) *phrase {
	w := j.worktreeAt(path)
	if w != nil && w.err != nil {
		return say("%s, and git cannot say whether it is saved", j.relative(path))
	}
	if w != nil && w.Root == path && !j.madeHere(path) && fits(".git") && !isDerived(j.relative(path)) {
		if name := strings.TrimSuffix(j.relative(path), "."); name != "" {
			return say("%s with its git history", name)
		}
		return say("the whole project with its git history")
	}
	keep := func(paths []string, matters func(string) bool) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
			return !fits(file) || j.gone[file] || !matters(file)
		})
	}
	var modified, untracked, ignored []string
	switch {
	case w == nil:
		untracked = filesIn(path)
	case above(w.ignored, path) != "":
		ignored = []string{path}
	default:
		modified = keep(under(w.modified, path), func(file string) bool { return !j.madeHere(file) && !isLockFile(file) })
		untracked, ignored = under(w.untracked, path), under(w.ignored, path)
	}
	untracked = keep(untracked, j.isWork)
	ignored = keep(ignored, j.isIrreplaceable)
	var lost *phrase
	for _, group := range []struct {
		files []string
		what  i18n.Text
	}{{modified, "uncommitted changes in %s"}, {untracked, "the untracked %s"},
		{ignored, "the ignored, but irreplaceable %s"}} {
		if len(group.files) == 0 {
			continue
		}
		if part := say(group.what, j.some(group.files)); lost == nil {
			lost = part
		} else {
			lost = say("%s and %s", lost, part)
		}
	}
	return lost
}

func isLockFile(path string) bool {
	name := filepath.Base(path)
	return isDerived(name) && (strings.Contains(name, "lock") || name == "go.sum")
}

// isWork reports whether an untracked file is someone's work.
func (j *judge) isWork(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&os.ModeSymlink != 0 || !info.IsDir() && info.Size() == 0 {
		return false
	}
	// In src/build/ a new file is source; build/ at the top, with nothing tracked, is output.
	rel := j.relative(path)
	if w := j.worktreeAt(filepath.Dir(path)); isDerived(rel) &&
		(isDerived(filepath.Base(rel)) || w == nil || len(j.trackedIn(w, filepath.Dir(path))) == 0) {
		return false
	}
	return !j.madeHere(path)
}

// isIrreplaceable reports whether an ignored path holds credentials or data.
func (j *judge) isIrreplaceable(path string) bool {
	rel := j.relative(path)
	return (secret.IsSecretPath(path) && !isDerived(filepath.Dir(rel)) || isKeptData(rel)) && !j.madeHere(path)
}

// relative names a path as a person in the project would.
func (j *judge) relative(path string) string {
	if rel, err := filepath.Rel(j.realPath(j.Project), path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	if home := j.realPath(j.Home); within(path, home) {
		return "~" + path[len(home):]
	}
	return path
}

// some names the first few paths, as an argument for a phrase.
func (j *judge) some(paths []string) any {
	const shown = 3
	var names []string
	for _, path := range paths[:min(shown, len(paths))] {
		names = append(names, j.relative(path))
	}
	if len(paths) > shown {
		return say("%s, %d more", strings.Join(names, ", "), len(paths)-shown)
	}
	return strings.Join(names, ", ")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Lists implements shell.Lister: inside the project, each file counts.
func (j *judge) Lists(s *shell.Shell, dir string) bool {
	t := j.locate(s, dir, true)
	return t.zone == inProject && !strings.Contains(t.path, "node_modules")
}
