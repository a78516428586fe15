package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/text"
)

// codexFeatures are those that give the model a tool or run the user's programs.
const codexFeatures = "hooks plugins apps memories multi_agent multi_agent_v2 goals view_image image_generation " +
	"browser_use computer_use tool_suggest skill_mcp_dependency_install shell_snapshot sleep_tool " +
	"unbounded_connection_retries"

// askCodex switches off each thing by itself, since the option that ignores the
// user's settings would drop their provider too.
func askCodex(ctx context.Context, ask Ask, empty string) (Answer, error) {
	own, err := readCodexSettings()
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Model: cmp.Or(ask.Model, own.cheapModel())}
	argv, err := codexCommand(ask, answer.Model, empty, own)
	if err != nil {
		return answer, err
	}
	var completed bool
	var complaint string
	failure, err := run(ctx, proc.Cmd{Argv: argv, Dir: cmp.Or(ask.Dir, empty), Stdin: strings.NewReader(ask.Prompt)},
		func(line []byte) {
			var event struct {
				Type  string
				Item  struct{ Type, Text string }
				Error struct{ Message string }
				Usage messageUsage // its input_tokens include the cached ones
			}
			_ = json.Unmarshal(line, &event) // other events have other shapes
			switch {
			case event.Type == "item.completed" && event.Item.Type == "agent_message":
				answer.Text = event.Item.Text
			case event.Type == "turn.completed":
				completed, answer.Usage.Tokens = true, event.Usage.Input+event.Usage.Output
			case event.Type == "turn.failed":
				complaint = event.Error.Message
			}
		})
	switch {
	case err != nil:
		return answer, err
	case complaint != "" || failure != "":
		return answer, clientError(cmp.Or(complaint, failure), "codex login")
	case !completed:
		return answer, errCutOff
	}
	return answer, nil
}

func codexCommand(ask Ask, model, empty string, own codexSettings) ([]string, error) {
	system, schema := filepath.Join(empty, "system.txt"), filepath.Join(empty, "schema.json")
	argv := []string{"codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"}
	settings := []string{
		`approval_policy="never"`, `web_search="disabled"`, "notify=[]", "project_doc_max_bytes=0",
		"project_root_markers=[]", `developer_instructions=""`,
		"skills.include_instructions=false", "skills.bundled.enabled=false", "agents.enabled=false",
		"analytics.enabled=false", `history.persistence="none"`,
		"allow_login_shell=false", `shell_environment_policy.inherit="core"`,
		"model_instructions_file=" + strconv.Quote(system),
		`default_permissions="belay-judge"`,
	}
	readable := `":minimal"="read",` + strconv.Quote(empty) + `="read"`
	if ask.Dir == "" {
		settings = append(settings, "features.shell_tool=false", "features.unified_exec=false",
			"include_environment_context=false", "include_permissions_instructions=false")
	} else {
		install, err := codexInstall()
		if err != nil {
			return nil, err
		}
		readable += "," + strconv.Quote(ask.Dir) + `="read",` + strconv.Quote(install) + `="read"`
	}
	settings = append(settings, "permissions.belay-judge.filesystem={"+readable+"}")
	// Unlike --disable, a setting may name a feature that this version lacks.
	for feature := range strings.FieldsSeq(codexFeatures) {
		settings = append(settings, "features."+feature+"=false")
	}
	var servers []string
	for name := range own.Servers {
		servers = append(servers, strconv.Quote(name)+"={enabled=false}")
	}
	// A "$name" in the prompt, as shell and PHP have them, would send the skill of that name.
	var skills []string
	for _, path := range own.skills {
		skills = append(skills, "{path="+strconv.Quote(path)+",enabled=false}")
	}
	for _, setting := range append(settings, "mcp_servers={"+strings.Join(servers, ",")+"}",
		"skills.config=["+strings.Join(skills, ",")+"]") {
		argv = append(argv, "-c", setting)
	}
	if model != "" {
		argv = append(argv, "--model", model)
	}
	if len(ask.Schema) > 0 {
		if err := os.WriteFile(schema, ask.Schema, 0o600); err != nil {
			return nil, err
		}
		argv = append(argv, "--output-schema", schema)
	}
	return append(argv, "-"), os.WriteFile(system, []byte(cmp.Or(ask.System, "Answer the question.")), 0o600)
}

// codexInstall is where the client's own program is, which its sandbox starts
// before each command. Under npm that is another package than the one on PATH.
func codexInstall() (string, error) {
	path, err := proc.LookPath("codex", "", nil)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if above, _, ok := strings.Cut(filepath.ToSlash(path), "/node_modules/"); ok {
		path = filepath.Join(above, "node_modules")
	}
	return path, err
}

// codexSettings is what matters here of the user's set-up.
type codexSettings struct {
	Model    string         `toml:"model"`
	Provider string         `toml:"model_provider"`
	Servers  map[string]any `toml:"mcp_servers"`
	skills   []string       // the SKILL.md files
}

func readCodexSettings() (s codexSettings, err error) {
	dir, err := host.ConfigDir("CODEX_HOME", ".codex")
	if err != nil {
		return s, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return s, err
	}
	for _, root := range []string{filepath.Join(dir, "skills"), filepath.Join(home, ".agents", "skills")} {
		found, _ := doublestar.Glob(os.DirFS(root), "{*,*/*,*/*/*,*/*/*/*}/SKILL.md") // fails only for a bad pattern
		for _, skill := range found {
			s.skills = append(s.skills, filepath.Join(root, skill))
		}
	}
	path := filepath.Join(dir, "config.toml")
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	if err := toml.Unmarshal([]byte(text.Decode(data)), &s); err != nil {
		return s, fmt.Errorf("%s is not valid (%s): repair it", path, quote(err.Error()))
	}
	return s, nil
}

// cheapModel leaves another provider its own model, since it may have no other.
func (s codexSettings) cheapModel() string {
	if s.Provider == "" || s.Provider == "openai" {
		return openai{}.cheapModel()
	}
	return s.Model
}
