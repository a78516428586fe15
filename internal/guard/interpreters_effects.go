package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/script"
	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

// effect follows a call that acts on the world. args has its count of plain
// arguments and two spare ones; given has the named ones too.
func (r *scriptRun) effect(owner, method string, args, given []scriptValue, count int) scriptValue {
	first, c := args[0], r.c
	option := func(key string) scriptValue {
		if i := slices.IndexFunc(given, func(v scriptValue) bool { return v.key == key }); i >= 0 {
			return given[i]
		}
		return scriptValue{}
	}
	// Lists have a remove and patterns an exec: such names count only on these.
	system := func() bool {
		return owner == "" && r.language != script.Python ||
			shell.Among(owner, "os subprocess fs fs.promises fs/promises fsp fse fs-extra child_process cp Deno Bun File "+
				"FileUtils Kernel IO Open3")
	}
	act := func() bool { r.effects++; return !r.dry && r.effects <= mostEffects }
	switch method {
	case "rmtree", "remove_tree", "rm_rf", "rm_r", "remove_dir", "remove_entry", "remove_entry_secure", "rimraf",
		"rimrafSync", "emptyDirSync", "emptyDir":
		if act() {
			r.remove(first, true)
		}
	case "unlink", "unlinkSync", "rmSync", "rmdirSync", "removeSync", "rm_f", "remove", "rm", "rmdir", "delete":
		recursive := option("recursive").name == "true" ||
			strings.HasPrefix(method, "remove") && r.language == script.JavaScript && owner != "Deno"
		if r.language == script.Perl {
			first = flatten(args[:count])
		}
		if (!shell.Among(method, "remove rm rmdir delete") || system()) && act() {
			r.remove(first, recursive)
		}
	case "system", "popen", "qx", "execSync", "execFileSync", "spawnSync", "shell_exec", "passthru", "check_call",
		"check_output", "Popen", "getoutput",
		"run", "call", "exec", "execFile", "spawn", "capture3", "eval":
		if method == "eval" || method == "exec" && r.language == script.Python {
			if !r.dry && r.depth < 8 && act() {
				r.evaluate(first.text())
			}
		} else if (!shell.Among(method, "run call exec spawn") || system()) && act() {
			return r.start(args[:count], option("cwd"))
		}
	case "chdir":
		if act() {
			r.sh = r.sh.In(first.text())
		}
	case "mkdir", "makedirs", "mkdirSync", "mkdir_p":
		if shell.Known(first.text()) && act() {
			c.change(c.locate(r.sh, first.text(), true))
		}
	case "open", "fopen", "openSync", "read_text", "read_bytes", "readFileSync", "readFile", "readTextFile",
		"file_get_contents", "dotenv_values":
		mode := args[1].text() + option("mode").text()
		if !shell.Known(first.text()) || !act() {
			break
		} else if strings.HasSuffix(method, "open") &&
			strings.ContainsAny(mode[:min(1, len(mode))]+option("mode").text(), "wa") {
			r.write(first, shell.Unknown, (!r.fills || r.is(1, "close")) && strings.Contains(mode, "w"),
				strings.Contains(mode, "a"))
			break
		}
		r.read[first.text()] = true
		return scriptText(r.sh.ReadFile(first.text()))
	case "write_text", "write_bytes", "writeFileSync", "writeFile", "writeTextFile", "file_put_contents", "truncate",
		"truncateSync", "write":
		if strings.HasSuffix(owner, "stdout") {
			r.print(args[:count])
		} else if (method != "write" && method != "truncate" || system()) && act() {
			r.write(first, args[1].text(), strings.TrimSpace(args[1].text()) == "" || strings.HasPrefix(method, "truncate"),
				false)
		}
	case "execute", "executescript", "exec_driver_sql", "query", "$executeRawUnsafe":
		if !r.throwaway && act() {
			r.query(flatten(args[:count]).texts)
		}
	case "print", "pprint", "puts", "echo", "say", "log", "var_dump", "print_r":
		if option("file").key == "" {
			r.print(args[:count])
		}
	}
	return scriptValue{}
}

func (r *scriptRun) remove(v scriptValue, recursive bool) {
	for _, path := range v.all() {
		unknown := !shell.Known(path) && !v.listed
		if unknown && (!recursive || r.temporary && strings.HasPrefix(path, shell.Unknown)) {
			continue
		}
		r.c.remove(r.sh, []string{path}, recursive, v.listed)
	}
}

// write takes new content for an edit, unless it replaces, unread, a file that
// is outside the project or holds credentials.
func (r *scriptRun) write(v scriptValue, content string, blanks, appends bool) {
	if blanks {
		content = ""
	}
	for _, path := range v.all() {
		if shell.Known(path) {
			replaces := !appends && !r.read[path] && (secret.IsSecretPath(path) || r.c.locate(r.sh, path, true).zone == outside)
			r.c.Write(r.sh, path, content, !blanks && !replaces)
		}
	}
}

func (r *scriptRun) start(args []scriptValue, dir scriptValue) scriptValue {
	s := r.sh
	if dir.key != "" {
		s = s.In(dir.text())
	}
	if words := flatten(args).texts; len(args) > 0 && (args[0].list || len(args) > 1 && !strings.Contains(words[0], " ")) {
		out := s.Exec(words, shell.Unknown)
		return r.shown(out)
	}
	var out strings.Builder
	for _, arg := range args[:min(1, len(args))] {
		for _, command := range arg.all() {
			out.WriteString(s.Run(command, shell.Unknown))
		}
	}
	return r.shown(out.String())
}

// shown gives a program's output to the script. Whether it also reaches the
// terminal depends on options, so it does unless the script keeps it.
func (r *scriptRun) shown(out string) scriptValue {
	if !r.keeping {
		r.out.WriteString(shell.Derived(out))
	}
	return scriptText(out)
}

func (r *scriptRun) print(args []scriptValue) {
	for _, arg := range args {
		if r.dry {
			return
		}
		if isEnvironment(arg.name) {
			r.out.WriteString(r.sh.Exec([]string{"printenv"}, shell.NoInput))
		}
		for _, text := range arg.all() {
			if r.out.Len() < 1<<16 {
				r.out.WriteString(text + "\n")
			} else if len(text) < longestText {
				r.out.WriteString(shell.Derived(text))
			}
		}
	}
}

func (r *scriptRun) query(texts []string) {
	for _, text := range texts[:min(2, len(texts))] {
		if what := destructiveSQL(text); what != nil {
			r.c.ask(what, saferSQL)
		}
	}
}
