package host

// ServerName is the name of belay's MCP server in every client.
const ServerName = "belay"

// Server is how a client starts an MCP server.
type Server struct {
	Command string
	Args    []string
}

// A ServerEditor reads and changes the entry named ServerName in the text of a
// ServerFile, and keeps the rest as it is.
type ServerEditor interface {
	// Server returns the entry, or nil if there is none.
	Server(text []byte) (*Server, error)
	// SetServer adds or updates it, keeping what the user added to it. With
	// nil it removes the entry.
	SetServer(text []byte, server *Server) ([]byte, error)
}

// A Permitter is a Host that asks before each MCP call, unless a rule in its
// HookFile covers it.
type Permitter interface {
	// ServerRule is the rule for all of belay's tools.
	ServerRule() string
	// Permit adds that rule to a sound HookFile, or removes it. It changes
	// nothing if the file already is as wanted.
	Permit(file []byte, allow bool, original *Original) ([]byte, error)
}
