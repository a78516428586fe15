package setup

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// The kinds of a Part.
const (
	kindInstructions = "instructions"
	kindSkill        = "skill"
	kindSubagent     = "subagent"
	kindServer       = "mcp"
)

// A Part is one thing that a host puts into a session.
type Part struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	File     string `json:"file"`
	Bytes    int    `json:"bytes"`              // in every session
	OnDemand int    `json:"on_demand_bytes"`    // only once it is used
	Unknown  bool   `json:"unknown,omitempty"`  // only starting it would tell
	Plugin   string `json:"plugin,omitempty"`   // the plugin that brings it
	Personal bool   `json:"personal,omitempty"` // it loads in every project
	Note     string `json:"note,omitempty"`

	server serverEntry
	body   string
	cut    int  // bytes past the host's limit
	rule   bool // a file of a rules folder, which nothing else refers to
}

// A Cost is what one host loads from the user's and the project's files.
type Cost struct {
	Host    string `json:"host"`
	Bytes   int    `json:"bytes"`
	Tokens  int    `json:"estimated_tokens"`
	Unknown int    `json:"unmeasured_servers"`
	Parts   []Part `json:"parts"`

	config string // the host's folder
}

// A survey reads one host's files for a session that starts in dir.
type survey struct {
	Cost
	host            host.Host
	user, root, dir string
	seen            map[string]bool
}

func newSurvey(h host.Host, root, dir string) *survey {
	s := &survey{Cost: Cost{Host: h.Name(), Parts: []Part{}}, host: h, dir: resolved(dir), seen: map[string]bool{}}
	if s.root = s.dir; root != "" {
		s.root = resolved(root)
	}
	s.user, _ = os.UserHomeDir() // HostProblems reports a missing home
	file, _ := h.HookFile()
	s.config = filepath.Dir(file)
	return s
}

func (s *survey) claude() bool { return s.Host == "claude" }

// Measure lists what each host would load for a session started in dir; root
// may be empty. It starts no program, and skips what a host could not read.
func Measure(hosts []host.Host, root, dir string) []Cost {
	costs := []Cost{}
	for _, h := range hosts {
		s := newSurvey(h, root, dir)
		if s.claude() {
			s.claudeInstructions()
		} else {
			s.codexInstructions()
		}
		s.extensions()
		for _, server := range s.servers() {
			s.Parts = append(s.Parts, Part{Kind: kindServer, Name: server.name, File: server.file, Unknown: true,
				Note: i18n.T("not started"), server: server.serverEntry})
			s.Unknown++
		}
		for _, part := range s.Parts {
			s.Bytes += part.Bytes
		}
		s.Tokens = (s.Bytes + 3) / 4
		costs = append(costs, s.Cost)
	}
	return costs
}

// extensions measures the lines by which a host lists skills and subagents.
func (s *survey) extensions() {
	s.folder(s.config, Part{Personal: true})
	if !s.claude() {
		s.skills(filepath.Join(s.user, ".agents"), Part{Personal: true})
	}
	for _, dir := range descent(s.root, s.dir) {
		if s.folder(filepath.Join(dir, "."+s.Host), Part{}); !s.claude() {
			s.skills(filepath.Join(dir, ".agents"), Part{})
		}
	}
	for _, p := range s.plugins() {
		if p.dir != "" {
			s.folder(p.dir, Part{Plugin: p.name()})
		}
	}
}

func (s *survey) folder(dir string, like Part) {
	s.skills(dir, like)
	for _, path := range children(filepath.Join(dir, "agents")) {
		body, ok := s.once(path)
		var card struct{ Name, Description string }
		if ext := filepath.Ext(path); ok && s.claude() && ext == ".md" {
			card.Name, card.Description = frontField(body, "name"), frontField(body, "description")
		} else if !ok || s.claude() || ext != ".toml" || toml.Unmarshal([]byte(body), &card) != nil {
			continue
		}
		if card.Name != "" {
			s.listed(like, kindSubagent, card.Name, path, body, len(card.Description))
		}
	}
}

func (s *survey) skills(dir string, like Part) {
	for _, folder := range children(filepath.Join(dir, "skills")) {
		path := filepath.Join(folder, "SKILL.md")
		if body, ok := s.once(path); ok && s.claude() {
			s.listed(like, kindSkill, filepath.Base(folder), path, body,
				len(frontField(body, "description"))+len(frontField(body, "when_to_use")))
		} else if ok {
			s.listed(like, kindSkill, filepath.Base(folder), path, body, len(path))
		}
	}
	if !s.claude() {
		return
	}
	for _, path := range children(filepath.Join(dir, "commands")) {
		if body, ok := s.once(path); ok && filepath.Ext(path) == ".md" {
			s.listed(like, kindSkill, strings.TrimSuffix(filepath.Base(path), ".md"), path, body,
				len(frontField(body, "description")))
		}
	}
}

func (s *survey) listed(p Part, kind, name, path, body string, detail int) {
	if p.Plugin != "" {
		name = p.Plugin + ":" + name
	}
	p.Kind, p.Name, p.File, p.body = kind, name, path, body
	p.Bytes, p.OnDemand, p.Note = len("- : \n")+len(name)+detail, len(body), i18n.T("estimated")
	if s.claude() && frontField(body, "disable-model-invocation") == "true" {
		p.Bytes, p.Note = 0, i18n.T("only when you call it")
	} else if s.claude() && slices.ContainsFunc(s.Parts, func(o Part) bool { return o.Kind == kind && o.Name == name }) {
		p.Bytes, p.Note = 0, i18n.T("its name is listed once")
	}
	s.Parts = append(s.Parts, p)
}

