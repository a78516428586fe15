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

// inventory records what each file of the copy was made from and how it was left.
type inventory struct {
	Moves string
	Files map[string]string   // those that stay between runs
	Lent  map[string]lentFile // the others
}

// A lentFile is written anew for each run. While its source is the same it gets the
// same time, so that tools such as cargo do not build it again.
type lentFile struct {
	Version string
	Written int64
}

const inventoryFile = "ledger.json"

// readInventory returns an empty inventory in place of one that is damaged, or that
// does not tell lent files from the rest.
func readInventory(dir string) (last inventory) {
	data, err := os.ReadFile(filepath.Join(dir, inventoryFile))
	if err != nil || json.Unmarshal(data, &last) != nil || last.Lent == nil {
		return inventory{}
	}
	return last
}

// add records the file that was just written at path.
func (next inventory) add(key, path string, it *item, last inventory) error {
	if was, ok := last.Lent[key]; ok && it.isLent() && was.Version == it.version {
		next.Lent[key] = was
		return os.Chtimes(path, time.Time{}, time.Unix(0, was.Written))
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if it.isLent() {
		next.Lent[key] = lentFile{it.version, info.ModTime().UnixNano()}
	} else {
		next.Files[key] = record(it, info)
	}
	return nil
}

func record(it *item, info fs.FileInfo) string { return it.version + " " + stamp(info) }

// sync makes the disk match the plan.
func (p *plan) sync(ctx context.Context, s *git.Store, t git.Tree) error {
	next := inventory{fmt.Sprintf("%q", p.moves), make(map[string]string, len(p.items)), map[string]lentFile{}}
	last := readInventory(p.dir)
	if last.Moves != next.Moves {
		last = inventory{}
	}
	if err := p.prune(p.base, last.Files, next.Files); err != nil {
		return err
	}
	for folder := range p.folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	var missing []string
	for path := range p.items {
		if next.Files[p.key(path)] == "" {
			missing = append(missing, path)
		}
	}
	written, err := p.writeAll(ctx, s, t, missing)
	if err != nil || len(written) == 0 {
		return err
	}
	for _, path := range written {
		if !p.items[path].installed {
			if err := p.moves.repointFile(path); err != nil {
				return err
			}
		}
		if err := next.add(p.key(path), path, p.items[path], last); err != nil {
			return err
		}
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	// File times advance in ticks. Wait for one, so that any later write changes a stamp.
	time.Sleep(10 * time.Millisecond)
	return os.WriteFile(filepath.Join(p.dir, inventoryFile), data, 0o600)
}

// writeAll creates the items at paths, and returns the paths that it wrote. It
// skips a borrowed file that has gone or cannot be read.
func (p *plan) writeAll(ctx context.Context, s *git.Store, t git.Tree, paths []string) ([]string, error) {
	var written []string
	var fromGit []*trackedFile
	for _, path := range paths {
		it := p.items[path]
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if it.tracked != nil {
			if it.from == "" || !copyUnchanged(it, path) {
				p.items[path] = it.tracked.checkedOut()
				fromGit = append(fromGit, it.tracked)
			}
			written = append(written, path)
			continue
		}
		err := p.write(path, it)
		unreadable := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
		switch {
		case err == nil:
			written = append(written, path)
		case unreadable && it.link == "":
			p.skip(it.from)
		default:
			return nil, err
		}
	}
	return written, p.checkOut(ctx, s, t, fromGit)
}

// key names a path in the inventory, in a form that JSON keeps byte for byte.
func (p *plan) key(path string) string { return keyUnder(p.base, path) }

func keyUnder(base, path string) string { return strconv.Quote(path[len(base):]) }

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

// isCargoOutput recognises the one kind of build output that stays: it is costly to
// make, and cargo rebuilds whatever depends on a newer or missing file.
func (p *plan) isCargoOutput(folder string) bool {
	planned := p.folders[folder] || p.items[folder] != nil
	if filepath.Base(folder) != "target" || planned {
		return false
	}
	return p.items[filepath.Join(folder, "..", "Cargo.toml")] != nil && exists(folder, "CACHEDIR.TAG")
}

// write creates a link or a borrowed file at path, where nothing exists yet.
func (p *plan) write(path string, it *item) error {
	if it.link != "" {
		return os.Symlink(it.link, path)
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
	// The umask may have taken bits away. A file system without modes may refuse.
	_ = out.Chmod(perm)
	return errors.Join(err, out.Close())
}
