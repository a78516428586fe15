package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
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
	front, rest := frontMatter(body)
	p.Kind, p.Name, p.File, p.body = kindInstructions, s.short(path), path, body
	if p.rule && strings.Contains("\n"+front, "\npaths:") {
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
	fence, offset := "", 0
	for line := range strings.Lines(body) {
		switch bare := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
		default:
			each(line, offset)
		}
		offset += len(line)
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

func frontMatter(body string) (front, rest string) {
	first, after, _ := strings.Cut(body, "\n")
	if strings.TrimSpace(first) != "---" {
		return "", body
	}
	offset := 0
	for line := range strings.Lines(after) {
		if strings.TrimSpace(line) == "---" {
			return after[:offset], after[offset+len(line):]
		}
		offset += len(line)
	}
	return "", body
}

// frontField gives a top-level value of the front matter on one line.
func frontField(body, key string) string {
	front, _ := frontMatter(body)
	_, after, _ := strings.Cut("\n"+front, "\n"+key+":")
	var words []string
	for i, line := range strings.Split(after, "\n") {
		if i > 0 && strings.TrimSpace(line) != "" && line[0] != ' ' && line[0] != '\t' {
			break
		}
		if i > 0 || strings.Trim(line, " \r|>+-") != "" {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Trim(strings.Join(words, " "), `"'`)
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
