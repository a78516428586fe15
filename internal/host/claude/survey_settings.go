package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/host/survey"
)

// HookFiles are the settings files, weakest first.
func (s surveyor) HookFiles() []string {
	project := filepath.Join(s.Root, ".claude")
	shared := survey.Layers(filepath.Join(s.config, "settings.json"), filepath.Join(project, "settings.json"))
	return append(shared, filepath.Join(project, "settings.local.json"))
}

// serverSettings is what a settings file, or a project in the ServerFile, says of MCP servers.
type serverSettings struct {
	Servers map[string]survey.ServerEntry `json:"mcpServers"`
	Refused []string                      `json:"disabledMcpjsonServers"`
	Off     []string                      `json:"disabledMcpServers"`
}

func (s surveyor) Servers() []survey.Server {
	var user struct {
		serverSettings
		Projects map[string]serverSettings
	}
	file, _ := Host{}.ServerFile() // doctor reports a missing home
	survey.ReadJSON(file, &user)
	local := user.Projects[filepath.ToSlash(s.Root)]

	set := survey.ServersOf(s.Plugins())
	set.Add(file, "", user.Servers)
	set.AddShared(s.Root, "")
	set.Add(file, "", local.Servers)
	off := local.Off
	for _, file := range s.HookFiles() {
		var settings serverSettings
		survey.ReadJSON(file, &settings)
		off = slices.Concat(off, settings.Refused, settings.Off)
	}
	for _, name := range off {
		delete(set, name)
	}
	servers := set.Sorted()
	for i, server := range servers {
		servers[i].Expand = func(value string) string { return expand(value, filepath.Dir(server.File)) }
	}
	return servers
}

// expand fills in ${NAME} and ${NAME:-DEFAULT}.
func expand(value, pluginRoot string) string {
	variable := regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)
	return variable.ReplaceAllStringFunc(value, func(match string) string {
		parts := variable.FindStringSubmatch(match)
		if parts[1] == "CLAUDE_PLUGIN_ROOT" {
			return pluginRoot
		}
		return cmp.Or(os.Getenv(parts[1]), parts[2])
	})
}

func (s surveyor) Plugins() []survey.Plugin {
	on := map[string]string{}
	for _, file := range s.HookFiles() {
		var settings struct{ EnabledPlugins map[string]any }
		survey.ReadJSON(file, &settings)
		for key, value := range settings.EnabledPlugins {
			if value == true {
				on[key] = file
			} else {
				delete(on, key)
			}
		}
	}
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	survey.ReadJSON(filepath.Join(s.config, "plugins", "installed_plugins.json"), &installed)
	plugins := survey.CachedPlugins(on, filepath.Join(s.config, "plugins", "cache"))
	for i, p := range plugins {
		if places := installed.Plugins[p.Key]; len(places) > 0 {
			plugins[i].Dir = places[0].InstallPath
		}
	}
	return plugins
}

// SwitchPlugin implements survey.Host.
func (Host) SwitchPlugin(file, text, key string, on bool) (changed string, found bool, err error) {
	if name := filepath.Base(file); name != "settings.json" && name != "settings.local.json" {
		return text, false, nil
	}
	if err := jsonedit.Valid(text); err != nil {
		return text, false, err
	}
	node := jsonedit.Parse(text).Get("enabledPlugins").Get(key)
	if node.Kind == 0 {
		return text, false, nil
	}
	return node.Replace(text, strconv.FormatBool(on)), true, nil
}
