package config

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

const (
	version   = 1
	maxSize   = 1 << 20
	maxChecks = 200
)

// file is what one valid file sets, by full key.
type file map[string]assigned

type assigned struct {
	key   *key
	name  string
	value any
}

// source is a file that is being validated.
type source struct {
	doc, filename string
	user          bool
	entries       []entry
}

func parse(data []byte, filename string, user bool) (file, error) {
	if len(data) == 0 {
		return nil, nil
	}
	if len(data) > maxSize {
		return nil, tooLarge(filename)
	}
	doc := strings.ReplaceAll(text.Decode(data), "\r", "\n") // TOML has no other use for a lone CR
	entries, err := scan(doc, filename)
	if err != nil {
		return nil, err
	}
	s := source{doc, filename, user, entries}
	// The version comes first, so that a newer file is not reported for its unknown keys.
	if err := s.each(checkVersion); err != nil {
		return nil, err
	}
	f := file{}
	if err := s.each(func(e entry) error { return f.add(e, user) }); err != nil {
		return nil, err
	}
	if len(f.checkNames()) > maxChecks {
		return nil, i18n.Later("%s has more than %d checks: join some into one command", filename, maxChecks)
	}
	if err := s.each(f.checkWhole); err != nil {
		return nil, err
	}
	if err := checkTOML(doc, filename); err != nil {
		return nil, err
	}
	return f, nil
}

func tooLarge(filename string) error {
	return i18n.Later("%s is larger than 1 MB: move long commands into scripts", filename)
}

// each returns the first error of judge, with the file and line.
func (s source) each(judge func(entry) error) error {
	for _, e := range s.entries {
		if err := judge(e); err != nil {
			return i18n.Later("%s:%d: %w", s.filename, 1+strings.Count(s.doc[:e.start], "\n"), err)
		}
	}
	return nil
}

func checkVersion(e entry) error {
	if e.name() != "version" {
		return nil
	}
	switch n, _ := e.value.(int64); {
	case n > version:
		return i18n.Later("version %d needs a newer belay: upgrade belay", n)
	case n < version:
		return i18n.Later("version must be %d, without quotes", version)
	}
	return nil
}

func (f file) add(e entry, user bool) error {
	switch {
	case e.list:
		return i18n.Later("a [[list]] of tables is not a setting: give each check a table of its own, as [checks.NAME]")
	case e.name() == "version", e.table && isTable(e.path):
		return nil
	case isTable(e.path):
		return i18n.Later("%.80q must be a table: write [checks.NAME], and below it run = \"COMMAND\"", e.name())
	}
	k, name, err := lookup(e.path)
	if err != nil {
		return err
	}
	value, err := k.accept(name, e.value, user)
	if err != nil {
		return err
	}
	if _, twice := f[k.named(name)]; twice {
		return i18n.Later("%s is set twice: keep one", k.named(name))
	}
	f[k.named(name)] = assigned{k, name, value}
	return nil
}

// accept is convert for a key in the user's or a project's file.
func (k *key) accept(name string, raw any, user bool) (any, error) {
	if user && k.projectOnly {
		return nil, i18n.Later("%s belongs to one project: set it in that project's %s", k.named(name), ProjectFile)
	}
	if !user && k.userOnly {
		return nil, i18n.Later("%s is each user's own choice, and no project's: set it with belay config --user", k.name)
	}
	value, err := k.convert(raw)
	if err != nil {
		return nil, i18n.Later("%[1]s %[2]w", k.named(name), err) // numbered, to have a translation of its own
	}
	return value, nil
}

// checkWhole applies the rules that involve more than one key.
func (f file) checkWhole(e entry) error {
	v, dir := f[e.name()], "."
	if len(e.path) > 1 && e.path[0] == "checks" {
		table := "checks." + e.path[1]
		if _, ok := f[table+".run"]; !ok {
			return i18n.Later("%s has no command: set %[1]s.run, or remove the check", text.Line(text.Cut(table, 80)))
		}
		if own, ok := f[table+".dir"]; ok && v.key != own.key {
			dir = own.value.(string)
		}
	}
	paths, _ := v.value.([]string)
	if v.key != nil && v.key.kind == folder {
		paths = []string{v.value.(string)}
	}
	for _, path := range paths {
		if leaves(dir, path) {
			return i18n.Later("%s holds %.80q, which leaves the project: use a relative path inside it", e.name(), path)
		}
	}
	return nil
}

func (f file) checkNames() []string {
	var names []string
	for _, v := range f {
		if v.name != "" {
			names = append(names, v.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
