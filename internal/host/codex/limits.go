package codex

import "github.com/belay/belay/internal/host"

// Limits tells host.LimitsOf that Codex runs a tool which a hook asks about, and
// fires no hook for write_stdin.
func (Host) Limits() host.Limits { return host.Limits{CannotAsk: true, BlindInput: true} }
