package codex

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/i18n"
)

// maxProjectDocs is how many bytes Codex reads, by default, of all of a project's AGENTS.md together.
const maxProjectDocs = 32 << 10

// A surveyor implements survey.Surveyor.
type surveyor struct {
	*survey.Survey
	config string // the client's folder
}

// Surveyor implements survey.Host.
func (Host) Surveyor(s *survey.Survey) survey.Surveyor {
	config, _ := inHome("") // doctor reports a missing home
	return surveyor{s, config}
}

// layers lists the user's and the project's file of a name, weakest first.
func (s surveyor) layers(name string) []string {
	return survey.Layers(filepath.Join(s.config, name), filepath.Join(s.Root, ".codex", name))
}

// A configLayer is the part of one config.toml that adds to a session.
type configLayer struct {
	Servers  map[string]survey.ServerEntry `toml:"mcp_servers"`
	Plugins  map[string]struct{ Enabled *bool }
	DocLimit *int `toml:"project_doc_max_bytes"`
	file     string
}

func (s surveyor) configLayers() (layers []configLayer) {
	for _, file := range s.layers("config.toml") {
		layer := configLayer{file: file}
		body, _ := survey.Read(file)
		_ = toml.Unmarshal([]byte(body), &layer) // doctor reports a broken file
		layers = append(layers, layer)
	}
	return layers
}

func (s surveyor) AddInstructions() {
	left := maxProjectDocs
	for _, layer := range s.configLayers() {
		if layer.DocLimit != nil {
			left = max(0, *layer.DocLimit)
		}
	}
	if p, ok := s.instructionsIn(s.config); ok {
		p.Personal = true
		s.Parts = append(s.Parts, p)
	}
	for _, dir := range survey.FoldersDown(s.Root, s.Dir) {
		p, ok := s.instructionsIn(dir)
		if !ok {
			continue
		}
		if p.Bytes > left {
			p.Bytes, p.Cut, p.Note = left, p.Bytes-left, i18n.T("Codex cuts off its end")
		}
		left -= p.Bytes
		s.Parts = append(s.Parts, p)
	}
}

// instructionsIn finds the one file that Codex reads in a folder.
func (s surveyor) instructionsIn(dir string) (survey.Part, bool) {
	for _, name := range []string{"AGENTS.override.md", "AGENTS.md"} {
		path := filepath.Join(dir, name)
		if body, ok := survey.Read(path); ok {
			p := survey.Part{Kind: survey.Instructions, Name: s.ShortName(path), File: path, Bytes: len(body), Body: body}
			return p, true
		}
	}
	return survey.Part{}, false
}

func (s surveyor) AddExtensions() {
	s.addFolder(s.config, survey.Part{Personal: true})
	s.AddSkills(filepath.Join(s.User, ".agents"), survey.Part{Personal: true})
	for _, dir := range survey.FoldersDown(s.Root, s.Dir) {
		s.addFolder(filepath.Join(dir, ".codex"), survey.Part{})
		s.AddSkills(filepath.Join(dir, ".agents"), survey.Part{})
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
		if !ok || filepath.Ext(path) != ".toml" {
			continue
		}
		var card struct{ Name, Description string }
		if toml.Unmarshal([]byte(body), &card) == nil && card.Name != "" {
			s.Parts = append(s.Parts, survey.Listed(like, survey.Subagent, card.Name, path, body, len(card.Description)))
		}
	}
}

// AddSkills counts each skill's path, which Codex lists beside its name.
func (s surveyor) AddSkills(dir string, like survey.Part) {
	for _, folder := range survey.Children(filepath.Join(dir, "skills")) {
		path := filepath.Join(folder, "SKILL.md")
		if body, ok := s.ReadOnce(path); ok {
			s.Parts = append(s.Parts, survey.Listed(like, survey.Skill, filepath.Base(folder), path, body, len(path)))
		}
	}
}

func (s surveyor) Servers() []survey.Server {
	set := survey.ServersOf(s.Plugins())
	for _, layer := range s.configLayers() {
		set.Add(layer.file, "", layer.Servers)
	}
	return set.Sorted()
}

func (s surveyor) Plugins() []survey.Plugin {
	on := map[string]string{}
	for _, layer := range s.configLayers() {
		for key, plugin := range layer.Plugins {
			if plugin.Enabled == nil || *plugin.Enabled {
				on[key] = layer.file
			} else {
				delete(on, key)
			}
		}
	}
	return survey.CachedPlugins(on, filepath.Join(s.config, "plugins", "cache"))
}

func (s surveyor) HookFiles() []string { return s.layers("hooks.json") }

func (s surveyor) TranscriptFolders() []string {
	return []string{filepath.Join(s.config, "sessions"), filepath.Join(s.config, "archived_sessions")}
}

func (surveyor) MayUseSkill(line []byte) bool {
	has := func(s string) bool { return bytes.Contains(line, []byte(s)) }
	return has("<skill>") || has("skills") && has(`_call"`)
}

// SwitchPlugin implements survey.Host.
func (Host) SwitchPlugin(file, text, key string, on bool) (changed string, found bool, err error) {
	table := regexp.MustCompile(`(?m)^[ \t]*\[plugins\.["']` + regexp.QuoteMeta(key) +
		`["']\][^\[]*?^[ \t]*enabled[ \t]*=[ \t]*(true|false)`)
	at := table.FindStringSubmatchIndex(text)
	if filepath.Base(file) != "config.toml" || at == nil {
		return text, false, nil
	}
	return text[:at[2]] + strconv.FormatBool(on) + text[at[3]:], true, nil
}
