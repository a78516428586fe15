package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/markdown"
)

const (
	importDepth   = 5        // how many imports in a row Claude Code follows
	codexDocLimit = 32 << 10 // for all of a project's AGENTS.md together
)

func (s *survey) claudeInstructions() {
	s.instructions(filepath.Join(s.config, "CLAUDE.md"), Part{Personal: true}, 0)
	s.rules(filepath.Join(s.config, "rules"), Part{Personal: true, rule: true})
	for _, dir := range descent("", s.dir) {
		own := false
		for _, name := range []string{"CLAUDE.md", filepath.Join(".claude", "CLAUDE.md"), "CLAUDE.local.md"} {
			own = s.instructions(filepath.Join(dir, name), Part{}, 0) || own
		}
		if !own {
			s.instructions(filepath.Join(dir, "AGENTS.md"), Part{}, 0)
		}
		s.rules(filepath.Join(dir, ".claude", "rules"), Part{rule: true})
	}
}

func (s *survey) rules(dir string, like Part) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // most folders have none
		if strings.HasSuffix(name, ".md") {
			s.instructions(filepath.Join(dir, name), like, 0)
		}
		return nil
	})
}

// instructions measures a file of Claude Code's and the files that it imports.
func (s *survey) instructions(path string, p Part, depth int) bool {
	body, ok := s.once(path)
	if !ok {
		return false
	}
	head, rest, _ := frontmatter.Split(body)
	fields, _ := frontmatter.Fields(head)
	p.Kind, p.Name, p.File, p.body = kindInstructions, s.short(path), path, body
	if p.rule && slices.ContainsFunc(fields, func(f frontmatter.Field) bool { return f.Key == "paths" }) {
		p.OnDemand, p.Note = len(rest), i18n.T("once a matching file is touched")
	} else {
		p.Bytes = len(rest)
	}
	s.Parts = append(s.Parts, p)
	if p.Bytes == 0 || depth == importDepth {
		return true
	}
	for _, target := range imports(rest) {
		if inHome, ok := strings.CutPrefix(target, "~/"); ok {
			target = filepath.Join(s.user, inHome)
		} else if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		s.instructions(target, Part{Personal: p.Personal, Note: i18n.F("imported by %s", p.Name)}, depth+1)
	}
	return true
}

func (s *survey) codexInstructions() {
	left := codexDocLimit
	for _, file := range s.settingsFiles() {
		if limit := readHostSettings(file).DocLimit; limit != nil {
			left = max(0, *limit)
		}
	}
	for i, dir := range append([]string{s.config}, descent(s.root, s.dir)...) {
		for _, name := range []string{"AGENTS.override.md", "AGENTS.md"} {
			path := filepath.Join(dir, name)
			body, ok := readSmall(path)
			if !ok {
				continue
			}
			p := Part{Kind: kindInstructions, Name: s.short(path), File: path, Bytes: len(body), Personal: i == 0, body: body}
			if !p.Personal {
				if p.Bytes > left {
					p.Bytes, p.cut, p.Note = left, p.Bytes-left, i18n.T("Codex cuts off its end")
				}
				left -= p.Bytes
			}
			s.Parts = append(s.Parts, p)
			break
		}
	}
}

// short names a file from the project's root or the user's home.
func (s *survey) short(path string) string {
	if rel, err := filepath.Rel(s.root, path); err == nil && filepath.IsLocal(rel) && !sameFile(s.root, s.user) {
		return filepath.ToSlash(rel)
	}
	if rel, err := filepath.Rel(s.user, path); err == nil && filepath.IsLocal(rel) {
		return "~/" + filepath.ToSlash(rel)
	}
	return path
}

// prose calls each for every line of Markdown outside fenced code.
func prose(body string, each func(line string, offset int)) {
	offset := 0
	for _, line := range markdown.Read(body, markdown.StrictFences) {
		if line.Kind != markdown.Code {
			each(line.Raw, offset)
		}
		offset += len(line.Raw) + len("\n")
	}
}

// imports lists the paths of the @PATH words outside code.
func imports(body string) (paths []string) {
	prose(body, func(line string, _ int) {
		for i, span := range strings.Split(strings.ReplaceAll(line, `\ `, "\x00"), "`") {
			for word := range strings.FieldsSeq(span) {
				if path, ok := strings.CutPrefix(word, "@"); ok && i%2 == 0 {
					path, _, _ = strings.Cut(path, "#")
					paths = append(paths, strings.ReplaceAll(path, "\x00", " "))
				}
			}
		}
	})
	return paths
}

// frontField gives a top-level value of the front matter on one line.
func frontField(body, key string) string {
	head, _, _ := frontmatter.Split(body)
	fields, _ := frontmatter.Fields(head)
	for _, f := range fields {
		if f.Key == key {
			return strings.Join(strings.Fields(f.Text()), " ")
		}
	}
	return ""
}

// descent lists the folders from top, or the file system's root, down to dir.
func descent(top, dir string) []string {
	if parent := filepath.Dir(dir); dir != top && parent != dir {
		return append(descent(top, parent), dir)
	}
	return []string{dir}
}

func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a host skips what it cannot list, too
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// resolved follows links, if the path exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
