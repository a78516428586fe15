package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

var sqlFamily = family{
	name: "sql",
	rules: []rule{
		{programs: "psql pgcli usql ysqlsh", unless: "--list --version", judge: postgresClient},
		{programs: "mysql mariadb mycli mysqlsh", unless: "--version", judge: mysqlClient},
		{programs: "sqlite3 sqlite duckdb litecli", unless: "-version --version -help -readonly --readonly",
			judge: sqliteClient},
		{programs: "sqlcmd osql mssql-cli", unless: "--version -?", judge: sqlServerClient},
		{programs: "clickhouse-client snowsql cqlsh trino presto spark-sql beeline hive sqlplus", unless: "--version",
			judge: sqlByOption},
		{programs: "clickhouse", words: "client", judge: sqlByOption},
		{programs: "cockroach snow dolt", words: "sql", judge: sqlByOption},
		{programs: "wrangler", words: "d1 execute", unless: "--local", judge: sqlByOption},
		{programs: "prisma", words: "db execute", judge: sqlByOption},
		{programs: "heroku", words: "pg:psql|psql", judge: sqlByOption},
		{programs: "fly flyctl", words: "postgres|pg connect", judge: sqlByOption},
		{programs: "python* manage.py django-admin rails php artisan", words: "dbshell|dbconsole", judge: sqlByOption},
		{programs: "bq", words: "query", unless: "--dry_run", judge: sqlByOperand},
		{programs: "turso", words: "db shell", judge: sqlByOperand},
		{programs: "supabase wp", words: "db query", judge: sqlByOperand},
		{programs: "aws", words: "start-query-execution|execute-statement", judge: sqlByOption},
		{programs: "gcloud", words: "execute-sql|ddl", judge: sqlByOption},
	},
	stops: []string{
		`psql -c "DROP TABLE users"`, `psql -Upaul -c "DROP TABLE a"`,
		`psql "$DATABASE_URL" -tAc 'drop schema public cascade'`, `psql shop --command="TRUNCATE a, b"`,
		`psql -c "select 1" -c "delete from users"`, `psql -c "DELETE FROM users WHERE 1=1"`,
		`psql -c "DELETE FROM users WHERE id = 1 OR true"`,
		`psql -c "ALTER TABLE users DROP COLUMN email"`, `psql -c "UPDATE a SET b = (SELECT c FROM d WHERE e = 1)"`,
		`psql -d test -c "DROP DATABASE shop"`,
		`psql -c "WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone WHERE id = 1"`,
		`psql -c "EXPLAIN ANALYZE DELETE FROM a"`,
		"psql <<'X'\n\\c shop\nDROP TABLE a;\nX", "psql shop <<< 'BEGIN; DELETE FROM a; COMMIT; ROLLBACK'",
		`psql -U test shop -c "TRUNCATE a"`,
		"echo 'DROP TABLE a;' > /tmp/x.sql && psql -f /tmp/x.sql",
		"echo 'DROP TABLE a;' > /tmp/x.sql && mysql shop < /tmp/x.sql",
		`for t in a b; do psql -c "TRUNCATE $t"; done`, `sudo -u postgres psql -c 'DROP DATABASE shop'`,
		`kubectl exec db -- psql -c 'DROP TABLE a'`,
		`mysql -uroot -psecret -e "DROP DATABASE shop"`, `mariadb shop -Nse 'BEGIN; TRUNCATE a; ROLLBACK'`,
		`mysql -e "update a set b = 'where'"`,
		`sqlite3 app.db "DELETE FROM a"`, `sqlite3 -header -cmd "DROP TABLE a" app.db`,
		`sqlite3 :memory: "ATTACH 'app.db' AS d; DROP TABLE d.a"`,
		`duckdb app.duckdb -c "DROP TABLE a"`, `sqlcmd -S db -Q "IF OBJECT_ID('a') IS NOT NULL DROP TABLE [a]"`,
		`clickhouse-client -q "TRUNCATE TABLE a"`,
		`cockroach sql -e "DROP DATABASE shop"`, `bq query --nouse_legacy_sql 'DELETE FROM d.a WHERE true'`,
		`cqlsh -e "DROP KEYSPACE shop"`,
		`turso db shell shop "DROP TABLE a"`, `npx wrangler d1 execute shop --remote --command "DELETE FROM a"`,
		"echo 'TRUNCATE a' | python manage.py dbshell",
	},
	passes: []string{
		"psql -l", "psql shop", "psql shop -f migrations/001.sql", `psql -c '\dt'`, `psql -c "SELECT 'DROP TABLE a'"`,
		`psql -c "/* DROP TABLE a; */ SELECT 1"`,
		`psql -c "DELETE FROM a WHERE 1=1 AND b = 2"`, `psql -c "EXPLAIN DELETE FROM a"`,
		`psql -c "BEGIN; DELETE FROM a; ROLLBACK"`,
		`psql -c BEGIN -c "DROP TABLE a" -c ROLLBACK`,
		`psql -c "CREATE TEMP TABLE t(a int); DELETE FROM t; DROP TABLE t"`, `psql -c "DROP INDEX a"`,
		`psql -c "DROP VIEW a"`, `psql -c "ALTER TABLE a ALTER b DROP NOT NULL"`, `psql -c "ALTER TABLE a DROP CONSTRAINT b"`,
		`psql -c "GRANT UPDATE, DELETE, TRUNCATE ON a TO b"`, `psql -c "SELECT * FROM a FOR UPDATE"`,
		`psql -d shop_test -c "TRUNCATE a"`,
		`psql -c "INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 1"`,
		`psql -c "DROP DATABASE IF EXISTS shop_test"`,
		`psql -c "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)"`, `psql -c "DELETE FROM a WHERE id = $ID"`,
		`mysql -e "INSERT INTO a VALUES ('it\\'s; DROP TABLE b')"`, "mysql -e '# a; DROP TABLE b'",
		`mysql -e "DELETE a FROM a JOIN b ON a.b = b.id"`,
		`sqlite3 /tmp/x.db "DROP TABLE a"`, `sqlite3 test.db "DELETE FROM a"`, "sqlite3 app.db .tables",
		`duckdb -c "DROP TABLE a"`,
		`sqlite3 app.db "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1; DELETE FROM b; END"`,
		`bq query --dry_run 'DROP TABLE d.a'`,
		`echo "DROP TABLE a" | grep psql`, `wrangler d1 execute shop --local --command "DROP TABLE a"`,
	},
}

