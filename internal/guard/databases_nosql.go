package guard

import (
	"net/url"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// redisKeys stands for the output of a search for keys, so that it can be
// followed through pipes and substitutions to a DEL.
const redisKeys = shell.Unknown + "(keys)"

func redisClient(c *call) {
	_, command := c.Split("-h -p -a -n -u -s -r -i -d --user --pass --pattern --cacert --cert --key --sni --count")
	commands := [][]string{command}
	switch {
	case c.Has("--scan"):
		c.Out = redisKeys + "\n"
	case len(command) > 0:
	case c.Stdin != shell.NoInput:
		for line := range strings.Lines(c.Stdin) {
			commands = append(commands, strings.Fields(line))
		}
	case !c.Has("--bigkeys --memkeys --hotkeys --stat --latency --rdb --eval"):
		c.typed(c.String())
	}
	for _, words := range commands {
		if len(words) == 0 {
			continue
		}
		verb, rest := strings.ToLower(words[0]), strings.ToLower(strings.Join(words[1:], " "))
		switch {
		case verb == "keys":
			c.Out = redisKeys + "\n"
		case shell.Among(verb, "flushall flushdb"), verb == "call" && strings.Contains(rest, " flush"):
			c.ask(say("delete every key in Redis"), saferKeys)
		case shell.Among(verb, "del unlink") && strings.Contains(rest, redisKeys),
			verb == "eval" && strings.Contains(rest, "'keys'") && strings.Contains(rest, "'del'"):
			c.ask(say("delete every Redis key that a search finds"),
				"list the keys first, and delete the few keys that are meant, by name")
		}
	}
}

func mongoClient(c *call) {
	texts, files, database := c.Values("--eval"), c.Values("-f --file"), ""
	const valued = "-u -p -f --eval --file --host --port --username --password --authenticationDatabase"
	for _, operand := range c.Operands(valued) {
		if strings.HasSuffix(operand, ".js") {
			files = append(files, operand)
		} else {
			database = operand
		}
	}
	for _, file := range files {
		texts = append(texts, c.ReadScript(file))
	}
	if len(texts) == 0 && c.Stdin == shell.NoInput {
		c.typed(c.String())
	}
	code := mongoSkeleton(strings.Join(append(texts, c.Stdin), "\n"))
	has := func(calls string) bool {
		return slices.ContainsFunc(strings.Fields(calls), func(call string) bool { return strings.Contains(code, call) })
	}
	const safer = "give a filter that names the documents, or run mongodump and ask the user"
	switch {
	case isTestDatabase(database) && !has("getSiblingDB( use("):
	case has(".dropDatabase( {dropDatabase: .drop() .drop({"):
		c.ask(say("drop a MongoDB database or collection with its documents"), safer)
	case has(".deleteMany({}) .deleteMany({}, .deleteMany() .remove({}) .remove() .updateMany({},"):
		c.ask(say("delete or overwrite every document in a collection"), safer)
	}
}

// mongoSkeleton is JavaScript without space, comments and what its strings hold.
func mongoSkeleton(code string) string {
	var out strings.Builder
	for code != "" {
		switch first := code[0]; {
		case strings.HasPrefix(code, "//"):
			_, code, _ = strings.Cut(code, "\n")
		case strings.HasPrefix(code, "/*"):
			_, code, _ = strings.Cut(code[2:], "*/")
		case first == '"' || first == '\'' || first == '`':
			_, code = quotedSQL(sqlString, code, true)
			out.WriteByte('"')
		default:
			code = code[1:]
			if first > ' ' {
				out.WriteByte(first)
			}
		}
	}
	return out.String()
}

// deleteSearchIndex stops an HTTP DELETE of a whole Elasticsearch or OpenSearch index.
func deleteSearchIndex(c *call) {
	deletes := strings.EqualFold(c.Value("-X --request"), "DELETE") || slices.Contains(c.Args, "DELETE")
	everything := slices.ContainsFunc(c.Args, func(arg string) bool { return strings.Contains(arg, "match_all") })
	if !deletes && !everything {
		return
	}
	for _, arg := range c.Operands("-X -H -d -u -o") {
		if !strings.Contains(arg, "://") {
			arg = "http://" + arg
		}
		u, err := url.Parse(arg)
		if err != nil {
			continue
		}
		index, rest, _ := strings.Cut(strings.Trim(u.Path, "/"), "/")
		isSearchServer := shell.Among(u.Port(), "9200 9243") || index == "_all" ||
			containsAny("."+u.Host, "elastic", "opensearch", ".es.")
		emptiesIndex := deletes && rest == "" || everything && rest == "_delete_by_query"
		if isSearchServer && emptiesIndex && index != "" && !isTestDatabase(index) {
			c.ask(say("delete every document in the search index %s", index),
				"take a snapshot and ask the user, or index under a new name")
		}
	}
}
