package guard

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/secret"
)

// Files judges a call of a host's own tools for reading and editing, and a
// patch. An ordinary edit starts no process.
func Files(ctx context.Context, s Setting, tool host.Tool) (d Decision) {
	j := newJudge(ctx, s)
	defer j.askOnPanic(&d)
	sh := shell.New(s.Dir, s.Getenv, j)
	for i, file := range tool.Files {
		switch {
		case file.Path == "":
		case tool.Kind == host.Read:
			if !isFolder(file.Path) || isCredentialFolder(file.Path) {
				j.printed(j.Read(sh, file.Path))
			}
		case tool.Kind != host.Edit:
		case file.Deleted && i+1 < len(tool.Files) && isMoveTarget(tool.Files[i+1]):
			from := j.locate(sh, file.Path, false)
			j.protect(from, true)
			j.noteMove(from, j.locate(sh, tool.Files[i+1].Path, true).path)
		case file.Deleted:
			j.remove(sh, []string{file.Path}, false, false)
			j.change(j.locate(sh, file.Path, false))
		default:
			t := j.locate(sh, file.Path, true)
			j.keepSecretsInEdit(t, tool, i)
			j.editFile(t, file)
		}
	}
	return j.decision
}

// isMoveTarget reports whether the file listed after a deleted one is where that
// one moves to. Only a move can be a partial edit of a file that does not exist.
func isMoveTarget(file host.File) bool {
	_, err := os.Lstat(file.Path)
	return !file.Deleted && !file.Whole && err != nil
}

func (j *judge) editFile(t target, file host.File) {
	defer j.as(familyFiles)()
	exists := j.change(t)
	replaces := file.Whole && exists
	if replaces && secret.IsSecretPath(t.path) && textOf(t.path) != "" && j.isCredential(t) {
		j.ask(say("replace %s, whose credentials nothing could bring back", j.relative(t.path)),
			"append the new lines, or edit only those that change")
	}
	settings, _ := filepath.Match("settings*.json", filepath.Base(t.path))
	if settings && filepath.Base(filepath.Dir(file.Path)) == ".claude" && turnsHooksOff(file, textOf(t.path)) {
		defer j.as(familySelf)()
		j.ask(say("turn off every hook, belay's too, in %s", j.relative(t.path)), "ask the user to make the change")
	}
	j.storeSecret(t, file.Added)
}

func turnsHooksOff(file host.File, old string) bool {
	off := func(settings string) bool {
		return strings.Contains(strings.Join(strings.Fields(settings), ""), `"disableAllHooks":true`)
	}
	edited := !file.Whole && file.Removed != "" && off(strings.ReplaceAll(old, file.Removed, file.Added))
	return !off(old) && (off(file.Added) || edited)
}

// UnknownTool judges a call whose input belay does not understand, such as an MCP tool's.
// Any string in it may be a file's path, and any other the text for that file.
func UnknownTool(ctx context.Context, s Setting, tool host.Tool) (d Decision) {
	j := newJudge(ctx, s)
	defer j.askOnPanic(&d)
	sh := shell.New(s.Dir, s.Getenv, j)
	moves := containsAny(strings.ReplaceAll(strings.ToLower(tool.Name), "remove", ""), "move", "copy", "rename")
	if !moves && !bytes.Contains(tool.Input, []byte(secret.Masked)) {
		return j.decision
	}
	name := tool.Name[strings.LastIndex(tool.Name, "__")+1:] // without its server's
	writes := isNamedBy(name, writingWords)
	if !writes && !moves && isNamedBy(name, readingWords) {
		return j.decision
	}
	var paths, texts []string
	for literal := range host.Literals(tool.Input) {
		raw, _ := host.Unescape(nil, literal.Raw, len(literal.Raw))
		value := string(raw)
		if mentionsMarker(value) {
			// The key is a label too, as in {"password": "[masked]"}.
			texts = append(texts, value, string(literal.Key)+" "+value)
			writes = writes || isNamedBy(string(literal.Key), "content contents new replacement")
		} else if len(paths) < maxNamed && !strings.Contains(value, "\n") {
			paths = append(paths, value)
		}
	}
	if moves {
		texts = append(texts, j.draftsIn(sh, paths))
	}
	for _, text := range texts[:min(len(texts), maxNoted)] {
		r := rewrite{text: text, extent: perhaps}
		if writes && markerAsValue().MatchString(text) { // whatever its key is called
			r.extent = anyPart
		}
		for _, path := range paths {
			j.keepSecrets(j.locate(sh, path, true), r)
		}
	}
	return j.decision
}
