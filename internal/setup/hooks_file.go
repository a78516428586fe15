package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// A hookFile is a host's valid settings: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
// Its edits return a changed copy.
type hookFile struct {
	host      host.Host
	path      string
	saved     []byte   // as it is on disk, nil if missing
	bom, text string   // text may be blank
	commands  []string // known to be belay's; the first is the one to install
}

// A hookEntry is one handler.
type hookEntry struct {
	host.Handler
	command  string
	ours     bool
	filtered bool       // its group has a matcher
	nodes    []jsonNode // root, hooks, event, group, the group's list, handler
}

func readHookFile(h host.Host, commands ...string) (f hookFile, err error) {
	f = hookFile{host: h, commands: commands}
	if f.path, err = h.HookFile(); err != nil {
		return f, err
	}
	if f.saved, err = readOptional(f.path); err != nil {
		return f, err
	}
	f.text = strings.TrimPrefix(string(f.saved), "\ufeff")
	f.bom = string(f.saved[:len(f.saved)-len(f.text)])
	if offset, err := f.check(); err != nil {
		line := 1 + strings.Count(f.text[:offset], "\n")
		return f, i18n.Errorf("%s:%d: %w; %s cannot use this file, so correct it and try again", f.path, line, err, h.Title())
	}
	return f, nil
}

func (f hookFile) bytes() []byte { return []byte(f.bom + f.text) }

func (f hookFile) blank() bool { return strings.Trim(f.text, " \t\r\n") == "" }

