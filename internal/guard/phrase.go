package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

// A phrase is wording that is not yet in any language. Rules find losses that
// then pass, in a test database or by a user's pattern, so only a stop may read
// the catalogue. A nil phrase says nothing.
type phrase struct {
	format i18n.Text
	args   []any
}

func say(format i18n.Text, args ...any) *phrase { return &phrase{format, args} }

func (p *phrase) String() string {
	if p == nil {
		return ""
	}
	return i18n.F(p.format, p.args...)
}

// String names the target for a person.
func (t target) String() string {
	if t.machine == "" {
		return t.shown
	}
	return i18n.F("%s on %s", strings.TrimSuffix(t.shown, " on "+t.machine), machine(t.machine))
}

// A machine is a value of shell.Shell.Remote.
type machine string

func (m machine) String() string {
	if name, ok := strings.CutPrefix(string(m), shell.Container); ok {
		return i18n.F("the container %s", name)
	}
	if m == shell.Pod {
		return i18n.T(shell.Pod)
	}
	return string(m)
}

// A source is the name in a shell.Secret: a file, a variable or a description.
type source string

func (s source) String() string {
	if command, ok := strings.CutPrefix(string(s), answerOf); ok {
		return i18n.F("the answer of %s", command)
	}
	if described := i18n.Text(s); slices.Contains([]i18n.Text{wholeEnvironment, gitPassword}, described) {
		return described.String()
	}
	return string(s)
}

// A SecretKind is a secret.Match's Kind, which prints in the user's language.
type SecretKind string

func (k SecretKind) String() string {
	if kind := i18n.Text(k); slices.Contains([]i18n.Text{"password", "password in a URL", "key or token",
		"private key", "Authorization header", "JSON web token"}, kind) {
		return kind.String()
	}
	if issuer, ok := strings.CutSuffix(string(k), " token"); ok {
		return i18n.F("%s token", issuer)
	}
	if issuer, ok := strings.CutSuffix(string(k), " key"); ok {
		return i18n.F("%s key", issuer)
	}
	return string(k)
}
