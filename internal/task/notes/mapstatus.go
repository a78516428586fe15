package notes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/text"
)

// The states of a Part.
const (
	Current   = "current"
	Stale     = "stale"
	Unstamped = "unstamped"
	StartOver = "start over" // its commit is no ancestor of HEAD, so a diff would mislead
)

// A Part is one file of the map, and how it stands.
type Part struct {
	Name        string   `json:"name"`
	File        string   `json:"file"`
	State       string   `json:"state"`
	Commit      string   `json:"commit,omitempty"`
	Covers      []string `json:"covers,omitempty"`      // none means every file
	Changed     []string `json:"changed,omitempty"`     // in commits since
	Uncommitted []string `json:"uncommitted,omitempty"` // a stamp covers only commits, so State ignores these
}

// MapStatus says which parts of the map are out of date, and which files no part covers.
type MapStatus struct {
	Parts     []Part   `json:"parts"`
	Uncovered []string `json:"uncovered"`
}

// Map compares each part with what has changed since its commit.
func (b *Book) Map(ctx context.Context) (MapStatus, error) {
	s := MapStatus{Parts: []Part{}, Uncovered: []string{}}
	files, err := b.list(MapFolder)
	if err != nil || len(files) == 0 {
		return s, err
	}
	all, err := b.files(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return s, err
	}
	dirty, err := b.uncommitted(ctx)
	if err != nil {
		return s, err
	}
	for _, file := range files {
		content, err := b.read(file)
		if err != nil {
			return s, err
		}
		p := parsePage(content)
		part := Part{Name: stem(file), File: file, Commit: p.get("commit"), Covers: globs(p.values("covers"))}
		if err := b.compare(ctx, &part); err != nil {
			return s, err
		}
		part.Uncommitted = covered(part.Covers, dirty)
		all = slices.DeleteFunc(all, func(file string) bool { return len(covered(part.Covers, []string{file})) > 0 })
		s.Parts = append(s.Parts, part)
	}
	s.Uncovered = all
	return s, nil
}

// globs also reads a list that was typed without brackets, as a, b.
func globs(values []string) []string {
	if len(values) != 1 || !strings.Contains(values[0], ", ") {
		return values
	}
	values = frontmatter.SplitList(values[0])
	for i, value := range values {
		values[i] = frontmatter.Unquote(value)
	}
	return slices.DeleteFunc(values, func(glob string) bool { return glob == "" })
}

func (b *Book) uncommitted(ctx context.Context) (files []string, err error) {
	entries, err := b.files(ctx, "--no-optional-locks", "status", "--porcelain=v1", "-z", "--no-renames",
		"--untracked-files=all")
	for _, entry := range entries {
		if file := entry[min(len(entry), len("XY ")):]; !strings.HasPrefix(file, ".belay/") {
			files = append(files, file)
		}
	}
	return files, err
}

func (b *Book) compare(ctx context.Context, part *Part) error {
	part.State = Unstamped
	if part.Commit == "" {
		return nil
	}
	part.State = StartOver
	commit, err := b.place.Repo.Resolve(ctx, part.Commit)
	if err != nil || strings.Trim(fold(part.Commit), "0123456789abcdef") != "" {
		return ctx.Err() // this clone lacks the commit, or it is a name such as a branch, which can move
	}
	beyond, err := b.place.Repo.Ask(ctx, "rev-list", "-n1", commit, "^HEAD", "--")
	if err != nil || strings.TrimSpace(beyond) != "" {
		return err
	}
	changed, err := b.files(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, "HEAD", "--")
	part.State, part.Changed = Current, covered(part.Covers, changed)
	if len(part.Changed) > 0 {
		part.State = Stale
	}
	return err
}

func (s MapStatus) String() string {
	if len(s.Parts) == 0 {
		return "There is no map yet. Write " + MapFolder + "/PART.md for each part, then stamp it."
	}
	var lines []string
	for _, p := range s.Parts {
		line, commit := p.Name+": "+p.State, p.Commit[:min(len(p.Commit), 12)]
		switch p.State {
		case Stale:
			line += "; since " + commit + ", " + listFiles(p.Changed)
		case StartOver:
			line += "; its stamp " + commit + " is no ancestor of HEAD in this clone"
		case Unstamped:
			line += "; check it against the code, then stamp it"
		}
		if len(p.Uncommitted) > 0 {
			line += "; not yet committed, " + listFiles(p.Uncommitted)
		}
		lines = append(lines, text.Line(line))
	}
	if len(s.Uncovered) > 0 {
		lines = append(lines, text.Line("No part covers "+listFiles(s.Uncovered)))
	}
	return strings.Join(lines, "\n")
}

func listFiles(files []string) string {
	const maxNamed = 20
	said := text.Count(len(files), "file") + ": " + strings.Join(files[:min(len(files), maxNamed)], ", ")
	if len(files) > maxNamed {
		said += fmt.Sprintf(" and %d more", len(files)-maxNamed)
	}
	return said
}
