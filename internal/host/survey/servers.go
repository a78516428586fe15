package survey

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A ServerEntry is an MCP server as a client's JSON or TOML settings give it.
type ServerEntry struct {
	Command        string
	Args           []string
	Enabled        *bool
	Env            map[string]string
	Cwd, Type, URL string
	Headers        map[string]string `toml:"http_headers"`
	TokenVariable  string            `json:"-" toml:"bearer_token_env_var"`
}

// A Server is an entry that is switched on.
type Server struct {
	ServerEntry
	Name, File string
	// Expand fills in the variables in one of the entry's values, as the client
	// would. It is nil if the client has none.
	Expand func(value string) string
}

// ToolPrefix is what the model sees before the name of each of the server's tools.
func (s Server) ToolPrefix() string { return "mcp__" + s.Name + "__" }

// A ServerSet collects servers by name from several files, of which the later wins.
type ServerSet map[string]Server

// Add lays one file's entries over the set. Prefix goes before each name.
func (set ServerSet) Add(file, prefix string, entries map[string]ServerEntry) {
	for name, entry := range entries {
		name = prefix + name
		if entry.Enabled == nil || *entry.Enabled {
			set[name] = Server{ServerEntry: entry, Name: name, File: file}
		} else {
			delete(set, name)
		}
	}
}

// AddShared adds the servers of a folder's .mcp.json.
func (set ServerSet) AddShared(dir, prefix string) {
	var shared struct {
		Servers map[string]ServerEntry `json:"mcpServers"`
	}
	file := filepath.Join(dir, ".mcp.json")
	ReadJSON(file, &shared)
	set.Add(file, prefix, shared.Servers)
}

// ServersOf starts a set with the servers that plugins bring.
func ServersOf(plugins []Plugin) ServerSet {
	set := ServerSet{}
	for _, p := range plugins {
		if p.Dir != "" {
			set.AddShared(p.Dir, p.Name()+":")
		}
	}
	return set
}

// Sorted lists the servers by name.
func (set ServerSet) Sorted() (servers []Server) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		servers = append(servers, set[name])
	}
	return servers
}

// ReadJSON fills in what can be read of a file. Doctor reports one that is broken.
func ReadJSON(path string, into any) {
	body, _ := Read(path)
	_ = json.Unmarshal([]byte(body), into)
}

// A Plugin is switched on in File, under a Key of the form NAME@MARKET. Dir is
// empty if its own files were not found.
type Plugin struct{ Key, File, Dir string }

// Name is the plugin's name without its market.
func (p Plugin) Name() string {
	name, _, _ := strings.Cut(p.Key, "@")
	return name
}

// CachedPlugins lists by key the plugins that files switch on, each with the
// newest version in a cache of the form MARKET/NAME/VERSION.
func CachedPlugins(fileByKey map[string]string, cache string) (plugins []Plugin) {
	for _, key := range slices.Sorted(maps.Keys(fileByKey)) {
		p := Plugin{Key: key, File: fileByKey[key]}
		name, market, _ := strings.Cut(key, "@")
		if versions := Children(filepath.Join(cache, market, name)); len(versions) > 0 {
			p.Dir = versions[len(versions)-1]
		}
		plugins = append(plugins, p)
	}
	return plugins
}
