package importer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// ErrOtherFormat means that a path is a file of none of the old tools.
var ErrOtherFormat = errors.New("not a format of forge, gbc, floop or forgen")

// Read makes the plan for a path, with dir as the current project. It imports nothing.
func Read(ctx context.Context, p *project.Project, dir, path string) (*Plan, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(ctx, p, dir)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		err = plan.readFolder(path)
	} else {
		err = plan.readFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return plan, plan.settle()
}

type reader func(*Plan, *source)

func readerByName(name string) reader {
	switch strings.ToLower(name) {
	case ".forge":
		return (*Plan).forge
	case ".gbc":
		return (*Plan).gbc
	case ".planning":
		return (*Plan).floop
	case ".forgen":
		return (*Plan).forgen
	}
	return nil
}

// readerByContent recognises by its files a tool's folder that was renamed, or a part of one.
func readerByContent(folder string) reader {
	has := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			found, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are valid
			return len(found) > 0
		})
	}
	switch {
	case has("forge-profile.json", "me/forge-profile.json", "rules/*-*-*-*-*.json", "me/rules/*.json",
		"behavior/*-*-*-*-*.json"),
		filepath.Base(folder) == "me" && has("rules", "solutions"):
		return (*Plan).forgen
	case has("defers.json", "spec.archive"):
		return (*Plan).gbc
	case has("gate-cmd", "loop-state.json"):
		return (*Plan).floop
	case has("done/*/STATUS.md", "executed/*/STATUS.md"), strings.Contains(filepath.ToSlash(folder), "/.forge/branch/"):
		return (*Plan).forge
	}
	return nil
}

func (plan *Plan) readFolder(folder string) error {
	if read := readerByName(filepath.Base(folder)); read != nil {
		return plan.readTool(folder, read)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	holdsTools := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return readerByName(e.Name()) != nil })
	if read := readerByContent(folder); read != nil && !holdsTools {
		return plan.readTool(folder, read)
	}
	for _, entry := range entries {
		name := entry.Name()
		read, isArchive := readerByName(name), strings.HasPrefix(name, "forgen-") && strings.HasSuffix(name, ".tar.gz")
		var err error
		switch {
		case read != nil && entry.IsDir():
			err = plan.readTool(filepath.Join(folder, name), read)
		case isArchive && entry.Type().IsRegular():
			err = plan.readFile(filepath.Join(folder, name))
		case read != nil || isArchive:
			plan.Files = append(plan.Files, &File{Path: name, Fate: LeftOut, Why: notPlain})
		case holdsTools && name == "CONTEXT-MAP.md":
			plan.Files = append(plan.Files,
				&File{Path: name, Fate: LeftOut, Why: "the glossaries that it links outside .forge are not read"})
		}
		if err != nil {
			plan.Files = append(plan.Files, &File{Path: name, Fate: Unreadable, Why: err.Error()})
		}
	}
	if len(plan.Files) == 0 {
		return errors.New("holds nothing to import: name a .forge, .gbc, .planning or .forgen folder, the folder above " +
			"one, forgen's archive, or a file of JSON lines")
	}
	return nil
}

func (plan *Plan) readTool(folder string, read reader) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	defer root.Close()
	s, err := walk(filepath.Base(folder), root.FS())
	if err == nil {
		read(plan, s)
		plan.Files = append(plan.Files, s.files...)
	}
	return err
}

func (plan *Plan) readFile(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ErrOtherFormat // a pipe can be read only once
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	in := bufio.NewReader(file)
	head, _ := in.Peek(1024) // a shorter file gives what it has
	s := newSource("")
	switch {
	case isGzip(head):
		if s, err = unpack(filepath.Base(path), in); err != nil {
			return err
		}
		plan.forgen(s)
	case isBundle(text.Decode(head)):
		plan.bundle(s.add(filepath.Base(path), func() ([]byte, error) { return readAtMost(in, maxTotalBytes) }))
	default:
		return ErrOtherFormat
	}
	plan.Files = append(plan.Files, s.files...)
	return nil
}
