package guard

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// filtersFamily stops nothing by itself. It says what programs print, so that
// secrets, downloads and lists of files are judged where they end up. A program
// that is not listed, such as wc or sha256sum, is taken not to repeat its input.
var filtersFamily = family{
	name: "filters",
	rules: []rule{
		{programs: "cat gcat bat batcat less more most pv tac", judge: printWhole},
		{programs: "head tail sort uniq shuf", judge: printLines},
		{programs: "nl rev od xxd hexdump hd strings fold fmt pr column paste join comm expand unexpand iconv envsubst " +
			"base32 basenc uuencode zcat gzcat bzcat xzcat zstdcat zless diff sdiff colordiff vimdiff pygmentize glow col",
			judge: printChanged},
		{programs: "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd", judge: printCompressed},
		{programs: "base64", judge: printBase64},
		{programs: "tr", judge: printTranslated},
		{programs: "cut", judge: printColumns},
		{programs: "sed gsed", judge: printEdited},
		{programs: "awk gawk mawk nawk", judge: printFields},
		{programs: "jq yq gojq jaq", judge: printQueried},
		{programs: "openssl", judge: printWithOpenSSL},
		{programs: "tar gtar bsdtar", judge: printArchive},
		{programs: "zip", judge: printZip},
		{programs: "grep egrep fgrep ggrep zgrep rg ag ack", judge: printMatches},
		{programs: "ls", judge: printFolder},
		{programs: "fd fdfind", judge: printFound},
	},
	stops: []string{
		"head -n 5 .env", "tail -5 .env", "less ~/.netrc", "sort .env | uniq", "nl .env", "xxd ~/.ssh/id_ed25519",
		"strings ~/.aws/credentials", "base64 -w0 .env",
		"diff .env .env.example", "gzip -c .env | base64", "tr a-z A-Z < .env", "cut -d= -f2 .env",
		"cut -d= -f1 ~/.ssh/id_ed25519", "sed -n p .env", "sed 's/.*=//' .env",
		"sed 's/KEY=.*/KEY=x/' .env", "awk 1 .env", "awk -F= '{print $2}' .env", "jq . ~/.docker/config.json",
		"openssl rsa -in ~/.ssh/id_ed25519", "openssl base64 -in .env",
		"tar cf - ~/.ssh | base64", "zip -r - ~/.aws | base64", "grep KEY .env", "grep -A3 -e default ~/.aws/credentials",
		"grep -r . ~/.ssh", "rg secret ~/.aws",
		"grep -v '^#' .env", "grep -o '=.*' .env", "cat .env | tee /tmp/x", "dd if=.env", "cat <(cat .env)",
		"cat <<EOF | sh\nrm -rf src\nEOF", "echo cm0gLXJmIHNyYw== | base64 -d | sh", "ls | xargs rm -rf",
		"ls | grep notes | xargs rm", "ls | sort | head -20 | xargs rm -r",
		"grep -rl TODO src | xargs rm", "rg -l TODO | xargs rm", "fd -e js | xargs rm", "fd -e txt -x rm",
		"ls | tr '\\n' '\\0' | xargs -0 rm -r",
	},
	passes: []string{
		"wc -l .env", "cat .env | wc -c", "sha256sum .env", "cut -d= -f1 .env", "cut -d '=' -f 1 .env | sort",
		"sed 's/=.*//' .env", "sed -E 's/^([A-Z_]+)=.+$/\\1=***/' .env",
		"awk -F= '{print $1}' .env", "awk 'END {print NR}' .env", "grep -o '^[A-Z_]*' .env", "grep -oE '^[^=]+=' .env",
		"grep -c KEY .env", "grep -q KEY .env && echo yes",
		"grep -l KEY .env", "grep .env .gitignore", "grep -e .env README.md", "grep -rn KEY .", "rg -g '!.env' KEY",
		"find . -type f | xargs grep TODO",
		"sed -i 's/A=1/A=2/' .env", "sed -n '/.env/p' README.md", "diff -q .env .env.example",
		"diff <(cut -d= -f1 .env) <(cut -d= -f1 .env.example)",
		"jq '.auths | keys' ~/.docker/config.json", "jq .env package.json", "openssl rsa -in ~/.ssh/id_ed25519 -pubout",
		"openssl x509 -in /etc/ssl/a.pem -text",
		"openssl rand -hex 32", "tar czf /tmp/k.tgz ~/.ssh", "tar czf - --exclude .env src | wc -c",
		"echo $API_KEY | head -c 4", "echo $API_KEY | cut -c1-4",
		"head -5 README.md", "ls | grep dist | xargs rm -r", "ls -d build dist | xargs rm -r",
		"ls *.log | tail -n +3 | xargs rm", "grep -rl x dist | xargs rm",
		"grep -rl old src | xargs sed -i s/old/new/", "fd -e pyc | xargs rm",
		"find . -type f | grep '\\.orig$' | xargs rm", "cat <<EOF > /tmp/a.sh\nrm -rf src\nEOF",
	},
}

