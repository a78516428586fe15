package codex

import (
	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/host"
)

// CardDir implements host.Delegator.
func (Host) CardDir() (string, error) { return inHome("agents") }

// CardFile implements host.Delegator. A subagent keeps its parent's sandbox
// whatever sandbox_mode says, so only the prompt holds it back from writing.
func (Host) CardFile(c host.Card) (name, text string) {
	data, _ := toml.Marshal(struct { // strings always encode
		Name        string `toml:"name"`
		Description string `toml:"description"`
		Sandbox     string `toml:"sandbox_mode"`
		Prompt      string `toml:"developer_instructions,multiline"`
	}{c.Name, c.Description, "read-only", c.Prompt})
	return c.Name + ".toml", string(data) + "\n# "
}
