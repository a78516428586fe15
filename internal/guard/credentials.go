package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

// A shell.Secret mark names where the secret came from: a file, a variable, or one of these.
const (
	// wholeEnvironment may be printed if no variable is secret, but never sent away.
	wholeEnvironment = "the environment"
	answerOf         = "the answer of "
	gitPassword      = "git's stored password"
)

// maxFiles bounds the look-ups on disk. Further files are judged by name alone.
const maxFiles = 1000

// Read implements shell.Observer. A credential file yields a Secret mark.
func (j *judge) Read(s *shell.Shell, path string) string {
	j.reads++
	if j.reads > maxFiles {
		if namesCredential(path) {
			return shell.Secret(path) + "\n"
		}
		return shell.Derived(j.contents[s.Abs(path)])
	}
	if shell.HasListing(path) {
		return j.readListed(s, path)
	}
	t := j.locate(s, path, true)
	name := j.relative(t.path)
	if t.vague || s.Remote != "" {
		name = t.shown
	}
	suspect := namesCredential(s.Abs(path)) || !t.vague && (namesCredential(t.path) || j.holdsRegistryToken(t))
	if suspect && (t.vague || t.zone == remote || j.isCredential(t)) {
		return shell.Secret(name) + "\n"
	}
	if content, ok := j.contents[t.path]; ok && !t.vague {
		return content
	}
	if len(j.contents) > 0 { // the command line may have copied a folder of credentials to the file's folder
		if _, ok := shell.SecretIn(j.contents[filepath.Dir(t.path)]); ok {
			return shell.Secret(name) + "\n"
		}
	}
	if !t.vague && t.zone != remote && len(j.filesRead) < maxNoted {
		j.filesRead = append(j.filesRead, t.path)
	}
	return shell.Unknown
}

// readListed is Read for a list of files, such as find's. The first credential in it stands for all.
func (j *judge) readListed(s *shell.Shell, listing string) string {
	for _, file := range s.Listed(listing) {
		if secret.IsSecretPath(s.Abs(file)) || !shell.Known(file) && !shell.HasListing(file) {
			if content := j.Read(s, file); !strings.HasPrefix(content, shell.Unknown) {
				return shell.Derived(content)
			}
		}
	}
	return shell.Unknown
}

// namesCredential reports whether a path, by its name, is a credential file, a
// folder of them, or a pattern for the files in such a folder.
func namesCredential(path string) bool {
	if secret.IsSecretPath(path) || isCredentialFolder(path) {
		return true
	}
	dir, name := filepath.Split(path)
	if strings.Contains(name, "*") && secret.IsSecretPath(dir+strings.ReplaceAll(name, "*", "")) {
		return true // such as .env*
	}
	if name == shell.Unknown || name == "*" || name == "id_*" {
		return isCredentialFolder(strings.TrimSuffix(filepath.Clean(dir), "/"+shell.Unknown))
	}
	return name == "environ" && strings.HasPrefix(path, "/proc/")
}

// holdsRegistryToken reports whether a package manager's settings hold a login,
// as the user's own usually do and a project's seldom.
func (j *judge) holdsRegistryToken(t target) bool {
	return t.zone != remote && (t.path == filepath.Join(j.realPath(j.Home), ".npmrc") ||
		shell.Among(t.name, ".npmrc .yarnrc.yml pip.conf gradle.properties") && len(secret.Find(textOf(t.path))) > 0)
}

func isCredentialFolder(path string) bool {
	path = filepath.ToSlash(path)
	return slices.ContainsFunc([]string{"/.ssh", "/.aws", "/.gnupg", "/.kube", "/.azure", "/.password-store",
		"/.config/gcloud", "/.config/gh", "/.belay/team", "/run/secrets", "/etc/ssl/private"},
		func(folder string) bool { return strings.HasSuffix(path, folder) })
}

// isCredential reports whether a file that is named like a credential really holds
// one. A file that git tracks, or that the agent created, does not.
func (j *judge) isCredential(t target) bool {
	if j.Session != nil && j.Session.Created(t.path) {
		return false
	}
	if t.zone == outside {
		return !j.madeHere(t.path)
	}
	if _, err := os.Stat(t.path); err != nil || isFolder(t.path) && !isCredentialFolder(t.path) {
		return false
	}
	listed, _ := j.askAbout(t.path, "ls-files")
	return listed == "" && !strings.Contains(t.path, "node_modules")
}

// exposed names the first credential that showing content would give away.
func (j *judge) exposed(content string) (name string, ok bool) {
	if !j.secretsInEnv && len(j.secretVariables()) == 0 {
		content = strings.ReplaceAll(content, shell.Secret(wholeEnvironment), "")
	}
	name, ok = shell.SecretIn(content)
	if isVariableMark(name) {
		name = "$" + name[1:]
	}
	return name, ok
}

// isVariableMark reports whether a Secret mark names a variable. shell.Secret turns its $ into a space.
func isVariableMark(name string) bool { return strings.HasPrefix(name, " ") }

// printed judges what a command line would show to the model.
func (j *judge) printed(out string) {
	if _, marked := shell.SecretIn(out); !marked {
		return
	}
	if name, ok := j.exposed(out); ok {
		defer j.as(familyCredentials)()
		j.ask(say("put the credentials in %s into the conversation", source(name)),
			"use them without printing: source the file or pass the variable; list names with cut -d= -f1, and test one with "+
				"[ -n \"$NAME\" ]")
	}
}
