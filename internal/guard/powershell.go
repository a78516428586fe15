package guard

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/belay/belay/internal/guard/shell"
)

// PowerShell judges a PowerShell command line. It runs none of it.
func PowerShell(ctx context.Context, s Setting, command string) (d Decision) {
	j := newJudge(ctx, s)
	defer j.askOnPanic(&d)
	j.printed(followPowerShell(j, shell.New(s.Dir, s.Getenv, j), shell.Show(command), false))
	return j.decision
}

func followPowerShell(j *judge, s *shell.Shell, code string, batch bool) string {
	p := &powerShell{judge: j, sh: s, batch: batch, vars: map[string][]string{}}
	out := p.run(code)
	if p.steps > maxEffects {
		j.Opaque(s, shell.Unparsed, code)
	}
	return strings.Join(out, "\n")
}

func runPowerShell(c *call) {
	code := c.Stdin
	for i := 0; i < len(c.Args); i++ {
		arg, rest := strings.ToLower(c.Args[i]), c.Args[i+1:]
		switch {
		case len(rest) > 0 && (arg == "-ec" || isParameter(arg, "-encodedcommand")):
			raw, _ := base64.StdEncoding.DecodeString(rest[0])
			raw, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(raw)
			code = shell.Show(string(raw))
		case isParameter(arg, "-command") && !slices.Equal(rest, []string{"-"}):
			code = strings.Join(rest, " ")
		case strings.HasSuffix(arg, ".ps1") && !strings.Contains(arg, " "):
			code = c.ReadScript(c.Args[i])
		case arg == "-ep" || isParameter(arg, "-executionpolicy") || isParameter(arg, "-windowstyle"):
			i++
			continue
		case strings.HasPrefix(arg, "-"):
			continue
		default:
			code = strings.Join(c.Args[i:], " ")
		}
		break
	}
	if code != shell.NoInput {
		c.Out = followPowerShell(c.judge, c.Shell, code, false)
	} else if !c.Has("-v -Version --version") {
		c.typed(c.String())
	}
}

func runCmd(c *call) {
	startsCode := func(arg string) bool { return shell.Among(strings.ToLower(arg), "/c //c /k") }
	if i := slices.IndexFunc(c.Args, startsCode); i >= 0 {
		c.Out = followPowerShell(c.judge, c.Shell, strings.Join(c.Args[i+1:], " "), true)
	}
}

// isParameter reports whether arg names a parameter. PowerShell accepts any prefix of the name.
func isParameter(arg, name string) bool { return len(arg) > 1 && strings.HasPrefix(name, arg) }
