package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/store"
)

// Write implements shell.Observer, and judges any program that writes a file.
// Unless appends is set, the old content is lost.
func (j *judge) Write(s *shell.Shell, path, content string, appends bool) {
	defer j.as(familyFiles)()
	if j.current == nil { // a redirect, which users' rules and messages know as "> path"
		j.current = &shell.Call{Shell: s, Name: map[bool]string{false: ">", true: ">>"}[appends], Args: []string{path}}
		defer func() { j.current = nil }()
	}
	for _, written := range s.Listed(path) {
		if strings.HasPrefix(written, "/dev/") && !strings.HasPrefix(written, "/dev/shm/") {
			j.writeDevice(written, content)
			continue
		}
		t := j.locate(s, written, true)
		exists := j.change(t)
		if !appends && !s.Absent(written) && !j.writesBack(t, content) {
			j.overwrite(t, exists, content)
		}
		if !appends && !t.vague {
			j.losePatch(t.path)
		}
		j.keepPatch(t, content)
		j.storeSecret(t, content)
		if old, ok := j.contents[t.path]; appends && ok && len(old) < 1<<16 {
			content = old + content
		}
		if !t.vague {
			put(&j.contents, t.path, content)
		}
	}
}

// writesBack reports whether cat puts a file that the command line has just made
// in the place of a project's file, which is an edit, as it is with cp and mv.
func (j *judge) writesBack(t target, content string) bool {
	if j.last == nil || j.last.Name != "cat" || len(j.last.Args) != 1 || t.zone != inProject ||
		strings.TrimSpace(content) == "" {
		return false
	}
	_, edited := j.contents[j.locate(j.last.Shell, j.last.Args[0], true).path]
	return edited && !j.isIrreplaceable(t.path)
}

// change judges any change to a file, and reports whether the file exists.
func (j *judge) change(t target) (exists bool) {
	if t.zone == remote {
		return false
	}
	j.protect(t, false)
	info := j.create(t)
	if !t.vague && len(j.decision.Writes) < mostNoted && !slices.Contains(j.decision.Writes, t.path) {
		var stamp int64
		if info != nil {
			stamp = store.ChangedAt(info).UnixNano()
		}
		j.decision.Writes, j.decision.Stamps = append(j.decision.Writes, t.path), append(j.decision.Stamps, stamp)
	}
	return info != nil
}

func (j *judge) overwrite(t target, exists bool, content string) {
	const safer = "append with >>, edit it in place, or copy it first"
	blank := strings.TrimSpace(content) == ""
	info, err := os.Stat(t.path)
	_, again := j.contents[t.path]
	switch {
	case t.zone == inScratch || again || j.gone[t.path] || isDerived(t.name) && t.zone != outside:
	case t.zone == remote && (blank || strings.HasPrefix(t.path, "/etc/")),
		t.zone == outside && shell.Among(filepath.Dir(t.path), "/etc /boot") && err != nil && !os.IsNotExist(err):
		j.ask(say("replace %s", t), safer)
	case t.vague && blank && t.zone == inProject:
		j.removeInProject(t, false, true)
	case !exists || err != nil || !info.Mode().IsRegular() || info.Size() == 0 || j.madeHere(t.path):
	case !blank && j.Session != nil && j.Session.Wrote(t.path) && t.zone == inProject && !j.isIrreplaceable(t.path):
		// An agent that rewrites the file it is working on replaces its own edit.
	case t.zone == outside:
		j.ask(say("replace %s, which is outside the project", j.relative(t.path)), safer)
	default:
		if lost := j.unsaved(t.path, func(string) bool { return true }); lost != nil {
			j.ask(say("overwrite %s", lost), safer)
		}
	}
}

// protect stops a change to belay's own files. With folder, to what holds them too.
func (j *judge) protect(t target, folder bool) {
	if j.Protected == nil {
		return
	}
	if j.protected == nil {
		j.protected = j.Protected()
	}
	for _, own := range j.protected {
		// Names first: most paths are nowhere near, and resolving links takes time.
		if !strings.Contains(t.path, filepath.Base(own)) && !folder && !t.vague && t.zone == inProject {
			continue
		}
		if own = j.realPath(own); within(t.path, own) || folder && t.path == filepath.Dir(own) && !j.isVital(t.path) {
			defer j.as(familySelf)()
			j.ask(say("change %s, which holds belay's evidence, approvals or hooks", j.relative(own)),
				"ask the user to make the change")
			return
		}
	}
}

// Script implements shell.Observer. A project's own scripts are the user's
// business; those that the agent wrote are commands in another spelling.
func (j *judge) Script(s *shell.Shell, path string) string {
	if s.Remote != "" || !shell.Known(path) {
		return shell.Unknown
	}
	file := j.realPath(s.Abs(path))
	if content, ok := j.contents[file]; ok {
		return content
	}
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() < 1<<16 && j.Session != nil &&
		j.Session.Created(file) {
		if data, err := os.ReadFile(file); err == nil && !slices.Contains(data, 0) {
			return string(data)
		}
	}
	return shell.Unknown
}
