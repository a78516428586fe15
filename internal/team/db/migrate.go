package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// ErrNewer means that the tables have steps which this program does not know.
var ErrNewer = errors.New("the database was written by a newer belay: upgrade belay")

// knownSteps is SQL for how many steps this build has of a row's feature. It is NULL for an unknown feature.
const knownSteps = `CASE feature WHEN 'account' THEN 2 WHEN 'board' THEN 3 WHEN 'memories' THEN 3 END`

// migrationLock is "belay" in ASCII.
const migrationLock = 0x62656c6179

// Migrate runs those of a feature's steps that the database has not seen, all or
// none, while other replicas wait. Steps are only ever appended. A step may hold
// several statements, and these words for what the engines spell differently:
//
//	{blob}     the type of bytes
//	{serial}   a 64-bit primary key that numbers itself
//	{bytewise} after TEXT, to compare and sort by bytes
//	{norowid}  after a table, to store it in the order of its key on SQLite
func (db *DB) Migrate(ctx context.Context, feature string, steps ...string) error {
	dialect := strings.NewReplacer("{blob}", "BLOB", "{serial}", "INTEGER PRIMARY KEY", "{bytewise}", "",
		"{norowid}", "WITHOUT ROWID")
	if db.Postgres {
		dialect = strings.NewReplacer("{blob}", "BYTEA", "{serial}", "BIGSERIAL PRIMARY KEY", "{bytewise}", `COLLATE "C"`,
			"{norowid}", "")
	}
	return db.Tx(ctx, func(tx *sql.Tx) error {
		if db.Postgres {
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx,
			`CREATE TABLE IF NOT EXISTS migrations (feature TEXT PRIMARY KEY, version INTEGER NOT NULL)`); err != nil {
			return err
		}
		// Every feature is checked before any is migrated, so that a newer database stays as it is.
		var newer int
		if err := tx.QueryRowContext(ctx,
			`SELECT count(*) FROM migrations WHERE version > `+knownSteps).Scan(&newer); err != nil {
			return err
		}
		var done int
		if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM migrations WHERE feature = $1`,
			feature).Scan(&done); err != nil {
			return err
		}
		if done > len(steps) || newer > 0 {
			return ErrNewer
		}
		if done == len(steps) {
			return nil
		}
		for i, step := range steps[done:] {
			if _, err := tx.ExecContext(ctx, dialect.Replace(step)); err != nil {
				return fmt.Errorf("migrating %s to version %d: %w", feature, done+i+1, err)
			}
		}
		_, err := tx.ExecContext(ctx,
			`INSERT INTO migrations VALUES ($1, $2) ON CONFLICT (feature) DO UPDATE SET version = excluded.version`,
			feature, len(steps))
		return err
	})
}
