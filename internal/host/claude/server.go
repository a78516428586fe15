package claude

import (
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// ServerFile implements host.Host. By default it lies beside ~/.claude, not in it.
func (Host) ServerFile() (string, error) {
	dir, err := host.ConfigDir("CLAUDE_CONFIG_DIR", "")
	return filepath.Join(dir, ".claude.json"), err
}

// ServerEditor implements host.Host.
func (Host) ServerEditor(original *host.Original) host.ServerEditor {
	return jsonedit.Servers{Original: original}
}

// SkillDir implements host.Host.
func (Host) SkillDir() (string, error) {
	dir, err := host.ConfigDir("CLAUDE_CONFIG_DIR", ".claude")
	return filepath.Join(dir, "skills"), err
}

// ServerRule implements host.Permitter.
func (Host) ServerRule() string { return "mcp__" + host.ServerName }

// Permit implements host.Permitter.
func (h Host) Permit(file []byte, allow bool, original *host.Original) ([]byte, error) {
	d := jsonedit.Open(file, "rule", original)
	nodes, at := d.Walk("permissions", "allow"), -1
	if len(nodes) == 3 {
		if nodes[2].Kind != '[' {
			return nil, i18n.Errorf("permissions.allow must be a list")
		}
		at = slices.IndexFunc(nodes[2].Items, func(n jsonedit.Node) bool { return n.StringIn(d.Text) == h.ServerRule() })
	}
	if allow && at < 0 {
		d.Add(text.Quote(h.ServerRule()), "permissions", "allow", "")
	} else if !allow && at >= 0 {
		d.Remove(append(nodes, nodes[2].Items[at]))
	}
	return d.Bytes(), nil
}
