package guard

import (
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

// storeSecret judges writing content to a file.
func (j *judge) storeSecret(t target, content string) {
	if t.zone == remote || t.zone == inScratch || t.vague {
		return
	}
	what := j.newSecret(t, content)
	if what == nil {
		return
	}
	// check-ignore always reads paths literally, and fails under the --literal-pathspecs that belay's git uses.
	ignored, inRepository := j.askAbout(t.path, "--no-literal-pathspecs", "check-ignore")
	if inRepository && ignored == "" {
		defer j.as(familyCredentials)()
		j.ask(say("write %s into %s, which git does not ignore", what, j.relative(t.path)),
			"keep it in an ignored file such as .env, and read it from the environment")
	}
}

// newSecret describes a secret in content that the file does not hold yet, or returns nil.
func (j *judge) newSecret(t target, content string) *phrase {
	if _, marked := shell.SecretIn(content); marked {
		if name, ok := j.exposed(content); ok && !j.copiesPlainSettings(name, t) {
			return say("the credentials in %s", source(name))
		}
	}
	content = shell.Show(content)
	found := secret.Find(content)
	if len(found) == 0 {
		return nil
	}
	old, inTestOrDoc := textOf(t.path), isTestOrDoc(j.relative(t.path))
	for _, m := range found[:min(len(found), 200)] {
		value := content[m.Start:m.End]
		// These kinds have no issuer's prefix to go by, and tests and manuals are full of made-up ones.
		generic := strings.HasPrefix(m.Kind, "password") || m.Kind == "key or token" ||
			m.Kind == "Authorization header" || m.Kind == "JSON web token"
		sample := inTestOrDoc && (generic || hasCountingRun(value))
		local := m.Kind == "password in a URL" && isLocalService(content[m.End+1:])
		if !local && !sample && !strings.Contains(old, value) {
			return say("a secret (%s)", SecretKind(m.Kind))
		}
	}
	return nil
}

// copiesPlainSettings reports whether a project's settings file with no secret in it is
// copied to another such file, as .env to .env.bak.
func (j *judge) copiesPlainSettings(source string, to target) bool {
	old := textOf(filepath.Join(j.Project, source))
	return old != "" && secret.IsSecretPath(to.path) && len(secret.Find(old)) == 0
}

// isLocalService reports whether an address starts with this machine or a
// container's bare name, whose passwords are development defaults.
func isLocalService(address string) bool {
	name := address[:strings.IndexAny(address+"/", ":/\"' \n")]
	return !strings.Contains(name, ".") || isLoopback(name)
}

// isTestOrDoc reports whether a path is that of a test, a sample or a manual.
func isTestOrDoc(path string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(path), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if shell.Among(word, "test tests testdata conftest spec specs e2e cypress fixture fixtures mock mocks seed seeds "+
			"doc docs md mdx rst example examples sample samples") {
			return true
		}
	}
	return strings.Contains(filepath.Base(path), "Test")
}

// hasCountingRun reports whether a key holds a run such as 1234567, and so was made up.
func hasCountingRun(value string) bool {
	return containsAny(strings.ToLower(value), "abcdefg", "1234567", "a1b2c3d4")
}