// check finds the first thing for which the host would drop the file's hooks.
func (f hookFile) check() (offset int, err error) {
	if f.bom != "" && !f.host.AcceptsBOM() {
		return 0, i18n.Errorf("starts with a byte order mark (save it as UTF-8 without BOM)")
	}
	if f.blank() {
		return 0, nil
	}
	if !utf8.ValidString(f.text) {
		return 0, i18n.Errorf("not saved as UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.text), new(json.RawMessage))); ok {
		return max(0, int(syntax.Offset)-1), i18n.Errorf("%w (strict JSON has no comments or trailing commas)", syntax)
	}
	fail := func(n jsonNode, fault error) {
		if err == nil {
			offset, err = n.from, fault
		}
	}
	want := func(n jsonNode, name any, kinds string, what i18n.Text) {
		if n.kind != 0 && !strings.ContainsRune(kinds, rune(n.kind)) {
			fail(n, i18n.Errorf("%s must be %s", name, what))
		}
		for _, item := range n.items {
			if n.kind == '{' && n.get(item.key).start != item.start {
				fail(item, i18n.Errorf("%q appears twice", item.key))
			}
		}
	}
	root := parseJSON(f.text)
	if want(root, i18n.Text("the file"), "{", "a JSON object"); err != nil {
		return offset, err
	}
	for _, member := range root.items {
		if fault := f.host.CheckKey(member.key, []byte(member.in(f.text))); fault != nil {
			fail(member, fmt.Errorf("%q %w", member.key, fault))
		}
	}
	want(root.get("hooks"), `"hooks"`, "{", "an object")
	for _, event := range root.get("hooks").items {
		want(event, strconv.Quote(event.key), "[", "a list")
		for _, group := range event.items {
			want(group, i18n.Text("a group of hooks"), "{", "an object")
			want(group.get("matcher"), `"matcher"`, `"n`, "a string")
			want(group.get("hooks"), i18n.Text(`a group's "hooks"`), "[", "a list")
			for _, handler := range group.get("hooks").items {
				want(handler, i18n.Text("a hook"), "{", "an object")
				if handler.get("type").kind != '"' {
					fail(handler, i18n.Errorf(`a hook must have a "type"`))
				}
				want(handler.get("command"), `"command"`, `"`, "a string")
				want(handler.get("timeout"), `"timeout"`, "0n", "a number")
				want(handler.get("async"), `"async"`, "tf", "true or false")
			}
		}
	}
	return offset, err
}

func (f hookFile) entries() (all []hookEntry) {
	if f.blank() {
		return nil
	}
	root := parseJSON(f.text)
	hooks := root.get("hooks")
	for _, event := range hooks.items {
		for g, group := range event.items {
			list := group.get("hooks")
			for i, handler := range list.items {
				command := host.String([]byte(handler.get("command").in(f.text)))
				all = append(all, hookEntry{
					Handler: host.Handler{Event: event.key, Group: g, Index: i},
					command: command, ours: f.owns(command), filtered: group.get("matcher").kind != 0,
					nodes: []jsonNode{root, hooks, event, group, list, handler},
				})
			}
		}
	}
	return all
}

// owns recognises belay's handler wherever the binary was. A longer command
// that calls belay is somebody's own.
func (f hookFile) owns(command string) bool {
	exe, ok := hookProgram(f.host, command)
	name := strings.ToLower(path.Base(exe))
	return ok && (name == "belay" || name == "belay.exe" || slices.Contains(f.commands, command))
}

// hookProgram is the inverse of hookCommand.
func hookProgram(h host.Host, command string) (exe string, ok bool) {
	word, ok := strings.CutSuffix(command, " hook "+h.Name())
	if exe = word; len(word) > 2 && word[0] == '\'' {
		exe = strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
	}
	return exe, ok && text.ShellQuote(exe) == word
}

func (f hookFile) wants(event string) (host.Hook, bool) {
	for _, hook := range f.host.Hooks() {
		if hook.Event == event {
			return hook, true
		}
	}
	return host.Hook{}, false
}

// own finds the handler of belay's that serves an event.
func (f hookFile) own(event string) (hookEntry, bool) {
	for _, entry := range f.entries() {
		if entry.ours && entry.Event == event && !entry.filtered {
			return entry, true
		}
	}
	return hookEntry{}, false
}

// install gives each event one handler. An old one is replaced where it is and
// a new one goes last, so that no foreign handler changes its place.
func (f hookFile) install(receipt *hookReceipt) hookFile {
	if !slices.ContainsFunc(f.entries(), func(e hookEntry) bool { return e.ours }) {
		receipt.Empty, receipt.Blank = nil, nil
	}
	if receipt.Empty == nil {
		receipt.Empty = map[string]string{}
	}
	if f.blank() {
		receipt.Blank, f.text = new(f.text), "{}\n"
	}
	add := func(n jsonNode, name, key, value string) {
		if len(n.items) == 0 {
			receipt.Empty[name] = n.in(f.text)
		}
		f.text = n.add(f.text, key, value)
	}
	for _, hook := range f.host.Hooks() {
		fields := [][2]string{{"type", `"command"`}, {"command", text.Quote(f.commands[0])},
			{"timeout", strconv.Itoa(hook.Timeout)}}
		handler := fmt.Sprintf(`{"type":%s,"command":%s,"timeout":%s}`, fields[0][1], fields[1][1], fields[2][1])
		group := `{"hooks":[` + handler + `]}`
		root := parseJSON(f.text)
		hooks := root.get("hooks")
		switch _, installed := f.own(hook.Event); {
		case installed:
			f = f.update(hook.Event, fields, handler)
		case hooks.kind == 0:
			add(root, "", "hooks", "{"+text.Quote(hook.Event)+":["+group+"]}")
		case hooks.get(hook.Event).kind == 0:
			add(hooks, "hooks", hook.Event, "["+group+"]")
		default:
			add(hooks.get(hook.Event), hook.Event, "", group)
		}
	}
	for _, entry := range f.entries() {
		if _, wanted := f.wants(entry.Event); entry.ours && !wanted {
			f = f.remove(receipt, func(e hookEntry) bool { return e.Event == entry.Event })
		}
	}
	for _, hook := range f.host.Hooks() {
		f = f.remove(receipt, func(e hookEntry) bool { return e.Event == hook.Event && e.filtered })
		first, _ := f.own(hook.Event)
		f = f.remove(receipt, func(e hookEntry) bool { return e.Event == hook.Event && e.Handler != first.Handler })
	}
	return f
}

// update sets the fields of an installed handler, or replaces all of it if it
// has other fields.
func (f hookFile) update(event string, fields [][2]string, handler string) hookFile {
	for _, field := range fields {
		entry, _ := f.own(event)
		node := entry.nodes[len(entry.nodes)-1]
		value := node.get(field[0])
		if value.kind == 0 || len(node.items) != len(fields) {
			f.text = node.replace(f.text, handler)
			break
		}
		if value.kind != '"' || text.Quote(host.String([]byte(value.in(f.text)))) != field[1] {
			f.text = value.replace(f.text, field[1])
		}
	}
	return f
}

// remove takes out the chosen handlers of belay's, last first, each with the
// containers that hold nothing else.
func (f hookFile) remove(receipt *hookReceipt, chosen func(hookEntry) bool) hookFile {
	for {
		entries := f.entries()
		slices.Reverse(entries)
		i := slices.IndexFunc(entries, func(e hookEntry) bool { return e.ours && chosen(e) })
		if i < 0 {
			return f
		}
		f.text = withoutEntry(f.text, entries[i], receipt)
	}
}

func withoutEntry(text string, entry hookEntry, receipt *hookReceipt) string {
	nodes := entry.nodes
	if list := nodes[4]; len(list.items) > 1 {
		return list.cut(text, nodes[5])
	}
	for depth, name := range slices.Backward([]string{"", "hooks", entry.Event}) {
		if len(nodes[depth].items) > 1 {
			return nodes[depth].cut(text, nodes[depth+1])
		}
		if depth == 0 && receipt.Blank != nil {
			return *receipt.Blank
		}
		if was, ok := receipt.Empty[name]; ok {
			return nodes[depth].replace(text, was)
		}
	}
	return nodes[0].replace(text, "{}")
}
