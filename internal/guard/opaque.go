package guard

import (
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// Opaque implements shell.Observer.
func (j *judge) Opaque(_ *shell.Shell, why shell.Opacity, code string) {
	switch why {
	case shell.Downloaded:
		defer j.as(familyDownloads)()
		j.ask(say("run code straight from the network, unread"), "save it to a file, read it, and then run that file")
	case shell.Endless:
		defer j.as(familyDisks)()
		j.deny(say("start processes without end, until the machine stalls"), "do not run it")
	case shell.Typed:
		j.typed(code)
	case shell.Unparsed:
		defer j.as("unparsed")()
		if verb := destructiveVerb(code); verb != "" {
			j.ask(say("run `%s` in a command that belay cannot follow: it does not parse, or is too large", verb),
				"correct its syntax, or split it into shorter commands")
		}
	}
}

// typed stops an interactive program, on a host where the guard cannot see what
// the agent types into it.
func (j *judge) typed(program string) {
	if j.BlindInput {
		defer j.as("interactive")()
		j.ask(say("open `%s` for typed input, which belay cannot see", program),
			"give it the commands as arguments or in a here-document")
	}
}

// destructiveVerb finds a word that could destroy something, anywhere in code that cannot be parsed.
func destructiveVerb(code string) string {
	const verbs = "rm rmdir unlink shred rimraf truncate dd wipefs --hard --force --delete -delete clean restore " +
		"checkout drop dropdb delete destroy prune purge flushall rmtree remove rmsync unlinksync remove-item " +
		"uninstall terminate-instances -fdx -fd --volumes"
	set := map[string]bool{}
	for verb := range strings.SplitSeq(verbs, " ") {
		set[verb] = true
	}
	code = strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(strings.ToLower(code))
	previous := ""
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') }) {
		if set[word] || strings.HasPrefix(word, "mkfs") {
			return word
		}
		if previous == "push" && word == "-f" || previous == "down" && word == "-v" {
			return previous + " " + word
		}
		previous = word
	}
	if containsAny(code, "curl", "wget") && containsAny(code, "| sh", "| bash", "|sh", "|bash") {
		return "| sh"
	}
	return ""
}
