package codex

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/host"
)

// toolSeconds is how long Codex waits for a tool, which may run a whole test suite.
const toolSeconds int64 = 3600

// serverEnv names what a check needs to behave as it does in the user's shell.
// Codex hides all but a few variables from a server.
const serverEnv = `BELAY_HOME BELAY_OFF CODEX_HOME CLAUDE_CONFIG_DIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GOTOOLCHAIN
	CGO_ENABLED CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH
	VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYENV_ROOT PYENV_VERSION NODE_OPTIONS NODE_PATH NVM_DIR PNPM_HOME VOLTA_HOME
	CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME MAVEN_OPTS GRADLE_USER_HOME
	GEM_HOME GEM_PATH BUNDLE_PATH RBENV_VERSION COMPOSER_HOME DOTNET_ROOT ASDF_DATA_DIR MISE_DATA_DIR`

// ServerFile implements host.Host.
func (Host) ServerFile() (string, error) { return inHome("config.toml") }

// SkillDir implements host.Host.
func (Host) SkillDir() (string, error) { return inHome("skills") }

// ServerEditor implements host.Host.
func (Host) ServerEditor(*host.Original) host.ServerEditor { return tomlServers{} }

// tomlServers edits the [mcp_servers.NAME] tables of config.toml.
type tomlServers struct{}

// readServer splits a config into belay's entry, nil if missing, and the rest.
func readServer(text string) (entry, rest map[string]any, err error) {
	rest = map[string]any{}
	if err := decode([]byte(text), &rest); err != nil {
		return nil, nil, err
	}
	servers, _ := rest["mcp_servers"].(map[string]any)
	entry, _ = servers[host.ServerName].(map[string]any)
	delete(servers, host.ServerName)
	if len(servers) == 0 {
		delete(rest, "mcp_servers")
	}
	return entry, rest, nil
}

// Server implements host.ServerEditor.
func (tomlServers) Server(text []byte) (*host.Server, error) {
	entry, _, err := readServer(string(text))
	if entry == nil {
		return nil, err
	}
	server := &host.Server{}
	server.Command, _ = entry["command"].(string)
	args, _ := entry["args"].([]any)
	for _, arg := range args {
		word, _ := arg.(string)
		server.Args = append(server.Args, word)
	}
	return server, nil
}

// SetServer implements host.ServerEditor. Removing what it added restores the
// text byte for byte.
func (tomlServers) SetServer(text []byte, server *host.Server) ([]byte, error) {
	body, hasBOM := strings.CutPrefix(string(text), bom)
	old, rest, err := readServer(body)
	if err != nil {
		return nil, err
	}
	want := serverEntry(old, server)
	if reflect.DeepEqual(old, want) {
		return text, nil
	}
	eol := lineEnd(body)
	body = rekey(body, []string{"mcp_servers"}, map[string]string{host.ServerName: ""})
	if want != nil {
		var table strings.Builder
		if err := toml.NewEncoder(&table).SetTablesInline(true).Encode(want); err != nil {
			return nil, err
		}
		if body != "" {
			body += eol
		}
		body += "[mcp_servers." + host.ServerName + "]" + eol + strings.ReplaceAll(table.String(), "\n", eol)
	}
	if got, others, err := readServer(body); err != nil || (got == nil) != (want == nil) || len(others) != len(rest) {
		return nil,
			errors.New("belay cannot edit mcp_servers as it is written; write its entries as [mcp_servers.NAME] tables")
	}
	if hasBOM {
		body = bom + body
	}
	return []byte(body), nil
}

// serverEntry lays belay's settings over an entry. The user's own keys,
// variables and time-out stay.
func serverEntry(old map[string]any, server *host.Server) map[string]any {
	if server == nil {
		return nil
	}
	entry := map[string]any{"tool_timeout_sec": toolSeconds}
	maps.Copy(entry, old)
	var args []any
	for _, arg := range server.Args {
		args = append(args, arg)
	}
	names, _ := old["env_vars"].([]any)
	for name := range strings.FieldsSeq(serverEnv) {
		if !slices.Contains(names, any(name)) {
			names = append(slices.Clip(names), name)
		}
	}
	entry["command"], entry["args"], entry["env_vars"] = server.Command, args, names
	return entry
}
