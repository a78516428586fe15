package claude

import (
	"fmt"
	"path/filepath"

	"github.com/belay/belay/internal/host"
)

// CardDir implements host.Delegator.
func (Host) CardDir() (string, error) {
	dir, err := host.ConfigDir("CLAUDE_CONFIG_DIR", ".claude")
	return filepath.Join(dir, "agents"), err
}

// CardFile implements host.Delegator. Bash is left out, since it can write.
func (Host) CardFile(c host.Card) (name, text string) {
	return c.Name + ".md", fmt.Sprintf("---\nname: %s\ndescription: %q\ntools: Read, Grep, Glob\n---\n%s\n", c.Name,
		c.Description, c.Prompt)
}