// hostSettings is the part of either host's settings that adds to a session.
type hostSettings struct {
	Servers  map[string]serverEntry `json:"mcpServers" toml:"mcp_servers"`
	Refused  []string               `json:"disabledMcpjsonServers" toml:"-"`
	Off      []string               `json:"disabledMcpServers" toml:"-"`
	Enabled  map[string]any         `json:"enabledPlugins" toml:"-"`
	Plugins  map[string]serverEntry `json:"-" toml:"plugins"`
	Projects map[string]struct {
		Servers map[string]serverEntry `json:"mcpServers"`
		Off     []string               `json:"disabledMcpServers"`
	} `json:"projects" toml:"-"`
	DocLimit *int `json:"-" toml:"project_doc_max_bytes"`
}

type serverEntry struct {
	Command        string
	Args           []string
	Enabled        *bool
	Env            map[string]string
	Cwd, Type, URL string
	Headers        map[string]string `toml:"http_headers"`
	TokenVariable  string            `json:"-" toml:"bearer_token_env_var"`
}

func (e serverEntry) on() bool { return e.Enabled == nil || *e.Enabled }

// readHostSettings gives what can be read; HostProblems reports a broken file.
func readHostSettings(path string) (settings hostSettings) {
	if body, _ := readSmall(path); filepath.Ext(path) == ".toml" {
		_ = toml.Unmarshal([]byte(body), &settings)
	} else {
		_ = json.Unmarshal([]byte(body), &settings)
	}
	return settings
}

// layers lists the user's and the project's files of a name, weakest first.
func (s *survey) layers(name string) []string {
	paths := []string{filepath.Join(s.config, name)}
	if project := filepath.Join(s.root, "."+s.Host, name); !sameFile(project, paths[0]) {
		paths = append(paths, project)
	}
	return paths
}

func (s *survey) settingsFiles() []string {
	if s.claude() {
		return append(s.layers("settings.json"), filepath.Join(s.root, ".claude", "settings.local.json"))
	}
	return s.layers("config.toml")
}

type foundServer struct {
	name, file string
	serverEntry
}

func (s *survey) servers() (found []foundServer) {
	byName := map[string]foundServer{}
	add := func(file, prefix string, servers map[string]serverEntry) {
		for name, e := range servers {
			if byName[prefix+name] = (foundServer{prefix + name, file, e}); !e.on() {
				delete(byName, prefix+name)
			}
		}
	}
	for _, p := range s.plugins() {
		if file := filepath.Join(p.dir, ".mcp.json"); p.dir != "" {
			add(file, p.name()+":", readHostSettings(file).Servers)
		}
	}
	var off []string
	if s.claude() {
		file, _ := s.host.ServerFile()
		user, shared := readHostSettings(file), filepath.Join(s.root, ".mcp.json")
		add(file, "", user.Servers)
		add(shared, "", readHostSettings(shared).Servers)
		local := user.Projects[filepath.ToSlash(s.root)]
		add(file, "", local.Servers)
		off = local.Off
	}
	for _, file := range s.settingsFiles() {
		settings := readHostSettings(file)
		if off = slices.Concat(off, settings.Refused, settings.Off); !s.claude() {
			add(file, "", settings.Servers)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !slices.Contains(off, name) {
			found = append(found, byName[name])
		}
	}
	return found
}

// A plugin is switched on as NAME@MARKET. dir is empty if its files were not found.
type plugin struct{ key, file, dir string }

func (p plugin) name() string {
	name, _, _ := strings.Cut(p.key, "@")
	return name
}

func (s *survey) plugins() (found []plugin) {
	on := map[string]string{}
	for _, file := range s.settingsFiles() {
		settings := readHostSettings(file)
		for key, value := range settings.Enabled {
			if on[key] = file; value != true {
				delete(on, key)
			}
		}
		for key, entry := range settings.Plugins {
			if on[key] = file; !entry.on() {
				delete(on, key)
			}
		}
	}
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	list, _ := readSmall(filepath.Join(s.config, "plugins", "installed_plugins.json"))
	_ = json.Unmarshal([]byte(list), &installed) // without it, the cache is looked at
	for _, key := range slices.Sorted(maps.Keys(on)) {
		p := plugin{key: key, file: on[key]}
		name, market, _ := strings.Cut(key, "@")
		if places := installed.Plugins[key]; len(places) > 0 {
			p.dir = places[0].InstallPath
		} else if versions := children(filepath.Join(s.config, "plugins", "cache", market, name)); len(versions) > 0 {
			p.dir = versions[len(versions)-1]
		}
		found = append(found, p)
	}
	return found
}

// once reads a file unless this survey has, under any name.
func (s *survey) once(path string) (string, bool) {
	target := resolved(path)
	if s.seen[target] {
		return "", false
	}
	s.seen[target] = true
	return readSmall(path)
}

// readSmall reads a regular file of at most 32 MiB as text.
func readSmall(path string) (string, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 32<<20 {
		return "", false
	}
	data, err := os.ReadFile(path)
	return text.Decode(data), err == nil
}

// KindWord is the kind of the part, for a person.
func (p Part) KindWord() string {
	return i18n.Among(p.Kind, "part|instructions", "part|skill", "part|subagent", "part|mcp")
}
