package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/lang"
)

// A phrase is wording that is not yet in any language. Rules find losses that
// then pass, in a test database or by a user's pattern, so only a stop may read
// the catalogue. A nil phrase says nothing.
type phrase struct {
	format lang.Text
	args   []any
}

func say(format lang.Text, args ...any) *phrase { return &phrase{format, args} }

func (p *phrase) String() string {
	if p == nil {
		return ""
	}
	return lang.F(p.format, p.args...)
}

// String names the target for a person.
func (t target) String() string {
	if t.machine == "" {
		return t.shown
	}
	return lang.F("%s on %s", strings.TrimSuffix(t.shown, " on "+t.machine), machine(t.machine))
}

// A machine is a value of shell.Shell.Remote.
type machine string

func (m machine) String() string {
	if name, ok := strings.CutPrefix(string(m), shell.Container); ok {
		return lang.F("the container %s", name)
	}
	if m == shell.Pod {
		return lang.T(shell.Pod)
	}
	return string(m)
}

// A source is the name in a shell.Secret: a file, a variable or a description.
type source string

func (s source) String() string {
	if command, ok := strings.CutPrefix(string(s), answerOf); ok {
		return lang.F("the answer of %s", command)
	}
	if described := lang.Text(s); slices.Contains([]lang.Text{wholeEnvironment, gitPassword}, described) {
		return described.String()
	}
	return string(s)
}

// A SecretKind is a secret.Match's Kind, which prints in the user's language.
type SecretKind string

func (k SecretKind) String() string {
	if kind := lang.Text(k); slices.Contains([]lang.Text{"password", "password in a URL", "key or token", "private key", "Authorization header", "JSON web token"}, kind) {
		return kind.String()
	}
	if issuer, ok := strings.CutSuffix(string(k), " token"); ok {
		return lang.F("%s token", issuer)
	}
	if issuer, ok := strings.CutSuffix(string(k), " key"); ok {
		return lang.F("%s key", issuer)
	}
	return string(k)
}
