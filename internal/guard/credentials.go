package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/project/git"
)

// A Secret mark is named after a file, after a variable, or as follows.
const (
	// wholeEnvironment may be printed if no variable is secret, but never sent away.
	wholeEnvironment = "the environment"
	answerOf         = "the answer of "
	gitPassword      = "git's stored password"
)

// mostFiles bounds the look-ups on disk. Further files are judged by name alone.
const mostFiles = 1000

// Read implements shell.Observer. A credential file yields a Secret mark.
func (j *judge) Read(s *shell.Shell, path string) string {
	if j.reads++; j.reads > mostFiles {
		if namesCredential(path) {
			return shell.Secret(path) + "\n"
		}
		return shell.Derived(j.contents[s.Abs(path)])
	}
	if shell.HasListing(path) {
		for _, file := range s.Listed(path) {
			if secret.IsSecretPath(s.Abs(file)) || !shell.Known(file) && !shell.HasListing(file) {
				if content := j.Read(s, file); !strings.HasPrefix(content, shell.Unknown) {
					return shell.Derived(content)
				}
			}
		}
		return shell.Unknown
	}
	t := j.locate(s, path, true)
	name := j.relative(t.path)
	if t.vague || s.Remote != "" {
		name = t.shown
	}
	if written := s.Abs(path); namesCredential(written) ||
		!t.vague && (namesCredential(t.path) || j.holdsRegistryToken(t)) {
		if t.vague || t.zone == remote || j.isCredential(t) {
			return shell.Secret(name) + "\n"
		}
	}
	if content, ok := j.contents[t.path]; ok && !t.vague {
		return content
	}
	if len(j.contents) > 0 { // a file in the copy of a folder
		if _, ok := shell.SecretIn(j.contents[filepath.Dir(t.path)]); ok {
			return shell.Secret(name) + "\n"
		}
	}
	return shell.Unknown
}

// namesCredential reports whether a path, by its name, is a credential file, a
// folder of them, or whatever lies in such a folder.
func namesCredential(path string) bool {
	dir, name := filepath.Split(path)
	anything := name == shell.Unknown || name == "*"
	return secret.IsSecretPath(path) ||
		strings.Contains(name, "*") && secret.IsSecretPath(dir+strings.ReplaceAll(name, "*", "")) ||
		isCredentialFolder(path) ||
		(anything || name == "id_*") && isCredentialFolder(strings.TrimSuffix(filepath.Clean(dir), "/"+shell.Unknown)) ||
		name == "environ" && strings.HasPrefix(path, "/proc/")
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

// isCredential reports whether a file with a credential's name is one. What git
// tracks is no secret, nor is what the agent wrote itself.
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

// askAbout runs a git command on one path, if that is in a repository.
func (j *judge) askAbout(path string, command ...string) (answer string, inRepository bool) {
	dir := filepath.Dir(path)
	for !isFolder(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	repo, _ := git.Find(dir)
	if repo == nil || within(path, filepath.Join(repo.Root, ".git")) {
		return "", false
	}
	key := command[0] + " " + path
	if _, ok := j.answers[key]; !ok {
		// no answer counts as neither tracked nor ignored
		answer, _ = j.git(repo, slices.Concat(command, []string{"--", path})...)
		put(&j.answers, key, answer)
	}
	return j.answers[key], true
}

// textOf returns the content of a regular file of modest size, or "".
func textOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// exposed names the first credential that showing content would give away.
func (j *judge) exposed(content string) (name string, ok bool) {
	if !j.secretsInEnv && len(j.secretVariables()) == 0 {
		content = strings.ReplaceAll(content, shell.Secret(wholeEnvironment), "")
	}
	if name, ok = shell.SecretIn(content); isVariableMark(name) {
		name = "$" + name[1:]
	}
	return name, ok
}

// isVariableMark relies on shell.Secret, which turns the $ into a space.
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

// storeSecret judges writing content to a file.
func (j *judge) storeSecret(t target, content string) {
	if t.zone == remote || t.zone == inScratch || t.vague {
		return
	}
	what := j.newSecret(t, content)
	if what == nil {
		return
	}
	// check-ignore takes paths as they are, and refuses to be told so.
	if ignored, inRepository := j.askAbout(t.path, "--no-literal-pathspecs", "check-ignore"); inRepository &&
		ignored == "" {
		defer j.as(familyCredentials)()
		j.ask(say("write %s into %s, which git does not ignore", what, j.relative(t.path)),
			"keep it in an ignored file such as .env, and read it from the environment")
	}
}

// newSecret describes a secret in content that the file does not hold yet, or returns "".
func (j *judge) newSecret(t target, content string) *phrase {
	if _, marked := shell.SecretIn(content); marked {
		if name, ok := j.exposed(content); ok && !j.isBlankCopy(name, t) {
			return say("the credentials in %s", source(name))
		}
	}
	content = shell.Show(content)
	found := secret.Find(content)
	if len(found) == 0 {
		return nil
	}
	old, illustrative := textOf(t.path), isIllustrative(j.relative(t.path))
	for _, m := range found[:min(len(found), 200)] {
		value := content[m.Start:m.End]
		// These kinds go by the name beside them, and tests and manuals are full of made-up ones.
		guessed := strings.HasPrefix(m.Kind, "password") || m.Kind == "key or token" ||
			m.Kind == "Authorization header" || m.Kind == "JSON web token"
		local := m.Kind == "password in a URL" && isLocalService(content[m.End+1:])
		if !local && (!illustrative || !guessed && !isCounted(value)) && !strings.Contains(old, value) {
			return say("a secret (%s)", SecretKind(m.Kind))
		}
	}
	return nil
}

// isBlankCopy reports whether a project's settings file with no secret in it is
// copied to another such file, as .env to .env.bak.
func (j *judge) isBlankCopy(source string, to target) bool {
	old := textOf(filepath.Join(j.Project, source))
	return old != "" && secret.IsSecretPath(to.path) && len(secret.Find(old)) == 0
}

// isLocalService reports whether an address starts with this machine or a
// container's bare name, whose passwords are development defaults.
func isLocalService(address string) bool {
	name := address[:strings.IndexAny(address+"/", ":/\"' \n")]
	return !strings.Contains(name, ".") || isLoopback(name)
}

// isIllustrative reports whether a path is that of a test, a sample or a manual.
func isIllustrative(path string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(path), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if shell.Among(word, "test tests testdata conftest spec specs e2e cypress fixture fixtures mock mocks seed seeds "+
			"doc docs md mdx rst example examples sample samples") {
			return true
		}
	}
	return strings.Contains(filepath.Base(path), "Test")
}

// isCounted reports whether someone filled a key by counting.
func isCounted(value string) bool {
	value = strings.ToLower(value)
	return strings.Contains(value, "abcdefg") || strings.Contains(value, "1234567") || strings.Contains(value, "a1b2c3d4")
}
