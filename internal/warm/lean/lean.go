// Package lean spares a hook the initialisers of libraries that only other
// commands use: the MCP SDK, pgx and cobra. They are a tenth of its CPU.
//
// Go has no lazy imports, so this marks their initialisers as done before the
// runtime comes to them. That is safe because package session imports none of
// them, directly or not, which a test holds.
package lean

import "os"

// IsHook reports whether this process answers a host's event. It must then do
// that through package session, and nothing else.
func IsHook() bool {
	return len(os.Args) == 3 && os.Args[1] == "hook" && os.Args[2] != "" && os.Args[2][0] != '-'
}
