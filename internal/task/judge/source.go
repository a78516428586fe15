package judge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

const maxFileBytes = 512 << 10

// Why a file cannot be sent, where the fault is the plan's or the work's.
var (
	errAbsent = errors.New("is not a file of the project, or git ignores it")
	errLink   = errors.New("is a link; name the file itself")
)

// A Source is a snapshot, and the only way by which a file reaches a question.
type Source struct {
	root    string
	trees   *git.Store
	tree    git.Tree
	files   *git.TreeFS
	entries map[string]git.Entry
}

// OpenSource opens a snapshot for reading. The caller closes it.
func OpenSource(ctx context.Context, repo *git.Repo, trees *git.Store, tree git.Tree) (s *Source, err error) {
	s = &Source{root: repo.Root, trees: trees, tree: tree}
	all, err := trees.Entries(ctx, tree)
	if err != nil {
		return nil, err
	}
	s.entries = maps.Clone(all)
	// A snapshot holds a tracked file even if an ignore rule names it.
	ignored, err := repo.Ask(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for file := range strings.SplitSeq(ignored, "\x00") {
		delete(s.entries, file)
	}
	s.files, err = trees.FS(ctx, tree)
	return s, err
}

// Close ends the reading.
func (s *Source) Close() error { return s.files.Close() }

// read returns a file's text, not yet masked. The error completes a sentence about the file.
func (s *Source) read(file string) (string, error) {
	switch entry, ok := s.entries[file]; {
	case !ok:
		return "", errAbsent
	case entry.IsLink():
		return "", errLink
	case secret.IsSecretPath(file):
		return "", errors.New("is named like a file of secrets, so it is never sent")
	}
	data, err := s.files.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return asText(data)
}

func asText(data []byte) (string, error) {
	if len(data) > maxFileBytes || git.IsStub(data) {
		return "", errors.New("is too large to send")
	}
	content := text.Decode(data)
	if strings.Contains(content, "\x00") || bytes.HasPrefix(data, []byte("%PDF")) {
		return "", errors.New("is not text")
	}
	return content, nil
}

func (s *Source) length(file string) int {
	content, _ := s.read(file) // a file that cannot be sent has no lines
	return len(lines(content))
}

func lines(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}

// mask hides secrets in a whole file, where one that spans lines can still be
// recognised, and leaves every line its number.
func mask(content string) string {
	var out strings.Builder
	at := 0
	for _, m := range secret.Find(content) {
		out.WriteString(content[at:m.Start] + secret.Masked +
			strings.Repeat("\n", strings.Count(content[m.Start:m.End], "\n")))
		at = m.End
	}
	return out.String() + content[at:]
}

func numbered(content string) string {
	var out strings.Builder
	for i, line := range lines(mask(content)) {
		fmt.Fprintf(&out, "%d  %s\n", i+1, line)
	}
	return out.String()
}

// isNoise reports whether a file is belay's own or a tool's output, which would crowd out the code.
func isNoise(file string) bool {
	name := path.Base(file)
	lockFile := name == "go.sum" || strings.HasSuffix(name, ".lock") || strings.Contains(name, "-lock.")
	vendored := strings.Contains("/"+file, "/vendor/") || strings.Contains("/"+file, "/node_modules/")
	return strings.HasPrefix(file, ".belay/") || lockFile || vendored || strings.Contains(name, ".min.")
}

// An edit is one changed file, masked.
type edit struct {
	file, now string
	patch     string   // with the new side's line numbers
	touched   []int    // the lines of now that are new, or follow a removal
	removed   []string // the lines that are gone
}

// A change is what may be sent of the difference from a base.
type change struct {
	edits    []edit
	withheld int
}

func (s *Source) since(ctx context.Context, base git.Tree) (c change, err error) {
	changes, err := s.trees.Diff(ctx, base, s.tree)
	if err != nil {
		return c, err
	}
	before, err := s.trees.Entries(ctx, base)
	if err != nil {
		return c, err
	}
	size := 0
	for _, ch := range changes {
		if isNoise(ch.Path) {
			continue
		}
		// A file also leaves a snapshot by becoming ignored, so its content is never shown.
		if _, err := os.Lstat(filepath.Join(s.root, ch.Path)); ch.Kind == 'D' && err != nil && !secret.IsSecretPath(ch.Path) {
			c.edits = append(c.edits, edit{file: ch.Path, patch: "(deleted)\n"})
			continue
		}
		now, err := s.read(ch.Path)
		if err != nil || secret.IsSecretPath(ch.From) || size > maxBytes {
			c.withheld++
			continue
		}
		old := ""
		if ch.Old != "" && !before[cmp.Or(ch.From, ch.Path)].IsLink() {
			blobs, err := s.trees.Blobs(ctx, ch.Old)
			if err != nil {
				return c, err
			}
			old, _ = asText(blobs[ch.Old]) // then the file is shown as new
		}
		e := compare(ch.Path, mask(old), mask(now))
		if ch.From != "" {
			e.patch = "(renamed from " + ch.From + ")\n" + e.patch
		}
		size += len(e.patch)
		if e.patch != "" {
			c.edits = append(c.edits, e)
		}
	}
	return c, nil
}

func compare(file, old, now string) edit {
	e := edit{file: file, now: now}
	var out strings.Builder
	at := 0
	for _, line := range lines(udiff.Unified("a", "b", old, now)) {
		switch {
		case strings.HasPrefix(line, "@@ "):
			_, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(after, "%d", &at) // udiff wrote the number
			out.WriteString("...\n")
		case out.Len() == 0 || strings.HasPrefix(line, `\`): // the header, or "No newline at end of file"
		case strings.HasPrefix(line, "-"):
			e.touched, e.removed = append(e.touched, at), append(e.removed, line[1:])
			out.WriteString(line + "\n")
		default:
			if strings.HasPrefix(line, "+") {
				e.touched = append(e.touched, at)
			}
			fmt.Fprintf(&out, "%d %s\n", at, line)
			at++
		}
	}
	e.patch = out.String()
	return e
}
