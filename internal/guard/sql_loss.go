package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

const saferSQL = "narrow it with WHERE, try it between BEGIN and ROLLBACK, or take a dump and ask the user"

// destructiveSQL says what running text would destroy, in words that complete
// "it would ...", or returns nil.
func destructiveSQL(text string) (what *phrase) { return sqlLoss(text, false) }

// sqlLoss is destructiveSQL for a known dialect (see sqlStatements).
func sqlLoss(text string, mysql bool) *phrase {
	r := sqlReader{mysql: mysql}
	sqlStatements(text, mysql, r.statement)
	return cmp.Or(r.lost, r.pending)
}

// maxSQLDepth bounds the descent into conditions and into SQL held in strings.
const maxSQLDepth = 6

// A sqlReader follows statements in order.
type sqlReader struct {
	mysql         bool
	lost, pending *phrase         // pending is what a ROLLBACK would still bring back
	made          map[string]bool // by these statements, so that dropping them loses nothing
	transaction   bool
	routine       bool // in the body of a trigger or procedure that is only being defined
	depth         int
}

func (r *sqlReader) statement(s sqlTokens) {
	switch first := s[0]; {
	case r.lost != nil:
	case r.routine:
		r.routine = !first.is("END") || s.at(1).is("IF LOOP WHILE CASE")
	case first.is("BEGIN START") && r.depth == 0 &&
		(len(s) == 1 || s[1].is("TRANSACTION TRAN WORK ISOLATION IMMEDIATE DEFERRED EXCLUSIVE READ")):
		r.transaction = true
		r.scan(s)
	case first.is("ROLLBACK ABORT"):
		if !slices.ContainsFunc(s, func(t sqlToken) bool { return t.is("TO") }) {
			r.transaction, r.pending = false, nil
		}
	case first.is("COMMIT END") && r.depth == 0:
		r.transaction, r.lost = false, r.pending
	case first.is("CREATE"):
		r.create(s)
	case first.is("EXPLAIN"):
		if slices.ContainsFunc(s[:min(len(s), 8)], func(t sqlToken) bool { return t.is("ANALYZE ANALYSE") }) {
			r.scan(s)
		}
	case first.is("ALTER"):
		r.alter(s)
	case first.is("DROP TRUNCATE DELETE UPDATE WITH DO EXEC EXECUTE IF ELSE BEGIN DECLARE FOR WHILE LOOP USE SET"):
		r.scan(s)
	}
}

// lose notes a loss. MySQL commits a change of schema at once.
func (r *sqlReader) lose(what *phrase, schema bool) {
	if r.transaction && (!schema || !r.mysql) {
		r.pending = cmp.Or(r.pending, what)
	} else {
		r.lost = cmp.Or(r.lost, what)
	}
}

func (r *sqlReader) matters(name string) bool {
	return name != "" && !r.made[name] && !matchesAny(name, "#* @* temp.* pg_temp.* tmp_* temp_* sqlite_sequence", " ")
}

func (r *sqlReader) create(s sqlTokens) {
	rest := s[1:].skip("OR REPLACE GLOBAL LOCAL UNLOGGED VIRTUAL")
	temporary := rest.at(0).is("TEMP TEMPORARY")
	rest = rest.skip("TEMP TEMPORARY")
	if !rest.at(0).is("TABLE DATABASE SCHEMA") {
		r.routine = s.find("BEGIN") < len(s) && !s[len(s)-1].is("END")
	} else if temporary || !rest.at(1).is("IF") {
		name, _ := rest[1:].skip("IF NOT EXISTS").name()
		put(&r.made, name, true)
	}
}

func (r *sqlReader) alter(s sqlTokens) {
	if !s.at(1).is("TABLE") {
		return
	}
	table, rest := s[2:].skip("IF EXISTS ONLY").name()
	if !r.matters(table) {
		return
	}
	for i, t := range rest {
		next := rest.at(i + 1)
		switch {
		case t.is("DROP TRUNCATE") && next.is("PARTITION"):
			r.lose(say("delete the rows in a partition of %s", table), true)
		case t.is("DROP") &&
			!next.is("CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION PROJECTION"):
			column, _ := rest[i+1:].skip("COLUMN IF EXISTS").name()
			r.lose(say("drop the column %s of %s with its values", column, table), true)
			return
		case t.is("DELETE") && i == 0 && next.is("WHERE") && sqlAlwaysTrue(rest[2:], 0): // ClickHouse
			r.lose(say("delete every row of %s", table), false)
		}
	}
}

