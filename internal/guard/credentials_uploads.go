package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// upload judges content that leaves the machine. A token inside a longer request
// passes, since that is how tokens are used. A credential file, or a token sent
// by itself, is stopped.
func (c *call) upload(content string) {
	alone := strings.TrimSpace(shell.Bare(content)) == "" && !strings.Contains(content, shell.Unknown)
	for range 64 {
		name, ok := shell.SecretIn(content)
		if !ok {
			return
		}
		if alone || !isVariableMark(name) && !strings.HasPrefix(name, answerOf) {
			defer c.as(familyCredentials)()
			c.ask(say("send the credentials in %s to another machine", source(strings.TrimSpace(name))),
				"leave credentials out of it, or ask the user to send them")
			return
		}
		content = strings.ReplaceAll(content, shell.Secret(name), "")
	}
}

// packed is what an archive or a recursive copy of paths would hold.
func (c *call) packed(s *shell.Shell, paths []string) string {
	out := shell.Unknown
	for _, path := range paths {
		if path == "-" {
			out = shell.Derived(out, c.Stdin)
		} else if s.Abs(path) == c.Home {
			out = shell.Derived(out, shell.Secret("~"))
		} else {
			out = shell.Derived(out, s.ReadFile(path))
		}
	}
	return out
}

func uploadInput(c *call) {
	if !slices.ContainsFunc(c.Operands(""), isLoopback) {
		c.upload(c.Stdin)
	}
}

func uploadByMail(c *call) { c.upload(c.Stdin + c.packed(c.Shell, c.Values("-a -A --attach"))) }

func uploadOperands(c *call) {
	c.upload(c.Stdin + c.packed(c.Shell, c.Operands("-d -f -t -n --desc --filename --title --notes")))
}

func uploadBody(c *call) {
	for _, body := range c.Values("-b --body") {
		c.upload(body)
	}
	c.upload(c.packed(c.Shell, c.Values("-F --body-file")))
}

func uploadNamedFile(c *call) {
	c.upload(c.packed(c.Shell, c.Values("--body --file -f --source -s")))
}

// uploadCopies judges programs whose last operand is where the others go.
func uploadCopies(c *call) {
	operands := c.Operands("-i -e -o -F -J -S --rsh --exclude --include --filter --exclude-from --files-from " +
		"--password-file --ssh-key-file --profile --region --acl --sse --config")
	last := len(operands) - 1
	if last < 1 {
		return
	}
	if _, _, ok := cutMachine(operands[last]); ok {
		isRemote := func(source string) bool { return strings.Index(source, ":") > 1 }
		c.upload(c.packed(c.Shell, slices.DeleteFunc(operands[:last], isRemote)))
	}
}

// cutMachine splits a remote operand, such as host:path. A single letter is a Windows drive.
func cutMachine(operand string) (machine, path string, ok bool) {
	machine, path, ok = strings.Cut(operand, ":")
	return machine, path, ok && len(machine) > 1 && !strings.Contains(machine, "/")
}

func uploadBatch(c *call) {
	for _, line := range shell.Items(c.Stdin, false) {
		if words := c.With(strings.Fields(line)).Operands(""); len(words) > 1 && shell.Among(words[0], "put mput") {
			c.upload(c.ReadFile(words[1]))
		}
	}
}

// stageSecrets judges forcing ignored files into git.
func stageSecrets(c *call) {
	if name, ok := c.exposed(c.packed(c.Shell, c.after("add"))); ok {
		c.ask(say("put the credentials in %s into git", source(name)), "commit a sample without values, such as .env.example")
	}
}
