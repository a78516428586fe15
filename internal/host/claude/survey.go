package claude

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/i18n"
)

// maxImportDepth is how many imports in a row the client follows.
const maxImportDepth = 5

// A surveyor implements survey.Surveyor.
type surveyor struct {
	*survey.Survey
	config string // the client's folder
}

// Surveyor implements survey.Host.
func (h Host) Surveyor(s *survey.Survey) survey.Surveyor {
	file, _ := h.HookFile() // doctor reports a missing home
	return surveyor{s, filepath.Dir(file)}
}

func (s surveyor) AddInstructions() {
	s.addFile(filepath.Join(s.config, "CLAUDE.md"), survey.Part{Personal: true}, 0)
	s.addRules(filepath.Join(s.config, "rules"), survey.Part{Personal: true, Rule: true})
	for _, dir := range survey.FoldersDown("", s.Dir) {
		own := false
		for _, name := range []string{"CLAUDE.md", filepath.Join(".claude", "CLAUDE.md"), "CLAUDE.local.md"} {
			own = s.addFile(filepath.Join(dir, name), survey.Part{}, 0) || own
		}
		if !own {
			s.addFile(filepath.Join(dir, "AGENTS.md"), survey.Part{}, 0)
		}
		s.addRules(filepath.Join(dir, ".claude", "rules"), survey.Part{Rule: true})
	}
}

func (s surveyor) addRules(dir string, like survey.Part) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // most folders have none
		if strings.HasSuffix(name, ".md") {
			s.addFile(filepath.Join(dir, name), like, 0)
		}
		return nil
	})
}

// addFile adds an instruction file and those that it imports, and reports whether it was read.
func (s surveyor) addFile(path string, p survey.Part, depth int) bool {
	body, ok := s.ReadOnce(path)
	if !ok {
		return false
	}
	head, rest, _ := frontmatter.Split(body)
	fields, _ := frontmatter.Fields(head)
	p.Kind, p.Name, p.File, p.Body = survey.Instructions, s.ShortName(path), path, body
	if p.Rule && slices.ContainsFunc(fields, func(f frontmatter.Field) bool { return f.Key == "paths" }) {
		p.OnDemand, p.Note = len(rest), i18n.T("once a matching file is touched")
	} else {
		p.Bytes = len(rest)
	}
	s.Parts = append(s.Parts, p)
	if p.Bytes == 0 || depth == maxImportDepth {
		return true
	}
	for _, target := range survey.Imports(rest) {
		if inHome, ok := strings.CutPrefix(target, "~/"); ok {
			target = filepath.Join(s.User, inHome)
		} else if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		s.addFile(target, survey.Part{Personal: p.Personal, Note: i18n.F("imported by %s", p.Name)}, depth+1)
	}
	return true
}

func (s surveyor) AddExtensions() {
	s.addFolder(s.config, survey.Part{Personal: true})
	for _, dir := range survey.FoldersDown(s.Root, s.Dir) {
		s.addFolder(filepath.Join(dir, ".claude"), survey.Part{})
	}
	for _, p := range s.Plugins() {
		if p.Dir != "" {
			s.addFolder(p.Dir, survey.Part{Plugin: p.Name()})
		}
	}
}

func (s surveyor) addFolder(dir string, like survey.Part) {
	s.AddSkills(dir, like)
	for _, path := range survey.Children(filepath.Join(dir, "agents")) {
		body, ok := s.ReadOnce(path)
		if !ok || filepath.Ext(path) != ".md" {
			continue
		}
		if name := survey.FrontField(body, "name"); name != "" {
			s.list(survey.Listed(like, survey.Subagent, name, path, body, len(survey.FrontField(body, "description"))))
		}
	}
}

// AddSkills counts the files in commands/ as skills too.
func (s surveyor) AddSkills(dir string, like survey.Part) {
	for _, folder := range survey.Children(filepath.Join(dir, "skills")) {
		path := filepath.Join(folder, "SKILL.md")
		if body, ok := s.ReadOnce(path); ok {
			detail := len(survey.FrontField(body, "description")) + len(survey.FrontField(body, "when_to_use"))
			s.list(survey.Listed(like, survey.Skill, filepath.Base(folder), path, body, detail))
		}
	}
	for _, path := range survey.Children(filepath.Join(dir, "commands")) {
		if body, ok := s.ReadOnce(path); ok && filepath.Ext(path) == ".md" {
			name := strings.TrimSuffix(filepath.Base(path), ".md")
			s.list(survey.Listed(like, survey.Skill, name, path, body, len(survey.FrontField(body, "description"))))
		}
	}
}

// list adds a skill or a subagent, at no cost if the client leaves it out of its list.
func (s surveyor) list(p survey.Part) {
	if survey.FrontField(p.Body, "disable-model-invocation") == "true" {
		p.Bytes, p.Note = 0, i18n.T("only when you call it")
	} else if slices.ContainsFunc(s.Parts, func(o survey.Part) bool { return o.Kind == p.Kind && o.Name == p.Name }) {
		p.Bytes, p.Note = 0, i18n.T("its name is listed once")
	}
	s.Parts = append(s.Parts, p)
}

func (s surveyor) TranscriptFolders() []string { return []string{filepath.Join(s.config, "projects")} }

func (surveyor) MayUseSkill(line []byte) bool {
	has := func(s string) bool { return bytes.Contains(line, []byte(s)) }
	return has(`"Skill"`) || has("<command-name>") || has("skills") && has(`"tool_use"`)
}