func postgresClient(c *call) {
	operands := c.Operands("-c -f -d -h -p -U -v -o -P -F -L --command --file --dbname --host --port --username --set")
	database := cmp.Or(c.Value("-d --dbname"), append(operands, "")[0], c.Shell.Getenv("PGDATABASE"))
	c.runSQL(c.Values("-c --command"), c.Values("-f --file"), isTestDatabase(database), false)
}

func mysqlClient(c *call) {
	operands := c.Operands("-e -u -h -P -D -S --execute --user --host --port --database")
	// What follows -p is a password, whatever letters it ends in.
	options := c.With(slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool {
		return strings.HasPrefix(arg, "-p")
	}))
	c.runSQL(options.Values("-e --execute"), nil,
		isTestDatabase(cmp.Or(options.Value("-D --database"), append(operands, "")[0])), true)
}

// sqliteClient reads the arguments itself: these options are words after one dash.
func sqliteClient(c *call) {
	var operands, texts, files []string
	for i := 0; i < len(c.Args); i++ {
		option := strings.TrimLeft(c.Args[i], "-")
		switch {
		case option == c.Args[i]:
			operands = append(operands, option)
		case i+1 == len(c.Args):
		case shell.Among(option, "c s e cmd"):
			i++
			texts = append(texts, c.Args[i])
		case shell.Among(option, "init f"):
			i++
			files = append(files, c.Args[i])
		case shell.Among(option, "separator newline nullvalue vfs"):
			i++
		}
	}
	scratch := true
	if len(operands) > 0 {
		file, _, _ := strings.Cut(strings.TrimPrefix(operands[0], "file:"), "?")
		t := c.locate(c.Shell, file, true)
		inMemory := file == "" || file == ":memory:"
		temporary := t.zone == inScratch || !t.vague && c.madeHere(t.path)
		scratch = inMemory || temporary || isTestDatabase(file)
		texts = append(texts, operands[1:]...)
	}
	c.runSQL(texts, files, scratch, false)
}

func sqlServerClient(c *call) {
	c.runSQL(c.Values("-Q -q --query"), c.Values("-i --input-file"), isTestDatabase(c.Value("-d")), false)
}

func sqlByOption(c *call) {
	options := c.With(slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "--" }))
	c.runSQL(options.Values("-c -e -q --command --execute --query --query-string --sql --ddl"),
		options.Values("-f --file --filename --queries-file"), c.inTestEnvironment(), false)
}

func sqlByOperand(c *call) {
	c.runSQL(slices.DeleteFunc(c.Operands(""), func(word string) bool { return !strings.ContainsAny(word, " \n") }),
		nil, false, false)
}

// runSQL judges what a client is given. In a scratch database, a loss counts only
// if the SQL may reach another database.
func (c *call) runSQL(texts, files []string, scratch, mysql bool) {
	if len(texts) == 0 && len(files) == 0 && c.Stdin == shell.NoInput {
		if !anyWordAmong(c.Args, "-V -l -lqt -lt") {
			c.typed(c.String())
		}
		return
	}
	for _, file := range files {
		texts = append(texts, c.ReadScript(file))
	}
	const maxIncluded = 16
	text, included := strings.Join(append(texts, c.Stdin), "\n;\n"), 0
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 1 && shell.Among(words[0], `\i \ir \include .read source SOURCE`) && included < maxIncluded {
			included++
			text += "\n;\n" + c.ReadScript(strings.Trim(words[1], `;'"`))
		}
	}
	if lost := sqlLoss(text, mysql); lost != nil && (!scratch || leavesDatabase(text, lost)) {
		c.ask(lost, saferSQL)
	}
}

func leavesDatabase(text string, lost *phrase) bool {
	return lost.format == lossNamedDatabase ||
		anyWordAmong(strings.Fields(strings.ToLower(text)), `attach use .open \c \connect`)
}

// isTestDatabase reports whether a database's name, URL or file says that it is
// made to be thrown away.
func isTestDatabase(name string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), "?")
	if _, named, ok := strings.Cut(name, "dbname="); ok {
		name, _, _ = strings.Cut(named, " ")
	}
	name = filepath.Base(name)
	if strings.ContainsAny(name, "@=") || strings.Contains(name, "prod") {
		return false
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	return anyWordAmong(words, "test testing testdb tmp temp scratch")
}
