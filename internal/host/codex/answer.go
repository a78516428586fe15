package codex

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
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// toolFeatures are those that give the model a tool or run the user's programs.
const toolFeatures = "hooks plugins apps memories multi_agent multi_agent_v2 goals view_image image_generation " +
	"browser_use computer_use tool_suggest skill_mcp_dependency_install shell_snapshot sleep_tool " +
	"unbounded_connection_retries"

// cheapModel is OpenAI's model for small questions.
const cheapModel = "gpt-6-luna"

// Vendor implements host.Answerer.
func (Host) Vendor() string { return "openai" }

// KnowsModel implements host.Answerer.
func (Host) KnowsModel(name string) bool { return strings.HasPrefix(name, "gpt-") }

// Answer implements host.Answerer. It switches off each thing by itself, since
// the option that ignores the user's settings would drop their provider too.
func (Host) Answer(ctx context.Context, q host.Question) (host.Answer, error) {
	user, err := readUserSetup()
	if err != nil {
		return host.Answer{}, err
	}
	q.Model = cmp.Or(q.Model, user.cheapModel())
	answer := host.Answer{Model: q.Model}
	argv, err := answerCommand(q, user)
	if err != nil {
		return answer, err
	}
	var completed bool
	var complaint string
	failure, err := q.Put(ctx, argv, nil, func(line []byte) {
		var event struct {
			Type  string
			Item  struct{ Type, Text string }
			Error struct{ Message string }
			Usage struct {
				Input  int64 `json:"input_tokens"` // with the cached ones
				Output int64 `json:"output_tokens"`
			}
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
		return answer, host.Complaint{Said: cmp.Or(complaint, failure), Login: "codex login"}
	case !completed:
		return answer, host.ErrCutOff
	}
	return answer, nil
}

func answerCommand(q host.Question, user userSetup) ([]string, error) {
	system, err := q.SystemFile()
	if err != nil {
		return nil, err
	}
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
	readable := `":minimal"="read",` + strconv.Quote(q.Scratch) + `="read"`
	if q.Dir == "" {
		settings = append(settings, "features.shell_tool=false", "features.unified_exec=false",
			"include_environment_context=false", "include_permissions_instructions=false")
	} else {
		install, err := installFolder()
		if err != nil {
			return nil, err
		}
		readable += "," + strconv.Quote(q.Dir) + `="read",` + strconv.Quote(install) + `="read"`
	}
	settings = append(settings, "permissions.belay-judge.filesystem={"+readable+"}")
	// Unlike --disable, a setting may name a feature that this version lacks.
	for feature := range strings.FieldsSeq(toolFeatures) {
		settings = append(settings, "features."+feature+"=false")
	}
	var servers []string
	for name := range user.Servers {
		servers = append(servers, strconv.Quote(name)+"={enabled=false}")
	}
	// A "$name" in the prompt, as shell and PHP have them, would send the skill of that name.
	var skills []string
	for _, path := range user.skills {
		skills = append(skills, "{path="+strconv.Quote(path)+",enabled=false}")
	}
	for _, setting := range append(settings, "mcp_servers={"+strings.Join(servers, ",")+"}",
		"skills.config=["+strings.Join(skills, ",")+"]") {
		argv = append(argv, "-c", setting)
	}
	if q.Model != "" {
		argv = append(argv, "--model", q.Model)
	}
	if len(q.Schema) > 0 {
		schema := filepath.Join(q.Scratch, "schema.json")
		if err := os.WriteFile(schema, q.Schema, 0o600); err != nil {
			return nil, err
		}
		argv = append(argv, "--output-schema", schema)
	}
	return append(argv, "-"), nil
}

// installFolder is where the client's own program is, which its sandbox starts
// before each command. Under npm that is another package than the one on PATH.
func installFolder() (string, error) {
	path, err := proc.LookPath("codex", "", nil)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if above, _, ok := strings.Cut(filepath.ToSlash(path), "/node_modules/"); ok {
		path = filepath.Join(above, "node_modules")
	}
	return path, err
}

// userSetup is what matters here of the user's set-up.
type userSetup struct {
	Model    string         `toml:"model"`
	Provider string         `toml:"model_provider"`
	Servers  map[string]any `toml:"mcp_servers"`
	skills   []string       // the SKILL.md files
}

func readUserSetup() (s userSetup, err error) {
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
		return s, fmt.Errorf("%s is not valid (%s): repair it", path, text.Cut(text.Line(secret.Mask(err.Error())), 240))
	}
	return s, nil
}

// cheapModel leaves another provider its own model, since it may have no other.
func (s userSetup) cheapModel() string {
	if s.Provider == "" || s.Provider == "openai" {
		return cheapModel
	}
	return s.Model
}