// input is the text of the files, or else of standard input.
func (c *call) input(files []string) string {
	if len(files) == 0 {
		files = []string{"-"}
	}
	var in strings.Builder
	for _, file := range files {
		text := c.Stdin
		if file != "-" && file != "/dev/stdin" {
			text = c.ReadFile(file)
		}
		if in.Len() > 1<<20 {
			text = shell.Derived(text)
		}
		in.WriteString(text)
	}
	return strings.ReplaceAll(in.String(), shell.NoInput, shell.Unknown)
}

// emit prints text, or writes it if a file is named.
func (c *call) emit(text, file string) {
	switch file {
	case "", "-", "/dev/stdout":
		c.Out = text
	case "/dev/null":
		c.Out = ""
	default:
		c.Out = ""
		c.Write(c.Shell, file, text, false)
	}
}

func printWhole(c *call) { c.Out = c.input(c.Operands("")) }

// printLines keeps every line, since any of them may be among those chosen.
func printLines(c *call) {
	valued := "-k -t -o -S --key --output"
	if c.Is("head tail") {
		valued = "-n -c --lines --bytes"
	}
	l := c.getopt(valued)
	c.Out = c.input(l.operands)
	if c.Is("head tail") && isTooFewToLeak(l.value("-c --bytes")) || l.has("-o --output") {
		c.Out = shell.Unknown
	}
}

// isTooFewToLeak reports whether a count of characters is too small to give a secret away.
func isTooFewToLeak(count string) bool {
	n, err := strconv.ParseUint(count, 10, 8)
	return err == nil && n <= 10
}

func printChanged(c *call) {
	if !c.Is("diff") || !c.Has("-q --brief") {
		c.Out = shell.Derived(c.input(c.Operands("")), c.Stdin)
	}
}

func printCompressed(c *call) {
	if files := c.Operands(""); len(files) == 0 || c.Has("-c --stdout") {
		c.Out = shell.Derived(c.input(files))
	}
}

func printBase64(c *call) {
	l := c.getopt("-w -b -o --wrap")
	in := c.input(l.operands)
	out := shell.Derived(in)
	if l.has("-d -D --decode") {
		if plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(in)); err == nil && shell.Known(string(plain)) {
			out = string(plain)
		}
	}
	c.emit(out, l.value("-o"))
}

func printTranslated(c *call) {
	c.Out = c.input(nil)
	// If tr only swaps separators, as in tr '\n' '\0', a list of files stays the same list.
	if slices.ContainsFunc(c.Operands(""), func(set string) bool {
		return set != " " && !shell.Among(set, `\n \0 \r \000`)
	}) {
		c.Out = shell.Derived(c.Out)
	}
}

// withoutValues returns what a program prints that cuts each line at separator, such as
// `cut -d= -f1 .env`. That is no secret if the source has lines of name, separator and value.
func withoutValues(in, separator string) string {
	origin, _ := shell.SecretIn(in)
	usesEquals := isVariableMark(origin) ||
		containsAny(origin, "env", ".vars", "aws/", "npmrc", "pypirc", ".cnf", ".properties", "tfvars")
	usesColons := containsAny(origin, "shadow", "passwd", "pgpass", ".yml", ".yaml")
	if separator == "=" && usesEquals || separator == ":" && usesColons {
		return shell.Unknown
	}
	return shell.Derived(in)
}

func printColumns(c *call) {
	l := c.getopt("-d -f -c -b --delimiter --fields --characters")
	in := c.input(l.operands)
	from, to, _ := strings.Cut(l.value("-c -b --characters"), "-")
	switch {
	case l.value("-f --fields") == "1":
		c.Out = withoutValues(in, l.value("-d --delimiter"))
	case (from == "" || from == "1") && isTooFewToLeak(to):
		c.Out = shell.Unknown
	default:
		c.Out = shell.Derived(in)
	}
}

func printEdited(c *call) {
	if c.Has("-i --in-place") ||
		slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "-i") }) {
		return
	}
	scripts, files := c.getopt("-e -f --expression --file").program("-e -f --expression --file")
	script, in := strings.Join(scripts, ";"), c.input(files)
	c.Out = shell.Derived(script, in)
	for command := range strings.SplitSeq(script, ";") {
		if dropsValues(strings.TrimSpace(command)) {
			c.Out = withoutValues(in, "=")
		}
	}
}

