package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/guard/script"
	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

// scriptTemp stands for any temporary file or folder that a script makes.
const scriptTemp = "/tmp/tmp.new"

func isEnvironment(name string) bool {
	switch name {
	case "os.environ", "process.env", "ENV", "$ENV", "$_ENV", "Deno.env", "Bun.env":
		return true
	}
	return false
}

func (r *scriptRun) getenv(name string) scriptValue {
	if name == "" || r.sh.Getenv(name) == "" {
		return scriptValue{}
	}
	return scriptText(r.sh.Getenv(name))
}

func (r *scriptRun) named(name string) scriptValue {
	if v, ok := r.vars[name]; ok {
		return v
	}
	switch name {
	case "__dirname", "__DIR__":
		return scriptText(r.sh.Dir)
	case "tmp_path", "tmpdir":
		return scriptText(scriptTemp)
	case "STDIN":
		return scriptText(r.c.Stdin)
	}
	return scriptValue{name: name}
}

func (r *scriptRun) index(v scriptValue, key string) scriptValue {
	if v.name == "Dir" {
		return r.glob(key)
	}
	if _, ok := shell.SecretIn(v.text()); ok && secret.IsSecretName(strings.ToUpper(key)) {
		return v
	}
	n, err := strconv.Atoi(r.peek(-2).Text)
	if err == nil && shell.Among(v.name, "sys.argv process.argv $argv") && n > 0 && n <= len(r.argv) {
		return r.argv[n-1]
	}
	return scriptValue{}
}

// member gives a field or method of v, whose expression began with root.
func (r *scriptRun) member(root string, v scriptValue, member string) scriptValue {
	if known, ok := r.vars[root+"."+member]; ok {
		return known
	}
	name := v.name[max(0, len(v.name)-64):] + "." + member
	switch {
	case isEnvironment(v.name) && strings.ToUpper(member) == member:
		return r.getenv(member)
	case name == "sys.stdin":
		return scriptText(r.c.Stdin)
	case shell.Among(name, "Dir.home Dir.pwd Dir.tmpdir Dir.mktmpdir") && !r.is(0, "("):
		return r.invoke(name, v, nil)
	case len(v.texts) == 0:
	case member == "parent":
		return v.combine(scriptText(".."), joinPath)
	case shell.Among(member, "forEach each map filter"):
		for n := range 4 {
			if r.peek(n).Kind == script.Name && !r.is(n, "do function async") {
				r.vars[r.peek(n).Text] = scriptValue{texts: v.texts, listed: v.listed}
				break
			}
		}
	case v.listed && shell.Among(member, "endswith endsWith end_with?"):
		v = scriptValue{texts: []string{"./" + shell.Unknown + r.peek(1).Text}, listed: true}
		r.vars[root] = v
	case v.listed && shell.Among(member, "startswith startsWith includes match suffix stem name stat"):
		r.vars[root] = scriptText(scriptTemp) // the guard cannot tell which files this filter selects, and lets them pass
	case shell.Among(member, "text content body stdout name path"),
		r.language == script.Ruby && shell.Among(member, "read strip chomp to_s"):
		return scriptValue{texts: v.texts, name: name}
	}
	return scriptValue{name: name}
}

// search lists a folder as find would, with paths that start from it.
func (r *scriptRun) search(dir string, tests ...string) scriptValue {
	r.effects++
	if r.effects > maxEffects || !shell.Known(dir) {
		return scriptValue{}
	}
	found := r.sh.In(dir).Exec(append([]string{"find", ".", "-mindepth", "1"}, tests...), shell.NoInput)
	return scriptValue{texts: []string{strings.TrimSpace(found)}, listed: true}
}

func (r *scriptRun) glob(pattern string) scriptValue {
	dir, name := filepath.Split(pattern)
	if top, _, deep := strings.Cut(dir, "*"); deep {
		return scriptText(top).combine(r.search(top, "-name", name), joinPath)
	}
	return scriptText(dir).combine(r.search(dir, "-maxdepth", "1", "-name", name), joinPath)
}

// A scriptCall is a call of a library's function or method.
type scriptCall struct {
	owner, method string        // "os.path" and "join"
	args          []scriptValue // the positional arguments, after the receiver if that has a value
	given         []scriptValue // all arguments as written, the named ones too
}

// arg returns a positional argument, or an unknown value if there are fewer.
func (c *scriptCall) arg(i int) scriptValue {
	if i < len(c.args) {
		return c.args[i]
	}
	return scriptValue{}
}

