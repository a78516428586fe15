package db

import (
	"context"
	"database/sql/driver"
	"regexp"
	"sync"
)

// numbered lets SQLite take PostgreSQL's placeholders. To SQLite $2 is a name,
// which it numbers by where it first stands; ?2 is the second argument.
type numbered struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext // takes only statements without arguments
	driver.Validator
}

type numberedConn struct{ sqliteConn }

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\d)`) })

func (n numbered) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := n.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return numberedConn{conn.(sqliteConn)}, nil
}

func (c numberedConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	return c.sqliteConn.PrepareContext(ctx, placeholder().ReplaceAllString(query, "?$1"))
}