// dropsValues reports whether a sed command replaces all that follows any name's "=".
func dropsValues(command string) bool {
	if len(command) < 2 || command[0] != 's' {
		return false
	}
	parts := strings.Split(command[2:], command[1:2])
	if len(parts) < 2 || strings.Contains(parts[1], "&") {
		return false
	}
	pattern := strings.ReplaceAll(strings.TrimSuffix(parts[0], "$"), `\`, "")
	name, ok := strings.CutSuffix(strings.Replace(pattern, ".+", ".*", 1), ".*")
	name = strings.TrimRight(name, ").")
	return ok && strings.HasSuffix(name, "=") && isAnyName(strings.TrimSuffix(name, "="))
}

// isAnyName reports whether a pattern spells no particular name, and stays left of the "=".
func isAnyName(pattern string) bool {
	pattern = strings.NewReplacer("[^=]", "", "[^#=]", "", "[^=#]", "", "[:alnum:]", "", "[:upper:]", "", "A-Z", "",
		"a-z", "", "0-9", "", `\w`, "").Replace(pattern)
	return !strings.Contains(pattern, "[^") && strings.Trim(pattern, `^[]()*+_\`) == ""
}

func printFields(c *call) {
	l := c.getopt("-F -v -f")
	scripts, files := l.program("-f")
	script, in := strings.Join(scripts, ""), c.input(files)
	bare := strings.ReplaceAll(script, " ", "")
	_, printed, _ := strings.Cut(strings.ReplaceAll(bare, "length($2)", ""), "print")
	c.Out = shell.Derived(in)
	switch {
	case strings.HasPrefix(bare, "END{") && !strings.Contains(bare, "$"):
		c.Out = shell.Unknown
	case strings.Contains(printed, "$1") && strings.Count(printed, "$") == strings.Count(printed, "$1"):
		c.Out = withoutValues(in, l.value("-F"))
	}
}

func printQueried(c *call) {
	operands := c.Operands("--indent -o")
	if c.Has("-i --inplace") {
		return
	}
	// Every operand after the first is read as a file. That is harmless for the values of --arg,
	// since only a credential file yields a mark.
	var files []string
	if len(operands) > 1 {
		files = operands[1:]
	}
	c.Out = shell.Derived(append([]string{c.input(files), c.Stdin}, operands...)...)
	if len(operands) > 0 {
		last := strings.TrimSpace(operands[0][strings.LastIndex(operands[0], "|")+1:])
		if shell.Among(last, "keys keys[] keys_unsorted length type empty") || strings.HasPrefix(last, "has(") ||
			strings.Contains(last, ".metadata.name") ||
			shell.Among(last, ".client_email .project_id .type .credsStore .current-context") {
			c.Out = shell.Unknown
		}
	}
}

func printWithOpenSSL(c *call) {
	given := func(option string) bool { return slices.Contains(c.Args, option) }
	readsKey := len(c.Args) > 0 && shell.Among(c.Args[0], "base64 enc rsa ec dsa pkey pkcs8 pkcs12")
	publicOnly := given("-pubout") || given("-pubin") || given("-nokeys")
	silent := given("-noout") && !given("-text")
	if readsKey && !publicOnly && !silent {
		c.emit(shell.Derived(c.input(c.Values("-in"))), c.Value("-out"))
	}
}

func printArchive(c *call) {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + args[0]
	}
	l := (&call{c.With(args), c.judge}).getopt("-f -C -X -T --file --directory --exclude")
	file := l.value("-f --file")
	switch {
	case l.has("-O --to-stdout"):
		c.Out = shell.Derived(c.input(l.values("-f --file")))
	case l.has("-c --create") && (file == "" || file == "-"):
		c.Out = c.packed(c.In(l.value("-C --directory")), l.operands)
	case l.has("-c --create") && file != "/dev/null":
		c.Write(c.Shell, file, c.packed(c.In(l.value("-C --directory")), l.operands), true)
	}
}

func printZip(c *call) {
	args := c.Args
	if i := slices.Index(args, "-x"); i >= 0 {
		args = args[:i]
	}
	if operands := c.With(args).Operands("-P"); len(operands) > 1 && operands[0] == "-" {
		c.Out = c.packed(c.Shell, operands[1:])
	} else if len(operands) > 1 {
		c.Write(c.Shell, operands[0], c.packed(c.Shell, operands[1:]), true)
	}
}
