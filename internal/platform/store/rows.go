package store

import (
	"context"
	"database/sql"
)

// A Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Each calls f for every row of a query.
func Each(q Querier, f func(*sql.Rows) error, query string, args ...any) error {
	return EachContext(context.Background(), q, f, query, args...)
}

// EachContext is Each for a query that can be cancelled.
func EachContext(ctx context.Context, q Querier, f func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := f(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