// option returns a named argument. Its key is empty if it is not given.
func (c *scriptCall) option(key string) scriptValue {
	if i := slices.IndexFunc(c.given, func(v scriptValue) bool { return v.key == key }); i >= 0 {
		return c.given[i]
	}
	return scriptValue{}
}

// fold joins the positional arguments, from left to right.
func (c *scriptCall) fold(join func(a, b string) string) scriptValue {
	v := c.arg(0)
	for i := 1; i < len(c.args); i++ {
		v = v.combine(c.args[i], join)
	}
	return scriptValue{texts: v.texts, listed: v.listed}
}

// invoke follows a call, and returns what is known of its result.
func (r *scriptRun) invoke(name string, receiver scriptValue, given []scriptValue) scriptValue {
	dot := strings.LastIndex(name, ".")
	owner, method := name[:max(dot, 0)], name[dot+1:]
	if dot == 0 {
		owner = shell.Unknown
	}
	if earlier, own := r.given[method]; own && method != "" && (owner == "" || owner == "self") {
		// The script defines this function. Each parameter may hold what any call passes.
		for i := range min(len(earlier), len(given)) {
			given[i].texts = flatten([]scriptValue{given[i], earlier[i]}).texts
		}
		r.given[method] = given
		return scriptValue{}
	}
	args := slices.DeleteFunc(slices.Clone(given), func(v scriptValue) bool {
		return v.key != "" && !shell.Among(v.key, "path args file")
	})
	if len(receiver.texts) > 0 { // Path(p).unlink() is unlink(p)
		args = slices.Insert(args, 0, receiver)
	}
	return r.library(&scriptCall{owner: owner, method: method, args: args, given: given})
}

// library works out the result of the functions that build paths and text or list
// folders. Any other call goes to effect.
func (r *scriptRun) library(c *scriptCall) scriptValue {
	first, count := c.arg(0), len(c.args)
	switch c.method {
	case "require", "__import__", "import_module":
		return scriptValue{name: strings.TrimPrefix(first.text(), "node:")}
	case "Path", "PosixPath", "Pathname", "join", "joinpath", "resolve":
		if count == 0 {
			return scriptText(".")
		} else if c.method == "join" && c.arg(1).list {
			return scriptText(strings.Join(c.arg(1).texts, first.text()[:min(len(first.text()), 8)]))
		}
		return c.fold(joinPath)
	case "format", "sprintf":
		return c.fold(fillFormat)
	case "str", "String", "abspath", "realpath", "normpath", "absolute", "list", "sorted", "strip", "trim", "decode",
		"toString", "read", "readlines", "dumps", "stringify", "load", "loads", "parse", "dict", "filter", "q", "qq",
		"text", "copy":
		if c.owner == "File" || c.owner == "IO" {
			c.method = "readFile"
			return r.effect(c)
		}
		return first
	case "split":
		if len(first.text()) < maxTextLength && count == 1 {
			return scriptValue{texts: strings.Fields(first.text()), list: true}
		}
	case "dirname":
		return first.combine(scriptText(".."), joinPath)
	case "expanduser", "expand_path", "expandvars":
		return first.combine(r.getenv("HOME"), func(path, home string) string {
			if strings.HasPrefix(path, "~") {
				return home + path[1:]
			}
			return strings.Replace(path, "$HOME", home, 1)
		})
	case "home", "homedir":
		return r.getenv("HOME")
	case "cwd", "getcwd", "pwd":
		return scriptText(r.sh.Dir)
	case "gettempdir", "tmpdir", "sys_get_temp_dir":
		return scriptText("/tmp")
	case "mkdtemp", "mkdtempSync", "mkstemp", "mktemp", "mktmpdir", "TemporaryDirectory", "NamedTemporaryFile",
		"tempdir", "tempnam", "makeTempDir":
		return scriptText(scriptTemp)
	case "getenv", "get", "fetch", "urlopen":
		if c.method == "getenv" || isEnvironment(c.owner) {
			return r.getenv(first.text())
		} else if c.method == "urlopen" || strings.HasPrefix(first.text(), "http") {
			return scriptText(shell.Download)
		}
	case "glob", "globSync":
		return r.glob(c.fold(joinPath).text())
	case "rglob":
		return r.glob(first.text() + "/**/" + c.arg(1).text())
	case "iterdir", "scandir":
		return r.glob(first.text() + "/*")
	case "listdir", "readdirSync", "readdir":
		if count == 0 {
			first = scriptText(".")
		}
		return r.search(first.text(), "-maxdepth", "1")
	case "walk":
		return scriptText(first.text(), r.search(first.text()).text())
	default:
		return r.effect(c)
	}
	return scriptValue{}
}
