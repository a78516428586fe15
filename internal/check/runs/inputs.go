package runs

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/affected"
	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

// This file follows the inputs of a run that no snapshot shows: ignored files, files outside the
// project, line ends that git converts, and the environment.

// sizeOnly begins the stamp of a tracked file. Its content is in the snapshot, but for its line ends.
const sizeOnly = "size "

// stamp notes in a run's record how those inputs stand now.
func (m Maker) stamp(ctx context.Context, ran *compare.Run) error {
	record := ran.Footprints
	ignored, err := m.ignoredInputs(ctx)
	if err != nil {
		return err
	}
	record.Stamps, record.Env = map[string]string{}, m.variables()
	for _, name := range ignored {
		record.Stamps[name] = m.stampOf(name, false)
	}
	if len(record.Keys) == 0 {
		return nil
	}
	files, err := m.Memo.tree(ctx, m.Trees, ran.Tree)
	if err != nil {
		return err
	}
	for _, key := range record.Keys {
		if _, done := record.Stamps[key.Path]; done || key.Path == "" {
			continue
		}
		_, tracked := slices.BinarySearch(files.Files(), key.Path)
		switch {
		case tracked && key.Kind == footprint.File && !ran.InCopy:
			record.Stamps[key.Path] = m.stampOf(key.Path, true)
		case !tracked && key.Path != "." && !footprint.HasFolder(files, key.Path):
			record.Stamps[key.Path] = m.stampOf(key.Path, false)
		}
	}
	return nil
}

func (m Maker) stampOf(name string, tracked bool) string {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(m.Project.Repo.Root, name)
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return footprint.Absent
	case tracked:
		return fmt.Sprint(sizeOnly, info.Size())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// ignoredInputs lists the ignored files that are neither dependencies nor output.
func (m Maker) ignoredInputs(ctx context.Context) ([]string, error) {
	return m.Memo.ignored(func() ([]string, error) { return basecopy.Inputs(ctx, m.Project.Repo, m.Trees) })
}

// unrecorded lists the inputs that differ from a record's stamps, other than the files of a known change.
func (m Maker) unrecorded(
	ctx context.Context, record *footprint.Record, known []footprint.Changed, inPlace bool,
) (changed []footprint.Changed, err error) {
	inChange := map[string]bool{}
	for _, file := range known {
		inChange[file.Path] = true
	}
	for _, name := range slices.Sorted(maps.Keys(record.Stamps)) {
		was := record.Stamps[name]
		tracked := strings.HasPrefix(was, sizeOnly)
		if inChange[name] || tracked && !inPlace {
			continue
		}
		if now := m.stampOf(name, tracked); now != was {
			changed = append(changed,
				footprint.Changed{Path: name, Added: was == footprint.Absent, Removed: now == footprint.Absent})
		}
	}
	for _, name := range m.Rewritten {
		if _, stamped := record.Stamps[name]; !stamped && inPlace {
			changed = append(changed, footprint.Changed{Path: name})
		}
	}
	ignored, err := m.ignoredInputs(ctx)
	for _, name := range ignored {
		if _, stamped := record.Stamps[name]; !stamped {
			changed = append(changed, footprint.Changed{Path: name, Added: true})
		}
	}
	return changed, err
}

// variables gives a digest of each variable, too short to tell a secret by. The toolchain's
// fingerprint stands for PATH.
func (m Maker) variables() map[string]string {
	digests := map[string]string{}
	for _, pair := range m.Env {
		name, _, _ := strings.Cut(pair, "=")
		if !changesByItself(name) && name != "" && !strings.EqualFold(name, "PATH") {
			digests[name] = approval.Hash(m.Project.Worktree(), pair)[:4]
		}
	}
	return digests
}

func changesByItself(variable string) bool {
	return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, variable)
}

// changedVariable names a variable that differs from a record's, if a runtime reads it or the project names it.
func (m Maker) changedVariable(ctx context.Context, record *footprint.Record, tree git.Tree) (string, error) {
	now := m.variables()
	all := maps.Clone(now)
	maps.Copy(all, record.Env)
	changed := list.Filter(slices.Sorted(maps.Keys(all)), func(name string) bool { return now[name] != record.Env[name] })
	if i := slices.IndexFunc(changed, runtimesRead); i >= 0 {
		return changed[i], nil
	}
	for mention, err := range m.Trees.Mentions(ctx, tree, changed) {
		if err != nil || !affected.IsAside(mention.File) {
			return mention.Word, err
		}
	}
	return "", nil
}

func runtimesRead(variable string) bool {
	return slices.Contains([]string{"TZ", "LANG", "LC_ALL", "CI", "VIRTUAL_ENV", "PYTHONPATH", "PYTHONHASHSEED",
		"PYTHONWARNINGS", "PYTHONOPTIMIZE", "DJANGO_SETTINGS_MODULE", "NODE_ENV", "NODE_PATH", "GOOS", "GOARCH", "GODEBUG",
		"GOWORK", "RUSTFLAGS", "RAILS_ENV"}, variable)
}
