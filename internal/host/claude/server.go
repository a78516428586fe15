package claude

import (
	"path/filepath"

	"github.com/belay/belay/internal/host"
)

// ServerFile implements host.Host. By default it lies beside ~/.claude, not in it.
func (Host) ServerFile() (string, error) {
	dir, err := host.ConfigDir("CLAUDE_CONFIG_DIR", "")
	return filepath.Join(dir, ".claude.json"), err
}

// SkillDir implements host.Host.
func (Host) SkillDir() (string, error) {
	dir, err := host.ConfigDir("CLAUDE_CONFIG_DIR", ".claude")
	return filepath.Join(dir, "skills"), err
}

// ServerRule implements host.Permitter.
func (Host) ServerRule() string { return "mcp__" + host.ServerName }
