// Package guard decides whether a tool call would destroy work or leak a secret.
//
// [Command] follows a command line with package shell, and shows each program
// in it to the families of rules (family.go). Rules judge targets, not words:
// remove.go and write.go say what a path is worth, and ask git only then.
package guard

import (
	"context"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// A Level is how firmly the guard stops something.
type Level string

// The levels.
const (
	Pass Level = "pass"
	Ask  Level = "ask"  // a person decides
	Deny Level = "deny" // a catastrophe
)

// Word is the level for a person.
func (l Level) Word() string { return i18n.Among(string(l), "guard|pass", "guard|ask", "guard|deny") }

// A Decision is the guard's answer, with its reasons if it is a stop.
type Decision struct {
	Level  Level  `json:"decision"`
	Family string `json:"family,omitempty"`
	// Part is the piece of the command that was stopped.
	Part string `json:"part,omitempty"`
	// Loss completes "it would ...", and Safer "Safer: ...". Both are in the
	// language of the process that judged.
	Loss  string `json:"loss,omitempty"`
	Safer string `json:"safer,omitempty"`
	// Creates and Writes are the absolute paths that the call would make, and
	// those that it would change, as far as they show.
	Creates []string `json:"-"`
	Writes  []string `json:"-"`
	// Stamps says when each of Writes last changed, as far as the call would only
	// edit what is there; for the others it holds zero.
	Stamps []int64 `json:"-"`
	// Unstashed are the files of the stashes that the call would drop.
	Unstashed []string `json:"-"`
}

// Reason words a stop for the model and the user.
func (d Decision) Reason() string {
	if d.Part == "" {
		return i18n.F("belay: This would %s. Safer: %s.", d.Loss, d.Safer)
	}
	return i18n.F("belay: `%s` would %s. Safer: %s.", d.Part, d.Loss, d.Safer)
}

// A Setting is where a tool call would run.
type Setting struct {
	Dir     string // the working folder
	Project string // the worktree's root, or the session's folder outside a repository
	Home    string
	Getenv  func(string) string
	// Environ, if set, lists the agent's environment as os.Environ does.
	Environ func() []string
	// Protected lists belay's own folder and the files that hold its hooks.
	Protected func() []string
	// BlindInput is set where the host does not show what is typed into a running program.
	BlindInput bool
	// Session, if set, knows the agent's own earlier work.
	Session Session
	Rules   Patterns
}

// A Session knows which files are the agent's own. Paths are absolute and real.
type Session interface {
	// Created reports whether this session made the file, or a folder above it.
	Created(path string) bool
	// Wrote reports whether this session was the last to change the file.
	Wrote(path string) bool
	// Turn is the session without its finished turns, whose work the user has been handed.
	Turn() Session
	// Past tells what the file was before this session's edits.
	Past(ctx context.Context, path string) Past
}

// A judge looks at one tool call.
type judge struct {
	Setting
	ctx      context.Context
	decision Decision
	families []family
	// current is the program being judged, and family the table that it is in.
	current *shell.Call
	family  string
	// last is the program whose output a redirect or tee gets.
	last *shell.Call
	// crontabListed is set once the command line has read the user's scheduled jobs.
	crontabListed bool
	// secretsInEnv is set once the command line has loaded a credential file.
	secretsInEnv bool
	reads        int
	answers      map[string]string // git's, about single paths
	disk
}

func newJudge(ctx context.Context, s Setting) *judge {
	return &judge{Setting: s, ctx: ctx, decision: Decision{Level: Pass}, families: families()}
}

// Command judges a POSIX shell command line. It runs none of it.
func Command(ctx context.Context, s Setting, command string) (d Decision) {
	j := newJudge(ctx, s)
	defer func() {
		if recover() != nil { // a fault of belay's own must not wave a command through
			j.current = nil
			j.Opaque(nil, shell.Unparsed, command)
		}
		if d = j.decision; j.unstashes() {
			clear(d.Stamps) // what the line edits may hold anyone's work by then
		}
	}()
	j.follow(command)
	return d
}

func (j *judge) follow(command string) { j.printed(shell.Walk(command, j.Dir, j.Getenv, j)) }

// ask stops the call for a person to decide; deny refuses it. Of several stops
// the first of the firmest stands.
func (j *judge) ask(loss fmt.Stringer, safer i18n.Text)  { j.stop(Ask, loss, safer) }
func (j *judge) deny(loss fmt.Stringer, safer i18n.Text) { j.stop(Deny, loss, safer) }

func (j *judge) stop(level Level, loss, safer fmt.Stringer) {
	if j.decision.Level == Deny || j.decision.Level == level {
		return
	}
	part := ""
	if j.current != nil {
		if part = j.current.String(); j.family != familySelf && j.family != familyUser && j.Rules.allows(j.words(j.current)) {
			return
		}
	}
	j.decision.Level, j.decision.Family = level, j.family
	j.decision.Part = text.Cut(text.Line(secret.Mask(part)), 120)
	j.decision.Loss, j.decision.Safer = text.Cut(text.Line(secret.Mask(shell.Show(loss.String()))), 400),
		text.Line(shell.Show(safer.String()))
}

// words is a call as a user's pattern would spell it.
func (j *judge) words(c *shell.Call) []string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		if j.Home != "" && within(arg, j.Home) {
			arg = "~" + arg[len(j.Home):]
		}
		words = append(words, arg)
	}
	return words
}

// as judges part of a call under another family's name.
func (j *judge) as(family string) (restore func()) {
	was := j.family
	j.family = family
	return func() { j.family = was }
}

// Call implements shell.Observer.
func (j *judge) Call(sc *shell.Call) {
	outer := j.current
	if j.current = sc; sc.Name != "tee" {
		j.last = sc
	}
	defer func() { j.current = outer }()
	if len(j.Rules.Stop) > 0 {
		if pattern := j.Rules.stops(j.words(sc)); pattern != "" {
			restore := j.as(familyUser)
			j.ask(say("go against the user's rule `%s`", pattern), "leave it to the user")
			restore()
		}
	}
	c := &call{sc, j}
	for _, f := range j.families {
		for i := range f.rules {
			if r := &f.rules[i]; r.matches(c) {
				restore := j.as(f.name)
				r.apply(c)
				restore()
			}
		}
	}
}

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

// typed stops a program that would take its orders from the keyboard, on a
// host where the guard would not see them.
func (j *judge) typed(program string) {
	if j.BlindInput {
		defer j.as("interactive")()
		j.ask(say("open `%s` for typed input, which belay cannot see", program),
			"give it the commands as arguments or in a here-document")
	}
}

// destructiveVerb finds a word that could destroy something, wherever it stands.
func destructiveVerb(code string) string {
	const verbs = "rm rmdir unlink shred rimraf truncate dd wipefs --hard --force --delete -delete clean restore " +
		"checkout drop dropdb delete " +
		"destroy prune purge flushall rmtree remove rmsync unlinksync remove-item uninstall terminate-instances -fdx -fd " +
		"--volumes"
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
	if strings.Contains(code, "curl") || strings.Contains(code, "wget") {
		if strings.Contains(code, "| sh") || strings.Contains(code, "| bash") || strings.Contains(code, "|sh") ||
			strings.Contains(code, "|bash") {
			return "| sh"
		}
	}
	return ""
}
