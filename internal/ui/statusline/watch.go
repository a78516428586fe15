package statusline

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/turn"
)

// holdsData is false for the empty log that SQLite makes for any reader.
func holdsData(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && (info.Size() > 0 || info.IsDir())
}

// sources lists belay's state, the config and the plans: all that the line is
// made from, but for the code. Some may not exist.
func sources(place project.Place) []string {
	home, root := place.Home, place.Repo.Root
	paths := []string{
		home.Path("belay.db"), home.Path("belay.db-wal"), home.Path("guard.jsonl"), home.Path("config.toml"),
		turn.WatchPath(place), filepath.Join(root, config.ProjectFile),
	}
	for _, folder := range []task.Folder{task.OpenFolder, task.DoneFolder, task.DroppedFolder} {
		_ = filepath.WalkDir(filepath.Join(root, string(folder)), func(path string, _ fs.DirEntry, _ error) error {
			paths = append(paths, path)
			return nil
		})
	}
	return paths
}
