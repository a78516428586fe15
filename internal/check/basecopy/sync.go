package basecopy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/belay/belay/internal/project/git"
)

// stamp is the stat data that any change to a file alters.
func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%x.%x.%x.%x", uint32(info.Mode()), info.Size(), info.ModTime().UnixNano(), changeTime(info))
}

// ledger records what each file of the copy was made from and how it was left.
type ledger struct {
	Moves string
	Files map[string]string
}

func record(it *item, info fs.FileInfo) string { return it.version + " " + stamp(info) }

// sync makes the disk match the plan.
func (p *plan) sync(ctx context.Context, s *git.Store, t git.Tree) error {
	file := filepath.Join(p.dir, "ledger.json")
	next := ledger{Moves: fmt.Sprint(p.moves), Files: make(map[string]string, len(p.items))}
	var last ledger
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &last) != nil || last.Moves != next.Moves {
		last = ledger{}
	}
	if err := p.prune(p.base, last.Files, next.Files); err != nil {
		return err
	}
	for folder := range p.folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	var names, missing []string
	for path, it := range p.items {
		if next.Files[p.key(path)] == "" {
			missing = append(missing, path)
			if it.name != "" {
				names = append(names, it.name)
			}
		}
	}
	if err := s.CheckoutPaths(ctx, t, p.root, names); err != nil {
		return err
	}
	for _, path := range missing {
		it := p.items[path]
		err := errors.Join(ctx.Err(), p.write(path, it))
		if it.from != "" && it.link == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
			p.skip(it.from)
			continue
		} else if err != nil {
			return err
		}
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		next.Files[p.key(path)] = record(it, info)
	}
	if len(missing) == 0 {
		return nil
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	// File times advance in ticks. Once one has passed, a write must show.
	time.Sleep(10 * time.Millisecond)
	return os.WriteFile(file, data, 0o600)
}

// key names a path in the ledger, in a form that JSON keeps byte for byte.
func (p *plan) key(path string) string { return strconv.Quote(path[len(p.base):]) }

// prune removes all at path that is not planned or not as it was left, and
// notes in kept what remains. It follows no link.
func (p *plan) prune(path string, last, kept map[string]string) error {
	info, err := os.Lstat(path)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	if !info.IsDir() {
		if it, key := p.items[path], p.key(path); it != nil && last[key] == record(it, info) {
			kept[key] = last[key]
			return nil
		}
		return os.Remove(path)
	}
	if p.isCargoOutput(path) {
		return nil
	}
	if info.Mode().Perm()&0o700 != 0o700 {
		if err := os.Chmod(path, 0o755); err != nil {
			return err
		}
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := p.prune(filepath.Join(path, child.Name()), last, kept); err != nil {
			return err
		}
	}
	if p.folders[path] {
		return nil
	}
	return os.Remove(path)
}

// isCargoOutput knows the one kind of build output that stays: it is costly to
// make, and cargo rebuilds whatever depends on a newer or missing file.
func (p *plan) isCargoOutput(folder string) bool {
	return filepath.Base(folder) == "target" && !p.folders[folder] && p.items[folder] == nil &&
		p.items[filepath.Join(folder, "..", "Cargo.toml")] != nil && exists(folder, "CACHEDIR.TAG")
}

// write creates a planned link or copied file where there is none.
func (p *plan) write(path string, it *item) error {
	if it.link != "" {
		return os.Symlink(it.link, path)
	}
	if it.from == "" {
		return nil
	}
	const maxScript = 1 << 20
	if it.installed && it.info.Size() < maxScript && namesPaths(it.from) {
		data, err := os.ReadFile(it.from)
		if err != nil {
			return err
		}
		return os.WriteFile(path, p.moves.script(data), it.info.Mode().Perm())
	}
	if err := cloneFile(it.from, path, it.info.Mode().Perm()); err != nil || !it.installed {
		return err
	}
	// Python's compiled files stay valid only beside sources of the same time.
	return os.Chtimes(path, time.Time{}, it.info.ModTime())
}

// copyFile copies by copy_file_range on Linux, which shares the blocks on file
// systems that can.
func copyFile(from, to string, perm fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
