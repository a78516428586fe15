package codex

import "github.com/belay/belay/internal/host"

// Limits tells host.LimitsOf that Codex runs a tool which a hook asks about,
// fires no hook for write_stdin or a failed patch, and gives a hook no exit status.
func (Host) Limits() host.Limits {
	return host.Limits{NoCost: true, CannotAsk: true, BlindInput: true, NoExitStatus: true, SilentFailure: true}
}
