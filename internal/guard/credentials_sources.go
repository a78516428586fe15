package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

// yieldsSecret marks a program's output as secret. That alone stops nothing: what
// counts is whether the output is then printed, stored or sent.
func yieldsSecret(c *call) {
	operands := c.Operands("")
	c.Out = shell.Secret(answerOf+strings.Join(append([]string{c.Name}, operands[:min(3, len(operands))]...), " ")) + "\n"
}

// yieldsIfNamed is yieldsSecret for programs that look up any setting by name.
func yieldsIfNamed(c *call) {
	if slices.ContainsFunc(c.Operands(""), func(name string) bool {
		return secret.IsSecretName(strings.NewReplacer(".", "_", "-", "_").Replace(name)) ||
			strings.HasSuffix(name, "DATABASE_URL")
	}) {
		yieldsSecret(c)
	}
}

func clusterSecrets(c *call) {
	format := c.Value("-o --output --template")
	if shell.Among(format, "yaml json") || strings.Contains(strings.ReplaceAll(format, "metadata", ""), "data") {
		yieldsSecret(c)
	}
}

func printEnvironment(c *call) {
	names := c.Operands("")
	c.Out = ""
	if len(names) == 0 {
		c.Out = shell.Secret(wholeEnvironment) + "\n"
	}
	for _, name := range names {
		if secret.IsSecretName(name) {
			c.Out += shell.Secret("$"+name) + "\n"
		} else if name != "" {
			c.Out += c.Shell.Getenv(name) + "\n"
		}
	}
}

// loadEnvironment notes a credential file that is read into the environment.
func loadEnvironment(c *call) {
	c.secretsInEnv = c.secretsInEnv || c.Is("dotenv") || len(c.Args) > 0 && secret.IsSecretPath(c.Abs(c.Args[0]))
}

// secretVariables names the variables of the agent's environment that hold a secret.
func (j *judge) secretVariables() (names []string) {
	if j.Environ == nil {
		return nil
	}
	for _, entry := range j.Environ() {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= 8 && secret.IsSecretName(name) {
			names = append(names, name)
		}
	}
	return names
}

// searchEnvironment returns what `env | grep` prints: a Secret mark if the search
// selects a secret variable or looks for a secret's name, and otherwise Unknown.
func (c *call) searchEnvironment(patterns []string, selects func(string) bool, inverted bool) string {
	for _, name := range c.secretVariables() {
		if selects(name + "=") {
			return shell.Secret("$"+name) + "\n"
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ToUpper(strings.Join(patterns, " ")), func(r rune) bool {
		return r != '_' && (r < 'A' || r > 'Z')
	}) {
		if !inverted && (secret.IsSecretName(word) || shell.Among(strings.Trim(word, "_"), "KEY PASS CRED")) {
			return shell.Secret("$"+word) + "\n"
		}
	}
	return shell.Unknown
}
