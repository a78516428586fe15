package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

const (
	lossNamedDatabase i18n.Text = "drop the database %s with all its data"
	lossDatabase      i18n.Text = "drop or empty a database's tables, with all their data"
	saferDatabase     i18n.Text = "apply a forward migration, use the test environment, or take a dump and ask the user"
	saferKeys         i18n.Text = "delete the few keys that are meant, by name"

	railsResets = "db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load*|db:structure:load|" +
		"db:setup|db:truncate_all|db:seed:replant"
	packageRunner = "npm pnpm yarn bun make just task composer deno"
)

var databasesFamily = family{
	name: "databases",
	rules: []rule{
		{programs: "dropdb", unless: "-V --version", judge: dropNamedDatabase},
		{programs: "mysqladmin mariadb-admin", words: "drop", judge: dropNamedDatabase},
		{programs: "pg_dropcluster pg_resetwal", unless: "-n", loss: "destroy a PostgreSQL cluster's data",
			safer: "take a dump and ask the user"},
		{programs: "pg_restore", with: "-c --clean", unless: "-l --list", judge: restoreOverDatabase},
		{programs: "mongorestore mongoimport", with: "--drop", unless: "--dryRun", judge: restoreOverDatabase},
		{programs: "redis-cli valkey-cli keydb-cli", unless: "--version", judge: redisClient},
		{programs: "mongo mongosh", unless: "--version", judge: mongoClient},
		{programs: "curl http https xh", judge: deleteSearchIndex},
		{programs: "etcdctl", words: "del", with: "--prefix --from-key", loss: "delete a whole range of etcd keys",
			safer: saferKeys},
		{programs: "kafka-topics kafka-topics.sh", with: "--delete", loss: "delete a topic with its messages",
			safer: "ask the user"},
		{programs: "rabbitmqctl", words: "reset|force_reset|purge_queue|delete_queue|delete_vhost",
			loss: "delete queued messages", safer: "ask the user"},
		{programs: "influx", words: "delete", loss: "delete stored measurements", safer: "take a backup and ask the user"},

		{programs: "prisma", words: "migrate reset", judge: resetDatabase},
		{programs: "prisma", words: "db push", with: "--force-reset --accept-data-loss", judge: resetDatabase},
		{programs: "supabase", words: "db reset", judge: resetDatabase},
		{programs: "supabase", words: "stop", with: "--no-backup", judge: resetDatabase},
		{programs: "rails rake hanami heroku", words: railsResets, judge: resetDatabase},
		{programs: "php artisan sail", words: "migrate:fresh|migrate:refresh|migrate:reset|db:wipe", unless: "--pretend",
			judge: resetDatabase},
		{programs: "php console symfony doctrine", with: "-f --force",
			words: "doctrine:database:drop|doctrine:schema:drop|d:d:d|orm:schema-tool:drop", judge: resetDatabase},
		{programs: "php console symfony", words: "doctrine:fixtures:load", unless: "--append", judge: resetDatabase},
		{programs: "python* py manage.py django-admin", judge: djangoCommand},
		{programs: "alembic flask python*", words: "downgrade base", unless: "--sql", judge: resetDatabase},
		{programs: "typeorm* " + packageRunner, words: "schema:drop", judge: resetDatabase},
		{programs: "sequelize sequelize-cli", words: "db:drop|db:migrate:undo:all", judge: resetDatabase},
		{programs: "mikro-orm", words: "schema:drop|schema:fresh|migration:fresh", unless: "-d --dump", judge: resetDatabase},
		{programs: "node", words: "ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
			judge: resetDatabase},
		{programs: "knex", words: "migrate:rollback", with: "--all", judge: resetDatabase},
		{programs: "drizzle-kit", words: "push*", with: "--force", judge: resetDatabase},
		{programs: "flyway", words: "clean", judge: resetDatabase},
		{programs: "liquibase", words: "dropAll|drop-all", judge: resetDatabase},
		{programs: "mvn mvnw gradle gradlew", words: "flyway:clean|flywayClean|liquibase:dropAll", judge: resetDatabase},
		{programs: "mix", words: "ecto.drop|ecto.reset", judge: resetDatabase},
		{programs: "mix", words: "ecto.rollback", with: "--all", judge: resetDatabase},
		{programs: "diesel sqlx cargo dotnet dotnet-ef wp", words: "database|db drop|reset|clean", judge: resetDatabase},
		{programs: "dotnet dotnet-ef", words: "database update 0", judge: resetDatabase},
		{programs: "sea-orm-cli", words: "migrate fresh|refresh|reset", judge: resetDatabase},
		{programs: "migrate dbmate", words: "drop", judge: resetDatabase},
		{programs: "migrate", words: "down", judge: migrateAllDown},
		{programs: "goose", words: "reset", judge: resetDatabase},
		{programs: "goose", words: "down-to 0", judge: resetDatabase},
		{programs: "atlas", words: "schema clean", judge: resetDatabase},
		{programs: packageRunner, unless: "-n", judge: resetScript},
	},
	stops: []string{
		"dropdb -U test shop", "mysqladmin -u root drop shop", "pg_restore --clean -d shop x.dump",
		"mongorestore --drop dump/", "redis-cli FLUSHALL",
		"redis-cli -h cache -n 2 flushdb async", "echo flushall | redis-cli", "redis-cli KEYS '*' | xargs redis-cli DEL",
		"redis-cli del $(redis-cli --scan)",
		"mongosh shop --eval 'db.dropDatabase()'", "mongosh --eval 'db.users.deleteMany({ })'",
		"mongo shop <<< 'db.users.drop()'",
		"mongosh --eval 'db.a.updateMany({}, {$set: {b: 1}})'", "curl -X DELETE localhost:9200/orders",
		"curl -XDELETE https://es.example.com/_all",
		"pnpm prisma migrate reset", "prisma db push --accept-data-loss", "bin/rails db:reset", "rake db:drop db:create",
		"php artisan db:wipe",
		"RAILS_ENV=test rails db:drop RAILS_ENV=production", "python manage.py flush --noinput",
		"./manage.py migrate shop zero", "alembic downgrade base",
		"npx typeorm schema:drop", "npx sequelize-cli db:drop", "knex migrate:rollback --all", "flyway clean",
		"liquibase drop-all", "mix ecto.reset",
		"diesel database reset", "cargo sqlx database drop -y", "dotnet ef database drop -f",
		"php bin/console doctrine:database:drop --force",
		"migrate -path m -database $URL down", "goose postgres $URL reset", "dbmate drop", "npm run db:reset",
		"yarn reset-db", "make db-drop",
	},
	passes: []string{
		"dropdb --if-exists shop_test", "createdb shop", "mysqladmin status", "pg_restore -d shop x.dump",
		"pg_restore --clean -f out.sql x.dump",
		"pg_dump --clean shop", "mongorestore dump/", "redis-cli GET flushall", "redis-cli DEL session:1",
		`redis-cli DEL "$KEY"`, "redis-cli KEYS '*'",
		"mongosh --eval 'db.a.deleteMany({b: 1})'", `mongosh --eval 'db.a.find({b: "x.drop()"})'`,
		`mongosh --eval 'db.a.dropIndex("b")'`,
		"mongosh shop_test --eval 'db.dropDatabase()'", "curl -X DELETE localhost:9200/orders/_doc/1",
		"curl -X DELETE localhost:3000/items/1",
		"curl localhost:9200/_all", "prisma migrate dev --name reset", "prisma db push", "rails db:migrate",
		"rails db:rollback", "rails db:test:prepare",
		"RAILS_ENV=test rails db:reset", "rake db:drop RAILS_ENV=test", "export MIX_ENV=test; mix ecto.reset",
		"php artisan migrate:fresh --env=testing",
		"python manage.py sqlflush", "python tool.py flush", "python manage.py test flush", "alembic downgrade -1",
		"flyway info", "mvn clean", "cargo clean",
		"migrate -path m down 1", "npm run db:migrate", "npm run db:reset:test", "npm install db-reset", "make clean",
		"npm test -- db-reset",
	},
}

