package guard

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDestructiveSQL(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFdrop table if exists \"주문\";\r\n":                         "drop the table 주문 with all its data",
		"CREATE TABLE t(a); DROP TABLE t, public.users":                  "drop the table public.users with all its data",
		"CREATE TABLE IF NOT EXISTS t(a); DELETE FROM t":                 "delete every row of t",
		"ALTER TABLE a ADD b int, DROP c":                                "drop the column c of a with its values",
		"UPDATE a SET b = 1 WHERE ('x' = 'x' AND 2 > 1)":                 "overwrite values in every row of a",
		"DELETE FROM a WHERE id > 0":                                     "delete every row of a",
		"DELETE FROM a -- WHERE id = 1":                                  "delete every row of a",
		"BEGIN; DELETE FROM a; SAVEPOINT s; ROLLBACK TO s; COMMIT":       "delete every row of a",
		"DO $$ BEGIN DELETE FROM a; END $$":                              "delete every row of a",
		"DO $x$ BEGIN EXECUTE format('TRUNCATE %I', t); END $x$":         "delete every row of _i",
		"SELECT 1\nGO\nDELETE a":                                         "delete every row of a",
		`SELECT 'C:\'; TRUNCATE a`:                                       "delete every row of a",
		"CREATE FUNCTION f() RETURNS void AS $$ SELECT 1; TRUNCATE a $$": "",
		"DO $$ BEGIN EXECUTE 'DELETE FROM ' || t || ' WHERE a=1'; END$$": "",
		"DELETE FROM a WHERE b BETWEEN 1 AND 2":                          "",
		"DELETE FROM a WHERE (b = 1) OR (c = 2)":                         "",
		"DELETE FROM a WHERE 1 = 0":                                      "",
		"BEGIN TRAN DELETE FROM a ROLLBACK":                              "",
		"WITH a AS (SELECT TRUNCATE(b, 1) FROM c) SELECT * FROM a":       "",
		"update the docs":                                                "",
	} {
		if got := destructiveSQL(text).String(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestQuotedSQLIsData(t *testing.T) {
	pieces := []string{"DROP TABLE a", ";", "'", `"`, "--", "/*", "*/", "$$", `\`, "\n", " ", "GO"}
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "data"), "")
		query := "SELECT '" + strings.ReplaceAll(data, "'", "''") + "'"
		if destructiveSQL(query).String() != "" || destructiveSQL(query+"; TRUNCATE b").String() != "delete every row of b" {
			t.Fatalf("the string in %q was not read as data", query)
		}
	})
}

func FuzzSQL(f *testing.F) {
	for _, seed := range []string{"DELETE FROM a WHERE (1=1 OR b)", "DO $$ EXECUTE 'DROP TABLE ' || a $$",
		"ALTER TABLE a DROP b", "CREATE TEMP TABLE [a]", `/*!1 E'\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		mongoSkeleton(text)
		for _, mysql := range []bool{false, true} {
			sqlLoss(text, mysql)
			if sqlLoss("TRUNCATE a;"+text, mysql).String() != "delete every row of a" {
				t.Errorf("%q hid the statement before it", text)
			}
		}
	})
}

func TestDatabaseClientsWithoutInput(t *testing.T) {
	s, _ := newSetting(t)
	s.BlindInput = true
	expect(t, s, true, "psql shop", "mysql -u root shop", "sqlite3 app.db", "redis-cli -h cache", "mongosh",
		"python manage.py dbshell")
	expect(t, s, false, "psql --version", "psql -c 'SELECT 1'", "mysql shop < dump.sql", "mysql -V",
		"sqlite3 app.db .tables", "redis-cli ping", "redis-cli --scan")
}

// BenchmarkSQL compares a megabyte of awkward shapes with one of plain queries.
func BenchmarkSQL(b *testing.B) {
	for _, piece := range []string{"SELECT 1;", "DELETE (", "(1 OR ", "$a", "TRUNCATE tmp_a.", "EXECUTE 'a' || "} {
		text := "WITH a DELETE FROM a WHERE " + strings.Repeat(piece, 1<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				destructiveSQL(text)
			}
		})
	}
}
