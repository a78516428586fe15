package basecopy

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/project/git"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// environment returns the variables to override so that nothing in environ
// leads from the copy back to the working tree.
func (p *plan) environment(environ []string, copied *git.Repo) ([]string, error) {
	var env, pythonPath []string
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		moved := p.movedValue(name, value, copied)
		if name == "PYTHONPATH" && p.python {
			pythonPath = filepath.SplitList(moved)
		} else if moved != value {
			env = append(env, name+"="+moved)
		}
	}
	if !p.python {
		return env, nil
	}
	folder := filepath.Join(p.dir, "python")
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	var pairs [][2]string
	for _, mv := range p.moves {
		pairs = append(pairs, [2]string{mv.from, mv.to})
	}
	data, err := json.Marshal(pairs)
	if err != nil {
		return nil, err
	}
	// A JSON list of strings is also a Python literal.
	script := slices.Concat([]byte("MOVES = "), data, []byte("\n"), siteCustomize)
	env = append(env, "PYTHONPATH="+strings.Join(append([]string{folder}, pythonPath...), string(filepath.ListSeparator)))
	return env, os.WriteFile(filepath.Join(folder, "sitecustomize.py"), script, 0o600)
}

// movedValue returns what a variable must hold in the copy.
func (p *plan) movedValue(name, value string, copied *git.Repo) string {
	switch name {
	case "HOME", "USERPROFILE", "OLDPWD", "PWD", "BELAY_HOME", "TMPDIR", "TEMP", "TMP":
		return value
	case "GIT_DIR": // these four are set inside git hooks
		return copied.GitDir
	case "GIT_COMMON_DIR":
		return copied.CommonDir
	case "GIT_INDEX_FILE":
		return filepath.Join(copied.GitDir, "index")
	case "GIT_OBJECT_DIRECTORY":
		return filepath.Join(copied.CommonDir, "objects")
	}
	entries := filepath.SplitList(value)
	changed := false
	for i, entry := range entries {
		isRestOfURL := strings.HasPrefix(entry, "//")
		if moved, ok := p.moves.path(entry); ok && !isRestOfURL {
			entries[i], changed = moved, true
		}
	}
	if changed {
		value = strings.Join(entries, string(filepath.ListSeparator))
	}
	return string(p.moves.repoint([]byte(value)))
}