func resetDatabase(c *call) {
	if !c.inTestEnvironment() {
		c.ask(lossDatabase, saferDatabase)
	}
}

// inTestEnvironment reports whether a framework is told to use its test
// database. An argument outranks a variable.
func (c *call) inTestEnvironment() bool {
	const variables = "RAILS_ENV RACK_ENV MIX_ENV APP_ENV NODE_ENV FLASK_ENV HANAMI_ENV DJANGO_SETTINGS_MODULE " +
		"DATABASE_URL"
	for _, arg := range c.Args {
		if name, value, _ := strings.Cut(arg, "="); shell.Among(name, variables) {
			return isTestDatabase(value)
		}
	}
	if chosen := c.Value("-e --env --environment --settings --database --database-url --url"); chosen != "" {
		return isTestDatabase(chosen)
	}
	test := false
	for name := range strings.SplitSeq(variables, " ") {
		value := c.Shell.Getenv(name)
		if strings.Contains(value, "prod") {
			return false
		}
		// Prisma and its like choose the database by URL alone.
		test = test || isTestDatabase(value) && (name != "NODE_ENV" || !c.Is("prisma supabase"))
	}
	return test
}

func dropNamedDatabase(c *call) {
	operands := c.Operands("-h -U -u -P --host --port --username --user --maintenance-db")
	// A bare number is a port, not a database.
	operands = slices.DeleteFunc(operands, func(word string) bool { return strings.Trim(word, "0123456789") == "" })
	if n := len(operands); n > 0 && !isTestDatabase(operands[n-1]) {
		c.ask(say(lossNamedDatabase, operands[n-1]),
			"take a dump and ask the user, or make a new database under another name")
	}
}

func restoreOverDatabase(c *call) {
	database := c.Value("-d --dbname --db --uri")
	onlyPrints := database == "" && c.Is("pg_restore")
	if !onlyPrints && !isTestDatabase(database) {
		c.ask(say("drop the existing tables or collections before restoring"), "restore into a new database")
	}
}

func djangoCommand(c *call) {
	words := c.Operands("--settings --database")
	if !c.Is("manage.py django-admin") {
		if len(words) == 0 || !strings.HasSuffix(words[0], "manage.py") && words[0] != "django" {
			return
		}
		words = words[1:]
	}
	if len(words) > 0 &&
		(shell.Among(words[0], "flush reset_db reset_schema") || words[0] == "migrate" && words[len(words)-1] == "zero") {
		resetDatabase(c)
	}
}

// migrateAllDown judges golang-migrate, whose down without a count undoes everything.
func migrateAllDown(c *call) {
	if len(c.after("down")) == 0 {
		resetDatabase(c)
	}
}

// resetScript judges a project's script by its name, such as db:reset.
func resetScript(c *call) {
	words := c.Operands("-C -f -w --prefix --filter --workspace --cwd --dir")
	if len(words) > 1 && shell.Among(words[0], "run run-script task") {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	parts := strings.FieldsFunc(strings.ToLower(words[0]), func(r rune) bool { return strings.ContainsRune(":-_", r) })
	has := func(list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return shell.Among(part, list) })
	}
	resets := has("resetdb dropdb") ||
		has("db database prisma migrate supabase") && has("reset drop wipe nuke fresh destroy truncate purge")
	if resets && !has("test e2e ci") {
		resetDatabase(c)
	}
}
