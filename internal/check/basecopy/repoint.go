package basecopy

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxRepointed is the size up to which a text file has its paths pointed at the copy.
const maxRepointed = 1 << 20

// repointFile makes the text file at path, if it is one, name the copies in place of the originals.
func (m moves) repointFile(path string) error {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxRepointed {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return err
	}
	moved := m.repoint(data)
	if bytes.Equal(moved, data) {
		return nil
	}
	// The file may be read-only.
	return errors.Join(os.Remove(path), os.WriteFile(path, moved, 0o600), os.Chmod(path, info.Mode().Perm()))
}

// repoint rewrites the moved paths in a text, however it spells them.
func (m moves) repoint(data []byte) []byte {
	var used moves
	for _, mv := range m {
		for _, spelled := range mv.spellings(data) {
			if bytes.Contains(data, []byte(spelled.from)) {
				used.add(spelled.from, spelled.to)
			}
		}
	}
	if len(used) == 0 {
		return data
	}
	return used.text(data)
}

// spellings returns the move in the forms that data may have it in.
func (mv move) spellings(data []byte) []move {
	inURL := func(path string) string { return (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() }
	inString := func(path string) string { return strings.ReplaceAll(path, `\`, `\\`) }
	name := filepath.Base(mv.from)
	if !bytes.Contains(data, []byte(name)) && !bytes.Contains(data, []byte(inURL(name))) {
		return nil
	}
	all := mv.aliases(data)
	for _, plain := range mv.unmistakable() {
		all = append(all, plain)
		for _, spell := range []func(string) string{filepath.ToSlash, inURL, inString} {
			if from := spell(plain.from); from != plain.from {
				all = append(all, move{from, spell(plain.to)})
			}
		}
	}
	return all
}

// unmistakable returns the move itself, unless its folder has a name such as /app,
// which may as well be part of a web address. Then only paths to its entries count.
func (mv move) unmistakable() (all []move) {
	if filepath.Dir(mv.from) != "/" {
		return []move{mv}
	}
	entries, _ := os.ReadDir(mv.from)
	for _, entry := range entries {
		all = append(all, move{filepath.Join(mv.from, entry.Name()), filepath.Join(mv.to, entry.Name())})
	}
	return all
}

// aliases finds the paths in data that lead to the moved folder from the home folder or through a link.
func (mv move) aliases(data []byte) (all []move) {
	home, _ := os.UserHomeDir()
	fromHome := strings.NewReplacer("~/", home+"/", "$HOME/", home+"/", "${HOME}/", home+"/")
	name, seen := []byte("/"+filepath.Base(mv.from)), []string{mv.from}
	const maxPath, maxTried = 256, 100
	for end := 0; len(seen) < maxTried; {
		at := bytes.Index(data[end:], name)
		if at < 0 {
			break
		}
		end += at + len(name)
		word := data[max(0, end-maxPath):end]
		path := string(word[bytes.LastIndexAny(word, " \t\r\n\"'`=:,;<>()[]")+1:])
		if rest := strings.TrimLeft(path, "/"); strings.HasPrefix(rest, "$") {
			path = rest // as in sqlite:///$HOME/x
		} else if rest != path {
			path = "/" + rest
		}
		if full := fromHome.Replace(path); filepath.IsAbs(full) && !slices.Contains(seen, path) {
			if seen = append(seen, path); realPath(full) == mv.from {
				all = append(all, move{path, mv.to})
			}
		}
	}
	return all
}