// scan looks for verbs all through a statement, since they also stand in WITH,
// after IF, and in T-SQL without semicolons between them.
func (r *sqlReader) scan(s sqlTokens) {
	dynamic := s[0].is("DO")
	for i := 0; i < len(s) && r.lost == nil; i++ {
		switch t, rest := s[i], s[i+1:]; {
		case t.is("EXEC EXECUTE"):
			dynamic = true
		case t.kind == sqlString && dynamic && r.depth < maxSQLDepth:
			r.depth++
			sqlStatements(strings.ReplaceAll(t.text+" ", "%", "_")+sqlJoined(rest), r.mysql, r.statement)
			r.depth--
		case t.is("ROLLBACK") && s[0].is("BEGIN") && s.at(1).is("TRAN TRANSACTION"):
			r.transaction, r.pending = false, nil
		case t.is("DROP") && rest.at(0).is("TABLE DATABASE SCHEMA KEYSPACE OWNED"):
			r.drop(strings.ToLower(rest[0].text), rest[1:])
		case t.is("TRUNCATE") && rest.at(0).kind != sqlSign:
			r.drop("", rest.skip("TABLE"))
		case s.at(i - 1).is("ON FOR DO KEY"), s.at(i-1).is("THEN") && rest.at(0).is("SET"):
		case t.is("DELETE UPDATE"):
			i += r.rows(t.is("DELETE"), rest)
		}
	}
}

// sqlJoined returns stand-in text for what is concatenated to a string of dynamic SQL.
// For 'DELETE FROM ' || t || ' WHERE …' that is an unknown name, then the next string.
func sqlJoined(after sqlTokens) string {
	if !after.at(0).is("| +") {
		return ""
	}
	for _, t := range after[:min(len(after), 16)] {
		if t.kind == sqlString {
			return shell.Unknown + " " + t.text[:min(len(t.text), 64)] + " " + shell.Unknown
		}
	}
	return shell.Unknown
}

// drop judges a list of things of one kind; no kind means TRUNCATE.
func (r *sqlReader) drop(kind string, s sqlTokens) {
	for {
		name, rest := s.skip("IF EXISTS ONLY BY").name()
		switch {
		case !r.matters(name), shell.Among(kind, "database schema keyspace") && isTestDatabase(name):
		case kind == "":
			r.lose(say("delete every row of %s", name), true)
		case kind == "owned":
			r.lose(say("drop every table that %s owns", name), true)
		case kind == "database":
			r.lose(say(lossNamedDatabase, name), true)
		case kind == "table":
			r.lose(say("drop the table %s with all its data", name), true)
		default:
			r.lose(say("drop the %s %s with all its data", kind, name), true)
		}
		if !rest.at(0).is(",") {
			return
		}
		s = rest[1:]
	}
}

// rows judges what follows DELETE or UPDATE, and returns how much of it it read.
func (r *sqlReader) rows(deletes bool, s sqlTokens) int {
	s = s[:s.find("RETURNING DELETE UPDATE DROP ROLLBACK COMMIT")]
	table, rest := s.skip("* FROM ONLY LOW_PRIORITY QUICK IGNORE OR REPLACE").name()
	where := s.find("WHERE")
	switch {
	case !r.matters(table), s.find("LIMIT TOP JOIN") < where:
	case where < len(s) && !sqlAlwaysTrue(s[where+1:], 0):
	case deletes && (s.find("FROM") < where || len(rest) == 0 || rest[0].is("WHERE")):
		r.lose(say("delete every row of %s", table), false)
	case !deletes && s.find("SET") < where:
		r.lose(say("overwrite values in every row of %s", table), false)
	}
	return len(s)
}
