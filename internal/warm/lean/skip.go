//go:build !go1.27

// This file relies on the runtime's record of an initialiser, so a later Go leaves
// it out until someone has checked that the record is the same.

package lean

import _ "unsafe" // for linkname

// An initTask is the start of the runtime's record.
type initTask struct{ state uint32 }

const done = 2

var (
	//go:linkname jsonschema github.com/google/jsonschema-go/jsonschema..inittask
	jsonschema initTask
	//go:linkname mcp github.com/modelcontextprotocol/go-sdk/mcp..inittask
	mcp initTask
	//go:linkname oauthex github.com/modelcontextprotocol/go-sdk/oauthex..inittask
	oauthex initTask
	//go:linkname pgx github.com/jackc/pgx/v5..inittask
	pgx initTask
	//go:linkname pgconn github.com/jackc/pgx/v5/pgconn..inittask
	pgconn initTask
	//go:linkname pgtype github.com/jackc/pgx/v5/pgtype..inittask
	pgtype initTask
	//go:linkname stdlib github.com/jackc/pgx/v5/stdlib..inittask
	stdlib initTask
	//go:linkname pgpassfile github.com/jackc/pgpassfile..inittask
	pgpassfile initTask
	//go:linkname precis golang.org/x/text/secure/precis..inittask
	precis initTask
	//go:linkname cases golang.org/x/text/cases..inittask
	cases initTask
	//go:linkname language golang.org/x/text/language..inittask
	language initTask
	//go:linkname tags golang.org/x/text/internal/language..inittask
	tags initTask
	//go:linkname compact golang.org/x/text/internal/language/compact..inittask
	compact initTask
	//go:linkname cobra github.com/spf13/cobra..inittask
	cobra initTask
)

// This package imports only os, so the runtime comes to it before any of those.
func init() {
	if !IsHook() {
		return
	}
	for _, task := range []*initTask{
		&jsonschema, &mcp, &oauthex, &pgx, &pgconn, &pgtype, &stdlib, &pgpassfile,
		&precis, &cases, &language, &tags, &compact, &cobra,
	} {
		task.state = done
	}
}
